"""Fits a tree to a table whose column names were folded to one letter case."""

from collections.abc import Callable, Iterable, Mapping

from id3gen import Id3genError, Tree
from id3gen.compiler import with_names
from id3gen.sql import Dialect

# ASCII letters only, as PostgreSQL folds a name without quotes in a UTF-8 database.
_FOLDS: Mapping[str, Callable[[bytes], bytes]] = {"lower": bytes.lower, "upper": bytes.upper}


def folded(name: str, case: str) -> str:
    if case not in _FOLDS:
        raise Id3genError(f"--column-case is 'lower' or 'upper', not {case!r}.")
    return _FOLDS[case](name.encode()).decode()


def in_case(tree: Tree, case: str | None) -> Tree:
    """Give the same tree with the names that the table has."""
    if case is None:
        return tree
    originals: dict[str, str] = {}
    tested = tree.tested_features()
    for feature in (*tested, *tree.features):
        twin = originals.setdefault(folded(feature.name, case), feature.name)
        if twin != feature.name and any(each.name == twin for each in tested):
            raise Id3genError(
                f"--column-case {case} gives the columns {twin!r} and {feature.name!r} one name."
                " Rename one and learn again."
            )
    return with_names(tree, {each.name: folded(each.name, case) for each in tree.features})


def case_that_finds(dialect: Dialect, tree: Tree, columns: Iterable[str]) -> str | None:
    """Give the case in which all tested features are among `columns`, if there is one."""
    keys = set(map(dialect.name_key, columns))
    for case in _FOLDS:
        if all(dialect.name_key(folded(f.name, case)) in keys for f in tree.tested_features()):
            return case
    return None
