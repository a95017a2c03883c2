"""Descriptive statistics of the data, the split and the predictions."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from laprak.analysis.encoding import as_floats, is_nominal
from laprak.analysis.sampling import is_classes, target_values
from laprak.analysis.voting import Prediction
from laprak.results.base import Spread
from laprak.results.model import LeastSure, Residuals, VoteShares
from laprak.results.preparation import Description, Split
from laprak.results.reading import Contrast, RocShape

PLOTTED_PREDICTORS, CONTRASTED = 6, 3
FEWEST_IN_GROUP = 5
MOST_CODES = 6
LOW_FPR, HIGH_RECALL = 0.1, 0.9
# More points than this only thicken a scatter plot, and the files.
PLOTTED_ROWS = 2_000


def spread(values: Sequence[float] | pd.Series) -> Spread:
    array = np.asarray(values, dtype=float)
    sd = array.std(ddof=1) if len(array) > 1 else None
    return Spread(min=array.min(), mean=array.mean(), max=array.max(), sd=sd)


FEWEST_FILLED = 10


def numeric_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Numbers, and ordinal scores whose levels are numbers."""
    columns = {}
    for name, column in frame.items():
        if column.dtype != "category":
            columns[name] = column
        elif column.cat.ordered and column.cat.categories.str.fullmatch(r"-?\d+(\.\d+)?").all():
            columns[name] = column.astype(float)
    return pd.DataFrame(columns)


def _correlation_ratio(groups: np.ndarray, values: np.ndarray) -> float:
    centred, groups = values - values.mean(), groups.astype(np.intp)
    between = (np.bincount(groups, centred) ** 2 / np.maximum(np.bincount(groups), 1)).sum()
    return float(np.sqrt(between / (centred**2).sum()))


def association(column: pd.Series, y: pd.Series) -> float:
    """Cramér's V, the correlation ratio or Pearson's |r|, as the two kinds require."""
    values = as_floats(column)
    present = ~np.isnan(values)
    values, target = values[present], target_values(y)[present]
    # A few filled cells would fit any target perfectly.
    if len(values) < min(FEWEST_FILLED, len(y) / 2) or np.ptp(values) == 0 or np.ptp(target) == 0:
        return 0.0
    if is_classes(y) and is_nominal(column):
        from scipy.stats import contingency

        return float(contingency.association(contingency.crosstab(values, target).count))
    if is_classes(y):
        return _correlation_ratio(target, values)
    if is_nominal(column):
        return _correlation_ratio(values, target)
    return abs(float(np.corrcoef(values, target)[0, 1]))


def _direction(column: pd.Series, y: pd.Series) -> str | None:
    """The class with the highest mean, or the sign of the correlation. None without an order."""
    if is_nominal(column):
        return None
    values = pd.Series(as_floats(column), y.index)
    if is_classes(y):
        return str(values.groupby(y, observed=True).mean().idxmax())
    return "+" if values.corr(y) >= 0 else "-"


def _codes(column: pd.Series) -> tuple[int, ...]:
    if column.dtype == "category" or not 0 <= column.min() < column.max() <= MOST_CODES:
        return ()
    values = np.unique(column.dropna())
    counts_up = values[0] in (0, 1) and (np.diff(values) == 1).all()
    return tuple(map(int, values)) if counts_up else ()


def describe_data(X: pd.DataFrame, y: pd.Series, positive: str | None = None) -> Description:
    strengths = {name: association(X[name], y) for name in X}
    ranked = sorted(strengths, key=lambda name: -strengths[name])
    strongest = [name for name in ranked[:CONTRASTED] if strengths[name]]
    return Description(
        association={name: strengths[name] for name in ranked},
        direction=_direction(X[ranked[0]], y) if strengths[ranked[0]] else None,
        plotted=tuple(ranked[:PLOTTED_PREDICTORS]),
        plotted_rows=len(y) if is_classes(y) else min(len(y), PLOTTED_ROWS),
        target=None if is_classes(y) else spread(y),
        contrasts=tuple(filter(None, (_contrast(X[name], y, positive) for name in strongest))),
        correlations={
            name: pd.Series(as_floats(X[name]), y.index).corr(y)
            for name in strongest
            if not is_classes(y) and not is_nominal(X[name])
        },
        code_like={name: codes for name in ranked if (codes := _codes(X[name]))},
    )


def _contrast(column: pd.Series, y: pd.Series, positive: str | None) -> Contrast | None:
    if is_nominal(column):
        of_class = None
        if is_classes(y):
            shares = pd.crosstab(column, y, normalize="index")
            of_class = (shares.max() - shares.min()).idxmax() if positive is None else positive
        groups = (y if of_class is None else y == of_class).groupby(column, observed=True)
        by_group = groups.mean()[groups.size() >= FEWEST_IN_GROUP]
    elif is_classes(y):
        is_scale, of_class = column.dtype == "category", None
        groups = pd.Series(as_floats(column), y.index).groupby(y, observed=True)
        # A median of levels must be a level.
        by_group = groups.quantile(0.5, interpolation="lower" if is_scale else "linear").dropna()
    else:
        return None
    if by_group.nunique() < 2:
        return None
    values = [float(by_group.max()), float(by_group.min())]
    is_levels = column.dtype == "category" and not is_nominal(column)
    high, low = (column.cat.categories[int(v)] if is_levels else v for v in values)
    return Contrast(
        predictor=column.name,
        high=str(by_group.idxmax()),
        low=str(by_group.idxmin()),
        high_value=high,
        low_value=low,
        by_category=is_nominal(column),
        of_class=None if of_class is None else str(of_class),
    )


