"""One small interface over every driver. It only ever queries."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from os import PathLike, fspath
from pathlib import PurePath
from typing import Any, Self

from ..errors import Id3genError
from ..registry import Registry, registry_for
from ..sql import Address, Dialect, Driver, Record
from .columns import TableColumn, table_column
from .urls import parse_url

_LONGEST_MESSAGE = 400


class QueryError(Id3genError):
    """The engine turned a query down, or the connection was lost."""


class DriverMissing(Id3genError):
    """The engine's Python package is not installed. The message gives the command."""


class Connection:
    """An open database. Closing it leaves open a connection that the caller supplied."""

    def __init__(
        self, dialect: Dialect, driver: Driver, raw: Any, address: Address | None = None
    ) -> None:
        self.dialect = dialect
        self.driver = driver
        #: The driver's own connection or session.
        self.raw = raw
        self._address = address

    @cached_property
    def engine(self) -> str:
        """The engine's name and version, such as "SQLite 3.40.1"."""
        ((version,),) = self.rows(self.driver.version_query)
        return f"{self.dialect.description} {version.split()[0].split('-')[0].lstrip('v')}"

    def rows(self, query: str) -> list[Record]:
        with self.plain_errors():
            return list(self.driver.fetch(self.raw, query))

    def stream(self, query: str) -> Iterator[Record]:
        """Yield a large result piece by piece. Run no other query until it ends."""
        with self.plain_errors():
            yield from (self.driver.stream or self.driver.fetch)(self.raw, query)

    def columns(self, relation: str) -> list[TableColumn]:
        """Describe a table, named as `qualified_name` writes it, or `(subquery) AS alias`."""
        with self.plain_errors():
            described = self.driver.describe(self.raw, relation)
            return [table_column(self.driver, name, type_name) for name, type_name in described]

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let all queries inside see the same rows, where the engine has transactions."""
        with self.plain_errors():
            end = self.driver.begin(self.raw)
        try:
            yield
        finally:
            # Ending fails only on a lost connection, whose first error says more.
            with suppress(Exception):
                if end:
                    end()

    def close(self) -> None:
        if self._address:
            with suppress(Exception):
                self.driver.close(self.raw)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        """Turn whatever the driver raises inside into a `QueryError`."""
        try:
            yield
        except Exception as error:
            # DuckDB reports Ctrl-C as an error of its own.
            if isinstance(cause := error.__cause__ or error.__context__, KeyboardInterrupt):
                raise cause from None
            reason = _reason(error, self._address)
            raise QueryError(f"{self.dialect.description} says: {reason}") from None


def connect(source: object, registry: Registry | None = None) -> Connection:
    """Open a URL or a database file, or wrap an open connection or SparkSession."""
    dialects = (registry or registry_for()).dialects().values()
    drivers = [(dialect, dialect.driver) for dialect in dialects if dialect.driver]
    if isinstance(source, Connection):
        return Connection(source.dialect, source.driver, source.raw)
    # A variant of a built-in dialect inherits its driver, and must not capture its connections.
    drivers.sort(key=lambda pair: pair[0].name not in pair[1].schemes)
    raw, address = source, None
    if isinstance(source, str | PathLike):
        scheme, address = parse_url(fspath(source))
        drivers.insert(0, _claimant(drivers, scheme, address))
        raw = _open(*drivers[0], address)
    # The server has the last word: a mysql:// URL may well lead to MariaDB.
    for dialect, driver in drivers:
        if driver.recognises(raw):
            return Connection(dialect, driver, raw, address)
    kind = f"{type(raw).__module__}.{type(raw).__name__}"
    raise Id3genError(f"No SQL dialect can use a {kind} as a connection. Pass a URL instead.")


def _claimant(
    drivers: list[tuple[Dialect, Driver]], scheme: str, address: Address
) -> tuple[Dialect, Driver]:
    suffix = PurePath(address.database).suffix.lower()
    for dialect, driver in drivers:
        if scheme in driver.schemes if scheme else suffix in driver.suffixes:
            return dialect, driver
    starts = ", ".join(f"{driver.schemes[0]}://" for _, driver in drivers)
    raise Id3genError(f"The database URL must start with one of: {starts}")


def _open(dialect: Dialect, driver: Driver, address: Address) -> Any:
    try:
        return driver.open(address)
    except ImportError as error:
        command = f'In a clone of id3gen, run: pip install ".[{driver.extra}]"'
        remedy = command if driver.extra else f"Install {error.name}."
        raise DriverMissing(
            f"The driver for {dialect.description} is not installed. {remedy}"
        ) from None
    except Exception as error:
        reason = _reason(error, address)
        raise Id3genError(f"Cannot connect to {dialect.description}: {reason}") from None


def _reason(error: Exception, address: Address | None) -> str:
    """Put a driver's message on one line, without the password or the query that it quotes."""
    message = str(error) or type(error).__name__
    if address and address.password:
        message = message.replace(address.password, "***")
    for tail in ("\nLINE ", "\n\n", "\n== SQL", " In scope ", "; line "):
        message = message.strip().partition(tail)[0]
    return " ".join(message.split())[:_LONGEST_MESSAGE]
