"""Runs generated Python in a separate interpreter that has no site packages."""

import json
import pickle
import platform
import subprocess
import sys
from pathlib import Path
from typing import Any

from id3gen import Reply, Run, Trial

_SECONDS_AT_LEAST = 60
_ROWS_PER_SECOND = 1000


def run(trial: Trial) -> Run:
    engine = f"Python {platform.python_version()}"
    rows = [row if type(row) is dict else dict(row) for row in trial.rows]
    request = trial.code, str(trial.path), trial.tree.classes, rows
    seconds = _SECONDS_AT_LEAST + len(trial.rows) // _ROWS_PER_SECOND
    try:
        process = subprocess.run(
            [sys.executable, "-I", "-S", "-B", Path(__file__).with_name("driver.py")],
            input=pickle.dumps(request),
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Run(engine, [], [f"The code was still running after {seconds} seconds."])
    if process.returncode or not process.stdout:
        return Run(
            engine, [], [f"The code ended the interpreter, with status {process.returncode}."]
        )
    response = json.loads(process.stdout)
    if "problem" in response:
        return Run(engine, [], [f"The file does not load. {response['problem']}"])
    return Run(engine, [*map(_reply, response["replies"])])


def _reply(sent: Any) -> Reply:
    if isinstance(sent, dict):
        return Reply(**sent)
    label, shares, rule = sent
    return Reply(label, None if shares is None else tuple(shares), rule)
