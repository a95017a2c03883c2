"""Which sections the report has, and in what order: kerangka.toml, or laporan.toml's chapters."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from pydantic import ValidationError

from laprak.errors import InputError, suggestion
from laprak.report.own_words import written_sections
from laprak.report.templates import Templates
from laprak.settings import Chapter, Names, Section, Settings
from laprak.workspace.methods import Method, all_methods
from laprak.workspace.packaged import METHODS, OWN_WORDS, STOCK, TEMPLATES

FILES = {"full": "kerangka.toml", "short": "kerangka_singkat.toml"}
FOLDERS = ("bab1", "bab2", "bab3", "bab5", "depan", "lampiran", "singkat")
# Where the templates that interpret the notebooks' sections lie.
RESULTS_FOLDER = "bab4"
# Stands for the theory sections of the methods in use.
THEORY = "metode"
MODEL = "model"
TYPED_NUMBER = re.compile(r"^(?:(?i:bab) +(?:[IVX]+|\d+)[.:]?|(?:[A-Z]|[IVX]+|\d+)[.)]) +")


class Part(Chapter):
    title: str = ""
    # Sections that no file in tulisan/ replaces.
    fixed: Names = ()


class Outline(Section):
    numbering: Literal["chapters", "letters"] = "chapters"
    front: Part = Part()
    chapter: tuple[Chapter, ...] = ()
    appendix: Part = Part()

    @property
    def parts(self) -> list[Chapter]:
        return [self.front, *self.chapter, self.appendix]

    @property
    def sections(self) -> list[str]:
        return [name for part in self.parts for name in part.sections]


def stock_sections() -> set[str]:
    """Of every task and method: an earlier run may have had sections that this one lacks."""
    folders = [STOCK / TEMPLATES, *(STOCK / METHODS).iterdir()]
    paths = (path for folder in folders for path in folder.glob("*/*.md"))
    return {path.stem for path in paths} - {"sampul"}


def template_of(name: str, part: Chapter, templates: Templates) -> str | None:
    """A section can be moved to any chapter without moving its file."""
    names = (f"{folder}/{name}.md" for folder in (part.folder, *FOLDERS) if folder)
    return next(filter(templates.exists, names), None)


def read_outline(
    templates: Templates, settings: Settings, methods: Sequence[Method], results: Sequence[str]
) -> Outline:
    """With every chapter's own list of sections. `results` are those of the notebooks."""
    name, own_sections = FILES[settings.analysis.outline], written_sections(templates.workspace)
    try:
        outline = Outline.model_validate(templates.read_toml(name))
    except ValidationError as error:
        places = (f"{name}: {'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors())
        raise InputError("\n".join(places)) from None
    if settings.chapter:
        outline, name = outline.model_copy(update={"chapter": settings.chapter}), "laporan.toml"
    known = stock_sections() | {*results, THEORY, *own_sections}
    outline = outline.model_copy(
        update={"chapter": tuple(_as_meant(one, results) for one in outline.chapter)}
    )
    problems = [*_problems(outline, known, templates)] + [
        f"the chapter {chapter.title!r} is empty; give it sections, or notebooks = true."
        for chapter in settings.chapter
        if not (chapter.sections or chapter.notebooks)
    ]
    if problems:
        raise InputError("\n".join(f"{name}: {problem}" for problem in problems))
    named, theory = set(outline.sections), [one for method in methods for one in method.theory]
    waiting = [one for one in dict.fromkeys(theory) if one not in named]
    of_others = {one for method in all_methods() for one in method.theory}.difference(theory)

    def filled(chapter: Chapter) -> Chapter:
        sections: list[str] = []
        for one in chapter.sections:
            # Another method's theory gives way to this one's.
            if one == THEORY or one in of_others:
                sections += waiting
                waiting.clear()
            elif one in results or one in own_sections or template_of(one, chapter, templates):
                sections.append(one)
        sections += [one for one in results if chapter.notebooks and one not in named]
        kept = tuple(one for one in sections if one not in chapter.without)
        return chapter.model_copy(update={"sections": kept})

    return outline.model_copy(update={"chapter": tuple(map(filled, outline.chapter))})


def _as_meant(chapter: Chapter, results: Sequence[str]) -> Chapter:
    """The report numbers its own chapters, and `model` is each method's model section."""
    models = [one for one in results if one == MODEL or one.startswith(f"{MODEL}_")]

    def spelled_out(names: Names) -> Names:
        return tuple(one for name in names for one in (models if name == MODEL else [name]))

    lists = {"sections": spelled_out(chapter.sections), "without": spelled_out(chapter.without)}
    return chapter.model_copy(update=lists | {"title": TYPED_NUMBER.sub("", chapter.title)})


def _problems(outline: Outline, known: Collection[str], templates: Templates) -> Iterator[str]:
    for part in outline.parts:
        for one in (*part.sections, *part.without, *part.titles):
            if one not in known and not template_of(one, part, templates):
                hint = suggestion(one, sorted(known))
                yield f"there is no section {one!r}; {hint} Your own goes in {OWN_WORDS}/{one}.md."
    for one in dict.fromkeys(one for one in outline.sections if outline.sections.count(one) > 1):
        yield f"the section {one!r} is listed twice; remove one."
    if sum(chapter.notebooks for chapter in outline.chapter) > 1:
        yield "two chapters have notebooks = true; name a section to move it."
