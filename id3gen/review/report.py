"""One self-contained HTML page about a tree."""

from base64 import b64encode
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2
from msgspec import Struct
from msgspec.structs import asdict

from ..compiler import compile_tree
from ..conditions import Bound, Region
from ..errors import Id3genError, counted
from ..registry import PluginFiles, registry_for
from ..tree import Tree
from ..treefile import tree_to_json
from . import wording
from .boxes import class_colour
from .branches import branches
from .evaluation import FLAGS, Evaluation, evaluate_tally
from .options import check_table_options
from .ruletable import RuleRow, importances, lift_text, rule_table

_LANGUAGES = {"python": "Python", "sql": "SQL", "json": "JSON rules"}
_INPUT_TYPES = {"date": "date", "timestamp": "datetime-local"}


class Contents(Struct, frozen=True):
    """What a report states, apart from the picture."""

    title: str
    #: The SHA-256 of the tree's file, which ties an approval to one tree.
    fingerprint: str
    rules: list[RuleRow]
    #: Largest first, without the features that gain nothing.
    importances: dict[str, float]
    data_name: str | None
    evaluation: Evaluation | None
    #: By language: the code, or why that language cannot express the tree.
    code: dict[str, str]


def report_contents(
    tree: Tree,
    data: object = None,
    *,
    target: str | None = None,
    title: str | None = None,
    dialect: str | None = None,
    plugins: PluginFiles = (),
    **reading: Any,
) -> Contents:
    given = [*reading, "target"] if target else reading
    check_table_options(data, given, ("target", "title", "dialect", "plugins"))
    evaluation = data_name = None
    if data is not None:
        from .scoring import tally_rows

        evaluation = evaluate_tally(tree, tally_rows(tree, data, target, **reading))
        data_name = Path(data).name if isinstance(data, str | PathLike) else "the given table"
    gaining = [(name, share) for name, share in importances(tree).items() if share > 0]
    return Contents(
        title or f"Decision tree for {tree.target}",
        sha256(tree_to_json(tree).encode()).hexdigest(),
        rule_table(tree),
        dict(sorted(gaining, key=lambda pair: -pair[1])),
        data_name,
        evaluation,
        _code(tree, dialect, plugins),
    )


def report_html(tree: Tree, contents: Contents) -> str:
    loader = jinja2.PackageLoader("id3gen_templates", "report")
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        printable=wording.printable,
        value=wording.value_text,
        answer=lambda answer: wording.answer_text(answer, bool(tree.classes)),
        number=wording.number_text,
        percent=wording.percent,
        counted=counted,
        lift=lift_text,
        input_type=lambda feature: _INPUT_TYPES.get(feature.type, "number"),
    )
    style, script = (loader.get_source(environment, name)[0] for name in ("page.css", "page.js"))
    clauses = [clause for rule in contents.rules for clause in rule.when.clauses]
    return environment.get_template("page.html.j2").render(
        asdict(contents),
        tree=tree,
        picture=compile_tree(tree, "svg"),
        routes=_routes(tree),
        notes=wording.legend(clauses),
        colours={label: class_colour(index) for index, label in enumerate(tree.classes)},
        flags=FLAGS,
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _code(tree: Tree, dialect: str | None, plugins: PluginFiles) -> dict[str, str]:
    if dialect:
        registry_for(plugins).dialect(dialect)
    listings = {}
    for to, name in _LANGUAGES.items():
        options = {"dialect": dialect} if dialect and to == "sql" else {}
        try:
            code = compile_tree(tree, to, plugins=plugins, **options)
        except Id3genError as refusal:
            code = str(refusal)
        listings[f"{name} ({dialect})" if options else name] = code
    return listings


def _routes(tree: Tree) -> list[dict[str, object]]:
    """Describe each box of the picture to the page's script, which follows a row through them."""
    every = branches(tree)
    ids = {branch: position for position, branch in enumerate(every)}
    fields = {feature.name: index for index, feature in enumerate(tree.tested_features())}
    codes = {
        feature.name: {value: code for code, value in enumerate(feature.categories)}
        for feature in tree.tested_features()
    }
    routes: list[dict[str, object]] = []
    for branch in every:
        route: dict[str, object] = {"children": [ids[child] for child in branch.children]}
        if branch.leaf:
            route["rule"] = branch.first_rule
        else:
            route["field"] = fields[branch.feature.name]
        if branch.parent:
            route |= _entrance(branch.region, codes[branch.parent.feature.name])
        routes.append(route)
    return routes


def _entrance(region: Region, codes: dict[Any, int]) -> dict[str, object]:
    """Categories go by position, because JavaScript cannot hold every integer."""
    return {
        "missing": region.missing,
        "present": region.present,
        "above": _bound(region.above),
        "atMost": _bound(region.at_most),
        "only": None if region.only is None else sorted(codes[value] for value in region.only),
        "excluded": sorted(codes[value] for value in region.excluded),
    }


def _bound(bound: Bound | None) -> float | str | None:
    return float(bound) if isinstance(bound, int) else bound
