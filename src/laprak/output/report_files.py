"""Makes every file of the report, reusing from the cache those whose sources are unchanged."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any

from laprak.choices import base_of, methods_of
from laprak.common.hashing import hash_bytes
from laprak.common.spreadsheet_text import csv_text
from laprak.errors import InputError
from laprak.execution.cache import Cache
from laprak.execution.plan import Step
from laprak.execution.runner import Finished
from laprak.report import notebook_page, r_script
from laprak.report.document import Assembler, Document, templates_needed
from laprak.report.html_page import html_page
from laprak.report.template_values import Provenance, template_values
from laprak.report.templates import Templates
from laprak.report.typeset import Typesetter, fonts, warm_up
from laprak.results.base import Table as ShownTable
from laprak.run.outcome import Outcome
from laprak.run.sections import Picture, section_tag
from laprak.run.table import FOR_R, Table
from laprak.settings import Settings
from laprak.workspace.notebook_file import notebook_json
from laprak.workspace.resolver import Workspace

Show = Callable[[bytes], object]


class ReportFiles:
    """Its helper thread works ahead, on the core that the kernel leaves free."""

    def __init__(
        self, workspace: Workspace, settings: Settings, cache: Cache, helper: ThreadPoolExecutor
    ) -> None:
        self.settings, self.cache, self.helper = settings, cache, helper
        base = base_of(settings.analysis)
        self.templates = Templates(
            workspace, [*methods_of(settings.analysis), *filter(None, [base])], cache
        )
        self._notebooks: dict[str, bytes] = {}
        self._pages: dict[str, Future[bytes]] = {}
        self._ahead: list[Future[Any]] = [helper.submit(fonts)]

    def work_ahead(self, steps: Sequence[Step]) -> None:
        """Worth it while a kernel is busy."""
        tagged = (section_tag(cell) for step in steps for cell in step.cells)
        names = []
        # A student's notebook may yet bring a section that the outline names.
        with suppress(InputError):
            names = templates_needed(
                self.templates, self.settings, list(dict.fromkeys(filter(None, tagged)))
            )
        listings = {source for step in steps for source, _ in step.code}
        self._ahead += [
            self.helper.submit(self.templates.compile_ahead, names),
            self.helper.submit(warm_up, listings),
            self.helper.submit(notebook_page.exporter),
        ]

    def add_notebook(self, done: Finished) -> None:
        name, content = done.step.name, notebook_json(done.executed)
        style = self.templates.origin("notebook.css").text
        self._notebooks[f"notebooks/{name}.ipynb"] = content
        self._pages[f"notebooks/{name}.html"] = self.helper.submit(
            notebook_page.notebook_page, done.executed, name, style, self.cache.memo
        )

    def make(
        self, outcome: Outcome, table: Table, provenance: Provenance, show: Show = len
    ) -> tuple[dict[str, bytes], Document]:
        settings, files = self.settings, dict(self._notebooks)
        if for_r := table.content(FOR_R):
            template = self.templates.origin(r_script.SCRIPT)
            script = r_script.r_script(template, table.summary, table.levels, settings.analysis)
            files |= {r_script.SCRIPT: script.encode(), r_script.DATA: for_r}
            provenance = replace(provenance, r_script=script)
        values = template_values(outcome.results, settings, outcome.sections, provenance)
        for job in self._ahead:
            job.result()
        document = Assembler(self.templates, settings, outcome.sections, values).assemble()
        files |= self._formats(document, show) | _exports(outcome, document)
        return files | {name: page.result() for name, page in self._pages.items()}, document

    def _formats(self, document: Document, show: Show) -> dict[str, bytes]:
        settings, memo = self.settings, self.cache.memo
        formats = settings.output.formats
        typesetter = Typesetter(document, self.templates, settings)
        typesetter.write_to(self.cache.scratch())
        key = {name: hash_bytes(content) for name, content in typesetter.files.items()}
        files = {}
        # Typst releases the interpreter, so the formats are made side by side.
        with ThreadPoolExecutor(1) as beside:
            pdf = "pdf" in formats and beside.submit(
                memo, ("pdf", key), lambda: typesetter.compile("pdf")
            )
            if "html" in formats or "docx" in formats:
                html = memo(("html", key), lambda: typesetter.compile("html"))
            if "html" in formats:
                files["laporan.html"] = html_page(html, self.templates, settings.layout)
                show(files["laporan.html"])
            if "docx" in formats:
                files["laporan.docx"] = memo(
                    ("docx", key), lambda: self._word(html, typesetter, pdf)
                )
            if pdf:
                files["laporan.pdf"] = pdf.result()
        return files

    def _word(self, html: bytes, typesetter: Typesetter, pdf: Any) -> bytes:
        from laprak.report.word.writer import write_word

        def page_numbers() -> list[str]:
            # After the PDF, Typst has the page layout at hand.
            if pdf:
                pdf.result()
            return typesetter.page_numbers()

        return write_word(
            html, page_numbers, self.settings, self.templates.words, typesetter.document.is_lettered
        )


def _exports(outcome: Outcome, document: Document) -> dict[str, bytes]:
    files = {f"figures/{name}.svg": drawing for name, drawing in document.diagrams.items()}
    for item in (item for section in outcome.sections for item in section.shown):
        if isinstance(item.content, Picture):
            files[f"figures/{item.name}.{item.content.suffix}"] = item.content.content
    return files | table_files(outcome.results.tables)


def table_files(tables: Mapping[str, ShownTable]) -> dict[str, bytes]:
    # The byte order mark tells Excel that this is UTF-8.
    return {
        f"tables/{name}.csv": csv_text([table.columns, *table.rows]).encode("utf-8-sig")
        for name, table in tables.items()
    }
