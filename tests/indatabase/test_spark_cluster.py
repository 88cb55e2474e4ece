"""Spark with two executor processes. It runs apart, since a process holds only one session."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

UNAVAILABLE = 77


def test_a_cluster_gives_the_tree_that_memory_gives():
    paths = {"PYTHONPATH": str(Path(__file__).parents[1])}
    result = subprocess.run(
        [sys.executable, __file__], env=os.environ | paths, capture_output=True, text=True
    )
    if result.returncode == UNAVAILABLE:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"spark: {result.stdout}")
    assert result.returncode == 0, result.stderr[-3000:]


def learn_on_a_cluster():
    import pyspark
    import servers
    from awkward_tables import assert_same_tree

    import id3gen

    # A worker starts its executors from here.
    os.environ.setdefault("SPARK_HOME", str(Path(pyspark.__file__).parent))
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
    with servers.spark("local-cluster[2,1,1024]") as (_, spark):
        tracker = spark.sparkContext._jsc.sc().statusTracker()
        deadline = time.monotonic() + 120
        # The driver is listed among the executors.
        while len(tracker.getExecutorInfos()) < 3:
            assert time.monotonic() < deadline, "two executors did not start"
            time.sleep(0.2)
        frame = spark.range(0, 40_000, numPartitions=4).selectExpr(
            "nullif(pmod(hash(id), 5000), 7) / 7 AS x",
            "concat('k', pmod(hash(id, 1), 6)) AS kind",
            "pmod(hash(id), 5000) + 900 * pmod(hash(id, 1), 3) + pmod(hash(id, 2), 90) > 4000 AS y",
        )
        frame.cache()
        counted = id3gen.learn(frame, "y", max_depth=3, count_in="database")
        assert counted.remarks[0].startswith("Counted 40,000 rows in Spark")
        assert not any("in SQL" in remark for remark in counted.remarks)
        assert counted.n_leaves > 2
        assert_same_tree(counted, id3gen.learn(frame.toArrow(), "y", max_depth=3))
        assert spark.catalog.listTables() == []
        assert frame.storageLevel.useMemory
        assert all(each.usedOnHeapStorageMemory() for each in tracker.getExecutorInfos())


if __name__ == "__main__":
    from servers import Unavailable

    try:
        learn_on_a_cluster()
    except (ModuleNotFoundError, Unavailable) as reason:
        print(reason)
        sys.exit(UNAVAILABLE)
