"""The inside of a Markdown paragraph as Typst."""

import re
from collections.abc import Sequence

from markdown_it.tree import SyntaxTreeNode

from laprak.errors import InputError, suggestion
from laprak.report import latex
from laprak.report import typst_code as code
from laprak.report.assets import Assets
from laprak.report.markdown_parser import CROSS_REFERENCE, KEY
from laprak.workspace.origin import Origin

STYLES = {"em": "emph", "strong": "strong", "s": "strike"}
HTML_STYLES = STYLES | {"b": "strong", "i": "emph", "u": "underline", "sub": "sub", "sup": "super"}
# Tags that only arrange or colour their text in Jupyter; the text is kept.
HTML_WRAPPERS = {"center", "div", "p", "span", "font"}


def plain_text(node: SyntaxTreeNode) -> str:
    if node.type == "softbreak":
        return " "
    if node.children or node.token is None:
        return "".join(map(plain_text, node.children))
    return node.content


class InlineWriter:
    """Also collects what the text refers to, and what only Typst can judge."""

    def __init__(self, origin: Origin, assets: Assets) -> None:
        self.origin, self.assets = origin, assets
        self.references: list[str] = []
        self.risks: list[tuple[str, str]] = []

    def write(self, nodes: Sequence[SyntaxTreeNode], longest: int = code.LONG_WORD) -> str:
        parts: list[str] = []
        open_tags: list[str] = []
        for node in nodes:
            if node.type == "text":
                parts.append(code.text(node.content, longest))
            elif node.type == "html_inline":
                parts.append(self._html(node.content, open_tags))
            else:
                parts.append(self._element(node))
        return "".join(parts) + "]" * len(open_tags)

    def _element(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "softbreak":
                return '#" "'
            case "hardbreak":
                return "#linebreak()"
            case "code_inline":
                return code.call("inline-code", node.content)
            case "math_inline" | "math_inline_double":
                return self.math(node.content, block=False)
            case "citations":
                cited = re.findall(rf"@({KEY})(?:,\s*([^;\]]+))?", node.content)
                return "".join(self._cite(key, supplement=page or None) for key, page in cited)
            case "mention":
                return self._mention(node.content[1:])
            case "link":
                inside, address = self.write(node.children), str(node.attrs["href"])
                is_outside = re.match(r"(https?|mailto):", address)
                return code.call("link", address, code.content(inside)) if is_outside else inside
            case "image":
                return self.image(str(node.attrs["src"]), plain_text(node))
        return code.call(STYLES[node.type], code.content(self.write(node.children)))

    def _html(self, tag: str, open_tags: list[str]) -> str:
        found = re.match(r"<(/?)(\w+)", tag)
        closes, name = (bool(found[1]), found[2].lower()) if found else (False, "")
        if tag.startswith("<!--") or name in HTML_WRAPPERS:
            return ""
        if name == "br":
            return "#linebreak()"
        if name == "img" and (source := re.search(r"""src=["']([^"']+)""", tag)):
            return self.image(source[1], "")
        if name in HTML_STYLES and not closes:
            open_tags.append(name)
            return f"#{HTML_STYLES[name]}["
        if open_tags[-1:] == [name]:
            open_tags.pop()
            return "]"
        return code.text(tag)

    def image(self, address: str, description: str) -> str:
        try:
            name = self.assets.load_image(address, self.origin)
        except InputError as fault:
            self.assets.faults.append(fault)
            return ""
        markup = code.call("picture", name, description or address.rpartition("/")[2][:80])
        self.risks.append((address, markup))
        return markup

    def math(self, source: str, block: bool) -> str:
        try:
            converted = latex.to_typst(source.strip())
        except ValueError as error:
            fault = self.origin.error(source, f"cannot typeset ${source.strip()}$: {error}.")
            self.assets.faults.append(fault)
            return ""
        markup = f"$ {converted} $" if block else f"${converted}$"
        self.risks.append((source, markup))
        return markup

    def _cite(self, key: str, **options: str | None) -> str:
        if key not in self.assets.citation_keys:
            hint = suggestion(key, self.assets.citation_keys)
            fault = self.origin.error(f"@{key}", f"@{key} is in no .bib file; {hint}")
            self.assets.faults.append(fault)
        return code.call("cite", code.Code(f"label({code.string(key)})"), **options)

    def _mention(self, key: str) -> str:
        if key.startswith(CROSS_REFERENCE):
            self.references.append(key)
            return code.reference(key)
        if self.origin.in_notebook and key not in self.assets.citation_keys:
            return code.text(f"@{key}")
        # Typst would merge this citation with one that follows it.
        return self._cite(key, form="prose") + "#end-citation"
