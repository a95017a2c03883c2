"""MICE with multinomial logits, drawing the values that R's mice draws for the same seed."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from laprak.analysis.encoding import as_floats
from laprak.analysis.rng import Floats, RStream
from laprak.results.preparation import Imputation

# R sorts these in this order, before digits and letters.
COLLATION = """ _-,;:!?.'"()[]{}@*/\\&#%`^+<=>|~$"""


class PolyregImputer(BaseEstimator):
    """Fills unordered factors from all other columns of the frame, the target included."""

    def __init__(self, datasets: int = 5, iterations: int = 5, random_state: int = 234) -> None:
        self.datasets = datasets
        self.iterations = iterations
        self.random_state = random_state

    def fit_transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The first completed set after the last iteration."""
        stream = RStream(self.random_state)
        values = {name: as_floats(frame[name]) for name in frame}
        empty = {name: np.isnan(v) for name, v in values.items() if np.isnan(v).any()}
        sets = [
            values | {name: values[name].copy() for name in empty} for _ in range(self.datasets)
        ]
        for name, gaps in empty.items():
            observed = values[name][~gaps]
            for completed in sets:
                completed[name][gaps] = observed[stream.indices(len(observed), int(gaps.sum()))]

        for iteration in range(self.iterations):
            for at, completed in enumerate(sets):
                for name, gaps in empty.items():
                    uniforms = stream.uniforms(int(gaps.sum()))
                    # The other sets matter only for the random numbers that they use up, and
                    # with one incomplete column so do the earlier rounds: the model is the same.
                    if at > 0 or (len(empty) == 1 and iteration < self.iterations - 1):
                        continue
                    chances, codes = _class_chances(frame, completed, name, gaps)
                    drawn = (uniforms[:, None] > chances.cumsum(axis=1)).sum(axis=1)
                    completed[name][gaps] = codes[np.minimum(drawn, len(codes) - 1)]

        filled = frame.copy()
        for name in empty:
            codes = sets[0][name].astype(int)
            filled[name] = pd.Categorical.from_codes(codes, dtype=frame[name].dtype)
        self.summary_ = Imputation(
            method="polyreg",
            datasets=self.datasets,
            iterations=self.iterations,
            learned_rows=len(frame),
            modelled=tuple(empty),
            values={name: tuple(filled[name][gaps]) for name, gaps in empty.items()},
        )
        return filled


def _collation_key(label: str) -> list[int]:
    return [COLLATION.index(c) if c in COLLATION else 100 + ord(c) for c in label.casefold()]


def _contrasts(column: pd.Series) -> Floats:
    """Orthogonal polynomials for an ordered factor; for an unordered one, all dummies but one."""
    levels = len(column.cat.categories)
    if not column.cat.ordered:
        return np.eye(levels)[:, 1:]
    q, r = np.linalg.qr(np.vander(np.arange(levels) - (levels - 1) / 2, increasing=True))
    return (q * np.sign(np.diag(r)))[:, 1:]


def _design(frame: pd.DataFrame, values: dict[str, Floats], target: str) -> Floats:
    return np.column_stack(
        [
            _contrasts(frame[name])[column.astype(int)]
            if frame[name].dtype == "category"
            else column
            for name, column in values.items()
            if name != target
        ]
    )


def _independent_columns(design: Floats, y: Floats) -> NDArray[np.intp]:
    """Leaves out what is constant, a copy of the outcome, or nearly a sum of other columns."""
    kept = np.flatnonzero(design.var(axis=0, ddof=1) > 1e-4)
    kept = kept[np.corrcoef(design[:, kept].T, y)[-1, :-1] < 0.99]
    while len(kept) > 1:
        sizes, directions = np.linalg.eigh(np.corrcoef(design[:, kept].T))
        if sizes[0] / sizes[-1] >= 1e-4:
            break
        kept = np.delete(kept, np.abs(directions[:, 0]).argmax())
    return kept


def _class_chances(
    frame: pd.DataFrame, values: dict[str, Floats], name: str, gaps: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.intp]]:
    """Each empty cell's chance of each level, and those levels' codes."""
    design, observed = _design(frame, values, name), values[name][~gaps]
    design = design[:, _independent_columns(design[~gaps], observed)]
    codes, labels = np.unique(observed).astype(np.intp), frame[name].cat.categories
    # R sorts the levels as text here: "1", "10", "2".
    codes = np.array(sorted(codes, key=lambda code: _collation_key(labels[code])))
    outcome = (observed[:, None] == codes).astype(float)

    # White, Daniel and Royston's light pseudo-rows keep a separable level's weights finite.
    columns, levels = design.shape[1], len(codes)
    shifts = np.kron(np.diag(design.std(axis=0, ddof=1)), np.tile([[0.5], [-0.5]], (levels, 1)))
    pseudo = np.clip(design.mean(axis=0) + shifts, design.min(axis=0), design.max(axis=0))
    pseudo_outcome = np.tile(np.repeat(np.eye(levels), 2, axis=0), (columns, 1))
    pseudo_outcome *= (columns + 1) / len(pseudo)

    inputs = np.insert(np.vstack([design[~gaps], pseudo]), 0, 1, axis=1)
    weights = _fit_logit(inputs, np.vstack([outcome, pseudo_outcome]))
    return np.exp(_log_chances(np.insert(design[gaps], 0, 1, axis=1), weights)).T, codes


def _log_chances(inputs: Floats, weights: Floats) -> Floats:
    """Levels by rows; the first level is the baseline."""
    linear = np.zeros((len(weights) // inputs.shape[1] + 1, len(inputs)))
    linear[1:] = weights.reshape(-1, inputs.shape[1]) @ inputs.T
    linear -= linear.max(axis=0)
    return linear - np.log(np.exp(linear).sum(axis=0))


def _fit_logit(inputs: Floats, weighted_outcome: Floats) -> Floats:
    outcome, row_weights = np.ascontiguousarray(weighted_outcome.T), weighted_outcome.sum(axis=1)

    def loss(weights: Floats) -> float:
        return -float((outcome * _log_chances(inputs, weights)).sum())

    def gradient(weights: Floats) -> Floats:
        excess = np.exp(_log_chances(inputs, weights)) * row_weights - outcome
        return (excess[1:] @ inputs).ravel()

    return _bfgs(loss, gradient, np.zeros((len(outcome) - 1) * inputs.shape[1]))


def _bfgs(
    loss: Callable[[Floats], float], gradient: Callable[[Floats], Floats], point: Floats
) -> Floats:
    """99 updates with a backtracking step. R stops there, so a converged fit draws other values."""
    history: list[tuple[Floats, Floats, float]] = []
    value, slope = loss(point), gradient(point)
    for _ in range(99):
        direction = -_times_inverse_hessian(slope, history)
        descent, length = direction @ slope, 1.0
        while (reached := loss(point + length * direction)) > value + 1e-4 * length * descent:
            length *= 0.2
        step = length * direction
        point = point + step
        if abs(reached - value) <= 1e-8 * (abs(value) + 1e-8):
            if not history:
                break
            history, value = [], reached
            continue
        change = gradient(point) - slope
        value, slope = reached, slope + change
        curvature = float(step @ change)
        history = [*history, (step, change, curvature)] if curvature > 0 else []
    return point


def _times_inverse_hessian(vector: Floats, history: list[tuple[Floats, Floats, float]]) -> Floats:
    """The two-loop recursion: BFGS from an identity matrix, without forming the matrix."""
    result, factors = vector.copy(), []
    for step, change, curvature in reversed(history):
        factors.append(step @ result / curvature)
        result -= factors[-1] * change
    for (step, change, curvature), factor in zip(history, reversed(factors), strict=True):
        result += (factor - change @ result / curvature) * step
    return result
