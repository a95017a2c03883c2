"""Many trees' answers become one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from laprak.analysis.rng import Integers, RStream

# Up to here, comparing every row with every class is quicker than finding its cell.
FEW_CLASSES = 8


@dataclass(frozen=True)
class Prediction:
    values: pd.Series
    # For classes: each one's share of the votes or other score, and the rows with tied votes.
    shares: pd.DataFrame | None = None
    ties: int = 0


class Tally:
    """For each row the votes by class, or the sum of the predictions."""

    def __init__(self, rows: int, classes: int) -> None:
        self.classes = classes
        self.totals = np.zeros((max(classes, 1), rows), dtype=np.int32 if classes else float)
        self.voters = np.zeros(rows, dtype=np.int32)

    def add(self, answers: np.ndarray, rows: Integers | slice = slice(None)) -> None:
        self.voters[rows] += 1
        if 0 < self.classes <= FEW_CLASSES and isinstance(rows, slice):
            self.totals += answers == np.arange(self.classes, dtype=answers.dtype)[:, None]
        elif self.classes:
            places = np.arange(len(self.voters)) if isinstance(rows, slice) else rows
            self.totals.ravel()[answers.astype(np.intp) * len(self.voters) + places] += 1
        else:
            self.totals[0, rows] += answers

    def shares(self) -> NDArray[np.float64]:
        """Rows by classes, NaN where no tree voted. For regression, one column of means."""
        return (self.totals / np.where(self.voters, self.voters, np.nan)).T

    def decide(
        self, stream: RStream, rows: NDArray[np.bool_] | slice = slice(None)
    ) -> tuple[np.ndarray, int]:
        """Each row's winner or mean, and the number of ties. A tie draws among its leaders."""
        if not self.classes:
            return self.totals[0, rows] / self.voters[rows], 0
        leaders = self.totals == self.totals.max(axis=0)
        codes = np.arange(self.classes, dtype=np.min_scalar_type(self.classes))
        winners, sizes = (leaders * codes[:, None]).max(axis=0), leaders.sum(0, codes.dtype)
        tied = np.flatnonzero((sizes > 1) & (True if isinstance(rows, slice) else rows))
        if self.classes == 2:
            draws = stream.indices(2, len(tied))
        else:
            draws = np.array([stream.index(size) for size in sizes[tied].tolist()])
        winners[tied] = (leaders[:, tied].cumsum(axis=0) > draws).argmax(axis=0)
        return winners[rows], len(tied)
