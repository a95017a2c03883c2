"""The table that every analysis starts from."""

from dataclasses import dataclass

import pandas as pd

from laprak.results import DataSummary, Task


@dataclass(frozen=True)
class Dataset:
    """X holds floats and categoricals (ordered ones are ordinal); y holds either.

    The index is the row's position in the table as read.
    """

    X: pd.DataFrame
    y: pd.Series
    time: pd.Series | None
    summary: DataSummary

    @property
    def task(self) -> Task:
        return self.summary.task

    @property
    def positive(self) -> str | None:
        return self.summary.positive

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat([self.X, self.y], axis=1)
