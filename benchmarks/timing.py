"""Timing and printing that the speed benchmarks share."""

from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

Result = TypeVar("Result")
_SECONDS_FOR_REPEATS = 2.0


def best_time(work: Callable[[], Result], most: int = 30) -> tuple[float, Result]:
    """Give the best of several runs and the last result. Slow work is repeated less."""
    times: list[float] = []
    while len(times) < most and sum(times) < _SECONDS_FOR_REPEATS * (3 if len(times) < 3 else 1):
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return min(times), result


def seconds(time: float) -> str:
    return f"{time:.3g} s" if time >= 1 else f"{time * 1000:.3g} ms"


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def compared(work: str, ours: float, theirs: float, *more: object) -> None:
    row(work, seconds(ours), seconds(theirs), f"{theirs / ours:.2f}x", *more)
