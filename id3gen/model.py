"""The object that users hold: a tree, and everything that can be done with it.

Methods import what they need when called, so that compiling never loads NumPy or Polars.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .compiler import compile_tree
from .errors import Id3genError
from .files import write_files
from .review.text import headline, tree_text
from .tree import Tree, Value
from .treefile import read_tree, tree_to_json

if TYPE_CHECKING:
    import numpy as np
    import polars as pl
    from numpy.typing import NDArray

    from .nested import Nested
    from .review.difference import Difference
    from .review.evaluation import Evaluation
    from .review.explanation import Explanation
    from .verification import Verdict

File = str | PathLike[str]

_MOST_LEAVES_DRAWN = 1000


class UnseenValueWarning(UserWarning):
    """Rows hold categories that training never saw. Passing `unseen="allow"` silences it."""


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
        from .review.ruletable import importances

        return importances(self.tree)

    @property
    def rules(self) -> pl.DataFrame:
        """The rule table, with each rule's conditions, answer, support and confidence."""
        from .review.ruletable import rules_frame

        return rules_frame(self.tree)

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
        from .review.scoring import rules_by_node

        return self._answers(rows, reading, rules_by_node(self.tree))

    def compile(self, to: str | None = None, **options: Any) -> str:
        """Give the tree as code, by default Python, or as a picture. See docs/targets.md."""
        return compile_tree(self.tree, to, **options)

    def verify(self, files: File | Iterable[File], **options: Any) -> list[Verdict]:
        """Run generated files in their real engines and compare their answers with the tree's."""
        from .verification import verify

        return verify(self.tree, files, **options)

    def evaluate(
        self, data: object = None, target: str | None = None, **options: Any
    ) -> Evaluation:
        """Measure the tree and each rule. `target` names the answers' column if it was renamed."""
        from .indatabase import tally_table
        from .review.evaluation import evaluate_tally

        return evaluate_tally(self.tree, tally_table(self.tree, data, target, **options))

    def explain(self, rows: object, **reading: Any) -> Explanation | list[Explanation]:
        """Say why one row, given as a mapping, gets its answer. A table gives a list."""
        from .review.explanation import as_one_row, explain_rows

        if (row := as_one_row(rows)) is not None:
            return next(explain_rows(self.tree, [row], **reading))
        return list(explain_rows(self.tree, rows, **reading))

    def diff(self, new: Model, data: object = None, **options: Any) -> Difference:
        """Find where a new tree answers differently, and how many rows of `data` that changes."""
        from .review.difference import compare_trees

        if not isinstance(new, Model):
            raise Id3genError("diff() compares two models. Open a tree.json with id3gen.load().")
        return compare_trees(self.tree, new.tree, data, **options)

    def report(self, path: File | None = None, *, data: object = None, **options: Any) -> str:
        """Give one self-contained HTML page about the tree, and write it to `path` if given."""
        from .review.report import report_contents, report_html

        page = report_html(self.tree, report_contents(self.tree, data, **options))
        if path is not None:
            write_files({Path(path): page}, inputs=[data])
        return page

    def to_dict(self) -> Nested:
        """Give the tree as ID3 tutorials do: `{feature: {value: subtree or label}}`."""
        from .nested import to_nested

        return to_nested(self.tree)

    def save(self, path: File) -> None:
        write_files({Path(path): tree_to_json(self.tree)})

    def __str__(self) -> str:
        return tree_text(self.tree).rstrip("\n")

    def __repr__(self) -> str:
        return f"<id3gen.Model of {headline(self.tree)}, depth {self.depth}>"

    def _repr_svg_(self) -> str | None:
        """Draw the tree in a notebook, unless the picture would weigh the notebook down."""
        return self.compile("svg") if self.n_leaves <= _MOST_LEAVES_DRAWN else None

    def _answers(self, rows: object, reading: dict[str, Any], by_node: list[Any]) -> NDArray[Any]:
        import numpy as np

        from .review.scoring import route

        leaves, table = route(self.tree, rows, **reading)
        if table.unseen and "unseen" not in reading:
            warnings.warn(" ".join(table.remarks), UnseenValueWarning, stacklevel=3)
        answers = np.array(by_node, dtype=object if isinstance(by_node[0], str) else None)
        if isinstance(by_node[0], int) and self.classes and answers.dtype.kind == "f":
            # NumPy would round labels that no one integer type holds.
            answers = np.array(by_node, dtype=object)
        return answers.take(leaves, axis=0)


def load(path: File) -> Model:
    """Open a tree.json."""
    return Model(read_tree(path))


def from_dict(nested: object, target: str = "target") -> Model:
    """Make a model of the nested dictionary that ID3 tutorials and `Model.to_dict` give."""
    from .nested import from_nested

    return Model(from_nested(nested, target))
