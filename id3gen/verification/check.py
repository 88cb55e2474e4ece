"""Has each file's target run it, and compares the replies with the tree's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..compiler import CannotRun, Row, Target, Trial
from ..compiler.lookup import blamed_on, target_for_file
from ..errors import Id3genError, unknown_name
from ..files import read_bytes
from ..garbage import collector_paused
from ..registry import PluginFiles, Registry, registry_for
from ..tree import Tree
from .judge import judge
from .probes import Prober
from .reference import Route, leaf_replies, routes_of
from .verdict import Verdict

File = str | PathLike[str]

_RUNNER_OPTIONS = ("dialect", "db", "table")


class _OwnRows(NamedTuple):
    rows: Sequence[Row] = ()
    #: On what reading changed, since the code is given the rows as they were read.
    remarks: Sequence[str] = ()


def verify(
    tree: Tree,
    files: File | Iterable[File],
    *,
    data: object = None,
    plugins: PluginFiles = (),
    to: str | None = None,
    **options: Any,
) -> list[Verdict]:
    """Run files as they are on disk, on probe rows and on the rows of `data`.

    `options` are `dialect`, `db` and `table` for the runners, and the options for reading `data`.
    """
    verdicts, registry = [], registry_for(plugins)
    for target, trial, own, routes in _trials(tree, files, data, registry, to, options):
        try:
            if target.runner is None:
                raise CannotRun(f"The target {target.name!r} has no runner to check it with.")
            with blamed_on(target, trial.registry):
                verdict = judge(trial, target.runner(trial), len(own.rows), routes)
            verdicts.append(replace(verdict, remarks=(*verdict.remarks, *own.remarks)))
        except CannotRun as reason:
            verdicts.append(Verdict(trial.path, not_run=str(reason)))
    if options.get("table") and all(each.passed and not each.table_rows for each in verdicts):
        raise Id3genError(
            f"No row of {options['table']} was checked. Name an SQL file, and a table with rows."
        )
    return verdicts


def self_check(
    tree: Tree,
    file: File,
    *,
    data: object = None,
    plugins: PluginFiles = (),
    to: str | None = None,
    **options: Any,
) -> str:
    """Write one query that returns the rows on which a file disagrees, to run elsewhere."""
    ((target, trial, _, routes),) = _trials(tree, file, data, registry_for(plugins), to, options)
    if target.self_check is None:
        raise Id3genError(f"{file} is {target.name} code, which has no self-checking query.")
    replies = leaf_replies(tree)
    with blamed_on(target, trial.registry):
        return target.self_check(trial, [replies[leaf] for leaf, _ in routes])


def _trials(
    tree: Tree,
    files: File | Iterable[File],
    data: object,
    registry: Registry,
    to: str | None,
    options: Mapping[str, Any],
) -> Iterator[tuple[Target, Trial, _OwnRows, list[Route]]]:
    """Yield a trial for each file, the user's rows, which lead, and the routes."""
    from ..tables import READING_OPTIONS

    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in (*_RUNNER_OPTIONS, *READING_OPTIONS):
            raise unknown_name("option", name, (*_RUNNER_OPTIONS, *READING_OPTIONS))
    for_runner = {name: given.pop(name) for name in _RUNNER_OPTIONS if name in given}
    if "table" in for_runner and "db" not in for_runner:
        raise Id3genError("--table needs --db URL, the database that holds the table.")
    paths = [Path(files)] if isinstance(files, str | PathLike) else [*map(Path, files)]
    if not paths:
        raise Id3genError("There is no file to verify. Name at least one.")
    codes = [_read_code(path) for path in paths]
    targets = [
        registry.target(to) if to else target_for_file(registry, path, code)
        for path, code in zip(paths, codes, strict=True)
    ]
    own = _OwnRows() if data is None else _own_rows(tree, data, given)
    with collector_paused():
        prober = Prober(tree)
    shared = [*own.rows, *prober.rows]
    routes = routes_of(tree, own.rows) + routes_of(tree, prober.rows)
    for path, code, target in zip(paths, codes, targets, strict=True):
        suspects = prober.suspects(code)
        trial = Trial(tree, path, code, shared + suspects, for_runner, registry)
        yield target, trial, own, routes + routes_of(tree, suspects)


def _read_code(path: Path) -> str:
    try:
        # Not read as text, which would turn a carriage return in a literal into a line feed.
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Id3genError(f"{path} is not UTF-8 text. Compile it again.") from None


def _own_rows(tree: Tree, data: object, reading: Mapping[str, Any]) -> _OwnRows:
    from ..tables import python_rows
    from ..tables.reading import reading_from
    from ..tables.training import marker_remarks

    features = tree.tested_features()
    markers = tree.missing_markers
    remarks = marker_remarks([*markers, *reading_from(reading).missing])
    rows: list[dict[str, Any]] = python_rows(data, features, markers, remarks.extend, **reading)
    for name in (feature.name for feature in features if feature.utc):
        for row in rows:
            row[name] = row[name] and row[name].replace(tzinfo=None)
    if not rows:
        raise Id3genError("The data has no rows to verify on. Give another table, or none.")
    return _OwnRows(rows, list(dict.fromkeys(remarks)))
