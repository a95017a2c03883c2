"""Lets long loops say how far they are, to whoever listens."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from laprak.analysis.threads import is_outermost

Item = TypeVar("Item")

listeners: list[Callable[[str], None]] = []
_open_loops: list[str] = []


def counted(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    if not is_outermost():
        yield from items
        return
    depth = len(_open_loops)
    try:
        for done, item in enumerate(items, start=1):
            _open_loops[depth:] = [f"{unit} {done}/{total}"]
            for listener in listeners:
                listener(", ".join(_open_loops))
            yield item
    finally:
        del _open_loops[depth:]
