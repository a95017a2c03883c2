"""Takes each step from the cache, or runs it."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from laprak.execution import side_files
from laprak.execution.cache import Cache, Entry
from laprak.execution.handover import RESULTS_FILE, Source, StepContext
from laprak.execution.kernel_side import ACCESS_FILE
from laprak.execution.plan import Step, tags

OUTPUTS_FILE = "outputs.json"

# Called around a step that really runs, with the file in which it reports its progress.
Watcher = Callable[[Step, Path], AbstractContextManager[object]]


class Executor(Protocol):
    def run(self, step: Step, context: StepContext) -> dict[str, Any]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Finished:
    step: Step
    entry: Entry
    cached: bool
    seconds: float

    @property
    def results(self) -> dict[str, Any]:
        path = self.entry.folder / RESULTS_FILE
        return json.loads(path.read_bytes()) if path.exists() else {}

    @property
    def side_files(self) -> list[str]:
        return [name for name, state in self.entry.notes["side_files"].items() if state]

    @cached_property
    def executed(self) -> dict[str, Any]:
        """Today's notebook with the stored outputs, so that edits to its prose need no run."""
        stored = json.loads((self.entry.folder / OUTPUTS_FILE).read_bytes())
        ran, injected, cells = iter(stored["cells"]), stored["injected"], []
        for cell in self.step.notebook.cells:
            cells.append(cell | next(ran) if cell["cell_type"] == "code" else cell)
            if injected and "parameters" in tags(cell):
                cells.append(injected.pop() | {"id": "injected-parameters"})
        content = self.step.notebook.content
        metadata = content["metadata"] | {"papermill": {"parameters": self.step.parameters}}
        return content | {"cells": cells, "metadata": metadata}


class Runner:
    def __init__(self, cache: Cache, start: Callable[[], Executor], isolated: bool) -> None:
        self.cache, self._start, self._isolated = cache, start, isolated
        self._executor: Executor | None = None

    @property
    def is_warm(self) -> bool:
        return self._executor is not None

    def warm_up(self) -> Executor:
        self._executor = self._executor or self._start()
        return self._executor

    def close(self) -> None:
        executor, self._executor = self._executor, None
        if executor:
            executor.close()

    def run(
        self, steps: Sequence[Step], first_input: Entry, watch: Watcher = lambda *_: nullcontext()
    ) -> Iterator[Finished]:
        done: list[Finished] = []
        for step in steps:
            started = time.perf_counter()
            inputs: list[tuple[Entry, int | None]] = [(first_input, None)]
            inputs += [(one.entry, one.step.value) for one in done if step.sees(one.step)]
            key = ("step", step.notebook.code, step.parameters, [_handed_on(*i) for i in inputs])
            entry = self.cache.find(key, _side_files_unchanged(step.notebook.path.parent))
            cached = entry is not None
            entry = entry or self._execute(step, key, inputs, watch)
            done.append(Finished(step, entry, cached, time.perf_counter() - started))
            yield done[-1]

    def _execute(
        self, step: Step, key: object, inputs: Sequence[tuple[Entry, int | None]], watch: Watcher
    ) -> Entry:
        folder, notebooks = self.cache.scratch(), step.notebook.path.parent
        context = StepContext(
            sources=tuple(Source(folder=entry.folder, value=value) for entry, value in inputs),
            value=step.value,
            output=folder,
            notebooks=notebooks,
            progress_file=folder.with_suffix(".progress"),
            cache=self.cache,
        )
        states = side_files.states(notebooks, side_files.named_in_code(step.notebook))
        with watch(step, context.progress_file):
            executed = self.warm_up().run(step, context)
        if self._isolated:
            self.close()
        (folder / OUTPUTS_FILE).write_text(json.dumps(_outputs(executed)), encoding="utf-8")
        if (folder / ACCESS_FILE).exists():
            access = json.loads((folder / ACCESS_FILE).read_bytes())
            states = {name: states[name] for name in sorted(states.keys() - access["appended"])}
            # A file that the step itself writes must be there as it left it.
            states |= access["read"] | side_files.states(notebooks, access["written"])
        return self.cache.store(key, folder, side_files=states)


def _side_files_unchanged(notebooks: Path) -> Callable[[Entry], bool]:
    return lambda entry: all(
        side_files.state_of(notebooks, name) == state
        for name, state in entry.notes["side_files"].items()
    )


def _handed_on(entry: Entry, value: int | None) -> object:
    """Later steps depend on a step's objects, not on its plots: adding one reruns nothing else."""
    return value, {name: digest for name, digest in entry.files.items() if name.endswith(".pickle")}


def _outputs(executed: dict[str, Any]) -> dict[str, Any]:
    code = [cell for cell in executed["cells"] if cell["cell_type"] == "code"]
    return {
        "cells": [
            {"outputs": cell["outputs"], "execution_count": cell["execution_count"]}
            for cell in code
            if "injected-parameters" not in tags(cell)
        ],
        "injected": [
            {**cell, "metadata": {"tags": ["injected-parameters"]}}
            for cell in code
            if "injected-parameters" in tags(cell)
        ],
    }
