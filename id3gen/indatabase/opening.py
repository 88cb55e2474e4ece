"""Opens whatever holds the rows. Only rows in an engine load the rest of this package."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import Id3genError, unknown_name
from ..registry import Registry, registry_for
from ..tables import READING_OPTIONS
from ..tables.reading import Reading, reading_from
from .opened import EngineRows, OpenTable

if TYPE_CHECKING:
    from ..review.tally import Tally
    from ..tables.columns import Column
    from ..tree import Tree
    from ..tree_edits import Spellings
    from .variables import Variable

DATABASE_OPTIONS = ("db", "table", "query", "count_in")
PLACES = ("auto", "memory", "database")
_IN_MEMORY = {"builtins", "_io", "id3gen", "numpy", "pandas", "polars", "pyarrow"}
# A smaller file fits in memory however well it is compressed.
_SMALL_FILE_BYTES = 1 << 20


@contextmanager
def open_rows(
    data: object, *, registry: Registry | None = None, **options: Any
) -> Iterator[object]:
    """Open a table once, with `READING_OPTIONS` and `DATABASE_OPTIONS`.

    The result can stand for `data` in this package's functions until the block ends.
    """
    from ..tables import read_table

    db, table, query, count_in = (options.pop(name, None) for name in DATABASE_OPTIONS)
    if (count_in := count_in or "auto") not in PLACES:
        raise unknown_name("place to count in", str(count_in), PLACES)
    if (data is None) == (db is None):
        raise Id3genError("Give one source of rows: a table to read, or a database with --db.")
    reading = reading_from(options)
    opener: AbstractContextManager[EngineRows | None]
    if db is None and table is None and query is None:
        opener = _in_engine(data, registry, reading, count_in)
    elif isinstance(data, os.PathLike | str) and os.fspath(data).endswith((".csv", ".parquet")):
        raise Id3genError("--table and --query name rows in a database. Give it with --db.")
    else:
        from .relation import open_relation

        database = data if db is None else db
        opener = open_relation(
            database, registry or registry_for(), reading, count_in, table, query
        )
    with opener as rows:
        if rows is None and count_in == "database":
            raise Id3genError(
                "--count-in database needs a database, a CSV file or a Parquet file. Leave it out."
            )
        yield rows or read_table(data, **options)


@contextmanager
def open_table(data: object, target: str, **options: Any) -> Iterator[OpenTable]:
    """Open a table for learning, with the options of `open_rows` and `training_table`."""
    from ..learner.memory import MemorySource
    from ..tables import training_table

    names = ("registry", *DATABASE_OPTIONS, *READING_OPTIONS)
    opening = {name: options.pop(name) for name in names if name in options}
    with open_rows(data, **opening) as rows:
        remarks: tuple[str, ...] = ()
        dialect = None
        if isinstance(rows, EngineRows):
            from .survey import planned, surveyed, used_columns

            relation, plan = planned(rows, target, options)
            names = used_columns(plan)
            fetched, choice = relation.placed(names)
            remarks, dialect = (choice,), relation.dialect
            if not fetched:
                with surveyed(relation, plan) as (source, variables, found):
                    remarks = tuple(dict.fromkeys((*remarks, *relation.remarks, *found)))
                    missing, spellings = relation.reading.missing, _spellings(variables)
                    yield OpenTable(source, missing, plan.declared, remarks, spellings, dialect)
                return
            rows, options["ignore"] = relation.fetch(names), ()
        table = training_table(rows, target, **options)
        remarks = tuple(dict.fromkeys((*remarks, *table.remarks)))
        missing, spellings = table.missing_markers, _spellings(table.columns)
        yield OpenTable(MemorySource(table), missing, table.declared, remarks, spellings, dialect)


def tally_table(tree: Tree, data: object, target: str | None = None, **options: Any) -> Tally:
    """Count rows by rule and actual value, wherever they are."""
    from ..review.scoring import tally_rows

    with open_rows(data, **options) as rows:
        if not isinstance(rows, EngineRows):
            return tally_rows(tree, rows, target)
        from .evaluating import tally_engine_rows

        return tally_engine_rows(tree, rows, tree.target if target is None else target)


def _spellings(columns: Iterable[Column | Variable]) -> Spellings:
    return {each.feature.name: each.spellings for each in columns if each.spellings}


def _in_engine(
    data: object, registry: Registry | None, reading: Reading, count_in: str
) -> AbstractContextManager[EngineRows | None]:
    if isinstance(data, EngineRows):
        return nullcontext(data)
    if isinstance(data, str | os.PathLike):
        path = Path(os.path.expanduser(data))
        least = {"auto": _SMALL_FILE_BYTES, "database": 0}.get(count_in)
        if least is None or not os.path.isfile(path) or path.stat().st_size < least:
            return nullcontext()
        from .files import open_large_file

        return open_large_file(path, registry or registry_for(), reading, count_in)
    if type(data).__module__.partition(".")[0] in _IN_MEMORY:
        return nullcontext()
    from .relation import open_frame

    return open_frame(data, registry or registry_for(), reading, count_in)
