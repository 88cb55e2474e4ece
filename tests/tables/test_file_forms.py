"""A table gives the same columns however it was saved."""

import csv
import gzip
import io
import json
from datetime import date, datetime
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from id3gen import Id3genError
from id3gen.tables import read_table, training_table

NAMES = ["city", "price", "rooms", "since", "lift", "y"]
ROWS = [
    ["Köln", 1250.5, 3, date(2024, 1, 31), True, "good"],
    ["New York", 0.123456789012345, None, date(2023, 12, 1), False, "bad"],
    ["Zürich", -7.25, 12, date(2024, 2, 3), True, "good"],
    ["Köln", 1e-12, 3, None, None, "bad"],
]


def as_csv(rows=(NAMES, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def workbook(sheets, corner=(0, 0)):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return content.getvalue()


def parquet():
    content = io.BytesIO()
    pl.DataFrame(ROWS, NAMES, orient="row").write_parquet(content)
    return content.getvalue()


CLEAN = as_csv()
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
FORMS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": as_csv(delimiter=";"),
    "decimal commas": as_csv(delimiter=";").replace(".", ","),
    "tabs": as_csv(delimiter="\t"),
    "pipes": as_csv(delimiter="|"),
    "sep line": "sep=~\r\n" + as_csv(delimiter="~"),
    "crlf": as_csv(lineterminator="\r\n"),
    "cr": as_csv(lineterminator="\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).replace("bad\n", "bad\r", 1),
    "no last line end": CLEAN.rstrip(),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "spaces": CLEAN.replace(",", " , "),
    "spaces around quotes": as_csv(quoting=csv.QUOTE_ALL).replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "trailing separator in the rows": CLEAN.replace("d\n", "d,\n"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n") + "  \n\n",
    "rows of separators": CLEAN + ",,,,,\n,,,,,\n",
    "title": "Flats, by city\n\n" + CLEAN,
    "padded title": 'Flats,,,,,\n"two\nlines",2024,,,,\n,,,,,\n' + CLEAN,
    "comment": "# made by hand, in haste, with, far, too, many, commas\n" + CLEAN,
    "group names": "where,what,,,,\n" + CLEAN,
    "pandas index": as_csv([["", *NAMES], *([n, *row] for n, row in enumerate(ROWS))]),
    "saved index": as_csv([["Unnamed: 0", *NAMES], *([n, *row] for n, row in enumerate(ROWS))]),
    "r row numbers": as_csv([NAMES, *([n, *row] for n, row in enumerate(ROWS, 1))]),
    "gap words": CLEAN.replace(",,,", ",n/a,NULL,").replace(",,", ",#N/A,"),
    "3.0": CLEAN.replace(",3,", ",3.0,"),
    "json lines": "".join(json.dumps(each, default=str) + "\n" for each in RECORDS),
    "json array": json.dumps(RECORDS, default=str, indent=2),
    "json with NaN": json.dumps(RECORDS, default=str).replace("null", "NaN"),
    "json without nulls": json.dumps(
        [{k: v for k, v in each.items() if v is not None} for each in RECORDS], default=str
    ),
    "parquet": parquet(),
    "xlsx": workbook({"Flats": [NAMES, *ROWS]}),
    "xlsx with a title": workbook({"Empty": [], "A": [["Flats"], [], NAMES, [], *ROWS]}, (2, 1)),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_columns_of_the_typed_rows(form, save, encoded):
    assert encoded(save(FORMS[form], "table")) == encoded(RECORDS)


def test_an_open_file_and_a_table_read_earlier_serve_as_data(encoded):
    table = read_table(io.StringIO(CLEAN))
    assert encoded(table) == encoded(table) == encoded(RECORDS)


@pytest.mark.parametrize(
    ("encoding", "named", "text"),
    [
        ("gbk", "GB18030", "城市,y\n北京,是\n上海,否\n"),
        ("big5", "Big5", "城市,y\n台北,是\n高雄,否\n"),
        ("shift_jis", "CP932", "都市,y\n東京,はい\n大阪,いいえ\n"),
        ("cp1252", "Windows-1252", "plat,y\ncrème brûlée,oui\ncafé,non\n"),
        ("cp1252", "Windows-1252", "city,y\nKöln,a\nBonn,b\n"),
        ("cp1252", "Windows-1252", "unit,y\n£,a\nkg,b\n"),
        ("gbk", "GB18030", "sky,mm,y\n" + "晴,10.25,no\n阴,0.5,yes\n雨,33.75,no\n" * 200),
        ("big5", "Big5", "paid|sum|y\n" + "是|1200.25|good\n否|310.5|bad\n" * 200),
        ("gbk", "GB18030", "city,y\n" + "none,a\n" * 40_000 + "北京,b\n上海,a\n"),
    ],
    ids=lambda value: value[:12],
)
def test_other_encodings_are_decoded_and_named(encoding, named, text, save, encoded):
    path = save(text.encode(encoding))
    assert encoded(path) == encoded(io.StringIO(text))
    assert named in training_table(path, "y").remarks[0]


@pytest.mark.parametrize("cell", ["aéaa", "℃㎡№", "a\u00a0b", "놂약", "#;~$%^&*<>", "\x1b[0m"])
def test_valid_utf8_is_never_taken_for_another_encoding(cell, save):
    table = training_table(save("x,y\n" + f"{cell},1\n" * 3), "y")
    assert (table.columns[0].feature.categories, table.remarks) == ((cell,), ())


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-32"])
@pytest.mark.parametrize("name", ["loan", "voice"])
def test_the_chinese_textbook_tables_read_alike_in_any_encoding(name, encoding, save, encoded):
    text = (Path(__file__).parents[2] / f"examples/textbook/{name}.csv").read_text("utf-8")
    target = text.splitlines()[0].split(",")[-1]
    assert encoded(save(text.encode(encoding)), target) == encoded(io.StringIO(text), target)


def test_a_long_line_of_utf8_is_not_sampled_through_a_character(save):
    cells = ["a" + "数" * 100_000, "é" * 150_001]
    table = training_table(save(f"x,y\n{cells[0]},1\n{cells[1]},0\n"), "y")
    assert (table.columns[0].feature.categories, table.remarks) == (tuple(cells), ())


def test_encoding_overrules_detection(save):
    path = save("x,y\nŁódź,a\nKraków,b\n".encode("cp1250"))
    table = training_table(path, "y", encoding="cp1250")
    assert table.columns[0].feature.categories == ("Kraków", "Łódź")
    with pytest.raises(Id3genError, match="not valid utf-8 in line 2"):
        training_table(path, "y", encoding="utf-8")


def test_a_letter_far_down_a_file_decides_its_encoding(save):
    path = save(("x,y\n" + "plain,a\n" * 40_000 + "café,b\n").encode("cp1252"))
    assert training_table(path, "y").columns[0].feature.categories == ("café", "plain")


def test_a_clean_file_needs_no_remark(save):
    assert training_table(save(CLEAN), "y").remarks == ()
    assert training_table(save("x,y\n1,a\n2,b\n"), "y").remarks == ()


@pytest.mark.parametrize("cell", ['a,"b"', "two\nlines", "a;b;c|d", "x\ty"])
def test_quoted_cells_keep_their_text(cell, save):
    table = training_table(save(as_csv([["x", "y"], [cell, 1], ["~", 0]])), "y")
    assert table.columns[0].feature.categories == (cell, "~")


@pytest.mark.parametrize("rows", ['5" nail,a\n6" nail,b\n', '5" nail,a\n6 nail,b\n'])
def test_inch_marks_do_not_open_a_quotation(rows, save):
    feature = training_table(save("x,y\n" + rows), "y").columns[0].feature
    assert feature.categories == tuple(row[:-2] for row in rows.splitlines())


def test_a_sheet_is_chosen_by_name(save):
    path = save(workbook({"Notes": [["x", "y"], [1, "a"]], "Flats": [NAMES, *ROWS]}), "t.xlsx")
    assert "'Flats'" in training_table(path, "y").remarks[0]
    assert len(training_table(path, "y", sheet="flats").columns) == 5
    with pytest.raises(Id3genError, match="Did you mean 'Flats'"):
        read_table(path, sheet="Flat")


def test_a_sheet_keeps_codes_and_times(save, encoded):
    rows = [["007", datetime(2024, 1, 2, 3, 4, 5), "a"], ["12", datetime(2024, 1, 3), "b"]]
    path = save(workbook({"A": [["code", "at", "y"], *rows]}))
    assert encoded(path) == encoded(rows, columns=["code", "at", "y"])


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_only_a_sheets_text_cells_can_have_a_decimal_comma(options, save):
    rows = [["cell", "text", "proof", "y"], [1.234, "1.234", "0,5", "a"]]
    table = training_table(save(workbook({"Cover": [["Flats"]], "A": rows})), "y", **options)
    assert [column.values[0] for column in table.columns] == [1.234, 1234, 0.5]


def test_json_strings_stay_text(save):
    path = save('{"x": "1", "n": 1, "y": "true"}\n{"x": " 2", "n": "NA", "y": "false"}\n')
    table = training_table(path, "y")
    assert table.columns[0].feature.categories == (" 2", "1")
    assert (table.columns[1].feature.type, table.columns[1].feature.gaps) == ("integer", True)
    assert table.target.feature.categories == ("false", "true")


@pytest.mark.parametrize(
    "text", ["x,,y\np,k,a\nq,k,b\n", "Report\nby,me\n\nx,y\n1,a\n2,b\n", ",x,y\nk,p,a\nl,q,b\n"]
)
def test_the_header_is_told_from_notes_and_rows(text, save):
    table = read_table(save(text))
    assert (table.names, table.n_rows) == (("x", "y"), 2)


def test_header_row_and_separator_overrule_detection(save, encoded):
    path = save("a b c d e f\n" + as_csv(delimiter=" "))
    assert encoded(path, header_row=2, separator="space") == encoded(RECORDS)


ROWS_OF_NUMBERS = "".join(f"{n},{n * n},{'ab'[n % 2]}\n" for n in range(1, 7))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("x,y\n", "header but no rows"),
        ("x,y", "header but no rows"),
        ("x,x,y\n1,2,a\n", "Duplicate column name 'x', in columns 1 and 2"),
        ("x,y\n1,a\n2,b,c\n3,a\n", "Row 3 .* ragged: it has 3 cells.*--skip-row 3"),
        ("x,z,y\n1,2,a\n\n2,b\n3,4,a\n", "Row 4 .* ragged: it has 2 cells"),
        ('x,z,y\n"1,5",2,a\n2,b\n', "Row 3 .* ragged"),
        ('x,y\n1,"a\n2,b\n', "Row 2 .* quotation mark"),
        ("x,z,y\nkg,m,-x\n" + ROWS_OF_NUMBERS, "'x', row 2: 'kg' .*second header.*--skip-row 2"),
        (f"x,z,y\n{ROWS_OF_NUMBERS}x,z,y\n1,1,a\n", "row 8 starts a second header"),
        (f"x,z,y\n{ROWS_OF_NUMBERS}Total,91,a\n", "'x', row 8: 'Total' .*totals.*--skip-row 8"),
        (f"x,z,y\n{ROWS_OF_NUMBERS}21,91,a\n", "'x', row 8 is the sum.*--keep-rows"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        ("x,y\nkind,label\n" + "p,a\nq,b\n" * 6, "'x', row 2: 'kind' .*second header"),
        ("x,y\n1,\n2,\n", "no value in any row"),
        ("1,2\n3,4\n", "No column named 'y'.*--header-row"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "damaged gzip"),
        (parquet()[:40] + parquet()[-40:], "not a readable Parquet"),
        (FORMS["xlsx"][:200], "not a readable xlsx"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "does not look like"),
        ('{"x": 1, "y": "a"}\n{"x": 2, "y"\n', "not valid JSON in line 3"),
        ('[{"x": 1, "y": "a"}, 3]', "Row 2 .* not a JSON object"),
        ('{"x": [1], "y": "a"}', "'x', row 1: .*type list.*--ignore"),
        (",".join(f"c{n}" for n in range(20_001)) + "\n", "20,001 columns.*limit is 20,000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_files_are_refused_with_the_cause(content, message, save):
    with pytest.raises(Id3genError, match=message):
        training_table(save(content), "y")


def test_the_named_option_settles_a_doubtful_row(save, encoded):
    clean = encoded(save("x,z,y\n" + ROWS_OF_NUMBERS))
    assert encoded(save(f"x,z,y\n1,2\n{ROWS_OF_NUMBERS}"), skip_rows=2) == clean
    totals = save(f"x,z,y\n{ROWS_OF_NUMBERS}21,91,a\n\n")
    assert encoded(totals, skip_rows=[8]) == encoded(totals, skip_rows=[-1]) == clean
    assert len(training_table(totals, "y", keep_rows=True).target.values) == 7


def test_a_totals_row_without_a_target_is_named_and_left_out(save):
    table = training_table(save(f"x,z,y\n{ROWS_OF_NUMBERS}Total,91,\n"), "y")
    assert table.columns[0].values.tolist() == [1, 2, 3, 4, 5, 6]
    assert "marks a totals row" in table.remarks[0]


def test_a_missing_file_gets_a_suggestion(save):
    with pytest.raises(Id3genError, match=r"No such file.*Did you mean .*table\.csv"):
        read_table(save(CLEAN).with_name("tabel.csv"))


def test_no_option_is_ignored(save):
    with pytest.raises(Id3genError, match="Did you mean 'encoding'"):
        read_table(RECORDS, encodng="gbk")
    with pytest.raises(Id3genError, match="--sheet is for xlsx"):
        read_table(save(CLEAN), sheet="A")
    with pytest.raises(Id3genError, match="No encoding named"):
        read_table(save(CLEAN), encoding="rot13")
