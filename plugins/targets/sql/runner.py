"""Runs a SQL file in a real engine, with nothing but SELECT."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from id3gen import Reply, Run, Trial
from id3gen.compiler import CannotRun
from id3gen.database import Connection, DriverMissing, QueryError, connect
from id3gen.sql import identifier, qualified_name

from .installed import installed_view_remark
from .results import reply
from .rows import NUMBER, Constants
from .source import Program, Unreadable, as_written, read_program, written_dialect
from .table import column_problems, scored_rows

# Big enough that parsing the rules again costs little, and far below any engine's limit.
_CHARACTERS_PER_QUERY = 1_000_000


def run(trial: Trial) -> Run:
    table, written = trial.options.get("table"), written_dialect(trial)
    names = [feature.name for feature in trial.tree.tested_features()]
    tree, trial = trial.tree, as_written(trial)
    with ExitStack() as cleanup:
        database = cleanup.enter_context(_connect(trial, written or "sqlite"))
        engine, remarks = database.engine, []
        dialect = trial.registry.dialect(written) if written else database.dialect
        if dialect.name != database.dialect.name:
            remarks.append(
                f"The file is for {dialect.description}."
                f" Compile it with --dialect {database.dialect.name} for this engine."
            )
        if table:
            # Outside the `try`, since a table that is not there is no fault of the file.
            database.columns(qualified_name(database.dialect, table))
        try:
            program = read_program(trial, dialect)
            replies = _replies(trial, program, database)
            if not table:
                return Run(engine, replies, remarks=remarks)
            if program.table not in ("", qualified_name(dialect, table)):
                remarks.append(f"The file reads {program.table}. It was run on {table} instead.")
            if problems := column_problems(database, table, trial.tree, tree):
                return Run(engine, replies, problems, remarks=remarks)
            if program.view:
                remarks.append(installed_view_remark(database, program))
            fetched = scored_rows(database, table, program)
        except (QueryError, Unreadable) as error:
            return Run(engine, [], [str(error)], remarks=remarks)
        held_open = cleanup.pop_all()

    def fetch() -> Iterator[tuple[dict[str, object], Reply]]:
        with held_open:
            for row, answer in fetched:
                yield dict(zip(names, row.values(), strict=True)), answer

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
    spelled = constants.spell(trial.rows)
    lost = Reply(error="the query lost this row")
    replies = [lost if row else None for row in spelled]
    # A tree has few answers. Their reprs tell 1 from 1.0 and True.
    known: dict[str, Reply] = {}
    seen = {-1}
    for batch in _batches([row for row in spelled if row]):
        query = f"SELECT {wanted} FROM ({constants.scored(program, batch)}) AS q"
        for number, *values in database.rows(query):
            if number not in seen:
                if (key := repr(values)) not in known:
                    known[key] = reply(program.results, values)
                replies[number] = known[key]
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
