"""How generated SQL refers to the features: as columns, as keys stated once, or as parameters."""

import re
from collections import Counter
from collections.abc import Iterable

from id3gen import Condition, Feature, Id3genError, Tree
from id3gen.sql import Dialect, Operand, equality_key, identifier, kind_of


def refuse_twin_names(tree: Tree, dialect: Dialect) -> None:
    """Stop where the engine would read a tested column and another as the same one."""
    tested = {dialect.name_key(feature.name): feature.name for feature in tree.tested_features()}
    for feature in tree.features:
        if (twin := tested.get(dialect.name_key(feature.name), feature.name)) != feature.name:
            raise Id3genError(
                f"{dialect.description} cannot tell the columns {twin!r} and {feature.name!r}"
                " apart. Rename one and learn again."
            )


def column_operand(dialect: Dialect, feature: Feature, prefix: str, *, plain: bool) -> Operand:
    return Operand(prefix + identifier(dialect, feature.name), plain and feature.type == "text")


def repeated_keys(
    dialect: Dialect, conditions: Iterable[Condition], operands: dict[str, Operand]
) -> dict[Feature, str]:
    """Give the key of each column that would otherwise be guarded more than once."""
    uses = Counter(each.feature for each in conditions if each.op in ("in", "not in"))
    return {
        feature: equality_key(dialect, operands[feature.name].sql, kind_of(feature))
        for feature, count in uses.items()
        if count > 1
        and kind_of(feature) in dialect.equality_keys
        and not operands[feature.name].keyed
    }


def parameter_names(tree: Tree, dialect: Dialect) -> dict[str, str]:
    """By feature name, the parameters of the function form. They follow the column order."""
    features = tree.tested_features()
    if not dialect.parameter_prefix:
        return {feature.name: identifier(dialect, feature.name) for feature in features}
    names = [feature.name for feature in features]
    if not all(re.fullmatch(r"\w+", name, re.ASCII) for name in names):
        words = (re.sub(r"\W+", "_", name, flags=re.ASCII) for name in names)
        names = [f"{word}_{number}" for number, word in enumerate(words, start=1)]
    return {
        f.name: dialect.parameter_prefix + name for f, name in zip(features, names, strict=True)
    }


def signature(tree: Tree, dialect: Dialect) -> list[str]:
    """Declare the parameters. An integer with thresholds is a double, so nothing gets rounded."""
    names = parameter_names(tree, dialect)
    return [
        dialect.parameter.format(
            name=names[feature.name],
            type=dialect.type_name(
                "number"
                if feature.type == "integer" and not feature.categorical
                else kind_of(feature)
            ),
        )
        for feature in tree.tested_features()
    ]
