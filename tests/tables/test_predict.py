import csv
import io
import zipfile
from datetime import timedelta

import polars as pl
import pytest
from click.testing import CliRunner

import id3gen
from id3gen import Feature
from id3gen.cli import main
from id3gen.tables import python_rows

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@x", " =1", "-1+cmd|' /C calc'!A0"]
HARMLESS = ["-5", "-1.5e-3", "+3", "-1,5", "+", "-", "--", "+/-", "<=50K", "a=b", "007"]


@pytest.fixture
def predict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = {"owns": ["no"] * 4 + ["yes"], "y": ["-", "-", "-", "=A1", "=A1"]}
    id3gen.learn(data, "y", algorithm="id3").save("tree.json")

    def run(*options, data="-", text=None):
        return CliRunner().invoke(main, ["predict", "tree.json", str(data), *options], input=text)

    return run


def test_every_row_comes_back_in_order_as_it_was_written(predict):
    result = predict(text=";OWNS;id\n0;yes;007\n1;;1,50\n2;No;x\n3;no;\n")
    assert result.stdout == ',OWNS,id,prediction\n0,yes,007,\'=A1\n1,,"1,50",-\n2,No,x,-\n3,no,,-\n'
    assert "'No' (1 row)" in result.stderr
    assert "no value in 1 row" in result.stderr


def test_unseen_error_fails_and_writes_nothing(predict, tmp_path):
    result = predict("--unseen", "error", "-o", "out.csv", text="owns\nNo\n")
    assert (result.exit_code, (tmp_path / "out.csv").exists()) == (2, False)
    assert "'No' (1 row)" in result.stderr


def test_probabilities_and_rules_can_be_added(predict):
    result = predict("--output", "rule,probability,label", text="owns,rule\nno,x\n")
    assert result.stdout.splitlines() == [
        "owns,input_rule,prediction,probability_-,probability_=A1,rule",
        "no,x,-,0.75,0.25,1",
    ]


def test_a_header_alone_gives_a_header(predict):
    assert predict(text="owns,z\n").stdout == "owns,z,prediction\n"


def notes():
    return "owns,=name\n" + "".join(f'no,"{note}"\n' for note in FORMULAS + HARMLESS)


def test_text_in_a_csv_file_is_no_formula(predict):
    written = [row[1] for row in csv.reader(io.StringIO(predict(text=notes()).stdout))]
    assert written == [f"'{formula}" for formula in ("=name", *FORMULAS)] + HARMLESS


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet", "out.json", "out.jsonl.gz"])
def test_typed_formats_keep_text_as_it_is(name, predict):
    assert predict("-o", name, text=notes()).exit_code == 0
    texts = tuple(FORMULAS + HARMLESS)
    features = [Feature("=name", "text", True, texts), Feature("prediction", "text", True)]
    assert python_rows(name, features) == [{"=name": text, "prediction": "-"} for text in texts]
    if name.endswith("xlsx"):
        assert b"<f>" not in zipfile.ZipFile(name).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.json", "out.parquet"])
def test_columns_that_no_tree_could_test_pass_through(name, predict):
    extras = {"list": [[1]], "bytes": [b"a"], "span": [timedelta(1)], "none": [None]}
    pl.DataFrame({"owns": ["no"], **extras}).write_parquet("in.parquet")
    assert predict("-o", name, data="in.parquet").exit_code == 0
    assert python_rows(name, [Feature("prediction", "text", True)]) == [{"prediction": "-"}]


@pytest.mark.parametrize("name", ["tree.json", "table.csv"])
def test_inputs_are_not_overwritten(name, predict, save, tmp_path):
    path = save("owns\nno\n")
    before = (tmp_path / name).read_bytes()
    assert "is an input" in predict("-o", name, data=path).stderr
    assert (tmp_path / name).read_bytes() == before
