"""Text as editors and spreadsheets save it."""

from pathlib import Path

from charset_normalizer import from_bytes

from laprak.errors import InputError


def read_text(path: Path) -> str:
    best = from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if best is None:
        raise InputError(f"{path.name} is not a text file; save it as UTF-8.")
    return str(best)
