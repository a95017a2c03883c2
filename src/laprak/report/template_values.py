"""The names that every template, and the student's own words, can use."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from laprak.choices import base_of, methods_of
from laprak.data.names import find_name
from laprak.errors import InputError
from laprak.report.templates import Templates
from laprak.report.verdicts import decide
from laprak.results import Results
from laprak.results.data import DataSummary
from laprak.results.model import BaggedModel, TunedModel
from laprak.results.preparation import TableEdits
from laprak.run.sections import Section
from laprak.settings import DataSettings, Settings
from laprak.workspace.authorship import OwnWork
from laprak.workspace.methods import Method

ABOUT_A_METHOD = "uraian.md"


@dataclass(frozen=True)
class Provenance:
    """What the Lampiran says about the run."""

    data_name: str
    checksum: str
    command: str
    versions: dict[str, str]
    r_script: str | None = None
    own_work: Sequence[OwnWork] = ()
    test_name: str = ""
    new_name: str = ""
    # Those of `versions` that the analysis has used.
    libraries: Sequence[str] = ()


@dataclass
class MethodView:
    """One method's part of the results."""

    about: Method
    tried: Sequence[BaggedModel | TunedModel]
    chosen: BaggedModel | TunedModel
    details: dict[str, Any]
    # The macros of its uraian.md.
    say: Any = None

    @property
    def name(self) -> str:
        return self.about.name

    @property
    def values(self) -> dict[str, Any]:
        """What its own templates get. `given` is its estimator's settings, beside the swept one."""
        model = self.chosen
        given = model.tree_settings if isinstance(model, BaggedModel) else model.settings
        own = {"tried": self.tried, "chosen": model, "details": self.details, "given": given}
        return own | {"method": self}


def _view(method: Method, results: Results) -> MethodView:
    tried = [model for model in results.models if model.method == method.name]
    chosen = next((one for one in tried if getattr(one, "is_chosen", False)), results.best)
    return MethodView(method, tried, chosen, results.details.get(method.name, {}))


def with_phrases(templates: Templates, values: dict[str, Any]) -> dict[str, Any]:
    """Adds the macros of frasa.md, and gives each method those of its own over the neutral ones."""
    values = values | templates.definitions("frasa.md", values)
    for view in (*values["methods"], *values["bases"]):
        names = (ABOUT_A_METHOD, f"{view.about.path}/{ABOUT_A_METHOD}")
        usual, own = (templates.definitions(name, values | view.values) for name in names)
        view.say = SimpleNamespace(**usual | own)
    return values


def check_context(
    context: DataSettings, data: DataSummary, edits: TableEdits
) -> tuple[dict[str, str], dict[str, str]]:
    """The variables' meanings and the classes' names, under the data's own spellings."""
    names = context.classes
    if edits.target_changed or edits.removed_rows:
        # Some may be those of classes that a notebook has renamed or left out.
        left = {label.casefold() for label in data.classes}
        names = {label: name for label, name in names.items() if label.casefold() in left}
    columns = [*data.columns, *edits.added, data.target]
    try:
        return (
            {find_name(name, columns): text for name, text in context.variables.items()},
            {find_name(label, list(data.classes), "class"): name for label, name in names.items()},
        )
    except InputError as error:
        raise InputError(f"laporan.toml, [data.variables] or [data.classes]: {error}") from None


def template_values(
    results: Results, settings: Settings, sections: Sequence[Section], provenance: Provenance
) -> dict[str, Any]:
    meanings, class_names = check_context(settings.data, results.data, results.edits)
    analysis, base = settings.analysis, base_of(settings.analysis)
    methods = [_view(method, results) for method in methods_of(analysis)]
    bagged = next((view for view in methods if view.about.takes_base), None)
    own_code = "\n".join(work.text for work in provenance.own_work if work.kind == "code")
    return {
        "results": results,
        "data": results.data,
        "split": results.split,
        "models": results.models,
        "best": results.best,
        "largest": results.models[-1],
        "nbaggs": [model.value for model in results.models],
        "methods": methods,
        "leader": next(view for view in methods if view.chosen is results.best),
        # What is bagged, where --base names it.
        "bases": [MethodView(base, (), bagged.chosen, {})] if base and bagged else [],
        "finalists": [view.chosen for view in methods],
        "compared": len(methods) > 1,
        "short": analysis.outline == "short",
        "n_train": len(results.split.train_rows),
        "n_test": len(results.split.test_rows),
        "binary": results.task == "binary",
        "multiclass": results.task == "multiclass",
        "regression": results.task == "regression",
        "protocol_r": settings.analysis.protocol == "r",
        "validated": results.cross_validation is not None,
        "verdicts": decide(results, own_code),
        "own_sections": [section.id for section in sections if section.is_own],
        "checks": {check.code: check for check in results.checks},
        "found": {check.code for check in results.findings},
        "settings": settings.analysis,
        "context": settings.data,
        "meanings": meanings,
        "class_names": class_names,
        "cover": settings.cover,
        "layout": settings.layout,
        "run": provenance,
    }
