"""The contents of results.json: all that analysis hands to the report. None means undefined."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Task = Literal["binary", "multiclass", "regression"]
Kind = Literal["numeric", "ordinal", "nominal"]
Scheme = Literal["stratified", "kfold", "loo", "time"]
Cell = bool | int | float | str | None

# The type under which a notebook output carries a Table.
TABLE_MIME = "application/vnd.laprak.table+json"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Change(Record):
    """One thing that reading did to the file."""

    code: Literal[
        "title_rows",
        "footer_rows",
        "repeated_header",
        "no_target",
        "merged_cells",
        "renamed",
        "missing_marks",
        "number_format",
        "merged_labels",
        "date_to_number",
    ]
    count: int
    column: str | None = None
    examples: tuple[tuple[str, str], ...] = ()


class DataSummary(Record):
    task: Task
    rows: int
    columns: tuple[str, ...]
    target: str
    positive: str | None
    classes: dict[str, int]
    predictors: dict[str, Kind]
    levels: dict[str, int]
    dropped: dict[str, str]
    missing: dict[str, int]
    incomplete_rows: int
    changes: tuple[Change, ...]
    sheet: str | None
    time_column: str | None


class Spread(Record):
    min: float
    mean: float
    max: float
    sd: float | None


class Description(Record):
    # Each predictor's association with the target, from 0 to 1, strongest first.
    association: dict[str, float]
    # Of the strongest: the class with its highest mean, or "+" or "-" for a numeric target.
    direction: str | None
    plotted: tuple[str, ...]
    plotted_rows: int
    target: Spread | None


class Imputation(Record):
    method: Literal["mice", "polyreg", "none"]
    datasets: int = 0
    iterations: int = 0
    learned_rows: int = 0
    modelled: tuple[str, ...] = ()
    # Filled with the training median or mode.
    simple: tuple[str, ...] = ()
    # Each model's number of predictors, where that is fewer than all.
    predictors_per_model: int | None = None
    remaining: int = 0
    values: dict[str, tuple[Cell, ...]] = {}


class Split(Record):
    train_rows: tuple[int, ...]
    test_rows: tuple[int, ...]
    train_classes: dict[str, int]
    test_classes: dict[str, int]
    train_target: Spread | None
    test_target: Spread | None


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
    base_tree: Literal["cart", "rpart", "histogram", "binned"]
    # The base tree's settings that differ from growing it in full.
    tree_settings: dict[str, str]
    rows_fitted: int
    pooled_columns: tuple[str, ...]
    oob_error: float | None
    oob_rows: int
    oob_wrong: int | None
    oob_ties: int
    never_oob: int
    oob_share: Spread
    leaves: Spread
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


class Model(Ensemble):
    train: Scores
    test: Scores
    tied_test_rows: int = 0
    votes: VoteShares | None = None
    residuals: Residuals | None = None


class Comparison(Record):
    oob_curve: tuple[float | None, ...]
    # Test rows whose predicted class differs between each model and the next.
    changed_rows: tuple[int, ...]


class CrossValidation(Record):
    scheme: Scheme
    nbagg: int
    folds: tuple[Scores, ...]
    fold_rows: tuple[int, ...]
    mean: dict[str, float | None]
    sd: dict[str, float | None]
    # All held-out predictions scored together.
    pooled: Scores


class LearningCurve(Record):
    measure: Literal["error", "balanced_error", "rmse"]
    nbagg: int
    folds: int
    sampled: bool
    sizes: tuple[int, ...]
    train_error: tuple[float, ...]
    validation_error: tuple[float, ...]
    validation_se: float
    baseline_error: float
    still_falling: bool
    diagnosis: Literal["underfit", "overfit", "good"]


class ThresholdChoice(Record):
    cost_fn: float
    cost_fp: float
    value: float
    oob_cost: float
    test: ClassScores
    test_fn: int
    test_fp: int
    test_cost: float


class Threshold(ThresholdChoice):
    default: ThresholdChoice
    what_if: tuple[ThresholdChoice, ...]
    average_precision: float | None
    prevalence: float


class Interval(Record):
    estimate: float
    low: float
    high: float
    method: Literal["wilson", "bootstrap", "delong"]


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
    status: Literal["found", "clear", "not_applicable"]
    columns: tuple[str, ...] = ()
    value: float | None = None
    limit: float | None = None
    # For repeated_records: all test rows that equal a training row, by chance or not.
    equal_rows: int | None = None


class Table(Record):
    """A data frame that a notebook showed. The first `index_columns` columns name the rows."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    index_columns: int
    total_rows: int
    is_series: bool = False


class Results(Record):
    # A student's notebook may record values of its own.
    model_config = ConfigDict(extra="allow")

    schema_version: Literal[1] = 1
    task: Task
    data: DataSummary
    description: Description
    imputation: Imputation
    split: Split
    models: tuple[Model, ...]
    best_nbagg: int
    comparison: Comparison
    cross_validation: CrossValidation | None = None
    learning_curve: LearningCurve | None = None
    threshold: Threshold | None = None
    baselines: dict[str, Scores] | None = None
    uncertainty: Uncertainty | None = None
    importance: Importance | None = None
    checks: tuple[Check, ...] = ()
    findings: tuple[Check, ...] = ()
    tables: dict[str, Table] = {}

    @property
    def best(self) -> Model:
        return next(model for model in self.models if model.nbagg == self.best_nbagg)
