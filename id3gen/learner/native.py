"""Compiled loops and the threads that run them."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache

from .source import Floats, Ints

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

# Below this many elementary steps, waking a thread costs more than it saves.
_STEPS_WORTH_A_THREAD = 150_000
THREADS: int = numba.config.NUMBA_NUM_THREADS


def kernel(function: Function) -> Function:
    """Compile a function on first use. Kernels allocate nothing, which keeps that quick."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    compiled: Any = numba.njit(**options)(function)
    # Numba falls back on the user's cache folder, and raises this if it cannot write there either.
    with suppress(RuntimeError):
        compiled.enable_caching()
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba sets up its whole compiler, and imports SciPy, before it reads its cache.

    That is a third of a small job's time, and code that allocates nothing runs without it.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return super().load_overload(sig, _Unrefreshed(target_context))


class _Unrefreshed:
    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def refresh(self) -> None:
        pass


def use_one_thread() -> None:
    global THREADS
    THREADS = 1


def in_shares(work: Callable[[int, int], Result], steps: Ints) -> list[Result]:
    """Call `work(start, stop)` on runs of items that take about equal steps, on threads."""
    total = int(steps.sum())
    shares = min(THREADS, len(steps), total // _STEPS_WORTH_A_THREAD)
    if shares < 2:
        return [work(0, len(steps))]
    middles = steps.cumsum() - steps / 2
    bounds = middles.searchsorted(np.arange(1, shares) * (total / shares)).tolist()
    first, *others = pairwise(dict.fromkeys([0, *bounds, len(steps)]))
    futures = [_pool(os.getpid()).submit(work, *share) for share in others]
    return [work(*first), *(future.result() for future in futures)]


def each_in_shares(work: Callable[[Any], Result], items: Sequence[Any], steps: int) -> list[Result]:
    """Call `work` on each item, where each takes about `steps`."""
    shares = in_shares(
        lambda start, stop: [work(item) for item in items[start:stop]],
        np.full(len(items), steps),
    )
    return [result for share in shares for result in share]


def offsets(sizes: Ints) -> Ints:
    """Give where each run starts when runs of these sizes lie end to end, and then the total."""
    result = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=result[1:])
    return result


@kernel
def sort_by_key(keys: Floats, order: Ints, spare: Ints, size: int) -> None:
    """Fill `order[:size]` with the positions of `keys[:size]` in stable ascending order."""
    run = 16
    for i in range(size):
        j = i
        while j % run and keys[order[j - 1]] > keys[i]:
            order[j] = order[j - 1]
            j -= 1
        order[j] = i
    while run < size:
        for start in range(0, size - run, 2 * run):
            for i in range(run):
                spare[i] = order[start + i]
            left, right, stop = 0, start + run, min(start + 2 * run, size)
            while left < run:
                to = right - run + left
                if right < stop and keys[order[right]] < keys[spare[left]]:
                    order[to] = order[right]
                    right += 1
                else:
                    order[to] = spare[left]
                    left += 1
        run *= 2


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool for each process, because a forked child inherits no threads."""
    return ThreadPoolExecutor(THREADS - 1, "id3gen")


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, started: Any) -> None:
        compiled = started.data["dispatcher"]
        ours = compiled.py_func.__module__.startswith(__package__)
        if ours and not self.told and sys.stderr.isatty():
            self.told = True
            reuse = (
                ", which later runs reuse."
                if compiled.stats.cache_path
                else ". To keep them for later runs, set NUMBA_CACHE_DIR to a writable folder."
            )
            print(f"Compiling the counting loops{reuse}", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
