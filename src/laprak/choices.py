"""What the settings ask of each method: its swept values, and its other parameters."""

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from laprak.errors import InputError, listed, suggestion
from laprak.settings import AnalysisSettings
from laprak.workspace.methods import Family, Method, all_methods, method_named, method_names

WORDS = {"none": None, "true": True, "false": False}


def methods_of(settings: AnalysisSettings) -> list[Method]:
    return [method_named(name, settings.is_tuned) for name in settings.method]


def base_of(settings: AnalysisSettings) -> Method | None:
    """What is bagged, unless that is the usual tree or nothing is."""
    is_bagged = any(method.takes_base for method in methods_of(settings))
    is_usual = settings.base == AnalysisSettings.model_fields["base"].default
    return method_named(settings.base) if is_bagged and not is_usual else None


def family_of(task: str) -> Family:
    return "regression" if task == "regression" else "classification"


def swept_values(method: Method, settings: AnalysisSettings, task: str) -> list[Any]:
    """Ascending; None, which means unlimited, is last."""
    if not (sweep := method.sweep):
        return []
    usual = (task == "regression" and sweep.regression_values) or sweep.values
    return [None if v == "none" else v for v in getattr(settings, sweep.option) or usual]


def other_parameters(method: Method, settings: AnalysisSettings) -> dict[str, Any]:
    """For an ensemble of a base estimator, they are the base's."""
    found = {name: value for owner, name, value in _entries(settings) if owner == method.name}
    base = base_of(settings) if method.takes_base else None
    sweep = base.sweep if base else None
    if sweep and not _is_swept(sweep.option, settings) and getattr(settings, sweep.option):
        (value,) = getattr(settings, sweep.option)
        found[sweep.parameter] = None if value == "none" else value
    return found


def _is_swept(option: str, settings: AnalysisSettings) -> bool:
    return any(one.sweep and one.sweep.option == option for one in methods_of(settings))


def _entries(settings: AnalysisSettings) -> Iterator[tuple[str, str, Any]]:
    for entry in settings.set:
        key, sign, text = (part.strip() for part in entry.partition("="))
        owner, _, name = key.rpartition(".")
        if not (sign and text and name.isidentifier()):
            raise InputError(f"--set takes NAME=VALUE, as in criterion=entropy, not {entry!r}.")
        if owner and owner not in settings.method:
            raise InputError(
                f"--set {entry}: {owner!r} is not in --method; {suggestion(owner, settings.method)}"
            )
        if not owner and len(settings.method) > 1:
            raise InputError(
                f"With several methods, --set names one, as in {settings.method[0]}.{entry}"
            )
        yield owner or settings.method[0], name, _value(text)


def _value(text: str) -> Any:
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    # 0,1 is how the users write a decimal.
    typed = text.replace(",", ".") if text.replace(",", "", 1).isdigit() else text
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(typed)
    return text


def unused_options(settings: AnalysisSettings, given: Collection[str]) -> dict[str, list[str]]:
    """Of the given keys, those of other methods, each with the methods that take it."""
    methods = methods_of(settings)
    used = {one.sweep.option for one in (*methods, base_of(settings)) if one and one.sweep}
    used |= {"base" for method in methods if method.takes_base}
    owners: dict[str, dict[str, None]] = {}
    for method in all_methods():
        for key in (method.sweep and method.sweep.option, method.takes_base and "base"):
            if key and key in given and key not in used:
                owners.setdefault(key, {})[method.name] = None
    return {key: list(names) for key, names in owners.items()}


def check_choices(settings: AnalysisSettings) -> None:
    for name in settings.method:
        if name not in method_names():
            raise InputError(f"--method has no {name!r}; {suggestion(name, method_names())}")
    bases = [one.name for one in all_methods() if one.estimators and not one.takes_base]
    if settings.base not in bases:
        raise InputError(
            f"--base cannot be {settings.base!r}; choose from {listed(bases, 20)}, or write any "
            "estimator as `pohon` in 04_bagging."
        )
    if settings.protocol == "r" and (settings.is_tuned or base_of(settings) or settings.set):
        raise InputError(
            "--protocol r repeats the R module's bagged trees; remove it, or remove --method, "
            "--base and --set."
        )
    for method in methods_of(settings):
        _check_parameters(method, settings)


def _check_parameters(method: Method, settings: AnalysisSettings) -> None:
    target = base_of(settings) if method.takes_base else method
    sweep = target.sweep if target else None
    is_base_option = method.takes_base and sweep and not _is_swept(sweep.option, settings)
    if sweep and is_base_option and len(getattr(settings, sweep.option)) > 1:
        raise InputError(f"For what is bagged, give --{sweep.option.replace('_', '-')} one value.")
    for name in other_parameters(method, settings):
        if name == "random_state":
            raise InputError("--set random_state: the report states one seed; use --seed.")
        if sweep and name == sweep.parameter and not method.takes_base:
            raise InputError(f"--set {name}: use --{sweep.option.replace('_', '-')} for that.")
        if name in method.fixed:
            raise InputError(
                f"The {method.name} report cannot describe {name}; remove it from --set, or use "
                "--method custom."
            )
