"""`laprak template`: hands over one packaged file, to be edited."""

from pathlib import Path, PurePosixPath

from laprak.commands.flags import Parser
from laprak.errors import InputError, listed, suggestion
from laprak.workspace.notebook_file import notebook_json
from laprak.workspace.packaged import METHODS, NOTEBOOKS, STOCK, TEMPLATES, TERMS_FILE, files_under
from laprak.workspace.releases import today
from laprak.workspace.resolver import TEMPLATE_SUFFIXES, Workspace, stamped, stock_notebook


def stock_copy(name: str) -> bytes:
    if name.endswith(".ipynb"):
        return notebook_json(stamped(stock_notebook(Path(name).stem)).content)
    return (STOCK / name).read_bytes()


def write_new(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as stream:
            stream.write(content)
    except FileExistsError:
        return False
    return True


def _is_template(name: str) -> bool:
    return name.endswith(TEMPLATE_SUFFIXES) and not name.endswith("/method.toml")


def _find(asked: str, names: list[str]) -> str:
    """By any ending of its path, with or without the extension."""
    wanted = "/" + asked.replace("\\", "/").casefold()
    found = [
        name
        for name in names
        if any(f"/{form}".casefold().endswith(wanted) for form in (name, name.rpartition(".")[0]))
    ]
    if len(found) > 1:
        raise InputError(f"{asked!r} may be {listed(found)}; give more of its name.")
    if not found:
        short = (PurePosixPath(name).name for name in names)
        raise InputError(f"There is no template {asked!r}; {suggestion(asked, short)}")
    return found[0]


def main(arguments: list[str]) -> None:
    parser = Parser(
        "laprak template",
        description="Copies a template or notebook into this folder. Without a name, lists them.",
    )
    parser.add_argument("names", metavar="NAME", nargs="*", help="such as tujuan or layout.typ")
    asked = parser.parse_args(arguments).names
    names = [name for name in files_under(STOCK, TEMPLATES, METHODS) if _is_template(name)]
    names += [TERMS_FILE, *(f"{NOTEBOOKS}/{name}.ipynb" for name in sorted(today().notebooks))]
    if not asked:
        print("\n".join(names))
    workspace = Workspace(Path.cwd())
    for name in [_find(one, names) for one in asked]:
        path = workspace.folder / name
        if path.exists() and workspace.own_text(name) is not None:
            print(f"{name} is here already, and was kept as it is.")
            continue
        # An untouched copy from an older release gives way to today's.
        content = stock_copy(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        print(f"Wrote {name}; what you change in it is used in place of laprak's own.")
