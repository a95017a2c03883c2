"""The numbers of headings, captions and equations, which Word must count as Typst did."""

import re
from typing import Any

from laprak.report.word.ooxml import field, run, tag, value

Element = Any

# Word's numberings for headings; those for lists follow.
CHAPTERS, APPENDICES, UNNUMBERED = 1, 2, 3
HEADING_TAGS = ("h2", "h3", "h4", "h5")
CHAPTER_FIELD = "SEQ Chapter"


def counted(name: str, number: str) -> str:
    """A number such as 4.12 or L.1, as fields."""
    chapter, point, count = number.rpartition(".")
    if not count.isdigit():
        return run(number)
    start = field(f"{CHAPTER_FIELD} \\c \\* ARABIC", chapter) if chapter.isdigit() else run(chapter)
    restart = " \\r 1" if count == "1" else ""
    return start + run(point) + field(f"SEQ {name} \\* ARABIC{restart}", count)


def chapter_number(number: str) -> str:
    """A field, since older LibreOffice would carry a list's Roman IV into the 4 of 4.1."""
    word, _, numeral = number.rpartition(" ")
    return run(f"{word} ") + field(f"{CHAPTER_FIELD} \\* ROMAN", numeral) + run(" \n")


def heading_number(heading: Element, words: dict[str, Any]) -> tuple[str, int]:
    """The number that starts it, and Word's numbering for that."""
    level = HEADING_TAGS.index(heading.tag)
    usual = r"(?:\d+|[A-Z])" + r"\.\d+" * level
    if not level:
        usual = re.escape(words["chapter"]) + r" [IVX]+|[A-Z]\."
    patterns = {CHAPTERS: usual, APPENDICES: re.escape(words["appendix"]) + r" \d+\."}
    for numbering, pattern in patterns.items():
        if found := re.match(f"({pattern}) ", heading.text or ""):
            return found[1], numbering
    return "", UNNUMBERED


def reference_fields(main: Element, words: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """By a link's address: its target's number, which ends its text, and the switches of REF."""
    numbers = {
        heading: (heading_number(heading, words)[0].rstrip("."), "\\r \\h")
        for heading in main.iter(*HEADING_TAGS)
    }
    for figure in main.iter("figure"):
        numbers[figure] = ("\xa0".join(figure.findtext("figcaption").split()[:2]), "\\h")
    for equation in main.find_class("equation"):
        numbers[equation] = (equation[-1].text_content(), "\\h")
    return {f"#{target.get('id')}": number for target, number in numbers.items()}


def numbered_as(numbering: int, level: int) -> str:
    return tag("numPr", value("ilvl", level) + value("numId", numbering))


def heading_definitions(words: dict[str, Any], is_lettered: bool) -> tuple[str, str]:
    """The abstract numberings and their instances, which the schema keeps apart."""

    def level(at: int, text: str, style: str = "") -> str:
        shown = value("suff", "space" if text else "nothing") + value("lvlText", text)
        kind = "upperLetter" if is_lettered and style and not at else "decimal"
        return tag("lvl", value("start", 1) + value("numFmt", kind) + style + shown, ilvl=at)

    # A chapter's level only counts: `chapter_number` prints it.
    texts = ("%1." * is_lettered, "%1.%2", "%1.%2.%3", "%1.%2.%3.%4")
    chapters = (level(at, t, value("pStyle", f"Heading{at + 1}")) for at, t in enumerate(texts))
    levels = {
        CHAPTERS: "".join(chapters),
        APPENDICES: level(0, f"{words['appendix']} %1."),
        UNNUMBERED: level(0, ""),
    }
    kind = value("multiLevelType", "multilevel")
    return (
        "".join(tag("abstractNum", kind + some, abstractNumId=at) for at, some in levels.items()),
        "".join(tag("num", value("abstractNumId", at), numId=at) for at in levels),
    )
