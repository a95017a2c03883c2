"""A notebook's link to the ones before and after it."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from laprak.analysis import progress
from laprak.data.dataset import Dataset
from laprak.errors import suggestion
from laprak.execution import handover
from laprak.execution.handover import ListMemory, Source, StepContext
from laprak.notebook import display

PROGRESS_SECONDS = 0.25


class Step:
    """Outside the pipeline there is no `context`, and nothing that the notebook saves is kept."""

    def __init__(
        self, sources: tuple[Source, ...], value: int | None, context: StepContext | None
    ) -> None:
        self._sources, self._value, self._context = sources, value, context
        self._results: dict[str, Any] = {}
        self.memory = ListMemory(context.cache) if context else None

    def read_data(self) -> Dataset:
        return self.load("dataset")

    def load(self, *names: str) -> Any:
        """What earlier notebooks saved under these names: one object, or a tuple of them."""
        visible = [source for source in self._sources if source.value in (None, self._value)]
        found = tuple(self._latest(name, visible) for name in names)
        return found[0] if len(found) == 1 else found

    def load_each(self, name: str) -> dict[int, Any]:
        """What the per-nbagg notebooks saved under this name, by nbagg."""
        values = sorted({source.value for source in self._sources if source.value is not None})
        return {
            value: self._latest(name, [source for source in self._sources if source.value == value])
            for value in values
        }

    def _latest(self, name: str, sources: list[Source]) -> Any:
        for source in reversed(sources):
            if handover.has_object(source.folder, name):
                return handover.load_object(source.folder, name)
        if any(handover.has_object(source.folder, name) for source in self._sources):
            raise LookupError(f"{name!r} is saved for each nbagg; use step.load_each({name!r}).")
        saved = {path.stem for source in sources for path in source.folder.glob("*.pickle")}
        raise LookupError(
            f"No earlier notebook saved {name!r}; {suggestion(name, sorted(saved))} If you removed "
            "a notebook or its last cell, `laprak init .` restores any notebook that is not there."
        )

    def save(self, **objects: object) -> None:
        """Hands objects to later notebooks."""
        if self._context:
            for name, value in objects.items():
                handover.save_object(self._context.output, name, value)

    def record(self, **results: object) -> None:
        """Adds values to results.json; in a per-nbagg notebook, to that model's entry."""
        self._results |= to_jsonable_python(
            results, inf_nan_mode="null", fallback=lambda value: value.tolist()
        )
        if self._context:
            path = self._context.output / handover.RESULTS_FILE
            path.write_text(json.dumps(self._results), encoding="utf-8")


def open_step(notebook: str, namespace: dict[str, Any]) -> Step:
    """`namespace` is the notebook's `globals()`, in which its parameters stand."""
    display.install()
    if context := StepContext.current():
        progress.listeners[:] = [_progress_writer(context.progress_file)]
        return Step(context.sources, context.value, context)
    from laprak.notebook.playground import build_inputs

    return Step(build_inputs(notebook, namespace), namespace.get("nbagg"), None)


def _progress_writer(path: Path) -> Callable[[str], None]:
    due = time.monotonic() + PROGRESS_SECONDS

    def write(text: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            path.write_text(text, encoding="utf-8")
            due = time.monotonic() + PROGRESS_SECONDS

    return write
