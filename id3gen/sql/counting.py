"""The record in which a dialect says how its engine counts rows for the learner."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from math import inf
from typing import Any, Protocol

from .driver import Record

#: Turns the Arrow batches of one part of a result into blocks of bytes.
Pack = Callable[[Iterator[Any]], Iterator[bytes]]
#: Calls its first argument with each part's number and blocks, and gives the results as merged
#: two at a time by its second, which also takes None.
Scan = Callable[[Callable[[int, Iterator[bytes]], Any], Callable[[Any, Any], Any]], Any]


class Workers(Protocol):
    """An engine's processes that can run Python. Functions are pickled to reach them."""

    def version(self, package: str) -> str | None:
        """Give the version of a package that the workers can use, if there is one."""

    def keep(self, query: str, pack: Pack) -> AbstractContextManager[Scan]:
        """Keep a query's rows on the workers until the block ends."""


@dataclass(frozen=True)
class Counting:
    """In every pattern, `{0}` stands for a column or a value."""

    #: How to read a column. Each key is a regular expression for its kind and lower-case type, as
    #: in "date date". Dates must give days since 1970, and timestamps microseconds, exactly.
    readers: Mapping[str, str]
    #: A 64-bit hash of the columns in `{0}`, the same for a row in every scan.
    row_hash: str
    #: Where a column can mix types, an aggregate that lists its values' kinds with commas.
    kinds_in: str | None = None
    #: The most bytes of rows to fetch over a connection, where memory is not the only limit.
    most_fetched: Callable[[Any], float] = lambda raw: 100 << 20

    as_integer: str = "CAST({0} AS BIGINT)"
    as_text: str = "CAST({0} AS VARCHAR)"
    #: Rounds a double down to a 64-bit integer.
    floor: str = "CAST(floor({0}) AS BIGINT)"
    #: Turns NaN into NULL.
    without_nan: str = "{0}"
    #: Ends a subquery whose columns would otherwise be worked out again at each use.
    fence: str = ""
    #: Wraps a select item so that no filter on it is rewritten in terms of its inputs.
    opaque: str = "{0}"
    #: Wraps a CASE of hundreds of arms, which the engine had better not compile.
    long_case: str = "{0}"
    #: The most WHEN arms that a query can safely have, over a connection.
    most_arms: Callable[[Any], float] = lambda raw: inf

    # Without these three, CASE and a join do the same work more slowly.
    #: From lists of equal length, writes the select items that give a row for each position.
    spread: Callable[[Mapping[str, Sequence[str]]], str] | None = None
    #: Takes the element at `{0}`, counted from 0, of the whole numbers in `{list}`.
    element: str | None = None
    #: Finds `{0}` among the literals in `{list}`, counting from 1.
    position: str | None = None

    #: Runs a query on the driver's connection, and gives an Arrow or Polars table.
    arrow: Callable[[Any, str], Any] | None = None
    #: Or gives its rows, where `Driver.stream` would slow an aggregate down.
    rows: Callable[[Any, str], Iterable[Record]] | None = None
    #: Gives a connection's workers, which then read the rows once and count them without SQL.
    workers: Callable[[Any], Workers | None] = lambda raw: None
    #: Sets up a connection that id3gen opened. It may spill into the folder that it is given.
    settle: Callable[[Any, str], object] = lambda raw, folder: None
    #: Given the engine's own kind of data frame, lends a connection in which it has the given
    #: name. Gives None for any other object.
    lend: Callable[[Any, str], AbstractContextManager[Any] | None] = lambda frame, name: None
