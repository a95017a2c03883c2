"""Wall time and peak memory of a command, and the rows of the printed table."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

LAPRAK = [sys.executable, "-m", "laprak"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    against: str = ""
    result: str = ""


def start(command: list[str], folder: Path, output: int) -> subprocess.Popen:
    environment = os.environ | {"LAPRAK_CACHE_DIR": str(folder / ".cache")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=output, text=True)


def run(command: list[str], folder: Path, memory: bool = False) -> Cost:
    """Memory is the sum over the process and its children; sampling it costs a little time."""
    started, peak = time.perf_counter(), 0
    process = start(command, folder, subprocess.DEVNULL)
    while memory and process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            family = (parent, *parent.children(recursive=True))
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    if process.wait():
        raise RuntimeError(f"{command} failed")
    return Cost(time.perf_counter() - started, peak / 1e6)


def uncached(folder: Path, *flags: str, memory: bool = False) -> Cost:
    shutil.rmtree(folder / ".cache", ignore_errors=True)
    return run([*LAPRAK, *flags], folder, memory)


def in_turns(*works: Callable[[], Cost], times: int = 5) -> list[float]:
    """Medians. Taking turns spreads a slow spell of the machine over all of them."""
    rounds = [[work().seconds for work in works] for _ in range(times)]
    return list(map(median, zip(*rounds, strict=True)))


def typical(work: Callable[[], Cost], times: int = 5) -> float:
    return median(work().seconds for _ in range(times))


def timed(work: Callable[[], object]) -> tuple[float, object]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def speedup(work: str, ours: float, peer: str, theirs: float) -> Row:
    return Row(work, f"{ours:.2f} s", f"{peer}: {theirs:.2f} s", f"{theirs / ours:.1f}x")
