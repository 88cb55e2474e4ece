"""Runs Python on Spark's executors, over rows that are cached there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from id3gen.sql import Pack, Scan


class SparkWorkers:
    def __init__(self, session: Any) -> None:
        self._session = session

    def version(self, package: str) -> str | None:
        # Nested, so that it is sent as code to executors that cannot import this module.
        def installed(_: object) -> str | None:
            from importlib.metadata import version

            try:
                return version("pyarrow") and version(package)
            except ImportError:
                return None

        found: list[str | None] = self._batches("SELECT 1")[1].map(installed).collect()
        return found[0]

    @contextmanager
    def keep(self, query: str, pack: Pack) -> Iterator[Scan]:
        import pyarrow as pa
        from pyspark import StorageLevel

        def scan(work: Callable[[int, Iterator[bytes]], Any], merge: Any) -> Any:
            parts = blocks.mapPartitionsWithIndex(lambda number, part: [work(number, part)])
            return parts.treeAggregate(None, merge, merge)

        schema, batches = self._batches(query)
        blocks = batches.mapPartitions(
            lambda part: pack(pa.ipc.read_record_batch(pa.py_buffer(b), schema) for b in part)
        )
        try:
            blocks.persist(StorageLevel.MEMORY_AND_DISK)
            yield scan
        finally:
            with suppress(Exception):
                blocks.unpersist(blocking=True)

    def _batches(self, query: str) -> tuple[Any, Any]:
        """Give a query's Arrow schema, and an RDD of its record batches as bytes.

        This is the RDD that `toArrow` collects. It is not public, so `version` tries it first.
        Going through `mapInArrow` and `DataFrame.rdd` would make each scan four times as slow.
        """
        from pyspark import RDD
        from pyspark.serializers import NoOpSerializer

        context, frame = self._session.sparkContext, self._session.sql(query)
        batches = RDD(frame._jdf.toArrowBatchRdd().toJavaRDD(), context, NoOpSerializer())
        return frame.limit(0).toArrow().schema, batches
