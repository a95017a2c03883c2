"""Finished work, kept in the user's cache folder under a hash of all that it depends on.

An entry is a folder that is renamed into place whole and never changed afterwards.
"""

import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from laprak.common.hashing import hash_file, hash_values
from laprak.common.renaming import rename

DEFAULT_MEGABYTES = 2_000
MOST_ENTRIES = 3_000
INDEX = "entry.json"


def cache_folder() -> Path:
    return Path(os.environ.get("LAPRAK_CACHE_DIR") or user_cache_path("laprak", False)).resolve()


@dataclass(frozen=True)
class Entry:
    folder: Path
    files: dict[str, str]
    notes: dict[str, Any]


@dataclass(frozen=True)
class Cache:
    root: Path
    # Part of every key: the state of the code.
    salt: str
    # When false, only what this run has stored is found.
    reuse: bool = True
    run: str = field(default_factory=lambda: uuid.uuid4().hex[:12])

    def _prefix(self, key: object) -> str:
        # Short, because Windows limits a path to 260 characters.
        return hash_values(self.salt, key)[:32]

    def find(self, key: object) -> Entry | None:
        """The newest whole entry. A damaged one is passed over, and so made again."""
        entries = []
        for folder in (self.root / "entries").glob(self._prefix(key) + "-*"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                check, index = json.loads((folder / INDEX).read_bytes())
                if check == hash_values(index) and (self.reuse or index["run"] == self.run):
                    made = (folder / INDEX).stat().st_mtime_ns
                    entries.append((made, Entry(folder, index["files"], index["notes"])))
        for _, entry in sorted(entries, key=lambda pair: -pair[0]):
            with suppress(OSError):
                if _hashes(entry.folder) == entry.files:
                    os.utime(entry.folder)
                    return entry
        return None

    def scratch(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.root / "runs" / self.run))

    def store(self, key: object, folder: Path, **notes: Any) -> Entry:
        files = _hashes(folder)
        index = {"run": self.run, "files": files, "notes": notes}
        (folder / INDEX).write_text(json.dumps([hash_values(index), index]), encoding="utf-8")
        target = self.root / "entries" / f"{self._prefix(key)}-{uuid.uuid4().hex[:8]}"
        return Entry(rename(folder, target), files, notes)

    def private(self) -> "Cache":
        """One that ends with this run, for whatever a student's code may have touched."""
        private = replace(self, root=self.root / "runs" / self.run / "own", run="r")
        for folder in (private.root / "entries", private.root / "runs" / private.run):
            folder.mkdir(parents=True, exist_ok=True)
        return private

    def memo(self, key: object, make: Callable[[], bytes]) -> bytes:
        if entry := self.find(key):
            return (entry.folder / "content").read_bytes()
        content, folder = make(), self.scratch()
        (folder / "content").write_bytes(content)
        self.store(key, folder)
        return content

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Marks the run as alive, so that no other run trims what it is using."""
        from filelock import FileLock

        runs = self.root / "runs"
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.root / "entries").mkdir(exist_ok=True)
        alive, gate = FileLock(runs / f"{self.run}.lock"), FileLock(self.root / "gate.lock")
        with gate:
            (runs / self.run).mkdir(parents=True)
            alive.acquire()
        try:
            yield
        finally:
            with gate, suppress(OSError):
                alive.release()
                if not _clear_finished_runs(runs):
                    self._trim()

    def _trim(self) -> None:
        """Removes the least recently used entries."""
        room = float(os.environ.get("LAPRAK_CACHE_MB") or DEFAULT_MEGABYTES) * 1e6
        entries = [entry for entry in os.scandir(self.root / "entries") if entry.is_dir()]
        entries.sort(key=lambda entry: -entry.stat().st_mtime_ns)
        for count, entry in enumerate(entries):
            room -= sum(file.stat().st_size for file in os.scandir(entry))
            if room < 0 or count >= MOST_ENTRIES:
                shutil.rmtree(entry, ignore_errors=True)


def _hashes(folder: Path) -> dict[str, str]:
    return {path.name: hash_file(path) for path in sorted(folder.iterdir()) if path.name != INDEX}


def _clear_finished_runs(runs: Path) -> bool:
    """Whether another run is still going."""
    from filelock import FileLock, Timeout

    busy = False
    for folder in [path for path in runs.iterdir() if path.is_dir()]:
        lock = folder.with_suffix(".lock")
        try:
            with FileLock(lock, timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
            lock.unlink(missing_ok=True)
        except Timeout:
            busy = True
    return busy
