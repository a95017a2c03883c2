"""What the full report adds: validation, the threshold, uncertainty and checks."""

from typing import Literal

from laprak.results.base import Record, Scheme
from laprak.results.model import ClassScores, Scores

Measure = Literal["error", "balanced_error", "rmse"]
Diagnosis = Literal["underfit", "overfit", "good", "unclear"]


class CrossValidation(Record):
    scheme: Scheme
    nbagg: int | None
    folds: tuple[Scores, ...]
    fold_rows: tuple[int, ...]
    mean: dict[str, float | None]
    sd: dict[str, float | None]
    # All held-out predictions scored together.
    pooled: Scores


class Fit(Record):
    """Error rates, or for "rmse" mean squared errors."""

    measure: Measure
    rows: int
    train: float
    held_out: float
    # How far the held-out error may be off, one-sided at 95%.
    margin: float
    baseline: float
    # The share of the baseline from which a gap counts.
    limit: float
    diagnosis: Diagnosis


class LearningCurve(Record):
    measure: Measure
    # The members of each ensemble, where their number is capped.
    nbagg: int | None
    folds: int
    sampled: bool
    sizes: tuple[int, ...]
    train_error: tuple[float, ...]
    validation_error: tuple[float, ...]
    validation_se: float
    baseline_error: float
    still_falling: bool
    # That of `Fit`.
    diagnosis: Diagnosis = "unclear"


class Interval(Record):
    estimate: float
    low: float
    high: float
    method: Literal["exact", "combined", "bootstrap", "delong"]


class ThresholdChoice(Record):
    cost_fn: float
    cost_fp: float
    value: float
    oob_cost: float
    test: ClassScores
    test_fn: int
    test_fp: int
    test_cost: float
    # Whether it saves more on the held-out training rows than chance would explain.
    is_proven: bool = False


class Threshold(ThresholdChoice):
    default: ThresholdChoice
    what_if: tuple[ThresholdChoice, ...]
    average_precision: float | None
    prevalence: float
    # Of calling every test row the same class: the cheaper class, and what that costs.
    constant_class: str | None = None
    constant_cost: float | None = None
    intervals: dict[str, Interval | None] = {}


class PairedTest(Record):
    """The chosen model against a baseline, or against the ensemble of another size."""

    against: str
    # The other's error minus the chosen model's: positive where the chosen one is better.
    gain: float
    p_value: float
    only_chosen_right: int | None = None
    only_other_right: int | None = None


class Uncertainty(Record):
    confidence: float
    resamples: int
    intervals: dict[str, Interval | None]
    paired: tuple[PairedTest, ...]


class Importance(Record):
    measure: Literal["auc", "rmse", "error"]
    rows: int
    repeats: int
    mean: dict[str, float]
    sd: dict[str, float]


class Check(Record):
    code: str
    status: Literal["found", "clear", "undecided", "not_applicable"]
    columns: tuple[str, ...] = ()
    value: float | None = None
    limit: float | None = None
    # For repeated_records: all test rows that equal a training row, by chance or not.
    equal_rows: int | None = None
    # Of those, the ones whose values are common enough to meet by chance.
    common_rows: int | None = None
    # For leakage: what `value` is, and the predictors that the target determines.
    statistic: Literal["balanced_accuracy", "r2", "spearman"] | None = None
    determined: tuple[str, ...] = ()
