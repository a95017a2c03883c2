"""The folds of 03, a method's own notebook, and 07: models chosen by cross-validation."""

import pkgutil
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline

from laprak.analysis import validation
from laprak.analysis.fit import rmse_se
from laprak.analysis.metrics import score
from laprak.analysis.predicting import predict, score_kind
from laprak.analysis.preparation import changed_settings, steps_of
from laprak.analysis.sampling import is_classes
from laprak.analysis.uncertainty import holm, paired_test
from laprak.choices import family_of
from laprak.common.hashing import hash_bytes
from laprak.errors import EditError, InputError
from laprak.notebook.stages.base import Stage
from laprak.results.model import Comparison, MethodPair, TunedModel
from laprak.workspace.methods import Method, method_of_notebook

# Fold means that are equal on paper can differ in their last bits.
TIE_DIGITS = 10
# The key of the only candidate, as a table shows it.
UNSWEPT = "–"
MEASURES = ("accuracy", "neg_root_mean_squared_error", "neg_mean_squared_error")


def error_of(mean_score: float, measure: str) -> float:
    """The error rate, or the RMSE."""
    if measure == "accuracy":
        return 1 - mean_score
    return abs(mean_score) ** (0.5 if measure == "neg_mean_squared_error" else 1)


class Folding(Stage):
    def finish(self) -> None:
        link, splitter, measure = self.link, self.variable("pembagi"), self.variable("ukuran")
        X, y, rows = link.load("X_split", "y", "train_rows")
        scheme = validation.scheme_of(splitter, self.names["cv"])
        if measure not in MEASURES:
            raise EditError("The report chooses by accuracy or by RMSE; put back `ukuran`.")
        once, again = (validation.splits_of(splitter, X.loc[rows], y[rows]) for _ in range(2))
        if not all(np.array_equal(a[1], b[1]) for a, b in zip(once, again, strict=True)):
            raise EditError("Each model must get the same folds; give `pembagi` random_state=seed.")
        if is_classes(y) and any(y[rows].iloc[fitted].nunique() < 2 for fitted, _ in once):
            raise InputError(
                f"A fold would be fitted on one class of {y.name!r} alone; add rows of the other, "
                "or use --cv stratified."
            )
        link.save(splitter=splitter, measure=measure, folding=(scheme, len(once)))


