"""Decides what the JavaScript template is to write: variables, readers and sets."""

import re
from collections import Counter

from id3gen import Compilation, Condition, Feature
from id3gen.compiler import identifiers

from .blocks import blocks, features_tested
from .literals import refuse_unsafe_integers

_VALUES_COMPARED_INLINE = 3
#: The language's words, and the names that the template itself uses, in snake case.
_TAKEN = """
    arguments await break case catch class const continue debugger default delete do else enum eval
    export extends false finally for function if implements import in instanceof interface let new
    null package private protected public return static super switch this throw true try typeof
    undefined var void while with yield
    missing predict read_boolean read_date read_instant read_number read_text read_timestamp row
"""


def context(compilation: Compilation) -> dict[str, object]:
    laid_out = blocks(compilation.outline)
    refuse_unsafe_integers("JavaScript", compilation.tree, laid_out)
    conditions = [arm.condition for block in laid_out for arm in block.arms]
    features = features_tested(compilation.tree, laid_out)
    variables = _variables(features)
    return {
        "body": laid_out[0],
        "inputs": features,
        "variables": variables,
        "readers": {feature.name: _reader(feature) for feature in features},
        "sets": _sets(conditions, variables),
    }


def _reader(feature: Feature) -> str:
    kind = "instant" if feature.utc else "number" if feature.type == "integer" else feature.type
    return f"read{kind.title()}"


def _variables(features: list[Feature]) -> dict[str, str]:
    names = identifiers((feature.name for feature in features), _TAKEN.split())
    return {
        name: re.sub("_([a-z])", lambda match: match[1].upper(), snake_case)
        for name, snake_case in names.items()
    }


def _sets(conditions: list[Condition], variables: dict[str, str]) -> dict[object, str]:
    """Name a constant for each long list of values."""
    sets: dict[object, str] = {}
    uses: Counter[str] = Counter()
    for condition in conditions:
        name, values = condition.feature.name, condition.value
        long = isinstance(values, tuple) and len(values) > _VALUES_COMPARED_INLINE
        if long and (name, values) not in sets:
            stem = re.sub("(?=[A-Z])", "_", variables[name]).upper()
            uses[stem] += 1
            sets[name, values] = f"{stem}_{uses[stem]}"
    return sets
