"""Runs Python on Spark's executors, over rows that are cached there."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from id3gen.sql import Pack, Scan


class SparkWorkers:
    def __init__(self, session: Any) -> None:
        self._session = session

    def version(self, package: str) -> str | None:
        # Nested, so that it is sent as code to executors that cannot import this module.
        def installed(_: object) -> list[bytes]:
            from importlib.metadata import version

            try:
                return [(version("pyarrow") and version(package)).encode()]
            except ImportError:
                return []

        found: list[bytes] = _mapped(self._session.sql("SELECT 1"), installed).collect()
        return found[0].decode() if found else None

    @contextmanager
    def keep(self, query: str, pack: Pack) -> Iterator[Scan]:
        import pyarrow as pa
        from pyspark import StorageLevel

        def packed(part: Iterator[bytes]) -> Iterator[bytes]:
            return pack(pa.ipc.read_record_batch(pa.py_buffer(each), schema) for each in part)

        def scan(work: Callable[[int, Iterator[bytes]], Any], merge: Any) -> Any:
            parts = blocks.mapPartitionsWithIndex(lambda number, part: [work(number, part)])
            return parts.treeAggregate(None, merge, merge)

        frame = self._session.sql(query)
        schema = frame.limit(0).toArrow().schema
        blocks = _mapped(frame, packed)
        try:
            blocks.persist(StorageLevel.MEMORY_AND_DISK_DESER)
            yield scan
        finally:
            with suppress(Exception):
                blocks.unpersist(blocking=True)


def spark_workers(session: Any) -> SparkWorkers | None:
    """A Spark Connect session has no context, and so no RDDs."""
    return SparkWorkers(session) if hasattr(session, "sparkContext") else None


def _mapped(frame: Any, function: Callable[[Iterator[bytes]], Iterable[bytes]]) -> Any:
    """Give an RDD of what a function makes of each partition's Arrow batches, all as plain bytes.

    The batches are those that `toArrow` collects. Their RDD is not public, so `version` tries it
    first. The public way, `mapInArrow` and `DataFrame.rdd`, makes each scan four times as slow.
    """
    from pyspark import RDD
    from pyspark.serializers import NoOpSerializer

    context = frame.sparkSession.sparkContext
    batches = RDD(frame._jdf.toArrowBatchRdd().toJavaRDD(), context, NoOpSerializer())
    return batches.mapPartitions(function)._reserialize(NoOpSerializer())
