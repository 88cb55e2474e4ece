"""`check_target` and `check_dialect` pass what is right and fail what is wrong."""

import pytest

from id3gen.compiler import CannotRun
from id3gen.scaffold import scaffold
from id3gen.testing import awkward_trees, check_dialect, check_target

TREES = awkward_trees()


@pytest.fixture
def check(tmp_path):
    """Check the target that `plugins new` writes, after an edit."""

    def run(title, old="", new="", **options):
        for path, text in scaffold("draft", "target", tmp_path).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace(old, new))
        plugins = [tmp_path / "src" / "id3gen_draft" / "__init__.py"]
        options = {"outputs": ["label"], **options}
        check_target("draft", plugins=plugins, trees={title: TREES[title]}, **options)

    return run


@pytest.mark.parametrize(
    ("title", "old", "new", "options", "message"),
    [
        ("thresholds", "condition.op }}", 'condition.op | replace("<=", "<") }}', {}, "FAILED"),
        ("awkward_labels", "repr(value)", "str(value).join('\"\"')", {}, "does not load"),
        ("missing_number", "value == value", "True", {}, "nan"),
        ("one_leaf", "", "", {"outputs": ["label", "rule"]}, "not listed in `refused`"),
        ("one_leaf", "", "", {"refused": ["one_leaf"]}, "though listed in `refused`"),
        ("one_leaf", 'compilation.outputs != ("label",)', "False", {"outputs": ["rule"]}, "none"),
    ],
)
def test_a_faulty_target_fails(check, title, old, new, options, message):
    with pytest.raises(AssertionError, match=rf"(?s)^{title}: .*{message}"):
        check(title, old, new, **options)


def test_a_target_that_ran_nothing_does_not_pass(check):
    with pytest.raises(AssertionError, match="No tree was run"):
        check("one_leaf", outputs=["rule"], refused=["one_leaf"])


def test_a_target_without_a_runner_does_not_pass(check):
    with pytest.raises(CannotRun, match="no runner"):
        check("one_leaf", "runner=run,", "")


def test_a_faulty_dialect_fails(tmp_path):
    source = next(t for p, t in scaffold("draft", "dialect", tmp_path).items() if p.suffix == ".py")
    plugin = tmp_path / "draft.py"
    careless = 'equality_keys={"text": "{0} COLLATE NOCASE"}, limits='
    plugin.write_text(source.replace("limits=", careless))
    with pytest.raises(AssertionError, match=r"collation: .*FAILED"):
        check_dialect("draft", plugins=[plugin], trees={"collation": TREES["collation"]})


@pytest.mark.parametrize("target", ["python", "json"])
def test_the_built_in_targets_pass(target):
    check_target(target)


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
def test_the_embedded_dialects_pass(dialect):
    check_dialect(dialect)
