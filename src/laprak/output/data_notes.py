"""What the terminal says about the table that was read."""

from collections.abc import Iterator

from laprak.errors import listed
from laprak.results.data import Change, DataSummary

MOST_ALIKE = 5
CHANGES = {
    "title_rows": "skipped {count} title row(s) above the header",
    "footer_rows": "left out {count} row(s) of totals or notes",
    "repeated_header": "left out {count} repeat(s) of the header",
    "no_target": "left out {count} row(s) without a target",
    "merged_cells": "gave {count} merged cell(s) the value at the top of their block",
    "renamed": "named a blank or repeated column header: {pairs}",
    "missing_marks": "{column!r}: read {count} cell(s) such as {olds} as empty",
    "number_format": "{column!r}: converted {count} cell(s) to numbers, such as {pairs}",
    "merged_labels": "{column!r}: merged the spelling of {count} cell(s), such as {pairs}",
    "date_to_number": "{column!r}: converted dates to days since 1970",
    "time_to_number": "{column!r}: converted times to numbers, such as {pairs}",
    "missing_codes": "{column!r}: read {count} cell(s) of {olds}, far from all other values, as "
    "empty (--as-is codes keeps them)",
    "total_rows": "left out {count} row(s) that sum up the others: row {places} "
    "(--as-is totals keeps them)",
    "hidden_rows": "left out {count} hidden row(s)",
    "dropped_classes": "left out {count} row(s) of class {olds}",
    "side_notes": "skipped {count} cell(s) of notes beside the table",
    "stray_cells": "skipped {count} cell(s) far from the table: {places}",
    "binned": "{column!r}: cut into {olds}",
    "ranked": "{column!r}: numbered its levels, {pairs}",
    "split_column": "split the single column into {count} at its separators",
}
DOUBTS = {
    "zeros": "{column!r}: kept {count} zero(s) that lie apart from its other values; if 0 means "
    'not measured, add --missing "{column}=0"',
    "code": "{column!r}: kept {value}, which fills {count} cell(s) and lies far from its other "
    'values; if it means empty, add --missing "{column}={value}"',
    "numbers_as_labels": "{column!r}: read as categories because of {count} cell(s) such as "
    "{value!r}; [data.ordinal] can give their order",
    "hidden_rows": "used {count} row(s) that the sheet hides or filters out; --skip-hidden leaves "
    "them out",
    "hidden_column": "{column!r}: used, though the sheet hides it; --skip-hidden leaves out hidden "
    "predictors",
}


def _change_text(change: Change) -> str:
    return CHANGES[change.code].format(
        count=change.count,
        column=change.column,
        pairs=", ".join(f"{old!r} -> {new!r}" for old, new in change.examples),
        olds=listed(old for old, _ in change.examples),
        places=", ".join(old for old, _ in change.examples),
    )


def data_notes(data: DataSummary, file_name: str) -> Iterator[str]:
    sheet = f", sheet {data.sheet!r}" if data.sheet else ""
    positive = f", positive class {data.positive!r}" if data.positive else ""
    given = data.test_file.rows if data.test_file else 0
    rows = f"{data.rows - given:,} rows" + f" (and {given:,} test rows)" * bool(given)
    yield (
        f"{file_name}{sheet}: {rows}, {len(data.predictors)} predictors, "
        f"target {data.target!r} ({data.task}{positive})"
    )
    for name, why in data.dropped.items():
        yield f"  {name!r}: not a predictor ({why.replace('_', ' ')})"
    if data.missing:
        emptiest = sorted(data.missing.items(), key=lambda pair: -pair[1])[:5]
        counts = ", ".join(f"{count:,} in {name!r}" for name, count in emptiest)
        yield f"  {sum(data.missing.values()):,} empty cells: {counts}"
    converted = [change for change in data.changes if change.code == "number_format"]
    for change in data.changes:
        if change not in converted[MOST_ALIKE:]:
            yield f"  {_change_text(change)}"
    if converted[MOST_ALIKE:]:
        yield f"  converted cells to numbers in {len(converted) - MOST_ALIKE} more column(s)"
    for doubt in data.doubts:
        yield f"  {DOUBTS[doubt.code].format_map(doubt.model_dump())}"
