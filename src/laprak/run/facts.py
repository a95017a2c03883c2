"""What the settings and the data tell the notebooks: which cells apply, and their parameters."""

from typing import Any

from laprak.choices import base_of, family_of, methods_of, other_parameters, swept_values
from laprak.results.base import Scheme
from laprak.results.data import DataSummary
from laprak.run.table import Table
from laprak.settings import AnalysisSettings, Settings
from laprak.workspace.methods import Method


def cv_scheme(settings: Settings, summary: DataSummary) -> Scheme:
    if settings.analysis.cv:
        return settings.analysis.cv
    if settings.data.time_column:
        return "time"
    return "kfold" if summary.task == "regression" else "stratified"


def split_kind(analysis: AnalysisSettings, summary: DataSummary) -> str:
    if summary.first_test_row is not None:
        return "given"
    if analysis.protocol != "sklearn":
        return "caret"
    if summary.time_column:
        return "time"
    return "random" if analysis.no_stratify or summary.task == "regression" else "stratified"


def facts_of(settings: Settings, summary: DataSummary, table: Table) -> dict[str, object]:
    analysis = settings.analysis
    imputation = {"r": "polyreg", "sklearn": "simple", "standard": "mice"}[analysis.protocol]
    imputation = imputation if summary.missing and analysis.impute == "mice" else "none"
    # A pipeline that was fitted on complete rows has no step for empty cells.
    has_gaps = bool(table.new_rows and table.new_rows.notes["gaps"]) and not summary.missing
    return {
        "task": summary.task,
        "protocol": analysis.protocol,
        "method": tuple(method.folder for method in methods_of(analysis)),
        "tuned": analysis.is_tuned,
        "compared": len(analysis.method) > 1,
        "split": split_kind(analysis, summary),
        "imputation": imputation,
        "one_hot": analysis.is_tuned and bool(summary.levels),
        "brief": not analysis.validates,
        "cv": cv_scheme(settings, summary),
        "base": "other" if base_of(analysis) else "tree",
        "predicts": table.new_rows is not None,
        "new_gaps": has_gaps,
    }


def method_facts(
    method: Method, analysis: AnalysisSettings, task: str, spread_ratio: float
) -> dict[str, object]:
    base = base_of(analysis) if method.takes_base else None
    is_mended = (base or method).is_mended(spread_ratio, analysis.protocol)
    return {
        "set": bool(other_parameters(method, analysis)),
        "uneven": is_mended,
        "base_code": _base_code(base, task, base.is_scaled or is_mended) if base else "",
    }


def _base_code(method: Method, task: str, is_scaled: bool) -> str:
    module, _, name = method.estimators.get(family_of(task), "").rpartition(".")
    made = f"{name}({', '.join(f'{key}={value!r}' for key, value in method.arguments.items())})"
    lines = [f"from {module} import {name}"]
    if is_scaled:
        lines += ["from sklearn.pipeline import make_pipeline"]
        lines += ["from sklearn.preprocessing import StandardScaler"]
    last = "make_pipeline(StandardScaler(), penduga)" if is_scaled else "penduga"
    return "\n".join([*sorted(lines), "", f"penduga = {made}", f"dasar = {last}"])


def parameters_of(settings: Settings, summary: DataSummary) -> dict[str, Any]:
    analysis = settings.analysis
    return analysis.model_dump() | {
        "cv": cv_scheme(settings, summary),
        "brief": not analysis.validates,
        "test_size": analysis.test_size,
        "split": split_kind(analysis, summary),
        "awal_uji": summary.first_test_row,
    }


def method_parameters(method: Method, analysis: AnalysisSettings, task: str) -> dict[str, Any]:
    swept = {method.sweep.option: swept_values(method, analysis, task)} if method.sweep else {}
    return swept | {"method": (method.name,), "pengaturan": other_parameters(method, analysis)}
