"""Rows of totals and notes, which are not observations."""

import re

import numpy as np
from numpy.typing import NDArray

from laprak.data.grid import Cells, name_cells
from laprak.errors import InputError

FOOTER_SEARCH_ROWS = 15
# Nobody is called by one of these, so they mark a summary wherever they stand.
TOTAL = r"(grand |sub[- ]?)?(jumlah|total|rata[- ]?rata|rerata)( [^ ]+){0,2} ?:?"
STATISTIC = re.compile(
    rf"{TOTAL}|(nilai )?(average|mean|sum|count|median|modus|min(imum|imal)?|ma(x|ks)(imum|imal)?"
    r"|ter(tinggi|endah|besar|kecil)|sd|std|st\.? ?dev|standar deviasi|simpangan baku"
    r"|ragam|varian(s|si)?) ?:?",
    re.IGNORECASE,
)
NOTE = re.compile(r"(sumber|source|catatan|note|keterangan|ket)s?\b|[*#]", re.IGNORECASE)
NUMBER_LIKE = re.compile(r"[-+]?[\d.,]+")

Mask = NDArray[np.bool_]


def summary_rows(columns: list[Cells], filled: Mask, header_row: int) -> Mask:
    footer = _footer(columns, filled, header_row)
    body = ~footer & (np.arange(len(footer)) > header_row)
    totals = np.zeros_like(body)
    for cells in columns[:3]:
        text = cells.text.iloc[:5_000]
        # In a column of categories, "Rata-rata" is a category.
        if text.nunique() > len(text) / 2:
            found = body & cells.text.str.fullmatch(TOTAL, case=False).to_numpy()
            if found.sum() == 1 and 0 < body[found.argmax() + 1 :].sum() < 7:
                raise InputError(
                    f"{name_cells(cells.text[found])} looks like a summary, but other rows follow "
                    "it; delete the rows that are not observations."
                )
            totals |= found & (found.sum() < body.sum() / 3)
    return footer | totals


def _footer(columns: list[Cells], filled: Mask, header_row: int) -> Mask:
    height = filled.shape[1]
    footer = np.zeros(height, dtype=bool)
    for at in range(height - 1, max(header_row, height - FOOTER_SEARCH_ROWS), -1):
        first, count = int(filled[:, at].argmax()), filled[:, at].sum()
        label = columns[first].text.iloc[at]
        # A category called "Total" or "Median" also stands in other rows.
        is_own_label = (columns[first].text == label).sum() == 1
        stands_alone = count == 1 and len(columns) > 2 and not NUMBER_LIKE.fullmatch(label)
        is_note = stands_alone or (count <= max(len(columns) / 2, 1) and NOTE.match(label))
        if not (is_own_label and (is_note or STATISTIC.fullmatch(label))):
            break
        footer[at] = True
    return footer
