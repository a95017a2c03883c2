"""Refuses, before any model is fitted, the data and settings that could not work together."""

import math

from laprak.errors import InputError, listed
from laprak.execution.plan import FINISH, Step
from laprak.results.data import DataSummary
from laprak.results.preparation import FEWEST_TEST_ROWS, FEWEST_TRAINING_ROWS
from laprak.run.facts import cv_scheme, split_kind
from laprak.run.method_limits import check_methods
from laprak.settings import Settings

LOO_SECONDS = 1_800
# With three or more classes rpart tries every subset of a factor's levels.
MOST_SUBSET_LEVELS = 18
# R's mice stops above this many weights in one multinomial model.
MOST_POLYREG_WEIGHTS = 1_500


def check_options(settings: Settings) -> None:
    analysis, time_column = settings.analysis, settings.data.time_column
    if analysis.cv == "time" and not time_column:
        raise InputError("--cv time needs the column that orders the rows; add --time-column.")
    if analysis.protocol == "r" and time_column:
        raise InputError("The R module splits at random; remove --time-column or --protocol r.")
    if settings.data.test_data and (time_column or analysis.protocol == "r"):
        raise InputError(
            "With --test-data the test rows are given; remove --time-column and --protocol r."
        )
    if analysis.no_stratify and analysis.protocol != "sklearn":
        raise InputError("--no-stratify is for train_test_split; add --protocol sklearn.")
    if analysis.protocol == "r" and analysis.nbagg[0] == 1:
        raise InputError(
            "With --protocol r, --nbagg must be at least 2: ipred bags no single tree."
        )


def check_step(step: Step) -> None:
    if step.notebook.stock and not any(FINISH in source for source, _ in step.code):
        raise InputError(
            f"{step.notebook.path.name} no longer hands on its results; make its last cell "
            f"(cell {len(step.notebook.cells)}, if you edited it) the one line {FINISH}"
        )


def training_rows(summary: DataSummary, settings: Settings) -> int:
    share, kind = settings.analysis.train_size, split_kind(settings.analysis, summary)
    if summary.test_file:
        return summary.rows - summary.test_file.rows
    is_stratified = kind == "stratified" or (kind == "caret" and not summary.time_column)
    groups = summary.classes if summary.classes and is_stratified else {"": summary.rows}
    trained = {label: math.ceil(share * rows) for label, rows in groups.items()}
    train = sum(trained.values())
    small = [label for label, rows in groups.items() if label and trained[label] == rows]
    if kind != "caret":
        train = summary.rows - math.ceil(settings.analysis.test_size * summary.rows)
        is_crowded = min(train, summary.rows - train) < len(groups)
        small = [label for label, rows in groups.items() if label and (rows < 2 or is_crowded)]
    if small:
        rows = sum(groups[label] for label in small)
        raise InputError(
            f"Class {listed(small)} of {summary.target!r} is too small to split ({rows} "
            f"row{'s' * (rows != 1)}) at --train-size {share}; correct its spelling, add rows, or "
            "leave it out with --drop-class " + " ".join(f'"{label}"' for label in small[:8])
        )
    return train


def check_table(summary: DataSummary, settings: Settings) -> None:
    train = training_rows(summary, settings)
    if train < FEWEST_TRAINING_ROWS or summary.rows - train < FEWEST_TEST_ROWS:
        raise InputError(
            f"{summary.rows} rows give about {train} training and {summary.rows - train} test "
            f"rows, too few; add rows{'' if summary.test_file else ' or change --train-size'}."
        )
    if settings.analysis.protocol == "r":
        _check_r_protocol(summary, settings)
    _check_validation(summary, train, settings)
    check_methods(summary, train, settings)


def _check_r_protocol(summary: DataSummary, settings: Settings) -> None:
    if summary.task == "regression":
        raise InputError(
            "--protocol r covers classes only; use --protocol standard for regression."
        )
    nominal = {
        n: count for n, count in summary.levels.items() if summary.predictors[n] == "nominal"
    }
    crowded = [name for name, count in nominal.items() if count > MOST_SUBSET_LEVELS]
    if crowded and summary.task == "multiclass":
        raise InputError(
            f"With many classes, --protocol r allows {MOST_SUBSET_LEVELS} categories in a column, "
            f"and {listed(crowded)} has more; use --drop or --protocol standard."
        )
    if settings.analysis.impute == "none":
        return
    cure = "use --protocol r --impute none, or --protocol standard."
    if others := [name for name in summary.missing if nominal.get(name, 0) < 3]:
        raise InputError(
            "--protocol r imputes only unordered columns of three or more categories (polyreg), "
            f"but {listed(others)} has empty cells; {cure}"
        )
    width = len(summary.classes) + sum(summary.levels.get(n, 2) - 1 for n in summary.predictors)
    for name in summary.missing:
        if nominal[name] * (width - nominal[name] + 2) > MOST_POLYREG_WEIGHTS:
            raise InputError(f"R's polyreg refuses a model as large as that of {name!r}; {cure}")


def _check_validation(summary: DataSummary, train_rows: int, settings: Settings) -> None:
    analysis, scheme = settings.analysis, cv_scheme(settings, summary)
    if not (analysis.validates or analysis.is_tuned):
        return
    if scheme == "loo":
        # Rough seconds for one tree and one imputation on a laptop.
        tree = 5e-4 + 4e-7 * train_rows * len(summary.predictors)
        imputation = 0.1 * len(summary.missing) * (analysis.impute == "mice")
        # Each tuned method fits a few models, which cost about as much as 200 trees.
        trees = 200 * len(analysis.method) if analysis.is_tuned else analysis.nbagg[-1]
        seconds = train_rows * (trees * tree + imputation * (analysis.protocol == "standard"))
        if seconds > LOO_SECONDS:
            raise InputError(
                f"--cv loo would fit {train_rows:,} models, about {seconds / 3600:,.1f} hours; "
                "use --cv stratified or --cv kfold with --folds 10."
            )
        return
    most = train_rows // 2 - (scheme == "time")
    if scheme == "stratified":
        largest = max(summary.classes.values(), default=summary.rows // 4)
        most = min(most, largest * train_rows // summary.rows)
    if analysis.folds > most:
        cure = f"use --folds {most}, --cv loo" if most > 1 else "use --cv loo"
        cure += "." if analysis.is_tuned else " or --brief."
        raise InputError(
            f"{train_rows} training rows are too few for {analysis.folds} folds; {cure}"
        )
