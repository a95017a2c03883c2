"""Tells columns that describe a row from those that only name it."""

import re

import numpy as np
import pandas as pd

from laprak.data.dates import looks_like_dates

IDENTIFIER_NAME = re.compile(
    r"(^|\b)(id|nim|npm|nrp|nis|nisn|nik|nip|nidn|uuid|e-?mail|telp|telepon|hp|whatsapp)\b"
    r"|^(no|nomor|nomer|nama|name|kode|code|index|indeks|urut|obs|row|unnamed)\W*\d*$"
    r"|^(no|nomor|nama|kode)\b|\b(name|number)$|^#$|^(responden|respondent|sampel|subjek)$"
)
# Counts whose names begin or end like an identifier's.
COUNT_NAME = re.compile(r"\b(of|jumlah|banyak|total)\b")
MANY_CATEGORIES = 10


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).casefold()


def why_not_a_predictor(name: str, text: pd.Series, numbers: pd.Series | None) -> str | None:
    """`text` holds the non-empty cells; `numbers` is given where they are mostly numbers."""
    if text.empty:
        return "empty"
    # The first rows tell as much as two million do.
    text = text.iloc[:20_000]
    distinct = text.str.lower().nunique()
    share = distinct / len(text)
    named_so = bool(IDENTIFIER_NAME.search(_words(name))) and not COUNT_NAME.search(_words(name))
    if numbers is not None:
        return _numeric_role(text, numbers.iloc[:20_000], share, named_so)
    if looks_like_dates(text):
        return "timestamp"
    if distinct > MANY_CATEGORIES and share > 0.5:
        is_prose = text.str.count(" ").mean() >= 3
        return "free_text" if is_prose and not named_so else "identifier"
    if share == 1 and len(text) > 3:
        return "identifier"
    return None


def _numeric_role(text: pd.Series, numbers: pd.Series, share: float, named_so: bool) -> str | None:
    if not (numbers.dropna() % 1 == 0).all():
        return None
    steps = np.diff(np.sort(numbers))
    in_order = numbers.is_monotonic_increasing
    # Rows that were deleted leave gaps in a numbering; a sorted table shuffles it.
    counts_rows = len(steps) > 3 and (steps > 0).all() and (steps == 1).mean() >= 0.8
    if counts_rows and (named_so or (numbers.min() in (0, 1) and (in_order or len(steps) > 30))):
        return "row_number"
    if named_so and share > 0.5:
        return "identifier"
    # Student numbers: long, of one length, unrounded, and opening with a few year codes.
    is_code = (
        share > 0.9
        and text.str.fullmatch(r"\d{8,}").all()
        and text.str.len().nunique() == 1
        and text.str[:3].nunique() <= max(len(text) // 20, 2)
        and text.str.endswith("00").mean() < 0.5
    )
    return "identifier" if is_code else None
