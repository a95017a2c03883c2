"""Fits a table to the page: column widths, and parts where it is too wide for one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from laprak.report import typst_code as code
from laprak.report.numbers import number, places_for
from laprak.results.base import Cell, Table
from laprak.settings import Layout

POINTS_PER_CM = 72 / 2.54
# Of the table's text, relative to the body's.
TEXT_SCALE = 0.85
SMALLEST_SCALE = 0.8
CELL_PADDING = 9
LONGEST_WORD = 22
# A shorter table moves to the next page whole.
FEWEST_ROWS_TO_BREAK = 13


@dataclass(frozen=True)
class GridCell:
    plain: str
    markup: str

    @classmethod
    def of_text(cls, text: str) -> "GridCell":
        return cls(text, code.text(text, LONGEST_WORD))


@dataclass(frozen=True)
class Grid:
    """The first row is the header. The first `fixed` columns repeat in every part."""

    rows: Sequence[Sequence[GridCell]]
    aligns: Sequence[str]
    fixed: int = 1


def grid_of(table: Table, undefined: str, most_rows: int) -> Grid:
    columns = list(zip(*table.rows[:most_rows], strict=True))
    texts = [
        _column_text(column, undefined, _are_shares(columns[max(at - 1, 0) : at + 2]))
        for at, column in enumerate(columns)
    ]
    for at in range(table.index_columns - 1 if len(table.rows) < FEWEST_ROWS_TO_BREAK else 0):
        # On a table that stays on one page, an outer row label is printed once for its group.
        labels = texts[at]
        texts[at] = [t if row == 0 or t != labels[row - 1] else "" for row, t in enumerate(labels)]
    aligns = [
        "left" if at < table.index_columns or any(isinstance(v, str) for v in column) else "right"
        for at, column in enumerate(columns)
    ]
    rows = [table.columns, *zip(*texts, strict=True)]
    cells = [[GridCell.of_text(" ".join(text.split())) for text in row] for row in rows]
    return Grid(cells, aligns, max(table.index_columns, 1))


def _are_shares(columns: Sequence[Sequence[Cell]]) -> bool:
    """Among shares, a column of 1.0 is a perfect score, not a count."""
    return all(abs(v) <= 1 for column in columns for v in column if isinstance(v, float))


def _column_text(column: Sequence[Cell], undefined: str, of_shares: bool) -> list[str]:
    numbers = [value for value in column if type(value) in (int, float)]
    whole = all(float(value).is_integer() for value in numbers if value is not None)
    whole &= not (of_shares and any(isinstance(value, float) for value in column))

    sizes = [abs(v) for v in column if isinstance(v, int | float) and not isinstance(v, bool) and v]
    # One precision for the column: that which its smallest ordinary value needs.
    ordinary = [size for size in sizes if 0.001 <= size < 1e15]
    places = 0 if whole else places_for(min(ordinary, default=1))
    is_extreme = bool(sizes) and (not ordinary or max(sizes) >= 1e15)

    def shown(value: Cell) -> str:
        if value is None or isinstance(value, str | bool):
            return undefined if value is None else str(value)
        if is_extreme:
            return number(value)
        smallest = 10.0**-places
        if 0 < value < smallest / 2:
            return "< " + number(smallest, places)
        return number(value, places)

    return [shown(value) for value in column]


def _text_width(text: str, size: float) -> float:
    """An estimate for Times, a little generous."""
    ems = sum(
        0.3 if letter in " .,:;ijlft()-" else 0.8 if letter in "mw%" or letter.isupper() else 0.51
        for letter in text
    )
    return size * (ems + 0.4 * sum(ord(letter) > 0x2E7F for letter in text))


def _column_widths(grid: Grid, layout: Layout) -> tuple[list[float], list[float]]:
    """The least and the most that each column can use, in points."""
    size = layout.font_size * TEXT_SCALE * (1 if layout.font == "Times New Roman" else 1.15)
    least, most = [], []
    for column in zip(*grid.rows, strict=True):
        # The header is bold.
        sized = [
            (column[0].plain, size * 1.07),
            *((t, size) for t in {c.plain for c in column[1:]}),
        ]
        words = (
            _text_width(word[:12] if len(word) > LONGEST_WORD else word, s)
            for text, s in sized
            for word in text.split()
        )
        least.append(max(words, default=0) + CELL_PADDING)
        most.append(max(_text_width(text, s) for text, s in sized) + CELL_PADDING)
    return least, most


def _parts(least: list[float], fixed: int, room: float) -> list[list[int]]:
    fixed = fixed if sum(least[:fixed]) < 0.6 * room and fixed < len(least) else 0
    free, rest = room - sum(least[:fixed]), range(fixed, len(least))
    # Parts of even width, rather than a full one and a scrap.
    total = sum(least[fixed:])
    even = min(free, total / math.ceil(total / free) + max(least[fixed:]) / 2)
    parts: list[list[int]] = [[]]
    for at in rest:
        if parts[-1] and sum(least[other] for other in parts[-1]) + least[at] > even:
            parts.append([])
        parts[-1].append(at)
    return [[*range(fixed), *part] for part in parts]


def table_markup(grid: Grid, caption: str, label: str | None, layout: Layout) -> str:
    room = layout.text_width * POINTS_PER_CM
    least, most = _column_widths(grid, layout)
    # Slightly smaller type reads better than a table in two parts.
    scale = (
        0.99 * (room - CELL_PADDING * len(least)) / (sum(least) - CELL_PADDING * len(least) or 1)
    )
    scale = scale if SMALLEST_SCALE <= scale < 1 else 1
    least, most = (
        [CELL_PADDING + scale * (w - CELL_PADDING) for w in some] for some in (least, most)
    )
    lines = sum(max(math.ceil(len(cell.plain) / 40) for cell in row) or 1 for row in grid.rows)
    split = _parts(least, grid.fixed, room)
    breaks, parts = lines * len(split) > FEWEST_ROWS_TO_BREAK, []
    for columns in split:
        spare = room - sum(least[at] for at in columns)
        wanted = {at: min(most[at], room) - least[at] for at in columns}
        given = min(spare / sum(wanted.values()), 1) if any(wanted.values()) else 0
        widths = [least[at] + given * wanted[at] for at in columns]
        air = min((room - sum(widths)) / len(columns), 14)
        parts.append(
            {
                "breaks": breaks,
                "columns": columns,
                "widths": [round(width + air, 1) for width in widths],
                "size": round(layout.font_size * TEXT_SCALE * scale, 1),
                "aligns": [grid.aligns[at] for at in columns],
                "rows": [[code.content(row[at].markup) for at in columns] for row in grid.rows],
            }
        )
    figure = code.labelled(code.call("data-table", parts, code.content(caption)), label)
    return code.call("may-break", code.content(figure)) if breaks else figure
