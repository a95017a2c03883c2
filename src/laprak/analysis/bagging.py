"""Bootstrap aggregating with hard votes, over any base estimator."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Literal, Protocol, Self

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_random_state, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from laprak.analysis.describe import spread
from laprak.analysis.encoding import Matrix, as_floats, is_nominal
from laprak.analysis.inputs import new_table, training_table
from laprak.analysis.preparation import changed_settings, steps_of
from laprak.analysis.progress import counted
from laprak.analysis.rng import Integers, RStream
from laprak.analysis.sampling import is_classes, target_values, task_of
from laprak.analysis.threads import each
from laprak.analysis.trees import as_learner, base_tree, is_plain_tree
from laprak.analysis.trees.interface import Learner, Tree
from laprak.analysis.voting import Prediction, Tally
from laprak.common.hashing import hash_bytes
from laprak.results.model import Ensemble

# One member's predictions, the rows that they are for, and a stream that settles ties.
Answer = tuple[np.ndarray, Integers, RStream]


class Memory(Protocol):
    """Keeps a list that only grows, under a key."""

    def recall(self, key: str, count: int) -> list[Any]: ...

    def remember(self, key: str, start: int, items: list[Any]) -> None: ...


# What an ensemble without a `memory` of its own uses; a notebook's step sets it.
shared_memory: Memory | None = None


def _digest(X: pd.DataFrame, y: pd.Series) -> str:
    columns = [y, *(column for _, column in X.items())]
    numbers = (pd.factorize(c)[0] if is_nominal(c) else as_floats(c) for c in columns)
    return hash_bytes(b"".join(values.tobytes() for values in numbers))


def with_coded_weights(estimator: BaseEstimator, labels: pd.Index) -> BaseEstimator:
    """A copy that learns the classes' codes, so weights that name classes are renamed too."""
    codes, weights = {str(label): code for code, label in enumerate(labels)}, {}
    for key, value in estimator.get_params().items():
        if key.endswith("class_weight") and isinstance(value, dict):
            if unknown := [label for label in value if str(label) not in codes]:
                raise ValueError(f"class_weight names {unknown}, but the classes are {[*codes]}.")
            weights[key] = {codes[str(label)]: weight for label, weight in value.items()}
    return clone(estimator).set_params(**weights)


