"""Pictures of a tree: SVG, which needs no other tool, and sources for Graphviz and Mermaid."""

import re
from collections.abc import Iterable

import id3gen

#: Mermaid reads HTML, Markdown and formulas in labels. This is the punctuation that they use.
_MERMAID_SYNTAX = re.compile(r"""["#$&*+:;<>@\[\\\]_`|~ﬂ¶]|%(?=%)|^-|(?<=\d)[.)](?= )""")
#: Graphviz reads escapes such as \N and entities such as &lt; in labels.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def dot(lines: Iterable[str]) -> str:
    return "\\n".join(line.translate(_DOT_ESCAPES) for line in lines)


def mermaid(lines: Iterable[str]) -> str:
    def spelled(match: re.Match[str]) -> str:
        return f"#{ord(match[0])};"

    return "<br>".join(_MERMAID_SYNTAX.sub(spelled, line) for line in lines) or " "


def _picture(name: str, extension: str, description: str) -> id3gen.Target:
    return id3gen.Target(
        name,
        extension,
        f"pictures/tree{extension}.j2",
        context=lambda compilation: {"drawing": id3gen.draw(compilation.tree)},
        filters={"dot": dot, "mermaid": mermaid},
        description=description,
    )


@id3gen.hookimpl
def id3gen_targets() -> list[id3gen.Target]:
    return [
        _picture("svg", ".svg", "A picture that any browser shows"),
        _picture("dot", ".dot", "A picture for Graphviz"),
        _picture("mermaid", ".mmd", "A picture for Mermaid, as in Markdown on GitHub"),
    ]
