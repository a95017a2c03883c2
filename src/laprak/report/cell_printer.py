"""Prints a section's notebook cells, as far as its template asks at a time."""

import re
from typing import Any

from markupsafe import Markup

from laprak.report import typst_code as code
from laprak.report.block import Block
from laprak.report.block_markup import Converter
from laprak.report.selection import Selection, as_printed
from laprak.report.tables import grid_of, table_markup
from laprak.results.base import Table
from laprak.run.sections import Picture, Section, Shown, variant_heading

MOST_LINES = 60
# A labelled table is meant to be printed; any other may be a whole data frame, shown in passing.
MOST_ROWS, MOST_LABELLED_ROWS = 60, 320


class CellPrinter:
    def __init__(
        self, section: Section, converter: Converter, words: dict[str, Any], selection: Selection
    ) -> None:
        self.section, self.converter, self.words = section, converter, words
        self.selection = selection
        # Printed only if some text refers to them.
        self.held_back: list[Block] = []
        self._waiting = list(section.cells)
        title = re.sub(r"[*_`]", "", section.title)
        self.default_caption = words["default_caption"].format(section=title)

    def __call__(self, through: str | None = None) -> Markup:
        """The cells not yet printed: all, or up to the one with this label."""
        return Markup(self.converter.embed(self.take(through)))

    def take(self, through: str | None = None) -> list[Block]:
        labels = [cell.label for cell in self._waiting]
        count = (
            len(labels)
            if through is None
            else labels.index(through) + 1
            if through in labels
            else 0
        )
        cells, self._waiting = self._waiting[:count], self._waiting[count:]
        blocks = []
        for item in (item for cell in cells for item in cell.shown):
            if printed := as_printed(item, self.selection):
                blocks += self._blocks(printed)
            elif item.name:
                self.held_back += self._blocks(item)
        return blocks

    def _blocks(self, item: Shown) -> list[Block]:
        content, origin = item.content, item.origin
        if isinstance(content, Table):
            return self._table(item, content)
        if isinstance(content, Picture):
            description = re.sub(r"[*`]", "", item.caption) or self.default_caption
            picture = code.call(
                "picture", self.converter.assets.add_image(content.content), description
            )
            figure = code.call(
                "picture-figure", code.content(picture), code.content(self._caption(item))
            )
            return [Block(code.labelled(figure, item.name), origin, (item.name,))]
        if item.kind == "markdown":
            return self.converter.convert(content, origin, self.default_caption)
        if item.kind == "code":
            return [listing(item)] if self.converter.layout.code == "body" else []
        lines = content.strip("\n").splitlines()
        if len(lines) > MOST_LINES:
            lines[MOST_LINES:] = [self.words["more_lines"].format(count=len(lines) - MOST_LINES)]
        return [Block(code.call("printout", "\n".join(lines)), origin)] if lines else []

    def _caption(self, item: Shown) -> str:
        caption = code.text(self.default_caption)
        if item.caption:
            caption = self.converter.inline(item.caption, item.origin)
        return caption + (
            "" if item.variant is None else code.text(f", {variant_heading(item.variant)}")
        )

    def _table(self, item: Shown, table: Table) -> list[Block]:
        most = MOST_LABELLED_ROWS if item.is_labelled else MOST_ROWS
        caption = self._caption(item)
        if table.total_rows > most:
            caption += code.text(
                self.words["first_rows"].format(shown=most, total=table.total_rows)
            )
        grid = grid_of(table, self.words["undefined" if item.is_labelled else "empty_cell"], most)
        markup = table_markup(grid, caption, item.name, self.converter.layout)
        return [Block(markup, item.origin, (item.name,))]


def listing(item: Shown) -> Block:
    return Block(code.call("listing", item.content, "python"), item.origin)