class Tuning(Stage):
    fits_folds = True
    _checked: str | None = None

    @cached_property
    def method(self) -> Method:
        method = method_of_notebook(self.link.context.stock)
        assert method
        return method

    @property
    def candidates(self) -> dict[Any, Any]:
        """By swept value, the simplest first."""
        if self.method.sweep or "calon" in self.names:
            return self.variable("calon")
        return {UNSWEPT: self.variable("model")}

    @property
    def scores(self) -> dict[Any, float]:
        scores = self.variable("skor", "penalaan")
        return dict(scores) if isinstance(scores, dict | pd.Series) else {UNSWEPT: scores}

    def follow(self) -> None:
        if not self.own:
            return
        # The last cell asks again, and fits nothing twice unless the models have changed.
        state = hash_bytes(
            cloudpickle.dumps((self.candidates, self.scores, self.variable("model")))
        )
        if state != self._checked:
            self._check_kinds()
            self._check_fits()
            self._check_choice()
            self._checked = state

    def _check_kinds(self) -> None:
        method = self.method
        name = method.estimators.get(family_of(self.link.load("task")))
        for model in self.candidates.values() if name else ():
            *steps, last = model.steps if isinstance(model, Pipeline) else [("", model)]
            is_scaling = all(s == "passthrough" or "Scaler" in type(s).__name__ for _, s in steps)
            kind = pkgutil.resolve_name(name or "")
            has_its_steps = bool(steps) == method.is_scaled or method.uneven
            if type(last[1]) is not kind or not has_its_steps or not is_scaling:
                line = f"{kind.__name__}(...)"
                line = (
                    f"make_pipeline(SCALER or 'passthrough', {line})" if method.is_scaled else line
                )
                raise EditError(
                    f"This notebook's text describes {line}. Put other steps in `persiapan` in "
                    "03_splitting, and any other estimator in 04_custom, with --method custom."
                )
            if fixed := sorted(changed_settings(last[1]).keys() & set(method.fixed)):
                raise EditError(f"The text cannot describe {fixed[0]}; use --method custom.")

    def _check_fits(self) -> None:
        X, y, X_test = self.link.load("X_train", "y_train", "X_test")
        for model in self.candidates.values():
            ours = predict(clone(model).fit(X, y), X_test, y)
            theirs = predict(model, X_test, y)
            a, b = (one.values if one.shares is None else one.shares for one in (ours, theirs))
            if not np.allclose(a, b, rtol=1e-9, atol=1e-12):
                raise EditError(
                    "Fitted again on X_train and y_train, the model predicts otherwise. Give it "
                    "random_state=seed, keep model.fit(X_train, y_train), and change the rows or "
                    "columns in 03_splitting."
                )

    def _check_choice(self) -> None:
        X, y, rows, steps = self.link.load("X_split", "y", "train_rows", "steps")
        splitter, measure = self.link.load("splitter", "measure")
        for value, model in self.candidates.items():
            whole = validation.with_model(steps, model)
            ours = cross_val_score(whole, X.loc[rows], y[rows], cv=splitter, scoring=measure)
            if not np.isclose(ours.mean(), self.scores.get(value, np.nan), rtol=1e-9):
                raise EditError(
                    "`skor` is not the mean over the folds of the training rows, by which the "
                    "report says that the model was chosen. Give a model that draws at random "
                    "random_state=seed, and keep the cell that makes `skor`."
                )
        if self.candidates[self._chosen] is not self.variable("model"):
            raise EditError(
                "`model` must be the best of `calon`, and the simplest on a tie. Change the "
                "estimator where `calon` is made, and keep: model = calon[terpilih]"
            )

    def _ascending(self) -> list[Any]:
        if not self.method.sweep:
            return list(self.candidates)
        return sorted(self.candidates, key=lambda value: (value is None, value))

    @property
    def _chosen(self) -> Any:
        sweep, values = self.method.sweep, self._ascending()
        simplest_first = values[::-1] if sweep and sweep.simpler == "larger" else values
        return max(simplest_first, key=lambda value: round(self.scores[value], TIE_DIGITS))

    def finish(self) -> None:
        self.follow()
        sweep, described = self.method.sweep, list(self._describe())
        # Under the option's name too, as `nbagg` always was.
        named = [{sweep.option: one.value} if sweep else {} for one in described]
        self.link.record(models=[dict(a) | b for a, b in zip(described, named, strict=True)])
        self.link.save(model=self.candidates[self._chosen], candidates=self.candidates)
        self.link.save(scores=self.scores, described=described)

    def _describe(self) -> Iterator[TunedModel]:
        link, sweep = self.link, self.method.sweep
        X_real, y, rows, positive = link.load("X_real", "y", "train_rows", "positive")
        X_test, y_test, measure = link.load("X_test", "y_test", "measure")
        preparation, fitted_rows = link.load("preparation"), len(link.load("y_train"))
        for value in self._ascending():
            *steps, last = steps_of(model := self.candidates[value])
            swept = {sweep.parameter: last.get_params()[sweep.parameter]} if sweep else {}
            if any(actual != value for actual in swept.values()):
                raise EditError(f"calon[{value!r}] has {swept}; each key must be that value.")
            if self.method.takes_base:
                *steps, last = steps_of(last.estimator)
            settings = changed_settings(last)
            settings = {k: v for k, v in settings.items() if k not in (*swept, "random_state")}
            yield TunedModel(
                method=self.method.name,
                params=swept | self.names.get("pengaturan", {}),
                value=value if sweep else None if value == UNSWEPT else str(value),
                estimator=type(last).__name__,
                settings=settings,
                own_steps=tuple(type(step).__name__ for step in steps),
                score_kind=score_kind(model) if is_classes(y) else None,
                cv_error=error_of(self.scores[value], measure),
                is_chosen=value == self._chosen,
                features=tuple(X_test),
                rows_fitted=fitted_rows,
                preparation=preparation,
                train=score(y[rows], predict(model, X_real, y), positive),
                test=score(y_test, predict(model, X_test, y), positive),
            )


class Choosing(Stage):
    fits_folds = True

    def finish(self) -> None:
        link = self.link
        models: list[TunedModel] = [
            m for some in link.load_each("described").values() for m in some
        ]
        finalists = (model for model in models if model.is_chosen)
        best = min(finalists, key=lambda model: round(model.cv_error, TIE_DIGITS))
        (scheme, count), seed = link.load("folding"), self.variable("seed")
        y_test, predictions = link.load("y_test"), link.load_each("prediction")
        link.save(best=best.method)
        link.record(
            best_model=models.index(best),
            comparison=Comparison(
                rmse_se=None if is_classes(y_test) else self._rmse_se(best.method),
                cv_errors=tuple(model.cv_error for model in models),
                cv_scheme=scheme,
                cv_folds=count,
                pairs=tuple(_pairs(y_test, predictions, seed)),
            ),
        )
        self.finish_brief(predictions[best.method])

    def _rmse_se(self, method: str) -> float:
        """From the residuals out of fold."""
        folds = self.training_folds(self.link.load("splitter"))
        model = self.link.load_each("model")[method]
        values = validation.joined(validation.cross_predict(model, folds)).values
        return rmse_se(folds.y[values.index].to_numpy(), values.to_numpy())


def _pairs(y: pd.Series, predictions: dict[Any, Any], seed: int) -> Iterator[MethodPair]:
    pairs = list(combinations(predictions, 2))
    tests = [
        paired_test(y, predictions[a].values, predictions[b].values, b, seed) for a, b in pairs
    ]
    adjusted = holm([test.p_value for test in tests])
    for (first, second), test, p in zip(pairs, tests, adjusted, strict=True):
        yield MethodPair(
            first=first, second=second, gain=test.gain, p_value=test.p_value, adjusted=p
        )
