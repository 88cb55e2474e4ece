"""Turns a text file's bytes into UTF-8."""

import codecs
import re

import numpy as np

from ..errors import Id3genError

#: The encodings that may be detected, by their codecs' names, as people know them.
_DETECTED = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "utf-32": "UTF-32",
    "gb18030": "GBK (GB18030)",
    "big5hkscs": "Big5",
    "cp932": "Shift-JIS (CP932)",
    "cp1252": "Windows-1252",
}
_NO_TABLE = "does not look like CSV, xlsx, Parquet or JSON"
_SAMPLE_BYTES = 1 << 17
#: The second byte of a Chinese or Japanese character may be one of ASCII's.
_NON_ASCII_WORD = re.compile(rb"[A-Za-z]{0,20}(?:[\x80-\xff][0-\xff]?[A-Za-z]*)+")
_BETWEEN_CHARACTERS = re.compile(rb"[\0-/]|\Z")


def as_utf8(raw: bytes, source: str, encoding: str | None) -> tuple[bytes, list[str]]:
    """Give the text, and a remark if it was in another encoding."""
    name, text = encoding, raw
    if encoding or not raw.isascii():
        name = encoding or _detected_encoding(raw)
        try:
            text = raw.decode(name or "utf-8").removeprefix("\ufeff").encode()
        except UnicodeError as error:
            line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
            problem = f"is not valid {name} in line {line}" if name else _NO_TABLE
            raise Id3genError(f"{source} {problem}. Name its encoding with --encoding.") from None
    if b"\0" in text[:4]:
        raise Id3genError(f"{source} {_NO_TABLE}. Name its encoding with --encoding.")
    if not name or codecs.lookup(name).name.startswith(("ascii", "utf-8")):
        return text, []
    advice = "" if encoding else " If its text looks wrong, set --encoding."
    return text, [f"Read {source} as {_DETECTED.get(name, name)}.{advice}"]


def _detected_encoding(raw: bytes) -> str | None:
    import chardet

    return chardet.detect(_sample(raw), include_encodings=_DETECTED, compat_names=False)["encoding"]


def _sample(raw: bytes) -> bytes:
    """Give each non-ASCII word once. Detectors expect prose, and a table's repeats mislead them."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in raw[:1024]:
        return raw[:_SAMPLE_BYTES]
    first = int((np.frombuffer(raw, np.uint8) > 127).argmax())
    end = next(_BETWEEN_CHARACTERS.finditer(raw, first + _SAMPLE_BYTES)).start()
    return b" ".join(dict.fromkeys(_NON_ASCII_WORD.findall(raw, max(first - 20, 0), end)))
