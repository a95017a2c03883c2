"""Records the hashes of a release's notebooks and templates in the releases.json files.

Run it after changing any of them. Raise the version first, unless that version is unreleased.
"""

import argparse
import json
from pathlib import Path

from laprak import __version__
from laprak.common.text_files import read_text
from laprak.workspace.notebook_file import Notebook
from laprak.workspace.packaged import METHODS, NOTEBOOKS, STOCK, TEMPLATES, TERMS_FILE, files_under
from laprak.workspace.parts import STARTS, read_terms, split_parts, text_of
from laprak.workspace.releases import TABLE, digest


def describe(root: Path, *folders: str) -> dict:
    files, notebooks = {}, {}
    for name in files_under(root, *folders):
        if name.endswith(".ipynb"):
            digests = Notebook.read(root / name).digests
            notebooks[Path(name).stem] = {id_: " ".join(one) for id_, one in digests.items()}
        elif not name.endswith(TABLE.name):
            parts = {"*": (text := read_text(root / name))}
            if Path(name).name in STARTS:
                parts |= {key: text_of(lines) for key, lines in split_parts(name, text).items()}
            elif name == TERMS_FILE:
                parts |= read_terms(text)[0]
            files[name] = {key: digest(part) for key, part in parts.items()}
    return {"files": files, "notebooks": notebooks}


def tables(root: Path) -> dict[Path, dict]:
    methods = (f"{METHODS}/{path.parent.name}" for path in root.glob(f"{METHODS}/*/method.toml"))
    own = {STOCK / folder / TABLE.name: describe(root, folder) for folder in methods}
    return {TABLE: describe(root, NOTEBOOKS, TEMPLATES)} | own


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", default=__version__)
    parser.add_argument("--checkout", type=Path, default=STOCK, help="of that version")
    given = parser.parse_args()
    for path, described in tables(given.checkout).items():
        table = json.loads(path.read_bytes()) if path.is_file() else {}
        text = json.dumps(table | {given.version: described}, indent=1)
        path.write_text(text + "\n", encoding="utf-8", newline="\n")
