"""Runs the manual's `python` and `sh` blocks, each page in order in a scratch folder.

A block that starts with `# file: NAME` is written to that file. Blocks that need a server or an
install are marked `console`, and output is marked `text`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def runs(page):
    return any(language in ("python", "sh") for language, _ in blocks(page))


@pytest.mark.parametrize("page", list(filter(runs, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = ["import pathlib, subprocess"]
    for language, code in blocks(page):
        if named := re.match(r"# file: (\S+)\n", code):
            script.append(f"pathlib.Path({named[1]!r}).parent.mkdir(parents=True, exist_ok=True)")
            script.append(
                f"pathlib.Path({named[1]!r}).write_text({code[named.end() :]!r}, 'utf-8')"
            )
        elif language == "sh":
            script.append(f"subprocess.run(['bash', '-euc', {code!r}], check=True)")
        elif language == "python":
            script.append(code)
    (tmp_path / "page.py").write_text("\n".join(script), encoding="utf-8")
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    done = subprocess.run(
        [sys.executable, "page.py"],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, heading in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_readme_shows_what_its_first_command_gives(tmp_path):
    command = [sys.executable, "-m", "id3gen", "build", ROOT / "examples" / "credit.csv"]
    options = ["--target", "Status", "--out", tmp_path]
    made = subprocess.run([*command, *options], capture_output=True, check=True).stdout.decode()
    made += "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("rules.*"))
    samples = [
        code for language, code in blocks(PAGES[0]) if language in ("text", "py", "sql", "json")
    ]
    assert len(samples) == 4
    for line in "".join(samples).splitlines():
        assert line.strip().removesuffix("...") in made
