"""Figures too long to draw in a notebook cell. All their words come from the caller."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from laprak.analysis.describe import numeric_columns, plotted_rows
from laprak.analysis.encoding import frequent_levels
from laprak.analysis.sampling import is_classes
from laprak.results.reading import Dependence

Curves = dict[int, dict[str, Any]]

MOST_GROUPS = 10
DASHES = ("-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 4)))


def plain(text: object, width: int = 40) -> str:
    """A name from the data as a label: never math, never hidden, never wider than the figure."""
    text = str(text)
    text = text if len(text) <= width else text[: width - 1] + "…"
    # A legend skips labels that begin with an underscore.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def line_styles(curves: Curves) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """A dash for each nbagg, and a colour for each class, or for each nbagg if there is one."""
    for at, (nbagg, by_class) in enumerate(reversed(curves.items())):
        for colour, label in enumerate(by_class):
            dash = DASHES[at % len(DASHES)]
            many = len(by_class) > 1
            # With many classes the largest ensemble stands out, and the others stay behind it.
            width = 0.6 if many and at else 1.3
            yield nbagg, label, {"color": f"C{colour if many else at}", "ls": dash, "lw": width}


def curve_legend(ax: Axes, curves: Curves) -> None:
    """Explains the colours and the dashes apart: a key for every pair would not fit."""
    styles = list(line_styles(curves))
    colours = {label: style["color"] for _, label, style in styles}
    many = len(colours) > 1
    keys = {
        nbagg: Line2D(
            [], [], label=f"nbagg = {nbagg}", **style | ({"color": "black"} if many else {})
        )
        for nbagg, _, style in reversed(styles)
    }
    if not many:
        ax.legend(handles=list(keys.values()), loc="lower right")
        return
    classes = [Patch(color=colour, label=plain(label, 20)) for label, colour in colours.items()]
    handles = [*classes[:MOST_GROUPS], *keys.values()]
    ax.legend(handles=handles, loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small")


def plot_predictors(X: pd.DataFrame, y: pd.Series, share_label: str) -> None:
    """A panel for each predictor: class shares, boxes or points, as the two kinds require."""
    across = min(X.shape[1], 2)
    down = math.ceil(X.shape[1] / across)
    height = 1.75 * down + 0.5
    figure, panels = plt.subplots(down, across, figsize=(5.5, height), squeeze=False)
    numbers, classes = numeric_columns(X), _groups(y) if is_classes(y) else None
    has_shares = False
    for ax, (name, column) in zip(panels.flat, X.items(), strict=False):
        ax.set_title(plain(name, 34), fontsize="medium")
        ax.tick_params(labelsize="small")
        if classes is None:
            _against_number(ax, numbers.get(name, column), y)
        elif column.dtype == "category":
            _class_shares(ax, column, y, classes)
            ax.set_ylabel(share_label, fontsize="small")
            has_shares = True
        else:
            _boxes(ax, column, y, classes)
    for ax in panels.flat[X.shape[1] :]:
        ax.remove()
    if has_shares and classes is not None:
        keys = [Patch(color=f"C{at}", label=plain(label, 16)) for at, label in enumerate(classes)]
        figure.legend(handles=keys, loc="upper center", ncols=5, fontsize="small")
    figure.subplots_adjust(0.11, 0.45 / height, 0.98, 1 - 0.6 / height, wspace=0.33, hspace=0.65)


def _groups(column: pd.Series) -> list[str]:
    """The most frequent levels, in the column's own order."""
    shown = frequent_levels(column)[:MOST_GROUPS]
    return [level for level in column.cat.categories if level in shown]


def _label_groups(ax: Axes, groups: list[str], room: int = 36) -> None:
    groups = list(map(str, groups))
    slanted = max(map(len, groups)) * len(groups) > room
    style: dict[str, Any] = {"rotation": 25, "ha": "right", "fontsize": "x-small"}
    labels = [plain(group, 13 if slanted else 36) for group in groups]
    ax.set_xticks(range(len(groups)), labels, **(style if slanted else {}))


def _boxes(ax: Axes, values: pd.Series, by: pd.Series, groups: list[str]) -> None:
    data = [values[by == group].dropna().to_numpy() for group in groups]
    ax.boxplot(
        data,
        positions=range(len(groups)),
        widths=0.55,
        manage_ticks=False,
        medianprops={"color": "C1"},
        flierprops={"markersize": 2, "rasterized": len(values) > 5_000},
    )
    _label_groups(ax, groups)


def _class_shares(ax: Axes, column: pd.Series, y: pd.Series, classes: list[str]) -> None:
    groups = _groups(column)
    shares = np.array(
        [y[column == group].value_counts(normalize=True).loc[classes] for group in groups]
    )
    bars = [
        [(x - 0.4, top - share), (x + 0.4, top - share), (x + 0.4, top), (x - 0.4, top)]
        for x, row in enumerate(shares)
        for share, top in zip(row, row.cumsum(), strict=True)
    ]
    # One collection draws many times faster than a patch for each bar.
    colours = [f"C{at}" for at in range(len(classes))]
    ax.add_collection(PolyCollection(bars, facecolors=colours, edgecolors="none"))
    ax.set(xlim=(-0.6, len(groups) - 0.4), ylim=(0, 1), yticks=[0, 0.5, 1])
    _label_groups(ax, groups)


def _against_number(ax: Axes, column: pd.Series, y: pd.Series) -> None:
    if column.dtype == "category":
        _boxes(ax, y, column, _groups(column))
    else:
        rows = plotted_rows(y)
        ax.plot(column[rows], y[rows], ".", markersize=3, alpha=0.5)
    ax.set_ylabel(plain(y.name, 22), fontsize="small")


def plot_dependence(curves: Sequence[Dependence], label: str) -> None:
    figure, panels = plt.subplots(1, len(curves), figsize=(5.5, 2), sharey=True, squeeze=False)
    for ax, curve in zip(panels.flat, curves, strict=True):
        is_numbers = not any(isinstance(value, str) for value in curve.values)
        places: Any = curve.values if is_numbers else range(len(curve.values))
        ax.plot(places, curve.means, "o-" if curve.is_ordered else "o")
        ax.set_xlabel(plain(curve.predictor, 22), fontsize="small")
        ax.tick_params(labelsize="x-small")
        if is_numbers:
            ax.locator_params(axis="x", nbins=3)
        else:
            _label_groups(ax, list(map(str, curve.values)), 20)
            ax.margins(x=0.1)
        if len({one.of_class for one in curves}) > 1:
            ax.set_title(plain(curve.of_class, 22), fontsize="small")
    panels[0, 0].set_ylabel(label, fontsize="small")
    figure.subplots_adjust(wspace=0.15)
