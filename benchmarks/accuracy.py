"""Ten-fold accuracy and tree size on a folder of tables.

    python benchmarks/accuracy.py FOLDER [--algorithm c4.5]

Each table is a CSV file, gzipped or not, with the labels in a column named `target`. Row i is in
fold i % 10. A `peers.csv` in the folder (table, learner, accuracy, leaves) is printed alongside.
"""

from pathlib import Path
from statistics import fmean, geometric_mean

import click
import polars as pl

import id3gen

FOLDS = 10


def measure(table: pl.DataFrame, **options: object) -> tuple[float, float]:
    """Give the accuracy over all held-out rows, and the mean number of leaves."""
    fold_of = pl.int_range(pl.len()) % FOLDS
    right, leaves = 0, []
    for fold in range(FOLDS):
        model = id3gen.learn(table.filter(fold_of != fold), target="target", **options)
        test = table.filter(fold_of == fold)
        right += int((model.predict(test, unseen="allow") == test["target"].to_numpy()).sum())
        leaves.append(model.n_leaves)
    return right / len(table), fmean(leaves)


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema_length=None, schema_overrides={"target": pl.String})


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--algorithm", default="compact")
def main(folder: Path, algorithm: str) -> None:
    results = {
        (path.name.split(".")[0], "id3gen"): measure(read(path), algorithm=algorithm)
        for path in sorted(folder.glob("*.csv*"))
        if path.name != "peers.csv"
    }
    tables = [table for table, _ in results]
    if (peers := folder / "peers.csv").exists():
        for table, learner, accuracy, leaves in pl.read_csv(peers).iter_rows():
            results[table, learner] = accuracy, leaves
    learners = list(dict.fromkeys(learner for _, learner in results))
    for learner in learners:
        accuracies, leaves = zip(*(results[table, learner] for table in tables), strict=True)
        results["mean", learner] = fmean(accuracies), geometric_mean(leaves)
    print(f"{'accuracy, leaves':16}", *(f"{learner:>17}" for learner in learners))
    for table in (*tables, "mean"):
        cells = (results[table, learner] for learner in learners)
        print(f"{table:16}", *(f"{accuracy:8.2%} {leaves:8.1f}" for accuracy, leaves in cells))


if __name__ == "__main__":
    main()
