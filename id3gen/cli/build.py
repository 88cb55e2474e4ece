"""`id3gen build`: learn, compile to the three usual targets, and verify what was written."""

from pathlib import Path
from typing import Any

import click

from ..files import check_outputs, write_files
from ..treefile import tree_to_json
from .console import deliver, remark, working
from .learn import input_files, learn_and_describe, table_and_options
from .options import column_case_option, given, name_option, unseen_option

_FILES = {"python": "rules.py", "sql": "rules.sql", "json": "rules.json"}


@click.command("build")
@table_and_options
@click.option(
    "-o", "--out", required=True, type=click.Path(file_okay=False, path_type=Path),
    help="The folder for tree.json, rules.py, rules.sql and rules.json.",
)  # fmt: skip
@click.option("--output", metavar="label,probability,rule", help="What the code gives for a row.")
@name_option(
    "--dialect", "dialect", help="The SQL dialect. The default is that of --db, or sqlite."
)
@click.option("--form", help="The SQL form. The default is a bare expression.")
@column_case_option
@unseen_option
@click.option("--templates", type=click.Path(file_okay=False), help="Templates that override ours.")
def command(
    data: str | None,
    out: Path,
    output: str | None,
    dialect: str | None,
    form: str | None,
    column_case: str | None,
    unseen: str | None,
    templates: str | None,
    **options: Any,
) -> None:
    """Learn a tree, write it as Python, SQL and JSON rules, and verify them."""
    from ..verification import verify

    if "probability" in (output or ""):
        options["prune_for"] = options["prune_for"] or "probability"
    inputs = input_files(data, options)
    check_outputs([out / name for name in ("tree.json", *_FILES.values())], inputs=inputs)
    # --table names the table that the SQL reads, which with --db is also the one to learn from.
    table = options["table"]
    if options["db"] is None or options["query"] is not None:
        options["table"] = None
    elif form is None and (output or "label") in ("label", "rule"):
        form = "expression"  # As from a file, where --table alone would mean a SELECT.
    model, summary, own_dialect = learn_and_describe(data, **options)
    dialect = dialect or own_dialect
    plugins = options["plugins"]
    shared = given({"output": output, "templates": templates, "plugins": plugins})
    own = {
        "python": given({"unseen": unseen}),
        "sql": given(
            {"dialect": dialect, "form": form, "table": table, "column_case": column_case}
        ),
    }
    code = {
        out / file: model.compile(to, **shared, **own.get(to, {})) for to, file in _FILES.items()
    }
    files = {out / "tree.json": tree_to_json(model.tree), **code}
    write_files(files, inputs=inputs)
    deliver(summary)
    remark(f"Wrote {', '.join(map(str, files))}.")
    with working("Verifying"):
        db = options["db"] if dialect == own_dialect else None
        # SQL that reads the table learned from would meet the gaps that --missing named.
        at_risk = db and model.tree.missing_markers and form != "expression"
        checks = {"plugins": plugins, "db": db, "table": options["table"] if at_risk else None}
        verdicts = verify(model.tree, code, **given(checks))
    for verdict in verdicts:
        remark(verdict.report())
    if any(verdict.failed for verdict in verdicts):
        raise click.exceptions.Exit(1)
