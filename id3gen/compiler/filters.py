"""The filters that every template has. docs/templates.md describes them."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Literal

from ..outline import Answer
from ..tree import Value

_LONGEST_NAME = 40
_RULES_NAMED = 4
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
#: Pairs that open or close a comment or a string, or start a substitution, in some language.
_COMMENT_BREAKERS = re.compile(r"""\*(?=[/)])|[/(](?=\*)|\$(?=\{)|[-?%](?=>)|([]"'])(?=\1)""")


def to_json(value: object) -> str:
    """Write strict JSON on one line, leaving readable text in any script as it is."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)


def literal(
    value: Value,
    quote: str = '"',
    escape: Literal["backslash", "double"] = "backslash",
    also: str = "",
    true: str = "true",
    false: str = "false",
) -> str:
    """Write a label, category or threshold. `also` lists more characters to put a backslash on."""
    if isinstance(value, bool):
        return true if value else false
    if isinstance(value, int | float):
        return repr(value)
    if not isinstance(value, str):
        raise TypeError(f"literal takes one text, number or boolean, not {value!r}")
    if escape == "double":
        return quote + value.replace(quote, quote * 2) + quote
    if escape != "backslash":
        raise ValueError(f"literal's escape is 'backslash' or 'double', not {escape!r}")

    def escaped(char: str) -> str:
        if char in ("\\", quote) or char in also:
            return f"\\{char}"
        if char.isprintable() or ord(char) > 0xFFFF:
            return char
        return _SHORT_ESCAPES.get(char) or f"\\u{ord(char):04x}"

    return quote + "".join(map(escaped, value)) + quote


def comment(value: object) -> str:
    """Make text safe inside a comment, at the cost of altering it."""
    text = "".join(char if char.isprintable() and char != "\\" else " " for char in str(value))
    return _COMMENT_BREAKERS.sub(r"\g<0> ", text).strip()


def note(answer: Answer) -> str:
    """Describe an answer for a comment, as in "rule 2: 306 rows, 63% correct"."""
    shown, more = answer.rules[:_RULES_NAMED], answer.rules[_RULES_NAMED:]
    text = f"rule{'s' if shown[1:] else ''} {', '.join(map(str, shown))}"
    text += f" and {len(more):,} more: " if more else ": "
    text += {0: "no training rows", 1: "1 row"}.get(answer.support, f"{answer.support:,} rows")
    if (share := answer.confidence) is None:
        return text
    return f"{text}, {'over 99%' if 0.995 <= share < 1 else f'{share:.0%}'} correct"


def identifier(name: str, any_script: bool = False) -> str:
    """Give a snake_case name, by default in ASCII. Different texts can give the same one."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", unicodedata.normalize("NFKD", name)).casefold()
    if any_script:
        # Python reads identifiers in this form, so two that differ here stay apart.
        spaced = unicodedata.normalize("NFKC", spaced)
        words = "".join(char if f"a{char}".isidentifier() else " " for char in spaced)
    else:
        words = re.sub(r"\W", " ", spaced.encode("ascii", "ignore").decode())
    joined = "_".join(comment(words).replace("_", " ").split())[:_LONGEST_NAME].rstrip("_")
    return joined if joined.isidentifier() else f"column_{joined}".rstrip("_")


def identifiers(
    names: Iterable[str], reserved: Collection[str] = (), any_script: bool = False
) -> dict[str, str]:
    """Give each name its own identifier, none of which is `reserved`."""
    chosen: dict[str, str] = {}
    taken = set(reserved)
    repeats: dict[str, int] = {}
    for name in names:
        candidate = stem = identifier(name, any_script)
        while candidate in taken:
            repeats[stem] = repeats.get(stem, 1) + 1
            candidate = f"{stem}_{repeats[stem]}"
        taken.add(candidate)
        chosen[name] = candidate
    return chosen


FILTERS: Mapping[str, Callable[..., object]] = {
    "json": to_json,
    "literal": literal,
    "comment": comment,
    "note": note,
    "identifier": identifier,
    "identifiers": identifiers,
}
