import os
import subprocess
import sys
from textwrap import dedent

import pytest


@pytest.fixture
def plugin_file(tmp_path):
    """Write a plugin file, with id3gen imported for it."""

    def write(source, name="mine.py"):
        path = tmp_path / name
        path.write_text("import id3gen\n" + dedent(source), encoding="utf-8")
        return path

    return write


@pytest.fixture
def site(tmp_path):
    """A folder of installed packages that only `python` below sees."""
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


@pytest.fixture
def python(site, tmp_path):
    def run(*arguments, cwd=tmp_path):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env={**os.environ, "PYTHONPATH": str(site)},
            capture_output=True,
            text=True,
        )

    return run
