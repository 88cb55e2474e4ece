"""Whole processes, beside a script that does the job with pandas, scikit-learn and m2cgen."""

import subprocess
import sys
import tempfile
from pathlib import Path

import tables
from timing import best_time, compared, heading

_SCRIPT = """
import sys
import m2cgen, pandas
from sklearn.tree import DecisionTreeClassifier

table = pandas.read_csv(sys.argv[1])
y = table.pop(sys.argv[2])
tree = DecisionTreeClassifier(max_depth=int(sys.argv[3])).fit(pandas.get_dummies(table), y)
open("peer.py", "w").write(m2cgen.export_to_python(tree))
"""


def commands() -> None:
    heading("Whole process", "Command", "id3gen", "The script", "Lead")
    id3gen = Path(sys.executable).with_name("id3gen")
    with tempfile.TemporaryDirectory() as folder:

        def time(*words: object) -> float:
            command = list(map(str, words))
            run = {"cwd": folder, "capture_output": True, "check": True}
            return best_time(lambda: subprocess.run(command, **run), 8)[0]

        script = time(sys.executable, "-c", _SCRIPT, tables.CREDIT, "Status", 6)
        for verb, out in (("learn", "tree.json"), ("build", "rules")):
            ours = time(id3gen, verb, tables.CREDIT, "--target", "Status", "-o", out)
            compared(f"`{verb}` credit.csv", ours, script)
        for words in (
            "compile tree.json --to python",
            "compile tree.json --to sql",
            "show tree.json",
            "--help",
        ):
            compared(f"`{words}`", time(id3gen, *words.split()), script)
        tables.synthetic(1_000_000).round(4).to_csv(f"{folder}/large.csv", index=False)
        ours = time(id3gen, "build", "large.csv", "--target", "y", "-o", "rules", "--max-depth", 12)
        theirs = time(sys.executable, "-c", _SCRIPT, "large.csv", "y", 12)
        compared("`build` 1M x 20 CSV, depth 12", ours, theirs)
