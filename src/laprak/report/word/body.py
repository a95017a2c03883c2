"""The HTML's blocks as Word paragraphs and tables."""

import re
from typing import Any

from laprak.report.tables import FEWEST_ROWS_TO_BREAK, POINTS_PER_CM, TEXT_SCALE
from laprak.report.word import ooxml
from laprak.report.word.equations import equation
from laprak.report.word.numbers import (
    CHAPTERS,
    UNNUMBERED,
    chapter_number,
    counted,
    heading_number,
    numbered_as,
)
from laprak.report.word.ooxml import paragraph, run, tag, twips, value
from laprak.report.word.runs import LOOKS, Element, RunWriter
from laprak.report.word.styles import LIST_INDENT, list_level
from laprak.settings import Layout

BLOCK_TAGS = {"p", "ol", "pre", "figure", "div", "blockquote", "hr"}
LOGO_ROOM = (6 * POINTS_PER_CM, 4.5 * POINTS_PER_CM)
EQUATION_NUMBER_WIDTH = 50
KEEP_NEXT = tag("keepNext")


class BodyWriter:
    def __init__(self, runs: RunWriter, layout: Layout, words: dict[str, Any]) -> None:
        self.runs, self.layout, self.words = runs, layout, words
        self.width = layout.text_width * POINTS_PER_CM
        # One for each list, so that each counts from its own start.
        self.numberings: list[str] = []

    def block(self, element: Element, style: str = "BodyText") -> list[str]:
        match element.tag, element.get("class"):
            case "p", kind:
                keep = KEEP_NEXT if kind == "run-in" else ""
                written = self.runs.write(element)
                return [
                    paragraph(written, "Continued" if kind else style, keep + _room_above(element))
                ]
            case "h2" | "h3" | "h4" | "h5", _:
                return [self._heading(element)]
            case "ol", _:
                return self._list(element, 0)
            case "pre", kind:
                code = element.find("code")
                written = self.runs.write(element if code is None else code)
                return [paragraph(written, "Output" if kind else "Code")]
            case "figure", _:
                return self._figure(element)
            case "div", "equation":
                return [self._equation(element)]
            case "div", "signatures":
                return [self._signatures(element)]
            case "section", _:
                entries = ((li, self.runs.write(li)) for li in element.iter("li"))
                return [
                    paragraph(self.runs.bookmarked(*entry), "Bibliography") for entry in entries
                ]
            case "hr", _:
                line = tag("pBdr", tag("bottom", val="single", sz=4, space=1, color="auto"))
                return [paragraph("", "Normal", line)]
        inner = "Quote" if element.tag == "blockquote" else style
        if not any(child.tag in BLOCK_TAGS for child in element):
            return [paragraph(self.runs.write(element), inner)]
        return [written for child in element for written in self.block(child, inner)]

    def _heading(self, element: Element) -> str:
        level = int(element.tag[1]) - 1
        number, numbering = heading_number(element, self.words)
        if number:
            element.text = element.text.removeprefix(f"{number} ")
        # The heading styles carry the chapters' numbering.
        own = "" if numbering == CHAPTERS else numbered_as(numbering, 0)
        start = chapter_number(number) if " " in number and level == 1 else ""
        written = self.runs.bookmarked(element, start + self.runs.write(element))
        return paragraph(written, f"Heading{level}", own)

    def _list(self, element: Element, level: int) -> list[str]:
        number, level = UNNUMBERED + len(self.numberings) + 1, min(level, 8)
        own = list_level(level, pattern) if (pattern := element.get("data-numbering")) else ""
        start = value("startOverride", element.get("start", 1))
        restart = tag("lvlOverride", start + own, ilvl=level)
        self.numberings.append(tag("num", value("abstractNumId", 0) + restart, numId=number))
        numbered = numbered_as(number, level)
        indented, written = tag("ind", left=twips(LIST_INDENT * (level + 1))), []
        for item in element:
            parts = list(item) if any(child.tag in BLOCK_TAGS for child in item) else [item]
            for at, part in enumerate(parts):
                if part.tag in ("p", "li"):
                    place = indented if at else numbered
                    written.append(paragraph(self.runs.write(part), "ListParagraph", place))
                else:
                    written += self._list(part, level + 1) if part.tag == "ol" else self.block(part)
        return written

    def _caption(self, figure: Element, properties: str) -> str:
        caption = figure.find("figcaption")
        found = re.match(r"(\w+)\s(\S+)", caption.text)
        assert found
        name, number = found.groups()
        caption.text = caption.text[found.end() :]
        label = self.runs.bookmarked(figure, run(f"{name}\xa0") + counted(name, number))
        return paragraph(label + self.runs.write(caption), "Caption", properties)

    def _figure(self, figure: Element) -> list[str]:
        tables = figure.findall("div/table")
        if not tables:
            pictures = "".join(
                self.runs.picture(img, self.runs.room) for img in figure.findall("p/img")
            )
            return [paragraph(pictures, "Figure"), self._caption(figure, "")]
        written = [self._caption(figure, KEEP_NEXT)]
        for at, table in enumerate(tables):
            if at:
                written.append(paragraph(run(self.words["continued"], LOOKS["em"]["i"]), "Figure"))
            written.append(self._table(table))
        return written

    def _table(self, table: Element) -> str:
        widths = [float(width) for width in table.get("data-widths").split()]
        lines, rows = list(table.iter("tr")), []
        size = float(table.get("data-size"))
        is_reduced = size < TEXT_SCALE * self.layout.font_size - 0.1
        look = {"sz": value("sz", int(2 * size))} if is_reduced else {}
        shaded = tag("shd", val="clear", color="auto", fill="EEEEEE") + value("vAlign", "center")
        for at, line in enumerate(lines):
            stays = at == 0 or at + 1 < len(lines) <= FEWEST_ROWS_TO_BREAK
            cells = [
                paragraph(
                    self.runs.write(cell, look if at else look | LOOKS["strong"]),
                    "TableText",
                    KEEP_NEXT * stays + value("jc", cell.get("class")),
                )
                for cell in line
            ]
            rows.append(ooxml.row(cells, widths, "" if at else shaded, is_header=not at))
        return ooxml.table(rows, widths, "TableGrid")

    def _equation(self, element: Element) -> str:
        """In a cell of its own: beside its number in one paragraph, Word would shrink it."""
        widths = [self.width - EQUATION_NUMBER_WIDTH, EQUATION_NUMBER_WIDTH]
        opening, count, closing = re.split(r"(\w[\w.]*)", element[-1].text_content(), maxsplit=1)
        number = run(opening) + counted(self.words["equation"], count) + run(closing)
        cells = [
            paragraph(f"<m:oMathPara>{equation(element.find('math'))}</m:oMathPara>", "Equation"),
            paragraph(self.runs.bookmarked(element, number), "Equation", value("jc", "right")),
        ]
        return ooxml.table(
            [ooxml.row(cells, widths, value("vAlign", "center"))], widths, "TableNormal"
        )

    def _signatures(self, element: Element) -> str:
        line = paragraph(
            run("_" * int(self.width / self.layout.font_size * 0.75)),
            "Cover",
            tag("spacing", before=twips(50), after=0),
        )
        cells = []
        for role, *below in element:
            above = paragraph(self.runs.write(role), "Cover", tag("spacing", before=twips(24)))
            cells.append(
                above + line + "".join(paragraph(self.runs.write(p), "Cover") for p in below)
            )
        empty, widths = paragraph("", "Cover"), [self.width / 2] * 2
        cells = [empty, *cells] if len(cells) == 1 else [*cells, empty]
        rows = [
            ooxml.row(list(pair), widths) for pair in zip(cells[::2], cells[1::2], strict=False)
        ]
        return ooxml.table(rows, widths, "TableNormal")

    def cover(self, header: Element) -> list[str]:
        size, height = self.layout.font_size, self.layout.text_height * POINTS_PER_CM
        # Lines are estimated generously: too little air is better than a second page.
        lines = sum(
            len(p.text_content()) // 45 + 1 + len(p.findall("br")) for p in header.iter("p")
        )
        logo = LOGO_ROOM[1] if header.find(".//img") is not None else 0
        spare = max(height - logo - lines * (1.5 * size + 2) - 20, 0)
        gap, written = spare / (len(header) - 1 if len(header) > 2 else 3), []
        for group_at, group in enumerate(header):
            look = {} if group_at else {"sz": value("sz", round(2 * (size + 2)))}
            for at, line in enumerate(group):
                apart = not at and (group_at or len(header) == 1)
                image = line.find("img")
                inside = (
                    self.runs.write(line, look)
                    if image is None
                    else self.runs.picture(image, LOGO_ROOM, True)
                )
                written.append(
                    paragraph(inside, "Cover", tag("spacing", before=twips(gap)) if apart else "")
                )
        return written


def _room_above(element: Element) -> str:
    """A Word table has no space of its own below it."""
    before = element.getprevious()
    return (
        tag("spacing", before=twips(12))
        if before is not None and before.find("div/table") is not None
        else ""
    )
