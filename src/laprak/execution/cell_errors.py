"""A failed cell as one message: where it failed, why, and what to write instead."""

import re
from pathlib import Path
from typing import Any

from laprak.errors import InputError, LaprakError, listed
from laprak.execution.handover import StepContext
from laprak.execution.plan import Step, about
from laprak.workspace.cells import Cell, is_code, tags
from laprak.workspace.migration import written_for

SCALE_NUMBERS = (
    "make_column_transformer((StandardScaler(), make_column_selector(dtype_include='number')), "
    "remainder='passthrough', verbose_feature_names_out=False)"
)
# The first pattern that matches "Name: message" gives the cure.
CURES = {
    r"^SystemExit": "A notebook must run to its end; remove the call to exit.",
    r"^(StdinNotImplementedError|EOFError)": "Nobody can type here; write the value in the cell.",
    r"^NameError": (
        "Import what a library provides, as in: from sklearn.preprocessing import StandardScaler. "
        "Objects from other notebooks come from open_step and step.load."
    ),
    r"'numpy.ndarray' object has no attribute '(loc|iloc|columns|index|isna|cat|value_counts)'": (
        "Keep X and y as pandas objects: write StandardScaler().set_output(transform='pandas'), "
        "and split with train_test_split(X, y, ...)."
    ),
    r"GrownTree": "A large table gets laprak's own tree; give Bagging binned=False to draw one.",
    r"has no attribute 'oob_": (
        "`model` must be laprak's ensemble. Put preparation steps in `persiapan` in 03_splitting, "
        "and write: model = Bagging(pohon, nbagg, random_state=seed)"
    ),
    r"cannot concatenate object of type '<class 'numpy.ndarray": (
        "y_train and y_test stay pandas objects, and their classes need no encoding."
    ),
    r"Cannot use (mean|median) strategy": "Write SimpleImputer(strategy='most_frequent').",
    r"unsupported operand type.* 'str' and 'str'": (
        "Scores are kept as categories. Write X = X.astype(float) in 01_data, or resample in "
        "03_splitting with: persiapan = make_pipeline(imputer, SMOTE(random_state=seed))"
    ),
    r"could not convert string to float|Cannot cast \w+ dtype to float": (
        f"That step takes numbers only. For a transformer, write {SCALE_NUMBERS}; for SMOTE, "
        "write SMOTENC(categorical_features='auto', random_state=seed)."
    ),
    r"^TypeError.*[Cc]ategor": (
        "That column holds categories. If they are scores, write X['name'].astype(float)."
    ),
    r"Input X contains NaN": (
        "That step cannot take empty cells. Use --impute mice, and put it after `imputer`: "
        "persiapan = make_pipeline(imputer, ...)"
    ),
}


class CellError(LaprakError):
    def __init__(self, message: str, name: str, executed: dict[str, Any]) -> None:
        super().__init__(message)
        self.name, self.executed = name, executed


def cell_error(
    step: Step, context: StepContext, executed: Any, kind: str, text: str
) -> LaprakError:
    if kind == InputError.__name__:
        return InputError(text)
    asked = {} if step.notebook.has_own_code else step.parameters.get("pengaturan")
    if asked and kind in ("ValueError", "InvalidParameterError", "TypeError"):
        return InputError(f"--set {listed(asked)}: {text}")
    started = [c["id"] for c in executed.cells if c.metadata.get("papermill", {}).get("start_time")]
    cells = {cell["id"]: cell for cell in step.cells}
    cell = next(cells[id_] for id_ in reversed(started) if id_ in cells)
    given = ", ".join(f"{name}={value}" for name, value in step.parameters.items() if value != {})
    where = f"{step.notebook.path.name}{f' ({given})' if given else ''}"
    if kind == "EditError":
        return CellError(f"{where}: {text}", step.name, executed)
    cause = f"{kind}: {text}"
    if kind == "DeadKernelError":
        cause = "the kernel died, most often for lack of memory or by a call to exit()"
    source = ["    " + line for line in cell["source"].splitlines()[:20]]
    lines = [f"{where} failed in cell {about(cell)['number']}: {cause}", *source]
    cures = (cure for pattern, cure in CURES.items() if re.search(pattern, cause))
    lines += filter(None, [_file_cure(cause, context) or next(cures, ""), _whose(step, cell)])
    return CellError("\n".join(lines), step.name, executed)


def _file_cure(cause: str, context: StepContext) -> str:
    if not cause.startswith("FileNotFoundError"):
        return ""
    named = re.findall(r"'([^']+)'|(\S+) not found", cause)
    name = "".join(named[-1]) if named else ""
    cure = f"A notebook looks for files in {context.notebooks}"
    if name and not Path(name).is_absolute() and (context.notebooks.parent / name).exists():
        return f"{cure}, and this one is a folder higher; write {'../' + name!r}."
    return f"{cure}; one beside laporan.toml is '../NAME'."


def _whose(step: Step, cell: Cell) -> str:
    """The failing cell may be a stock one, left without its input by an edit above it."""
    above = step.cells[: step.cells.index(cell) + 1]
    edited = [c for c in above if is_code(c) and about(c)["own"] and "parameters" not in tags(c)]
    if not step.notebook.stock or not edited:
        return ""
    suspect = edited[-1]
    number, name = about(suspect)["number"], step.notebook.path.name
    if release := written_for(suspect):
        return (
            f"Cell {number} was written for laprak {release}, and the notebook has changed since. "
            f"Move {name} out of its folder, run `laprak template {step.notebook.stock}`, and redo "
            "the edit there; CHANGELOG.md lists what changed."
        )
    return "" if suspect is cell else f"That cell is laprak's own; check your cell {number}."
