"""A few lines of Markdown as a one-chapter report, without running any notebook."""

import io
from functools import cached_property

import docx
from helpers import squeezed
from lxml import html
from pypdf import PdfReader

from laprak.report import typst_code as code
from laprak.report.assets import Assets
from laprak.report.block import Block
from laprak.report.block_markup import Converter
from laprak.report.document import Document
from laprak.report.html_page import html_page
from laprak.report.templates import Templates
from laprak.report.typeset import Typesetter
from laprak.report.word.writer import write_word
from laprak.settings import Settings
from laprak.workspace.origin import Origin
from laprak.workspace.resolver import Workspace


class Excerpt:
    def __init__(self, folder, markdown, bibliography="", **layout):
        self.settings = Settings.model_validate({"layout": layout})
        self.templates = Templates(Workspace(folder), [])
        assets, origin = Assets(), Origin("teks.md", markdown)
        for one in (self.templates.origin("references.bib"), Origin("pustaka.bib", bibliography)):
            assets.add_bibliography(one)
        start = ("#cover((([Sampul],),))", "#contents()", "#show: main-matter")
        blocks = [Block(line, origin) for line in (*start, '#show: chapter.with(1, [#"ISI"])')]
        blocks += Converter(assets, self.settings.layout).convert(markdown, origin, "Keluaran", 2)
        blocks.append(Block(code.call("references", list(assets.bibliographies)), origin))
        document = Document("Judul", blocks, assets, {}, [], False)
        self.typesetter = Typesetter(document, self.templates, self.settings)
        self.typesetter.write_to(folder)

    @cached_property
    def _typeset(self):
        return self.typesetter.compile("html")

    @cached_property
    def html(self):
        return html_page(self._typeset, self.templates, self.settings.layout)

    @cached_property
    def page(self):
        return html.document_fromstring(self.html, html.HTMLParser(encoding="utf-8"))

    @cached_property
    def pdf(self):
        return PdfReader(io.BytesIO(self.typesetter.compile("pdf")))

    @cached_property
    def chapter_pages(self):
        """The lines of each page of the chapter, without its page number."""
        first, end = (self.pdf.get_destination_page_number(m) for m in self._chapter_marks)
        return [
            [line for line in page.extract_text().splitlines() if not line.strip().isdigit()]
            for page in self.pdf.pages[first:end]
        ]

    @property
    def _chapter_marks(self):
        return [mark for mark in self.pdf.outline if isinstance(mark, dict)][-2:]

    @cached_property
    def docx(self):
        numbers = self.typesetter.page_numbers
        return write_word(self._typeset, numbers, self.settings, self.templates.words, False)

    @cached_property
    def word(self):
        return docx.Document(io.BytesIO(self.docx))

    @property
    def texts(self):
        """All the text of the HTML, the PDF and the Word file."""
        paragraphs = ("".join(p.xpath(".//w:t/text()")) for p in self.word.element.xpath("//w:p"))
        in_pdf = " ".join(page.extract_text() for page in self.pdf.pages)
        return map(squeezed, (self.page.body.text_content(), in_pdf, " ".join(paragraphs)))
