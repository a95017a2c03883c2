"""Typst turns the document into PDF and HTML."""

import json
import re
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal

import typst

from laprak.errors import InputError
from laprak.report import typst_code as code
from laprak.report.document import Document
from laprak.report.latex import to_typst
from laprak.report.templates import Templates
from laprak.settings import Settings
from laprak.workspace.origin import Origin
from laprak.workspace.packaged import FONTS

BUNDLED_FONT = "Liberation Serif"
LAYOUT_FILES = ("layout.typ", "elements.typ")
EXPECTED_WARNINGS = ("html export is under active development",)
WORD_IMAGE_PPI = 220


@cache
def fonts() -> typst.Fonts:
    return typst.Fonts(font_paths=[FONTS])


def warm_up(listings: Iterable[str]) -> None:
    """Typst prepares its highlighter and citation style on first use, which a spare core can do."""
    source = "".join(code.call("raw", listing, lang="python") for listing in listings)
    source += (
        f'#cite(<a>) ${to_typst("x")}$ #bibliography(bytes("@book{{a,title={{A}}}}"), style: "apa")'
    )
    typst.compile(source.encode(), font_paths=fonts())


def is_installed(font: str) -> bool:
    return font.casefold() in map(str.casefold, fonts().families())


class Typesetter:
    def __init__(self, document: Document, templates: Templates, settings: Settings) -> None:
        self.document = document
        self._layouts = {name: templates.origin(name) for name in LAYOUT_FILES}
        layout = settings.layout
        configuration = layout.model_dump() | {
            "fonts": [layout.font, BUNDLED_FONT] if is_installed(layout.font) else [BUNDLED_FONT],
            "text_width": layout.text_width,
            "text_height": layout.text_height,
            "lettered": document.is_lettered,
            "title": document.title,
            "authors": [author.name for author in settings.cover.authors],
            "words": templates.words,
        }
        # One block a line, so that a line number in an error names its block.
        self._imports = "".join(f'#import "{name}": *;' for name in LAYOUT_FILES)
        lines = [self._imports + "#show: report", *(block.typst for block in document.blocks)]
        self.files = {
            **document.assets.files,
            **{name: origin.text.encode() for name, origin in self._layouts.items()},
            "settings.json": json.dumps(configuration).encode(),
            "main.typ": "\n\n".join(lines).encode(),
        }

    def write_to(self, folder: Path) -> None:
        self._folder = folder
        for name, content in self.files.items():
            (folder / name).write_bytes(content)

    def _compiler(self, name: str = "main.typ") -> typst.Compiler:
        return typst.Compiler(self._folder / name, root=self._folder, font_paths=fonts())

    def compile(self, format_: Literal["pdf", "html"]) -> bytes:
        content, problem = self._attempt("main.typ", format_)
        if problem:
            raise self._explain(problem, format_)
        return content

    def _attempt(self, name: str, format_: Literal["pdf", "html"]) -> tuple[bytes, Any]:
        try:
            content, warnings = self._compiler(name).compile_with_warnings(format=format_)
        except typst.TypstError as error:
            return b"", error
        assert isinstance(content, bytes)
        # The HTML export drops what it cannot show, with only a warning.
        return content, next(
            (w for w in warnings if not w.message.startswith(EXPECTED_WARNINGS)), None
        )

    def _explain(self, problem: Any, format_: Literal["pdf", "html"]) -> InputError:
        places = re.findall(r"([\w-]+\.(?:typ|bib)):(\d+)", problem.diagnostic)
        origins: dict[str, Origin] = self.document.assets.bibliographies
        for name, line in places:
            if name in origins:
                return InputError(f"{origins[name].place(int(line))}: {problem.message}.")
        lines = [int(line) for name, line in places if name == "main.typ" and int(line) > 1]
        located = [self.document.blocks[(line - 3) // 2] for line in lines[:1]]
        for block in (*located, *self.document.blocks):
            for typed, markup in block.risks:
                probe = f"probe-{format_}.typ"
                (self._folder / probe).write_text(
                    f"{self._imports}#show: report\n{markup}", encoding="utf-8"
                )
                if alone := self._attempt(probe, format_)[1]:
                    return block.origin.error(
                        typed, f"cannot typeset {typed.strip()}: {alone.message}."
                    )
        for name, line in places:
            if name in self._layouts:
                return InputError(f"{self._layouts[name].place(int(line))}: {problem.message}.")
        if located:
            return located[0].origin.error("", f"cannot be typeset: {problem.message}.")
        return InputError(f"The report cannot be typeset: {problem.diagnostic}")

    def page_numbers(self) -> list[str]:
        """The page of each entry of the three lists of contents, in their order."""
        return json.loads(self._compiler().query("<page-numbers>", field="value", one=True))


def rasterise(image: bytes) -> bytes:
    """A PNG of an image that Word cannot show, at its natural size."""
    source = b'#set page(width: auto, height: auto, margin: 0pt)\n#image("image")'
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "image").write_bytes(image)
        compiler = typst.Compiler(source, root=folder, font_paths=fonts())
        png = compiler.compile(format="png", ppi=WORD_IMAGE_PPI)
    assert isinstance(png, bytes)
    return png
