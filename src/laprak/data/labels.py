"""Categories as people type them."""

import re
from collections import defaultdict
from collections.abc import Collection
from unicodedata import normalize

import pandas as pd

from laprak.common.labels import label_of
from laprak.data.names import tidy
from laprak.errors import InputError, listed
from laprak.results.data import Change

# Answers that are typed as one or two letters, in either case.
INITIALS = ({"l", "p", "w"}, {"m", "f"}, {"y", "ya", "n", "no", "t", "f"}, {"a", "b", "ab", "o"})
GENOTYPE = re.compile(r"(?:([a-z])\1[ /x×]*)+")

Spellings = dict[str, int]


def number_label(value: float) -> str:
    return label_of(float(value))


def numbers_to_categories(values: pd.Series) -> pd.Series:
    labels = {value: number_label(value) for value in sorted(values.dropna().unique())}
    return values.map(labels).astype(pd.CategoricalDtype(list(dict.fromkeys(labels.values()))))


def as_categories(text: pd.Series) -> pd.Series:
    codes, found = text.factorize()
    # Alphabetical whatever the case, as R orders a factor's levels.
    order = sorted(found, key=lambda label: (label.casefold(), label))
    values = pd.Categorical.from_codes(codes, found).reorder_categories(order)
    return pd.Series(values, index=text.index)


def plain(spelling: str) -> str:
    return normalize("NFKC", tidy(spelling)).removesuffix(".")


def _often_has_inner_capital(spellings: Spellings) -> bool:
    inner = sum(count for typed, count in spellings.items() if re.search(r"[a-z][A-Z]", typed))
    return 0.3 < inner / sum(spellings.values()) < 0.7


def _case_is_code(groups: dict[str, Spellings], declared: Collection[str]) -> set[str]:
    """The labels, in lower case, whose capitals carry meaning."""
    cased = {key: {plain(spelling) for spelling in group} for key, group in groups.items()}
    varied = {key for key, forms in cased.items() if len(forms) > 1}
    coded = {key for key in varied if len(cased[key] & set(declared)) > 1}
    pairs = {key for key in groups if GENOTYPE.fullmatch(key)}
    if any(not form.isupper() and not form.islower() for key in pairs for form in cased[key]):
        coded |= pairs
    # "iPhone" and "iphone" are one thing, but hid, hId, had and hAd are a notation.
    notated = {key for key in varied if _often_has_inner_capital(groups[key])}
    coded |= notated if len(notated) > 1 else set()
    are_letters = all(key.isalpha() and len(key) <= 2 for key in groups)
    if varied and are_letters and not any(set(groups) <= answers for answers in INITIALS):
        # A slip of the shift key is rare; a code is not.
        usual = sum(max(groups[key].values()) for key in varied)
        if usual < 0.8 * sum(sum(groups[key].values()) for key in varied):
            coded |= varied
    return coded


def merge_spellings(
    name: str, text: pd.Series, declared: Collection[str]
) -> tuple[pd.Series, list[Change]]:
    """Spellings that differ only in case, spacing or a full stop become the commonest one."""
    counts = text.value_counts(sort=False)
    groups: dict[str, Spellings] = defaultdict(dict)
    for spelling, count in counts.items():
        groups[plain(spelling).casefold()][spelling] = count
    for key in _case_is_code(groups, declared):
        for spelling, count in groups.pop(key).items():
            groups[plain(spelling)][spelling] = count
    label_of: dict[str, str] = {}
    for spellings in groups.values():
        label = tidy(max(spellings, key=spellings.__getitem__))
        label_of |= dict.fromkeys(spellings, label)
    merged = sorted((old, new) for old, new in label_of.items() if old != new)
    changes = []
    if merged:
        count = sum(int(counts[old]) for old, _ in merged)
        changes.append(
            Change(code="merged_labels", column=name, count=count, examples=tuple(merged[:4]))
        )
    return text.map(label_of) if merged else text, changes


def put_in_order(name: str, column: pd.Series, order: tuple[str, ...]) -> pd.Series:
    seen = {label.casefold(): label for label in column.cat.categories}
    # Where the order itself tells AA from aa, each level means only its own spelling.
    is_cased = len({level.casefold() for level in order}) < len(set(order))
    levels = [
        level if is_cased else seen.get(level.casefold(), level) for level in map(tidy, order)
    ]
    if len(set(levels)) < len(levels):
        raise InputError(f"The order of {name!r} under [data.ordinal] repeats a level; remove it.")
    if left_out := [label for label in column.cat.categories if label not in levels]:
        raise InputError(
            f"Column {name!r} also holds {listed(left_out)}; add that to its order under "
            "[data.ordinal] in laporan.toml."
        )
    return column.cat.set_categories(levels, ordered=True)
