"""analisis.ipynb: the printed cells as one notebook that runs without laprak.

Its outputs are those that the cells gave in the run. Only a student's code can make the joined
notebook behave otherwise, so only then is it run again.
"""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import count, groupby
from pathlib import Path
from pprint import pformat
from string import Template
from typing import Any

from laprak.common.spreadsheet_text import as_text_cell
from laprak.execution.cell_errors import CellError
from laprak.execution.environment import versions
from laprak.execution.plan import Step, about
from laprak.execution.runner import Finished
from laprak.report.templates import Templates
from laprak.results.base import TABLE_MIME
from laprak.run.analysis import AnalysisRun
from laprak.run.sections import section_tag, variant_title
from laprak.run.table import PLAIN, PLAIN_LEVELS, PLAIN_NEW
from laprak.workspace.cells import Cell, body, is_code, options, syntax, tags, used_names
from laprak.workspace.methods import method_of_notebook
from laprak.workspace.notebook_file import Notebook, notebook_json

NAME = "analisis.ipynb"
NEEDS_LAPRAK = re.compile(r"\blaprak\b(?!\S*\.toml)|(?<![.\w])step\.")


def _cell(kind: str, source: str) -> Cell:
    cell = {"cell_type": kind, "metadata": {}, "source": source.strip("\n")}
    return cell | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def _code(template: str, **values: object) -> str:
    """Values arrive as Python literals, so no name from the data is ever code."""
    literals = {
        key: pformat(value, width=64, compact=True, sort_dicts=False)
        for key, value in values.items()
    }
    return Template(template).safe_substitute(literals).strip("\n")


