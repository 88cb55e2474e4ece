"""Prints the measurements of docs/databases.md.

python benchmarks/databases.py [--scale 0.1] [PART...]

The tables are written to a temporary folder, and the servers are the tests'.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from unittest import mock

import click

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import servers

DEPTH = 6
NUMBERS = [f"x{i}" for i in range(10)]
CATEGORIES = [f"c{i}" for i in range(10)]


def table_sql(rows: int) -> str:
    """Ten text columns of 3 to 30 values, five uniform and five skewed doubles, and two classes."""
    uniform = "(hash(i * 32 + {}) / 1.8446744073709552e19)".format
    columns = [f"'v' || hash(i * 32 + {n}) % {3 + 3 * n} AS c{n}" for n in range(10)]
    columns += [f"{'-ln' * (n % 2)}{uniform(10 + n)} AS x{n}" for n in range(10)]
    signal = (
        "sin(6 * x0) + (c1 < 'v3')::INT * x1 + 0.6 * (c4 > 'v5')::INT + 0.8 * x2 - 0.3 * x3"
        f" + 0.3 * (c7 < 'v2')::INT + 2 * {uniform(20)}"
    )
    features = f"SELECT i, {', '.join(columns)} FROM range({rows}) AS t (i)"
    return f"SELECT * EXCLUDE (i), ({signal} > 2)::INT AS y FROM ({features})"


def write_table(rows: int, path: Path) -> Path:
    # In a process of its own, whose memory no measured one inherits.
    copy = f"SET enable_progress_bar = false; COPY ({table_sql(rows)}) TO '{path}'"
    subprocess.run([sys.executable, "-c", f"import duckdb; duckdb.sql({copy!r})"], check=True)
    return path


def learn_command(*arguments: object) -> tuple[float, float, float, str]:
    """Give the seconds, CPU seconds and peak MiB of one `id3gen learn`, and where it counted."""
    options = ["--target", "y", "--max-depth", str(DEPTH), "--folds", "0"]
    command = [sys.executable, "-m", "id3gen", "learn", *map(str, arguments), *options]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        remarks = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(remarks)
    place = "engine" if "\nCounted " in remarks else "memory"
    return (
        time.perf_counter() - start,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / 1024,
        place,
    )


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)


def parquet(folder: Path, scale: float) -> None:
    heading(
        "Parquet through DuckDB",
        "Rows",
        "Counted in",
        "Seconds",
        "CPU seconds",
        "Seconds a million",
        "Peak MiB",
    )
    path = folder / "table.parquet"
    # The first run also compiles the learner's loops.
    learn_command(write_table(50_000, path), "--count-in", "database")
    for millions, places in ((5, ("memory", "database")), (15, ("database",)), (50, ("database",))):
        rows = int(millions * 1e6 * scale)
        write_table(rows, path)
        for place in places:
            seconds, cpu, peak, counted = learn_command(path, "--count-in", place)
            figures = f"{seconds:.1f} | {cpu:.1f} | {seconds / rows * 1e6:.2f} | {peak:,.0f}"
            print(f"| {rows:,} | {counted} | {figures} |", flush=True)


def postgres(folder: Path, scale: float) -> None:
    heading("PostgreSQL", "Rows", "Counted in", "Seconds", "Client's peak MiB")
    rows = int(5e6 * scale)
    path = write_table(rows, folder / "table.csv")
    columns = [*(f"{c} text" for c in CATEGORIES), *(f"{x} float8" for x in NUMBERS), "y int"]
    with servers.postgres() as (url, connection), path.open("rb") as file:
        connection.execute(f"CREATE UNLOGGED TABLE t ({', '.join(columns)})")
        with connection.cursor().copy("COPY t FROM STDIN (FORMAT csv, HEADER)") as copy:
            while block := file.read(1 << 20):
                copy.write(block)
        connection.execute("VACUUM ANALYZE t")
        seconds, _, peak, counted = learn_command("--db", url, "--table", "t")
    print(f"| {rows:,} | {counted} | {seconds:.1f} | {peak:,.0f} |", flush=True)


def spark(folder: Path, scale: float) -> None:
    from id3gen_plugins.dialects.spark_workers import SparkWorkers
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler

    import id3gen

    def mllib(frame: object) -> object:
        indexed = [f"{name}_index" for name in CATEGORIES]
        stages = [
            StringIndexer(inputCols=CATEGORIES, outputCols=indexed),
            VectorAssembler(inputCols=indexed + NUMBERS, outputCol="features"),
            DecisionTreeClassifier(labelCol="y", maxDepth=DEPTH, impurity="entropy"),
        ]
        return Pipeline(stages=stages).fit(frame)

    def ours(place: str, frame: object) -> object:
        return id3gen.learn(frame, "y", max_depth=DEPTH, count_in=place)

    def in_sql(frame: object) -> object:
        with mock.patch.object(SparkWorkers, "version", return_value=None):
            return ours("database", frame)

    def timed(learner: Callable[[object], object], frame: object) -> float:
        start = time.perf_counter()
        learner(frame)
        return time.perf_counter() - start

    learners = {
        "MLlib": mllib,
        "id3gen on the executors": partial(ours, "database"),
        "id3gen, fetched": partial(ours, "memory"),
        "id3gen in SQL": in_sql,
    }
    heading("Spark", "Learner", "Seconds in each round", "Median", "Lead over MLlib")
    os.environ["PYSPARK_SUBMIT_ARGS"] = "--driver-memory 8g pyspark-shell"
    with servers.spark("local[*]") as (_, session):
        session.conf.set("spark.sql.shuffle.partitions", os.cpu_count())
        small, large = (
            session.read.parquet(str(write_table(rows, folder / f"{rows}.parquet")))
            for rows in (100_000, int(5e6 * scale))
        )
        # The first round only warms up the JVM and the executors.
        _, *rounds = (
            [timed(learner, frame) for learner in learners.values()]
            for frame in (small, large, large, large)
        )
    by_learner = dict(zip(learners, zip(*rounds, strict=True), strict=True))
    for name, times in by_learner.items():
        each, lead = (
            ", ".join(f"{t:.1f}" for t in times),
            median(by_learner["MLlib"]) / median(times),
        )
        print(f"| {name} | {each} | {median(times):.1f} | {lead:.2f}x |")


PARTS = {part.__name__: part for part in (parquet, postgres, spark)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--scale", default=1.0, help="Multiplies every table's rows.")
def main(parts: tuple[str, ...], scale: float) -> None:
    for name in parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="id3gen-") as folder:
            PARTS[name](Path(folder), scale)


if __name__ == "__main__":
    main()
