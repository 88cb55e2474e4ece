import os
import shutil
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

import id3gen
from id3gen.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def credit():
    return pl.read_csv(EXAMPLES / "credit.csv")


@pytest.fixture(scope="session")
def credit_model(credit):
    """Learned from the first 3,000 loans, so that the others are new to it."""
    return id3gen.learn(credit[:3000], "Status")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command line in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def program():
    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        if found is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")
        return found

    return find
