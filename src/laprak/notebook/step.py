"""`open_step`, and the `step` that a notebook's cells use."""

import time
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from laprak.analysis import bagging, progress
from laprak.analysis.indicators import Indicators, indicators
from laprak.analysis.mice import MiceImputer
from laprak.analysis.predicting import Predictor
from laprak.analysis.preparation import transformed
from laprak.analysis.probing import Model
from laprak.analysis.validation import Folds, with_model
from laprak.analysis.voting import Prediction
from laprak.data.dataset import Dataset
from laprak.execution.handover import StepContext
from laprak.notebook import display, stages
from laprak.notebook.history import start_history
from laprak.notebook.link import Link
from laprak.settings import FLAGSHIP
from laprak.workspace.methods import Method, method_named

PROGRESS_SECONDS = 0.25


class Step:
    def __init__(self, link: Link) -> None:
        self._link, self.memory = link, link.memory
        self.settings, self.terms = link.context.settings, link.context.terms
        self._stage = stages.stage_of(link)
        self._details: dict[str, object] = {}

    def read_data(self) -> Dataset:
        return self._link.dataset

    def load(self, *names: str) -> Any:
        """What earlier notebooks saved under these names: one object, or a tuple of them."""
        return self._link.load(*names)

    def load_each(self, name: str) -> dict[Any, Any]:
        """What was saved under this name for each nbagg, or for each method."""
        return self._link.load_each(name)

    def save(self, **objects: object) -> None:
        """Hands objects to later notebooks."""
        self._link.save(**self._stage.follow_saved(objects))

    def record(self, **results: object) -> None:
        """Adds values to results.json; where the notebook runs for each model, to its entry."""
        self._link.record(**results)

    def describe(self, **values: object) -> None:
        """Gives a method's section its own numbers: results.details[method]."""
        self._details |= {name: _plain(value) for name, value in values.items()}
        self._link.record(details=self._details)

    def follow(self) -> None:
        """Checks what the cells above have made, and puts it in the form that those below need."""
        self._stage.follow()

    def finish(self) -> None:
        """Hands a stock notebook's results to the later ones, and to the report."""
        self._stage.finish()

    def held_out_errors(self) -> pd.Series:
        """After resampling: each model's out-of-fold error."""
        assert isinstance(self._stage, stages.Comparing)
        return self._stage.errors

    def best_nbagg(self) -> int:
        assert isinstance(self._stage, stages.Comparing)
        return self._stage.best

    def folds(self) -> tuple[Folds, list[Prediction]]:
        """The folds that the cells above chose, and each one's held-out predictions."""
        assert isinstance(self._stage, stages.Validating)
        return self._stage.folds()

    def held_out(self) -> Prediction:
        """The predictions of the folds and of the test rows, by which the model is judged."""
        assert isinstance(self._stage, stages.Validating)
        return self._stage.held_out()

    def method(self, name: int | str) -> Method:
        """That of a key of `load_each`."""
        return method_named(FLAGSHIP, False) if isinstance(name, int) else method_named(name)

    def pipeline(self) -> Any:
        """The unfitted preparation, and a last step named "model" that is yet to be set."""
        return with_model(self.load("steps"))

    def preparation(self) -> FunctionTransformer:
        """The fitted steps, as one transformer."""
        return FunctionTransformer(partial(transformed, self.load("fitted_steps")))

    def by_title(self, name: str) -> dict[str, Any]:
        """As `load_each`, under the names that tables give the methods."""
        return {self.method(key).title: value for key, value in self.load_each(name).items()}

    def indicators(self) -> Indicators:
        return indicators(*self.load("fitted_steps", "X_real"))

    def whole(self, model: Any) -> tuple[Model, pd.DataFrame, pd.DataFrame]:
        """The model as a function of the predictors, with its training and test rows of them."""
        if isinstance(model, bagging.Bagging):
            return model, self.load("X_train"), self.load("X_test")
        X, y, rows, y_test, steps = self.load(
            "X_split", "y", "train_rows", "y_test", "fitted_steps"
        )
        # MICE draws by row number, and would fill a row's copies differently.
        once = list(takewhile(lambda step: isinstance(step, MiceImputer), steps))
        X = transformed(once, X)
        return Predictor(steps[len(once) :], model, y[rows]), X.loc[rows], X.loc[y_test.index]

    def settle_ties(self, shares: pd.DataFrame) -> pd.DataFrame:
        """A share at the threshold is positive, unless scikit-learn gives ties to the other."""
        positive = self.load("positive")
        if not self.settings.is_tuned or positive == min(shares.columns):
            return shares
        return shares - np.spacing(1.0) * (shares.columns == positive)

    def new_rows(self) -> pd.DataFrame:
        assert isinstance(self._stage, stages.Predicting)
        return self._stage.new_rows()

    def prediction(self) -> Prediction:
        assert isinstance(self._stage, stages.Predicting)
        return self._stage.prediction()


def _plain(value: object) -> object:
    """A data frame by rows, and any key as text."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("index")
    if isinstance(value, pd.Series | dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return value


def open_step(notebook: str, namespace: dict[str, Any]) -> Step:
    """`namespace` is the notebook's `globals()`, in which its parameters stand."""
    display.install()
    if context := StepContext.current():
        progress.listeners[:] = [_progress_writer(context.progress_file)]
        output: Path | None = context.output
    else:
        from laprak.notebook.playground import prepare_by_hand

        context, output = prepare_by_hand(notebook, namespace), None
    link = Link(context, start_history(namespace), output)
    bagging.shared_memory = link.memory
    return Step(link)


def _progress_writer(path: Path) -> Callable[[str], None]:
    due = time.monotonic() + PROGRESS_SECONDS

    def write(text: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            path.write_text(text, encoding="utf-8")
            due = time.monotonic() + PROGRESS_SECONDS

    return write
