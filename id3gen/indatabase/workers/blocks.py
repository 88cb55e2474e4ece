"""Keeps rows on the workers in blocks, and sends work to them."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial, reduce
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...errors import Id3genError
from ...learner.native import use_one_thread
from ...learner.source import Floats
from ...sql import Scan, Workers
from ..fields import Field
from ..queries import Engine, Rows, rows_changed

Result = TypeVar("Result")

# Large enough to outweigh the Python around each block, and small enough for a processor's cache.
_BLOCK_BYTES = 1 << 24
# Numbers go in a dictionary too if the first of them repeat this much.
_FIRST_VALUES, _FEW_VALUES = 1000, 100


class Block(NamedTuple):
    """Some rows, with a column for each field that was asked for."""

    #: Differs between neighbouring blocks, and is the same in every scan.
    number: int
    #: Arrow arrays of doubles, with NaN for gaps, or of text. A dictionary includes the gap.
    columns: list[Any]

    def doubles(self, column: int) -> Floats:
        values: Floats = self.columns[column].to_numpy(zero_copy_only=False)
        return values

    def coded(self, column: int) -> tuple[list[Any], NDArray[Any]]:
        """Give a column's different values, with None for gaps, and each row's position there."""
        coded = self.columns[column].dictionary_encode()
        keys = [key if key == key else None for key in coded.dictionary.to_pylist()]
        return keys, coded.indices.to_numpy()


class Blocks:
    """Reads the rows when they are first scanned, and again only for a field that it lacks."""

    def __init__(self, rows: Rows, workers: Workers, fields: Sequence[Field]) -> None:
        self.rows, self._workers = rows, workers
        self._fields = list(fields)
        self._scan: Scan | None = None
        self._kept = ExitStack()

    def close(self) -> None:
        self._scan = None
        self._kept.close()

    def scan(
        self,
        fields: Sequence[Field],
        work: Callable[[Block], Result | None],
        merge: Callable[[Result, Result], Result],
    ) -> Result | None:
        """Merge what `work` gives for each block, leaving out None. Both are pickled."""
        if not set(fields) <= set(self._fields):
            self.close()
            self._fields = list(dict.fromkeys((*self._fields, *fields)))
        position = {field: number for number, field in enumerate(self._fields)}
        merged = partial(_merged, merge)
        task = partial(_run, [position[field] for field in fields], work, merged)
        with self.rows.engine.connection.plain_errors():
            if self._scan is None:
                query = self.rows.query([field.output for field in self._fields])
                self._scan = self._kept.enter_context(self._workers.keep(query, _packed))
            result: Result | Id3genError | None = self._scan(task, merged)
        if isinstance(result, Id3genError):
            raise result
        return result


def required(result: Result | None) -> Result:
    """Give the result of a scan of rows that are known to be there."""
    if result is None:
        raise rows_changed()
    return result


def worker_fault(engine: Engine, workers: Workers) -> str | None:
    """Say why the workers cannot count, if they cannot."""
    ours = version("id3gen")
    try:
        with engine.connection.plain_errors():
            theirs = workers.version("id3gen")
    except Id3genError as error:
        return str(error).rstrip(".")
    return None if theirs == ours else f"the workers' Python lacks id3gen {ours}"


def _packed(batches: Iterator[Any]) -> Iterator[bytes]:
    waiting, size = [], 0
    for batch in batches:
        waiting.append(batch)
        size += batch.nbytes
        if size >= _BLOCK_BYTES:
            yield _block_bytes(waiting)
            waiting, size = [], 0
    if any(map(len, waiting)):
        yield _block_bytes(waiting)


def _block_bytes(batches: list[Any]) -> bytes:
    """Write the batches as one, in a form that is read without a copy."""
    import pyarrow as pa

    table = pa.Table.from_batches(batches)
    block = pa.record_batch(list(map(_compact, table.columns)), table.column_names)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, block.schema) as writer:
        writer.write(block)
    return bytes(sink.getvalue())


def _compact(column: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_floating(column.type):
        # Adding zero turns -0.0 into 0.0.
        column = pa.chunked_array([column.to_numpy() + 0.0])
        if len(column[:_FIRST_VALUES].unique()) > _FEW_VALUES:
            return column.chunk(0)
    coded = column.dictionary_encode("encode").combine_chunks()
    positions = coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary)))
    return pa.DictionaryArray.from_arrays(positions, coded.dictionary, safe=False)


def _run(
    columns: list[int],
    work: Callable[[Block], Any],
    merged: Callable[[Any, Any], Any],
    part: int,
    packed: Iterator[bytes],
) -> Any:
    """Work through one part's blocks. Our own errors are results, to reach the user as they are."""
    import pyarrow as pa

    _settle_in()
    batches = (pa.ipc.open_stream(each).read_next_batch() for each in packed)
    blocks = (Block(n, batch.select(columns).columns) for n, batch in enumerate(batches, part))
    try:
        return reduce(merged, map(work, blocks), None)
    except Id3genError as error:
        return error


@cache
def _settle_in() -> None:
    # The engine already runs a task on each core.
    use_one_thread()
    # It may also collect garbage after each task, which need not visit all that we imported.
    gc.freeze()


def _merged(merge: Callable[[Any, Any], Any], first: Any, second: Any) -> Any:
    if first is None or isinstance(second, Id3genError):
        return second
    if second is None or isinstance(first, Id3genError):
        return first
    try:
        return merge(first, second)
    except Id3genError as error:
        return error
