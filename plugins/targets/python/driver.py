"""Runs in a bare interpreter: loads generated code, and calls it on each row.

Reads pickled code, path, classes and rows from standard input, and writes JSON.
"""

import json
import os
import pickle
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any


class Row(dict[str, object]):
    """Does not let code look for a column that the tree never tests and carry on without it."""

    def get(self, key: str, default: object = None, /) -> object:
        return self[key]

    def __contains__(self, key: object) -> bool:
        self[str(key)]
        return True


def public_function(module: dict[str, Any]) -> Callable[[Row], object]:
    functions = {
        name: value
        for name, value in module.items()
        if isinstance(value, FunctionType) and value.__globals__ is module and name[0] != "_"
    }
    if "predict" in module or len(functions) == 1:
        function: Callable[[Row], object] = module.get("predict") or functions.popitem()[1]
        return function
    raise LookupError("it needs a function named predict, or just one public function")


def reply(result: Any, outputs: list[str], classes: list[object]) -> list[object]:
    """Give the label, the probabilities and the rule, with None for those not asked for."""
    named = {outputs[0]: result} if len(outputs) == 1 else result
    label, shares, rule = (
        named[name] if name in outputs else None for name in ("label", "probability", "rule")
    )
    if shares is not None:
        if len(shares) != len(classes):
            raise ValueError(f"it gave probabilities for {list(shares)}")
        shares = [shares[each] for each in classes]
    if not all(
        isinstance(each, str | int | float | None) for each in (label, rule, *(shares or ()))
    ):
        raise TypeError(f"it returned {result!r}")
    return [label, shares, rule]


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def run(code: str, path: str, classes: list[object], rows: list[Row]) -> dict[str, object]:
    module: dict[str, Any] = {"__name__": "rules", "__file__": path}
    try:
        exec(compile(code.encode(), path, "exec"), module)
        function = public_function(module)
        outputs = list(module.get("OUTPUTS", ["label"]))
    except Exception as error:
        return {"problem": described(error)}
    replies: list[object] = []
    for row in rows:
        try:
            replies.append(reply(function(Row(row)), outputs, classes))
        except Exception as error:
            refused = type(error) is module.get("UnseenCategoryError")
            replies.append({"error": described(error), "refused": refused})
    return {"replies": replies}


if __name__ == "__main__":
    # Whatever the code prints must not mix with the replies.
    with os.fdopen(os.dup(1), "w") as results:
        os.dup2(2, 1)
        results.write(json.dumps(run(*pickle.load(sys.stdin.buffer))))
