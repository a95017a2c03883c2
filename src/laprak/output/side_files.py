"""Which of the workspace's files are handed in: those that were used, and no private ones."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from laprak.common.hashing import hash_file
from laprak.execution.environment import is_library
from laprak.execution.plan import about
from laprak.output.record import stored_logo
from laprak.report.document import Document
from laprak.report.templates import Templates
from laprak.run.analysis import AnalysisRun
from laprak.run.table import MOST_COPIED_BYTES, second_files
from laprak.workspace.cells import is_code, syntax
from laprak.workspace.packaged import NOTEBOOKS, SETTINGS_FILE, STOCK, is_hidden

# Reference managers note where each paper lies on this computer.
LOCAL_FILE_FIELD = re.compile(r"(?im)^[ \t]*(file|local-url|bdsk-file-\d+)[ \t]*=.*\},?[ \t]*$")


@dataclass
class SideFiles:
    """What the student's cells used, by the name that it has under source/."""

    handed_in: dict[str, bytes] = field(default_factory=dict)
    # Each with the reason.
    withheld: dict[str, str] = field(default_factory=dict)


def side_files(run: AnalysisRun, output: Path) -> SideFiles:
    workspace, found = run.workspace.folder, SideFiles()
    originals = [run.data_file, *filter(None, second_files(run.settings, workspace))]
    for path in _used_by_cells(run):
        if path.is_relative_to(workspace):
            name = path.relative_to(workspace).as_posix()
        elif path.suffix == ".py":
            # Beside the notebooks it can be imported on any computer.
            top = next(p for p in path.parents if not (p / "__init__.py").exists())
            name = f"{NOTEBOOKS}/{path.relative_to(top).as_posix()}"
        else:
            continue
        size = path.stat().st_size
        if path.is_relative_to(output) or path.is_relative_to(run.cache.root):
            continue
        if is_hidden(name) or name == SETTINGS_FILE:
            found.withheld[name] = "it is private"
        elif any(_is_same(path, original) for original in originals):
            found.withheld[name] = "it is the original data file"
        elif size > MOST_COPIED_BYTES:
            found.withheld[name] = f"it is over {MOST_COPIED_BYTES // 10**6} MB"
        else:
            found.handed_in[name] = path.read_bytes()
    return found


def _is_same(path: Path, other: Path) -> bool:
    return path.stat().st_size == other.stat().st_size and hash_file(path) == hash_file(other)


def _used_by_cells(run: AnalysisRun) -> list[Path]:
    is_input: dict[Path, bool] = {}
    for done in run.finished:
        named = (str(done.step.notebook.path.parent / name) for name in _named(done.step.cells))
        for name, reads in (*done.opened.items(), *((path, True) for path in named)):
            with suppress(OSError, ValueError):
                path = Path(os.path.normpath(name))
                if (
                    path.is_file()
                    and not is_library(str(path))
                    and path.suffix not in (".pyc", ".ipynb")
                ):
                    is_input.setdefault(path, reads)
    stock_terms = STOCK / NOTEBOOKS / "istilah.py"
    return sorted(path for path, reads in is_input.items() if reads and path != stock_terms)


def _named(cells: list[dict[str, str]]) -> Iterator[str]:
    """Python never sees what a shell command, or a library written in C, opens."""
    for cell in (cell for cell in cells if is_code(cell) and about(cell)["own"]):
        for line in re.findall(r"(?m)^(?:\s*|\w+ *= *)[!%]([^#\n]+)", cell["source"]):
            yield from map("".join, re.findall(r"""'([^']+)'|"([^"]+)"|(\S+)""", line))
        for call in (n for n in ast.walk(syntax(cell["source"])) if isinstance(n, ast.Call)):
            reads = re.search(r"read|load|open|parse", ast.unparse(call.func).rpartition(".")[2])
            for argument in call.args[:1] if reads else ():
                if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    yield argument.value


def report_sources(run: AnalysisRun, templates: Templates, document: Document) -> dict[str, bytes]:
    """The student's templates, sections, references and pictures."""
    workspace, logo = run.workspace, run.settings.cover.logo
    names = [*workspace.own_templates(), *(o.name for o in templates.found.values() if o)]
    texts = {
        name: workspace.own_text(name) for name in names if not is_hidden(name) and ".." not in name
    }
    files = {
        name: (LOCAL_FILE_FIELD.sub("", text) if name.endswith(".bib") else text).encode()
        for name, text in texts.items()
        if text is not None
    }
    for path in document.assets.image_files:
        if logo and path == (workspace.folder / logo.replace("\\", "/")).resolve():
            files[stored_logo(logo)] = path.read_bytes()
        if path.is_relative_to(workspace.folder):
            files[path.relative_to(workspace.folder).as_posix()] = path.read_bytes()
    return files