class SingleNotebook:
    def __init__(self, run: AnalysisRun, templates: Templates) -> None:
        self.run, self.notes = run, list[str]()
        self.glue = templates.read_toml("analisis.toml")
        self._parameters: dict[str, object] = {}

    def files(self) -> dict[str, bytes]:
        """None, unless the protocol is sklearn."""
        if self.run.settings.analysis.protocol != "sklearn":
            return {}
        data = {name: self.run.table.content(name) for name in (PLAIN, PLAIN_NEW)}
        files = {name: content for name, content in data.items() if content}
        intro = self.glue["intro"].replace("$version", versions()["scikit-learn"])
        cells = [_cell("markdown", intro), *self._reading(), *self._analysis()]
        cells = [cell | {"id": f"sel-{at}"} for at, cell in enumerate(cells, start=1)]
        if any(done.step.notebook.has_own_code for done in self.run.finished):
            cells = self._run_again(cells, files)
        return files | {NAME: notebook_json(_finished(cells))} if cells else {}

    def _reading(self) -> Iterator[Cell]:
        summary, levels = (
            self.run.table.summary,
            json.loads(self.run.table.content(PLAIN_LEVELS) or ""),
        )
        classes = levels[PLAIN].get(summary.target, ())
        positive = next((label for label in classes if str(label) == summary.positive), None)
        lines = ["import pandas as pd\n", self._read(PLAIN, levels[PLAIN])]
        lines += [self.glue["time"]] * bool(summary.time_column)
        lines += [_code(self.glue["data"], target=summary.target, positive=positive)]
        yield _cell("code", "\n".join(lines))
        if PLAIN_NEW in levels:
            yield _cell("code", f"{self._read(PLAIN_NEW, levels[PLAIN_NEW])}\n{self.glue['new']}")

    def _read(self, file: str, levels: dict[str, list[Any]]) -> str:
        summary = self.run.table.summary
        texts = {name: known for name, known in levels.items() if isinstance(known[0], str)}
        # The CSV marks text that a spreadsheet would run as a formula.
        typed = [
            *summary.predictors,
            summary.target,
            *(one for some in texts.values() for one in some),
        ]
        marked = {as_text_cell(text): text for text in typed if as_text_cell(text) != text}
        unescape = _code(".rename(columns=$marked).replace($marked)", marked=marked) * bool(marked)
        template = self.glue["read"].replace("$unescape", unescape.replace("$", "$$"))
        return _code(
            template, file=file, levels=levels, text_columns=list(map(as_text_cell, texts))
        )

    def _analysis(self) -> Iterator[Cell]:
        for _, group in groupby(self.run.finished, lambda done: done.step.notebook.name):
            runs = list(group)
            for done in runs:
                cells = list(self._cells_of(done))
                if not any(map(is_code, cells)) and done.step.notebook.stock:
                    continue
                start = next((at for at, cell in enumerate(cells) if is_code(cell)), len(cells))
                yield from cells[:start] if done is runs[0] else ()
                if len(runs) > 1:
                    yield _cell("markdown", f"## {variant_title(done.step.value)}")
                yield from self._before(done, cells, is_one_of_several=len(runs) > 1)
                yield from cells[start:]
                yield from self._after(done)

    def _cells_of(self, done: Finished) -> Iterator[Cell]:
        """A stock section's text stays only if some of its code does."""
        waiting: list[Cell] = []
        for cell in done.executed["cells"]:
            if {"parameters", "injected-parameters"} & set(tags(cell)) or cell[
                "cell_type"
            ] == "raw":
                continue
            is_own, hidden = about(cell)["own"], {"remove-cell", "remove-input"} & set(tags(cell))
            if not is_code(cell):
                waiting = [] if section_tag(cell) else waiting
                kept = {key: cell[key] for key in ("attachments",) if key in cell}
                waiting += [] if hidden else [_cell("markdown", cell["source"]) | kept]
            elif "samplers" in tags(cell) and self.run.facts["resampled"]:
                yield _cell("code", self.glue["samplers"])
            elif is_own and NEEDS_LAPRAK.search(re.sub(r"#.*", "", body(cell))):
                if not hidden:
                    where = f"{done.step.notebook.path.name}, cell {about(cell)['number']}"
                    self.notes.append(f"{where} needs laprak, so it is not in {NAME}.")
            elif cell["source"].strip() and (is_own or not hidden or "standalone" in tags(cell)):
                caption = (
                    options(cell["source"]).get("caption", "").replace("*", "").replace("`", "")
                )
                comment = f"# {caption}\n" * bool(caption)
                yield from waiting
                yield _cell("code", comment + body(cell).strip("\n")) | {"outputs": cell["outputs"]}
                waiting = []
            if is_own and not is_code(cell):
                yield from waiting
                waiting = []

    def _before(self, done: Finished, cells: list[Cell], is_one_of_several: bool) -> Iterator[Cell]:
        used = set().union(*(used_names(syntax(cell["source"])) for cell in cells if is_code(cell)))
        lines = []
        for name, value in done.step.parameters.items():
            if name in used and self._parameters.get(name, ...) != value:
                lines.append(f"{name} = {list(value) if isinstance(value, tuple) else value!r}")
                self._parameters[name] = value
        # A later cell may use one of these names for something else.
        stored = (n for cell in cells if is_code(cell) for n in ast.walk(syntax(cell["source"])))
        for node in stored:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self._parameters.pop(node.id, None)
        lines += [self.glue["model"]] * is_one_of_several
        lines += filter(None, [self.glue["before"].get(done.step.notebook.stock)])
        yield from self._glued(done, lines)

    def _after(self, done: Finished) -> Iterator[Cell]:
        stock, is_resampled = done.step.notebook.stock, self.run.facts["resampled"]
        lines = [self.glue["after"].get(stock)]
        if method_of_notebook(stock):
            has_dict = any(re.search(r"\bcalon\b", source) for source, _ in done.step.code)
            lines.append(self.glue["candidates" if has_dict else "candidate"])
        if is_resampled:
            lines.append(
                self.glue.get(
                    {"03_splitting": "resample", "03_validasi": "resampled"}.get(stock or "", "")
                )
            )
        yield from self._glued(done, list(filter(None, lines)))

    def _glued(self, done: Finished, lines: list[str]) -> Iterator[Cell]:
        method = method_of_notebook(done.step.notebook.stock)
        option = method.sweep.symbol if method and method.sweep else ""
        if lines:
            title = variant_title(done.step.value)
            yield _cell("code", _code("\n".join(lines), title=title, option=option))

    def _run_again(self, cells: list[Cell], files: dict[str, bytes]) -> list[Cell]:
        """In a folder that holds only what is handed in."""
        run, folder = self.run, self.run.cache.scratch()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        start = (
            f"import os, joblib\nos.chdir({str(folder)!r})\njoblib.parallel_config('sequential')"
        )
        moving = _cell("code", start) | {"id": "folder"}
        numbered = [
            cell | {"metadata": {"laprak": {"number": at, "own": True, "stock_id": False}}}
            for at, cell in enumerate([moving, *cells])
        ]
        fresh: list[Cell] = [cell | {"outputs": []} if is_code(cell) else cell for cell in numbered]
        step = Step(Notebook(folder / NAME, fresh, {}), fresh, {}, None, "analisis")
        try:
            again = run.runner.run(step, [], lambda *_: nullcontext()).executed["cells"][1:]
        except CellError as error:
            cause = "\n".join(str(error).splitlines()[:4])
            self.notes.append(
                f"{NAME} was not written: your cells do not run without laprak. {cause}"
            )
            return []
        if any(_tables(one) != _tables(other) for one, other in zip(cells, again, strict=True)):
            self.notes.append(
                f"Run on its own, {NAME} gives other numbers than the report. Give your code a "
                "seed, and write each preparation step in `persiapan` in 03_splitting."
            )
        return again


def _tables(cell: Cell) -> list[object]:
    tables = (
        out["data"][TABLE_MIME]
        for out in cell.get("outputs", ())
        if TABLE_MIME in out.get("data", {})
    )
    return [
        [[f"{v:.9g}" if isinstance(v, float) else v for v in row] for row in t["rows"]]
        for t in tables
    ]


def _finished(cells: list[Cell]) -> dict[str, Any]:
    """Counted from 1, and without what only laprak reads."""
    numbers, finished = count(1), []
    for cell in cells:
        cell = cell | {"metadata": {}}
        if is_code(cell):
            counted = {"execution_count": next(numbers)}
            outputs = [
                out
                | (
                    {"data": {k: v for k, v in out["data"].items() if k != TABLE_MIME}}
                    if "data" in out
                    else {}
                )
                | (counted if "execution_count" in out else {})
                for out in cell["outputs"]
                if out.get("name") != "stderr"
            ]
            cell |= counted | {"outputs": outputs}
        finished.append(cell)
    content = Notebook(Path(NAME), finished, {}).content
    del content["metadata"]["laprak"]
    return content
