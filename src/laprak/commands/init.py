"""`laprak init`: a folder of the student's own."""

from pathlib import Path

from laprak.commands.flags import Parser
from laprak.commands.starter import starter_settings
from laprak.commands.template import stock_copy, write_new
from laprak.errors import InputError
from laprak.workspace.packaged import (
    NOTEBOOKS,
    OWN_WORDS,
    SETTINGS_FILE,
    STARTER,
    STOCK,
    files_under,
)
from laprak.workspace.releases import today


def main(arguments: list[str]) -> None:
    parser = Parser("laprak init", description="Makes a workspace; overwrites nothing.")
    parser.add_argument("folder", metavar="DIR", type=Path)
    folder = parser.parse_args(arguments).folder
    if folder.is_file():
        raise InputError(f"{folder} is a file; name a folder for the workspace.")
    files = {SETTINGS_FILE: starter_settings().encode()}
    files |= {name: (STARTER / name).read_bytes() for name in files_under(STARTER, OWN_WORDS)}
    notebooks = [f"{NOTEBOOKS}/{name}.ipynb" for name in today().notebooks]
    # A clone's own notebooks are the stock ones.
    files |= {name: stock_copy(name) for name in notebooks if folder.resolve() != STOCK}
    written = sum(write_new(folder / name, content) for name, content in files.items())
    kept = len(files) - written
    print(
        f"Wrote {written} files in {folder.resolve()}"
        + (f", and kept {kept} as they were." if kept else ".")
    )
    print("Fill in laporan.toml there, then run laprak in that folder.")
