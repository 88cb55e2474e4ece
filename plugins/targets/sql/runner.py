"""Runs a SQL file in a real engine, with nothing but SELECT."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from id3gen import Reply, Run, Trial
from id3gen.compiler import CannotRun
from id3gen.database import Connection, DriverMissing, QueryError, connect
from id3gen.sql import identifier, qualified_name

from .results import reply
from .rows import NUMBER, Constants
from .source import Program, Unreadable, read_program, written_dialect
from .table import column_problems, scored_rows

# Big enough that parsing the rules again costs little, and far below any engine's limit.
_CHARACTERS_PER_QUERY = 1_000_000


def run(trial: Trial) -> Run:
    table, written = trial.options.get("table"), written_dialect(trial)
    with ExitStack() as cleanup:
        database = cleanup.enter_context(_connect(trial, written or "sqlite"))
        engine, remarks = database.engine, []
        dialect = trial.registry.dialect(written) if written else database.dialect
        if dialect.name != database.dialect.name:
            remarks.append(
                f"The file is for {dialect.description}."
                f" Compile it with --dialect {database.dialect.name} for this engine."
            )
        try:
            program = read_program(trial, dialect)
            replies = _replies(trial, program, database)
            if not table:
                return Run(engine, replies, remarks=remarks)
            if program.table not in ("", qualified_name(dialect, table)):
                remarks.append(f"The file reads {program.table}. It was run on {table} instead.")
            if problems := column_problems(database, table, trial.tree):
                return Run(engine, replies, problems, remarks=remarks)
            fetched = scored_rows(database, table, program)
        except (QueryError, Unreadable) as error:
            return Run(engine, [], [str(error)], remarks=remarks)
        held_open = cleanup.pop_all()

    def fetch() -> Iterator[tuple[dict[str, object], Reply]]:
        with held_open:
            yield from fetched

    return Run(engine, replies, fetched=fetch(), remarks=remarks)


def _connect(trial: Trial, dialect_name: str) -> Connection:
    if (source := trial.options.get("db")) is not None:
        return connect(source, trial.registry)
    dialect = trial.registry.dialect(dialect_name)
    paste = "--emit-sql prints a self-checking query to run there."
    if dialect.driver is None:
        raise CannotRun(f"id3gen cannot connect to {dialect.description}. {paste}")
    url = f"{dialect.driver.schemes[0]}://"
    if not dialect.driver.embedded:
        raise CannotRun(f"Running {dialect.description} takes --db {url}..., or else {paste}")
    try:
        return connect(url, trial.registry)
    except DriverMissing as error:
        raise CannotRun(str(error)) from None


def _replies(trial: Trial, program: Program, database: Connection) -> list[Reply | None]:
    constants = Constants(database.dialect, list(program.inputs))
    names = (identifier(database.dialect, result.name) for result in program.results)
    wanted = ", ".join(f"q.{name}" for name in (NUMBER, *names))
    spelled = [constants.spell(number, row) for number, row in enumerate(trial.rows)]
    replies = [Reply(error="the query lost this row") if row else None for row in spelled]
    seen = {-1}
    for batch in _batches([row for row in spelled if row]):
        query = f"SELECT {wanted} FROM ({constants.scored(program, batch)}) AS q"
        for number, *values in database.rows(query):
            if number not in seen:
                replies[number] = reply(program.results, values)
            elif number >= 0:
                replies[number] = Reply(error="the query repeated this row")
            seen.add(number)
    return replies


def _batches(rows: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for end, row in enumerate(rows, start=1):
        size += len(row)
        if size > _CHARACTERS_PER_QUERY or end == len(rows):
            yield rows[start:end]
            start, size = end, 0
