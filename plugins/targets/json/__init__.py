"""The JSON target: a flat list of rules, which rules.schema.json describes."""

import id3gen
from id3gen.compiler import to_json


def _context(compilation: id3gen.Compilation) -> dict[str, object]:
    # The keys of a JSON object are text, whatever the labels are.
    classes = compilation.tree.classes
    return {"class_keys": [each if isinstance(each, str) else to_json(each) for each in classes]}


def _run(trial: id3gen.Trial) -> id3gen.Run:
    from .evaluator import run

    return run(trial)


@id3gen.hookimpl
def id3gen_targets() -> list[id3gen.Target]:
    return [
        id3gen.Target(
            "json",
            extension=".json",
            template="json/rules.json.j2",
            context=_context,
            runner=_run,
            description="A flat list of JSON rules, of which exactly one matches any row",
            recognises=lambda code: '"id3gen-rules"' in code,
        )
    ]
