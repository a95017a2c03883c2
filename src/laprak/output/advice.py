"""What a student asked for, or wrote, that the report does not reflect."""

import ast
import re
from collections.abc import Iterator

from laprak.choices import base_of, unused_options
from laprak.errors import listed
from laprak.execution.plan import FINISH, Step, about
from laprak.output.side_files import SideFiles
from laprak.report.typeset import is_installed
from laprak.results import Results
from laprak.run.analysis import AnalysisRun
from laprak.run.sections import section_tag
from laprak.run.table import COPY
from laprak.settings import Layout
from laprak.workspace.cells import Cell, changed_names, is_code, syntax, tags, used_names
from laprak.workspace.notebook_file import Notebook
from laprak.workspace.packaged import NOTEBOOKS, OWN_WORDS, TEMPLATES, TERMS_FILE
from laprak.workspace.parts import read_terms
from laprak.workspace.releases import today
from laprak.workspace.resolver import Workspace

SHORT_THEORY = "dasar_teori"
MODEL_INPUT = re.compile(r"pohon|persiapan|imputer|X_\w+")
WORTH_FILLING_IN = {
    "data": ("title", "source", "background", "variables"),
    "cover": ("authors", "course", "university"),
}


def advice(run: AnalysisRun, results: Results, used: set[str], unused: list[str]) -> Iterator[str]:
    """`used` names the templates that were read; `unused`, own words that had no section."""
    settings = run.settings
    for name in unused:
        yield f"{name} was not used: this report has no such section."
    yield from _about_files(run.workspace, used)
    steps = {done.step.notebook.name: done.step for done in run.finished}
    for notebook in run.workspace.notebooks:
        if step := steps.get(notebook.name):
            yield from _about_cells(step, run)
        elif notebook.own_ids:
            yield (
                f"{notebook.path.name} does not apply to these data and settings, so your "
                f"cell(s) {_numbers(notebook, notebook.own_ids)} there are not in the report."
            )
    if results.threshold is None and settings.analysis.cost_fn != settings.analysis.cost_fp:
        yield (
            "The costs were not used: a threshold needs two classes, a model that gives "
            "probabilities, and the full report."
        )
    yield from _about_methods(run, used)
    for rows, found in (("test", results.data.test_file), ("new", results.predicted)):
        if found and found.unseen:
            yield f"In {listed(found.unseen)}, {rows} rows have categories that were not learned."
    if settings.data.test_data and "train_size" in settings.analysis.model_fields_set:
        yield "--train-size was not used: with --test-data every row of --data trains."
    font = settings.layout.font
    if font != Layout().font and not is_installed(font):
        yield f"The font {font!r} is not installed, so the PDF uses Liberation Serif."
    lacking = {
        table: [key for key in keys if not getattr(getattr(settings, table), key)]
        for table, keys in WORTH_FILLING_IN.items()
    }
    if keys := "; ".join(f"[{table}] {', '.join(k)}" for table, k in lacking.items() if k):
        yield f"Worth filling in, in laporan.toml (`laprak init .` writes one): {keys}."


def _about_methods(run: AnalysisRun, used: set[str]) -> Iterator[str]:
    analysis = run.settings.analysis
    for key, owners in unused_options(analysis, analysis.model_fields_set).items():
        yield f"{key} in laporan.toml was not used: it is for {' and '.join(owners)}."
    if run.facts["imputation"] == "simple" and "impute" in analysis.model_fields_set:
        yield "--protocol sklearn fills empty cells with SimpleImputer; standard has MICE."
    for method in run.methods:
        theory = (*method.theory, SHORT_THEORY)
        if method.note and not used & {f"{OWN_WORDS}/{name}.md" for name in theory}:
            yield method.note.format(section=theory[-1 if analysis.outline == "short" else 0])
    ratio = run.spread_ratio
    for method in filter(None, [*run.methods, base_of(analysis)]):
        is_left = method.is_upset_by(ratio) and not method.is_mended(ratio, analysis.protocol)
        if method.uneven and is_left:
            yield f"One column spreads {ratio:,.0f} times as wide as another. {method.uneven.note}"


def _numbers(notebook: Notebook, ids: set[str]) -> str:
    return listed(sorted(map(notebook.number_of, ids)))


