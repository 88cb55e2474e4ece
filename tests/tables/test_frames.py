"""Tables in memory, and the choice of target, task and weights."""

import subprocess
import sys
from collections import namedtuple
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from id3gen import Id3genError
from id3gen.tables import python_rows, training_table

COLUMNS = {
    "text": ["k", "", "k ", None, "K", "k\0a"],
    "number": [0.5, None, -1.0, 1e300, 2.0, 0.5],
    "integer": [1, 2, None, -4, 5, 1],
    "flag": [True, False, None, True, True, False],
    "at": [datetime(2024, 1, 1, hour, 0, 0, 1) for hour in range(5)] + [None],
    "y": ["a", "b"] * 3,
}
ROWS = list(zip(*COLUMNS.values(), strict=True))
SOURCES = {
    "dicts": lambda: [dict(zip(COLUMNS, row, strict=True)) for row in ROWS],
    "named tuples": lambda: [namedtuple("Row", COLUMNS)(*row) for row in ROWS],
    "structured array": lambda: np.array(ROWS, [(name, object) for name in COLUMNS]),
    "pandas": lambda: pd.DataFrame(COLUMNS, index=[5, 5, 3, 2, 1, 0]),
    "pandas objects": lambda: pd.DataFrame(COLUMNS, dtype=object),
    "pandas nullable": lambda: pd.DataFrame(COLUMNS).convert_dtypes(),
    "pandas python strings": lambda: pd.DataFrame(COLUMNS).astype({"text": "string[python]"}),
    "pandas arrow": lambda: pa.table(COLUMNS).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas categories": lambda: pd.DataFrame(COLUMNS).astype(
        {"text": "category", "y": pd.CategoricalDtype(["unused", "b", "a"])}
    ),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "polars lazy": lambda: pl.LazyFrame(COLUMNS),
    "polars categories": lambda: pl.DataFrame(COLUMNS).cast(
        {"text": pl.Categorical, "y": pl.Enum(["unused", "b", "a"])}
    ),
    "arrow": lambda: pa.table(COLUMNS),
}


def learned(cells, **options):
    data = {"x": cells, "y": ["a"] * len(cells)}
    return training_table(data, "y", **options).columns[0]


def test_values_in_memory_stay_as_typed(encoded):
    (text, codes), *others = encoded(COLUMNS)
    assert (text.categories, codes) == (("", "K", "k", "k\0a", "k "), [2, 0, 4, 5, 1, 3])
    assert [each.type for each, _ in others] == [
        "number",
        "integer",
        "boolean",
        "timestamp",
        "text",
    ]
    assert learned(["1", "2", "NA"]).feature.categories == ("1", "2", "NA")


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("all_categorical", [False, True])
def test_every_kind_of_table_gives_the_same_columns(source, all_categorical, encoded):
    options = {"all_categorical": all_categorical}
    assert encoded(SOURCES[source](), **options) == encoded(COLUMNS, **options)
    features = [feature for feature, _ in encoded(COLUMNS, **options)]
    assert python_rows(SOURCES[source](), features) == SOURCES["dicts"]()


@pytest.mark.parametrize("source", ["pandas", "pandas categories", "polars", "polars categories"])
def test_long_tables_give_the_columns_of_short_ones(source, encoded):
    # Sorted, so that some values first occur far down the table.
    rows = np.arange(6).repeat(9000)
    frame = SOURCES[source]()
    long = frame.iloc[rows] if source.startswith("pandas") else frame[rows]
    expected = [(feature, [values[row] for row in rows]) for feature, values in encoded(COLUMNS)]
    assert encoded(long) == expected


def test_rows_and_plain_arrays_need_names(encoded):
    for rows in (ROWS, np.array(ROWS, object)):
        assert encoded(rows, columns=list(COLUMNS)) == encoded(COLUMNS)
        with pytest.raises(Id3genError, match="columns="):
            encoded(rows)


def test_floats_are_shared_with_the_frame():
    frame = pd.DataFrame({"x": [0.5, 1.5], "y": ["a", "b"]})
    assert np.shares_memory(training_table(frame, "y").columns[0].values, frame["x"].to_numpy())


