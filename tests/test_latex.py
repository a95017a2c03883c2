"""Each formula must look as the same one does when written in Typst by hand."""

import re

import pytest
import typst
from helpers import ROOT

from laprak.report.latex import to_typst


def drawn(math):
    return typst.compile(f"#set page(width: auto, height: auto)\n$ {math} $".encode(), format="png")


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\bar{x} = \frac1n \sum_{i=1}^n x_i", "macron(x) = 1/n sum_(i=1)^n x_i"),
        (r"\frac{a,b}{c;d} + \hat{y}", r"frac(a\,b, c\;d) + hat(y)"),
        (r"\binom{n}{k}^2 \sqrt[3]{x}", "binom(n, k)^2 root(3, x)"),
        (r"\left|\frac{a}{b}\right| + |x|", "abs(a/b) + |x|"),
        (r"\|w\|^2 + \text{a \textit{b}}", '‖w‖^2 + "a b"'),
        (r"a\\[4pt]b", r"a \ b"),
        (r"\begin{pmatrix}a&b\\c&d\end{pmatrix}^T", "lr((mat(delim: #none, a, b; c, d)))^T"),
        (r"\begin{cases}1&x>0\\0&\text{lain}\end{cases}", 'cases(1 & x > 0, 0 & "lain")'),
        (r"\begin{align}a&=b\\c&=d\end{align}", r"a &= b \ c &= d"),
        (r"\operatorname*{arg\,max}_k \ln x", 'op("arg max", limits: #true)_k ln x'),
        (r"0{,}5 \not= 50% \text{ dari a\_b}", r'"0,5" != 50 \%" dari a_b"'),
        (r'\text{" #read("a") $} #b', r'"\" #read(\"a\") $"\# b'),
    ],
)
def test_a_formula_is_drawn_as_meant(latex, expected):
    assert drawn(to_typst(latex)) == drawn(expected)


@pytest.mark.parametrize("latex", [r"\frac{a}", "x^", r"\left( x", "{a", "a}", r"\tiada{x}"])
def test_a_malformed_formula_is_refused_and_not_guessed(latex):
    with pytest.raises(ValueError, match=r"\w"):
        to_typst(latex)


def test_every_formula_of_the_templates_can_be_typeset():
    texts = [
        path.read_text(encoding="utf-8")
        for folder in ("report_templates", "methods")
        for path in (ROOT / folder).rglob("*.md")
    ]
    formulas = {found for text in texts for found in re.findall(r"\$\$ (.+?) \$\$", text)}
    plain = [formula for formula in formulas if not re.search(r"\{[{%] ", formula)]
    assert len(plain) > 40
    drawn(" $ $ ".join(map(to_typst, plain)))
