"""Tells columns that describe a row from those that only name it.

The values decide. A column's name only confirms what they already allow.
"""

import re

import numpy as np
import pandas as pd

from laprak.data.columns import MANY_VALUES, Column
from laprak.data.names import words_of

# The first rows tell as much as two million do.
SAMPLE_ROWS = 20_000
_PEOPLE = (
    "mahasiswa|mhs|siswa|murid|pasien|responden|peserta|karyawan|pegawai|pelanggan|nasabah"
    "|student|patient|respondent|employee|customer|client|passenger|player"
)
PERSON = re.compile(
    rf"^(nama|name|marga)( \(.*\))?\W*$|\b(sur|user|nick|first|last|full)name\b"
    rf"|^nama (lengkap|depan|belakang|panggilan|anda|kamu|anak|balita|ibu|ayah|{_PEOPLE})\b"
    rf"|\b(first|last|full|family|given|middle|user|your|{_PEOPLE}) name\b"
)
# Such a column may also hold a few kinds of people, or their count.
PEOPLE = re.compile(rf"^({_PEOPLE})$")
# These stay identifiers when a person or a record has several rows.
RECORD_KEY = re.compile(
    r"\b(id|uuid|nim|npm|nrp|nis|nisn|nik|nip|nidn)\b"
    rf"|^(no|nomor|nomer|kode) (induk|rm|rekam|ktp|kk|rekening|{_PEOPLE})\b"
    rf"|^({_PEOPLE}|account|invoice) (no|number|code)$"
)
# As do these, if numbered: a subject may also be one that is taught.
SUBJECT = re.compile(r"^(subject|subjek|person|individu|individual|participant|partisipan)$")
NUMBERING = re.compile(
    r"^(index|indeks|urut|obs|row|code|#|responden|respondent|sampel|subjek|tiket|ticket)\W*$"
    r"|^(no|nomor|nomer|nama|kode|unnamed)\b|\b(name|number)$"
)
PHONE = re.compile(r"\b(hp|telp|telepon|ponsel|phone|mobile|wa|whatsapp|kontak)\b")
# Counts whose names begin or end like an identifier's.
COUNT = re.compile(r"\b(of|jumlah|banyak|total)\b")
DATE = re.compile(r"^(tanggal|tgl|date)\b|(?<!to )\b(tanggal|date|datetime|timestamp)$")
# Excel's serial numbers, 20260513, and seconds since 1970.
DATE_NUMBERS = ((10_000, 73_050), (19_000_101, 21_001_231), (6e8, 4.1e9))


def why_not_a_predictor(column: Column, is_unnamed_first: bool) -> str | None:
    if column.text.empty:
        return "empty"
    if column.excel_damage or column.is_durations:
        return None
    if column.is_dates:
        return "timestamp"
    all_words = words_of(column.name)
    words = "" if COUNT.search(all_words) else all_words
    text = column.text.iloc[:SAMPLE_ROWS]
    if not column.is_numeric:
        return _text_role(words, text, len(column.cells.text))
    numbers = column.reading.rough.iloc[:SAMPLE_ROWS].dropna()
    if DATE.search(all_words) and any(numbers.between(*span).mean() > 0.9 for span in DATE_NUMBERS):
        return "timestamp"
    if is_unnamed_first and (np.diff(numbers) > 0).all():
        return "row_number"
    if len(column.reading.units) or column.reading.currencies or (numbers % 1 != 0).any():
        return None
    distinct = numbers.nunique()
    if is_unnamed_first and (distinct == len(numbers) or distinct > MANY_VALUES):
        return "row_number"
    if _counts_rows(words, numbers, distinct):
        return "row_number"
    is_code = _is_code(words, text, numbers, distinct) or _has_lettered_codes(words, column)
    return "identifier" if is_code else None


