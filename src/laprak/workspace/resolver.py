"""The one place that decides which notebook or template is used: for builds, Run All and verify.

A workspace's file counts only as far as the student changed it. The rest comes from the package.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path

from laprak import __version__
from laprak.common.renaming import rename
from laprak.common.text_files import read_text
from laprak.errors import InputError
from laprak.workspace import migration
from laprak.workspace.methods import Method, method_of_notebook
from laprak.workspace.notebook_file import Notebook, notebook_json, position
from laprak.workspace.origin import Origin
from laprak.workspace.packaged import METHODS, NOTEBOOKS, STOCK, TEMPLATES, TERMS_FILE, files_under
from laprak.workspace.parts import STARTS, read_terms, split_parts, text_of
from laprak.workspace.releases import is_released, releases, today

TEMPLATE_SUFFIXES = (".md", ".toml", ".typ", ".css", ".svg", ".bib", ".R")
OPENS_STEP = re.compile(r"""open_step\(\s*["'](\w+)["']""")


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def own_text(self, name: str) -> str | None:
        """A stock copy, of whatever release, is as good as absent."""
        path = self.folder / name
        text = read_text(path) if path.is_file() else None
        return None if text is None or is_released(name, text) else text

    def own_templates(self) -> list[str]:
        names = files_under(self.folder, TEMPLATES, METHODS)
        text_files = (n for n in names if n.endswith(TEMPLATE_SUFFIXES))
        return [name for name in (*text_files, TERMS_FILE) if self.own_text(name) is not None]

    def template(self, name: str, methods: Sequence[Method] = ()) -> Origin | None:
        """The workspace's, else a method's, else the shared one; else a file of the student's.

        ./NAME is only such a file, and methods/NAME/… only that method's.
        """
        if name.startswith("./"):
            return self._own_file(name[2:])
        shared, in_methods = f"{TEMPLATES}/{name}", [f"{one.path}/{name}" for one in methods]
        places = [name] if name.startswith(f"{METHODS}/") else [*in_methods, shared]
        # Each method has its own, which stands beside the shared one and not in its place.
        places = [shared] if name == "uraian.md" else places
        stock = [place for place in places if (STOCK / place).is_file()]
        if stock and Path(name).name in STARTS:
            return self._merged(stock[::-1])
        for place in places:
            if own := self._own_file(place):
                return own
        if stock:
            path = STOCK / stock[0]
            return Origin(path.name, read_text(path), (path.parent, self.folder), is_stock=True)
        return self._own_file(name)

    def _own_file(self, name: str) -> Origin | None:
        text, beside = self.own_text(name), (self.folder / name).parent
        return None if text is None else Origin(name, text, (beside, self.folder))

    def _merged(self, names: list[str]) -> Origin:
        """The first file's parts in their order; later files' stand in for them, or follow them."""
        own = {name: text for name in names if (text := self.own_text(name))}
        # In a clone, the edited file is the packaged one.
        in_place = own if self.folder == STOCK else {}
        layers = [(name, read_text(STOCK / name), name in in_place) for name in names]
        layers += [(name, text, True) for name, text in own.items() if name not in in_place]
        parts: dict[str, list[tuple[int, str]]] = {"": []}
        for name, text, is_own in layers:
            last = ""
            for key, lines in split_parts(name, text).items():
                is_copy = is_own and not in_place and is_released(name, text_of(lines), key)
                if key not in parts and not is_copy:
                    order = list(parts.items())
                    order.insert(list(parts).index(last) + 1, (key, []))
                    parts = dict(order)
                last = key if key in parts else last
                if text_of(lines).strip() and not is_copy:
                    parts[key] = [(number * is_own, line) for number, line in lines]
        lines = [line for part in parts.values() for line in part]
        numbers = tuple(number for number, _ in lines) if own or len(names) > 1 else ()
        shown = next(reversed(own), Path(names[0]).name)
        folders = (self.folder / TEMPLATES, self.folder)
        return Origin(shown, text_of(lines), folders, numbers=numbers)

    @cached_property
    def terms(self) -> dict[str, str]:
        own = read_terms(self.own_text(TERMS_FILE) or "")[0]
        changed = {key: word for key, word in own.items() if not is_released(TERMS_FILE, word, key)}
        return read_terms(read_text(STOCK / TERMS_FILE))[0] | changed

    @cached_property
    def saved(self) -> list[Notebook]:
        """The workspace's notebooks as they are on disk, each knowing which stock one it is."""
        saved = [Notebook.read(p) for p in sorted((self.folder / NOTEBOOKS).glob("[0-9]*.ipynb"))]
        free = today().notebooks.keys() - {notebook.name for notebook in saved}
        for at, notebook in enumerate(saved):
            if notebook.name in today().notebooks:
                saved[at] = replace(notebook, stock=notebook.name)
            elif (opened := opened_step(notebook)) in free:
                saved[at] = replace(notebook, stock=opened)
                free.remove(opened)
        return saved

    @cached_property
    def copies(self) -> dict[str, str]:
        """Duplicates that Jupyter or a file manager made and named, each with its original."""
        return {
            copy.name: original.name
            for copy in self.saved
            for original in self.saved
            if not copy.stock
            and re.match(re.escape(original.name) + r"[ -]", copy.name)
            and 2 * len(copy.digests.keys() & original.digests.keys()) > len(original.cells)
        }

    @cached_property
    def was_given_all(self) -> bool:
        """Whether it holds most numbered stages."""
        held = {position(notebook.stock)[0] for notebook in self.saved if notebook.stock}
        return 2 * len(held) > len({position(name)[0] for name in today().notebooks})

    @cached_property
    def deleted(self) -> list[str]:
        if not self.was_given_all:
            return []
        held = [notebook for notebook in self.saved if notebook.stock]
        versions = {migration.release_of(notebook).version for notebook in held}
        given = next(one for one in releases().values() if one.version in versions).notebooks
        stock_names = {notebook.stock for notebook in held}
        gone = (name for name in today().notebooks if name in given and name not in stock_names)
        return [name for name in gone if stock_path(name).parent.name == NOTEBOOKS]

    @cached_property
    def notebooks(self) -> list[Notebook]:
        found = []
        for notebook in self.saved:
            self._refuse_newer(notebook)
            if notebook.stock and self.folder != STOCK:
                found.append(migration.bring_forward(notebook, stock_notebook(notebook.stock)))
            elif notebook.name not in self.copies:
                found.append(notebook)
        taken = {notebook.stock for notebook in found}.union(self.deleted)
        found += [stock_notebook(name) for name in today().notebooks if name not in taken]
        return sorted(found, key=lambda notebook: position(notebook.name))

    def _refuse_newer(self, notebook: Notebook) -> None:
        stamp = notebook.options.get("release")
        if notebook.stock and stamp and stamp not in releases():
            raise InputError(f"{notebook.path.name} is from laprak {stamp}; upgrade laprak.")

    def write_back(self) -> Iterator[str]:
        """Saves notebooks that were moved forward, so that Jupyter shows what ran."""
        outdated = {
            notebook.name: version
            for notebook in self.saved
            if notebook.stock and (version := migration.release_of(notebook).version) != __version__
        }
        if not outdated or self.folder == STOCK:
            return
        folder, stem = self.folder / NOTEBOOKS, f"laprak-{min(outdated.values())}"
        names = (stem + (f"-{number}" if number > 1 else "") for number in count(1))
        kept = next(folder / name for name in names if not (folder / name).exists())
        kept.mkdir()
        for notebook in self.notebooks:
            target = folder / notebook.path.name
            if notebook.name in outdated:
                (kept / target.name).write_bytes(target.read_bytes())
            # A notebook that is new in this release would otherwise pass for a deleted one.
            if notebook.name in outdated or (self.was_given_all and not target.exists()):
                written = kept / ".writing"
                written.write_bytes(notebook_json(stamped(notebook).content))
                rename(written, target)
        yield (
            f"{len(outdated)} notebook(s) were brought up to laprak {__version__}, with your "
            f"changes; the old files are in {NOTEBOOKS}/{kept.name}/. Reload any that are open."
        )


def stock_path(name: str) -> Path:
    """The default report's notebooks lie where people look first; others, with their method."""
    path, method = STOCK / NOTEBOOKS / f"{name}.ipynb", method_of_notebook(name)
    return STOCK / method.path / path.name if method and method.is_tuned else path


def stock_notebook(name: str) -> Notebook:
    path = stock_path(name)
    if not path.is_file():
        raise InputError(f"laprak's own {path.parent.name}/{path.name} is missing; put it back.")
    return Notebook.read(path, name)


def stamped(notebook: Notebook) -> Notebook:
    return replace(notebook, options=notebook.options | {"release": __version__})


def opened_step(notebook: Notebook) -> str | None:
    """The name that its first hidden cell gives to `open_step`."""
    found = OPENS_STEP.search("\n".join(cell["source"] for cell in notebook.cells))
    return found[1] if found else None
