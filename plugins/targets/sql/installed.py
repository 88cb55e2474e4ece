"""Compares a file with the view of its name that the database holds now."""

from id3gen.database import Connection, QueryError
from id3gen.sql import identifier

from .source import Program


def installed_view_remark(database: Connection, program: Program) -> str:
    """A difference is no fault, since a file is often verified before it replaces the view."""
    dialect, view = database.dialect, program.view
    results = [identifier(dialect, result.name) for result in program.results]
    columns = {each.name: f"source.{identifier(dialect, each.name)}" for each in program.inputs}
    installed = {f"id3gen_{at}": f"source.{name}" for at, name in enumerate(results)}
    both = ", ".join(f"q.{name}" for name in (*installed, *results))
    scored = program.over(f"{view} AS source", columns, installed)
    try:
        groups = database.rows(f"SELECT count(*), {both} FROM ({scored}) AS q GROUP BY {both}")
    except QueryError:
        return f"The database has no view {view} like this file's. Run the file to install it."
    half = len(results)
    if differing := sum(rows for rows, *values in groups if values[:half] != values[half:]):
        return (
            f"The installed view {view} DIFFERS from this file on {differing:,} of its rows."
            " Replace it with this one."
        )
    return f"The installed view {view} gives this file's answers."
