"""Tells a stock file or cell from an edited one, by the hashes of what each release shipped.

scripts/record_release.py writes the table. Hashes ignore what Jupyter and Windows rewrite.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from laprak import __version__
from laprak.common.hashing import hash_values
from laprak.workspace.cells import Cell, body, is_code, options, steering, tags
from laprak.workspace.packaged import METHODS, STOCK

TABLE = Path(__file__).with_name("releases.json")


class CellDigest(NamedTuple):
    body: str
    options: str
    tags: str


@dataclass(frozen=True)
class Release:
    version: str
    # Each file's digest under "*", and those of its parts under their keys.
    files: dict[str, dict[str, str]]
    notebooks: dict[str, dict[str, CellDigest]]


def digest(text: str, *more: object) -> str:
    return hash_values([line.rstrip() for line in text.strip().splitlines()], *more)[:12]


def cell_digest(cell: Cell) -> CellDigest:
    return CellDigest(
        digest(body(cell), cell["cell_type"], steering(cell)),
        digest("", options(cell["source"]) if is_code(cell) else {}),
        digest("", sorted(tags(cell))),
    )


@cache
def releases() -> dict[str, Release]:
    """Oldest first. Each method's folder has its own part of the table."""
    found: dict[str, Release] = {}
    for table in (TABLE, *sorted((STOCK / METHODS).glob(f"*/{TABLE.name}"))):
        for version, listed in json.loads(table.read_bytes()).items():
            release = found.setdefault(version, Release(version, {}, {}))
            release.files.update(listed["files"])
            for name, cells in listed["notebooks"].items():
                release.notebooks[name] = {i: CellDigest(*one.split()) for i, one in cells.items()}
    return found


def today() -> Release:
    return releases()[__version__]


def is_released(name: str, text: str, key: str = "*") -> bool:
    """Whether any release shipped this text as that file, or as that part of it."""
    return digest(text) in (one.files.get(name, {}).get(key) for one in releases().values())
