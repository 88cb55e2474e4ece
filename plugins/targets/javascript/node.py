"""Runs a generated file in Node."""

import json
from datetime import date
from math import isfinite
from pathlib import Path
from typing import Any

from id3gen import Reply, Run, Trial
from id3gen.compiler import CannotRun

from .literals import key

_SECONDS = 60
_ROWS_A_SECOND = 1000


def run_in_node(trial: Trial, loader: Path) -> Run:
    """Run the trial's rows through the function that the module `loader` makes of its code."""
    # Imported here because every command imports this plugin, and few run it.
    import shutil
    import subprocess
    from tempfile import TemporaryDirectory

    if not (node := shutil.which("node")):
        raise CannotRun("Install Node.js, and put `node` on the PATH.")
    names = [feature.name for feature in trial.tree.tested_features()]
    request = {
        "loader": loader.as_uri(),
        "path": str(trial.path.absolute()),
        "code": trial.code,
        "names": names,
        "rows": [[_encoded(row[name]) for name in names] for row in trial.rows],
    }
    limit = _SECONDS + len(trial.rows) // _ROWS_A_SECOND
    with TemporaryDirectory() as folder:
        # Results come back in a file, since edited code may print.
        results = Path(folder, "results.json")
        try:
            done = subprocess.run(
                [node, Path(__file__).with_name("run.mjs"), results],
                input=json.dumps(request).encode(),
                capture_output=True,
                timeout=limit,
            )
        except subprocess.TimeoutExpired:
            return Run("Node", [], [f"The code was stopped after {limit:,} seconds."])
        if not results.exists():
            said = " ".join(done.stderr.decode(errors="replace").split())[:300]
            return Run("Node", [], [f"Node ended early, with status {done.returncode}. {said}"])
        outcome = json.loads(results.read_bytes())
    if "absent" in outcome:
        raise CannotRun(outcome["absent"])
    keys = [key(label) for label in trial.tree.classes]
    replies = [_reply(result, keys) for result in outcome["results"]]
    return Run(outcome["engine"], replies, outcome["problems"])


def _encoded(value: object) -> object:
    if isinstance(value, float) and not isfinite(value):
        return {"number": json.dumps(value)}
    return value.isoformat() if isinstance(value, date) else value


def _reply(result: dict[str, Any], keys: list[str]) -> Reply:
    if "error" in result:
        return Reply(error=result["error"])
    given = result.get("value")
    if not isinstance(given, dict):
        given = {"label": given}
    label, shares = given.get("label"), given.get("probabilities")
    if isinstance(label, int) and abs(label) > 2**53:
        label = float(label)  # JavaScript writes a large double as digits that only round to it.
    if shares is not None:
        if not isinstance(shares, dict) or shares.keys() != set(keys):
            return Reply(error=f"The probabilities are not one for each class: {shares!r}")
        shares = tuple(shares[each] for each in keys)
    return Reply(label, shares, given.get("rule"))