def _text_role(words: str, text: pd.Series, rows: int) -> str | None:
    labels = pd.Series(text.unique(), dtype="str").str.lower().drop_duplicates()
    # A blood pressure of 120/80 is a measurement.
    if labels.str.fullmatch(r"\d{2,3} ?/ ?\d{2,3}").mean() > 0.9 and not NUMBERING.search(words):
        return None
    if len(labels) > MANY_VALUES and len(labels) > len(text) / 2:
        is_named = any(name.search(words) for name in (PERSON, RECORD_KEY, NUMBERING))
        return "free_text" if text.str.count(" ").mean() >= 3 and not is_named else "identifier"
    is_identifier = (
        # A few remarks in an otherwise empty column are all distinct too.
        (len(labels) == len(text) and (len(text) > 3 or 1 < len(text) < rows / 10))
        or (len(labels) > 1 and labels.str.fullmatch(r"\S+@\S+\.\w+").mean() > 0.9)
        or (len(labels) > 5 and PERSON.search(words) and labels.str.match(r"[^\d<>]").all())
        or (len(labels) > MANY_VALUES and (RECORD_KEY.search(words) or PEOPLE.search(words)))
        or (
            len(labels) > MANY_VALUES and SUBJECT.search(words) and labels.str.contains(r"\d").all()
        )
        or (
            (PHONE.search(words) or RECORD_KEY.search(words))
            and len(labels) > 1
            and labels.str.count(r"\d").median() >= 8
        )
    )
    return "identifier" if is_identifier else None


def _counts_rows(words: str, numbers: pd.Series, distinct: int) -> bool:
    if distinct < len(numbers) or distinct <= 4:
        return False
    # Rows that were deleted leave gaps in a numbering; a sorted table shuffles it.
    if (np.diff(np.sort(numbers)) == 1).mean() < 0.8:
        return False
    is_named = NUMBERING.search(words) or RECORD_KEY.search(words)
    from_start = numbers.min() in (0, 1) and (numbers.is_monotonic_increasing or distinct > 31)
    return bool(is_named or from_start)


def _is_code(words: str, text: pd.Series, numbers: pd.Series, distinct: int) -> bool:
    share, size = distinct / len(numbers), numbers.quantile(0.5, "lower")
    if distinct == 1 or numbers.min() < 0:
        return False
    if RECORD_KEY.search(words) or SUBJECT.search(words):
        return bool(distinct > MANY_VALUES or share > 0.5 or size >= 1e5)
    if NUMBERING.search(words):
        # Short measurements repeat by chance and in no order; a numbering may restart or skip.
        counts_up = (np.diff(numbers) > 0).mean() > 0.8
        if share > 0.5 and (share == 1 or counts_up or size >= 1e4):
            return True
    if PHONE.search(words) and size >= 5e8:
        return True
    if text.str.fullmatch(r"\+?\d{8,}").mean() < 0.9 or (numbers % 100 == 0).mean() > 0.5:
        return False
    if text.str.match(r"0|\+?628\d{8}").mean() > 0.9:
        return True
    # Student numbers are of one length, and open with a few codes of years or regions.
    most_openings = max(distinct // 20, 2) if size > 1e11 else np.clip(distinct // 20, 2, 30)
    return bool(
        (distinct > MANY_VALUES or share > 0.9)
        and text.str.len().nunique() == 1
        and text.str[:3].nunique() <= most_openings
        # Repeated, they still lie close together, which a yearly population does not.
        and (share > 0.9 or np.median(np.diff(np.unique(numbers))) < 100)
    )


def _has_lettered_codes(words: str, column: Column) -> bool:
    """Ticket 347082 beside PC 17599. A mistyped number has no such capitals."""
    strays, numbers = column.strays, column.reading.rough.dropna()
    if strays.empty or strays.str.contains(r"[A-Z].*\d\d|\d\d[A-Z]").mean() < 0.8:
        return False
    if NUMBERING.search(words) or words.endswith((" no", " code")):
        return bool(numbers.nunique() > MANY_VALUES)
    return bool(
        strays.nunique() > max(4, numbers.nunique() / 20)
        and numbers.median() >= 1_000
        and (numbers % 100 == 0).mean() < 0.5
    )
