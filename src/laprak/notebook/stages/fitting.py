"""04 to 06: the ensemble, and its predictions."""

from contextlib import suppress

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from laprak.analysis.bagging import Bagging
from laprak.analysis.describe import (
    describe_least_sure,
    describe_residuals,
    describe_roc,
    describe_votes,
)
from laprak.analysis.first_tree import first_tree
from laprak.analysis.metrics import score
from laprak.analysis.predicting import predict
from laprak.errors import EditError
from laprak.notebook import pipeline_edits
from laprak.notebook.pipeline_edits import Prepared
from laprak.notebook.stages.base import Stage
from laprak.settings import FLAGSHIP

MODEL_LINE = "model = Bagging(pohon, nbagg, random_state=seed)"


class Fitting(Stage):
    def follow(self) -> None:
        self._prepared()

    def _prepared(self) -> Prepared | None:
        if not self.own:
            return None
        model, link = self._checked_model(), self.link
        calls = [
            c for c in pipeline_edits.fit_calls(link.history) if isinstance(c.estimator, Bagging)
        ]
        given = [
            [pipeline_edits.evaluate(argument, self.names) for argument in call.arguments[:2]]
            for call in reversed(calls)
        ]
        for X, y in (*(pair for pair in given if len(pair) == 2), self._pair("train")):
            with suppress(ValueError, TypeError):
                if model.was_fitted_on(X, y):
                    break
        else:
            raise EditError(
                "The training rows were changed after the model was fitted; write "
                "model.fit(X_train, y_train) below that change."
            )
        if not link.load("y_test").equals(self.names.get("y_test", link.load("y_test"))):
            raise EditError("y_test was changed here; the split belongs in 03_splitting.")
        prepared = self.follow_pipeline(X, y, self.names.get("X_test", link.load("X_test")))
        is_named = list(model.dtypes_) == list(prepared.X_train) and isinstance(y, pd.Series)
        if not is_named or model.y_.dtype != prepared.y_train.dtype:
            model.fit(prepared.X_train, prepared.y_train)
        self.names |= {"X_train": prepared.X_train, "y_train": prepared.y_train}
        return prepared

    def _pair(self, part: str) -> list[object]:
        return [self.names.get(f"X_{part}"), self.names.get(f"y_{part}")]

    def _checked_model(self) -> Bagging:
        model, context = self.variable("model"), self.link.context
        if not isinstance(model, Bagging) or not (model.oob_score and model.bootstrap):
            raise EditError(
                "`model` is what the report describes. Give any other model another name, put "
                f"preparation steps in `persiapan` in 03_splitting, and write: {MODEL_LINE}"
            )
        if (model.nbagg, model.random_state) != (context.value, context.settings.seed):
            raise EditError(
                "The report states the settings' nbagg and seed. Change them with --nbagg and "
                f"--seed, and write: {MODEL_LINE}"
            )
        if repr(model.estimator) != getattr(model, "asked_", None):
            raise EditError("`model` is not fitted as it stands; write model.fit(X_train, y_train)")
        return model

    def finish(self) -> None:
        link, prepared, model = self.link, self._prepared(), self.names["model"]
        preparation = self.hand_on(prepared) if prepared else link.load("preparation")
        # Smaller folds must grow the same kind of tree.
        link.save(model=model.set_params(estimator=model.estimator_, binned=False))
        top = first_tree(model, self.names["X_train"])
        params = {"nbagg": model.nbagg} | self.names.get("pengaturan", {})
        link.record(method=FLAGSHIP, params=params, **dict(model.summary()), first_tree=top)
        link.record(
            features=list(model.dtypes_), rows_fitted=len(model.y_), preparation=preparation
        )


class Evaluating(Stage):
    def finish(self) -> None:
        link, names = self.link, ("model", "X_test", "y_test")
        model, X_test, y_test = link.load(*names) if self.own else map(self.variable, names)
        prediction = predict(model, X_test, y_test)
        shown = link.history.left_by("tbl-metrik")
        if self.own and not (
            np.array_equal(shown.get("y_pred", prediction.values), prediction.values)
            and y_test.equals(shown["y_test"])
        ):
            raise EditError(
                "The tables would show other predictions than the text describes. Keep "
                "y_pred = model.predict(X_test), and give your own another name. Change the model "
                "in its own notebook, and the threshold with --cost-fn."
            )
        X_real, y, rows, positive = link.load("X_real", "y", "train_rows", "positive")
        fitted = predict(model, X_real, y)
        scores = {
            "test": score(y_test, prediction, positive),
            "train": score(y[rows], fitted, positive),
        }
        link.save(prediction=prediction, fitted=fitted.values, **scores)
        draws_ties = isinstance(model, Bagging) and prediction.shares is not None
        link.record(**scores, **{"tied_test_rows": prediction.ties} if draws_ties else {})


class Roc(Stage):
    def finish(self) -> None:
        link = self.link
        link.save(roc=self.variable("kurva", "tbl-auc"))
        y_test, prediction = link.load("y_test", "prediction")
        if isinstance(nbagg := link.context.value, int):
            link.record(votes=describe_votes(y_test, prediction, nbagg))
        else:
            link.record(least_sure=describe_least_sure(y_test, prediction, link.load("positive")))
        if (positive := link.load("positive")) is not None and y_test.nunique() == 2:
            fpr, tpr, _ = roc_curve(
                y_test == positive, prediction.shares[positive], drop_intermediate=False
            )
            link.record(roc=describe_roc(fpr, tpr))


class Residuals(Stage):
    def finish(self) -> None:
        y_test, prediction = self.link.load("y_test", "prediction")
        self.link.record(residuals=describe_residuals(y_test, prediction.values))
