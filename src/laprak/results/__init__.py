"""The contents of results.json: all that analysis hands to the report. None means undefined."""

from typing import Any, Literal

from pydantic import ConfigDict

from laprak.results.base import Record, Table
from laprak.results.data import DataSummary, Task
from laprak.results.model import BaggedModel, Comparison, Scores, TunedModel
from laprak.results.new_rows import Predicted
from laprak.results.preparation import Description, Imputation, Split, TableEdits
from laprak.results.reading import Dependence
from laprak.results.validation import (
    Check,
    CrossValidation,
    Fit,
    Importance,
    Interval,
    LearningCurve,
    Threshold,
    Uncertainty,
)


class Results(Record):
    # A student's notebook may record values of its own.
    model_config = ConfigDict(extra="allow")

    schema_version: Literal[1] = 1
    task: Task
    data: DataSummary
    edits: TableEdits = TableEdits()
    description: Description
    imputation: Imputation
    split: Split
    models: tuple[BaggedModel, ...] | tuple[TunedModel, ...]
    # An index into `models`.
    best_model: int
    best_nbagg: int | None = None
    # By method: what its notebook worked out for its own section.
    details: dict[str, dict[str, Any]] = {}
    comparison: Comparison
    cross_validation: CrossValidation | None = None
    learning_curve: LearningCurve | None = None
    threshold: Threshold | None = None
    baselines: dict[str, Scores] | None = None
    uncertainty: Uncertainty | None = None
    importance: Importance | None = None
    # Only without `uncertainty`, which holds them too.
    intervals: dict[str, Interval | None] = {}
    fit: Fit | None = None
    dependence: tuple[Dependence, ...] = ()
    predicted: Predicted | None = None
    checks: tuple[Check, ...] = ()
    findings: tuple[Check, ...] = ()
    tables: dict[str, Table] = {}

    @property
    def test_intervals(self) -> dict[str, Interval | None]:
        return self.uncertainty.intervals if self.uncertainty else self.intervals

    @property
    def best(self) -> BaggedModel | TunedModel:
        return self.models[self.best_model]

    @property
    def held_out_errors(self) -> tuple[float | None, ...]:
        """What chose the best model: out-of-fold errors, or else the OOB ones."""
        bagged = (model.oob_error for model in self.models if isinstance(model, BaggedModel))
        return self.comparison.cv_errors or tuple(bagged)
