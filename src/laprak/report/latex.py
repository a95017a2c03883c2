"""LaTeX math as Typst math, by way of MathML. Whatever the author typed stays a symbol or text."""

import html
import re
from functools import cache
from xml.etree.ElementTree import Element

from laprak.report import typst_code as code

MATRIX_FENCES = {"p": "()", "b": "[]", "B": (r"\{", r"\}"), "v": "||", "V": (r"\|", r"\|")}
# An operator's name may hold only letters, so these stand for a space in it.
GAP = "WordGap"
# Each pair mends something that Jupyter accepts and latex2mathml does not.
REWRITES = (
    (r"(\d+)\{,\}(\d+)", r"\\text{\1,\2}"),
    (r"\\(tag\*?|label)\{[^}]*\}|\\(nonumber|notag|limits|nolimits)(?![a-zA-Z])", ""),
    (r"\\[bB]igg?[lrm]?(?![a-zA-Z])", ""),
    (r"\\(begin|end)\{(equation|displaymath|align|aligned|gather|gathered)\*?\}", " "),
    (r"\\(begin|end)\{(split|eqnarray|multline)\*?\}", " "),
    (r"\\(textrm|textit|textbf|mbox)\{", r"\\text{"),
    (r"\\mathrm\{(\w)\}", r"\\text{\1}"),
    (r"\\bm(?![a-zA-Z])", r"\\boldsymbol"),
    (r"\\(arg|deg|dim|hom|ker|Pr)(?![a-zA-Z])", r"\\operatorname{\1}"),
    (r"\\operatorname\*?\{([^}]*)\}", lambda m: r"\operatorname{" + m[1].replace(r"\,", GAP) + "}"),
    (r"\\\\\[[\d.]+[a-z]{2}\]", r"\\\\"),
    (r"(\\text\{[^{}]*)\\text\{([^{}]*)\}", r"\1\2"),
    (r"(?<!\\)%", r"\\%"),
    (r"\\not\s*=", r"\\neq "),
    (r"\\not\s*\\in(?![a-zA-Z])", r"\\notin"),
    (r"\\begin\{([pbBvV])matrix\}", lambda m: rf"\left{MATRIX_FENCES[m[1]][0]}\begin{{matrix}}"),
    (r"\\end\{([pbBvV])matrix\}", lambda m: rf"\end{{matrix}}\right{MATRIX_FENCES[m[1]][1]}"),
)
OVER = {"^": "hat", "¯": "macron", "―": "overline", "~": "tilde", "→": "arrow", "˙": "dot"}
OVER |= {"¨": "dot.double", "⏞": "overbrace", "ˇ": "caron", "˘": "breve"}
MARKS = {"mover": OVER, "munder": {"―": "underline", "⏟": "underbrace"}}
SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t"}
SCRIPTS |= {"munderover": "bt"}
STYLES = {"normal": "upright({})", "bold": "bold(upright({}))", "bold-italic": "bold({})"}
STYLES |= {"double-struck": "bb({})", "script": "cal({})", "fraktur": "frak({})"}
STYLES |= {"sans-serif": "sans({})", "monospace": "mono({})"}
# Each with the widest space, in em, that it stands for.
SPACES = {0: "", 0.2: "thin", 0.25: "med", 0.5: "thick", 1: "quad", float("inf"): "wide"}
SIGNS = {"&": "&", "*": "∗"}


@cache
def to_typst(latex: str) -> str:
    """Raises ValueError where the LaTeX is malformed."""
    from latex2mathml.converter import convert_to_element

    for pattern, replacement in REWRITES:
        latex = re.sub(pattern, replacement, latex)
    braces = re.sub(r"\\.", "", latex)
    if braces.count("{") != braces.count("}"):
        raise ValueError("its braces do not match")
    try:
        tree = convert_to_element(latex)
    except Exception as error:
        words = re.findall("[A-Z][a-z]+", type(error).__name__.removesuffix("Error"))
        raise ValueError(" ".join(words).lower()) from None
    return _typst(tree)


def _text(node: Element) -> str:
    return html.unescape(node.text or "")


def _children(node: Element) -> list[Element]:
    """Only a binomial's brackets have a size, and `binom` draws its own."""
    return [child for child in node if "minsize" not in child.attrib]


def _row(nodes: list[Element]) -> str:
    """Typst would print a space beside a string, and join other parts without one."""
    row = ""
    for part in filter(None, map(_typst, nodes)):
        is_tight = row.endswith('"') or part.startswith('"')
        row += part if is_tight and not row.endswith("\\") else f" {part}"
    return row.lstrip()


def _argument(node: Element) -> str:
    return _typst(node) or '""'


def _token(node: Element) -> str:
    text = _text(node)
    if node.tag == "mtext":
        return code.string(re.sub(r"\\([%&#_${}])", r"\1", text).replace("\xa0", " "))
    if re.match(r"\\[a-zA-Z]", text):
        raise ValueError(f"{text} is not known")
    if len(text) > 1 and node.tag != "mn":
        has_limits = re.search("(lim|max|min|sup|inf|det)$", text)
        return f"op({code.string(text.replace(GAP, ' '))}{', limits: #true' if has_limits else ''})"
    is_sign = len(text) == 1 and text.isascii() and not text.isalnum()
    symbol = SIGNS.get(text, f"\\{text}" if is_sign else text)
    # Typst would set a bar apart, as a relation.
    if text in ("|", "‖") and "form" not in node.attrib:
        return f'class("normal", {symbol})'
    return STYLES.get(node.get("mathvariant", ""), "{}").format(symbol) if symbol else ""


def _cells(table: Element, between: str) -> list[str]:
    return [between.join(map(_argument, row)) for row in table]


def _typst(node: Element) -> str:
    tag, children = node.tag, _children(node)
    if tag in ("mi", "mn", "mo", "mtext"):
        return _token(node)
    if tag == "mspace":
        width = re.match(r"[\d.]*", node.get("width", ""))
        size = float(width[0] or 0) if width else 0
        return "\\" if node.get("linebreak") else next(s for w, s in SPACES.items() if size <= w)
    if tag == "mtable":
        return f"mat(delim: #none, {'; '.join(_cells(node, ', '))})"
    if "strike" in node.get("notation", ""):
        return f"cancel({_row(children)})"
    if tag == "msqrt":
        return f"sqrt({_row(children)})"
    if tag in ("mfrac", "mroot", *SCRIPTS):
        return _with_parts(node, children)
    if children and children[0].get("form") == "prefix":
        if [_text(children[0]), *(one.tag for one in children[1:])] == ["{", "mtable"]:
            return f"cases({', '.join(_cells(children[1], ' & '))})"
        return f"lr({_row(children)})"
    return "" if tag == "mphantom" else _row(children)


def _with_parts(node: Element, children: list[Element]) -> str:
    places = SCRIPTS.get(node.tag, "b")
    if len(children) != 1 + len(places):
        raise ValueError("an argument is missing")
    first, *rest = map(_argument, children)
    if node.tag == "mroot":
        return f"root({rest[0]}, {first})"
    if node.tag == "mfrac":
        return f"{'binom' if node.get('linethickness') == '0' else 'frac'}({first}, {rest[0]})"
    if mark := MARKS.get(node.tag, {}).get(_text(children[1])):
        return f"{mark}({first})"
    base = first if node.tag.startswith("ms") else f"limits({first})"
    return f"attach({base}, {', '.join(map(': '.join, zip(places, rest, strict=True)))})"
