"""`id3gen compile`."""

import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import id3gen
from id3gen.cli import main
from id3gen.testing.trees import awkward_trees

TREES = awkward_trees()
PLUGIN = """
from pathlib import Path
import id3gen

@id3gen.hookimpl
def id3gen_targets():
    return [id3gen.Target(
        "ratio", ".ratio", "ratio.j2", template_folder=Path(__file__).parent,
        context=lambda compilation: {"ratio": 12 // compilation.options["by"]},
        options={"by": 1, "loud": False},
    )]
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    id3gen.Model(TREES["fallback"]).save("tree.json")
    id3gen.Model(TREES["regression"]).save("regression.json")
    Path("plugin.py").write_text(PLUGIN)
    Path("ratio.j2").write_text("{{ ratio }} {{ options.loud }}")


def run(arguments):
    return CliRunner().invoke(main, ["compile", *arguments.split()])


def test_python_is_the_default():
    assert run("tree.json --name score").stdout == id3gen.load("tree.json").compile(name="score")


@pytest.mark.parametrize(
    ("file", "to"),
    [("a.py", "python"), ("a.JSON", "json"), ("a.sql", "sql"), ("a.logic.json", "jsonlogic")],
)
def test_the_extension_chooses_the_target(file, to):
    assert run(f"tree.json -o {file}").exit_code == 0
    assert Path(file).read_text() == id3gen.load("tree.json").compile(to)


def test_a_dialect_implies_sql():
    assert run("tree.json --dialect duckdb").stdout == id3gen.load("tree.json").compile(
        "sql", dialect="duckdb"
    )


def test_plain_sql_has_no_collation_guards():
    assert "COLLATE" in run("tree.json --to sql").stdout
    assert "COLLATE BINARY" not in run("tree.json --to sql --plain").stdout.partition("CASE")[2]


def test_a_plugins_options_take_the_types_of_their_defaults():
    assert (
        run("tree.json --plugin plugin.py --to ratio --option by=4 --option loud=yes").stdout
        == "3 True"
    )


def test_a_template_takes_any_option():
    Path("mine.j2").write_text("{{ options.name }} {{ options.package }}")
    assert run("tree.json --template mine.j2 --name f --option package=a=b -o x.go").exit_code == 0
    assert Path("x.go").read_text() == "f a=b"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("tree.json --to pyton", "Did you mean 'python'?"),
        ("tree.json --output probabilty", "Did you mean 'probability'?"),
        ("tree.json --output ,", "No output named ''"),
        ("regression.json --output probability", "regression tree has no probabilities"),
        ("tree.json --to json --unseen error", "'json' has no option 'unseen'"),
        ("tree.json --to python --dialect mysql", "'python' has no option 'dialect'"),
        ("tree.json -o rules.xyz", "Give --to"),
        ("tree.json --option by", "NAME=VALUE"),
        ("tree.json -o tree.json", "tree.json"),
        ("gone.json", "gone.json"),
        ("tree.json --plugin plugin.py --to ratio --option by=many", "--option by"),
        ("tree.json --plugin plugin.py --to ratio --option by=0", "plugin.py failed: ZeroDivision"),
    ],
)
def test_bad_usage_gets_one_line_and_changes_nothing(arguments, complaint):
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    result = run(arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert complaint in result.stderr
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


@pytest.mark.parametrize("to", ["python", "json"])
def test_compiling_loads_no_heavy_library(to):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "id3gen",
        "compile",
        "tree.json",
        "--to",
        to,
    ]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "jinja2" in loaded
    assert not loaded & {"numpy", "numba", "polars", "rich"}
