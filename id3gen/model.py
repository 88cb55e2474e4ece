"""The object that users hold: a tree, and everything that can be done with it.

Methods import what they need when called, so that compiling never loads NumPy or Polars.
"""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .compiler import compile_tree
from .errors import Id3genError
from .files import write_files
from .tree import Tree, Value
from .treefile import read_tree, tree_to_json

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, repr=False)
class Model:
    """A learned, loaded or imported decision tree."""

    tree: Tree
    #: What learning had to say about the table and the tree. Not saved.
    remarks: tuple[str, ...] = ()

    @property
    def n_leaves(self) -> int:
        return self.tree.n_leaves

    @property
    def depth(self) -> int:
        return self.tree.depth

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.tree.classes

    @property
    def feature_importances(self) -> dict[str, float]:
        """Each feature's share of the gain of all tests."""
        gains = dict.fromkeys((feature.name for feature in self.tree.features), 0.0)
        for node in self.tree.nodes:
            if node.test:
                gains[node.test.feature] += node.gain
        total = sum(gains.values()) or 1.0
        return {name: gain / total for name, gain in gains.items()}

    def predict(self, rows: object, **reading: Any) -> NDArray[Any]:
        """Give each row's label, or its number in regression."""
        return self._answers(rows, reading, [node.prediction for node in self.tree.nodes])

    def predict_proba(self, rows: object, **reading: Any) -> NDArray[np.float64]:
        """Give each row's class probabilities, in the order of `classes`."""
        if not self.classes:
            raise Id3genError("A regression tree has no probabilities. Use predict().")
        return self._answers(rows, reading, [node.shares for node in self.tree.nodes])

    def apply(self, rows: object, **reading: Any) -> NDArray[np.int64]:
        """Give the number of the rule that decides each row."""
        numbers = self.tree.rule_numbers()
        return self._answers(
            rows, reading, [numbers.get(i, 0) for i in range(len(self.tree.nodes))]
        )

    def compile(self, to: str = "python", **options: Any) -> str:
        """Give the tree as standalone code. docs/targets.md lists the options."""
        return compile_tree(self.tree, to, **options)

    def save(self, path: str | PathLike[str]) -> None:
        write_files({Path(path): tree_to_json(self.tree)})

    def _answers(self, rows: object, reading: dict[str, Any], by_node: list[Any]) -> NDArray[Any]:
        import numpy as np

        from .routing import leaf_positions
        from .tables import scoring_table

        tree = self.tree
        table = scoring_table(rows, tree.tested_features(), tree.missing_markers, **reading)
        leaves = leaf_positions(tree, table.columns, table.n_rows)
        answers = np.array(by_node, dtype=object if isinstance(by_node[0], str) else None)
        return answers.take(leaves, axis=0)


def load(path: str | PathLike[str]) -> Model:
    """Open a tree.json."""
    return Model(read_tree(path))
