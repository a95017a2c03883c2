"""Takes each step from the cache, or runs it.

Only stock code is cached, since only its inputs are known. A student's code runs every time, on a
kernel of its own, so nothing that it does to a library can reach what the cache keeps.
"""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from laprak.execution.cache import Cache, Entry
from laprak.execution.handover import OPENED_FILE, OWN_CODE_FILE, RESULTS_FILE, Source, StepContext
from laprak.execution.paths import PathHider
from laprak.execution.plan import Step
from laprak.settings import AnalysisSettings
from laprak.workspace.cells import is_code, tags
from laprak.workspace.packaged import NOTEBOOKS
from laprak.workspace.resolver import Workspace

OUTPUTS_FILE = "outputs.json"

# Called around a step that really runs, with the file in which it reports its progress.
Watcher = Callable[[Step, Path], AbstractContextManager[object]]
# Earlier entries, each with its value of the swept parameter.
Inputs = Sequence[tuple[Entry, int | str | None]]


class Executor(Protocol):
    def run(self, step: Step, context: StepContext) -> dict[str, Any]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Finished:
    step: Step
    entry: Entry
    cached: bool
    seconds: float
    results: dict[str, Any]
    # Today's cells with the stored outputs, so that edits to their prose need no run.
    executed: dict[str, Any]
    # The files that a student's code opened, and whether it read them before writing to them.
    opened: dict[str, bool]


class Runner:
    def __init__(
        self,
        workspace: Workspace,
        settings: AnalysisSettings,
        cache: Cache,
        start: Callable[[], Executor],
        isolated: bool,
    ) -> None:
        self.workspace, self.settings, self.cache = workspace, settings, cache
        self.hide_paths = PathHider(workspace.folder, cache.root)
        self._start, self._isolated = start, isolated
        # By whether a student's code runs on it.
        self._executors: dict[bool, Executor] = {}

    @property
    def is_warm(self) -> bool:
        return bool(self._executors)

    def warm_up(self, own: bool = False) -> Executor:
        if own not in self._executors:
            self._executors[own] = self._start()
        return self._executors[own]

    def close(self) -> None:
        while self._executors:
            self._executors.popitem()[1].close()

    def run(self, step: Step, inputs: Inputs, watch: Watcher) -> Finished:
        started = time.perf_counter()
        own = step.notebook.has_own_code or any(OWN_CODE_FILE in e.files for e, _ in inputs)
        handed_on = [_handed_on(*one) for one in inputs]
        key = (
            "step",
            step.notebook.stock,
            step.code,
            step.parameters,
            self.settings.is_tuned,
            self.workspace.terms,
            handed_on,
        )
        entry = None if own else self.cache.find(key)
        cached = entry is not None
        if entry is None:
            folder = self._execute(step, inputs, own, watch)
            entry = (self.cache.private() if own else self.cache).store(key, folder)
        results, opened = (_read(entry, name) for name in (RESULTS_FILE, OPENED_FILE))
        executed = _with_outputs(step, _read(entry, OUTPUTS_FILE))
        seconds = time.perf_counter() - started
        return Finished(
            step,
            entry,
            cached,
            seconds,
            self.hide_paths(results) if own else results,
            executed,
            opened,
        )

    def _execute(self, step: Step, inputs: Inputs, own: bool, watch: Watcher) -> Path:
        folder = self.cache.scratch()
        context = StepContext(
            sources=tuple(Source(folder=entry.folder, value=value) for entry, value in inputs),
            value=step.value,
            stock=step.notebook.stock,
            own=own,
            settings=self.settings,
            terms=self.workspace.terms,
            output=folder,
            notebooks=self.workspace.folder / NOTEBOOKS,
            progress_file=folder.with_suffix(".progress"),
            cache=self.cache.private() if own else self.cache,
        )
        with watch(step, context.progress_file):
            executed = self.warm_up(own).run(step, context)
        if self._isolated:
            self.close()
        outputs = json.dumps(self.hide_paths(_outputs(executed, own)))
        (folder / OUTPUTS_FILE).write_text(outputs, encoding="utf-8")
        return folder


def _read(entry: Entry, name: str) -> dict[str, Any]:
    return json.loads((entry.folder / name).read_bytes()) if name in entry.files else {}


def _handed_on(entry: Entry, value: int | str | None) -> object:
    """Later steps depend on a step's objects, not on its plots: adding one reruns nothing else."""
    return value, {name: digest for name, digest in entry.files.items() if name.endswith(".pickle")}


def _outputs(executed: dict[str, Any], own: bool) -> dict[str, Any]:
    code = list(filter(is_code, executed["cells"]))
    # Which warnings show depends on how the threads of stock code happen to interleave.
    for cell in () if own else code:
        cell["outputs"] = [out for out in cell["outputs"] if out.get("name") != "stderr"]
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


def _with_outputs(step: Step, stored: dict[str, Any]) -> dict[str, Any]:
    ran, injected, cells = iter(stored["cells"]), stored["injected"], []
    for cell in step.cells:
        cells.append(cell | next(ran) if is_code(cell) else cell)
        if injected and "parameters" in tags(cell):
            cells.append(injected.pop() | {"id": "injected-parameters"})
    content = step.notebook.content
    metadata = content["metadata"] | {"papermill": {"parameters": step.parameters}}
    return content | {"cells": cells, "metadata": metadata}
