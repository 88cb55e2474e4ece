"""What the cells of a file are taken to mean."""

import io
import re
from datetime import UTC, date, datetime
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from id3gen import Id3genError
from id3gen.tables import scoring_table, training_table

JANUARY = [date(2024, 1, 31), date(2024, 1, 2)]


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["3.0", "4", " 5 ", "1e3", "+2", "-0"], "integer", [3, 4, 5, 1000, 2, 0]),
        (["0.1", ".5", "-inf", "1E-9"], "number", [0.1, 0.5, -inf, 1e-9]),
        (["1", "NA", "n/a", "NULL", "?", "#N/A", "", "NaN"], "integer", [1, *[None] * 7]),
        (["1,5", "1,234", "−2"], "number", [1.5, 1.234, -2]),
        (["1,234", "1,234,567", "12"], "integer", [1234, 1234567, 12]),
        (["1,234.5", "12,34,567"], "number", [1234.5, 1234567]),
        (["1.234,5", "1.234"], "number", [1234.5, 1234]),
        (["1\u00a0234,5", "2 000"], "number", [1234.5, 2000]),
        (["1'234.5", "7"], "number", [1234.5, 7]),
        (["0,123", "1,234"], "number", [0.123, 1.234]),
        (["1.234", "5.678"], "number", [1.234, 5.678]),
        (["007", "12"], "text", ["007", "12"]),
        (["yes", "no"], "text", ["yes", "no"]),
        (["NA", "EU", ""], "text", ["NA", "EU", None]),
        (["TRUE", "false", "NA"], "boolean", [True, False, None]),
        (["9:30", "9.30", "9 30"], "text", ["9:30", "9.30", "9 30"]),
        (["2", "4", "more"] * 3, "text", ["2", "4", "more"] * 3),
        (["1.2.3", "1.2.10"], "text", ["1.2.3", "1.2.10"]),
        (["1 kg", "2 kg", "5 kg"] * 9, "text", ["1 kg", "2 kg", "5 kg"] * 9),
        (["16777216", "16777217", str(2**53)], "integer", [16777216, 16777217, 2**53]),
        ([str(2**53), str(2**53 + 1)], "integer", [2**53, 2**53 + 1]),
        (["1" * 25, "1" * 24 + "2"], "text", ["1" * 25, "1" * 24 + "2"]),
        (["2024-01-31", "2024-01-02", "NA"], "date", [*JANUARY, None]),
        (["2024/1/31", "2024年1月2日"], "date", JANUARY),
        (["31/01/2024", "02/01/2024"], "date", JANUARY),
        (["1/31/24", "1/2/24"], "date", JANUARY),
        (["31.01.2024", "2.1.2024"], "date", JANUARY),
        (["31-Jan-24", "2nd January 2024"], "date", JANUARY),
        (["Jan 31, 2024", "JANUARY 2 2024"], "date", JANUARY),
        (["January 2024", "March 2024"], "text", ["January 2024", "March 2024"]),
        (
            ["2024-01-31T08:00:00.5", "2024-01-02", "1/31/2024 12:05 AM", "1/2/2024 3:04:05 pm"],
            "timestamp",
            [
                datetime(2024, 1, 31, 8, 0, 0, 500_000),
                datetime(2024, 1, 2),
                datetime(2024, 1, 31, 0, 5),
                datetime(2024, 1, 2, 15, 4, 5),
            ],
        ),
        (
            ["2024-01-31T08:00Z", "2024-01-31 04:30:00-03:30", "2024-01-31 10:00:00+02"],
            "timestamp",
            [datetime(2024, 1, 31, 8, tzinfo=UTC)] * 3,
        ),
        (["9999-12-31 23:59:59.999999"], "timestamp", [datetime.max]),
    ],
)
def test_spellings(cells, kind, values, column):
    feature, read = column(*cells)
    assert (feature.type, read) == (kind, values)


