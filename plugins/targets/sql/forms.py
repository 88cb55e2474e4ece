"""Decides and escapes everything that the SQL templates lay out."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from id3gen import Answer, Compilation, Id3genError, Tree
from id3gen.sql import (
    Dialect,
    Operand,
    Statement,
    condition_sql,
    identifier,
    kind_of,
    literal,
    qualified_name,
    row_list,
    split_name,
)

from .casing import folded, in_case
from .inputs import column_operand, parameter_names, refuse_twin_names, repeated_keys, signature
from .results import Result, result_columns
from .shape import Arm, arms

FORMS = ("expression", "select", "view", "function", "column", "dbt")
_DEFAULT_TABLE = "data"
# Nobody reads a longer text, and engines count comments and indentation against their limits.
_MOST_ANNOTATED_ARMS = 2000
_SMALLER = "Learn a smaller tree with --max-leaves."


class Line(NamedTuple):
    """One arm, spelled. Without conditions it is an ELSE, and without a value it opens a CASE."""

    depth: int
    conditions: list[str]
    value: str | None
    answer: Answer | None


def context(compilation: Compilation) -> Mapping[str, object]:
    options = compilation.options
    tree = in_case(compilation.tree, options["column_case"])
    compilation = replace(compilation, tree=tree)
    dialect = compilation.registry.dialect(options["dialect"])
    results = result_columns(tree, compilation.outputs, dialect)
    form = _form(options["form"], options["table"], dialect, len(results))
    is_query = form in ("select", "view") or len(results) > 1
    refuse_twin_names(tree, dialect)
    shape = list(arms(compilation.outline, dialect.limits.nesting))
    _check_arms(shape, dialect)
    conditions = [check.condition for arm in shape for check in arm.checks]
    kinds = {kind_of(condition.feature) for condition in conditions}

    operands = {
        feature.name: column_operand(dialect, feature, "t." * is_query, plain=options["plain"])
        for feature in tree.tested_features()
    }
    keys = {}
    if form == "function":
        for name, parameter in parameter_names(tree, dialect).items():
            operands[name] = Operand(parameter, operands[name].keyed or dialect.exact_parameters)
    elif is_query and dialect.lateral:
        for feature, key in repeated_keys(dialect, conditions, operands).items():
            keys[name := identifier(dialect, feature.name)] = key
            operands[feature.name] = Operand(f"exact.{name}", keyed=True)

    def spell(answer: Answer) -> str:
        if len(results) > 1:
            return str(answer.rule)
        return literal(dialect, results[0].value(answer), results[0].kind)

    arm_lines = [_line(arm, dialect, operands, spell) for arm in shape]
    table = options["table"] or _DEFAULT_TABLE
    return {
        "dialect": dialect,
        "form": form,
        # Any other name could upset a comment, or a driver that looks for placeholders in it.
        "target": tree.target if re.fullmatch(r"[\w -]+", tree.target) else "",
        "column_case": options["column_case"],
        "usual_case": _usual_case(dialect, tree) if form != "function" else None,
        "is_query": is_query,
        "arms": arm_lines,
        "annotated": len(shape) <= _MOST_ANNOTATED_ARMS,
        "guarded": "text" in kinds & dialect.equality_keys.keys() and not options["plain"],
        "cautions": dict.fromkeys(text for kind, text in dialect.cautions.items() if kind in kinds),
        "table": qualified_name(dialect, table),
        "keys": keys,
        "results": [identifier(dialect, result.name) for result in results],
        **_answers(dialect, results, shape),
        **_statement(compilation, dialect, form, table, results[0]),
        "within_limit": partial(_within_limit, dialect, form),
        "dbt_text": _dbt_text,
    }


def _form(form: str | None, table: str | None, dialect: Dialect, n_results: int) -> str:
    if form is None:
        return "select" if table or n_results > 1 else "expression"
    offered = [each for each in FORMS if getattr(dialect, each, True)]
    if form not in offered:
        raise Id3genError(
            f"{dialect.description} has no {form!r} form. Choose from: {', '.join(offered)}."
        )
    if n_results > 1 and form not in ("select", "view", "dbt"):
        raise Id3genError(
            f"The {form} form gives one value, and these outputs take {n_results}."
            " Use --form select, view or dbt."
        )
    return form


def _usual_case(dialect: Dialect, tree: Tree) -> str | None:
    """Give the case that the engine gives to names without quotes, if the tree's names differ."""
    case = dialect.unquoted_case
    names = (feature.name for feature in tree.tested_features())
    return case if case and any(folded(name, case) != name for name in names) else None


