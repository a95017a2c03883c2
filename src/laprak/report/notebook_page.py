"""An executed notebook as a page that any browser opens offline."""

import re
from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt

Memo = Callable[[object, Callable[[], bytes]], bytes]

PROSE = "LAPRAK-PROSE-GOES-HERE"


@cache
def exporter() -> Any:
    from nbconvert.exporters.html import HTMLExporter

    # The full templates fetch scripts from the network.
    made = HTMLExporter(template_name="basic", default_preprocessors=[])
    made.template  # noqa: B018 (compiles it)
    return made


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("js-default")


def _export(notebook: dict[str, Any]) -> bytes:
    import nbformat
    from pygments.formatters import HtmlFormatter

    body, _ = exporter().from_notebook_node(nbformat.from_dict(notebook))
    return f"<style>{HtmlFormatter().get_style_defs('.highlight')}</style>{body}".encode()


def _prose(cell: dict[str, Any]) -> str:
    source = cell["source"]
    for name, by_type in cell.get("attachments", {}).items():
        for kind, content in by_type.items():
            source = source.replace(f"attachment:{name}", f"data:{kind};base64,{''.join(content)}")
    return _markdown().render(source)


def notebook_page(notebook: dict[str, Any], name: str, style: str, memo: Memo) -> bytes:
    """Prose is filled in afterwards: loading nbconvert would double a rebuild's time."""
    gap = {"cell_type": "raw", "metadata": {"raw_mimetype": "text/html"}, "source": PROSE}
    cells = notebook["cells"]
    frame = notebook | {
        "cells": [gap | {"id": c["id"]} if c["cell_type"] == "markdown" else c for c in cells]
    }
    prose = (_prose(cell) for cell in cells if cell["cell_type"] == "markdown")
    exported = memo(("notebook page", frame), lambda: _export(frame)).decode()
    return (
        '<!DOCTYPE html><html lang="id"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(name)}</title><style>{style}</style></head>"
        f"<body>{re.sub(PROSE, lambda _: next(prose, ''), exported)}</body></html>"
    ).encode()
