"""Sections, page numbers and contents: the Word file as a whole."""

import io
from collections.abc import Callable, Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from lxml import html

from laprak.report.tables import POINTS_PER_CM
from laprak.report.word.body import BodyWriter
from laprak.report.word.numbers import heading_definitions, reference_fields
from laprak.report.word.ooxml import (
    TAB,
    field,
    field_mark,
    field_start,
    paragraph,
    tag,
    twips,
    value,
)
from laprak.report.word.runs import Element, RunWriter
from laprak.report.word.styles import list_definition, styles
from laprak.settings import Layout, Settings

A4_TWIPS = {"w": 11906, "h": 16838}
WORD_2013 = {
    "name": "compatibilityMode",
    "uri": "http://schemas.microsoft.com/office/word",
    "val": 15,
}


def _fill(element: Any, xml: str) -> None:
    element[:] = list(parse_xml(f"<w:body {nsdecls('w', 'r', 'm')}>{xml}</w:body>"))


def write_word(
    page: bytes,
    page_numbers: Callable[[], list[str]],
    settings: Settings,
    words: dict[str, Any],
    is_lettered: bool,
) -> bytes:
    layout, document = settings.layout, docx.Document()
    root = html.document_fromstring(page, html.HTMLParser(encoding="utf-8", huge_tree=True))
    room = (layout.text_width * POINTS_PER_CM, 0.86 * layout.text_height * POINTS_PER_CM)
    cover, *front, main = root.body
    runs = RunWriter(document.part, layout.font_size, room, reference_fields(main, words))
    writer = BodyWriter(runs, layout, words)

    chapters = [writer.block(main)] if is_lettered else _by_chapter(writer, list(main))
    numbers = iter([] if is_lettered else page_numbers())
    instructions = iter(
        [
            'TOC \\o "1-3" \\h \\z',
            *(f'TOC \\h \\z \\c "{words[key]}"' for key in ("table", "figure")),
        ]
    )
    preliminaries = _by_chapter(writer, [e for e in front if e.find("nav") is None])
    for listing in (e for e in front if e.find("nav") is not None):
        entries = _contents(runs, listing.find("nav"), next(instructions), numbers)
        preliminaries.append(writer.block(listing[0]) + entries)

    margins = _Margins(document, layout)
    sections = [(writer.cover(cover), margins.cover())]
    sections += [(blocks, margins.front()) for blocks in preliminaries]
    sections += [
        (blocks, margins.chapter(not at, is_lettered)) for at, blocks in enumerate(chapters)
    ]
    *earlier, (last_blocks, last_section) = sections
    body = "".join(_ended(blocks, section) for blocks, section in earlier)
    _fill(document.element.body, body + _ended(last_blocks, "") + last_section)
    _fill(document.styles.element, styles(layout, is_lettered))
    definitions, numberings = heading_definitions(words, is_lettered)
    numberings += "".join(writer.numberings)
    _fill(document.part.numbering_part.element, list_definition() + definitions + numberings)
    _fill(document.settings.element, tag("compat", tag("compatSetting", **WORD_2013)))
    _describe(document, root.findtext("head/title"), settings)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _by_chapter(writer: BodyWriter, elements: list[Element]) -> list[list[str]]:
    chapters: list[list[str]] = []
    for element in elements:
        if element.tag == "h2" or not chapters:
            chapters.append([])
        chapters[-1] += writer.block(element)
    return chapters


def _ended(blocks: list[str], section: str) -> str:
    """A section's settings stand in its last paragraph; an extra one could start a new page."""
    if not blocks or not blocks[-1].startswith("<w:p>"):
        blocks = [*blocks, paragraph("", "TableText")]
    return "".join(blocks[:-1]) + blocks[-1].replace("</w:pPr>", section + "</w:pPr>", 1)


def _contents(runs: RunWriter, nav: Element, instruction: str, numbers: Iterator[str]) -> list[str]:
    links, entries = nav.xpath(".//li/a | .//li/div/a"), []
    for at, link in enumerate(links):
        name = runs.bookmark_name(link.get("href")[1:])
        page = field(f"PAGEREF {name} \\h", next(numbers))
        inside = tag("hyperlink", runs.write(link, links=False) + TAB + page, anchor=name)
        style = (
            "TableofFigures" if "\\c" in instruction else f"TOC{len(link.xpath('ancestor::ol'))}"
        )
        start = "" if at else field_start(instruction)
        entries.append(
            paragraph(start + inside + field_mark("end") * (at + 1 == len(links)), style)
        )
    # Updating the field replaces its paragraphs, so the section's end must stand outside it.
    return [*entries, paragraph("", "TableText")]


class _Margins:
    """Makes each section's page settings."""

    def __init__(self, document: Any, layout: Layout) -> None:
        def add(kind: str, inside: str) -> str:
            part, relation = getattr(document.part, f"add_{kind}_part")()
            _fill(part.element, paragraph(inside, kind.title()))
            return str(relation)

        self._parts = {
            (kind, numbered): add(kind, field("PAGE", "1") if numbered else "")
            for kind in ("header", "footer")
            for numbered in (False, True)
        }
        sides = {
            side: twips(getattr(layout, f"margin_{side}") * POINTS_PER_CM)
            for side in ("top", "right", "bottom", "left")
        }
        edges = {"header": round(0.57 * sides["top"]), "footer": round(0.55 * sides["bottom"])}
        self._page = (
            value("type", "nextPage")
            + tag("pgSz", **A4_TWIPS)
            + tag("pgMar", **sides, **edges, gutter=0)
        )

    def _number_in(self, place: str | None, pages: str = "default") -> str:
        return "".join(
            f'<w:{kind}Reference w:type="{pages}" r:id="{self._parts[kind, kind == place]}"/>'
            for kind in ("header", "footer")
        )

    def cover(self) -> str:
        return tag(
            "sectPr",
            self._number_in(None) + self._page + tag("pgNumType", fmt="lowerRoman", start=1),
        )

    def front(self) -> str:
        return tag(
            "sectPr", self._number_in("footer") + self._page + tag("pgNumType", fmt="lowerRoman")
        )

    def chapter(self, is_first: bool, is_lettered: bool) -> str:
        numbers = tag("pgNumType", fmt="decimal", **({"start": 1} if is_first else {}))
        places = self._number_in("footer" if is_lettered else "header") + self._number_in(
            "footer", "first"
        )
        return tag("sectPr", places + self._page + numbers + tag("titlePg"))


def _describe(document: Any, title: str, settings: Settings) -> None:
    """Also removes what python-docx's blank document says about itself."""
    properties = document.core_properties
    del properties._element[:]
    properties.title, properties.language = title[:255], "id-ID"
    properties.author = "; ".join(author.name for author in settings.cover.authors)[:255]
    for relations in (document.part.rels, document.part.package.rels):
        for key, relation in list(relations.items()):
            if relation.reltype.endswith(("thumbnail", "stylesWithEffects")):
                del relations[key]
