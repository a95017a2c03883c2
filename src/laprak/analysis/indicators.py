"""Which predictor, and which of its categories, each one-hot column stands for."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import OneHotEncoder

from laprak.analysis.preparation import Steps, steps_of

Indicators = dict[str, tuple[str, str]]


def _encoders(step: Any) -> Iterator[OneHotEncoder]:
    if isinstance(step, ColumnTransformer):
        for _, part, _ in step.transformers_:
            for inner in steps_of(part):
                yield from _encoders(inner)
    elif isinstance(step, OneHotEncoder) and hasattr(step, "feature_names_in_"):
        yield step


def indicators(fitted: Steps, X: pd.DataFrame) -> Indicators:
    """Only those that reach the model as 0 and 1."""
    found = {
        f"{name}_{level}": (name, str(level))
        for step in fitted
        for encoder in _encoders(step)
        for name, levels in zip(encoder.feature_names_in_, encoder.categories_, strict=True)
        for level in levels
    }
    return {name: found[name] for name in X if name in found and X[name].isin((0, 1)).all()}
