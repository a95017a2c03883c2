"""Many trees' answers become one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from laprak.analysis.rng import Integers, RStream


@dataclass(frozen=True)
class Prediction:
    values: pd.Series
    # For classes: each one's share of the votes, and the number of rows with tied votes.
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
        if self.classes:
            self.totals[answers, np.arange(len(self.voters))[rows]] += 1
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
            return self.shares()[rows, 0], 0
        totals = self.totals[:, rows]
        leaders = totals == totals.max(axis=0)
        winners, sizes = leaders.argmax(axis=0), leaders.sum(axis=0)
        tied = np.flatnonzero(sizes > 1)
        if self.classes == 2:
            draws = stream.indices(2, len(tied))
        else:
            draws = np.array([stream.index(size) for size in sizes[tied].tolist()])
        winners[tied] = (leaders[:, tied].cumsum(axis=0) > draws).argmax(axis=0)
        return winners, len(tied)
