"""Cross-validation of the whole pipeline on the training rows."""

import copy
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import KFold, LeaveOneOut, StratifiedKFold, TimeSeriesSplit
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from laprak.analysis.bagging import Bagging
from laprak.analysis.metrics import headline, score
from laprak.analysis.predicting import Predictor
from laprak.analysis.preparation import Steps, fit_steps, is_sampler, steps_of, transformed
from laprak.analysis.progress import counted
from laprak.analysis.rng import Integers
from laprak.analysis.sampling import strata
from laprak.analysis.voting import Prediction
from laprak.errors import EditError
from laprak.results.base import Scheme
from laprak.results.model import Scores
from laprak.results.validation import CrossValidation

Result = TypeVar("Result")

# A learning curve from leave-one-out would repeat its cost at every size.
CURVE_FOLDS_FOR_LOO = 5
SPLITTERS: dict[Scheme, Any] = {
    "stratified": StratifiedKFold,
    "kfold": KFold,
    "loo": LeaveOneOut,
    "time": TimeSeriesSplit,
}


@dataclass(frozen=True)
class Fold:
    """All training rows, prepared from the `fitted` ones alone. Rows are given by position."""

    X: pd.DataFrame
    y: pd.Series
    fitted: Integers
    held_out: Integers
    # The steps from the first sampler on, which depend on the rows that a model is given.
    later_steps: Steps
    # Those steps and the model, where cross-validation has already fitted them.
    validated: Predictor | None

    def predict(self, model: BaseEstimator, fitted: Integers, asked: Integers) -> Prediction:
        steps, X, y = fit_steps(self.later_steps, self.X.iloc[fitted], self.y.iloc[fitted])
        return Predictor(steps, clone(model).fit(X, y), self.y).aggregate(self.X.iloc[asked])


def splitter_for(scheme: Scheme, count: int, seed: int) -> Any:
    shuffling = {"shuffle": True, "random_state": seed} if scheme != "time" else {}
    return LeaveOneOut() if scheme == "loo" else SPLITTERS[scheme](count, **shuffling)


def scheme_of(splitter: Any, asked: Scheme) -> Scheme:
    """A list is the folds that a stock cell drew by the quartiles of a numeric target."""
    kinds = {kind: scheme for scheme, kind in SPLITTERS.items()}
    if not (scheme := asked if isinstance(splitter, list) else kinds.get(type(splitter))):
        raise EditError(
            "The report describes StratifiedKFold, KFold, TimeSeriesSplit and LeaveOneOut; "
            "choose with --cv and --folds, or write: pembagi = KFold(folds, shuffle=True)"
        )
    return scheme


def splits_of(splitter: Any, X: pd.DataFrame, y: pd.Series) -> list[tuple[Integers, Integers]]:
    # A class with fewer rows than folds only makes some folds' scores undefined.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return splitter if isinstance(splitter, list) else list(splitter.split(X, strata(y)))


def with_model(steps: Steps, model: Any = None) -> Any:
    """The unfitted steps and a last one named "model", in a pipeline that can hold them."""
    kind = Pipeline
    if any(map(is_sampler, steps)):
        from imblearn.pipeline import Pipeline as kind  # type: ignore[no-redef]
    return kind([*((f"step{at}", step) for at, step in enumerate(steps)), ("model", model)])