class Bagging(BaseEstimator):
    """A classifier or a regressor, as `estimator` is. Text and categories need no encoding.

    A smaller ensemble's members are the first of a larger one with the same seed, and with a
    `memory` no tree is grown twice. On a large table, `binned` puts a faster tree in place of a
    scikit-learn tree whose parameters are all at their defaults.
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        nbagg: int = 25,
        random_state: int | None = 234,
        oob_score: bool = True,
        bootstrap: bool = True,
        memory: Memory | Literal[False] | None = None,
        binned: bool = True,
    ) -> None:
        self.estimator = estimator
        self.nbagg = nbagg
        self.random_state = random_state
        self.oob_score = oob_score
        self.bootstrap = bootstrap
        self.memory = memory
        self.binned = binned

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"memory": None}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.categorical = tags.input_tags.string = True
        tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        if is_regressor(self.estimator):
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        if self.nbagg < 1:
            raise ValueError(f"nbagg must be at least 1, not {self.nbagg}.")
        X = training_table(self, X)
        y, self.estimator_ = self._target(y, X.index), clone(self.estimator)
        self.digest_, self.asked_ = _digest(X, y), repr(self.estimator)
        if self.binned and is_plain_tree(self.estimator):
            self.estimator_ = base_tree(task_of(y), "standard", X)
        if as_learner(self.estimator_).needs_complete_rows:
            complete = X.notna().all(axis=1).to_numpy()
            X, y = X[complete], y[complete]
        self.y_, self.labels_ = y, y.cat.categories if is_classes(y) else pd.Index([])
        if is_classes(y):
            # scikit-learn's scorers count on sorted classes; votes keep the categories' order.
            self.classes_ = np.unique(np.asarray(y.unique()))
        seed = self.random_state
        self.seed_ = int(
            seed
            if isinstance(seed, int | np.integer)
            else check_random_state(seed).randint(2**31 - 1)
        )
        self.encoding_ = self._learner.encoding(X)
        matrix = self.encoding_.transform(X)
        self.members_: list[Tree] = []
        answers = self._grow(matrix)
        self._score_out_of_bag(answers) if self.oob_score else list(answers)
        return self

    def was_fitted_on(self, X: Any, y: Any) -> bool:
        table = new_table(self, X)
        return _digest(table, self._target(y, table.index)) == self.digest_

    def _target(self, y: Any, index: pd.Index) -> pd.Series:
        if y is None:
            raise ValueError("Bagging requires y to be passed, but the target y is None.")
        if not isinstance(y, pd.Series):
            values = check_array(y, dtype=None, ensure_2d=False, input_name="y")
            y = pd.Series(column_or_1d(values, warn=True))
            y = y.set_axis(index) if len(y) == len(index) else y
        if len(y) != len(index) or y.isna().any():
            raise ValueError(f"X has {len(index)} rows, but y has {y.count()} values.")
        if is_regressor(self):
            if not pd.api.types.is_numeric_dtype(y.infer_objects()):
                raise ValueError(f"y holds classes, but {self.estimator} is a regressor.")
            return y.astype(float)
        if y.dtype != "category":
            check_classification_targets(y)
        return y.astype("category")

    @property
    def _learner(self) -> Learner:
        return as_learner(with_coded_weights(self.estimator_, self.labels_))

    @property
    def estimators_(self) -> list[Any]:
        """For `plot_tree`. Their columns are `encoded_names_`, their classes `labels_`."""
        return [getattr(member, "estimator", None) or member for member in self.members_]

    @property
    def encoded_names_(self) -> list[str]:
        return self.encoding_.encoded_names_

    @property
    def leaves_(self) -> list[int | None]:
        return [member.leaves for member in self.members_]

    @property
    def roots_(self) -> list[str]:
        """The predictor of each tree's first split, where it has one."""
        return [self.encoding_.sources_[m.root] for m in self.members_ if m.root is not None]

    def samples(self) -> Iterator[tuple[Integers, RStream]]:
        """Each member's rows, and the stream just after they were drawn."""
        stream, rows = RStream(self.seed_), len(self.y_)
        # R's way of drawing would take as long as growing a binned tree.
        quick = np.random.default_rng(self.seed_).spawn(1)[0]
        is_binned = as_learner(self.estimator_).name == "binned"
        for _ in range(self.nbagg):
            if not self.bootstrap:
                yield np.arange(rows), stream
            else:
                yield (
                    quick.integers(rows, size=rows) if is_binned else stream.indices(rows, rows),
                    stream,
                )

    def _grow(self, matrix: Matrix) -> Iterator[Answer]:
        """Fills `members_`, and yields each one's answers for its OOB rows."""
        target, learner, key, known = target_values(self.y_), self._learner, "", []
        memory = shared_memory if self.memory is None else self.memory
        homes = (type(self).__module__, type(self.estimator_).__module__)
        # A key cannot tell when the code of a student's own class has changed.
        if learner.name == "other" or not {p.split(".")[0] for p in homes} <= {"laprak", "sklearn"}:
            memory = None
        if memory:
            recipe = (learner, self.seed_, self.bootstrap, len(self.labels_))
            key = joblib.hash((recipe, self.encoding_, matrix, target))
            known = memory.recall(key, self.nbagg)
        lacks_trees = len(known) < self.nbagg
        grow = (
            learner.grower(self.encoding_, matrix, target, len(self.labels_))
            if lacks_trees
            else None
        )
        seeds = np.random.default_rng(self.seed_).integers(2**31, size=self.nbagg).tolist()
        moves = learner.name != "binned"

        def member(at: int, drawn: Integers, stream: RStream) -> tuple[Tree, Answer | None]:
            tree = grow(drawn, seeds[at]) if grow and at >= len(known) else known[at]
            if not self.oob_score:
                return tree, None
            is_out = np.ones(len(matrix), bool)
            is_out[drawn] = False
            rows = np.flatnonzero(is_out)
            return tree, (tree.predict(matrix.take(rows, axis=0)), rows, stream)

        # Ties are drawn from a copy, so that they do not move the next sample.
        jobs = (
            (at, drawn, stream.fork() if self.oob_score and moves else stream)
            for at, (drawn, stream) in enumerate(self.samples())
        )
        # Other estimators may draw from a generator that all threads share.
        cells = matrix.size * (learner.name != "other")
        for tree, answer in counted(each(member, jobs, cells), self.nbagg, "tree"):
            self.members_.append(tree)
            yield from [answer] if answer else ()
        if memory and lacks_trees:
            memory.remember(key, len(known), self.members_[len(known) :])

    def _score_out_of_bag(self, each_member: Iterable[Answer]) -> None:
        # ipred guesses the class of a row that was never out of bag.
        guesses = as_learner(self.estimator_).name == "rpart"
        target, tally = target_values(self.y_), Tally(len(self.y_), len(self.labels_))
        self.oob_curve_: list[float | None] = []
        self.oob_fractions_: list[float] = []
        for answers, rows, stream in each_member:
            tally.add(answers, rows)
            scored = (tally.voters > 0) | guesses
            some = slice(None) if scored.all() else scored
            decided, self.oob_ties_ = tally.decide(stream, some)
            self.oob_curve_.append(self._error(decided, target[some]))
            self.oob_fractions_.append(len(rows) / len(target))
        self.oob_error_ = self.oob_curve_[-1]
        self.oob_rows_, self.never_oob_ = int(scored.sum()), int((tally.voters == 0).sum())
        self.oob_votes_ = pd.DataFrame(
            tally.shares(), self.y_.index, self.labels_ if tally.classes else None
        )

    def _error(self, decided: np.ndarray, actual: np.ndarray) -> float | None:
        if not len(actual):
            return None
        if len(self.labels_):
            return float(np.count_nonzero(decided != actual) / len(actual))
        return float(np.sqrt(np.mean((decided - actual) ** 2)))

    def tally(self, matrix: Matrix) -> Tally:
        tally = Tally(len(matrix), len(self.labels_))
        jobs = ((tree,) for tree in self.members_)
        # Predicting is light work: rows, not cells, decide whether threads pay.
        for answers in each(lambda tree: tree.predict(matrix), jobs, 2 * len(matrix)):
            tally.add(answers)
        return tally

    def aggregate(self, X: Any) -> Prediction:
        """The majority vote with its shares and ties, or the mean."""
        X = new_table(self, X)
        tally = self.tally(self.encoding_.transform(X))
        decided, ties = tally.decide(RStream(self.seed_))
        if not tally.classes:
            return Prediction(pd.Series(decided, X.index))
        winners = pd.Series(pd.Categorical.from_codes(decided, dtype=self.y_.dtype), X.index)
        return Prediction(winners, pd.DataFrame(tally.shares(), X.index, self.labels_), ties)

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(self.aggregate(X).values)

    @available_if(lambda self: not is_regressor(self))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The share of the members that vote for each of `classes_`."""
        table = new_table(self, X)
        shares = self.tally(self.encoding_.transform(table)).shares()
        return shares[:, self.labels_.get_indexer(self.classes_)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, or R²."""
        measure = r2_score if is_regressor(self) else accuracy_score
        return measure(y, self.predict(X), sample_weight=sample_weight)

    def summary(self) -> Ensemble:
        error, leaves = self.oob_error_, [count for count in self.leaves_ if count]
        counts_rows = error is not None and len(self.labels_)
        *steps, last = steps_of(self.estimator_)
        settings = changed_settings(last)
        return Ensemble(
            nbagg=self.nbagg,
            base=type(last).__name__,
            base_steps=tuple(type(step).__name__ for step in steps),
            base_tree=as_learner(self.estimator_).name,
            tree_settings={key: text for key, text in settings.items() if key != "random_state"},
            pooled_columns=tuple(self.encoding_.pooled_),
            oob_error=error,
            oob_rows=self.oob_rows_,
            oob_wrong=round((error or 0) * self.oob_rows_) if counts_rows else None,
            oob_ties=self.oob_ties_,
            never_oob=self.never_oob_,
            oob_share=spread(self.oob_fractions_),
            leaves=spread(leaves) if leaves else None,
            roots=dict(Counter(self.roots_).most_common()),
        )


def best_nbagg(models: dict[int, Bagging], errors: pd.Series | None = None) -> int:
    """The lowest of these errors, or of the OOB ones; the smallest ensemble on a tie."""
    if errors is None:
        errors = pd.Series({nbagg: model.oob_error_ for nbagg, model in models.items()})
    return int(errors.astype(float).fillna(np.inf).sort_index().idxmin())
