"""What the output folder says about its own making: run.json, and what `verify` needs."""

import datetime
import json
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from laprak.choices import unused_options
from laprak.common.hashing import hash_bytes
from laprak.common.text_files import plain_lines
from laprak.configuration import FLAGS, example, flag_name, load_settings
from laprak.report.numbers import long_date
from laprak.report.template_values import Provenance
from laprak.run.analysis import AnalysisRun
from laprak.run.recall import SOURCE, STORED_DATA, STORED_SETTINGS
from laprak.run.table import COPY, COPY_TYPES
from laprak.settings import AnalysisSettings, Settings
from laprak.workspace.authorship import OwnWork, own_cells, own_templates
from laprak.workspace.notebook_file import Notebook, notebook_json
from laprak.workspace.packaged import NOTEBOOKS, STOCK
from laprak.workspace.resolver import stamped


def as_json(value: object) -> bytes:
    text = json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False)
    # A line for each row number would make the file unreadable.
    return re.sub(r"\n +(?=-?\d[\d.e+-]*,?\n)", " ", text).encode() + b"\n"


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w./=+-]+", word):
        return word
    # Double quotes work in cmd, PowerShell and POSIX shells alike, but expand a few characters.
    return shlex.quote(word) if re.search(r'["$`\\!]|%.*%', word) else f'"{word}"'


def reproducing_command(settings: Settings) -> str:
    """Only what changes the numbers, and no path of this computer."""
    name = settings.data.file
    analysis = settings.analysis
    implied = {"protocol": analysis.protocol, "method": analysis.method}
    defaults = load_settings(
        STOCK / NOTEBOOKS, implied | {"data": name if example(name) else "file"}
    )
    usual_protocol = AnalysisSettings(method=analysis.method).protocol
    unused, words = unused_options(analysis, FLAGS), ["laprak"]
    for flag, option in FLAGS.items():
        table, key = option.table, option.key
        value, usual = (getattr(getattr(one, table), key) for one in (settings, defaults))
        if flag in ("data", "method", "protocol"):
            usual = usual_protocol if flag == "protocol" else option.field.default
        if flag in ("data", "test_data", "predict"):
            value = Path(value).name
        if table == "output" or flag in unused or (value == usual and flag != "nbagg"):
            continue
        values = (
            [] if value is True else list(map(str, value if isinstance(value, tuple) else [value]))
        )
        if any(text.startswith("-") for text in values):
            words += [f"{flag_name(flag)}={text}" for text in values]
        else:
            words += [flag_name(flag), *values]
    return " ".join(map(_quoted, words))


def notebooks_run(run: AnalysisRun) -> list[Notebook]:
    ran = {done.step.notebook.name for done in run.finished}
    return [notebook for notebook in run.workspace.notebooks if notebook.name in ran]


def provenance(
    run: AnalysisRun, checksum: str, versions: dict[str, str], side_files: Iterable[str]
) -> Provenance:
    own = [work for notebook in notebooks_run(run) for work in own_cells(notebook)]
    own += [*own_templates(run.workspace), *(OwnWork("file", name) for name in side_files)]
    name = run.settings.data.file
    shown = example(name).get("csv", Path(name).name)
    data, code = run.settings.data, [text for done in run.finished for text, _ in done.step.code]
    unused = [] if "statsmodels" in "".join(code) else ["statsmodels"]
    unused += ["miceforest", "lightgbm"] * (run.facts["imputation"] != "mice")
    trees = {done.results.get("base_tree") for done in run.finished}
    unused += ["numba"] * ("binned" not in trees)
    return Provenance(
        shown,
        checksum,
        reproducing_command(run.settings),
        versions,
        own_work=own,
        test_name=Path(data.test_data).name,
        new_name=Path(data.predict).name,
        libraries=[name for name in versions if name not in unused],
    )


def run_record(run: AnalysisRun, about: Provenance, sources: dict[str, bytes]) -> dict[str, bytes]:
    """`sources` are the workspace's files that the notebooks and the report used."""
    files = {f"{SOURCE}/{name}": content for name, content in sources.items()}
    # As they ran: the files may have been saved again since.
    for notebook in notebooks_run(run):
        files[f"{SOURCE}/{NOTEBOOKS}/{notebook.path.name}"] = notebook_json(
            stamped(notebook).content
        )
    table, types = map(run.table.content, (COPY, COPY_TYPES))
    if table and types:
        files |= {f"{STORED_DATA}/{COPY}": table, f"{STORED_DATA}/{COPY_TYPES}": types}
    files[STORED_SETTINGS] = as_json(_without_paths(run.settings))
    files["run.json"] = as_json(
        {
            "versions": about.versions,
            "command": about.command,
            "data": {
                "sha256": about.checksum,
                "copy": f"{STORED_DATA}/{COPY}" if table else None,
                "copy_sha256": hash_bytes(plain_lines(table)) if table else None,
            },
            "side_files": [work.file for work in about.own_work if work.kind == "file"],
            "steps": [
                {
                    "notebook": done.step.notebook.name,
                    "nbagg": done.step.value if run.swept == "nbagg" else None,
                    "method": done.step.value if run.swept == "method" else None,
                    "cached": done.cached,
                    "seconds": round(done.seconds, 3),
                }
                for done in run.finished
            ],
        }
    )
    return files


def _without_paths(settings: Settings) -> dict[str, object]:
    stored, cover = settings.model_dump(mode="json", by_alias=True), settings.cover
    for key in ("file", "test_data", "predict"):
        stored["data"][key] = Path(stored["data"][key]).name
    del stored["output"]["folder"]
    stored["cover"]["logo"] = cover.logo and stored_logo(cover.logo)
    # JSON has no dates, and text is printed as it is.
    if isinstance(cover.date, datetime.date):
        stored["cover"]["date"] = long_date(cover.date)
    return stored


def stored_logo(address: str) -> str:
    return "logo/" + address.replace("\\", "/").rpartition("/")[2]