def _line(
    arm: Arm, dialect: Dialect, operands: Mapping[str, Operand], spell: Callable[[Answer], str]
) -> Line:
    conditions = [
        condition_sql(dialect, condition, operands[condition.feature.name], may_be_missing=gaps)
        for condition, gaps in arm.checks
    ]
    return Line(arm.depth, conditions, spell(arm.answer) if arm.answer else None, arm.answer)


def _answers(dialect: Dialect, results: Sequence[Result], shape: list[Arm]) -> dict[str, object]:
    """Give the table in which a query with several results looks them up by rule."""
    key = next((each for each in results if each.source == "rule"), Result("id", "integer", "rule"))
    columns = list(dict.fromkeys([key, *results]))
    answers = sorted((arm.answer for arm in shape if arm.answer), key=lambda answer: answer.rule)
    rows = (
        dialect.row.format(", ".join(literal(dialect, c.value(answer), c.kind) for c in columns))
        for answer in answers
    )
    kinds = {column.name: column.kind for column in columns}
    return {
        "answer_key": key.name,
        "answer_rows": rows,
        "answer_table": lambda text: row_list(dialect, [text], kinds, "answers").replace(
            " \n", "\n"
        ),
    }


def _statement(
    compilation: Compilation, dialect: Dialect, form: str, table: str, result: Result
) -> dict[str, object]:
    """Give the words around the rules: `opening` and `closing`, or the `macro` name for dbt."""
    name = compilation.options["name"]
    if form == "dbt":
        if not re.fullmatch(r"[A-Za-z_]\w*", name := name or "predict", re.ASCII):
            raise Id3genError(f"A dbt macro cannot be named {name!r}. Use letters, digits and _.")
        return {"macro": name}
    statement: Statement | None = getattr(dialect, form, None)
    if statement is None:
        if name:
            raise Id3genError(f"The {form} form has no name. Leave out --name, or choose a --form.")
        return {}
    parameters = []
    if form == "column":
        spelled = identifier(dialect, name or result.name)
    elif form == "function":
        spelled = qualified_name(dialect, name or "predict")
        parameters = signature(compilation.tree, dialect)
        if (most := dialect.limits.parameters) and len(parameters) > most:
            raise Id3genError(
                f"The tree tests {len(parameters)} columns and a function in {dialect.description}"
                f" takes at most {most}. Use --form view, or a smaller --max-leaves."
            )
    else:
        *schema, last = split_name(table)
        parts = split_name(name) if name else [*schema, f"{last}_predictions"]
        spelled = ".".join(identifier(dialect, part) for part in parts)
        if dialect.name_key(spelled) == dialect.name_key(qualified_name(dialect, table)):
            raise Id3genError(f"The view would replace its own table {table!r}. Change --name.")
    opening = partial(
        statement.opening.format,
        name=spelled,
        type=dialect.type_name(result.kind),
        table=qualified_name(dialect, table),
    )
    return {"opening": opening, "parameters": parameters, "closing": statement.closing}


def _check_arms(shape: list[Arm], dialect: Dialect) -> None:
    counts: Counter[int] = Counter()
    for arm in shape:
        counts[arm.depth] = counts[arm.depth] + 1 if arm.checks else 0
        if (most := dialect.limits.arms) and counts[arm.depth] > most:
            raise Id3genError(
                f"One CASE would have more than the {most:,} WHEN arms that"
                f" {dialect.description} can take. {_SMALLER}"
            )


def _within_limit(dialect: Dialect, form: str, sql: str) -> str:
    most = dialect.limits.size_by_form.get(form, dialect.limits.size)
    if most and (size := len(sql.encode())) > most:
        raise Id3genError(
            f"The {form} would take {size:,} bytes, and {dialect.description} allows {most:,}."
            f" {_SMALLER}"
        )
    return sql


def _dbt_text(sql: str) -> str:
    """Keep dbt's own Jinja from running, or rewriting, anything in a name or a value."""
    return re.sub(r"\{|\r", lambda found: "{{ " + repr(found[0]) + " }}", sql)
