"""What a running notebook is told, and how notebooks pass objects to later ones."""

import os
import pickle
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from laprak.execution.cache import Cache

VARIABLE = "LAPRAK_STEP"
RESULTS_FILE = "results.json"


class Source(BaseModel):
    """An earlier step's folder, with its value of the swept parameter."""

    model_config = ConfigDict(frozen=True)

    folder: Path
    value: int | None


class StepContext(BaseModel):
    model_config = ConfigDict(frozen=True)

    sources: tuple[Source, ...]
    value: int | None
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
    with (folder / f"{name}.pickle").open("wb") as stream:
        pickle.dump(value, stream, pickle.HIGHEST_PROTOCOL)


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