@pytest.mark.parametrize(
    ("cells", "message", "option", "values"),
    [
        (["7", "1,234"], "row 3: '1,234' could mean.*--decimal", {"decimal": ","}, [7, 1.234]),
        (["7", "1,234"], "1234 or 1.234", {"decimal": "."}, [7, 1234]),
        (["1,5", "2.5"], "row 3: .*another decimal mark", {"categorical": "x"}, ["1,5", "2.5"]),
        (["1", "2", "tbd"], "'x', row 4: 'tbd' is not a number", {"missing": "tbd"}, [1, 2, None]),
        (["1", "2", "3 kg"], "--categorical", {"categorical": "x"}, ["1", "2", "3 kg"]),
        (["$1", "$2", "$3"], "row 2: .* with a unit", {"categorical": "x"}, ["$1", "$2", "$3"]),
        (["1", "(2.5)", "3", "(4)"], "row 3: .*negative number", None, None),
        (["1", "2.5-", "3", "4-"], "row 3: .*negative number", None, None),
        (["02/01/2024"], "row 2: .*day-first or month-first", {"date_order": "dmy"}, JANUARY[1:]),
        (["25/11/63"], "row 2: .*1900s", {"first_year": 1930}, [date(1963, 11, 25)]),
        (["01/02/2024"], "--date-order", {"date_order": "mdy"}, JANUARY[1:]),
        (["31/1/2024", "1/31/2024"], "row 3: .*month-first", {"missing": "1/31/2024"}, None),
        (["2024-01-31", "2024-01-02", "2024-02-30"], "row 4: .*not a date", None, None),
        (["2024-01-31 08:00Z", "2024-01-31 08:00"], "row 3: .*no time zone", None, None),
        (["a", "b", "a", "A"], "row 5: 'A' and 'a' .*--case", {"case": "keep"}, list("abaA")),
        (["a", "b", "a", "A"], "only in letter case", {"case": "merge"}, list("abaa")),
        (["é", "e\u0301"], "accents", {"case": "keep"}, ["é", "e\u0301"]),
    ],
)
def test_doubt_stops_reading_until_an_option_settles_it(cells, message, option, values, column):
    with pytest.raises(Id3genError, match=message):
        column(*cells)
    if values:
        assert column(*cells, **option)[1] == values


def test_a_point_is_in_doubt_between_semicolons(column):
    with pytest.raises(Id3genError, match=r"'1\.234' could mean"):
        column("1.234", "12", separator=";")
    assert column("1.234", "12", separator=";", decimal=",")[1] == [1234, 12]
    assert column("1.234", "1.5", separator=";")[1] == [1.234, 1.5]


def test_other_columns_settle_the_decimal_mark(save):
    table = training_table(save("x;z;y\n1.234;0,5;a\n12;7;b\n"), "y")
    assert table.columns[0].values.tolist() == [1234, 12]


def test_declared_types(column):
    assert column("007", "12", numeric=["x"])[1] == [7, 12]
    assert column("10", "9", categorical=["X"])[0].categories == (9, 10)
    assert column("1.1", "1.10", categorical=["x"])[0].categories == ("1.1", "1.10")
    with pytest.raises(Id3genError, match=r"'x', row 3: 9007199254740993 is beyond 2\^53"):
        column(2**53, 2**53 + 1, numeric=["x"])


def test_a_number_can_mark_gaps(column):
    assert column("1", "-999", "-999.0", missing=["-999"])[1] == [1, None, None]


@pytest.mark.parametrize(
    ("cells", "remark"),
    [
        ("EU NA", "'NA' in the text column 'x' stays a value.*--missing NA"),
        ("007 1", "leading zero"),
        ("31/1/24 1/1/70", "two-digit years"),
        ("e\u0301 a", "NFD"),
    ],
)
def test_choices_are_told(cells, remark, save):
    path = save("x,y\n" + "".join(f"{cell},a\n" for cell in cells.split()))
    assert re.search(remark, training_table(path, "y").remarks[0])


PIECES = st.sampled_from([*"0123456789.,-+/: eETZ'\"\n", "NA", "2024", "Jan", "inf", "true", "é"])
CELLS = st.lists(PIECES, max_size=8).map("".join) | st.one_of(
    st.floats(), st.integers(), st.dates(), st.datetimes(), st.text(max_size=4)
).map(str)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(CELLS, min_size=1, max_size=5), st.sampled_from(",;"), st.booleans())
def test_any_cells_are_refused_or_scored_as_they_were_learned(cells, separator, all_categorical):
    quoted = (cell.replace('"', '""') for cell in cells)
    text = f"x{separator}y\n" + "".join(f'"{cell}"{separator}a\n' for cell in quoted)
    options = {"encoding": "utf-8", "separator": separator, "header_row": 1}
    try:
        table = training_table(io.StringIO(text), "y", all_categorical=all_categorical, **options)
    except Id3genError as error:
        assert str(error).startswith("Column 'x', row ")
        return
    (learned,) = table.columns
    scored = scoring_table(io.StringIO(text), [learned.feature], unseen="error", **options)
    assert len(learned.values) == len(cells)
    assert str(scored.columns["x"].values.tolist()) == str(learned.values.tolist())


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=5), st.sampled_from(".,"))
def test_printed_floats_come_back_exactly(numbers, mark):
    text = "x;y\n" + "".join(f"{number!r};a\n" for number in numbers).replace(".", mark)
    table = training_table(io.StringIO(text), "y", decimal=mark, keep_rows=True, numeric="x")
    assert table.columns[0].values.tolist() == numbers


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text('xy1,;"\n\r \t\0', max_size=30).map(str.encode) | st.binary(max_size=30))
def test_any_bytes_are_read_or_refused_in_one_line(content):
    try:
        table = training_table(io.BytesIO(b"x,y\n" + content), "y")
    except Id3genError as error:
        assert "\n" not in str(error)
    else:
        assert all(len(column.values) == len(table.target.values) for column in table.columns)
