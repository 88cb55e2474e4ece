import json
from datetime import UTC, date, datetime
from hashlib import sha256
from math import isfinite
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import id3gen
from id3gen import Model
from id3gen.testing.trees import awkward_trees
from id3gen.verification import probe_rows

TREES = awkward_trees()
QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)
FILL_IN = """rows => rows.map(row => {
    const fields = document.querySelectorAll(".field");
    row.forEach((value, index) => fields[index].value = value);
    fields[0].dispatchEvent(new Event("input", {bubbles: true}));
    return Number(document.querySelector("tr.lit").cells[0].textContent);
})"""


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 1280, "height": 900})


@pytest.fixture
def show(tab, tmp_path):
    """Open a report, and check afterwards that it raised no error and asked for nothing else."""
    path, faults, requests = tmp_path / "report.html", [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_report(model, **options):
        model.report(path, **options)
        tab.goto(path.as_uri())
        return tab

    yield open_report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def as_typed(feature, value):
    """Give what a field holds for a value, or None if no field can hold it."""
    if value is None or value != value:
        return ""
    plain = value.isoformat() if isinstance(value, date) else value
    if feature.categorical:
        return str(feature.categories.index(plain) if plain in feature.categories else -1)
    if isinstance(value, datetime):
        return None if value.microsecond % 1000 else value.isoformat(timespec="milliseconds")
    return str(plain) if isinstance(value, date) or isfinite(value) else None


@pytest.mark.parametrize("name", sorted(TREES.keys() - {"one_leaf", "many_categories"}))
def test_the_form_agrees_with_predict(name, show):
    model, features = Model(TREES[name]), TREES[name].tested_features()
    probes = probe_rows(model.tree)
    rows, typed = [], []
    for row in probes[:: len(probes) // 150 + 1]:
        if None not in (fields := [as_typed(each, row[each.name]) for each in features]):
            instants = (each.name for each in features if each.utc and row[each.name])
            rows.append({**row, **{each: row[each].replace(tzinfo=UTC) for each in instants}})
            typed.append(fields)
    expected = model.apply(rows, unseen="allow").tolist()
    assert len(set(expected)) > 1
    assert show(model).evaluate(FILL_IN, typed) == expected


def test_typing_lights_the_path_and_clearing_puts_it_out(show):
    by_age = {"年龄": {"<= 30": "拒绝", "> 30": "批准"}}
    page = show(id3gen.from_dict({"住房": {"租房": by_age, "自有": "批准"}}))
    page.get_by_label("住房").select_option(label="租房")
    page.get_by_label("年龄").fill("31")
    assert page.inner_text("#verdict") == "批准 by rule 2: 住房 = 租房 and 年龄 > 30"
    lit = page.locator(".box.lit title").all_text_contents()
    assert lit == ["All rows", "住房 = 租房", "年龄 > 30"]
    page.get_by_label("年龄").press("e")
    assert page.inner_text("#verdict") == "年龄 is incomplete."
    page.get_by_role("button", name="Clear").click()
    assert page.locator(".lit").count() == 0
    page.click("#rule-3 a")
    assert page.locator(".box.lit title").all_text_contents() == ["All rows", "住房 = 自有"]


def test_rules_sort_and_the_page_fits(show, credit_model, credit):
    page = show(credit_model, data=credit[3000:])
    supports = credit_model.rules["support"].to_list()
    for expected in (sorted(supports), sorted(supports, reverse=True)):
        page.get_by_role("button", name="Rows").first.click()
        cells = page.locator("#rule-table tbody td:nth-child(4)").all_inner_texts()
        assert [int(cell.replace(",", "")) for cell in cells] == expected
    accuracy = credit_model.evaluate(credit[3000:]).accuracy
    assert f"{accuracy:.1%}" in page.inner_text(".tiles")
    assert page.locator("pre").first.text_content() == credit_model.compile("python")
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_markup_in_names_and_values_stays_text(show):
    text = "</script></pre><b id=planted>&amp;"
    model = id3gen.from_dict({text: {text: text, "b": "c"}}, target=text + "!")
    page = show(model, data=[{text: text + "?", text + "!": text}], title=text)
    page.locator(".field").select_option(index=1)
    assert page.locator("#planted").count() == 0
    assert page.title() == page.inner_text("h1") == page.inner_text("#verdict .answer") == text


def test_a_tree_of_one_leaf(show):
    page = show(Model(TREES["one_leaf"]))
    page.click("#rule-1 a")
    assert page.inner_text("tr.lit .when") == "always"


def test_command(run, credit_model, examples):
    credit_model.save("tree.json")
    command = ("report", "tree.json", "--data", examples / "credit.csv")
    run(*command, "--dialect", "postgres", "-o", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert sha256(Path("tree.json").read_bytes()).hexdigest()[:16] in page
    assert "SQL (postgres)" in page
    assert str(examples) not in page
    assert json.loads(run(*command, "--json").stdout)["evaluation"]["rows"] == 4454
    assert "'postgres'?" in run(*command, "--dialect", "postgre", status=2).stderr
    run(*command, "-o", "tree.json", status=2)
    assert id3gen.load("tree.json").tree == credit_model.tree
