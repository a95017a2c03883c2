"""What a run prints. Names from the data are always plain text, never rich's markup."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from rich.console import Console

from laprak.errors import listed
from laprak.execution.plan import Step
from laprak.execution.runner import Finished
from laprak.results import Results
from laprak.results.model import BaggedModel
from laprak.results.validation import Check
from laprak.workspace.methods import method_named, method_of_notebook

# Seconds between lines about a long step, where the output is a file or a pipe.
LOG_SECONDS = 10

FINDINGS = {
    "imbalance": "the classes are unequal, so read recall, precision, F1 and AUC before accuracy",
    "leakage": "{columns} nearly determines the target, or follows from it; if so, --drop it",
    "repeated_records": "{value:.0f} test rows repeat a training row and may bias the scores",
    "few_test_positives": "only {value:.0f} test rows of the smallest class",
    "no_better_than_baseline": "the model is not shown to beat always giving the same answer",
    "overfit": "the error on held-out rows is far above that on the training rows",
    "underfit": "even on its training rows the model is little better than a constant guess",
}


def _finding_text(check: Check) -> str:
    return FINDINGS.get(check.code, "").format(columns=listed(check.columns), value=check.value)


class Progress:
    """A live line on a terminal; otherwise a line for each step."""

    def __init__(self, console: Console, total: int, forecast: Callable[[], str]) -> None:
        self._forecast: Callable[[], str] | None = forecast
        self.console, self.total, self.done = console, total, 0
        self.status = console.status("", spinner="line") if console.is_terminal else None

    def describe(self, text: str) -> None:
        if self.status:
            from rich.text import Text

            bar = "#" * (20 * self.done // max(self.total, 1))
            self.status.update(Text(f"[{bar:<20}] {self.done}/{self.total} {text}"))

    @contextmanager
    def watch(self, step: Step, file: Path) -> Iterator[None]:
        # The first model that is not cached shows that the long part lies ahead.
        if self._forecast and method_of_notebook(step.notebook.stock):
            if notice := self._forecast():
                self.console.print(notice)
            self._forecast = None
        stop, started = threading.Event(), time.monotonic()

        def follow() -> None:
            while not stop.wait(0.5 if self.status else LOG_SECONDS):
                text = f"{step.name} {time.monotonic() - started:.0f} s"
                with suppress(OSError):
                    text += ", " + file.read_text(encoding="utf-8")
                self.describe(text) if self.status else self.console.print(f"        {text}")

        self.describe(step.name)
        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def count(self, total: int) -> None:
        self.done, self.total = self.done + 1, total

    def finished(self, done: Finished, total: int) -> None:
        self.count(total)
        if not self.status:
            took = "cached" if done.cached else f"{done.seconds:.1f} s"
            self.console.print(f"[{self.done:>2}/{self.total}] {done.step.name} ({took})")


class Terminal:
    def __init__(self) -> None:
        self.console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)

    def say(self, text: str) -> None:
        self.console.print(text)

    def notes(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.say(f"Note: {note}")

    @contextmanager
    def progress(self, total: int, forecast: Callable[[], str] = str) -> Iterator[Progress]:
        progress = Progress(self.console, total, forecast)
        with progress.status or nullcontext():
            yield progress

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        """A row to a line, however narrow the terminal."""
        lines = [list(map(str, row)) for row in (headings, *rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        self.say("")
        for line in lines:
            self.say("  ".join(map(str.ljust, line, widths)).rstrip())

    def closing(self, results: Results, notes: Sequence[str], files: Sequence[Path]) -> None:
        self.table(*_results_table(results))
        for check in results.findings:
            self.say(f"Finding [{check.code}]: {_finding_text(check)}.")
        self.notes(notes)
        for path in files:
            self.say(str(path))


def _results_table(results: Results) -> tuple[list[str], list[list[str]]]:
    scores = [m.test.model_dump(exclude={"confusion", "per_class"}) for m in results.models]
    is_bagged = isinstance(results.best, BaggedModel)
    held_out, rows = "CV error" if results.comparison.cv_errors else "OOB error", []
    for at, test in enumerate(scores):
        model = results.models[at]
        name = str(model.value)
        if not is_bagged:
            has_value = model.value is not None or method_named(model.method).sweep
            name = f"{model.method} {name}" if has_value else model.method
        values = (results.held_out_errors[at], *test.values())
        shown = (
            "undefined" if v is None else f"{v:.4f}" if v < 100 else f"{v:.6g}" for v in values
        )
        rows.append([f"{name}{' best' * (model is results.best)}", *shown])
    return ["nbagg" if is_bagged else "model", held_out, *scores[0]], rows
