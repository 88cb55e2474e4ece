import json

import pandas as pd
import polars as pl
import pytest

import id3gen
from id3gen import Model
from id3gen.testing.trees import awkward_trees
from id3gen.verification import probe_rows

TREES = awkward_trees()
BY_INCOME = {"income": {"<= 100 or missing": "bad", "> 100": "good"}}
LOANS = id3gen.from_dict({"home": {("boat", "rent"): BY_INCOME, "own": "good"}}, "Status")


def test_plain_words():
    assert str(LOANS.explain({"home": "rent", "income": None})).splitlines() == [
        "Row 1: Status is bad by rule 1 (no training rows), because",
        "  home is rent (home in {boat, rent})",
        "  income is missing, and here missing values go with: income <= 100",
    ]
    assert LOANS.explain(pd.Series({"home": "rent", "income": 500})).rule == 2
    unseen = LOANS.explain({"home": "tent", "income": 5})
    assert [reason.status for reason in unseen.reasons] == ["unseen"]
    assert "home is tent, which training never saw" in str(unseen)


@pytest.mark.parametrize("name", sorted(TREES.keys() - {"many_categories", "utc_timestamps"}))
def test_explanations_agree_with_predictions(name):
    model, rows = Model(TREES[name]), probe_rows(TREES[name])[:300]
    explanations = model.explain(rows)
    assert [each.rule for each in explanations] == model.apply(rows, unseen="allow").tolist()
    assert [each.prediction for each in explanations] == list(model.predict(rows, unseen="allow"))
    assert all(str(each).replace("\n", "").isprintable() for each in explanations)
    unseen = {r.feature for each in explanations for r in each.reasons if r.status == "unseen"}
    assert unseen <= {each.name for each in model.tree.features if each.type != "boolean"}


def test_one_row_from_the_command_line(run):
    LOANS.save("tree.json")
    command = ("explain", "tree.json", "--set", "home=rent")
    assert "income is 100.5 (income > 100)" in run(*command, "--set", "income=100.5").stdout
    assert "income is missing" in run(*command, "--set", "income=").stdout
    assert "home is missing" in run(*command[:2], "--set", "home=", "--set", "income=").stdout
    assert "also needs 'income'" in run(*command, status=2).stderr
    assert "Did you mean 'income'" in run(*command, "--set", "incme=1", status=2).stderr
    assert "'lots'" in run(*command, "--set", "income=lots", status=2).stderr


def test_rows_of_a_file(run):
    LOANS.save("tree.json")
    pl.DataFrame({"home": ["own", "rent"], "income": [1, 500]}).write_csv("new.csv")
    (second,) = json.loads(run("explain", "tree.json", "new.csv", "--row", 3, "--json").stdout)
    assert (second["row"], second["rule"], second["reasons"][1]["value"]) == (3, 2, 500)
    for absent in (1, 4):
        refused = run("explain", "tree.json", "new.csv", "--row", absent, status=2)
        assert "rows are 2 to 3, as a spreadsheet" in refused.stderr
    run("explain", "tree.json", "new.csv", "-o", "why.csv")
    assert pl.read_csv("why.csv").row(0) == (2, "good", 3, "home is own")
    run("explain", "tree.json", "new.csv", "-o", "new.csv", status=2)
