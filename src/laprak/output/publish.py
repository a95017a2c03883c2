"""Replaces the contents of the output folder without losing anything.

A manifest of hashes tells laprak's own files from the user's, and from those that the user edited.
"""

import json
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from laprak.common.hashing import hash_bytes, hash_file
from laprak.common.renaming import rename
from laprak.errors import InputError

MANIFEST, STAGING, LOCK = ".laprak-files.json", ".laprak-staging", ".laprak.lock"

# A file's name, and the hashes under which it is laprak's own.
Manifest = dict[str, list[str]]


def read_manifest(folder: Path) -> Manifest:
    """Names that lead out of the folder are ignored: it may have come from someone else."""
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())
        return {
            name: list(hashes)
            for name, hashes in listed.items()
            if (folder / name).resolve().is_relative_to(folder.resolve())
        }
    except (OSError, ValueError, AttributeError, TypeError):
        return {}


def publish(
    folder: Path, files: Mapping[str, bytes], say: Callable[[str], None], only_add: bool = False
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(f"Waiting for another run that is writing to {folder}.")
        lock.acquire()
    staging = folder / STAGING
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        _replace(folder, files, say, only_add)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        lock.release()


def _replace(
    folder: Path, files: Mapping[str, bytes], say: Callable[[str], None], only_add: bool
) -> None:
    before, after = read_manifest(folder), {name: [hash_bytes(c)] for name, c in files.items()}
    _follow_letter_case(folder, before, files)
    outdated = [] if only_add else [name for name in before if name not in files]
    present = {n: hash_file(folder / n) for n in (*files, *outdated) if (folder / n).is_file()}
    changed = [name for name in files if [present.get(name)] != after[name]]
    leaving = [name for name in (*changed, *outdated) if name in present]
    for name in leaving:
        with _needs_access(folder / name):
            (folder / name).open("r+b").close()

    # Everything is written before anything is replaced, so a full disk changes nothing.
    staging = folder / STAGING
    for at, name in enumerate(changed):
        if not (folder / name).parent.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{(folder / name).parent} is a link; remove it or change --output.")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / str(at)).write_bytes(files[name])
    meanwhile = {name: before.get(name, []) + after.get(name, []) for name in before | after}
    final = before | after if only_add else after
    for name, manifest in (("meanwhile", meanwhile), ("final", final)):
        (staging / name).write_text(json.dumps(manifest, indent=1), encoding="utf-8")

    kept = {
        name: _name_for_keeping(folder / name)
        for name in leaving
        if present[name] not in before.get(name, [])
    }
    away = [(folder / n, kept.get(n, staging / f"old-{at}")) for at, n in enumerate(leaving)]
    with _uninterrupted():
        # Killed from here on, the next run still knows both the old and the new files as its own.
        rename(staging / "meanwhile", folder / MANIFEST)
        _move_all(away + [(staging / str(at), folder / name) for at, name in enumerate(changed)])
        rename(staging / "final", folder / MANIFEST)
    for name, path in kept.items():
        say(f"{name} held changes that are not laprak's, so it is kept as {path.name}.")
    for parent in (parent for name in outdated for parent in list(Path(name).parents)[:-1]):
        with suppress(OSError):
            (folder / parent).rmdir()


def _follow_letter_case(folder: Path, before: Manifest, names: Iterable[str]) -> None:
    """Where the file system ignores case, an old name can be the very file that is to stay."""
    earlier = {name.casefold(): name for name in before}
    for name in names:
        old = earlier.get(name.casefold(), name)
        with suppress(OSError):
            if old != name and old in before and (folder / old).samefile(folder / name):
                before[name] = before.pop(old)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """All, or none: a program may let a file be written, and yet not renamed."""
    with ExitStack() as undo:
        for path, target in moves:
            with _needs_access(target if path.parent.name == STAGING else path):
                rename(path, target)
            undo.callback(rename, target, path)
        undo.pop_all()


def _name_for_keeping(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.edited-{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


@contextmanager
def _needs_access(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise InputError(
            f"{path} is open in another program, or read-only; close it and run again."
        ) from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back Ctrl-C for the moment that the renaming takes."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    previous = {
        number: signal.signal(number, lambda received, _: caught.append(received))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    if caught:
        raise KeyboardInterrupt
