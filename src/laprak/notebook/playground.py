"""Gives a notebook that is run by hand the report's own data, settings and inputs."""

import os
import random
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython

from laprak.choices import methods_of
from laprak.configuration import load_settings
from laprak.errors import InputError, LaprakError
from laprak.execution.handover import Source, StepContext
from laprak.execution.plan import Facts, applies, filled_in, holds
from laprak.run.analysis import AnalysisRun, RunOptions
from laprak.run.recall import recall_run
from laprak.settings import AnalysisSettings, Settings
from laprak.workspace.cells import conditions
from laprak.workspace.methods import method_of_notebook
from laprak.workspace.notebook_file import Notebook, position
from laprak.workspace.packaged import METHODS, NOTEBOOKS, STOCK
from laprak.workspace.resolver import Workspace, opened_step

SHOWN_SETTINGS = ("seed", "train_size", "impute", "protocol")


class _Skipper:
    """Leaves out the cells that the report leaves out."""

    def __init__(self, facts: Facts, message: str) -> None:
        self.facts, self.message = facts, message

    def __call__(self, lines: list[str]) -> list[str]:
        source = "".join(lines)
        if not holds(conditions(source), self.facts):
            return [f"print({self.message!r})\n"]
        return filled_in(source, self.facts).splitlines(keepends=True)


def prepare_by_hand(name: str, namespace: dict[str, Any]) -> StepContext:
    here = Path.cwd().resolve()
    top = here.parents[1] if here.parent.name == METHODS else here
    workspace, settings, data_file = _find_workspace(top.parent if top.name == NOTEBOOKS else top)
    origin = workspace.template("jupyter.toml")
    words = tomllib.loads(origin.text if origin else "")
    if data_file is None and list(workspace.write_back()):
        raise LaprakError(words["reload"])
    matching = [n for n in workspace.notebooks if name in (n.name, n.stock)]
    notebook = next(
        iter(matching or [n for n in workspace.notebooks if opened_step(n) == name]), None
    )
    declared = notebook.parameters if notebook else AnalysisSettings.model_fields
    played = {
        key: namespace[key]
        for key in declared
        if key in AnalysisSettings.model_fields and namespace.get(key) is not None
    }
    if played.get("nbagg") in settings.analysis.nbagg:
        del played["nbagg"]
    if played.get("method") in settings.analysis.method:
        del played["method"]
    usual, method = settings.analysis, method_of_notebook(notebook.stock if notebook else None)
    # A method's notebook tries that method on the student's data, whatever the report uses.
    is_tried = method is not None and method.is_tuned and method not in methods_of(usual)
    asked = played | ({"method": method.name, "protocol": "sklearn"} if method and is_tried else {})
    settings = _with(settings, asked) if data_file else load_settings(workspace.folder, asked)
    # Jupyter's own event loop holds this thread.
    with ThreadPoolExecutor(1) as thread:
        run = None
        with suppress(InputError) if is_tried else nullcontext():
            run, sources = thread.submit(
                _run_before, name, notebook, settings, workspace, data_file
            ).result()
        is_used = run is not None and (notebook is None or applies(notebook, run.facts))
        if run is None or not is_used:
            assert notebook
            # That folder holds no laporan.toml and no notebook, so all is stock.
            stock = Workspace(STOCK / NOTEBOOKS)
            settings = load_settings(stock.folder, asked | notebook.options.get("example", {}))
            run, sources = thread.submit(
                _run_before, name, notebook, settings, stock, None
            ).result()

    facts, given = run.given_to(notebook) if notebook else (run.facts, run.parameters)
    given[run.swept] = namespace.get(run.swept) or given[run.swept][-1]
    namespace |= {key: given[key] for key in declared if key in given and notebook}
    shown = ", ".join(
        f"{key} = {given[key]}"
        for key in dict.fromkeys([*SHOWN_SETTINGS, *declared])
        if key in given
    )
    summary = run.summary
    print(
        words["data"].format(
            file=Path(settings.data.file).name, rows=summary.rows, target=summary.target
        )
    )
    print(
        words["settings"].format(settings=shown),
        words["example" if not is_used else "tried" if is_tried else "applies"],
        sep="\n",
    )
    if changed := [
        key for key, value in played.items() if value != getattr(usual, key) and key != "cv"
    ]:
        print(words["played"].format(names=", ".join(changed)))
    _act_as_the_pipeline(workspace, _Skipper(facts, words["skipped"]))
    return StepContext(
        sources=sources,
        value=given[run.swept]
        if run.swept in declared and (notebook or run.swept in namespace)
        else None,
        stock=notebook.stock if notebook else None,
        own=True,
        settings=settings.analysis,
        terms=workspace.terms,
        output=here,
        notebooks=workspace.folder / NOTEBOOKS,
        progress_file=here,
        cache=run.cache,
    )


def _find_workspace(folder: Path) -> tuple[Workspace, Settings, Path | None]:
    """An executed notebook, in an output folder, runs as the run that made it did."""
    if recalled := recall_run(folder):
        return recalled
    return Workspace(folder), load_settings(folder, {}), None


def _with(settings: Settings, played: dict[str, Any]) -> Settings:
    analysis = AnalysisSettings.model_validate(settings.analysis.model_dump() | played)
    return settings.model_copy(update={"analysis": analysis})


def _run_before(
    name: str,
    notebook: Notebook | None,
    settings: Settings,
    workspace: Workspace,
    data: Path | None,
) -> tuple[AnalysisRun, tuple[Source, ...]]:
    own_place = position(notebook.name if notebook else name)
    # Notebooks of one stage are alternatives, unless the student added one.
    earlier = [
        other
        for other in workspace.notebooks
        if position(other.name) < own_place
        and not (notebook and notebook.stock and other.stock and _are_alternatives(other, notebook))
    ]
    with AnalysisRun(settings, workspace, RunOptions(), data) as run:
        earlier = [other for other in run.notebooks if other in earlier]
        tables = (run.table.entry, run.table.new_rows)
        sources = [Source(folder=entry.folder, value=None) for entry in tables if entry]
        for done in list(run.execute(only=earlier)):
            entry = done.entry
            # What a student's code made ends with the run, unless it is kept under no real key.
            if not entry.folder.is_relative_to(run.cache.root / "entries"):
                entry = run.cache.store("by hand", entry.folder)
            sources.append(Source(folder=entry.folder, value=done.step.value))
    return run, tuple(sources)


def _are_alternatives(earlier: Notebook, later: Notebook) -> bool:
    is_same_stage = position(earlier.name)[0] == position(later.name)[0]
    return is_same_stage and earlier.stock != later.options.get("after")


def _act_as_the_pipeline(workspace: Workspace, skipper: _Skipper) -> None:
    random.seed(0)
    np.random.seed(0)
    notebooks = workspace.folder / NOTEBOOKS
    if notebooks.is_dir():
        os.chdir(notebooks)
    folders = map(str, (notebooks, workspace.folder, STOCK / NOTEBOOKS))
    sys.path += [folder for folder in folders if folder not in sys.path]
    shell: Any = get_ipython()
    if shell:
        others = [one for one in shell.input_transformers_cleanup if not isinstance(one, _Skipper)]
        shell.input_transformers_cleanup[:] = [*others, skipper]
