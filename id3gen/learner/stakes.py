"""Reads class weights and misclassification costs, however the user wrote them."""

import csv
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..errors import Id3genError, unknown_name
from ..tree import Value
from .source import Floats

_LARGEST = 1e12


def class_weights(given: object, classes: tuple[Value, ...], totals: Floats) -> Floats:
    """Take "balanced", a mapping, or text such as `bad=5,good=1`."""
    weights = np.ones(len(classes))
    if given == "balanced":
        present = totals > 0
        weights[present] = totals.sum() / totals[present]
    elif isinstance(given, str | Mapping):
        example = f"'balanced', or LABEL=WEIGHT such as '{classes[0]}=5'"
        for label, weight in _pairs(given, "class weight", example):
            weights[_position(label, classes)] = _amount(weight, f"weight of class {label!r}")
        if not weights @ totals:
            raise Id3genError("Every class has weight 0. Give one a weight above 0.")
    elif given is not None:
        raise Id3genError(f"class_weight cannot be {given!r}. Give 'balanced' or a dictionary.")
    return weights


def cost_matrix(given: object, classes: tuple[Value, ...]) -> Floats:
    """Give costs by (actual, predicted). A mistake that is not named costs 1."""
    costs: Floats = 1 - np.eye(len(classes))
    if given is None:
        return costs
    for actual, predicted, cost in _cost_entries(given, classes):
        cell = _position(actual, classes), _position(predicted, classes)
        costs[cell] = _amount(cost, f"cost of predicting {predicted!r} for {actual!r}")
    # Only what a mistake costs beyond the right answer can change a decision.
    costs -= costs.diagonal()[:, None]
    if (costs < 0).any() or not costs.any():
        raise Id3genError("In the costs, a mistake must cost more than the right answer.")
    return costs


def _cost_entries(given: object, classes: tuple[Value, ...]) -> Iterator[tuple[Any, Any, Any]]:
    example = f"ACTUAL:PREDICTED=COST such as '{classes[0]}:{classes[-1]}=5'"
    if not isinstance(given, str | Mapping):
        raise Id3genError(f"costs cannot be {given!r}. Give a dictionary, or {example}.")
    for key, value in _pairs(given, "cost", example):
        if isinstance(value, Mapping):
            yield from ((key, predicted, cost) for predicted, cost in value.items())
        elif isinstance(key, tuple) and len(key) == 2:
            yield key[0], key[1], value
        elif isinstance(key, str) and ":" in key:
            yield *_two_labels(key, classes), value
        else:
            raise Id3genError(f"Cannot read the cost of {key!r}. Write {example}.")


def _two_labels(text: str, classes: tuple[Value, ...]) -> tuple[str, str]:
    """Split at the colon that leaves a label on its left, since labels may hold colons too."""
    cuts = [(text[:i].strip(), text[i + 1 :].strip()) for i, c in enumerate(text) if c == ":"]
    return next((cut for cut in cuts if cut[0] in classes), cuts[0])


def _pairs(given: str | Mapping[Any, Any], kind: str, example: str) -> Iterator[tuple[Any, Any]]:
    if isinstance(given, Mapping):
        yield from given.items()
        return
    for item in next(csv.reader([given], skipinitialspace=True), []):
        key, equals, value = item.rpartition("=")
        if not equals:
            raise Id3genError(f"Cannot read the {kind} {item!r}. Write {example}.")
        yield key.strip(), value


def _position(label: Any, classes: tuple[Value, ...]) -> int:
    if label in classes:
        return classes.index(label)
    spellings = [str(each) for each in classes]
    for spelling in (str(label), str(label).title() if isinstance(classes[0], bool) else None):
        if spelling in spellings:
            return spellings.index(spelling)
    raise unknown_name("class", str(label), spellings)


def _amount(value: Any, what: str) -> float:
    try:
        amount = float(value)
    except (TypeError, ValueError):
        amount = -1.0
    if not 0 <= amount <= _LARGEST:
        raise Id3genError(f"The {what} cannot be {value!r}. Give a number from 0 to {_LARGEST:g}.")
    return amount
