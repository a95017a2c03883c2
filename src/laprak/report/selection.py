"""How much of a stock table or figure is printed. The output folder always gets all of it."""

from dataclasses import dataclass, replace

from laprak.results.base import Table
from laprak.run.sections import Shown, Variant, variant_title

MOST_STACKED_ROWS, MOST_ROWS, MOST_COLUMNS = 12, 30, 13
# A short report leaves out a longer table that it could do without.
MOST_SHORT_ROWS = 10


@dataclass(frozen=True)
class Selection:
    best: Variant
    is_short: bool
    methods: int


def as_printed(item: Shown, selection: Selection) -> Shown | None:
    table, best = item.content, selection.best
    if item.printing == "cited" or (item.printing == "best" and item.variant not in (None, best)):
        return None
    if selection.is_short and item.in_short < selection.methods:
        return None
    if not item.printing or not isinstance(table, Table):
        return item
    if item.printing == "long":
        return None if selection.is_short and len(table.rows) > 2 * MOST_SHORT_ROWS else item
    is_stacked = item.is_stacked and table.index_columns > 1
    if is_stacked and (item.printing == "best" or len(table.rows) > MOST_STACKED_ROWS):
        rows = tuple(row[1:] for row in table.rows if row[0] == variant_title(best))
        table = Table(
            columns=table.columns[1:],
            rows=rows,
            index_columns=table.index_columns - 1,
            total_rows=len(rows),
        )
        item = replace(item, content=table, variant=best)
    most = MOST_SHORT_ROWS if selection.is_short else MOST_ROWS
    return item if len(table.rows) <= most and len(table.columns) <= MOST_COLUMNS else None
