"""The record in which a dialect says how to reach its engine from Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Literal

#: A feature's type, with timestamps divided into wall-clock times and instants.
Kind = Literal["number", "integer", "text", "boolean", "date", "timestamp", "instant"]
Record = Sequence[Any]

_ROWS_PER_FETCH = 10_000


def cursor_rows(cursor: Any, query: str) -> Iterator[Record]:
    """Run a query on a DB-API cursor. Passing no parameters keeps `%` and `?` plain text."""
    with closing(cursor):
        cursor.execute(query)
        while batch := cursor.fetchmany(_ROWS_PER_FETCH):
            yield from batch


@dataclass(frozen=True)
class Address:
    """The parts of a database URL, decoded. Those that it lacks are empty."""

    host: str = ""
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)
    #: A database's name or a file's path.
    database: str = ""
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Hazard:
    """Why no SQL that ignores a column's type can be relied on for that column."""

    #: Continues "The column has this type, which ...".
    fault: str
    #: The expression that gives column `{0}` a safe type.
    conversion: str


@dataclass(frozen=True)
class Driver:
    """Functions over the driver's own connection object. Each imports the driver when called."""

    #: The URL schemes, and the endings of database files, that lead here.
    schemes: tuple[str, ...]
    #: Opens a connection, read-only where the engine has such a mode.
    open: Callable[[Address], Any]
    #: Says whether an open connection leads to this engine.
    recognises: Callable[[Any], bool]
    #: Lists the name and type of each column of a table or an aliased subquery.
    describe: Callable[[Any, str], Iterable[Record]]
    suffixes: tuple[str, ...] = ()
    #: The optional dependency of id3gen that installs the driver.
    extra: str = ""
    #: Whether an empty address opens a private database in this process.
    embedded: bool = False
    fetch: Callable[[Any, str], Iterable[Record]] = lambda raw, query: cursor_rows(
        raw.cursor(), query
    )
    #: Like `fetch`, where holding only part of the result in memory takes other calls.
    stream: Callable[[Any, str], Iterable[Record]] | None = None
    close: Callable[[Any], object] = lambda raw: raw.close()
    #: Starts a transaction in which all queries see one snapshot, and returns what ends it.
    #: It returns None, and leaves it alone, where a transaction is already open.
    begin: Callable[[Any], Callable[[], object] | None] = lambda raw: None
    version_query: str = "SELECT version()"
    #: Regular expressions for lower-case type names, tried before the common ones.
    kinds: Mapping[str, Kind | None] = field(default_factory=dict)
    #: By a feature's kind, the other kinds of column in which the engine usually keeps it.
    stand_ins: Mapping[Kind, tuple[Kind, ...]] = field(default_factory=dict)
    #: By kind, what to select so that Python gets the value that the engine compares.
    readers: Mapping[Kind, str] = field(default_factory=dict)
    #: By kind, a condition that finds values of another type, where columns can mix types.
    misfits: Mapping[Kind, str] = field(default_factory=dict)
    #: Judges a column's type, given its feature's kind and the values that it is compared with.
    hazard: Callable[[str, Kind, Sequence[Any]], Hazard | None] = lambda type, kind, values: None
