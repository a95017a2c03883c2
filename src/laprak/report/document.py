"""Puts the report together: outline, templates, notebook cells and the student's own words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from laprak.errors import InputError
from laprak.report import typst_code as code
from laprak.report.assets import Assets
from laprak.report.block import Block
from laprak.report.block_markup import RULE, Converter
from laprak.report.cell_printer import CellPrinter, listing
from laprak.report.inline_markup import InlineWriter
from laprak.report.outline import (
    MODEL,
    RESULTS_FOLDER,
    THEORY,
    read_outline,
    stock_sections,
    template_of,
)
from laprak.report.own_words import find_own_words
from laprak.report.references import Part, faults, resolve
from laprak.report.selection import Selection, as_printed
from laprak.report.template_values import ABOUT_A_METHOD, MethodView, with_phrases
from laprak.report.templates import Templates
from laprak.run.sections import HEADING, Section
from laprak.settings import Chapter, Settings
from laprak.workspace.origin import Origin
from laprak.workspace.packaged import OWN_WORDS, SETTINGS_FILE

OUTLINE = Origin("kerangka.toml")


@dataclass(frozen=True)
class Document:
    title: str
    blocks: list[Block]
    assets: Assets
    diagrams: dict[str, bytes]
    # Own words for, and names of, sections that this report does not have.
    unused_files: list[str]
    # Lettered sections that run on, in place of chapters.
    is_lettered: bool


class Assembler:
    def __init__(
        self,
        templates: Templates,
        settings: Settings,
        sections: Sequence[Section],
        values: dict[str, Any],
    ) -> None:
        self.templates, self.settings, self.words = templates, settings, templates.words
        self.results = {section.id: section for section in sections}
        self.outline = read_outline(templates, settings, templates.methods, list(self.results))
        self.is_lettered = self.outline.numbering == "letters"
        self.assets = _with_bibliographies(templates)
        self.converter = Converter(self.assets, settings.layout)
        known = {*self.outline.sections, *self.results, *stock_sections()}
        self.own = find_own_words(
            templates.workspace, known.difference(self.outline.appendix.fixed)
        )
        self.diagrams: dict[str, bytes] = {}
        self._held_back: list[Block] = []
        self._faults: list[InputError] = []
        self.printed: list[str] = []
        self.written_by_author: list[dict[str, Any]] = []
        self.values = with_phrases(templates, values | self._about_the_report(values))

    def _about_the_report(self, values: dict[str, Any]) -> dict[str, Any]:
        names = self.outline.sections
        shown = (
            item for name in names if name in self.results for item in self.results[name].shown
        )
        labels = {item.name for item in shown if as_printed(item, self._selection(values))}
        return {
            "has": labels.__contains__,
            "includes": names.__contains__,
            "follows": self.printed.__contains__,
            "chapters": self.outline.chapter,
            "lettered": self.is_lettered,
            "own_sections": [name for name in values["own_sections"] if name in names],
            "diagram": self._diagram,
            "logo": self._logo,
            "signatures": self._signatures,
            "listing": lambda text, language: self._embed(code.call("listing", text, language)),
            "if_cited": self._if_cited,
            "all_code": self._all_code,
            "written_by_author": self.written_by_author,
        }

    def _selection(self, values: dict[str, Any]) -> Selection:
        return Selection(values["best"].variant, values["short"], len(values["methods"]))

    def assemble(self) -> Document:
        front, appendix = self.outline.front, self.outline.appendix
        parts = [self._cover(), *self._sections(front, level=1)]
        parts.append(_plain(*["#contents()"] * (not self.is_lettered), "#show: main-matter"))
        parts.append(_plain(*["#show: lettered"] * self.is_lettered))
        for number, chapter in enumerate(self.outline.chapter, start=1):
            parts += self._chapter(number, chapter)
        references = _plain(code.call("references", list(self.assets.bibliographies)))
        parts.append(references)
        if self.is_lettered:
            parts += [_plain("#set heading(numbering: none)"), *self._sections(appendix, level=1)]
        elif appendix.sections:
            parts.append(_plain(f"#show: appendix.with({code.content(code.text(appendix.title))})"))
            parts += self._sections(appendix)
        if not any("#cite(" in block.typst for part in parts for block in part.blocks):
            references.blocks.clear()
        blocks = resolve(parts, self.words["formulas"])
        # A section that failed has defined no label, so what cites one is not to blame.
        cited = faults(
            [b for b in blocks if not (self._faults and b.origin.is_stock and not b.labels)]
        )
        if found := dict.fromkeys(
            map(str, (*self.own.faults, *self._faults, *self.assets.faults, *cited))
        ):
            raise InputError("\n".join(found))
        heading = self.settings.cover.title or Markup(self.values["default_title"]()).unescape()
        unused = self.own.unused(self.printed)
        named = (name for chapter in self.settings.chapter for name in chapter.sections)
        absent = set(named) - {*self.printed, THEORY, MODEL}
        unused += [f"The name {name!r} in {SETTINGS_FILE}" for name in sorted(absent)]
        return Document(heading, blocks, self.assets, self.diagrams, unused, self.is_lettered)

    def _chapter(self, number: int, chapter: Chapter) -> list[Part]:
        title, parts = code.content(code.text(chapter.title)), self._sections(chapter)
        if not self.is_lettered:
            return [_plain(f"#show: chapter.with({number}, {title})"), *parts]
        heading = code.call("heading", title, level=1)
        if len(parts) != 1:
            return [_plain(heading), *parts]
        # A chapter's only section needs no heading of its own.
        first, *rest = parts[0].blocks
        heading = code.labelled(heading, first.labels[0])
        return [Part([replace(first, typst=heading, heading=1), *rest], parts[0].displaced)]

    def _sections(self, chapter: Chapter, level: int = 2) -> list[Part]:
        parts = []
        for name in chapter.sections:
            try:
                if name in self.results:
                    parts.append(self._notebook_section(chapter, self.results[name]))
                elif part := self._section(chapter, name, level):
                    parts.append(part)
            except InputError as error:
                self._faults.append(error)
        return parts

    def _cover(self) -> Part:
        name, groups = "depan/sampul.md", [list[str]()]
        origin = self.templates.origin(name)
        blocks = self.converter.convert(self.templates.render(name, self.values), origin, "")
        for block in blocks:
            if block.typst == RULE:
                groups.append([])
            else:
                groups[-1].append(code.content(block.typst))
        risks = tuple(risk for block in blocks for risk in block.risks)
        cover = code.call("cover", [group for group in groups if group])
        return Part([Block(cover, Origin(SETTINGS_FILE), risks=risks)])

    def _values_for(self, name: str) -> dict[str, Any]:
        """A method's own sections also get what is known of that method."""
        views: list[MethodView] = self.values["methods"] + self.values["bases"]
        own = (view for view in views if name in (*view.about.theory, f"model_{view.name}"))
        return self.values | next((view.values for view in own), {})

    def _section(self, chapter: Chapter, name: str, level: int) -> Part | None:
        if not (template := template_of(name, chapter, self.templates)):
            return self._authors_section(chapter, name, level)
        origin = self.templates.origin(template)
        markdown = self.templates.render(template, self._values_for(name))
        if not markdown.strip():
            return None
        heading = HEADING.match(markdown)
        if not heading:
            raise origin.error(
                "", "a section's template must begin with its heading, as in ## Judul."
            )
        caption = self.words["default_caption"].format(section=heading[1].replace("*", ""))
        body = self.converter.convert(markdown[heading.end() :], origin, caption)
        title = chapter.titles.get(name, heading[1])
        return self._with_own_words(name, title, origin, body, level, caption)

    def _authors_section(self, chapter: Chapter, name: str, level: int) -> Part | None:
        if name not in self.own.replacing or name in stock_sections():
            return None
        title = chapter.titles.get(name, name.replace("_", " ").capitalize())
        caption = self.words["default_caption"].format(section=title)
        return self._with_own_words(name, title, OUTLINE, [], level, caption)

    def _notebook_section(self, chapter: Chapter, section: Section) -> Part:
        cells = CellPrinter(section, self.converter, self.words, self._selection(self.values))
        names = (f"{folder}/{section.id}.md" for folder in (chapter.folder, RESULTS_FOLDER))
        template, body = next(filter(self.templates.exists, names), None), list[Block]()
        if template and section.id not in self.own.replacing:
            values = self._values_for(section.id) | {"cells": cells}
            markdown, origin = (
                self.templates.render(template, values),
                self.templates.origin(template),
            )
            body = self.converter.convert(markdown, origin, cells.default_caption)
        title = chapter.titles.get(section.id, section.title)
        return self._with_own_words(
            section.id, title, section.origin, body, 2, cells.default_caption, cells
        )

    def _with_own_words(
        self,
        name: str,
        title: str,
        origin: Origin,
        body: list[Block],
        level: int,
        caption: str,
        cells: CellPrinter | None = None,
    ) -> Part:
        values, displaced = self._values_for(name) | ({"cells": cells} if cells else {}), []
        if replacement := self.own.replacing.get(name):
            own = self.templates.origin(replacement)
            displaced = [block for block in body if block.labels]
            # The notebook's cells stay, and come first unless the author places them.
            body = cells.take() if cells and "cells(" not in own.text else []
            markdown = self.templates.render(replacement, values)
            if (heading := HEADING.match(markdown)) and not heading[0].lstrip().startswith("###"):
                # The report numbers its headings itself.
                title, origin = re.sub(r"^\d+(\.\d+)+\.?\s+", "", heading[1]), own
                markdown = markdown[heading.end() :]
            body += self.converter.convert(markdown, own, caption)
        if cells:
            body += cells.take()
            displaced += cells.held_back
        if extension := self.own.extending.get(name):
            markdown = self.templates.render(extension, values)
            body += self.converter.convert(markdown, self.templates.origin(extension), caption)
        displaced, self._held_back = displaced + self._held_back, []
        if replacement or extension:
            self.written_by_author.append({"title": Markup(title), "whole": bool(replacement)})
        self.printed.append(name)
        words = code.content(self.converter.inline(title, origin))
        markup = code.labelled(code.call("heading", words, level=level), f"sec-{name}")
        return Part([Block(markup, origin, (f"sec-{name}",), heading=level), *body], displaced)

    def _embed(self, markup: str, **more: Any) -> Markup:
        return Markup(self.converter.embed([Block(markup, OUTLINE, **more)]))

    def _if_cited(self, caller: Callable[[], str]) -> str:
        """A table that is printed only if some text refers to it."""
        self._held_back += self.converter.convert(caller(), OUTLINE, "")
        return ""

    def _diagram(self, name: str, caption: str, label: str, **values: Any) -> Markup:
        drawing = (
            self.templates.render(f"diagram/{name}.svg", self.values | values).strip().encode()
        )
        self.diagrams[label] = drawing
        picture = code.call("picture", self.assets.add_image(drawing), caption.replace("*", ""))
        words = code.content(self.converter.inline(caption, OUTLINE))
        figure = code.call("picture-figure", code.content(picture), words)
        return self._embed(code.labelled(figure, label), labels=(label,))

    def _logo(self) -> Markup:
        origin = Origin(f"{SETTINGS_FILE}, cover.logo", folders=(self.templates.workspace,))
        writer = InlineWriter(origin, self.assets)
        picture = writer.image(self.settings.cover.logo, self.words["logo"])
        markup = picture.replace("#picture(", "#logo(", 1)
        return self._embed(markup, risks=tuple(writer.risks))

    def _signatures(self, people: Sequence[Sequence[str]]) -> Markup:
        """Each person is the line above the signature, then the lines below it."""
        lines = [[code.content(code.text(line)) for line in person if line] for person in people]
        return self._embed(code.call("signatures", lines))

    def _all_code(self) -> Markup:
        blocks = []
        for section in self.results.values():
            if listings := [listing(item) for item in section.shown if item.kind == "code"]:
                title = code.content(self.converter.inline(section.title, section.origin))
                blocks += [Block(code.call("run-in", title), section.origin), *listings]
        return Markup(self.converter.embed(blocks))


