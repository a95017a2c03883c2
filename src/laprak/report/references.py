"""Makes every cross-reference land, and lists those of the author's that cannot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from laprak.errors import InputError, suggestion
from laprak.report import typst_code as code
from laprak.report.block import Block
from laprak.workspace.packaged import OWN_WORDS


@dataclass
class Part:
    """A section's blocks, and the labelled ones that are printed only if something cites them."""

    blocks: list[Block]
    displaced: list[Block] = field(default_factory=list)


def _still_needed(displaced: list[Block], lacking: set[str], defined: set[str]) -> list[Block]:
    """Equations are cited as ranges, so one that is needed brings its section's others."""
    labels = {label for block in displaced for label in block.labels} - defined
    equations = {label for label in labels if label.startswith("eq-")}
    needed = lacking | equations if lacking & equations else lacking
    return [block for block in displaced if needed.intersection(block.labels)]


def _in_words(block: Block, labels: set[str], formulas: Mapping[str, str]) -> Block:
    """A template names the formula whose section the outline leaves out."""
    for key in set(block.references) - labels:
        is_known = block.origin.is_stock or key[3:] in formulas
        if key.startswith("eq-") and is_known and not block.origin.name.startswith(OWN_WORDS):
            words = code.text(formulas.get(key[3:], formulas["other"]))
            others = tuple(one for one in block.references if one != key)
            typst = block.typst.replace(code.reference(key), words)
            block = replace(block, typst=typst, references=others)
    return block


def resolve(parts: Sequence[Part], formulas: Mapping[str, str]) -> list[Block]:
    written = [block for part in parts for block in part.blocks]
    defined = {label for block in written for label in block.labels}
    lacking = {key for block in written for key in block.references} - defined
    blocks = [
        block
        for part in parts
        for block in (*part.blocks, *_still_needed(part.displaced, lacking, defined))
    ]
    labels = {label for block in blocks for label in block.labels}
    return [_in_words(block, labels, formulas) for block in blocks]


def faults(blocks: Sequence[Block]) -> Iterator[InputError]:
    labels: set[str] = set()
    for block in blocks:
        for label in block.labels:
            if label in labels:
                yield block.origin.error(label, f"the label {label!r} is used twice; rename one.")
            labels.add(label)
    for block in blocks:
        for key in block.references:
            if key not in labels:
                hint = suggestion(key, sorted(labels))
                yield block.origin.error(f"@{key}", f"nothing is labelled {key!r}; {hint}")
