"""Jupyter's Markdown, with Pandoc's citations, cross-references and labels."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

KEY = r"\w(?:[\w:.+-]*\w)?"
CITATIONS = re.compile(rf"\[@{KEY}(?:,[^;\]@]+)?(?:;\s*@{KEY}(?:,[^;\]@]+)?)*\](?!\()")
MENTION = re.compile(rf"(?<![\w@/])@({KEY})")
LABEL = re.compile(r"\s*\{#([\w-]+)\}\s*$")
CROSS_REFERENCE = ("fig-", "tbl-", "eq-", "sec-")


def _citation_rule(state: StateInline, silent: bool) -> bool:
    for kind, pattern in (("citations", CITATIONS), ("mention", MENTION)):
        # While markdown-it looks ahead for a link's end, a bracket must stay a bracket.
        if not silent and (found := pattern.match(state.src, state.pos, state.posMax)):
            state.push(kind, "", 0).content = found[0]
            state.pos = found.end()
            return True
    return False


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    parser.use(dollarmath_plugin, allow_digits=False, double_inline=True).use(amsmath_plugin)
    parser.inline.ruler.before("link", "citation", _citation_rule)
    return parser


def parse(markdown: str) -> list[SyntaxTreeNode]:
    # dollarmath writes an equation's label in parentheses, and needs it to start a block.
    markdown = re.sub(r"\$\$[ \t]*\{#([\w-]+)\}", r"$$ (\1)", markdown)
    markdown = re.sub(
        r"^(\$\$(?:(?!\$\$).)+\$\$ \([\w-]+\))[ \t]*$", r"\n\1\n", markdown, flags=re.M | re.S
    )
    return SyntaxTreeNode(_parser().parse(markdown)).children
