"""Refuses a method that does not fit the task, or could not finish on these data."""

from laprak.choices import base_of, family_of, methods_of, swept_values
from laprak.common.limits import MAX_ENCODED_CELLS
from laprak.errors import InputError, listed
from laprak.results.data import DataSummary
from laprak.run.facts import cv_scheme
from laprak.settings import Settings
from laprak.workspace.methods import Method, all_methods


def check_methods(summary: DataSummary, train_rows: int, settings: Settings) -> None:
    analysis, base = settings.analysis, base_of(settings.analysis)
    columns = summary.encoded_columns
    if analysis.is_tuned and summary.rows * columns > MAX_ENCODED_CELLS:
        widest = sorted(summary.levels, key=lambda name: -summary.levels[name])
        raise InputError(
            f"With a column for each category the table has {summary.rows * columns:,} cells, and "
            f"the limit is {MAX_ENCODED_CELLS:,}; use a sample of the rows"
            + (f", or --drop {listed(widest[:3])}." if widest else ".")
        )
    for flag, method in [*(("--method", one) for one in methods_of(analysis)), ("--base", base)]:
        if method:
            asked = f"{flag} {method.name}"
            _check_task(asked, method, summary)
            _check_size(asked, method, summary, train_rows, columns)
            if summary.missing and analysis.impute == "none" and not method.takes_empty_cells:
                raise InputError(f"{asked} cannot take empty cells; remove --impute none.")
            if method.sweep and method.sweep.counts_rows and method is not base:
                _check_neighbours(method, summary, train_rows, settings)


def _check_task(asked: str, method: Method, summary: DataSummary) -> None:
    family = family_of(summary.task)
    if method.estimators and family not in method.estimators:
        fitting = dict.fromkeys(one.name for one in all_methods() if family in one.estimators)
        other = "regression" if family == "classification" else "classification"
        raise InputError(
            f"{asked} is for {other}, but {summary.target!r} holds "
            f"{'numbers' if family == 'regression' else 'classes'}; choose from "
            f"{', '.join(fitting)}, or give --task {other} if the target was misread."
        )


def _check_size(asked: str, method: Method, summary: DataSummary, rows: int, columns: int) -> None:
    cure = "use a sample of the rows, a smaller --train-size, or another method."
    if method.most_rows and rows > method.most_rows:
        raise InputError(
            f"{asked} would not finish on {rows:,} training rows (its limit is "
            f"{method.most_rows:,}); {cure}"
        )
    if method.most_cells and rows * columns > method.most_cells:
        raise InputError(
            f"{asked} would not finish on {rows:,} training rows of {columns:,} columns (its limit "
            f"is {method.most_cells:,} cells); {cure}"
        )
    coefficients = 1 + columns - len(summary.levels)
    if method.needs_more_rows_than_columns and rows < coefficients + 3:
        raise InputError(
            f"{asked} has {coefficients} coefficients to test, and only {rows} training rows; "
            "add rows, or --drop some predictors."
        )


def _check_neighbours(method: Method, summary: DataSummary, rows: int, settings: Settings) -> None:
    assert method.sweep
    folds, scheme = settings.analysis.folds, cv_scheme(settings, summary)
    most = {"loo": rows - 1, "time": rows // (folds + 1)}.get(scheme, rows - -(-rows // folds))
    if (largest := swept_values(method, settings.analysis, summary.task)[-1]) > most:
        flag = f"--{method.sweep.option}"
        raise InputError(
            f"{flag} {largest} is more than the {most} rows that a fold is fitted on; give {flag} "
            f"values up to {most}."
        )