def test_numbers_convert_exactly():
    assert learned(np.array([0.1], np.float32)).values[0] == float(np.float32(0.1))
    tenths = [Decimal("0.1"), Decimal("1234567.1234567891")]
    for cells in (tenths, pl.Series(tenths)):
        assert learned(cells).values.tolist() == [0.1, 1234567.1234567891]
    assert not np.signbit(learned(np.array([-0.0, 0.5])).values).any()
    assert learned(np.array([1.0] * 300 + [0.5])).feature.type == "number"
    assert learned([1.0, float("inf")]).feature.type == "number"


@pytest.mark.parametrize("wrap", [list, np.array, pl.Series, pd.Series])
def test_integers_beyond_float64_become_categories(wrap):
    assert learned(wrap([2**53, 2**53 + 1])).feature.categories == (2**53, 2**53 + 1)
    assert not learned(wrap([2**53, -(2**53)])).feature.categorical


@pytest.mark.parametrize("wrap", [list, pl.Series, pd.Series])
def test_zones_become_utc(wrap):
    column = learned(wrap([datetime(1970, 1, 1, 2, tzinfo=timezone(timedelta(hours=2)))]))
    assert (column.feature.utc, column.values.tolist()) == (True, [0])


def test_timestamps_round_up():
    assert learned(np.array([1, -1, 1000], "M8[ns]")).values.tolist() == [1, 0, 1]
    assert learned(np.array([2**53 + 1], "M8[us]")).values.tolist() == [2**53 + 2]


def test_pandas_categories_keep_their_type():
    assert learned(pd.Series([3, 1], dtype="category")).feature.categories == (1, 3)
    assert learned(pd.Series([3, 1], dtype="category"), numeric="x").values.tolist() == [3, 1]
    assert learned(pd.cut(pd.Series([1]), [0, 2])).feature.categories == ("(0, 2]",)


def test_many_categories_sort_by_code_point():
    cells = [f"{letter}{number}" for number in range(20_000) for letter in "z\uffff😀é"]
    column = learned(pl.Series(cells))
    assert column.feature.categories == tuple(sorted(cells))
    assert [column.feature.categories[code] for code in column.values] == cells


def test_a_polars_category_ignores_the_rest_of_its_pool():
    pooled = pl.Series([f"v{number}" for number in range(4000)]).cast(pl.Categorical)
    for rows in ([1, 0], [3999, 200]):
        cells = pooled.gather(rows * 1000)
        assert learned(cells).feature.categories == tuple(sorted(f"v{row}" for row in rows))


def test_markers_apply_before_typing():
    assert learned([1, "?", 3], missing="?").feature.type == "integer"
    assert learned(["a", "?"], missing="?").feature.categories == ("a",)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1, "a"], "'x', row 2: 'a' is of another type than 1"),
        ([True, 1], "row 2: 1 is mixed with booleans"),
        ([datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC)], "row 2: .* another type"),
        ([b"a"], "type bytes"),
        ([None, [1]], "row 2: .*type list"),
        (pd.Series([timedelta(1)]), "type timedelta64"),
        (["a", "\ud800"], "row 2: .*not valid Unicode"),
        (np.array(["12000-01-01"], "M8[D]"), "year"),
        ([10**400], "out of range"),
    ],
)
def test_unusable_values_are_refused(cells, message):
    with pytest.raises(Id3genError, match=message):
        learned(cells)


@pytest.mark.parametrize(
    ("labels", "options", "classes"),
    [
        ([0, 1, 1], {}, (0, 1)),
        ([0.0, 1.0, None], {}, (0, 1)),
        ([True, False], {}, (False, True)),
        ([0.5, 1.0], {}, ()),
        ([0.5, 1.0], {"task": "classification"}, (0.5, 1.0)),
        ([0, 1], {"task": "regression"}, ()),
        ([0, 1], {"numeric": "y"}, ()),
        (list(range(200)), {"task": "classification"}, tuple(range(200))),
        (list(range(100)) * 5, {}, tuple(range(100))),
    ],
)
def test_the_target_decides_the_task(labels, options, classes):
    feature = training_table({"y": labels}, "y", **options).target.feature
    assert repr(feature.categories) == repr(classes)
    assert feature.categorical == bool(classes)


