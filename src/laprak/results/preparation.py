"""What happened between the table and the model."""

from typing import Literal

from laprak.results.base import Cell, Record, Spread
from laprak.results.reading import Contrast

FEWEST_TRAINING_ROWS, FEWEST_TEST_ROWS = 5, 2

SplitMethod = Literal["stratified", "random", "time", "given", "own"]
Role = Literal["impute", "scale", "encode", "select", "keep", "reduce", "resample", "other"]


class TableEdits(Record):
    """What the author's code did to the table before it was split."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    emptied: tuple[str, ...] = ()
    filled: tuple[str, ...] = ()
    removed_rows: int = 0
    target_changed: bool = False
    # The calls, such as `fit_transform` or `mean`, by which those changes learned from all rows.
    learned_by: tuple[str, ...] = ()


class PreparationStep(Record):
    name: str
    role: Role
    settings: dict[str, str] = {}
    # Empty where it takes them all.
    columns: tuple[str, ...] = ()


class Preparation(Record):
    """The pipeline between the split and the model, as it was fitted."""

    steps: tuple[PreparationStep, ...] = ()
    # The rows in each class after resampling; None without it.
    resampled: dict[str, int] | None = None


class Description(Record):
    # Each predictor's association with the target, from 0 to 1, strongest first.
    association: dict[str, float]
    # Of the strongest: the class with its highest mean, or "+" or "-" for a numeric target.
    direction: str | None
    plotted: tuple[str, ...]
    plotted_rows: int
    target: Spread | None
    contrasts: tuple[Contrast, ...] = ()
    # For a numeric target: the correlation of each strongest predictor that has an order.
    correlations: dict[str, float] = {}
    # Numeric predictors that count up from 0 or 1, as codes of categories do: their values.
    code_like: dict[str, tuple[int, ...]] = {}


class Imputation(Record):
    method: Literal["mice", "polyreg", "none"]
    datasets: int = 0
    iterations: int = 0
    # Whether all data sets were drawn from one chain of models.
    shares_models: bool = False
    learned_rows: int = 0
    modelled: tuple[str, ...] = ()
    # Filled with the training median or mode.
    simple: tuple[str, ...] = ()
    # Each model's number of predictors, where that is fewer than all.
    predictors_per_model: int | None = None
    remaining: int = 0
    values: dict[str, tuple[Cell, ...]] = {}


class Split(Record):
    method: SplitMethod = "stratified"
    train_rows: tuple[int, ...]
    test_rows: tuple[int, ...]
    train_classes: dict[str, int]
    test_classes: dict[str, int]
    train_target: Spread | None
    test_target: Spread | None
    is_resampled: bool = False
    # Among the prepared training columns: the widest standard deviation over the narrowest.
    spread_ratio: float = 1
