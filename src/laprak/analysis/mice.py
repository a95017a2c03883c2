"""MICE that learns from training rows only and fills each row on its own."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags

from laprak.analysis.boosting_library import lightgbm
from laprak.analysis.encoding import as_floats, codes_among, frequent_levels, is_nominal
from laprak.analysis.inputs import new_table, training_table
from laprak.analysis.progress import counted
from laprak.analysis.rng import Floats
from laprak.results.preparation import Imputation

# Bounds on the work; the report says when one applies.
MOST_ROWS = 3_000
MOST_PREDICTORS = 20
MOST_MODELLED = 60
MOST_LEVELS = 30
# With more incomplete columns, all data sets are drawn from one chain of about this many models.
MOST_FOR_ALL_CHAINS, MODELS_IN_ONE_CHAIN = 5, 40
# Such a chain is as accurate as five only with this many times the data sets and the donors.
MORE_FOR_ONE_CHAIN = 3
CELLS_AT_ONCE = 200_000
# Mean matching draws from this many donors; a column needs twice as many values.
DONORS = 5
LISTED_VALUES = 100

SMALL_FOREST = {
    "num_iterations": 8,
    "max_depth": 6,
    "num_leaves": 32,
    "min_data_in_leaf": 3,
    "max_bin": 31,
    "min_data_per_group": 5,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
}
BOOSTED = SMALL_FOREST | {
    "boosting": "gbdt",
    "num_iterations": 16,
    "learning_rate": 0.25,
    "num_leaves": 6,
    "min_data_in_leaf": 10,
    "bagging_freq": 0,
}


class MiceImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Each empty cell gets the median or mode of its draws from miceforest.

    A row's draws depend on its own values and its index label, and on no other new row.
    """

    def __init__(self, datasets: int = 5, iterations: int = 5, random_state: int = 234) -> None:
        self.datasets = datasets
        self.iterations = iterations
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: object = None) -> Self:
        X = training_table(self, X)
        self.levels_ = {name: frequent_levels(X[name]) for name in X if is_nominal(X[name])}
        numbers = {name: self._as_numbers(X[name]) for name in X}
        self.typical_ = {name: self._typical(X[name], values) for name, values in numbers.items()}
        rows = np.sort(np.random.default_rng(self.random_state).permutation(len(X))[:MOST_ROWS])
        sample = pd.DataFrame({name: values[rows] for name, values in numbers.items()})
        self.learned_rows_ = len(sample)
        self.schema_ = self._choose_models(sample)
        used = {*self.schema_, *(name for names in self.schema_.values() for name in names)}
        # miceforest refuses names with commas, colons, quotes or brackets.
        self.aliases_ = {name: f"x{at}" for at, name in enumerate(X) if name in used}
        # With one incomplete column no model's inputs ever change, so one round is all five.
        self.iterations_ = self.iterations if len(self.schema_) > 1 else 1
        self.shares_models_, self.datasets_ = len(self.schema_) > MOST_FOR_ALL_CHAINS, self.datasets
        if self.shares_models_:
            rounds = max(MODELS_IN_ONE_CHAIN // len(self.schema_), 2)
            self.iterations_ = min(self.iterations, rounds)
            self.datasets_ *= MORE_FOR_ONE_CHAIN
        if self.schema_:
            self.kernel_ = self._fit_kernel(self._for_miceforest(sample))
        return self

    def transform(self, X: Any) -> Any:
        """A data frame for a data frame, and otherwise an array."""
        filled = self._fill(new_table(self, X))
        return filled if isinstance(X, pd.DataFrame) else filled.to_numpy()

    def _fill(self, X: pd.DataFrame) -> pd.DataFrame:
        incomplete = X.columns[X.isna().any()]
        numbers = pd.DataFrame({name: self._as_numbers(X[name]) for name in X})
        rows = np.flatnonzero(X[list(self.schema_)].isna().any(axis=1))
        size = max(CELLS_AT_ONCE // max(len(self.aliases_), 1), 1)
        parts = (rows[at : at + size] for at in range(0, len(rows), size))
        each = [self._draw(numbers.iloc[part], X.index[part]) for part in parts]
        drawn = {name: np.concatenate([one[name] for one in each]) for name in self.schema_ if each}
        filled = X.copy()
        for name in incomplete:
            values = np.full(len(X), self.typical_[name])
            values[rows] = drawn.get(name, self.typical_[name])
            filled[name] = X[name].fillna(self._like(X[name], values))
        return filled

    def summary(self, before: pd.DataFrame, after: pd.DataFrame) -> Imputation:
        gaps = {name: empty for name, empty in before.isna().items() if empty.any()}
        few = sum(empty.sum() for empty in gaps.values()) <= LISTED_VALUES
        return Imputation(
            method="mice",
            datasets=self.datasets_,
            iterations=self.iterations_,
            shares_models=self.shares_models_,
            learned_rows=self.learned_rows_,
            modelled=tuple(self.schema_),
            simple=tuple(name for name in gaps if name not in self.schema_),
            predictors_per_model=MOST_PREDICTORS if before.shape[1] > MOST_PREDICTORS + 1 else None,
            remaining=int(after.isna().sum().sum()),
            values={name: tuple(after[name][empty]) for name, empty in gaps.items() if few},
        )

    def _as_numbers(self, column: pd.Series) -> Floats:
        """Nominal levels are numbered by frequency; one unseen in training counts as the mode."""
        if column.name not in self.levels_:
            return as_floats(column)
        codes = np.maximum(codes_among(column, self.levels_[column.name]), 0)
        return np.where(column.isna(), np.nan, codes)

    def _typical(self, column: pd.Series, values: Floats) -> float:
        present = values[~np.isnan(values)]
        if is_nominal(column) or not len(present):
            return 0.0
        return float(
            np.quantile(present, 0.5, method="lower" if column.dtype == "category" else "linear")
        )

    def _like(self, column: pd.Series, values: Floats) -> pd.Series:
        if not pd.api.types.is_numeric_dtype(column):
            levels = self.levels_.get(column.name, pd.Index([]))
            levels = levels if len(levels) else column.astype("category").cat.categories
            values = levels.to_numpy()[values.astype(int)]
        return pd.Series(values, column.index).astype(column.dtype)

    def _choose_models(self, sample: pd.DataFrame) -> dict[str, list[str]]:
        """The columns that get a model, each with its predictors."""
        varying = sample.loc[:, sample.nunique() > 1]
        gaps = varying.isna().sum().sort_values(ascending=False, kind="stable")
        modelled = [
            name
            for name, count in gaps.items()
            if 0 < count < len(sample) - 2 * DONORS
            and len(self.levels_.get(name, ())) <= MOST_LEVELS
            and varying.shape[1] > 1
        ][:MOST_MODELLED]
        ranks = varying.rank()
        ranks = ((ranks - ranks.mean()) / ranks.std()).fillna(0)
        schema = {}
        for name in filter(modelled.__contains__, sample):
            closest = (ranks[name] @ ranks).abs().drop(name).nlargest(MOST_PREDICTORS).index
            schema[name] = [other for other in sample if other in closest]
        return schema

    def _for_miceforest(self, numbers: pd.DataFrame) -> pd.DataFrame:
        columns = {}
        for name, alias in self.aliases_.items():
            values = numbers[name].to_numpy()
            if name not in self.schema_:
                values = np.where(np.isnan(values), self.typical_[name], values)
            # Two levels are matched as numbers: miceforest's binary draw loops over rows.
            if (levels := len(self.levels_.get(name, ()))) > 2:
                codes = np.nan_to_num(values, nan=-1).astype(int)
                values = pd.Categorical.from_codes(codes, range(levels))
            columns[alias] = values
        return pd.DataFrame(columns)

    def _fit_kernel(self, frame: pd.DataFrame) -> Any:
        lightgbm()
        from laprak.analysis.mice_kernel import Kernel

        with warnings.catch_warnings(action="ignore", category=UserWarning):
            kernel = Kernel(
                frame,
                num_datasets=1 if self.shares_models_ else self.datasets,
                variable_schema={
                    self.aliases_[name]: [self.aliases_[other] for other in others]
                    for name, others in self.schema_.items()
                },
                mean_match_candidates=DONORS * self.datasets_ // self.datasets,
                # The default strategy takes log odds, which rare categories make infinite.
                mean_match_strategy="fast",
                random_state=self.random_state,
            )
            for _ in counted(range(self.iterations_), self.iterations_, "MICE iteration"):
                kernel.mice(1, **BOOSTED if self.shares_models_ else SMALL_FOREST)
        return kernel

    def _draw(self, numbers: pd.DataFrame, labels: pd.Index) -> dict[str, Floats]:
        frame = self._for_miceforest(numbers)
        seeds = pd.util.hash_array(labels.to_numpy()) + np.uint64(self.random_state)
        # One chain draws all the data sets at once, as copies of the rows.
        copies = np.arange(self.datasets_ if self.shares_models_ else 1, dtype=np.uint64) << 32
        stacked = pd.concat([frame] * len(copies))
        completed = self.kernel_.draw(stacked, (copies[:, None] + seeds).ravel())
        completed = completed.reshape(self.datasets_, *frame.shape)
        pooled = {}
        for name in self.schema_:
            draws = completed[:, :, frame.columns.get_loc(self.aliases_[name])]
            if name in self.levels_:
                # Of equally frequent draws, the first set's.
                agreeing = (draws[:, None] == draws).sum(axis=1)
                pooled[name] = draws[agreeing.argmax(axis=0), np.arange(draws.shape[1])]
            else:
                pooled[name] = np.sort(draws, axis=0)[(len(draws) - 1) // 2]
        return pooled
