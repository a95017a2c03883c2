"""What the ensemble asks of a base tree."""

from collections.abc import Callable
from typing import Literal, Protocol

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from laprak.analysis.encoding import Matrix
from laprak.analysis.rng import Integers


class Encoding(Protocol):
    # The predictor behind each column of the matrix.
    sources_: list[str]
    encoded_names_: list[str]
    pooled_: list[str]

    def transform(self, X: pd.DataFrame) -> Matrix: ...


class Tree(Protocol):
    @property
    def leaves(self) -> int | None: ...

    @property
    def root(self) -> int | None:
        """The matrix column of the first split; None without one."""

    def predict(self, matrix: Matrix) -> np.ndarray:
        """Class codes, or numbers."""

    def split_at(self, path: tuple[bool, ...], matrix: Matrix) -> tuple[int, np.ndarray] | None:
        """The column asked about after these turns to the left, and which rows then go left."""


# From the rows of a bootstrap sample, in the order drawn, and a seed.
Grower = Callable[[Integers, int], Tree]


class Learner(Protocol):
    name: Literal["cart", "rpart", "binned", "other"]
    needs_complete_rows: bool

    def encoding(self, X: pd.DataFrame) -> Encoding: ...

    def grower(self, encoding: Encoding, matrix: Matrix, y: np.ndarray, classes: int) -> Grower:
        """Does the work that all trees share. `classes` is 0 for regression."""


class OwnTree(BaseEstimator):
    """A base tree that is its own Learner. Only an ensemble can fit it."""

    needs_complete_rows = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
