"""Checks the user's own table: its columns first, and then the SQL's answer for every row."""

from collections.abc import Iterator
from difflib import get_close_matches

from id3gen import Feature, Reply, Tree
from id3gen.database import Connection, TableColumn
from id3gen.sql import (
    Kind,
    equality_key,
    holds,
    identifier,
    kind_of,
    literal,
    marked_values,
    python_value,
    qualified_name,
    reader,
)

from .casing import case_that_finds
from .results import reply
from .source import Program

_WORDS: dict[Kind, str] = {
    "number": "numbers",
    "integer": "integers",
    "text": "text",
    "boolean": "booleans",
    "date": "dates",
    "timestamp": "timestamps without a time zone",
    "instant": "timestamps with a time zone",
}


def column_problems(database: Connection, table: str, tree: Tree, as_learned: Tree) -> list[str]:
    """Name each tested column whose name, type or stored values would change the answers.

    `tree` has the names that the SQL uses, which can differ in case from those of `as_learned`.
    """
    dialect = database.dialect
    relation = qualified_name(dialect, table)
    columns = {dialect.name_key(column.name): column for column in database.columns(relation)}
    names = {column.name.casefold(): column.name for column in columns.values()}
    absent = [f for f in tree.tested_features() if dialect.name_key(f.name) not in columns]
    if absent and (case := case_that_finds(dialect, as_learned, names.values())):
        example = absent[0].name
        return [
            f"The table {table} has {case}-case column names, so the SQL finds no {example!r}."
            f" Compile it again with --column-case {case}."
        ]
    problems = []
    for feature in tree.tested_features():
        if column := columns.get(dialect.name_key(feature.name)):
            problem = _type_problem(database, relation, column, feature)
            problem = problem or _hazard(database, column, feature, tree)
            problems.append(problem or _marker_problem(database, relation, column, feature, tree))
        else:
            near = get_close_matches(feature.name.casefold(), names, n=1)
            hint = f" Is it {names[near[0]]!r}?" if near else ""
            problems.append(f"The table {table} has no column {feature.name!r}.{hint}")
    if not database.rows(f"SELECT 1 FROM {relation} LIMIT 1"):
        problems.append(f"The table {table} has no rows to check.")
    return [problem for problem in problems if problem]


def _type_problem(
    database: Connection, relation: str, column: TableColumn, feature: Feature
) -> str:
    driver, kind = database.driver, kind_of(feature)
    remedy = f"but the tree tests it as {_WORDS[kind]}. Convert it, in the table or in a view."
    numeric = ("number", "integer") if kind in ("number", "integer") else ()
    # Where columns can mix types, a declared type that means nothing leaves it to the values.
    undeclared = (None,) if driver.misfits else ()
    if column.kind not in (kind, *numeric, *undeclared, *driver.stand_ins.get(kind, ())):
        return f"The column {column.name!r} has the type {column.type}, {remedy}"
    if misfit := driver.misfits.get(kind):
        name = identifier(database.dialect, column.name)
        query = f"SELECT count(*), max({name}) FROM {relation} WHERE {misfit.format(name)}"
        ((count, example),) = database.rows(query)
        if count:
            found = f"holds {example!r} or the like in {count:,} of its rows"
            return f"The column {column.name!r} {found}, {remedy}"
    return ""


def _hazard(database: Connection, column: TableColumn, feature: Feature, tree: Tree) -> str:
    """Find what could change the answers on other rows or in another session, if not here."""
    tests = (node.test for node in tree.nodes if node.test and node.test.feature == feature.name)
    values = [
        *feature.categories,
        *(each.threshold for each in tests if hasattr(each, "threshold")),
    ]
    if hazard := database.driver.hazard(column.type, kind_of(feature), values):
        conversion = hazard.conversion.format(identifier(database.dialect, column.name))
        return (
            f"The column {column.name!r} has the type {column.type}, which {hazard.fault}."
            f" Convert it, in the table or in a view: {conversion}"
        )
    return ""


def _marker_problem(
    database: Connection, relation: str, column: TableColumn, feature: Feature, tree: Tree
) -> str:
    """Find values that were learned as gaps, which the SQL would take at face value."""
    dialect, name = database.dialect, identifier(database.dialect, column.name)
    kind: Kind = "number" if feature.type == "integer" else kind_of(feature)
    key = dialect.as_double.format(name) if kind == "number" else equality_key(dialect, name, kind)
    values = [v for v in marked_values(tree.missing_markers, kind) if holds(dialect, v, kind)]
    if not values:
        return ""
    markers = [literal(dialect, value, kind) for value in values]
    tallies = ", ".join(
        f"count(CASE WHEN {key} = {marker} THEN 1 END) AS id3gen_{at}"
        for at, marker in enumerate(markers)
    )
    (counts,) = database.rows(f"SELECT {tallies} FROM {relation}")
    for value, marker, count in zip(values, markers, counts, strict=True):
        if count:
            shown = f"{value:.15g}" if kind == "number" else marker
            return (
                f"The column {column.name!r} holds {shown} in {count:,} of its rows, which"
                " --missing made a gap. The SQL needs NULL there. Convert it, in the table or"
                f" in a view: CASE WHEN {key} <> {marker} THEN {name} END"
            )
    return ""


def scored_rows(
    database: Connection, table: str, program: Program
) -> Iterator[tuple[dict[str, object], Reply]]:
    """Yield each row's features as the engine sees them, with the program's answer."""
    dialect, features = database.dialect, list(program.inputs)
    columns = {f.name: f"source.{identifier(dialect, f.name)}" for f in features}
    kinds = [kind_of(feature) for feature in features]
    carried = {
        f"id3gen_{position}": reader(dialect, column, kind)
        for position, (column, kind) in enumerate(zip(columns.values(), kinds, strict=True))
    }
    relation = f"{qualified_name(dialect, table)} AS source"
    scored = program.over(relation, columns, carried or {"id3gen_0": "1"})
    names = [*carried, *(identifier(dialect, result.name) for result in program.results)]
    query = f"SELECT {', '.join(f'q.{name}' for name in names)} FROM ({scored}) AS q"
    described = database.columns(qualified_name(dialect, table))
    fixed_width = {dialect.name_key(c.name) for c in described if c.type.startswith("char(")}
    padded = [name for name in columns if dialect.name_key(name) in fixed_width]
    for record in database.stream(query):
        row = dict(zip(columns, map(python_value, record, kinds), strict=True))
        # Padding is no part of a value, and Spark hands it to its clients.
        row.update((name, str(row[name]).rstrip(" ")) for name in padded if row[name])
        yield row, reply(program.results, record[len(kinds) :])
