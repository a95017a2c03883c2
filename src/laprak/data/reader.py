"""Reads a user's file as a Dataset: the table, then its rows, then the target and predictors."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from laprak.data import target
from laprak.data.columns import Column
from laprak.data.conversion import Converter
from laprak.data.dataset import Dataset, class_counts, table_facts
from laprak.data.declarations import declarations, with_real_names
from laprak.data.files import read_grid
from laprak.data.grid import Mask
from laprak.data.layout import Table, find_table
from laprak.data.refusals import refuse_uncalculated
from laprak.data.roles import why_not_a_predictor
from laprak.data.shifted_rows import refuse_shifted_rows
from laprak.data.totals import total_rows
from laprak.errors import InputError
from laprak.results.data import Change, DataSummary, Doubt, counted
from laprak.settings import DataOptions

Columns = dict[str, Column]


@dataclass(frozen=True)
class Reading:
    """A file's table, with what is needed to read a second file in the same way."""

    dataset: Dataset
    # Of the analysed rows.
    columns: Columns
    options: DataOptions
    decimal_marks: frozenset[str]


def read_file(path: Path, options: DataOptions) -> Reading:
    grid = read_grid(path, options.sheet, options.target)
    table, sheet, hidden_rows = find_table(grid, options), grid.sheet, grid.hidden_rows
    is_laid_out_by_hand = grid.names is None
    del grid
    options = with_real_names(options, list(table.columns))
    assert options.target is not None
    columns, changes = _columns(table, options)
    if is_laid_out_by_hand:
        columns = observations(columns, hidden_rows, options, changes)
    all_rows = columns[options.target].cells.text.index

    columns = _take(columns, columns[options.target].is_filled)
    for name in columns:
        if name not in options.drop:
            refuse_uncalculated(columns[name])
    roles = {
        name: why_not_a_predictor(column, name == table.unnamed_first)
        for name, column in columns.items()
        if name not in (options.target, *options.drop)
    }
    dropped = _non_predictors(columns, roles, options)
    converter = Converter((columns[n] for n in columns if n not in dropped), options.decimal)
    y = _target(columns[options.target], len(all_rows), options, converter, changes)
    task = target.task_of(y, options.task)

    columns = _take(columns, columns[options.target].cells.text.index.isin(y.index))
    X = _predictors(columns, roles, dropped, options, converter)
    time = converter.time(columns[options.time_column]) if options.time_column else None
    doubts = _hidden(columns, hidden_rows, y.index) + converter.doubts
    summary = DataSummary(
        task=task,
        columns=tuple(columns),
        target=options.target,
        positive=target.positive_class(
            columns[options.target], task, class_counts(y), options.positive
        ),
        dropped={name: dropped[name] for name in columns if name in dropped},
        # The summary is handed in, so it quotes no value of a column that was left out.
        changes=tuple(
            change
            for change in changes + converter.changes
            if change.column not in dropped or change.code == "missing_marks"
        ),
        recurring=_recurring(columns, roles),
        doubts=tuple(one for one in doubts if one.column not in dropped),
        sheet=sheet,
        time_column=options.time_column,
        **table_facts(X, y),
    )
    positions = pd.Index(all_rows.get_indexer(y.index))
    time = None if time is None else time.set_axis(positions)
    dataset = Dataset(X.set_axis(positions), y.set_axis(positions), time, summary)
    return Reading(dataset, columns, options, converter.file_marks)


def _take(columns: Columns, rows: Mask) -> Columns:
    return {name: column.take(rows) for name, column in columns.items()}


def _columns(table: Table, options: DataOptions) -> tuple[Columns, list[Change]]:
    columns = {}
    for name, declared in declarations(options, table.columns).items():
        cells = table.columns[name]
        columns[name] = Column(
            name, cells.unmerged() if "merged" in declared.as_is else cells, declared
        )
    merged = sum(len(column.cells.stored.merged_rows) for column in columns.values())
    # A change to the rows is listed before a change to the names.
    changes = sorted(
        table.changes + counted(merged_cells=merged), key=lambda c: c.code == "renamed"
    )
    return columns, changes


