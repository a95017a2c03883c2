"""Small functions of the numbers, by which the templates choose each sentence.

Values count as equal when they print the same, so no sentence calls a change invisible on the page.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any, Literal, TypeVar

from laprak.report.numbers import number
from laprak.results import Results
from laprak.results.model import BaggedModel, ClassScores
from laprak.results.reading import Dependence, TreeNode
from laprak.results.validation import Importance, PairedTest

Key = TypeVar("Key")
SIGNIFICANCE = 0.05


def compare(
    value: float | None, other: float | None
) -> Literal["higher", "lower", "equal", "none"]:
    if value is None or other is None:
        return "none"
    if number(float(value)) == number(float(other)):
        return "equal"
    return "higher" if value > other else "lower"


def trend(values: Iterable[float | None]) -> Literal["single", "equal", "rises", "falls", "mixed"]:
    """`rises` and `falls` allow level stretches; undefined values are passed over."""
    known = [value for value in values if value is not None]
    moves = {compare(after, before) for before, after in pairwise(known)}
    if not moves:
        return "single"
    if moves >= {"higher", "lower"}:
        return "mixed"
    return "rises" if "higher" in moves else "falls" if "lower" in moves else "equal"


def leaders(values: Mapping[Key, float | None], lowest: bool = False) -> list[Key]:
    known = {key: value for key, value in values.items() if value is not None}
    top = (min if lowest else max)(known.values(), default=None)
    return [key for key, value in known.items() if compare(value, top) == "equal"]


def by_nbagg(models: Sequence[BaggedModel], path: str) -> dict[int, float | None]:
    """`path` is such as "oob_error" or "test.auc"."""
    return {model.nbagg: attrgetter(path)(model) for model in models}


def held_out_errors(results: Results) -> dict[Any, float | None]:
    """By swept value, for a report of one method."""
    values = (model.value for model in results.models)
    return dict(zip(values, results.held_out_errors, strict=True))


def auc_band(auc: float) -> Literal["outstanding", "excellent", "acceptable", "poor", "chance"]:
    """Hosmer, Lemeshow and Sturdivant's bands."""
    shown = round(auc, 4)
    if shown >= 0.8:
        return "outstanding" if shown >= 0.9 else "excellent"
    return "acceptable" if shown >= 0.7 else "poor" if shown > 0.5 else "chance"


def verdict(test: PairedTest) -> Literal["better", "worse", "unproven", "same"]:
    if test.gain == 0:
        return "same"
    if test.p_value >= SIGNIFICANCE:
        return "unproven"
    return "better" if test.gain > 0 else "worse"


def with_verdict(tests: Iterable[PairedTest], wanted: str) -> list[PairedTest]:
    return [test for test in tests if verdict(test) == wanted]


def steepest(curve: Dependence) -> int | None:
    """Where one step makes most of a curve's change, so that it is no gradual trend."""
    whole = curve.means[-1] - curve.means[0]
    shares = [(b - a) / whole for a, b in pairwise(curve.means)] if whole else []
    return shares.index(max(shares)) if len(shares) > 2 and max(shares) > 2 / 3 else None


def leads_clearly(importance: Importance) -> bool:
    """Whether the first predictor is ahead of the next by more than their spread over shuffles."""
    (first, top), (second, next_) = [*importance.mean.items(), ("", 0.0)][:2]
    return top - next_ > math.hypot(importance.sd[first], importance.sd.get(second, 0))


def same_confusion(models: Sequence[BaggedModel]) -> list[list[int]]:
    """The nbagg values, grouped by equal confusion matrices."""
    groups: dict[object, list[int]] = {}
    for model in models:
        assert isinstance(model.test, ClassScores)
        groups.setdefault(model.test.confusion, []).append(model.nbagg)
    return list(groups.values())


@dataclass(frozen=True)
class Outcomes:
    tp: int
    fn: int
    fp: int
    tn: int


def outcomes(scores: ClassScores, positive: str) -> Outcomes:
    yes = list(scores.per_class).index(positive)
    (tp, fn), (fp, tn) = (
        (scores.confusion[row][yes], scores.confusion[row][1 - yes]) for row in (yes, 1 - yes)
    )
    return Outcomes(tp, fn, fp, tn)


def commonest_mistakes(scores: ClassScores) -> list[tuple[str, str, int]]:
    """Actual class, predicted class and count, for all mistakes that share the top count."""
    labels = list(scores.per_class)
    mistakes = [
        (labels[actual], labels[predicted], count)
        for actual, row in enumerate(scores.confusion)
        for predicted, count in enumerate(row)
        if actual != predicted and count
    ]
    most = max((count for *_, count in mistakes), default=0)
    return [mistake for mistake in mistakes if mistake[2] == most]


def impurity(node: TreeNode, criterion: str) -> float:
    if node.variance is not None:
        return node.variance
    shares = [count / node.rows for count in node.counts.values() if count]
    if criterion in ("entropy", "log_loss"):
        return sum(share * math.log2(1 / share) for share in shares)
    return 1 - sum(share**2 for share in shares)


def direction(curve: Dependence) -> Literal["rises", "falls", "mixed"]:
    """A curve has a direction if it never turns back by more than a tenth of its range."""
    change, span = curve.means[-1] - curve.means[0], max(curve.means) - min(curve.means)
    rising = curve.means if change > 0 else curve.means[::-1]
    setback = max(peak - mean for peak, mean in zip(accumulate(rising, max), rising, strict=True))
    if not curve.is_ordered or not change or setback > 0.1 * span:
        return "mixed"
    return "rises" if change > 0 else "falls"


def by_class(scores: ClassScores, metric: str) -> dict[str, float | None]:
    return {label: values[metric] for label, values in scores.per_class.items()}


def chapter_numeral(number: int, is_letter: bool) -> str:
    if is_letter:
        return chr(ord("A") + number - 1)
    return (
        "X" * (number // 10)
        + ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")[number % 10]
    )


def tree_node(recorded: dict[str, Any]) -> TreeNode:
    return TreeNode.model_validate(recorded)


def exp(value: float) -> float:
    return math.exp(min(value, 700))


FOR_TEMPLATES = (
    exp,
    tree_node,
    math.sqrt,
    math.log,
    math.isclose,
    zip,
    chapter_numeral,
    compare,
    trend,
    leaders,
    by_nbagg,
    held_out_errors,
    auc_band,
    verdict,
    with_verdict,
    leads_clearly,
    steepest,
    same_confusion,
    outcomes,
    commonest_mistakes,
    by_class,
    impurity,
    direction,
)
