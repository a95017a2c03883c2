"""Runs inside the kernel: starts it warm, and gives every notebook the same clean state."""

import gc
import importlib
import json
import os
import random
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
)
from pathlib import Path
from typing import Any

from laprak.execution.environment import is_library
from laprak.execution.handover import OPENED_FILE, VARIABLE, StepContext
from laprak.workspace.packaged import NOTEBOOKS, STOCK


class _FromSource(SourceFileLoader):
    """Bytecode is trusted by timestamp, which an edit can leave unchanged."""

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self.get_data(self.path), self.path)


class _Notebook:
    """The state around one notebook, undone by `close`."""

    def __init__(self, context: StepContext) -> None:
        self.context, self.undo = context, ExitStack()
        # Each file, and whether the notebook read it before it wrote to it.
        self.opened: dict[str, bool] = {}

    def open(self, setup: Callable[[], None]) -> None:
        import joblib
        import matplotlib as mpl
        import numpy as np
        import sklearn

        # First, so that what it sets is part of the state that every notebook starts from.
        setup()
        for kept in (mpl.rc_context(), np.printoptions(), np.errstate(), sklearn.config_context()):
            self.undo.enter_context(kept)
        self.undo.enter_context(warnings.catch_warnings())
        self.undo.enter_context(joblib.parallel_config())
        self.undo.callback(_restore, dict(os.environ), list(sys.path), list(sys.path_hooks))
        random.seed(0)
        np.random.seed(0)
        os.environ[VARIABLE] = self.context.model_dump_json()
        if self.context.own:
            self.undo.callback(_restore_libraries, mpl.get_backend())
            self.undo.callback(_forget_helpers, set(sys.modules))
            notebooks = self.context.notebooks
            os.chdir(notebooks if notebooks.is_dir() else notebooks.parent)
            sys.path += map(str, (notebooks, notebooks.parent, STOCK / NOTEBOOKS))
            sys.path_hooks.insert(0, _helper_finder)

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Only so that these files can be handed in; the cache does not rely on it."""
        names, reads = arguments[:1], True
        if event == "open":
            reads = not arguments[-1] & (os.O_WRONLY | os.O_TRUNC)
        elif event != "sqlite3.connect":
            command = arguments[1] if event == "subprocess.Popen" else arguments[0]
            words = [command] if isinstance(command, str | bytes) else command
            names = tuple(part for word in words for part in (word, *os.fsdecode(word).split()))
        for name in names:
            if isinstance(name, str | bytes | os.PathLike):
                self.opened.setdefault(str(Path(os.fsdecode(name)).absolute()), reads)


_current: _Notebook | None = None


def _helper_finder(folder: str) -> FileFinder:
    if is_library(str(Path(folder).absolute())) or not any(Path(folder).glob("*.py")):
        raise ImportError
    extensions = (ExtensionFileLoader, EXTENSION_SUFFIXES)
    return FileFinder(folder, extensions, (_FromSource, [".py"]))


def _forget_helpers(before: set[str]) -> None:
    for name in set(sys.modules) - before:
        file = getattr(sys.modules[name], "__file__", None)
        if file and not is_library(file):
            del sys.modules[name]
    for folder in list(sys.path_importer_cache):
        if not is_library(folder):
            del sys.path_importer_cache[folder]


def _restore(environment: dict[str, str], path: list[str], hooks: list[Any]) -> None:
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)
    sys.path[:], sys.path_hooks[:] = path, hooks


def _restore_libraries(backend: str) -> None:
    import matplotlib.pyplot as plt
    import pandas as pd

    with warnings.catch_warnings(action="ignore"):
        pd.reset_option("all")
    # After `matplotlib.use("Agg")` no later notebook would show a figure.
    if plt.get_backend() != backend:
        plt.switch_backend(backend)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    watched = event in {"open", "sqlite3.connect", "subprocess.Popen", "os.system"}
    if watched and _current and _current.context.own:
        _current.note(event, arguments)


def begin(context: str, setup_module: str) -> None:
    global _current
    _current = _Notebook(StepContext.model_validate_json(context))
    _current.open(importlib.import_module(setup_module).install)


def finish() -> None:
    """Writes down the files that the notebook used, and undoes what it changed."""
    import matplotlib.pyplot as plt
    from IPython.core.getipython import get_ipython

    global _current
    notebook, _current = _current, None
    assert notebook
    if notebook.context.own:
        opened = json.dumps(notebook.opened)
        (notebook.context.output / OPENED_FILE).write_text(opened, encoding="utf-8")
    plt.close("all")
    notebook.undo.close()
    shell: Any = get_ipython()
    shell.reset(new_session=True)
    shell.execution_count = 1


def main() -> None:
    try:
        _serve(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        # A kernel that has opened only some of its sockets would hang on its way out.
        os._exit(1)


def _serve(connection_file: Path, ports_file: Path, preloaded: list[str]) -> None:
    # Collecting garbage among modules that live for ever is wasted time.
    gc.disable()
    # ipykernel loads its debugger if it can.
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    for name in preloaded:
        importlib.import_module(name)
    from ipykernel.kernelapp import IPKernelApp

    # Ports that were free at the launch may be taken by now; given 0, the system picks.
    connection = json.loads(connection_file.read_bytes())
    ports = {name: 0 for name in connection if name.endswith("_port")}
    connection_file.write_text(json.dumps(connection | ports), encoding="utf-8")
    application = IPKernelApp.instance()
    application.initialize(
        [
            *("-f", str(connection_file)),
            "--IPKernelApp.outstream_class=laprak.execution.kernel_output.LazyStream",
            "--HistoryManager.enabled=False",
            "--InteractiveShellApp.ignore_cwd=True",
            "--InteractiveShell.cache_size=0",
        ]
    )
    bound = {name: getattr(application, name) for name in ports}
    ports_file.write_text(json.dumps(bound), encoding="utf-8")
    gc.freeze()
    gc.enable()
    sys.addaudithook(_audit)
    application.start()
