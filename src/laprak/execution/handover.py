"""What a running notebook is told, and how notebooks pass objects to later ones."""

import os
import pickle
import sys
from pathlib import Path
from types import FunctionType
from typing import Any

from pydantic import BaseModel, ConfigDict

from laprak.execution.cache import Cache
from laprak.execution.environment import is_library
from laprak.settings import AnalysisSettings

VARIABLE = "LAPRAK_STEP"
RESULTS_FILE = "results.json"
OPENED_FILE = "opened.json"
# Stands beside pickles that hold a student's function or class.
OWN_CODE_FILE = "own-code"


class Source(BaseModel):
    """An earlier step's folder, with its value of the swept parameter."""

    model_config = ConfigDict(frozen=True)

    folder: Path
    value: int | str | None


class StepContext(BaseModel):
    model_config = ConfigDict(frozen=True)

    sources: tuple[Source, ...]
    value: int | str | None
    # The stock notebook that is running, if it is one.
    stock: str | None
    # Whether a student's code may run, in a cell or in an object that is handed on.
    own: bool
    # A cached step may rely on only the settings that it declares as parameters.
    settings: AnalysisSettings
    terms: dict[str, str]
    output: Path
    notebooks: Path
    progress_file: Path
    cache: Cache

    @classmethod
    def current(cls) -> "StepContext | None":
        """None outside the pipeline, as in JupyterLab."""
        text = os.environ.get(VARIABLE)
        return cls.model_validate_json(text) if text else None


def save_object(folder: Path, name: str, value: object) -> None:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, type | FunctionType):
                module = sys.modules.get(part.__module__)
                file = getattr(module, "__file__", None)
                if (
                    module is None
                    or part.__module__ == "__main__"
                    or (file and not is_library(file))
                ):
                    (folder / OWN_CODE_FILE).touch()
                    # A later notebook may not have this helper on its path.
                    if module and file:
                        cloudpickle.register_pickle_by_value(module)
            return super().reducer_override(part)

    with (folder / f"{name}.pickle").open("wb") as stream:
        Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(value)


def has_object(folder: Path, name: str) -> bool:
    return (folder / f"{name}.pickle").is_file()


def load_object(folder: Path, name: str) -> Any:
    """Only ever given a folder of the user's own cache, never an output folder."""
    with (folder / f"{name}.pickle").open("rb") as stream:
        return pickle.load(stream)


class ListMemory:
    """Lists that only grow, stored in the cache a stretch at a time."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache

    def recall(self, key: str, count: int) -> list[Any]:
        items: list[Any] = []
        while len(items) < count and (entry := self.cache.find(("list", key, len(items)))):
            items += load_object(entry.folder, "items")
        return items[:count]

    def remember(self, key: str, start: int, items: list[Any]) -> None:
        folder = self.cache.scratch()
        save_object(folder, "items", items)
        self.cache.store(("list", key, start), folder)
