"""Workers with tiny blocks, in this process, for the cases that Spark is too slow for."""

import pickle
from contextlib import contextmanager
from functools import reduce
from importlib.metadata import version

import pytest
from id3gen_plugins.dialects import counting

from id3gen.indatabase.workers import blocks


class StandIn:
    """DuckDB's rows in three parts and an empty one."""

    block_rows = 170
    #: After this many scans, the blocks are lost and read again.
    lasting = None

    def __init__(self, raw):
        self.raw = raw

    def version(self, package):
        return version(package)

    @contextmanager
    def keep(self, query, pack):
        def read():
            batches = self.raw.sql(query).to_arrow_table().to_batches(self.block_rows)
            return [[], *(list(pack(iter(batches[part::3]))) for part in range(3))]

        def scan(*functions):
            scans.append(read() if len(scans) == self.lasting else scans[-1])
            work, merge = pickle.loads(pickle.dumps(functions))
            return reduce(merge, (work(n, iter(part)) for n, part in enumerate(scans[-1])), None)

        scans = [read()]
        yield scan


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setitem(vars(counting.DUCKDB), "workers", StandIn)
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 0)
    monkeypatch.setattr(blocks, "_settle_in", lambda: None)
    return StandIn
