"""The fitted models and their scores."""

from typing import Any, Literal

from laprak.results.base import Record, Scheme, Spread
from laprak.results.preparation import Preparation
from laprak.results.reading import RocShape, TreeNode

ScoreKind = Literal["probability", "decision", "label"]


class ClassScores(Record):
    """Of the positive class for two classes; macro averages for more."""

    accuracy: float
    precision: float | None
    recall: float | None
    specificity: float | None
    f1: float | None
    auc: float | None
    confusion: tuple[tuple[int, ...], ...]
    per_class: dict[str, dict[str, float | None]]

    @property
    def error(self) -> float:
        return self.wrong / self.rows

    @property
    def rows(self) -> int:
        return sum(map(sum, self.confusion))

    @property
    def wrong(self) -> int:
        return self.rows - sum(row[at] for at, row in enumerate(self.confusion))


class RegressionScores(Record):
    mae: float
    mse: float
    rmse: float
    r2: float | None
    mape: float | None

    @property
    def error(self) -> float:
        return self.rmse


Scores = ClassScores | RegressionScores


class Ensemble(Record):
    nbagg: int
    # The base estimator's class, and its settings that differ from the defaults.
    base: str = ""
    # The steps in front of it, such as a scaler.
    base_steps: tuple[str, ...] = ()
    base_tree: Literal["cart", "rpart", "binned", "other"]
    tree_settings: dict[str, str]
    pooled_columns: tuple[str, ...]
    oob_error: float | None
    oob_rows: int
    oob_wrong: int | None
    oob_ties: int
    never_oob: int
    oob_share: Spread
    leaves: Spread | None
    roots: dict[str, int]


class VoteShares(Record):
    distinct: int
    unanimous: int
    uncertain_row: int
    uncertain_actual: str
    uncertain_predicted: str
    uncertain_votes: dict[str, int]


class Residuals(Record):
    mean: float
    largest_row: int
    largest_actual: float
    largest_predicted: float
    # Mean absolute residual in the lower and the upper half of the predictions.
    spread_low: float | None
    spread_high: float | None
    actual: Spread
    predicted: Spread
    plotted_rows: int


class LeastSure(Record):
    """The test row on which the model is least sure."""

    distinct: int
    row: int
    actual: str
    predicted: str
    scores: dict[str, float]


class Model(Record):
    method: str = "bagging"
    # The swept parameter under the estimator's name for it, and those that were set.
    params: dict[str, Any] = {}
    # The columns that reach the model, after every step of the preparation.
    features: tuple[str, ...] = ()
    rows_fitted: int
    preparation: Preparation = Preparation()
    train: Scores
    test: Scores
    roc: RocShape | None = None
    residuals: Residuals | None = None


class BaggedModel(Model, Ensemble):
    tied_test_rows: int = 0
    first_tree: TreeNode | None = None
    votes: VoteShares | None = None

    @property
    def variant(self) -> int:
        return self.nbagg

    value = variant


class TunedModel(Model):
    # The swept value; None where it is unlimited, or nothing is swept.
    value: int | float | str | None
    estimator: str
    # What differs from the estimator's defaults, beside the swept value and the seed.
    settings: dict[str, str]
    # Steps inside the model, such as its scaler.
    own_steps: tuple[str, ...]
    score_kind: ScoreKind | None
    # The mean over the folds.
    cv_error: float
    # Whether it is the best of its method.
    is_chosen: bool
    least_sure: LeastSure | None = None

    @property
    def variant(self) -> str:
        return self.method


class MethodPair(Record):
    first: str
    second: str
    # The second's error minus the first's.
    gain: float
    p_value: float
    # By Holm's method, over all pairs.
    adjusted: float


class Comparison(Record):
    oob_curve: tuple[float | None, ...] = ()
    # Test rows whose predicted class differs between each model and the next.
    changed_rows: tuple[int, ...] = ()
    # Of a numeric target: the standard error of the chosen model's held-out RMSE.
    rmse_se: float | None = None
    # Each model's out-of-fold error, where the OOB error does not choose.
    cv_errors: tuple[float, ...] | None = None
    cv_scheme: Scheme | None = None
    cv_folds: int | None = None
    # Each pair of methods, on the test rows.
    pairs: tuple[MethodPair, ...] = ()
