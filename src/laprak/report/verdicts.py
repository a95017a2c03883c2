"""Each judgement of the report, made once and with its uncertainty. Every chapter reads these."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from laprak.report.wording import SIGNIFICANCE, auc_band, verdict
from laprak.results import Results
from laprak.results.model import BaggedModel, ClassScores, Model
from laprak.results.validation import Interval, Threshold

Agreement = Literal["agrees", "test_worse", "test_better"]

# What the author's own code shows that they have tried.
TRIED = {
    "boosting": r"Boost|XGB|LGBM",
    "tuning": r"max_depth|min_samples_|ccp_alpha|SearchCV",
    "resampling": r"fit_resample|imblearn|class_weight",
    "forest": r"RandomForest",
    "validation": r"cross_val|KFold",
}
# An interval wider than this share of its estimate's scale says little.
WIDE = 0.2


@dataclass(frozen=True)
class AucVerdict:
    """`band` is the one that the whole interval reaches; `is_settled`, that it lies within it."""

    interval: Interval
    band: str | None
    is_settled: bool
    beats_chance: bool


@dataclass(frozen=True)
class MainMeasure:
    name: str
    interval: Interval | None
    # None for the majority vote, or the mean.
    threshold: float | None
    is_wide: bool


@dataclass(frozen=True)
class Verdicts:
    # None where the report has no validation to tell from.
    has_skill: bool | None
    # Where the test rows alone do not show that skill.
    needs_all_predictions: bool
    auc: AucVerdict | None
    # The measure by which models are compared.
    lead: str
    main: MainMeasure
    # The standard error of the chosen model's held-out error, and whether its lead exceeds that.
    held_out_se: float | None
    choice_is_clear: bool
    held_out_and_test: Agreement | None
    folds_and_test: Agreement | None
    moves_threshold: bool
    # With unequal costs: calling every test row the same costs no more than the model.
    guess_is_cheaper: bool
    test_cost: float | None
    # The class that every test row was called, if there is one.
    only_class: str | None
    # The mean residual differs from zero.
    is_biased: bool
    # Of several methods, the one that beats each of the others on the test rows.
    winner: str | None
    advice: tuple[str, ...]


def decide(results: Results, own_code: str = "") -> Verdicts:
    found = {check.code for check in results.findings}
    judged = {check.code for check in results.checks if check.status != "not_applicable"}
    has_skill = (
        "no_better_than_baseline" not in found if "no_better_than_baseline" in judged else None
    )
    moves = bool(results.threshold and results.threshold.is_proven and has_skill)
    lead, errors = _lead(results, found), results.held_out_errors
    held, cv = errors[results.best_model], results.cross_validation
    se = _standard_error(results, held)
    others = [
        error
        for model, error in zip(results.models, errors, strict=True)
        if model is not results.best and error is not None and _is_rival(model, results)
    ]
    main, cost = _main_measure(results, lead, moves), _test_cost(results, moves)
    return Verdicts(
        has_skill=has_skill,
        needs_all_predictions=bool(has_skill) and not _test_shows_skill(results),
        auc=_auc(results, has_skill),
        lead=lead,
        main=main,
        held_out_se=se,
        choice_is_clear=held is not None and se is not None and all(e - held > se for e in others),
        held_out_and_test=_agreement(results, held),
        folds_and_test=_agreement(results, cv.pooled.error) if cv else None,
        moves_threshold=moves,
        guess_is_cheaper=bool(has_skill) and _guess_is_cheaper(results.threshold, cost),
        test_cost=cost,
        only_class=_only_class(results),
        is_biased=_is_biased(results),
        winner=_winner(results),
        advice=tuple(_advice(results, found, main, own_code)),
    )


def _is_rival(model: Model, results: Results) -> bool:
    """Among several methods, the choice is between their best models."""
    return not results.comparison.pairs or getattr(model, "is_chosen", True)


def _winner(results: Results) -> str | None:
    pairs = results.comparison.pairs
    wins = [
        p.first if p.gain > 0 else p.second for p in pairs if p.adjusted < SIGNIFICANCE and p.gain
    ]
    others = len({model.method for model in results.models}) - 1
    return next((name for name in wins if wins.count(name) == others), None)


def _test_shows_skill(results: Results) -> bool:
    if results.task != "regression":
        auc = results.test_intervals.get("auc")
        return auc is not None and auc.low > 0.5
    tests = results.uncertainty.paired if results.uncertainty else ()
    return any(test.against == "dummy" and verdict(test) == "better" for test in tests)


def _test_cost(results: Results, moves: bool) -> float | None:
    """Of the recommended rule. A majority vote draws lots on a tie, unlike the threshold 0.5."""
    threshold, test = results.threshold, results.best.test
    if not threshold or not isinstance(test, ClassScores):
        return None
    if moves:
        return threshold.test_cost
    at = list(results.data.classes).index(results.data.positive or "")
    fn, fp = test.confusion[at][1 - at], test.confusion[1 - at][at]
    return threshold.cost_fn * fn + threshold.cost_fp * fp


def _guess_is_cheaper(threshold: Threshold | None, cost: float | None) -> bool:
    if not threshold or threshold.constant_cost is None or cost is None:
        return False
    return threshold.cost_fn != threshold.cost_fp and threshold.constant_cost <= cost


def _only_class(results: Results) -> str | None:
    if not isinstance(test := results.best.test, ClassScores):
        return None
    columns = zip(results.data.classes, zip(*test.confusion, strict=True), strict=True)
    called = [label for label, counts in columns if any(counts)]
    return called[0] if len(called) == 1 else None


def _misses_a_class(results: Results) -> bool:
    test = results.best.test
    rows = test.confusion if isinstance(test, ClassScores) and results.task != "binary" else ()
    return any(any(row) and not row[at] for at, row in enumerate(rows))


def _is_biased(results: Results) -> bool:
    if not (residuals := results.best.residuals):
        return False
    rows, variance = len(results.split.test_rows), results.best.test.error**2 - residuals.mean**2
    # Student's t at 5%, to two digits, without importing SciPy for a rebuild.
    limit = 1.96 + 2.4 / (rows - 1) + 3 / (rows - 1) ** 2
    return residuals.mean**2 * (rows - 1) > limit**2 * variance


def _lead(results: Results, found: set[str]) -> str:
    if results.task == "regression":
        return "rmse"
    scores = [results.best.test, *(results.baselines or {}).values()]
    folds = results.cross_validation.mean["f1"] if results.cross_validation else 0
    has_f1 = folds is not None and all(getattr(one, "f1", None) is not None for one in scores)
    # The F1 of a common class rewards a constant guess even more than accuracy does.
    is_common = results.data.classes.get(results.data.positive or "", 0) > results.data.rows / 2
    return "f1" if "imbalance" in found and has_f1 and not is_common else "accuracy"


def _main_measure(results: Results, lead: str, moves: bool) -> MainMeasure:
    name, intervals, threshold = lead, results.test_intervals, results.threshold
    if threshold and threshold.cost_fn != threshold.cost_fp:
        name = "recall" if threshold.cost_fn > threshold.cost_fp else "precision"
    if threshold and moves:
        intervals = threshold.intervals
    name = name if intervals.get(name) else lead
    interval = intervals.get(name)
    scale = 3 * interval.estimate if interval and name == "rmse" else 1
    is_wide = interval is not None and interval.high - interval.low > WIDE * scale
    return MainMeasure(name, interval, threshold.value if threshold and moves else None, is_wide)


def _auc(results: Results, has_skill: bool | None) -> AucVerdict | None:
    if not (interval := results.test_intervals.get("auc")):
        return None
    beats_chance = interval.low > 0.5 and has_skill is not False
    low, high = auc_band(interval.low), auc_band(interval.high)
    # Hosmer, Lemeshow and Sturdivant's bands are for two classes.
    band = low if beats_chance and results.task == "binary" else None
    return AucVerdict(interval, band, low == high, beats_chance)


def _standard_error(results: Results, error: float | None) -> float | None:
    rows = len(results.split.train_rows)
    if isinstance(results.best, BaggedModel) and not results.comparison.cv_errors:
        rows = results.best.oob_rows
    if error is None or not rows:
        return None
    if isinstance(results.best.test, ClassScores):
        return math.sqrt(error * (1 - error) / rows)
    return results.comparison.rmse_se


def _agreement(results: Results, error: float | None) -> Agreement | None:
    """Whether the test error differs from an estimate by more than both their uncertainties."""
    is_classes, se = results.task != "regression", _standard_error(results, error)
    interval = results.test_intervals.get("accuracy" if is_classes else "rmse")
    if error is None or se is None or interval is None:
        return None
    low, high = (
        (1 - interval.high, 1 - interval.low) if is_classes else (interval.low, interval.high)
    )
    test = results.best.test.error
    reach = test - low if error < test else high - test
    # Few test rows can miss the large errors that the training rows show to exist.
    sizes = len(results.split.train_rows) / len(results.split.test_rows)
    reach = max(reach, 1.96 * se * math.sqrt(sizes))
    parts = (results.split.train_rows, results.split.test_rows)
    continuity = sum(0.5 / len(rows) for rows in parts) if is_classes else 0
    if abs(test - error) <= math.hypot(reach, 1.96 * se + continuity):
        return "agrees"
    return "test_worse" if test > error else "test_better"


def _advice(results: Results, found: set[str], main: MainMeasure, own_code: str) -> Iterator[str]:
    tried = {name for name, pattern in TRIED.items() if re.search(pattern, own_code)}
    best, fit, curve, threshold = (
        results.best,
        results.fit,
        results.learning_curve,
        results.threshold,
    )
    yield from (code for code in ("leakage", "repeated_records") if code in found)
    yield from ["prepare_in_pipeline"] * bool(results.edits.learned_by)
    yield from ["impute_after_split"] * (results.imputation.method == "polyreg")
    yield from ["doubts"] * (
        any(d.code in ("zeros", "code") for d in results.data.doubts) and not results.edits.emptied
    )
    is_hopeless = "no_better_than_baseline" in found
    if is_hopeless:
        yield "better_predictors"
    elif "underfit" in found:
        yield "richer_model"
    elif "overfit" in found and "tuning" not in tried:
        yield "restrain"
    if curve and curve.still_falling:
        yield "more_rows"
    elif main.is_wide or "few_test_positives" in found:
        yield "more_test_rows"
    if "imbalance" in found and "resampling" not in tried and not is_hopeless:
        yield "weigh_classes"
    elif _misses_a_class(results) and not is_hopeless:
        yield "missed_class"
    is_flawless = not best.test.error and not (fit and fit.held_out)
    if threshold and threshold.what_if and not is_hopeless and not is_flawless:
        yield "ask_costs"
    has_ties = isinstance(best, BaggedModel) and best.tied_test_rows > 0
    yield from ["odd_nbagg"] * (results.task == "binary" and has_ties and not is_hopeless)
    yield from ["report_apart"] * (best.train.error < 0.8 * best.test.error)
    yield "nbagg" if isinstance(best, BaggedModel) else "tuning"
    if results.uncertainty is None:
        yield from ["validate"] * (not {"forest", "validation"} <= tried)
        return
    beaten = (t for t in results.uncertainty.paired if t.against == "random_forest")
    if any(verdict(test) == "worse" for test in beaten) and not is_hopeless:
        yield "prefer_forest"
    elif "boosting" not in tried and not is_hopeless and not is_flawless:
        yield "try_boosting"
    yield from ["other_data"] * (not is_hopeless)