class Folds:
    """Splits the training rows, and prepares each fold once."""

    def __init__(self, X: pd.DataFrame, y: pd.Series, steps: Steps, splitter: Any) -> None:
        self.X, self.y, self.steps = X, y, steps
        self.scheme, self.splits = scheme_of(splitter, "stratified"), splits_of(splitter, X, y)
        self._prepared: dict[int, pd.DataFrame] = {}
        self._models: dict[int, Predictor] = {}

    def adopt(self, validated: Mapping[str, Any]) -> list[Prediction]:
        """Takes the folds and fitted pipelines of `cross_validate`, and gives their predictions."""
        self.splits = list(zip(*map(validated["indices"].get, ("train", "test")), strict=True))
        predictions = []
        for at, pipeline in enumerate(validated["estimator"]):
            steps, model = steps_of(pipeline[:-1]), pipeline[-1]
            self._prepared[at] = X = transformed(steps[: self._first_sampler], self.X)
            self._models[at] = fitted = Predictor(steps[self._first_sampler :], model, self.y)
            predictions.append(fitted.aggregate(X.iloc[self.splits[at][1]]))
        return predictions

    @property
    def _first_sampler(self) -> int:
        return len(list(takewhile(lambda step: not is_sampler(step), self.steps)))

    def __len__(self) -> int:
        return len(self.splits)

    def _fold(self, at: int) -> Fold:
        first, later = self.steps[: self._first_sampler], self.steps[self._first_sampler :]
        fitted, held_out = self.splits[at]
        if (X := self._prepared.get(at)) is None:
            steps, _, _ = fit_steps(first, self.X.iloc[fitted], self.y.iloc[fitted])
            X = transformed(steps, self.X)
            if self.scheme != "loo":
                self._prepared[at] = X
        return Fold(X, self.y, fitted, held_out, later, self._models.get(at))

    def map(self, work: Callable[[Fold], Result]) -> list[Result]:
        jobs = (delayed(lambda at: work(self._fold(at)))(at) for at in range(len(self)))
        results = Parallel(-1, prefer="threads", return_as="generator")(jobs)
        return list(counted(results, len(self), "fold"))

    def for_curve(self, seed: int) -> "Folds":
        if self.scheme == "time":
            # The first folds would end the curve at a small part of the rows.
            latest = copy.copy(self)
            latest.splits, skipped = self.splits[-2:], len(self) - 2
            latest._prepared = {at - skipped: X for at, X in self._prepared.items()}
            latest._models = {at - skipped: model for at, model in self._models.items()}
            return latest
        if self.scheme != "loo":
            return self
        count = min(CURVE_FOLDS_FOR_LOO, len(self.y))
        return Folds(self.X, self.y, self.steps, splitter_for("kfold", count, seed))


def unfitted_copy(model: BaseEstimator, is_kept: bool = True) -> BaseEstimator:
    """Of laprak's ensemble, one that scores no OOB rows, and may keep no trees in the cache."""
    if not isinstance(model, Bagging):
        return clone(model)
    return clone(model).set_params(oob_score=False, **{} if is_kept else {"memory": False})


def joined(predictions: list[Prediction]) -> Prediction:
    shares = [prediction.shares for prediction in predictions if prediction.shares is not None]
    return Prediction(
        pd.concat([prediction.values for prediction in predictions]),
        pd.concat(shares) if shares else None,
    )


def cross_predict(model: BaseEstimator, folds: Folds) -> list[Prediction]:
    # Leave-one-out would fill the cache with an ensemble for every row.
    recipe = unfitted_copy(model, is_kept=folds.scheme != "loo")
    return folds.map(lambda fold: fold.predict(recipe, fold.fitted, fold.held_out))


def score_folds(
    folds: Folds, predictions: list[Prediction], best: int | str, positive: str | None
) -> CrossValidation:
    def scored(prediction: Prediction) -> Scores:
        return score(folds.y[prediction.values.index], prediction, positive)

    scores, pooled = [scored(prediction) for prediction in predictions], scored(joined(predictions))
    table = pd.DataFrame([headline(one) for one in scores], dtype=float)
    mean, sd = (
        {name: None if np.isnan(value) else value for name, value in summary.items()}
        for summary in (table.mean(), table.std())
    )
    if folds.scheme == "loo":
        # One row has no precision or AUC: these exist only over all rows together.
        mean, sd = headline(pooled), dict.fromkeys(sd)
    return CrossValidation(
        scheme=folds.scheme,
        nbagg=best if isinstance(best, int) else None,
        folds=tuple(scores),
        fold_rows=tuple(len(held_out) for _, held_out in folds.splits),
        mean=mean,
        sd=sd,
        pooled=pooled,
    )


def fold_table(validation: CrossValidation) -> pd.DataFrame:
    """One row for each fold, then their mean and standard deviation."""
    if validation.scheme == "loo":
        return pd.DataFrame({"pooled": validation.mean}, dtype=float).T
    rows: dict[object, object] = {
        at: headline(scores) for at, scores in enumerate(validation.folds, start=1)
    }
    return pd.DataFrame({**rows, "mean": validation.mean, "std": validation.sd}, dtype=float).T
