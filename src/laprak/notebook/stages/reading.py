"""01 and 02: the table, and how its empty cells will be filled."""

from sklearn.base import clone

from laprak.analysis.describe import describe_data
from laprak.data.dataset import class_named
from laprak.data.target import task_of
from laprak.notebook import table_edits
from laprak.notebook.stages.base import Stage
from laprak.results.preparation import TableEdits


class Reading(Stage):
    def follow(self) -> None:
        if self.own:
            X, y = self.variable("X"), self.variable("y")
            self.names["X"], self.names["y"] = table_edits.tidy_table(X, y, self.link.dataset)

    def finish(self) -> None:
        self.follow()
        link, X, y = self.link, self.names["X"], self.names["y"]
        dataset = link.dataset if self.own else self.names["dataset"]
        summary, edits, description = dataset.summary, TableEdits(), self.names.get("deskripsi")
        if self.own:
            positive = table_edits.positive_class(
                y, dataset, self.names.get("positive", dataset.positive)
            )
            summary, description = (
                dataset.summary_of(X, y, task_of(y, None), positive),
                describe_data(X, y, class_named(y, positive)),
            )
            learned = table_edits.learning_calls(link.history)
            edits = table_edits.describe_edits(X, y, dataset, learned)
        time = None if dataset.time is None else dataset.time[y.index]
        link.save(X=X, y=y, time=time, task=summary.task, positive=class_named(y, summary.positive))
        link.record(task=summary.task, data=summary, description=description)
        self.note_edits(edits)


class Imputing(Stage):
    def finish(self) -> None:
        imputer = self.names.get("imputer")
        if self.own:
            X = self.follow_predictors(self.variable("X"), self.names.get("y"))
            if not X.equals(self.link.load("X")):
                self.link.save(X=X)
                imputer = imputer if X.isna().any(axis=None) else None
        self.link.save(imputer="passthrough" if imputer is None else clone(imputer))


class ImputingAsR(Stage):
    def finish(self) -> None:
        if self.own and not self.variable("X").equals(self.link.load("X")):
            self.follow_predictors(self.variable("X"), self.names.get("y"))
        self.link.save(X_filled=self.variable("X_lengkap"), imputer="passthrough", polyreg=True)
        self.link.record(imputation=self.variable("imputer").summary_)
