"""LaTeX math as Typst math."""

import re
from functools import cache

# Each pair mends something that Jupyter accepts and the converter does not.
REWRITES = (
    (r"(\d+)\{,\}(\d+)", r"\\text{\1,\2}"),
    (r"\\(tag\*?|label)\{[^}]*\}|\\(nonumber|notag|limits|nolimits)(?![a-zA-Z])", ""),
    (r"\\[bB]igg?[lrm]?(?![a-zA-Z])", ""),
    (r"\\(begin|end)\{(equation|displaymath)\*?\}", ""),
    (r"\\(begin|end)\{(align|gather|split|eqnarray|multline)\*?\}", r"\\\1{aligned}"),
    (r"\\(textrm|textit|textbf|mbox)\{", r"\\text{"),
    (r"\\bm\{", r"\\boldsymbol{"),
)


@cache
def to_typst(latex: str) -> str:
    """Raises ValueError where the LaTeX is malformed."""
    from tex2typst import tex2typst

    for pattern, replacement in REWRITES:
        latex = re.sub(pattern, replacement, latex)
    latex = re.sub(r"\\operatorname\*?\{[^}]*\}", lambda m: m[0].replace(r"\,", " "), latex)
    try:
        converted = tex2typst(latex)
    except Exception as error:
        raise ValueError(str(error).splitlines()[0].removeprefix("Conversion failed: ")) from None
    assert isinstance(converted, str)
    return " ".join(converted.split())