def test_grades_in_a_file_are_labels(save):
    table = training_table(save("x,y\n" + "0,1\n0,2\n" * 20 + "0,U\n" * 2), "y")
    assert table.target.feature.categories == ("1", "2", "U")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"y": list(range(200))}, {}, "--task regression"),
        ({"y": [f"c{n}" for n in range(2001)]}, {}, "2,001 classes, and the limit is 2,000"),
        ({"y": [0.5, float("inf")]}, {}, "row 2: infinity"),
        ({"y": ["a"]}, {"task": "regression"}, "numbers are needed"),
        ({"y": [date(2024, 1, 1)]}, {}, "holds dates"),
        ({"y": [1]}, {"task": "regresion"}, "Did you mean 'regression'"),
        ({"y": [1]}, {"ignore": "y"}, "both --target and --ignore"),
        ({"x": [1], "y": [1]}, {"numeric": "x", "categorical": "x"}, "both"),
        ({"income": [1], "y": [1]}, {"ignore": "incme"}, "Did you mean 'income'"),
        ({"ab": [1], "AB": [1], "y": [1]}, {"ignore": "Ab"}, "could mean"),
        ({"w": [1, -1], "y": [1, 2]}, {"weight": "w"}, "'w', row 2: the weight is -1"),
        ({"w": [1, 1, None], "y": [None, 1, 2]}, {"weight": "w"}, "row 3: the weight is missing"),
        ({"w": [0], "y": [1]}, {"weight": "w"}, "Every weight"),
        ({"x": [1], "y": [1, 2]}, {}, "differ in their number of rows"),
        (pd.DataFrame([[1, 2]], columns=["y", "y"]), {}, "Duplicate"),
        ([], {}, "is empty"),
        (3, {}, "Cannot read a table from int"),
    ],
)
def test_bad_requests_are_refused(data, options, message):
    with pytest.raises(Id3genError, match=message):
        training_table(data, "y", **options)


def test_rows_without_a_target_or_weight_leave_no_trace():
    data = {"x": list("pqrs"), "n": [1, 0.5, 3, 0.5], "w": [2, 1, 3, 0], "y": ["a", None, "b", "c"]}
    table = training_table(data, "Y", weight="w", categorical="x")
    assert [column.feature.type for column in table.columns] == ["text", "integer"]
    assert table.columns[0].feature.categories == ("p", "r")
    assert (table.target.feature.categories, table.weights.tolist()) == (("a", "b"), [2, 3])
    assert table.declared == {"x"}
    assert "1 row without a value for the target 'y' (the first is row 2)" in table.remarks[0]


def test_names_are_split_at_commas_unless_a_column_has_them():
    data = {"a": [1], "b": [1], "c": [1], "a,c": [1], "y": [1]}
    for ignore, kept in (("a, b", ["c", "a,c"]), (["a,c"], ["a", "b", "c"])):
        columns = training_table(data, "y", ignore=ignore).columns
        assert [column.feature.name for column in columns] == kept


def test_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
from id3gen.tables import training_table
frame = pd.DataFrame({"x": ["p", None], "n": pd.array([1, None]), "y": pd.Categorical(["a", "b"])})
print([(each.feature.type, each.feature.gaps) for each in training_table(frame, "y").columns])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == "[('text', True), ('integer', True)]"


@pytest.mark.parametrize("option", ["target", "weight"])
def test_values_in_place_of_a_column_name_are_refused(option):
    options = {"target": "y", option: np.ones(2)}
    with pytest.raises(Id3genError, match=f"{option}= takes the name of one column.*ndarray"):
        training_table({"x": [1, 2], "y": [0, 1]}, **options)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame({"x": [5, 6], "y": ["a", "b"]}).to_dict(), "'x' is a dict"),
        ({"x": {5, 6}, "y": ["a", "b"]}, "'x' is a set"),
        ({"x": pd.Series([5, 6], [1, 0]), "y": pd.Series(["a", "b"])}, "different indexes"),
        ({"x": b"ab", "y": b"cd"}, "type bytes"),
        ({"x": np.array(5), "y": np.array(1)}, "type ndarray"),
    ],
)
def test_columns_that_are_no_list_of_values_are_refused(data, message):
    with pytest.raises(Id3genError, match=message):
        training_table(data, "y")


def test_series_with_one_index_are_columns(encoded):
    frame = pd.DataFrame({"x": [5, 6], "y": ["a", "b"]}, [9, 3])
    assert encoded(dict(frame)) == encoded(frame)
