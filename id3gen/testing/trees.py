"""Trees that break exporters, and random ones, for testing targets and dialects."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from math import nextafter
from random import Random

from ..tree import CategoryTest, ColumnType, Feature, MissingTest, Test, ThresholdTest, Tree, Value
from .sketches import FALLBACK, Leaf, Sketch, Split, balanced_tree, chain_tree, tree_from

__all__ = ["awkward_trees", "balanced_tree", "chain_tree", "random_tree"]

#: No two are equal in any letter case, and every supported database can have them as columns.
AWKWARD_NAMES = (
    *("disk.gb", "select", "class", "row", "true", "two words", "2nd", "O'Neil", 'say "hi"'),
    *("back`tick", "a]b", "back\\slash", "50%", "a--b", "/* c */", "{{ x }}", "__proto__"),
    *("constructor", "年龄", "Größe", "возраст", "عمر", "two-words", "prediction"),
)
AWKWARD_TEXTS = (
    *("a,b", "O'Neil", "C:\\", "50%", "%s", "${x}", "line\nbreak", "return\rkey", "tab\t", ""),
    *('"', '"""', "''", "\\'", "\\n", "`", "$$", "?", ":x", "-- x", "/*", "*/", "# x", "{{ x }}"),
    *("</script>", "k", "K", "k ", " k", " ", "Łódź", "Lodz", "\u00e9", "e\u0301", "e", "ß", "ss"),
    *("😀", "😁", "晴れ", "שלום", "a\u2028b", "NULL", "None", "nan", "true", "1", "01", "1.0"),
    *("9:30", "9.30", "9 30", "__proto__", "'; DROP TABLE t; --"),
)
_NUMBERS = (0.0, 0.1, 0.3, -2.5, 104.25, 56.985792, 0.9948195629497427, 4e-9, 1e22, 16777216.5, 30)
_LABELS: tuple[Sequence[Value], ...] = (
    ("bad", "good"),
    ("a", "A", "O'Neil", "好"),
    (-1, 0, 7),
    (False, True),
)


def awkward_trees() -> dict[str, Tree]:
    """Give small trees, by name, each of which stands for a kind of fault in exporters."""
    return {**_shapes(), **_numbers(), **_texts(), **_other_types()}


def random_tree(seed: int, leaves: int = 12) -> Tree:
    """Give a tree of awkward names and values, with tests that repeat, overlap and contradict."""
    random = Random(seed)
    # JsonLogic cannot read a dotted name, and would have to refuse too many of these trees.
    names = random.sample([name for name in AWKWARD_NAMES if "." not in name], random.randint(1, 5))
    pools = [_random_feature(random, name) for name in names]
    labels = random.choice([*_LABELS, ()])

    def random_leaf() -> Leaf:
        if not labels:
            return Leaf(random.choice([*_NUMBERS, random.gauss(0, 100)]) + 0.0)
        counts = {label: random.randint(1, 9) for label in labels}
        return Leaf(max(counts, key=counts.__getitem__), counts)

    forest: list[Sketch] = [random_leaf() for _ in range(random.randint(2, leaves))]
    while len(forest) > 1:
        test = _random_test(random, *random.choice(pools), most=len(forest))
        groups = test.groups if isinstance(test, CategoryTest) else (True, True)
        children = [
            forest.pop(random.randrange(len(forest))) if group else FALLBACK for group in groups
        ]
        forest.append(Split(test, children))
    return tree_from(forest[0], *(feature for feature, _ in pools))


def _random_feature(random: Random, name: str) -> tuple[Feature, Sequence[Value]]:
    day, noon = date(1969, 12, 30), datetime(2024, 2, 28, 12)
    pools: dict[ColumnType, Sequence[Value]] = {
        "number": [*map(float, _NUMBERS), random.random(), round(random.gauss(0, 1000), 2)],
        "integer": [-3, 0, 1, 2, 30, 2**31, 16777216],
        "text": AWKWARD_TEXTS,
        "boolean": [False, True],
        "date": [(day + timedelta(days)).isoformat() for days in (0, 1, 2, 400, 20000)],
        "timestamp": [(noon + timedelta(0, s)).isoformat() for s in (0, 0.5, 43200, 10**7)],
    }
    kind = random.choice(["text", "number", *pools])
    values = sorted(random.sample(pools[kind], min(6, len(pools[kind]))))
    categorical = kind in ("text", "boolean") or random.random() < 0.2
    categories = tuple(values) if categorical else ()
    return Feature(name, kind, categorical, categories, gaps=random.random() < 0.5), values


def _random_test(random: Random, feature: Feature, values: Sequence[Value], most: int) -> Test:
    if random.random() < 0.1:
        return MissingTest(feature.name)
    if not feature.categorical:
        return ThresholdTest(feature.name, random.choice(values), random.randrange(2))
    chosen = random.sample(values, random.randint(2, len(values)))
    n_groups = random.randint(2, min(most, len(chosen)))
    groups = [tuple(sorted(chosen[start::n_groups])) for start in range(n_groups)]
    unseen = random.randint(0, n_groups)
    if unseen == n_groups:
        groups.append(())
    return CategoryTest(feature.name, tuple(groups), random.randrange(len(groups)), unseen)


def _cut(name: str, threshold: float | str, low: Sketch, high: Sketch, missing: int = 0) -> Split:
    return Split(ThresholdTest(name, threshold, missing), [low, high])


def _pick(name: str, *branches: tuple[Sequence[Value], Sketch], missing: int, unseen: int) -> Split:
    groups = tuple(tuple(sorted(group)) for group, _ in branches)
    return Split(CategoryTest(name, groups, missing, unseen), [child for _, child in branches])


def _ladder(feature: Feature, thresholds: Sequence[float | str]) -> Tree:
    """One class for each interval, with missing values in the last."""
    sketch: Sketch = Leaf("top")
    for index, threshold in reversed(list(enumerate(thresholds))):
        sketch = _cut(feature.name, threshold, Leaf(f"c{index}"), sketch, missing=1)
    return tree_from(sketch, feature)


def _class_each(kind: ColumnType, values: Sequence[Value]) -> Tree:
    """One class for each value, one for missing values and one for unseen ones."""
    branches = [([value], Leaf(f"c{index}")) for index, value in enumerate(values)]
    rest: list[tuple[Sequence[Value], Sketch]] = [([], Leaf("missing")), ([], Leaf("unseen"))]
    split = _pick("x", *branches, *rest, missing=len(values), unseen=len(values) + 1)
    return tree_from(split, Feature("x", kind, categorical=True, gaps=True))


def _shapes() -> dict[str, Tree]:
    a, b, c = Leaf("A"), Leaf("B"), Leaf("C")
    x, colour = Feature("x", "number", gaps=True), Feature("colour", "text", categorical=True)
    red, blue = (["red"], Leaf("A", {"A": 2})), (["blue"], b)
    postcodes = [f"P{number:04}" for number in range(5000)]
    inner = _pick("colour", red, blue, (["pink"], c), missing=1, unseen=0)
    repeated = _cut("x", 5, _cut("x", 9, a, c), _cut("x", 7, b, _cut("x", 2, c, a), 1), missing=1)
    return {
        "one_leaf": tree_from(Leaf("yes", {"yes": 3, "no": 1}), x),
        "fallback": tree_from(
            _pick("colour", red, blue, ([], FALLBACK), missing=0, unseen=2), colour
        ),
        "missing_branch": tree_from(
            _pick("colour", red, blue, ([], c), missing=2, unseen=0), colour
        ),
        "missing_apart_from_unseen": tree_from(
            _pick("colour", red, blue, missing=1, unseen=0), colour
        ),
        "missing_number": tree_from(Split(MissingTest("x"), [_cut("x", 1.5, a, c), b]), x),
        "missing_category": tree_from(Split(MissingTest("colour"), [inner, b]), colour),
        "category_twice": tree_from(
            _pick("colour", (["red", "blue"], inner), (["pink"], c), missing=0, unseen=0), colour
        ),
        "dead_branches": tree_from(repeated, x),
        "same_label_leaves": tree_from(_cut("x", 1.5, a, Leaf("A", {"A": 2, "B": 1})), x),
        "tied_leaf": tree_from(_cut("x", 1.5, Leaf("no", {"no": 1, "yes": 1}), Leaf("yes")), x),
        "small_probabilities": tree_from(
            _cut("x", 1.5, Leaf("B", {"A": 1, "B": 2}), Leaf("A", {"A": 299_999, "B": 1})), x
        ),
        "weighted": tree_from(_cut("x", 1.5, Leaf("B", {"A": 7, "B": 2}, (0.25, 0.75)), a), x),
        "integer_labels": tree_from(_cut("x", 1.5, Leaf(0), _cut("x", 3, Leaf(1), Leaf(-7))), x),
        "boolean_labels": tree_from(_cut("x", 1.5, Leaf(False), Leaf(True)), x),
        "regression": tree_from(
            _cut("x", 1.5, Leaf(1 / 3), _cut("x", 3, Leaf(-2e-9), Leaf(250000.0))), x
        ),
        "30_deep": chain_tree(30),
        "200_leaves": balanced_tree(200),
        "many_categories": tree_from(
            _pick("postcode", (postcodes[::2], a), (postcodes[1::2], b), missing=0, unseen=1),
            Feature("postcode", "text", categorical=True),
        ),
    }


def _numbers() -> dict[str, Tree]:
    number, integer = Feature("x", "number"), Feature("x", "integer")
    return {
        "null_is_not_zero": tree_from(_cut("x", 26, Leaf("kid"), Leaf("adult"), 1), integer),
        "thresholds": _ladder(number, sorted(_NUMBERS)),
        "adjacent_doubles": _ladder(number, [0.1, nextafter(0.1, 1)]),
        "large_integers": _ladder(integer, [-(2**31) - 1, 0, 16777216, 2**53 - 2]),
        "fraction_between_integers": _ladder(integer, [-0.5, 30.5]),
    }


def _texts() -> dict[str, Tree]:
    labelled = [([f"v{index}"], Leaf(text)) for index, text in enumerate(AWKWARD_TEXTS)]
    trees = {
        "awkward_values": _class_each("text", AWKWARD_TEXTS),
        "empty_text": _class_each("text", ["", "x"]),
        "collation": _class_each("text", ["k", "K", "k "]),
        "awkward_sets": tree_from(
            _pick(
                "x",
                (AWKWARD_TEXTS[::2], Leaf("A")),
                (AWKWARD_TEXTS[1::2], Leaf("B")),
                missing=1,
                unseen=1,
            ),
            Feature("x", "text", categorical=True),
        ),
        "awkward_labels": tree_from(
            _pick("x", *labelled, missing=0, unseen=1), Feature("x", "text", categorical=True)
        ),
    }
    for title, names in (("dotted_name", AWKWARD_NAMES[:1]), ("awkward_names", AWKWARD_NAMES[1:])):
        sketch: Sketch = Leaf("none")
        for index, name in enumerate(names):
            sketch = _cut(name, index + 0.5, sketch, Leaf(f"c{index % 3}"), missing=index % 2)
        features = [Feature(name, "number") for name in names]
        trees[title] = tree_from(sketch, *features, target='the "target"\n*/ -- \\')
    return trees


def _other_types() -> dict[str, Tree]:
    moments = ["1969-12-31T23:59:59", "2024-01-02T00:00:00", "2024-01-02T12:00:00.500000"]
    return {
        "dates": _ladder(Feature("x", "date"), ["1960-01-01", "2024-02-29"]),
        "timestamps": _ladder(Feature("x", "timestamp"), moments),
        "utc_timestamps": _ladder(Feature("x", "timestamp", utc=True), moments),
        "booleans": _class_each("boolean", [False, True]),
        "integer_categories": _class_each("integer", [-1, 0, 1, 10]),
        "number_categories": _class_each("number", [-0.5, 0.0, 0.1, 3.0]),
        "date_categories": _class_each("date", ["1960-01-01", "2024-02-29"]),
        "timestamp_categories": _class_each("timestamp", moments),
    }
