"""Asks a model about altered rows, in whichever form it answers fastest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from laprak.analysis.bagging import Bagging
from laprak.analysis.predicting import Predictor

Model = Bagging | Predictor


@dataclass(frozen=True)
class Shuffler:
    # From the rows to ask about, a predictor, and the rows that lend their value of it.
    outputs: Callable[[np.ndarray, str | None, np.ndarray], np.ndarray]
    # Of one prediction, in passes down a tree.
    cost: int


def outputs(model: Model, X: pd.DataFrame) -> np.ndarray:
    """Rows by classes, or one column of numbers."""
    if isinstance(model, Bagging):
        return model.tally(model.encoding_.transform(X)).shares()
    return model.outputs(X)


def shuffler(model: Model, X: pd.DataFrame) -> Shuffler:
    if not isinstance(model, Bagging):

        def of_table(rows: np.ndarray, name: str | None, donors: np.ndarray) -> np.ndarray:
            table = X.iloc[rows]
            return model.outputs(table.assign(**{name: X[name].array[donors]}) if name else table)

        # Neighbours and support vectors take a time that grows with the training rows.
        return Shuffler(of_table, max(100, len(model.y) // 10))
    whole, sources = model.encoding_.transform(X), np.array(model.encoding_.sources_, dtype=object)

    def of_matrix(rows: np.ndarray, name: str | None, donors: np.ndarray) -> np.ndarray:
        matrix, columns = whole[rows], np.flatnonzero(sources == name)
        matrix[:, columns] = whole[np.ix_(donors, columns)]
        return model.tally(matrix).shares()

    return Shuffler(of_matrix, model.nbagg)
