"""The SQL target: one set of templates for every dialect and form."""

from collections.abc import Mapping, Sequence

import id3gen
from id3gen import Compilation, Reply, Run, Target, Trial


def _context(compilation: Compilation) -> Mapping[str, object]:
    from .forms import context

    return context(compilation)


def _run(trial: Trial) -> Run:
    from .runner import run

    return run(trial)


def _self_check(trial: Trial, expected: Sequence[Reply]) -> str:
    from .selfcheck import self_check

    return self_check(trial, expected)


@id3gen.hookimpl
def id3gen_targets() -> list[Target]:
    return [
        Target(
            "sql",
            ".sql",
            "sql/rules.sql.j2",
            context=_context,
            options={
                "dialect": "sqlite",
                "form": None,
                "table": None,
                "name": None,
                "plain": False,
                "column_case": None,
            },
            runner=_run,
            self_check=_self_check,
            description="A CASE expression, query, view, function, column or dbt macro",
        )
    ]
