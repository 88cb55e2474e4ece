"""Every dialect that can be run passes the conformance check, in its real engine."""

import pytest

from id3gen.testing import check_dialect
from id3gen.testing.trees import awkward_trees

TREES = awkward_trees()


@pytest.mark.parametrize("title", TREES)
def test_awkward_tree(engine, title):
    # Spark takes a second to plan a query, so most trees get only one there.
    every_output = engine.name != "spark" or title in ("one_leaf", "small_probabilities")
    few = {} if every_output else {"outputs": ["label"]}
    check_dialect(engine.name, db=engine.db, trees={title: TREES[title]}, **few)
