"""Finds the rules in a SQL file of any form, so that a plain query can run them.

No CREATE or ALTER is ever executed. The text inside it is, exactly as it is on disk.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from string import Formatter

from id3gen import Feature, Id3genError, Tree, Trial
from id3gen.sql import Dialect, Statement, equality_key, identifier, kind_of

from .casing import folded, in_case
from .inputs import parameter_names, signature
from .results import Result, result_columns

_HEADER = re.compile(
    r"^--.*\bid3gen\b.* dialect=(?P<dialect>\S+) .*output=(?P<output>\S+)"
    r"(?: column-case=(?P<case>lower|upper))?",
    re.M,
)
_NAME = r"""[\w.$"`\[\]]+"""
_PLACEHOLDERS = {
    "name": _NAME,
    "table": _NAME,
    "type": r"[\w\s(),']+?",
    "parameters": "(?P<list>.*?)",
}
_RELATION = "id3gen_relation"

#: For each feature, the name by which the rules know it and a pattern for its value.
Inputs = Mapping[Feature, tuple[str, str]]


class Unreadable(Id3genError):
    """The file is in no form that this target writes."""


@dataclass(frozen=True)
class Program:
    """A file's rules, as the two halves of a query that reads the relation between them."""

    dialect: Dialect
    results: list[Result]
    before: str
    after: str
    inputs: Inputs
    #: The table that the file names, as it is written there.
    table: str = ""
    #: The view that the file creates, likewise.
    view: str = ""

    def over(self, relation: str, columns: Mapping[str, str], carried: Mapping[str, str]) -> str:
        """Score a relation. `columns` gives the SQL of each feature there, by name.

        The query returns the features, the results, and each expression in `carried` by its key.
        """
        selected = [f"{sql} AS {name}" for name, sql in carried.items()]
        for feature, (name, pattern) in self.inputs.items():
            selected.append(f"{pattern.format(columns[feature.name])} AS {name}")
        return f"{self.before}(SELECT {', '.join(selected)} FROM {relation}){self.after}"


def written_dialect(trial: Trial) -> str | None:
    """Give the dialect that the options or else the file's header name."""
    header = _HEADER.search(trial.code)
    return trial.options.get("dialect") or (header["dialect"] if header else None)


def as_written(trial: Trial) -> Trial:
    """Give the trial with its columns named in the case that the file's header states."""
    header = _HEADER.search(trial.code)
    if not (case := header["case"] if header else None):
        return trial
    names = [(folded(each.name, case), each.name) for each in trial.tree.tested_features()]
    rows = [{new: row[old] for new, old in names} for row in trial.rows]
    return replace(trial, tree=in_case(trial.tree, case), rows=rows)


def read_program(trial: Trial, dialect: Dialect) -> Program:
    tree, header = trial.tree, _HEADER.search(trial.code)
    results = result_columns(tree, (header["output"] if header else "label").split(","), dialect)
    inputs: Inputs = {f: (identifier(dialect, f.name), "{0}") for f in tree.tested_features()}
    code = trial.code
    if macro := re.match(r"(?:\s|--.*)*\{%-?\s*macro\s+(\w+)\s*\((\w*)", code):
        code = _expand(code, macro[1], [_RELATION] if macro[2] else [])
    masked = _masked(code, dialect)
    start, end = len(masked) - len(masked.lstrip()), len(masked.rstrip().removesuffix(";").rstrip())
    if ";" in masked[start:end]:
        raise Unreadable("The file holds more than one statement.")
    view = ""
    for statement in filter(None, (dialect.view, dialect.function, dialect.column)):
        if found := _pattern(statement).fullmatch(masked, start, end):
            start, end = found.span("body")
            if statement is dialect.view:
                view = code[slice(*found.span("name"))]
            if statement is dialect.function:
                _check_signature(code[slice(*found.span("list"))], tree, dialect)
                inputs = _parameters(tree, dialect)
            break
    inputs, code = _with_aliases(inputs, code[start:end], dialect)
    masked = _masked(code, dialect)
    if not re.match(r"\s*(SELECT|WITH)\b", masked, re.I):
        result = identifier(dialect, results[0].name)
        return Program(dialect, results, f"SELECT t.*,\n{code}\nAS {result} FROM ", " AS t", inputs)
    if not (table := re.search(rf"\bFROM\s+({_NAME})\s+AS\s+t\b", masked, re.I)):
        raise Unreadable("The query has no `FROM table AS t` in which to put the rows.")
    before, after = code[: table.start(1)], code[table.end(1) :]
    named = "" if macro else code[slice(*table.span(1))]
    return Program(dialect, results, before, after + "\n", inputs, named, view)


def _with_aliases(inputs: Inputs, code: str, dialect: Dialect) -> tuple[Inputs, str]:
    """Rename what no subquery can call its column: an @parameter, and in SQLite `true`."""
    aliases = {
        name: identifier(dialect, f"{feature.name} (input)")
        for feature, (name, _) in inputs.items()
        if name.startswith("@") or feature.name.lower() in ("true", "false")
    }
    names = re.finditer(r"""@\w+|(?:`_*`)+|(?:"_*")+|\[_*\]""", _masked(code, dialect))
    for start, end in reversed([name.span() for name in names] if aliases else []):
        if alias := aliases.get(code[start:end]):
            code = code[:start] + alias + code[end:]
    return {f: (aliases.get(name, name), value) for f, (name, value) in inputs.items()}, code


def _masked(code: str, dialect: Dialect) -> str:
    """Blank the comments and the insides of quotes, and keep everything in its place."""
    tokens = [r"--[^\r\n]*", r"/\*.*?\*/", r"\bE'(?:[^'\\]|\\.)*'"]
    for quote in "'\"`":
        inside = rf"(?:[^{quote}\\]|\\.)" if quote in dialect.backslash_in else f"[^{quote}]"
        tokens.append(f"{quote}{inside}*{quote}")
    if dialect.quote_name("a") == "[a]":
        tokens.append(r"\[(?:[^\]]|\]\])*\]")

    def blank(token: re.Match[str]) -> str:
        text = token[0]
        return " " * len(text) if text[0] in "-/" else text[0] + "_" * (len(text) - 2) + text[-1]

    return re.sub("|".join(tokens), blank, code, flags=re.S)


def _pattern(statement: Statement) -> re.Pattern[str]:
    def loosely(words: str) -> str:
        pieces: list[str] = []
        for text, field, _, _ in Formatter().parse(words):
            pieces += map(re.escape, re.findall(r"\w+|\S", text))
            pieces += [_PLACEHOLDERS[field]] if field else []
        return r"\s*".join(pieces)

    opening, closing = loosely(statement.opening), loosely(statement.closing)
    opening = opening.replace(_NAME, f"(?P<name>{_NAME})", 1)
    return re.compile(f"{opening}(?P<body>.*){closing}", re.I | re.S)


def _check_signature(found: str, tree: Tree, dialect: Dialect) -> None:
    wanted = ", ".join(signature(tree, dialect))
    if found.split() != wanted.split():
        raise Unreadable(
            f"The function takes ({' '.join(found.split())}), and the tree needs ({wanted})."
        )


def _parameters(tree: Tree, dialect: Dialect) -> Inputs:
    """Stand columns in for a function's parameters, with the collation that it declares."""
    names = parameter_names(tree, dialect)
    return {
        f: (
            names[f.name],
            equality_key(dialect, "{0}", kind_of(f)) if dialect.exact_parameters else "{0}",
        )
        for f in tree.tested_features()
    }


def _expand(code: str, macro: str, arguments: list[str]) -> str:
    from jinja2 import TemplateError
    from jinja2.sandbox import SandboxedEnvironment

    try:
        return str(getattr(SandboxedEnvironment().from_string(code).module, macro)(*arguments))
    except TemplateError as error:
        raise Unreadable(f"The dbt macro does not expand: {error}") from None
