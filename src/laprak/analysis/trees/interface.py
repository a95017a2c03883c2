"""What the ensemble asks of a base tree."""

from collections.abc import Callable
from typing import Literal, Protocol

import numpy as np
import pandas as pd

from laprak.analysis.encoding import Matrix
from laprak.analysis.rng import Integers


class Encoding(Protocol):
    # The predictor behind each column of the matrix.
    sources_: list[str]
    pooled_: list[str]

    def transform(self, X: pd.DataFrame) -> Matrix: ...


class Tree(Protocol):
    leaves: int
    # The matrix column of the first split; None for a tree without one.
    root: int | None

    def predict(self, matrix: Matrix) -> np.ndarray:
        """Class codes, or numbers."""


# From the rows of a bootstrap sample, in the order drawn, and a seed.
Grower = Callable[[Integers, int], Tree]


class Learner(Protocol):
    name: Literal["cart", "rpart", "histogram", "binned"]
    needs_complete_rows: bool

    def encoding(self, X: pd.DataFrame) -> Encoding: ...

    def grower(self, encoding: Encoding, matrix: Matrix, y: np.ndarray, classes: int) -> Grower:
        """Does the work that all trees share. `classes` is 0 for regression."""
