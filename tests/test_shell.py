"""What a shell asks of the command."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

COMMAND = Path(sys.executable).with_name("id3gen")


def test_the_version_is_the_installed_one():
    printed = subprocess.check_output([COMMAND, "--version"], text=True)
    assert printed == f"id3gen, version {version('id3gen')}\n"


@pytest.mark.parametrize(
    ("typed", "completions"),
    [
        ("ve", {"verify"}),
        ("learn a.csv --max-l", {"--max-leaves"}),
        ("compile tree.json --dialect m", {"mariadb", "mysql"}),
        ("compile tree.json --to js", {"json", "jsonlogic"}),
        ("build a.csv --criterion g", {"gain_ratio", "gini"}),
    ],
)
def test_completion(typed, completions):
    asked = {
        "_ID3GEN_COMPLETE": "bash_complete",
        "COMP_WORDS": f"id3gen {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    printed = subprocess.check_output([COMMAND], env=os.environ | asked, text=True)
    assert {line.removeprefix("plain,") for line in printed.split()} == completions
