"""Writes one query that carries the probe rows and the tree's answers, for `verify --emit-sql`."""

from collections.abc import Sequence

from id3gen import Reply, Trial
from id3gen.sql import equality_key, identifier

from .rows import NUMBER, Constants
from .source import as_written, read_program, written_dialect


def self_check(trial: Trial, expected: Sequence[Reply]) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    trial = as_written(trial)
    dialect = trial.registry.dialect(written_dialect(trial) or "sqlite")
    program = read_program(trial, dialect)
    results = {f"expected_{result.name}": result for result in program.results}
    kinds = {identifier(dialect, name): result.kind for name, result in results.items()}
    constants = Constants(dialect, list(program.inputs), kinds)
    answers = [[*map(result.value, expected)] for result in program.results]
    rows = [row for row in constants.spell(trial.rows, answers, first=1) if row]
    comparisons = []
    for wanted, result in zip(kinds, program.results, strict=True):
        given = f"q.{identifier(dialect, result.name)}"
        keys = (equality_key(dialect, side, result.kind) for side in (given, f"q.{wanted}"))
        comparisons.append((given, *keys))
    environment = Environment(
        loader=PackageLoader("id3gen_templates", ""), undefined=StrictUndefined, trim_blocks=True
    )
    template = environment.get_template("sql/check.sql.j2")
    stride = 1
    while True:
        kept = rows[::stride]
        query = template.render(
            dialect=dialect,
            n_rows=len(kept),
            n_left_out=len(rows) - len(kept),
            scored=constants.scored(program, kept, ",\n  "),
            number=NUMBER,
            comparisons=comparisons,
        )
        if len(kept) == 1 or len(query.encode()) <= (dialect.limits.size or len(query.encode())):
            return query + "\n"
        stride *= 2
