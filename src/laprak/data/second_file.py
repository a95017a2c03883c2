"""Reads test rows, or rows to predict, with the decisions that were made for the training file."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from laprak.data import dates, empty_cells, labels
from laprak.data.columns import Column
from laprak.data.conversion import Converter
from laprak.data.files import read_grid
from laprak.data.grid import Cells, name_cells
from laprak.data.header import SEARCH_ROWS
from laprak.data.layout import find_table
from laprak.data.names import tidy
from laprak.data.reader import Reading, observations
from laprak.data.refusals import refuse_uncalculated
from laprak.data.shifted_rows import refuse_shifted_rows
from laprak.errors import InputError, listed

# A number this many times the training file's largest was read with the wrong decimal mark.
IMPLAUSIBLE = 50


@dataclass(frozen=True)
class SecondFile:
    # The training file's predictors, and its target if that was asked for.
    values: pd.DataFrame
    # All its own columns, as they were typed.
    text: dict[str, list[str]]


def read_like(path: Path, first: Reading, with_target: bool) -> SecondFile:
    try:
        return _read(path, first, with_target)
    except InputError as error:
        both = " That flag is for both files." * ("use --no-header" in str(error))
        raise InputError(f"{path.name}: {error}{both}") from None


def _read(path: Path, first: Reading, with_target: bool) -> SecondFile:
    known = first.dataset.X.join(first.dataset.y) if with_target else first.dataset.X
    options, wanted = first.options, list(known)
    grid = read_grid(path, None, wanted[0])
    tops = {tidy(cell).casefold() for one in grid.columns for cell in one.text.iloc[:SEARCH_ROWS]}
    landmark = next((name for name in wanted if name.casefold() in tops), None)
    hints = {"target": landmark, "keep": tuple(wanted)}
    table = find_table(grid, options.model_copy(update=hints)).columns
    if options.no_header and len(table) == len(first.columns) - 1:
        names = (name for name in first.columns if name != options.target)
        table = dict(zip(names, table.values(), strict=True))
    by_folded = {name.casefold(): name for name in table}
    own = {name: name if name in table else by_folded.get(name.casefold()) for name in wanted}
    lacking = [name for name in wanted if own[name] is None]
    if with_target and lacking == [first.dataset.y.name]:
        raise InputError(f"it lacks {lacking[0]!r}; for rows without answers, use --predict.")
    if lacking:
        raise InputError(
            f"it lacks the column(s) {listed(lacking)}, which the model needs; add them under "
            f"those names. It has {listed(table, 20)}."
        )
    columns = {
        name: _like(table[own[name] or ""], first.columns[name], known[name]) for name in wanted
    }
    if grid.names is None and with_target:
        columns = observations(columns, grid.hidden_rows, options, [])
    elif grid.names is None:
        refuse_shifted_rows(list(columns.values()))
    converter = Converter(columns.values(), None)
    is_open = len(converter.file_marks) != 1
    if is_open:
        converter.decimal = options.decimal
        converter.file_marks = converter.file_marks or first.decimal_marks
    values = {}
    for name, column in columns.items():
        refuse_uncalculated(column)
        before = first.columns[name]
        if known[name].dtype == "category":
            values[name] = _categories(column, before, known[name])
        elif before.is_dates:
            values[name] = _moments(column, before)
        else:
            values[name] = _numbers(column, before, known[name], converter, is_open)
    return SecondFile(pd.DataFrame(values), {n: cells.text.tolist() for n, cells in table.items()})


def _like(cells: Cells, before: Column, known: pd.Series) -> Column:
    """A few rows cannot show what is a mark, a label or a unit; the training file has."""
    declared, text = before.declared, cells.text
    levels = tuple(known.cat.categories) if known.dtype == "category" else ()
    marks = empty_cells.MARKS.difference(levels) if before.cleans("marks") else ()
    declared = replace(
        declared,
        missing=(*declared.missing, *before.marked.unique(), *marks),
        labels=(*declared.labels, *levels),
    )
    if not levels and before.is_numeric and (unit := _unit(before)) not in ("", "%"):
        text = text.str.replace(rf"(?i)(\d)\s*{re.escape(unit)}s?\.?$", r"\1", regex=True)
    cells = replace(cells, text=text)
    return Column(before.name, cells.unmerged() if "merged" in declared.as_is else cells, declared)


def _unit(column: Column) -> str:
    return next(iter(column.reading.units), "")


def _moments(column: Column, before: Column) -> pd.Series:
    """Together with the training file's, which show whether the day or the month comes first."""
    convert = dates.minutes if before.is_times else dates.days_since_1970
    earlier = before.text.set_axis(-before.text.index - 1)
    return convert(column.name, pd.concat([column.text, earlier])).reindex(column.cells.text.index)


def _numbers(
    column: Column, before: Column, known: pd.Series, converter: Converter, is_open: bool
) -> pd.Series:
    if column.text.empty:
        return pd.Series(float("nan"), column.cells.text.index)
    values, (unit, usual) = converter.numbers(column), map(_unit, (column, before))
    pairs = ([unit], [usual]), (column.reading.currencies, before.reading.currencies)
    for theirs, ours in pairs:
        if any(theirs) and any(ours) and set(theirs) != set(ours):
            raise InputError(
                f"Column {column.name!r} is in {', '.join(theirs)}, but the training file's is in "
                f"{', '.join(ours)}; convert it."
            )
    if column.cleans("codes"):
        codes, _ = empty_cells.far_codes(pd.concat([known, values]))
        values = values.mask(values.isin(codes) & ~values.isin(known))
    # Excel stores the 85% that it shows as 0.85, and a CSV file has "85%".
    size, usual_size = values.abs().max(), known.abs().median()
    if usual == "%" and not unit and size <= 1 and 10 * size < usual_size:
        values = (values * 100).round(12)
    elif unit == "%" and not usual and known.abs().max() <= 1:
        values = (values / 100).round(14)
    undecided = column.reading.undecided_value.index
    if is_open and (values[undecided].abs() > IMPLAUSIBLE * known.abs().max()).any():
        raise InputError(
            f"Column {column.name!r} has {name_cells(column.text[undecided], 1)}, which the "
            "training file's decimal mark makes far larger than any value there; write it with "
            "that file's mark."
        )
    return values


def _categories(column: Column, before: Column, known: pd.Series) -> pd.Series:
    levels, text = list(known.cat.categories), column.text
    if column.is_labelled:
        text = text.map(column.cells.stored.labels)
    typed = before.text.reindex(before.cells.text.index).to_numpy()
    # As the training file's own spellings were read, codes for an empty cell among them.
    label_of = dict(zip(typed, known.astype(object), strict=True)) | {one: one for one in levels}
    folded = pd.Series(levels, [labels.plain(level).casefold() for level in levels])
    alike = folded[~folded.index.duplicated(keep=False)] if column.cleans("spelling") else {}
    numbers = dict(zip(column.text, column.reading.rough, strict=True))
    for cell in text.unique():
        if cell not in label_of:
            number = labels.number_label(numbers.get(cell, float("nan")))
            spelled = alike.get(labels.plain(cell).casefold(), tidy(cell))
            label_of[cell] = number if number in levels else spelled
    values = text.map(label_of)
    unseen = sorted(set(values.dropna()) - set(levels))
    if unseen and known.cat.ordered:
        raise InputError(
            f"Column {column.name!r} also holds {listed(unseen)}; add that to its order under "
            "[data.ordinal] in laporan.toml."
        )
    kind = pd.CategoricalDtype([*levels, *unseen], known.cat.ordered)
    return values.astype(kind).reindex(column.cells.text.index)
