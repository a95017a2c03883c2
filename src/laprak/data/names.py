"""Names of columns and classes, as typed in a file or an option."""

import re
import unicodedata

from laprak.errors import InputError, listed, suggestion

INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff\x1a\x00"


def tidy(text: str) -> str:
    """One space between words, and one spelling for each accented letter."""
    visible = re.sub(f"[{INVISIBLE}\x01-\x08\x0e-\x1b\x7f]", "", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def words_of(name: str) -> str:
    """customerID, Customer_Id and customer.id all give "customer id"."""
    return tidy(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", name)).casefold()


def find_part(asked: str, names: list[str]) -> str:
    """Also by some of its words, as a question in a form is too long to type."""
    wanted = tidy(asked).casefold()
    holding = [name for name in names if re.search(rf"\b{re.escape(wanted)}\b", name.casefold())]
    if not wanted or not holding or wanted in map(str.casefold, names):
        return find_name(asked, names)
    if len(holding) > 1:
        raise InputError(f"{asked!r} is part of {listed(holding)}; give more of the name.")
    return holding[0]


def find_name(asked: str, names: list[str], what: str = "column") -> str:
    """The name as the data spell it, whatever the letter case or spacing asked for."""
    if asked in names:
        return asked
    for name in names:
        if name.casefold() == tidy(asked).casefold():
            return name
    raise InputError(f"There is no {what} {asked!r}; {suggestion(asked, names)}")
