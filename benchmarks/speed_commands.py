"""Whole processes, beside a script that does the job with pandas, scikit-learn and m2cgen."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import tables
from timing import best_times, compared, heading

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

        def compare(commands: dict[str, list[object]], *script_arguments: object) -> None:
            script = [sys.executable, "-c", _SCRIPT, *script_arguments]
            run = partial(subprocess.run, cwd=folder, capture_output=True, check=True)
            lines = [script, *([id3gen, *words] for words in commands.values())]
            theirs, *ours = best_times((partial(run, list(map(str, line))) for line in lines), 8)
            for name, time in zip(commands, ours, strict=True):
                compared(name, time, theirs)

        small = {
            f"`{verb}` credit.csv": [verb, tables.CREDIT, "--target", "Status", "-o", out]
            for verb, out in (("learn", "tree.json"), ("build", "rules"))
        }
        light = ("compile tree.json", "compile tree.json --to sql", "show tree.json", "--help")
        compare(small | {f"`{line}`": line.split() for line in light}, tables.CREDIT, "Status", 6)
        tables.synthetic(1_000_000).round(4).to_csv(f"{folder}/large.csv", index=False)
        large = ["build", "large.csv", "--target", "y", "-o", "rules", "--max-depth", 12]
        compare({"`build` 1M x 20 CSV, depth 12": large}, "large.csv", "y", 12)
