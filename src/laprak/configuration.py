"""Makes the settings from an example's description, laporan.toml and the flags, in that order."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from laprak.choices import check_choices, unused_options
from laprak.common.limits import MAX_SEED
from laprak.common.text_files import read_text
from laprak.errors import InputError, suggestion
from laprak.settings import IS_PATH, Author, Chapter, Flag, Section, Settings, by_column_entries
from laprak.workspace.packaged import EXAMPLES, SETTINGS_FILE

Tables = dict[str, Any]


@dataclass(frozen=True)
class Option:
    """One key of laporan.toml."""

    table: str
    key: str
    field: FieldInfo

    @property
    def flag(self) -> Flag | None:
        return next((note for note in self.field.metadata if isinstance(note, Flag)), None)


# What names the data file comes first, wherever options are listed.
OPTIONS = [
    Option(table, field.alias or key, field)
    for table, holder in Settings.model_fields.items()
    if isinstance(holder.annotation, type) and issubclass(holder.annotation, Section)
    for key, field in sorted(holder.annotation.model_fields.items(), key=lambda p: p[0] != "file")
]
FLAGS = {option.flag.name or option.key: option for option in OPTIONS if option.flag}
ABOUT_THE_TARGET = {"title", "background", "classes", "false_negative", "false_positive"}
ABOUT_THE_FILE = ABOUT_THE_TARGET | {"source", "unit", "variables"}
PATH_KEYS = "|".join(option.key for option in OPTIONS if IS_PATH in option.field.metadata)
PATH_SETTING = re.compile(
    rf"""(?m)(?<![\w-])(?P<key>["']?(?:{PATH_KEYS})["']?[ \t]*=[ \t]*)"""
    r"""(?P<path>"[^"\n]*"|'[^'\n]*')(?=[ \t]*(?:[#,}]|\r?$))"""
)


def flag_name(key: str) -> str:
    return "--" + key.replace("_", "-")


def example_names() -> list[str]:
    return sorted(path.stem for path in EXAMPLES.glob("*.toml"))


def example(name: str) -> Tables:
    if name not in example_names():
        return {}
    return tomllib.loads((EXAMPLES / f"{name}.toml").read_text(encoding="utf-8"))


def data_path(settings: Settings, workspace: Path) -> Path:
    return path_of(settings.data.file, workspace)


def path_of(name: str, workspace: Path) -> Path:
    if described := example(name):
        return EXAMPLES / described["csv"]
    return workspace / Path(name).expanduser()


def load_settings(workspace: Path, flags: Mapping[str, Any]) -> Settings:
    tables = _read_settings_file(workspace / SETTINGS_FILE)
    stored = _validate(tables, {})
    if "data" in flags and "file" in stored.data.model_fields_set:
        named_in_file, named_in_flag = workspace / stored.data.file, workspace / flags["data"]
        if named_in_file.resolve() != named_in_flag.resolve():
            tables["data"] = _without(tables["data"], ABOUT_THE_FILE)
    for name, value in flags.items():
        table, key = tables.setdefault(FLAGS[name].table, {}), FLAGS[name].key
        # A flag replaces a list, but adds to what the file says column by column.
        if key == "set":
            value = [*stored.analysis.set, *value]
        elif isinstance(table.get(key), dict):
            value = list(dict.fromkeys(by_column_entries(table[key]) + by_column_entries(value)))
        table[key] = value
    asked = _validate(tables, flags)
    check_choices(asked.analysis)
    for key, owners in unused_options(asked.analysis, flags).items():
        raise InputError(
            f"{flag_name(key)} is for {' and '.join(owners)}; remove it, or give --method "
            f"{owners[0]}."
        )
    tables["data"] = _over_example(asked, tables.get("data", {}))
    return _validate(tables, flags)


def _without(table: Tables, keys: set[str]) -> Tables:
    return {key: value for key, value in table.items() if key not in keys}


def _over_example(asked: Settings, own: Tables) -> Tables:
    described = example(asked.data.file)
    if not described:
        return own
    base = described["data"]
    if asked.analysis.protocol == "r":
        base |= described.get("protocol_r", {})
    if (asked.data.target or base["target"]).casefold() != base["target"].casefold():
        base = _without(base, ABOUT_THE_TARGET | {"positive"})
    elif (asked.data.positive or base.get("positive")) != base.get("positive"):
        base = _without(base, {"false_negative", "false_positive"})
    return base | {
        key: base.get(key, {}) | value if isinstance(value, dict) else value
        for key, value in own.items()
    }


def _with_slashes(setting: re.Match[str]) -> str:
    """In "data\\nilai.csv", TOML would read a line break. \\u00e9 stays an escape."""
    quote, path = setting["path"][0], setting["path"][1:-1]
    path = re.sub(r"^\\{2,}", "//", path)
    divider = r"\\\\|\\(?!u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})" if quote == '"' else r"\\"
    return f"{setting['key']}{quote}{re.sub(divider, '/', path)}{quote}"


def _read_settings_file(path: Path) -> Tables:
    if not path.is_file():
        return {}
    try:
        return tomllib.loads(PATH_SETTING.sub(_with_slashes, read_text(path)))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = read_text(path).split("\n")[int(place[1]) - 1].strip() if place else ""
        raise InputError(
            f"{SETTINGS_FILE}: {error}: {line}\nPut text and ID numbers in straight double quotes, "
            "write decimals with a point and true or false in lower case, and use / in paths."
        ) from None


def _validate(tables: Tables, flags: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(tables)
    except ValidationError as error:
        problem = error.errors()[0]
    keys = tuple(part for part in problem["loc"] if isinstance(part, str))
    if keys == ("format_version",):
        raise InputError(
            f"{SETTINGS_FILE} has format_version {problem['input']!r}, but this laprak reads "
            "version 1; upgrade laprak."
        )
    if problem["type"] == "extra_forbidden":
        raise InputError(_unknown_key(keys))
    flag = next((name for name in flags if (FLAGS[name].table, FLAGS[name].key) == keys[:2]), None)
    where = flag_name(flag) if flag else f"{SETTINGS_FILE}: {'.'.join(keys)}"
    if problem["type"] == "missing":
        raise InputError(f"{where} is missing; add it.")
    if keys == ("chapter",):
        raise InputError(f"{SETTINGS_FILE}: write [[chapter]], with double brackets, above each.")
    if keys[-1] == "seed" and problem["type"] == "less_than_equal":
        raise InputError(
            f"{where} can be at most {MAX_SEED}; of a student number, use the last nine digits: "
            f"--seed {int(problem['input']) % 10**9}"
        )
    rule = problem["msg"].removeprefix("Input ").split(", unable")[0]
    raise InputError(f"{where} {rule[0].lower()}{rule[1:]}, not {problem['input']!r}.")


def _unknown_key(keys: tuple[str, ...]) -> str:
    *path, wrong = keys
    start = f"{SETTINGS_FILE}: unknown key {'.'.join(keys)!r}; "
    if path == ["chapter"]:
        return start + suggestion(wrong, Chapter.model_fields)
    if home := next((option.table for option in OPTIONS if option.key == wrong), None):
        return start + f"it belongs under [{home}]."
    if len(path) > 1:
        return start + suggestion(wrong, Author.model_fields)
    known = [option.key for option in OPTIONS if path in ([], [option.table])]
    return start + suggestion(wrong, known if path else [*Settings.model_fields, *known])
