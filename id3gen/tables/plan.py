"""Decides from the options, and a table's names alone, what each column is for."""

from collections.abc import Iterable, Iterator, Sized
from typing import NamedTuple, get_args

from ..errors import Id3genError, unknown_name
from ..tree import Task
from .reading import several
from .table import Table


class Plan(NamedTuple):
    """All names are spelled as the table spells them."""

    target: str
    #: None where the target's values are to decide.
    task: str | None
    weight: str | None
    #: Each feature in order, with the option that sets its kind: "--categorical" or "--numeric".
    features: dict[str, str | None]
    #: The features that the user typed by name.
    declared: frozenset[str]


def plan_of(
    table: Table,
    target: str,
    *,
    task: str | None = None,
    weight: str | None = None,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    all_categorical: bool = False,
) -> Plan:
    if task is not None and task not in get_args(Task):
        raise unknown_name("task", str(task), get_args(Task))
    for option, name in (("target", target), ("weight", weight)):
        if isinstance(name, Sized) and not isinstance(name, str | tuple):
            raise Id3genError(
                f"{option}= takes the name of one column, not a value of type "
                f"{type(name).__name__}. Put the values in the table, and name their column."
            )
    target = table.find(target)
    roles = _roles(table, target, weight, ignore, categorical, numeric)
    implied = {"--categorical": "classification", "--numeric": "regression"}.get(roles[target])
    if task and implied and task != implied:
        raise Id3genError(f"{roles[target]} {target!r} contradicts --task {task}.")
    default = "--categorical" if all_categorical else None
    features = {
        name: roles.get(name, default)
        for name in table.columns
        if name != target and roles.get(name) not in ("--ignore", "--weight")
    }
    weight = None if weight is None else table.find(weight)
    return Plan(target, task or implied, weight, features, frozenset(roles.keys() & features))


def _roles(table: Table, target: str, weight: str | None, *lists: Iterable[str]) -> dict[str, str]:
    """Map each column that an option names to that option."""
    roles: dict[str, str] = {}
    options = ("--weight", "--ignore", "--categorical", "--numeric")
    for option, names in zip(options, (weight, *lists), strict=True):
        for name in _columns(table, names, split=option != "--weight"):
            other = "--target" if name == target and option in options[:2] else roles.get(name)
            if other not in (None, option) and (other, option) != options[:2]:
                raise Id3genError(f"Column {name!r} is given to both {other} and {option}.")
            roles[name] = option
    return {target: "--target", **roles}


def _columns(table: Table, names: object, split: bool) -> Iterator[str]:
    for name in map(str, several(names)):
        is_list = split and "," in name and not table.matches(name)
        yield from map(table.find, filter(str.strip, name.split(",")) if is_list else [name])
