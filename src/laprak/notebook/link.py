"""A notebook's link to the ones before and after it."""

import json
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from laprak.data.dataset import Dataset
from laprak.errors import suggestion
from laprak.execution import handover
from laprak.execution.handover import ListMemory, Source, StepContext
from laprak.notebook.history import History

# Until a notebook saves the first, it is the same table as the second.
SAME_AS = {"X_filled": "X", "X_split": "X", "X_real": "X_train"}
# A per-nbagg notebook may add to the preparation, which is then the same for every nbagg.
PREPARED = ("X_train", "y_train", "X_test", "X_real", "steps", "fitted_steps", "preparation")


class Link:
    """What laprak's own code uses. By hand there is no `output`, and nothing is kept."""

    def __init__(self, context: StepContext, history: History, output: Path | None) -> None:
        self.context, self.history, self.output = context, history, output
        self.namespace = history.namespace
        self.memory = ListMemory(context.cache) if output else None
        self._results: dict[str, Any] = {}

    def has(self, name: str) -> bool:
        return any(handover.has_object(source.folder, name) for source in self.context.sources)

    def load(self, *names: str) -> Any:
        found = tuple(self._latest(name, self.context.value) for name in names)
        return found[0] if len(found) == 1 else found

    def load_each(self, name: str) -> dict[Any, Any]:
        return {value: self._latest(name, value) for value in self._variants}

    @property
    def _variants(self) -> list[int | str]:
        return list(dict.fromkeys(s.value for s in self.context.sources if s.value is not None))

    def _latest(self, name: str, value: int | str | None) -> Any:
        if value is None and len(self._variants) == 1 and self.context.settings.is_tuned:
            value = self._variants[0]
        sources: list[Source] = [
            source
            for source in self.context.sources
            if source.value in (None, value) or (value is None and name in PREPARED)
        ]
        for source in reversed(sources):
            if handover.has_object(source.folder, name):
                return handover.load_object(source.folder, name)
        if name in SAME_AS:
            return self._latest(SAME_AS[name], value)
        if self.has(name):
            raise LookupError(f"{name!r} is saved for each model; use step.load_each({name!r}).")
        saved = {path.stem for source in sources for path in source.folder.glob("*.pickle")}
        raise LookupError(
            f"No earlier notebook saved {name!r}; {suggestion(name, sorted(saved))} If you removed "
            "a notebook, `laprak init .` restores any that is not there."
        )

    def save(self, **objects: object) -> None:
        if self.output:
            for name, value in objects.items():
                handover.save_object(self.output, name, value)

    def record(self, **results: object) -> None:
        self._results |= to_jsonable_python(
            results, inf_nan_mode="null", fallback=lambda value: value.tolist()
        )
        if self.output:
            path = self.output / handover.RESULTS_FILE
            path.write_text(json.dumps(self._results), encoding="utf-8")

    @property
    def dataset(self) -> Dataset:
        return self.load("dataset")
