"""The student's Markdown files that replace or extend a section."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from laprak.common.text_files import read_text
from laprak.errors import InputError, suggestion
from laprak.workspace.packaged import OWN_WORDS

EXTENDS = ".tambahan"
LISTING = "A new one needs a place among a [[chapter]]'s sections in laporan.toml."


@dataclass(frozen=True)
class OwnWords:
    """Template names, by section."""

    replacing: dict[str, str]
    extending: dict[str, str]
    faults: tuple[InputError, ...] = ()

    def unused(self, printed: Collection[str]) -> list[str]:
        files = (*self.replacing.items(), *self.extending.items())
        return [name for section, name in files if section not in printed]


def _stem(path: Path) -> str:
    return path.stem.lower().replace(" ", "_")


def written_sections(workspace: Path) -> set[str]:
    return {_stem(path) for path in (workspace / OWN_WORDS).glob("*.[mM][dD]")}


def find_own_words(workspace: Path, sections: Collection[str]) -> OwnWords:
    found, faults = OwnWords({}, {}), []
    for path in sorted((workspace / OWN_WORDS).glob("*")):
        name = f"{OWN_WORDS}/{path.name}"
        if path.name.lower().endswith(".md.txt"):
            faults.append(f"{name}: Notepad added .txt to this name; rename it to {path.stem}.")
        skipped = path.name.startswith((".", "_", "~")) or path.name == "README.md"
        if skipped or path.suffix.lower() != ".md" or not read_text(path).strip():
            continue
        stem = _stem(path)
        section = stem.removesuffix(EXTENDS)
        if section not in sections:
            hint = suggestion(section, sorted(sections))
            faults.append(f"{name}: there is no section {section!r}; {hint} {LISTING}")
        (found.extending if stem.endswith(EXTENDS) else found.replacing)[section] = name
    return replace(found, faults=tuple(map(InputError, faults)))