def describe_roc(fpr: np.ndarray, tpr: np.ndarray) -> RocShape:
    return RocShape(
        low_fpr=LOW_FPR,
        recall_at_low_fpr=tpr[fpr <= LOW_FPR].max(),
        high_recall=HIGH_RECALL,
        fpr_at_high_recall=fpr[tpr >= HIGH_RECALL].min(),
    )


def plotted_rows(y: pd.Series) -> pd.Index:
    return y.index if len(y) <= PLOTTED_ROWS else y.sample(PLOTTED_ROWS, random_state=0).index


def summary_table(numbers: pd.DataFrame) -> pd.DataFrame:
    statistics = ("mean", "std", "min", "median", "max")
    return pd.DataFrame({name: getattr(numbers, name)() for name in statistics})


def target_table(y: pd.Series) -> pd.DataFrame:
    """The rows in each class, or a numeric target's summary."""
    if is_classes(y):
        counts = y.value_counts(sort=False)
        return pd.DataFrame({"count": counts, "share": counts / len(y)})
    table = summary_table(y.to_frame())
    table.insert(0, "count", len(y))
    return table.rename_axis("y")


def describe_split(y_train: pd.Series, y_test: pd.Series) -> Split:
    classes = is_classes(y_train)
    return Split(
        train_rows=tuple(sorted(y_train.index.tolist())),
        test_rows=tuple(sorted(y_test.index.tolist())),
        train_classes=target_table(y_train)["count"].rename(str).to_dict() if classes else {},
        test_classes=target_table(y_test)["count"].rename(str).to_dict() if classes else {},
        train_target=None if classes else spread(y_train),
        test_target=None if classes else spread(y_test),
    )


def describe_votes(y: pd.Series, prediction: Prediction, nbagg: int) -> VoteShares:
    assert prediction.shares is not None
    votes = (prediction.shares * nbagg).round().astype(int)
    top = votes.max(axis=1)
    row = top.idxmin()
    received = votes.loc[row].sort_values(ascending=False, kind="stable")
    return VoteShares(
        distinct=len(votes.drop_duplicates()),
        unanimous=int((top == nbagg).sum()),
        uncertain_row=row,
        uncertain_actual=y[row],
        uncertain_predicted=prediction.values[row],
        uncertain_votes=received[received > 0].to_dict(),
    )


def describe_least_sure(y: pd.Series, prediction: Prediction, positive: str | None) -> LeastSure:
    assert prediction.shares is not None
    ranked = np.sort(prediction.shares.to_numpy(), axis=1)
    row = y.index[(ranked[:, -1] - ranked[:, -2]).argmin()]
    scores = prediction.shares.loc[row].sort_values(ascending=False, kind="stable")
    return LeastSure(
        # Near 1, one class's probabilities can coincide where the other's still differ.
        distinct=len(prediction.shares.drop_duplicates(positive)),
        row=row,
        actual=str(y[row]),
        predicted=str(prediction.values[row]),
        scores=scores.iloc[:2].rename(str).to_dict(),
    )


def describe_residuals(y: pd.Series, predicted: pd.Series) -> Residuals:
    residuals = y - predicted
    size, is_low = residuals.abs(), predicted <= predicted.median()
    # Ties at the median can leave no upper half to speak of.
    has_halves = is_low.mean() <= 2 / 3
    row = size.idxmax()
    return Residuals(
        mean=residuals.mean(),
        largest_row=row,
        largest_actual=y[row],
        largest_predicted=predicted[row],
        spread_low=size[is_low].mean(),
        spread_high=size[~is_low].mean() if has_halves else None,
        actual=spread(y),
        predicted=spread(predicted),
        plotted_rows=min(len(y), PLOTTED_ROWS),
    )


def changed_rows(predictions: dict[int, Prediction]) -> tuple[int, ...]:
    """How many test rows each larger ensemble predicts otherwise than the one before."""
    in_order = [predictions[nbagg].values for nbagg in sorted(predictions)]
    return tuple(int((before != after).sum()) for before, after in pairwise(in_order))


def spread_ratio(X: pd.DataFrame) -> float:
    """The widest standard deviation over the narrowest. A category will be a column of 0 and 1."""
    numbers = X.select_dtypes("number").astype(float)
    spreads = [*numbers.std()[numbers.max() > numbers.min()]]
    spreads += [0.5] * (numbers.shape != X.shape)
    return float(f"{min(max(spreads) / min(spreads), 1e300):.3g}") if spreads else 1
