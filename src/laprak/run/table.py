"""The table that a run starts from, read once and then kept in the cache."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from laprak.common.hashing import hash_file
from laprak.configuration import data_path, example_names, path_of
from laprak.errors import InputError, suggestion
from laprak.execution.cache import Cache, Entry
from laprak.execution.handover import save_object
from laprak.results.data import DataSummary
from laprak.settings import AnalysisSettings, Settings

if TYPE_CHECKING:
    from laprak.data.dataset import Dataset

FOR_R, COPY, COPY_TYPES = "for-r.csv", "table.csv", "table.json"
# What analisis.ipynb reads, and the new rows' own columns.
PLAIN, PLAIN_NEW, PLAIN_LEVELS = "analisis_data.csv", "analisis_baru.csv", "levels.json"
NEW_TEXT = "new-text.json"
MOST_COPIED_BYTES = 20_000_000


@dataclass(frozen=True)
class Table:
    entry: Entry
    summary: DataSummary
    checksum: str
    # Apart, so that other rows to predict fit no model again. Its copies hold those rows too.
    new_rows: Entry | None

    @property
    def levels(self) -> dict[str, list[str]]:
        return json.loads(self.content(COPY_TYPES) or "{}")["levels"]

    def content(self, name: str) -> bytes | None:
        entries = (entry for entry in (self.new_rows, self.entry) if entry and name in entry.files)
        return next(((entry.folder / name).read_bytes() for entry in entries), None)


def existing_data(settings: Settings, workspace: Path) -> Path:
    return _existing(data_path(settings, workspace), settings.data.file, example_names())


def second_files(settings: Settings, workspace: Path) -> list[Path | None]:
    """Those of --test-data and --predict."""
    return [
        _existing(path_of(name, workspace), name, []) if name else None
        for name in (settings.data.test_data, settings.data.predict)
    ]


def _existing(path: Path, typed: str, others: list[str]) -> Path:
    if not path.is_file():
        beside = [p.name for p in path.parent.glob("*.*")] if path.parent.is_dir() else []
        raise InputError(
            f"There is no data file {typed!r}; {suggestion(path.name, others + sorted(beside))}"
        )
    return path


def read_table(
    path: Path, settings: Settings, workspace: Path, cache: Cache, meanwhile: Callable[[], object]
) -> Table:
    """`path` is a data file, or the types of a handed-in copy, which holds all files' rows."""
    analysis, is_copy = settings.analysis, path.name == COPY_TYPES
    others = [path.with_name(COPY)] if is_copy else second_files(settings, workspace)

    def state() -> list[tuple[str, str] | None]:
        return [(hash_file(one), one.suffix) if one else None for one in (path, *others)]

    files = state()
    options = (settings.data.options.model_dump(), analysis.protocol, analysis.is_tuned)
    key, new_key = ("data", files[:2], options), ("new rows", files, options)
    entry, new_rows = cache.find(key), cache.find(new_key)
    if not entry or (settings.data.predict and not new_rows):
        meanwhile()
        dataset, text = _read(path, settings, others)
        if state() != files:
            raise InputError(f"{path.name} changed while it was read; run again.")
        if dataset.new is not None:
            folder, used = _with_copies(dataset, analysis, cache)
            save_object(folder, "X_new", used.new)
            (folder / NEW_TEXT).write_text(json.dumps(text), encoding="utf-8")
            new_rows = cache.store(new_key, folder, gaps=bool(dataset.new.isna().any(axis=None)))
        if not entry:
            folder, used = _with_copies(replace(dataset, new=None), analysis, cache)
            save_object(folder, "dataset", used)
            entry = cache.store(key, folder, summary=used.summary.model_dump(mode="json"))
    checksum = files[0][0] if files[0] else ""
    return Table(entry, DataSummary.model_validate(entry.notes["summary"]), checksum, new_rows)


def _with_copies(
    dataset: "Dataset", analysis: AnalysisSettings, cache: Cache
) -> tuple[Path, "Dataset"]:
    """A folder of the files that are handed in, and the table as the notebooks get it."""
    from laprak.data.plain import as_plain

    folder, copies = cache.scratch(), _copies(dataset, analysis.protocol == "r")
    dataset = as_plain(dataset) if analysis.is_tuned else dataset
    copies |= _plain_copies(dataset) if analysis.protocol == "sklearn" else {}
    for name, content in copies.items():
        (folder / name).write_bytes(content)
    return folder, dataset


def _read(
    path: Path, settings: Settings, others: Sequence[Path | None]
) -> tuple["Dataset", dict[str, list[str]]]:
    from laprak.data.all_files import read_all
    from laprak.data.table_copy import read_copy

    if path.name == COPY_TYPES:
        return read_copy(path.with_name(COPY).read_bytes(), path.read_bytes()), {}
    try:
        read = read_all(path, settings.data.options, *others)
    except InputError as error:
        if settings.data.file != Settings().data.file:
            raise
        raise InputError(f"{error} (Without --data, the data are the default example.)") from None
    return read.dataset, read.new_text


def _copies(dataset: "Dataset", for_r: bool) -> dict[str, bytes]:
    from laprak.data.table_copy import write_copy

    files = {FOR_R: dataset.as_csv().encode()} if for_r else {}
    # A cell takes two bytes at the least.
    if for_r or 2 * dataset.X.size <= MOST_COPIED_BYTES:
        table, files[COPY_TYPES] = write_copy(dataset)
        files |= {COPY: table} if len(table) <= MOST_COPIED_BYTES else {}
    return files


def _plain_copies(dataset: "Dataset") -> dict[str, bytes]:
    from laprak.data.dataset import levels_of
    from laprak.data.plain import plain_csv

    frame = dataset.X.join(dataset.y)
    if dataset.time is not None:
        frame.insert(frame.shape[1], "time", dataset.time, allow_duplicates=True)
    frames = {PLAIN: frame} | ({} if dataset.new is None else {PLAIN_NEW: dataset.new})
    levels = {name: levels_of(one) for name, one in frames.items()}
    files = {name: plain_csv(one) for name, one in frames.items()}
    return files | {PLAIN_LEVELS: json.dumps(levels).encode()}
