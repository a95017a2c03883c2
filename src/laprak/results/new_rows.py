"""The predictions for a file of new rows, in summary. The rows themselves stay in the CSV."""

from laprak.results.base import Spread
from laprak.results.data import Novelty

# What the predicting notebook leaves for prediksi.csv: its new columns, by name.
PREDICTIONS_FILE = "predictions.json"


class Predicted(Novelty):
    classes: dict[str, int]
    values: Spread | None
    # The predictors whose empty cells took the training rows' median or mode.
    filled: tuple[str, ...]
    has_scores: bool