def templates_needed(templates: Templates, settings: Settings, results: Sequence[str]) -> list[str]:
    outline = read_outline(templates, settings, templates.methods, results)
    sections = (
        f"{RESULTS_FOLDER}/{name}.md" if name in results else template_of(name, part, templates)
        for part in outline.parts
        for name in part.sections
    )
    diagrams = (f"diagram/{name}.svg" for name in ("alir", "pohon", "konfusi"))
    own = (f"{method.path}/{ABOUT_A_METHOD}" for method in templates.methods)
    return ["frasa.md", ABOUT_A_METHOD, *own, "depan/sampul.md", *filter(None, sections), *diagrams]


def _plain(*markup: str) -> Part:
    return Part([Block(line, OUTLINE) for line in markup])


def _with_bibliographies(templates: Templates) -> Assets:
    assets, workspace = Assets(), templates.workspace
    own: list[Path] = sorted((workspace / OWN_WORDS).glob("*.bib"))
    if (workspace / SETTINGS_FILE).is_file() or (workspace / OWN_WORDS).is_dir():
        own += sorted(workspace.glob("*.bib"))
    for name in (
        "references.bib",
        *(f"./{path.relative_to(workspace).as_posix()}" for path in own),
    ):
        assets.add_bibliography(templates.origin(name))
    return assets
