"""03: the split, and the pipeline that prepares both parts."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from laprak.analysis.describe import describe_split, spread_ratio
from laprak.analysis.mice import MiceImputer
from laprak.analysis.preparation import Steps, fed, is_sampler, steps_of, transformed
from laprak.analysis.sampling import split_rows
from laprak.errors import EditError, InputError
from laprak.notebook import pipeline_edits
from laprak.notebook.link import Link
from laprak.notebook.pipeline_edits import Prepared
from laprak.notebook.stages.base import Stage
from laprak.notebook.table_edits import RESAMPLE_LINE
from laprak.results.preparation import (
    FEWEST_TEST_ROWS,
    FEWEST_TRAINING_ROWS,
    Imputation,
    SplitMethod,
)

SPLIT_LINE = (
    "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=seed)"
)


class Splitting(Stage):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._samplers: list[Any] = []
        self._declared: Steps = []

    def follow(self) -> None:
        """scikit-learn's pipeline cannot change rows, so its samplers wait until the last cell."""
        for part in ("train", "test"):
            X, y = self.names.get(f"X_{part}"), self.names.get(f"y_{part}")
            # MICE draws by row number, which an array has lost.
            if isinstance(X, np.ndarray) and isinstance(y, pd.Series) and len(X) == len(y):
                self.names[f"X_{part}"] = pd.DataFrame(X, y.index).add_prefix("x")
        steps = steps_of(self.variable("persiapan"))
        self._samplers = list(filter(is_sampler, steps))
        if self._samplers:
            others = steps[: -len(self._samplers)]
            if any(map(is_sampler, others)):
                raise EditError(
                    "A sampler must be the last step of `persiapan`. For another order, write it "
                    f"in a cell below, with the later steps after it: {RESAMPLE_LINE}"
                )
            kept = make_pipeline(*others or ["passthrough"])
            self.names["persiapan"] = kept.set_output(transform="pandas")
        self._declared = steps_of(self.names["persiapan"])

    def finish(self) -> None:
        link, names = self.link, self.names
        X, y, y_test = (self.variable(name) for name in ("X", "y", "y_test"))
        if self.own:
            X, y = self.follow_predictors(X, y), link.load("y")
            train, prepared = self._follow_rows(X, y)
            y_test = y[y_test.index]
        else:
            train, X_train = names["y_train"].index, names["X_train"]
            steps = tuple(steps_of(names["persiapan"]))
            prepared = Prepared(steps, X_train, names["y_train"], names["X_test"], X_train)
        self._check_sizes(prepared, y[train], y_test)
        if link.has("polyreg") or (self.own and not X.equals(link.load("X"))):
            link.save(X_split=X, X_filled=X)
        is_resampled = self.hand_on(prepared).resampled is not None
        link.save(y_test=y_test, train_rows=train)
        split = describe_split(y[train], y_test)
        how = {"method": self._method(y, train), "is_resampled": is_resampled}
        ratio = spread_ratio(prepared.X_train)
        link.record(split=split.model_copy(update=how | {"spread_ratio": ratio}))
        if not link.has("polyreg"):
            link.record(imputation=self._imputation(X, prepared))

    def _follow_rows(self, X: pd.DataFrame, y: pd.Series) -> tuple[pd.Index, Prepared]:
        y_test, history = self.names["y_test"], self.link.history
        if not _is_part(y_test, y):
            raise EditError(
                "y_test must be rows of y, with their numbers, and is never resampled. Split the "
                f"tables themselves, without .values or reset_index: {SPLIT_LINE}"
            )
        rest = y.index.difference(y_test.index, sort=False)
        # Resampling renumbers the rows, so their order is taken from before it.
        seen = (variables.get("y_train") for _, variables in reversed(list(history.states())))
        train = next((s.index for s in seen if _is_part(s, y) and set(s.index) == set(rest)), rest)
        X_train = X.loc[train]
        start = Prepared((), X_train, y[train], X.loc[y_test.index], X_train)
        theirs = (self.variable(name) for name in ("X_train", "y_train", "X_test"))
        prepared = pipeline_edits.explain(start, history, *theirs)
        # A split typed below the preparation has undone it.
        if not prepared.steps and "persiapan" in self.names:
            prepared = start.then(steps_of(self.names["persiapan"]))
        elif self._declared:
            self._refuse_late_steps()
        has_gaps = any(part.isna().any(axis=None) for part in (prepared.X_real, prepared.X_test))
        declared = steps_of(self.names.get("persiapan", self.names["imputer"]))
        imputer = [step for step in declared if "Imputer" in type(step).__name__]
        if has_gaps and imputer:
            prepared = start.then([*imputer, *prepared.steps])
        return train, pipeline_edits.checked(prepared.then(fed(self._samplers, prepared.X_train)))

    def _refuse_late_steps(self) -> None:
        late = [step for step in steps_of(self.names["persiapan"]) if step not in self._declared]
        if not all(any(key.endswith("_") for key in vars(step)) for step in late):
            raise EditError(
                "`persiapan` was changed below the cell that fits it, so the model would not get "
                "those steps. Change the line `persiapan = ...` that is already there instead."
            )

    def _method(self, y: pd.Series, train: pd.Index) -> SplitMethod:
        kind, time = self.names["split"], self.link.load("time")
        usual: SplitMethod = kind if kind != "caret" else "stratified" if time is None else "time"
        if not self.own or train.equals(self._stock_rows(y, time)):
            return usual
        if usual in ("time", "given"):
            raise EditError(
                "With a time column the latest rows are the test rows, and with --test-data that "
                "file's. Remove the option, or put back the cell that splits the rows."
            )
        return "own"

    def _stock_rows(self, y: pd.Series, time: pd.Series | None) -> pd.Index:
        kind, settings = self.names["split"], self.link.context.settings
        if kind == "caret":
            return split_rows(y, settings.train_size, settings.seed, time)[0]
        if kind == "given":
            return y.index[y.index < self.names["awal_uji"]]
        return train_test_split(
            y.index if time is None else time.sort_values(kind="stable").index,
            test_size=settings.test_size,
            random_state=settings.seed,
            shuffle=time is None,
            stratify=y if kind == "stratified" else None,
        )[0]

    def _check_sizes(self, prepared: Prepared, y_train: pd.Series, y_test: pd.Series) -> None:
        if len(y_train) < FEWEST_TRAINING_ROWS or len(y_test) < FEWEST_TEST_ROWS:
            raise InputError(
                f"The split gives {len(y_train)} training and {len(y_test)} test rows, too few; "
                "add rows or change --train-size."
            )
        if y_train.nunique() < 2:
            raise InputError(
                f"All training rows have the same {y_train.name!r}; raise --train-size."
            )
        complete = prepared.X_real.notna().all(axis=1).to_numpy()
        if self.names.get("protocol") == "r" and y_train[complete].nunique() < 2:
            raise InputError(
                f"ipred drops incomplete training rows, which leaves {complete.sum()} and fewer "
                "than two classes; use --protocol standard, or --drop the emptiest columns."
            )

    def _imputation(self, X: pd.DataFrame, prepared: Prepared) -> Imputation:
        steps, parts = prepared.steps, (prepared.X_real, prepared.X_test)
        for at, step in enumerate(steps):
            if isinstance(step, MiceImputer) and (before := transformed(steps[:at], X)).isna().any(
                axis=None
            ):
                is_last = at == len(steps) - 1
                after = pd.concat(parts).loc[X.index] if is_last else step.transform(before)
                self.link.save(X_filled=after)
                return step.summary(before, after)
        return Imputation(method="none", remaining=sum(int(p.isna().sum().sum()) for p in parts))


def _is_part(part: Any, y: pd.Series) -> bool:
    if not isinstance(part, pd.Series) or not part.index.is_unique:
        return False
    return part.index.isin(y.index).all() and (y[part.index].to_numpy() == part.to_numpy()).all()