def _about_files(workspace: Workspace, used: set[str]) -> Iterator[str]:
    for path in sorted((workspace.folder / OWN_WORDS).glob("[!~.]*")):
        if path.suffix.lower() in (".docx", ".doc", ".odt", ".txt"):
            yield f"{OWN_WORDS}/{path.name} was not used: save it as plain text ending in .md."
    for path in sorted((workspace.folder / NOTEBOOKS).glob("[!0-9.]*.ipynb")):
        yield f"{NOTEBOOKS}/{path.name} was not run: start its name with a number, such as 09_."
    for copy, original in workspace.copies.items():
        yield (
            f"{copy}.ipynb was not run: it is a copy of {original}.ipynb. To make it a section, "
            "give it a name of its own, such as 09_tambahan.ipynb."
        )
    for name in workspace.own_templates():
        if name not in today().files and name.removeprefix(f"{TEMPLATES}/") not in used:
            yield f"{name} was not used: `laprak template` lists the names that are."
    if (terms := workspace.own_text(TERMS_FILE)) and not read_terms(terms)[1]:
        yield f"Of {TERMS_FILE}, only the table ISTILAH = {{...}} is read; no code there is run."


def _about_cells(step: Step, run: AnalysisRun) -> Iterator[str]:
    notebook, name = step.notebook, step.notebook.path.name
    if skipped := notebook.own_ids - {cell["id"] for cell in step.cells}:
        yield (
            f"{name}: your cell(s) {_numbers(notebook, skipped)} did not run, since the line "
            "`#| applies:` there names other data or settings."
        )
    for key, typed in _typed_parameters(notebook):
        used = run.given_to(notebook)[1].get(key)
        # In a student's own notebook, any value only says that it runs for each model.
        if used is not None and typed != used and (notebook.stock or key != run.swept):
            shown = list(used) if isinstance(used, tuple) else used
            yield (
                f"{name} sets {key} = {typed!r}, but the report used {shown!r}; set it under "
                "[analysis] in laporan.toml."
            )
    code = [cell for cell in step.cells if is_code(cell)]
    last = next((at for at, cell in enumerate(code) if FINISH in cell["source"]), len(code))
    for cell in code[last:] if notebook.stock else ():
        below = syntax(cell["source"].rpartition(FINISH)[2])
        if late := sorted(set(notebook.options["hands_on"]).intersection(changed_names(below))):
            yield (
                f"{name}: cell {about(cell)['number']} changes {listed(late)} below {FINISH}, so "
                "the report does not use that change; move it above."
            )
    for cell, unused in _made_in_vain(code, notebook.options.get("hands_on", [])):
        yield (
            f"{name}: cell {about(cell)['number']} makes {listed(unused)}, which no cell below "
            "uses, so the model does not either."
        )
    stock_sections = {section_tag(c): n for n in run.notebooks if n.stock for c in n.cells}
    for tag in filter(None, map(section_tag, [] if notebook.stock else step.cells)):
        if tag in stock_sections:
            yield f"{name} repeats the section {tag!r} of a stock notebook; both are in the report."
    own = "\n".join(
        c["source"] for c in step.cells if about(c)["own"] and "parameters" not in tags(c)
    )
    if run.runner.hide_paths.finds(own):
        yield f"{name} names a folder of this computer, and is handed in; write '../NAME' instead."


def _made_in_vain(code: list[Cell], hands_on: list[str]) -> Iterator[tuple[Cell, list[str]]]:
    """In a notebook that shapes the model, the student's inputs that are never read."""
    needed = set(hands_on)
    for cell in reversed(code) if hands_on else ():
        unused: set[str] = set()
        for statement in reversed(syntax(cell["source"]).body):
            targets = statement.targets if isinstance(statement, ast.Assign) else []
            made = {name for target in targets for name in changed_names(target) if name}
            unused |= made - needed
            needed = (needed - made) | used_names(statement)
        if about(cell)["own"] and (inputs := sorted(filter(MODEL_INPUT.fullmatch, unused))):
            yield cell, inputs


def _typed_parameters(notebook: Notebook) -> Iterator[tuple[str, object]]:
    for statement in syntax(notebook.parameters_source).body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(value)) if value is not None:
                yield name, value
            case ast.Assign([ast.Name(name)], value) if not isinstance(value, ast.Constant):
                yield name, ast.unparse(value)


def handing_in(run: AnalysisRun, found: SideFiles) -> Iterator[str]:
    if found.handed_in:
        yield f"Your cells used {listed(found.handed_in, 50)}, so the output folder holds a copy."
    for name, reason in found.withheld.items():
        yield f"{name} is not in the output folder, as {reason}; `verify` will run without it."
    if not run.table.content(COPY):
        yield "The table is too large for the output folder; `verify` will need the data file."
