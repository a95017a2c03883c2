"""What all notebooks share: following a table or a pipeline that was changed outside its own."""

from typing import Any

import pandas as pd

from laprak.analysis import checks
from laprak.analysis.intervals import intervals
from laprak.analysis.preparation import describe_step, is_sampler, unfitted
from laprak.analysis.threads import spread_folds
from laprak.analysis.validation import Folds
from laprak.analysis.voting import Prediction
from laprak.data.dataset import class_counts
from laprak.errors import EditError
from laprak.notebook import pipeline_edits, table_edits
from laprak.notebook.link import Link
from laprak.notebook.pipeline_edits import Prepared
from laprak.results.preparation import Preparation, TableEdits

# Where each object that the report rests on is made.
MADE_IN = {
    **dict.fromkeys(("X", "y", "X_filled", "time", "task", "positive"), "01_data"),
    **dict.fromkeys(("X_train", "y_train", "X_test", "y_test", "imputer"), "03_splitting"),
    **dict.fromkeys(
        ("model", "prediction", "train", "test", "best_nbagg", "best"), "the model's notebook, 04"
    ),
}


class Stage:
    """Also the stage of a student's own notebook, which has nothing to finish."""

    fits_folds = False

    def __init__(self, link: Link) -> None:
        self.link, self.names, self.own = link, link.namespace, link.context.own
        if self.fits_folds:
            # Other code and parameters may draw from a generator that all threads share.
            is_known = not self.own and not link.context.settings.set
            spread_folds(link.load("X_train").size if is_known else 0)

    def follow(self) -> None:
        """Only some notebooks have cells that depend on it."""

    def finish(self) -> None:
        """A copy of a stock notebook must not replace the original's results."""

    def finish_brief(self, chosen: Prediction) -> None:
        """What even a report without validation must know, to say what its scores are worth."""
        if self.variable("brief"):
            y, y_test, positive = self.link.load("y", "y_test", "positive")
            seed = self.variable("seed")
            made = [checks.imbalance(y), checks.leakage(self.link.load("X_split"), y, seed)]
            self.link.record(intervals=intervals(y_test, chosen, positive, seed))
            self.link.record(checks=made, findings=checks.findings(made))

    def training_folds(self, splitter: Any) -> Folds:
        X, y, rows, steps = self.link.load("X_split", "y", "train_rows", "steps")
        return Folds(X.loc[rows], y[rows], steps, splitter)

    def variable(self, name: str, label: str = "") -> Any:
        """With a label, as the cell of that label left it."""
        variables = self.link.history.left_by(label) if label else self.names
        if name not in variables:
            raise EditError(f"The report needs `{name}`; put back the cell that makes it.")
        return variables[name]

    def follow_saved(self, objects: dict[str, object]) -> dict[str, object]:
        """`step.save` under one of laprak's names is an edit too. Returns what is left to save."""
        link, ours = self.link, objects.keys() & MADE_IN.keys()
        if not ours or (link.has("best") and not link.context.stock):
            return objects
        is_split = link.has("X_train")
        if ours <= {"X", "X_filled"} and link.has("X") and not is_split:
            link.save(**{name: self.follow_predictors(objects[name]) for name in ours})
        elif ours <= {"X_train", "y_train", "X_test"} and is_split and not link.has("model"):
            X, y, X_test = (objects.get(n, link.load(n)) for n in ("X_train", "y_train", "X_test"))
            self.hand_on(self.follow_pipeline(X, y, X_test))
        else:
            name = min(ours)
            raise EditError(
                f"The report cannot follow step.save({name}=...) here. Change `{name}` in "
                f"{MADE_IN[name]}, above its last cell, or save this under another name."
            )
        return {name: value for name, value in objects.items() if name not in ours}

    def follow_predictors(self, X: Any, y: Any = None) -> pd.DataFrame:
        """After 01_data, whose tables describe them, the rows and the target stay as they are."""
        link = self.link
        dataset, y_before, X_before = link.dataset, link.load("y"), link.load("X_filled")
        X, y = table_edits.tidy_table(X, y_before if y is None else y, dataset)
        emptied = X.isna().sum() > X_before.isna().sum().reindex(X.columns, fill_value=len(X))
        if not y.equals(y_before) or emptied.any():
            raise EditError(
                "The rows, the target or the empty cells were changed after the data were "
                "described; move that code to 01_data, above its last cell."
            )
        if not X.equals(X_before):
            before: TableEdits = link.load("edits")
            learned = (*before.learned_by, *table_edits.learning_calls(link.history))
            edits = table_edits.describe_edits(X, y, dataset, tuple(dict.fromkeys(learned)))
            # R's imputation is described on its own.
            self.note_edits(
                edits.model_copy(update={"filled": before.filled}) if link.has("polyreg") else edits
            )
        return X

    def note_edits(self, edits: TableEdits) -> None:
        self.link.save(edits=edits)
        self.link.record(edits=edits)

    def follow_pipeline(self, X: Any, y: Any, X_test: Any) -> Prepared:
        """From the rows as 03_splitting left them."""
        link = self.link
        X_train, y_train, given_test = link.load("X_train", "y_train", "X_test")
        real = link.load("X_real") if link.has("X_real") else X_train
        start = Prepared((), X_train, y_train, given_test, real)
        return pipeline_edits.checked(pipeline_edits.explain(start, link.history, X, y, X_test))

    def hand_on(self, prepared: Prepared) -> Preparation:
        """Adds these steps to the pipeline so far."""
        link, is_first = self.link, not self.link.has("steps")
        steps, before = ([], Preparation()) if is_first else link.load("steps", "preparation")
        if not (is_first or prepared.steps):
            return before
        steps = [*steps, *map(unfitted, prepared.steps)]
        link.save(fitted_steps=[*([] if is_first else link.load("fitted_steps")), *prepared.steps])
        resampled = any(map(is_sampler, steps))
        described = Preparation(
            steps=(*before.steps, *(part for one in prepared.steps for part in describe_step(one))),
            resampled=class_counts(prepared.y_train) if resampled else None,
        )
        link.save(X_train=prepared.X_train, y_train=prepared.y_train, X_test=prepared.X_test)
        link.save(
            steps=steps, preparation=described, **{"X_real": prepared.X_real} if resampled else {}
        )
        return described
