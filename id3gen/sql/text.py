"""The three ways in which engines write text. Dialects pick one for strings and one for names."""

from itertools import groupby

_CHAIN = 100


def quoted(text: str, quote: str = "'") -> str:
    """Put text in quotes, doubling any inside."""
    return quote + text.replace(quote, quote * 2) + quote


def concatenated(text: str, character: str, join: str = " || ", prefix: str = "") -> str:
    """Quote text, and join on what cannot be seen through `character`, such as "chr({})"."""
    parts = []
    for visible, run in groupby(text, str.isprintable):
        if visible:
            parts.append(prefix + quoted("".join(run)))
        else:
            parts += [character.format(ord(each)) for each in run]
    # In groups, since engines limit the length of a chain of operators.
    while len(parts) > 1:
        parts = [f"({join.join(parts[at : at + _CHAIN])})" for at in range(0, len(parts), _CHAIN)]
    return parts[0] if parts else prefix + quoted("")


def backslashed(text: str, quote: str = "'", *, as_bytes: bool = False, also: str = "") -> str:
    r"""Quote text with backslash escapes: `\xNN` for each byte, or `\uNNNN` for a code point."""

    def spell(character: str) -> str:
        if character in (quote, "\\"):
            return "\\" + character
        if character.isprintable() and character not in also:
            return character
        if as_bytes:
            return "".join(f"\\x{byte:02X}" for byte in character.encode())
        return f"\\u{ord(character):04X}" if character <= "\uffff" else character

    return quote + "".join(map(spell, text)) + quote
