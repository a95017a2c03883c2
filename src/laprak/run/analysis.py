"""From settings and a data file to executed notebooks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from laprak.choices import methods_of
from laprak.execution.cache import Cache, cache_folder
from laprak.execution.environment import fingerprint
from laprak.execution.kernel import Kernel
from laprak.execution.plan import Facts, Step, steps_for
from laprak.execution.runner import Executor, Finished, Inputs, Runner, Watcher
from laprak.results.data import DataSummary
from laprak.run import duration, preflight
from laprak.run.facts import facts_of, method_facts, method_parameters, parameters_of
from laprak.run.table import existing_data, read_table
from laprak.settings import Settings
from laprak.workspace.methods import Method, method_of_notebook
from laprak.workspace.notebook_file import Notebook
from laprak.workspace.resolver import Workspace

KERNEL_SETUP = "laprak.notebook.display"
PRELOADED = (KERNEL_SETUP, "laprak.analysis.bagging", "matplotlib.backends.backend_svg")


def start_kernel(folder: Path) -> Kernel:
    return Kernel(folder, KERNEL_SETUP, PRELOADED)


@dataclass(frozen=True)
class RunOptions:
    """How to run. None of these changes a result."""

    use_cache: bool = True
    isolated: bool = False
    # In place of the user's own.
    cache: Path | None = None
    # In place of a new kernel.
    executor: Callable[[], Executor] | None = None


class AnalysisRun:
    """Entering it reads and checks the data; leaving it stops the kernels."""

    def __init__(
        self,
        settings: Settings,
        workspace: Workspace,
        options: RunOptions,
        data_file: Path | None = None,
    ) -> None:
        preflight.check_options(settings)
        self.settings, self.workspace = settings, workspace
        self.data_file = data_file or existing_data(settings, workspace.folder)
        self.methods = methods_of(settings.analysis)
        self.notebooks = _in_order(workspace.notebooks, self.methods)
        self.cache = Cache(options.cache or cache_folder(), fingerprint(), options.use_cache)
        start = options.executor or (lambda: start_kernel(self.cache.scratch()))
        self.runner = Runner(workspace, settings.analysis, self.cache, start, options.isolated)
        self.finished: list[Finished] = []
        self._learned = {"resampled": False, "probabilities": True}
        self.spread_ratio = 1.0

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(self.cache.opened())
            stack.callback(self.runner.close)
            # The kernel's imports overlap ours.
            self.table = read_table(
                self.data_file,
                self.settings,
                self.workspace.folder,
                self.cache,
                self.runner.warm_up,
            )
            self.summary = self.table.summary
            # A student's first notebook may mend what would be refused.
            if not self.notebooks[0].has_own_code:
                preflight.check_table(self.summary, self.settings)
            if any(step.notebook.has_own_code for step in self.steps):
                self.runner.warm_up(own=True)
            self._leave = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._leave.close()

    @property
    def facts(self) -> Facts:
        """What `applies` can ask for, as the notebooks so far have left it."""
        return facts_of(self.settings, self.summary, self.table) | self._learned

    @property
    def swept(self) -> str:
        """The parameter for each of whose values a notebook that declares it runs."""
        return "method" if self.settings.analysis.is_tuned else "nbagg"

    @property
    def parameters(self) -> dict[str, Any]:
        return parameters_of(self.settings, self.summary)

    @property
    def forecast(self) -> str:
        """Empty for a short run."""
        rows = preflight.training_rows(self.summary, self.settings)
        return duration.notice(*duration.forecast(self.summary, rows, self.settings))

    def given_to(self, notebook: Notebook) -> tuple[Facts, dict[str, Any]]:
        facts, parameters = self.facts, self.parameters
        if (method := method_of_notebook(notebook.stock)) in self.methods:
            assert method
            about = (method, self.settings.analysis, self.summary.task)
            parameters |= method_parameters(*about)
            facts = {**facts, **method_facts(*about, self.spread_ratio)}
        return facts, parameters

    @property
    def steps(self) -> list[Step]:
        """As far as is known yet: a notebook can change the task."""
        return [step for notebook in self.notebooks for step in self._steps_of(notebook)]

    def _steps_of(self, notebook: Notebook) -> list[Step]:
        return steps_for(notebook, *self.given_to(notebook), self.swept)

    def inputs_of(self, step: Step) -> Inputs:
        new_rows = self.table.new_rows if step.notebook.options.get("reads_new_rows") else None
        earlier = [(done.entry, done.step.value) for done in self.finished if step.sees(done.step)]
        return [*((entry, None) for entry in (self.table.entry, new_rows) if entry), *earlier]

    def execute(
        self, watch: Watcher = lambda *_: nullcontext(), only: Sequence[Notebook] | None = None
    ) -> Iterator[Finished]:
        for notebook in self.notebooks if only is None else only:
            for step in self._steps_of(notebook):
                preflight.check_step(step)
                done = self.runner.run(step, self.inputs_of(step), watch)
                self._learn(done)
                self.finished.append(done)
                yield done
        self.runner.close()

    def _learn(self, done: Finished) -> None:
        if not done.step.notebook.stock:
            return
        if "data" in done.results:
            self.summary = DataSummary.model_validate(done.results["data"])
            preflight.check_table(self.summary, self.settings)
        if split := done.results.get("split"):
            self._learned["resampled"] |= split["is_resampled"]
            self.spread_ratio = split["spread_ratio"]
        for model in done.results.get("models", [done.results]):
            if model.get("preparation", {}).get("resampled") is not None:
                self._learned["resampled"] = True
            if model.get("score_kind") in ("decision", "label"):
                self._learned["probabilities"] = False
        if "best_model" in done.results:
            models = [m for one in self.finished for m in one.results.get("models", ())]
            kind = models[done.results["best_model"]]["score_kind"] if models else "probability"
            self._learned["probabilities"] = kind == "probability"


def _in_order(notebooks: list[Notebook], methods: list[Method]) -> list[Notebook]:
    """The methods' notebooks change places among themselves, to follow --method."""
    asked = iter([one for method in methods for one in notebooks if one.stock == method.notebook])
    return [next(asked) if method_of_notebook(one.stock) in methods else one for one in notebooks]
