"""Files that are too large for memory go through DuckDB, and give the same tree."""

import gzip
import sys
import tempfile
from pathlib import Path

import polars as pl
import pytest
from awkward_tables import assert_same_tree, awkward_rows

import id3gen
from id3gen import Id3genError
from id3gen.indatabase import census, largecsv, opening, sizes, tally_table

CREDIT = Path(__file__).parents[2] / "examples" / "credit.csv"
OPTIONS = {"target": "label", "ignore": "amount,share", "prune": False, "max_depth": 5}


@pytest.fixture(autouse=True)
def short_sample(monkeypatch):
    """Leave most of each file outside the rows from which types are foreseen."""
    monkeypatch.setattr(largecsv, "_SAMPLE_BYTES", 1000)


@pytest.fixture
def frame():
    return pl.DataFrame(awkward_rows(600), infer_schema_length=None)


def counted_alike(path, **options):
    counted = id3gen.learn(path, **options, count_in="database")
    assert_same_tree(counted, id3gen.learn(path, **options))
    assert counted.remarks[0].startswith("Counted ")
    return counted


def written(tmp_path, cells, separator=","):
    """A file in which the last of some cells comes long after the sample."""
    *usual, last = cells
    lines = [f"{usual[n % len(usual)]}{separator}c{n % len(usual)}" for n in range(400)]
    path = tmp_path / "table.csv"
    path.write_text("\n".join([f"x{separator}y", *lines, f"{last}{separator}c9", ""]), "utf-8")
    return path


def test_parquet(frame, tmp_path):
    path = tmp_path / "year=2024" / "it's [a] *.parquet"
    path.parent.mkdir()
    frame.with_row_index("__index_level_0__").write_parquet(path)
    assert counted_alike(path, **OPTIONS).n_leaves > 10


@pytest.mark.parametrize("packed", [False, True])
def test_csv(frame, tmp_path, packed):
    text = frame.with_columns(pl.col("zoned").dt.replace_time_zone("UTC")).write_csv().encode()
    path = tmp_path / "table.data"
    path.write_bytes(gzip.compress(text) if packed else text)
    model = counted_alike(path, **OPTIONS, case="keep")
    counted, expected = (
        tally_table(model.tree, path, count_in=at) for at in ("database", "memory")
    )
    assert (counted.counts, counted.unlabelled) == (expected.counts, expected.unlabelled)


@pytest.mark.parametrize(
    "options",
    [
        {"target": "Status"},
        {"target": "Status", "algorithm": "id3", "max_depth": 2, "missing": ["0"]},
        {"target": "Income", "task": "regression", "weight": "Seniority", "max_depth": 3},
    ],
)
def test_the_credit_example(options):
    counted_alike(CREDIT, **options)


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1", "2", "007"], ","),
        (["1", " 2 ", "NA", "", "2.5"], ","),
        (["1", "2", "1e300"], ","),
        (["1", "2", "-inf"], ","),
        (["1", "2", "9007199254740993"], ","),
        (["1", "2", '"1,234.5"'], ","),
        (["1,5", "2", "3,25"], ";"),
        (["1,5", "2", "1.234,5"], ";"),
        (["yes", "no", " no"], "\t"),
        (["true", "FALSE", "n/a"], ","),
        (["2024-01-02", "2024-01-03", "2024-01-02 12:00:00"], ","),
        (["2024-01-02T01:00:00Z", "2024-01-02T01:00:00+02:00", "null"], ","),
        (["01/02/2024", "02/01/2024", "13/01/2024"], ","),
        (['"a\nb"', '"say ""c"", then"', "d"], ","),
        (["", "", "3"], ","),
    ],
    ids=str,
)
def test_cells_are_typed_as_in_memory(tmp_path, cells, separator):
    counted_alike(written(tmp_path, cells, separator), target="y", prune=False)


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        (["1", "2", "oops"], ",", "'oops' is not a number"),
        (["2024-01-02", "2024-01-03", "2024-02-30"], ",", "is not a date"),
        (["1", "2", "1.234"], ";", "--decimal"),
        (["a", "b", "A"], ",", "--case merge"),
        (["a", "b", "c,d"], ",", "ragged|DuckDB cannot count"),
        (["a", "b", "x,y\na"], ",", "second header row"),
        (["a", "b", "Total"], ",", "totals row"),
        (["1", "2", "600"], ",", "totals row"),
    ],
)
@pytest.mark.parametrize("count_in", ["memory", "database"])
def test_faults_are_refused_as_in_memory(tmp_path, cells, separator, message, count_in):
    with pytest.raises(Id3genError, match=message):
        id3gen.learn(written(tmp_path, cells, separator), "y", count_in=count_in)


def test_columns_with_too_many_cells_to_list(tmp_path, monkeypatch):
    monkeypatch.setattr(census, "USUAL_LEVELS", 50)
    monkeypatch.setattr(census.distinct_levels, "__defaults__", (100,))
    path = tmp_path / "table.csv"
    path.write_text(
        "who,paid,x,y\n" + "".join(f'u{n},"{n},000.5",{n % 5},{n % 5}\n' for n in range(1, 300))
    )
    with pytest.raises(Id3genError, match=r"column 'paid' has too many.*--count-in memory"):
        id3gen.learn(path, "y", count_in="database")
    assert "'who'" in counted_alike(path, target="y", ignore="paid").remarks[1]


def test_what_only_the_reader_can_do_is_refused(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes("x,y\né,a\nè,b\n".encode("cp1252"))
    with pytest.raises(Id3genError, match=r"not a table in UTF-8.*--count-in memory"):
        id3gen.learn(path, "y", count_in="database")
    with pytest.raises(Id3genError, match="leave rows out by number"):
        id3gen.learn(CREDIT, "Status", count_in="database", skip_rows=[2])
    with pytest.raises(Id3genError, match="needs a database, a CSV file or a Parquet file"):
        id3gen.learn([{"x": 1, "y": 2}], "y", count_in="database")


@pytest.mark.parametrize("name", ["table.csv", "table.parquet"])
def test_the_choice_follows_the_size_of_memory(name, tmp_path, monkeypatch):
    frame, path = pl.read_csv(CREDIT), tmp_path / name
    (frame.write_csv if name.endswith("csv") else frame.write_parquet)(path)
    monkeypatch.setattr(opening, "_SMALL_FILE_BYTES", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert "DuckDB" not in "".join(id3gen.learn(path, "Status", max_depth=1).remarks)
    monkeypatch.setattr(sizes, "memory_size", lambda: 100_000)
    remark = id3gen.learn(path, "Status", max_depth=1).remarks[0]
    assert remark.startswith("Counted 4,454 rows in DuckDB")
    assert "--count-in memory" in remark
    assert list(tmp_path.iterdir()) == [path]

    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(Id3genError, match=r"pip install .*\[duckdb\]"):
        id3gen.learn(path, "Status")
    assert id3gen.learn(path, "Status", max_depth=1, count_in="memory").tree.nodes[0].rows == 4454
