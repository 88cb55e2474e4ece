"""Counts on an engine's own workers, such as Spark's executors, with the loops of memory.

The rows are read once and kept there in blocks. Each block is counted as a small table, and since
counts are whole numbers, their sum is what one large table would give.
"""

from .blocks import Blocks, worker_fault
from .census import BlockCensus
from .source import BlockSource

__all__ = ["BlockCensus", "BlockSource", "Blocks", "worker_fault"]
