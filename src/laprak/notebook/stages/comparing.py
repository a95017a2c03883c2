"""07 and 08: choosing a model, validating it, and its threshold."""

from functools import cached_property

import numpy as np
import pandas as pd

from laprak.analysis import checks, validation
from laprak.analysis.bagging import Bagging, best_nbagg
from laprak.analysis.describe import changed_rows
from laprak.analysis.fit import judge_fit, rmse_se
from laprak.analysis.metrics import score
from laprak.analysis.preparation import changed_settings, steps_of
from laprak.analysis.sampling import is_classes
from laprak.analysis.voting import Prediction
from laprak.errors import EditError
from laprak.notebook.stages.base import Stage
from laprak.results.model import Comparison
from laprak.results.validation import Fit

# The chosen model's row among the baselines.
CHOSEN = ("bagging", "chosen_model")


class Comparing(Stage):
    fits_folds = True

    @cached_property
    def models(self) -> dict[int, Bagging]:
        return self.link.load_each("model") if self.own else self.names["models"]

    @cached_property
    def folds(self) -> validation.Folds | None:
        """After resampling, a row that is out of the bag has copies in it; only folds can judge."""
        if self.link.load("preparation").resampled is None:
            return None
        splitter = validation.splitter_for(*map(self.variable, ("cv", "folds", "seed")))
        return self.training_folds(splitter)

    @cached_property
    def out_of_fold(self) -> dict[int, Prediction]:
        assert self.folds
        return {
            nbagg: validation.joined(validation.cross_predict(model, self.folds))
            for nbagg, model in self.models.items()
        }

    @cached_property
    def errors(self) -> pd.Series:
        """Out of fold."""
        assert self.folds
        y = self.folds.y
        return pd.Series(
            {n: score(y[p.values.index], p).error for n, p in self.out_of_fold.items()}
        )

    @property
    def best(self) -> int:
        return best_nbagg(self.models, self.errors if self.folds else None)

    def _rmse_se(self) -> float | None:
        model = self.models[self.best]
        if is_classes(model.y_):
            return None
        predicted = model.oob_votes_.iloc[:, 0].to_numpy()
        scored = ~np.isnan(predicted)
        if scored.sum() < 2:
            return None
        return rmse_se(model.y_.to_numpy()[scored], predicted[scored])

    def finish(self) -> None:
        link, models, folds = self.link, self.models, self.folds
        best = self.best
        if link.history.left_by("tbl-banding").get("terbaik", best) != best:
            raise EditError(
                "The best model is the one with the lowest error on held-out training rows. To "
                "report one size only, give only that --nbagg; here keep: "
                "terbaik = galat_oob.idxmin()"
            )
        recipes = {(repr(model.estimator), model.digest_) for model in models.values()}
        if len(recipes) > 1:
            raise EditError(
                "The models differ in more than nbagg, but the report compares them by that alone. "
                "In 04_bagging, write the same `pohon` and the same rows for every nbagg, and give "
                "a sampler random_state=seed."
            )
        held_out = self.out_of_fold[best].shares if folds else models[best].oob_votes_
        link.save(best=best, best_nbagg=best, held_out_shares=held_out)
        comparison = Comparison(
            oob_curve=tuple(models[max(models)].oob_curve_),
            changed_rows=changed_rows(link.load_each("prediction")),
            rmse_se=self._rmse_se(),
            cv_errors=tuple(self.errors) if folds else None,
            cv_scheme=folds.scheme if folds else None,
            cv_folds=len(folds) if folds else None,
        )
        link.record(best_nbagg=best, best_model=list(models).index(best), comparison=comparison)
        self.finish_brief(link.load_each("prediction")[best])


class Validating(Stage):
    fits_folds = True

    def folds(self) -> tuple[validation.Folds, list[Prediction]]:
        """From what `cross_validate` fitted; leave-one-out's models are too many to keep."""
        link, names = self.link, self.names
        splitter, validated = self.variable("pembagi"), names.get("hasil_cv")
        model = link.load_each("model")[link.load("best")] if self.own else names["model"]
        folds = self.training_folds(splitter)
        if validated is None:
            return folds, validation.cross_predict(model, folds)
        expected = _recipe([*folds.steps, *steps_of(validation.unfitted_copy(model))])
        fitted = validated.get("estimator", [None])[0]
        if "indices" not in validated or _recipe(steps_of(fitted)) != expected:
            raise EditError(
                "Cross-validation must repeat the chosen model. Add steps in 03_splitting, "
                "and keep here: hasil_cv = cross_validate(alur, X_asli, y_asli, cv=pembagi, "
                "return_estimator=True, return_indices=True)"
            )
        return folds, folds.adopt(validated)

    def held_out(self) -> Prediction:
        folds, by_fold = (self.variable(name, "tbl-cv") for name in ("lipatan", "prediksi_cv"))
        on_test = self.link.load_each("prediction")[self.link.load("best")]
        # In time, the earlier folds are fitted on a small part of the rows.
        return validation.joined([*by_fold[-1 if folds.scheme == "time" else 0 :], on_test])

    def _fit(self) -> Fit:
        y, rows, best = self.link.load("y", "train_rows", "best")
        return judge_fit(y[rows], self.link.load_each("fitted")[best], y, self.held_out().values)

    def finish(self) -> None:
        fit, scores = self._fit(), self.variable("skor", "tbl-pembanding")
        made = self.variable("periksa", "pemeriksaan")
        # Whether the model beats a constant guess is decided once, by that check.
        found = {check.code for check in checks.findings(made)}
        if fit.diagnosis == "good" and "no_better_than_baseline" in found:
            fit = fit.model_copy(update={"diagnosis": "unclear"})
        made = [*made, *checks.fit(fit)]
        curve = self.variable("kurva", "fig-belajar")
        if self.link.context.settings.is_tuned:
            out_of_fold = validation.joined(self.variable("prediksi_cv", "tbl-cv"))
            self.link.save(held_out_shares=out_of_fold.shares)
        self.link.record(
            cross_validation=self.variable("hasil", "tbl-cv"),
            learning_curve=curve.model_copy(update={"diagnosis": fit.diagnosis}),
            fit=fit,
            dependence=self.link.history.left_by("fig-parsial").get("parsial", ()),
            baselines={name: one for name, one in scores.items() if name not in CHOSEN},
            uncertainty=self.variable("uji", "tbl-selang"),
            importance=self.variable("penting", "fig-kepentingan"),
            checks=made,
            findings=checks.findings(made),
        )


def _recipe(steps: list[object]) -> list[tuple[str, dict[str, str]]]:
    return [
        (type(step).__name__, {k: v for k, v in changed_settings(step).items() if k != "oob_score"})
        for step in steps
    ]


class Thresholding(Stage):
    def finish(self) -> None:
        self.link.record(threshold=self.variable("ambang", "tbl-ambang"))
