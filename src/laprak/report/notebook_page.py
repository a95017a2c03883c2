"""An executed notebook as a page that any browser opens offline."""

from functools import cache
from html import escape
from typing import Any


@cache
def exporter() -> Any:
    from nbconvert.exporters.html import HTMLExporter

    # The full templates fetch scripts from the network.
    made = HTMLExporter(template_name="basic", exclude_anchor_links=True)
    made.template  # noqa: B018 (compiles it)
    return made


def notebook_page(notebook: dict[str, Any], name: str, style: str) -> bytes:
    import nbformat
    from pygments.formatters import HtmlFormatter

    body, _ = exporter().from_notebook_node(nbformat.from_dict(notebook))
    colours = HtmlFormatter().get_style_defs(".highlight")
    return (
        '<!DOCTYPE html><html lang="id"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(name)}</title><style>{colours}\n{style}</style></head><body>{body}</body></html>"
    ).encode()
