"""Each formula must look as the same one does when written in Typst by hand."""

import pytest
import typst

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
