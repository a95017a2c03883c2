"""The campus format as Word styles, so that a student can change it there too."""

from laprak.report.tables import POINTS_PER_CM, TEXT_SCALE
from laprak.report.word.numbers import CHAPTERS, numbered_as
from laprak.report.word.ooxml import tag, twips, value
from laprak.settings import Layout

CODE_FONT = "Courier New"
SINGLE = 240
LIST_INDENT = 21
NUMBER_FORMATS = {"1": "decimal", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman"}


def _fonts(name: str) -> str:
    return tag("rFonts", ascii=name, hAnsi=name, cs=name)


def _size(points: float) -> str:
    return value("sz", int(2 * points + 0.25))


def _style(id_: str, name: str, layout: str = "", look: str = "", follows: str = "") -> str:
    inside = value("name", name) + value("basedOn", "Normal") + follows + tag("qFormat")
    return tag(
        "style", inside + tag("pPr", layout) + tag("rPr", look), type="paragraph", styleId=id_
    )


def _table_style(id_: str, name: str, borders: str, **more: int) -> str:
    margins = "".join(tag(side, w=twips(4), type="dxa") for side in ("left", "right"))
    properties = tag("tblPr", borders + tag("tblCellMar", margins))
    return tag("style", value("name", name) + properties, type="table", styleId=id_, **more)


def _lines(*sides: str, colour: str, space: int = 0) -> str:
    return "".join(tag(side, val="single", sz=4, space=space, color=colour) for side in sides)


def styles(layout: Layout, is_lettered: bool) -> str:
    size, width = layout.font_size, layout.text_width * POINTS_PER_CM
    keep, bold, centred = tag("keepNext"), tag("b"), value("jc", "center")

    def spacing(before: float = 0, after: float = 0, lines: float = layout.line_spacing) -> str:
        line = round(SINGLE * lines)
        return tag("spacing", before=twips(before), after=twips(after), line=line, lineRule="auto")

    def heading(level: int) -> str:
        place = (
            spacing(after=size) + centred
            if level == 1 and not is_lettered
            else spacing(before=size)
        )
        numbered = numbered_as(CHAPTERS, level - 1)
        properties = keep + tag("keepLines") + numbered + place + value("outlineLvl", level - 1)
        return _style(
            f"Heading{level}", f"heading {level}", properties, bold, value("next", "BodyText")
        )

    def entry(id_: str, name: str, before: float, indent: float, look: str = "") -> str:
        leader = tag("tabs", tag("tab", val="right", leader="dot", pos=twips(width)))
        place = spacing(before, lines=1) + tag("ind", left=twips(indent))
        return _style(id_, name, leader + place, look)

    code = _fonts(CODE_FONT) + tag("noProof") + _size(min(9, (width - 12) / 73 / 0.6))
    boxed = spacing(6, 8, 1) + tag("ind", left=twips(4), right=twips(4))
    around = ("top", "left", "bottom", "right")
    justified = value("jc", "both")
    defaults = tag("rPr", _fonts(layout.font) + _size(size) + value("lang", "id-ID"))
    return "".join(
        [
            tag(
                "docDefaults",
                tag("rPrDefault", defaults) + tag("pPrDefault", tag("pPr", tag("widowControl"))),
            ),
            tag(
                "style",
                value("name", "Normal")
                + tag("qFormat")
                + tag("pPr", spacing())
                + tag("rPr", _fonts(layout.font) + _size(size)),
                type="paragraph",
                default=1,
                styleId="Normal",
            ),
            *map(heading, range(1, 5)),
            _style(
                "BodyText",
                "Body Text",
                tag("ind", firstLine=twips(layout.indent * POINTS_PER_CM)) + justified,
            ),
            _style("Continued", "Body Text Continued", justified),
            _style("ListParagraph", "List Paragraph", justified),
            _style("Quote", "Quote", tag("ind", left=twips(28), right=twips(28)) + justified),
            _style(
                "Caption",
                "caption",
                tag("keepLines") + spacing(8, 7, 1) + value("jc", layout.caption_align),
                _size(size - 1),
            ),
            _style("Figure", "Figure", keep + spacing(8, 0, 1) + centred),
            _style("TableText", "Table Text", spacing(1.7, 1.7, 1), _size(TEXT_SCALE * size)),
            _style("Equation", "Equation", spacing(2, 7, 1) + centred),
            _style("Cover", "Cover", spacing(0, 2, 1.15) + centred),
            _style(
                "Code",
                "Source Code",
                tag("keepLines")
                + tag("pBdr", _lines(*around, colour="F5F5F5", space=3))
                + tag("shd", val="clear", color="auto", fill="F5F5F5")
                + boxed,
                code,
            ),
            _style(
                "Output",
                "Code Output",
                tag("keepLines") + tag("pBdr", _lines(*around, colour="AAAAAA", space=3)) + boxed,
                code,
            ),
            _style(
                "Bibliography",
                "Bibliography",
                spacing(0, 0.85 * size, 1) + tag("ind", left=twips(18), hanging=twips(18)),
            ),
            entry("TOC1", "toc 1", 0.69 * size, 0, bold),
            entry("TOC2", "toc 2", 0.345 * size, 1.2 * size),
            entry("TOC3", "toc 3", 0.345 * size, 2.4 * size),
            entry("TableofFigures", "table of figures", 0.345 * size, 0),
            _style("Header", "header", spacing(lines=1) + value("jc", "right")),
            _style("Footer", "footer", spacing(lines=1) + centred),
            _table_style("TableNormal", "Normal Table", "", default=1),
            _table_style(
                "TableGrid",
                "Table Grid",
                tag("tblBorders", _lines(*around, "insideH", "insideV", colour="5A5A5A")),
            ),
        ]
    )


def list_level(level: int, pattern: str) -> str:
    """`pattern` numbers the first item, as in "1." or "(a)"."""
    kind = pattern.strip("().")
    indent = tag("ind", left=twips(LIST_INDENT * (level + 1)), hanging=twips(LIST_INDENT))
    shown = value("lvlText", pattern.replace(kind, f"%{level + 1}"))
    inside = value("start", 1) + value("numFmt", NUMBER_FORMATS[kind]) + shown + tag("pPr", indent)
    return tag("lvl", inside, ilvl=level)


def list_definition() -> str:
    levels = (list_level(level, "a." if level % 2 else "1.") for level in range(9))
    return tag("abstractNum", "".join(levels), abstractNumId=0)
