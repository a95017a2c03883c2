"""09: predictions for new rows."""

import json
from typing import Any

import numpy as np
import pandas as pd

from laprak.analysis.describe import spread
from laprak.analysis.predicting import Predictor, score_kind
from laprak.analysis.voting import Prediction
from laprak.data.dataset import class_counts, novelty
from laprak.errors import EditError, listed
from laprak.notebook.stages.base import Stage
from laprak.results.new_rows import PREDICTIONS_FILE, Predicted


class Predicting(Stage):
    def new_rows(self) -> pd.DataFrame:
        X, new, edits = self.link.load("X_split", "X_new", "edits")
        if changed := (*edits.added, *edits.changed, *edits.emptied):
            raise EditError(
                f"Your cells made or changed {listed(changed)} before the split, which cannot be "
                "repeated on the rows of --predict. Use [data.bins] or --missing, or write it in "
                "03_splitting: persiapan = make_pipeline(imputer, FunctionTransformer(...))"
            )
        return new[list(X)]

    def prediction(self) -> Prediction:
        link, new = self.link, self.variable("X_baru")
        y, steps, best = link.load("y", "fitted_steps", "best")
        found = Predictor(steps, link.load_each("model")[best], y).aggregate(new)
        # Imputed cells and tied votes are drawn by lot, and a row must keep the answer it had.
        tested = link.load_each("prediction")[best]
        X_test = link.load("X").loc[tested.values.index, list(new)]
        twins = _numbered(X_test).get_indexer(_numbered(self.new_rows()))
        rows = np.flatnonzero(twins >= 0)
        found.values.iloc[rows] = tested.values.iloc[twins[rows]].array
        if found.shares is not None:
            found.shares.iloc[rows] = tested.shares.iloc[twins[rows]].to_numpy()
        return found

    def finish(self) -> None:
        link, found, new = self.link, self.variable("hasil", "tbl-prediksi"), self.new_rows()
        X, rows, best = link.load("X", "train_rows", "best")
        model = link.load_each("model")[best]
        has_scores = found.shares is not None and score_kind(model) != "label"
        scores: Any = found.shares.rename(columns=str).to_dict("list") if has_scores else {}
        if link.output:
            columns = {"values": found.values.tolist(), "scores": scores, "kind": score_kind(model)}
            (link.output / PREDICTIONS_FILE).write_text(json.dumps(columns), encoding="utf-8")
        is_filled = new.isna().any() & self.variable("X_baru").notna().all()
        predicted = Predicted(
            **dict(novelty(new, X.loc[rows])),
            classes=class_counts(found.values),
            values=spread(found.values) if found.shares is None else None,
            filled=tuple(new.columns[is_filled]),
            has_scores=has_scores,
        )
        link.record(predicted=predicted)


def _numbered(X: pd.DataFrame) -> pd.MultiIndex:
    """Each row's content, and how often that has stood above it."""
    keys = pd.util.hash_pandas_object(X, index=False)
    return pd.MultiIndex.from_arrays([keys, keys.groupby(keys).cumcount()])