def observations(
    columns: Columns, hidden_rows: tuple[int, ...], options: DataOptions, changes: list[Change]
) -> Columns:
    """Leaves out totals, and hidden rows if asked."""
    rows = next(iter(columns.values())).cells.text.index
    totals = [] if "totals" in options.as_is else total_rows(list(columns.values()))
    if totals:
        examples = tuple((str(row), "") for row in totals[:4])
        changes.append(Change(code="total_rows", count=len(totals), examples=examples))
    is_skipped = rows.isin(hidden_rows) if options.skip_hidden else np.zeros(len(rows), dtype=bool)
    changes += counted(hidden_rows=is_skipped.sum())
    columns = _take(columns, ~is_skipped & ~rows.isin(totals))
    refuse_shifted_rows(list(columns.values()))
    return columns


def _non_predictors(
    columns: Columns, roles: dict[str, str | None], options: DataOptions
) -> dict[str, str]:
    dropped = dict.fromkeys(options.drop, "requested")
    for name, role in roles.items():
        if name in (*options.keep, *options.nominal, *options.ordinal):
            role = role if role == "empty" else None
        elif name == options.time_column:
            role = "time_column"
        elif options.skip_hidden and columns[name].cells.stored.is_hidden:
            role = "requested"
        if role:
            dropped[name] = role
    return dropped


def _target(
    column: Column, rows: int, options: DataOptions, converter: Converter, changes: list[Change]
) -> pd.Series:
    """Its index holds only the rows that are analysed."""
    y = column.text
    if len(y):
        y = target.read_target(column, options.task, converter).dropna().rename(column.name)
    if y.empty:
        raise InputError(f"The target {column.name!r} is empty; choose another with --target.")
    changes += counted(no_target=rows - len(y))
    if unwanted := target.classes_named(y, options.drop_class):
        examples = tuple((label, "") for label in unwanted)
        changes.append(
            Change(code="dropped_classes", count=int(y.isin(unwanted).sum()), examples=examples)
        )
        y = y.cat.remove_categories(unwanted).dropna()
        if y.nunique() < 2:
            raise InputError(f"--drop-class leaves {column.name!r} under two classes; drop fewer.")
    return y


def _predictors(
    columns: Columns,
    roles: dict[str, str | None],
    dropped: dict[str, str],
    options: DataOptions,
    converter: Converter,
) -> pd.DataFrame:
    """Adds to `dropped` the columns that turn out to hold one value, or none."""
    predictors = {}
    for name in (name for name in roles if name not in dropped):
        values = converter.predictor(columns[name], is_codes=roles[name] == "identifier")
        present = values.dropna()
        if len(present) and (name in options.keep or (present != present.iloc[0]).any()):
            predictors[name] = values
        else:
            dropped[name] = "constant" if len(present) else "empty"
    if not predictors:
        reasons = "; ".join(f"{name!r}: {why}" for name, why in list(dropped.items())[:6])
        raise InputError(
            f"No usable predictor is left ({reasons or 'the table has one column'}); add "
            "columns, or bring one back with --keep."
        )
    return pd.DataFrame(predictors)


def _recurring(columns: Columns, roles: dict[str, str | None]) -> dict[str, int]:
    """A few shared names are chance; many mean that a subject has several rows."""
    texts = {name: columns[name].text for name, role in roles.items() if role == "identifier"}
    counts = {name: text.nunique() for name, text in texts.items()}
    return {name: count for name, count in counts.items() if count <= 0.85 * len(texts[name])}


def _hidden(columns: Columns, hidden_rows: tuple[int, ...], rows: pd.Index) -> list[Doubt]:
    count = int(rows.isin(hidden_rows).sum())
    return [Doubt(code="hidden_rows", count=count)] * (count > 0) + [
        Doubt(code="hidden_column", column=name, count=len(rows))
        for name, column in columns.items()
        if column.cells.stored.is_hidden
    ]
