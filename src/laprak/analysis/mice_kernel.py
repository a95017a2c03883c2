"""Trains miceforest's chained models, and applies them to any rows."""

from typing import Any

import numpy as np
import pandas as pd
from miceforest import ImputationKernel
from numpy.typing import NDArray

from laprak.analysis.encoding import as_floats
from laprak.analysis.rng import Floats


def _scramble(state: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return pd.util.hash_array(state + np.uint64(1))


class Kernel(ImputationKernel):
    """miceforest 6.0.5, with its two faults mended and its bookkeeping kept out of pandas."""

    def __init__(self, data: pd.DataFrame, **settings: Any) -> None:
        self._drawn: dict[tuple[str, int, int], pd.Series] = {}
        self._donor_predictions: dict[tuple[str, int, int], Floats] = {}
        self._observed = {name: as_floats(data[name].dropna()) for name in data}
        super().__init__(data, **settings)
        self._positions = {
            name: data.columns.get_indexer(others) for name, others in self.variable_schema.items()
        }

    def __getitem__(self, key: tuple[str, int, int]) -> pd.Series:
        return self._drawn[key]

    def __setitem__(self, key: tuple[str, int, int], values: pd.Series) -> None:
        self._drawn[key] = values

    def iteration_count(self, dataset: object = None, variable: object = None) -> int:
        return self.iteration_tab.get((variable, dataset), min(self.iteration_tab.values()))

    @staticmethod
    def _uncover_aliases(params: dict[str, Any]) -> None:
        """Nothing to do: we pass main parameter names only."""

    def _get_nonmissing_index(self, variable: str) -> NDArray[np.intp]:
        # miceforest counts rows in the type of the last empty row's number, and 8 bits wrap at 256.
        return np.delete(np.arange(self.shape[0]), self.na_where[variable])

    def _make_features_label(self, variable: str, seed: int) -> tuple[pd.DataFrame, pd.Series]:
        rows = self._get_nonmissing_index(variable)
        return self._predictors(variable).take(rows), self.working_data[variable].take(rows)

    def _get_bachelor_features(self, variable: str) -> pd.DataFrame:
        return self._predictors(variable).take(self.na_where[variable])

    def _predictors(self, variable: str) -> pd.DataFrame:
        # Columns before rows: miceforest's order copies the whole of a wide table.
        return self.working_data.take(self._positions[variable], axis=1)

    def _prepare_prediction_multiindex(self, preds: Floats, **_: Any) -> pd.DataFrame:
        return pd.DataFrame(preds)

    def _get_candidate_preds_mice(
        self, variable: str, lgbmodel: Any, dataset: int, iteration: int, **_: Any
    ) -> Floats:
        predictions = lgbmodel._Booster__inner_predict(0).copy()
        self._donor_predictions[variable, iteration, dataset] = predictions
        return predictions[:, None]

    def _mean_match_nearest_neighbors(
        self,
        mean_match_candidates: int,
        bachelor_preds: pd.DataFrame,
        candidate_preds: Floats,
        candidate_values: pd.Series,
        random_state: np.random.RandomState,
        **_: Any,
    ) -> pd.Series:
        luck = random_state.uniform(size=len(bachelor_preds))
        wanted = bachelor_preds.to_numpy()[:, 0]
        return candidate_values.iloc[
            _donors(candidate_preds[:, 0], wanted, luck, mean_match_candidates)
        ]

    @staticmethod
    def _mean_match_multiclass_fast(
        bachelor_preds: pd.DataFrame, random_state: np.random.RandomState, **_: Any
    ) -> NDArray[np.intp]:
        # miceforest's own assigns to an array's shape, which NumPy 2.5 deprecates.
        luck = random_state.uniform(size=(len(bachelor_preds), 1))
        return (bachelor_preds.to_numpy().cumsum(axis=1) < luck).sum(axis=1)

    def draw(self, frame: pd.DataFrame, row_seeds: NDArray[np.uint64]) -> Floats:
        """Data sets by rows by columns, categories as codes.

        Stands in for `impute_new_data`, which never advances its iteration count: its models
        see only the random starting values, and `complete_data` returns those values.
        """
        at = {name: position for position, name in enumerate(frame)}
        start = np.column_stack([as_floats(frame[name]) for name in frame])
        gaps = {
            name: np.flatnonzero(np.isnan(start[:, at[name]])) for name in self.imputation_order
        }
        gaps = {name: rows for name, rows in gaps.items() if len(rows)}
        state = row_seeds.copy()

        def luck(rows: NDArray[np.intp]) -> Floats:
            state[rows] = _scramble(state[rows])
            return (state[rows] >> np.uint64(11)) / 2**53

        completed = np.stack([start] * self.num_datasets)
        for dataset, values in enumerate(completed):
            for name, rows in gaps.items():
                observed = self._observed[name]
                values[rows, at[name]] = observed[(luck(rows) * len(observed)).astype(int)]
            for iteration in range(1, self.iteration_count() + 1):
                for name, rows in gaps.items():
                    inputs = values[rows][:, [at[other] for other in self.variable_schema[name]]]
                    key = (name, iteration, dataset)
                    values[rows, at[name]] = self._match(key, inputs, luck(rows))
        return completed

    def _match(self, key: tuple[str, int, int], inputs: Floats, luck: Floats) -> Floats:
        predicted = self.models[key].predict(inputs, num_threads=1)
        if predicted.ndim == 2:
            return (predicted[:, :-1].cumsum(axis=1) < luck[:, None]).sum(axis=1)
        count = self.mean_match_candidates[key[0]]
        return self._observed[key[0]][_donors(self._donor_predictions[key], predicted, luck, count)]


def _donors(predictions: Floats, wanted: Floats, luck: Floats, count: int) -> NDArray[np.intp]:
    """One of the `count` rows nearest in rank to a wanted prediction, or of all equal to it."""
    order = predictions.argsort(kind="stable")
    first = np.searchsorted(predictions[order], wanted - 1e-9 * np.abs(wanted))
    end = np.searchsorted(predictions[order], wanted + 1e-9 * np.abs(wanted), side="right")
    width = np.maximum(end - first, min(count, len(order)))
    first = np.clip((first + end - width) // 2, 0, len(order) - width)
    return order[first + (luck * width).astype(np.intp)]
