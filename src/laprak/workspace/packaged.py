"""Where the packaged files are, and the names of a workspace's own."""

from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
FONTS = PACKAGE / "fonts"
STARTER = PACKAGE / "starter"
EXAMPLES = PACKAGE / "data" / "examples"
NOTEBOOKS = "notebooks"
TEMPLATES = "report_templates"
METHODS = "methods"
OWN_WORDS = "tulisan"
SETTINGS_FILE = "laporan.toml"
TERMS_FILE = f"{NOTEBOOKS}/istilah.py"

# A wheel holds the notebooks and templates inside the package; a clone holds them at its top.
STOCK = PACKAGE if (PACKAGE / NOTEBOOKS).is_dir() else PACKAGE.parents[1]


def is_hidden(name: str) -> bool:
    return any(
        part.startswith((".", "__pycache__", "~$")) and part != ".." for part in Path(name).parts
    )


def files_under(root: Path, *folders: str) -> Iterator[str]:
    """Their names from `root` on, without hidden ones."""
    for path in sorted(path for folder in folders for path in (root / folder).rglob("*")):
        name = path.relative_to(root).as_posix()
        if path.is_file() and not is_hidden(name):
            yield name
