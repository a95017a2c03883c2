"""Work on all cores, with results in order. Trees, LightGBM and libsvm release the interpreter."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import joblib

Result = TypeVar("Result")

# On fewer cells than this, threads only wait for each other.
PARALLEL_CELLS = 8_000
# Inside a thread, more of them pay only by filling the cores while the last fold runs.
NESTED_CELLS = 200_000


def is_outermost() -> bool:
    return threading.current_thread() is threading.main_thread()


def each(
    work: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], cells: int
) -> Iterator[Result]:
    """Only a few jobs ahead: each may hold a sample of the rows."""
    is_small = cells < (PARALLEL_CELLS if is_outermost() else NESTED_CELLS)
    if is_small or (cores := joblib.cpu_count()) == 1:
        yield from (work(*job) for job in jobs)
        return
    with ThreadPoolExecutor(cores) as threads:
        started: deque[Future[Result]] = deque()
        for job in jobs:
            started.append(threads.submit(work, *job))
            if len(started) > 3 * cores:
                yield started.popleft().result()
        yield from (future.result() for future in started)


def spread_folds(cells: int) -> None:
    """What n_jobs=-1 means from here on. New processes would each import the libraries again."""
    joblib.parallel_config("threading" if cells >= PARALLEL_CELLS else "sequential")
