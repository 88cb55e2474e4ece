"""Timing and printing that the speed benchmarks share."""

from collections.abc import Callable, Iterable
from time import perf_counter

_SECONDS_FOR_REPEATS = 3.0


def race(works: Iterable[Callable[[], object]], most: int = 30) -> list[tuple[float, object]]:
    """Give the best time and the last result of each. Slow work is repeated less.

    They take turns, so that a busy spell on the machine slows all of them.
    """
    works = list(works)
    runs, results = [[] for _ in works], [None] * len(works)
    for _ in range(most):
        for number, (work, times) in enumerate(zip(works, runs, strict=True)):
            if sum(times) < _SECONDS_FOR_REPEATS * (3 if len(times) < 3 else 1):
                start = perf_counter()
                results[number] = work()
                times.append(perf_counter() - start)
    return list(zip(map(min, runs), results, strict=True))


def best_times(works: Iterable[Callable[[], object]], most: int = 30) -> list[float]:
    return [time for time, _ in race(works, most)]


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
