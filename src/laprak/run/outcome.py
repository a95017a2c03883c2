"""A finished analysis, as the report and `verify` see it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from laprak.errors import LaprakError
from laprak.execution.runner import Finished
from laprak.results import Results
from laprak.run.sections import Executed, Section, collect_sections, tables_of


@dataclass(frozen=True)
class Outcome:
    sections: list[Section]
    # results.json, with whatever a student's notebooks recorded.
    recorded: dict[str, Any]
    results: Results


def gather(finished: Sequence[Finished], terms: dict[str, str]) -> Outcome:
    recorded: dict[str, Any] = {"schema_version": 1}
    # By variant: the model that later notebooks add their results to.
    chosen: dict[int | str, dict[str, Any]] = {}
    notebooks: dict[str, Executed] = {}
    for done in finished:
        notebook, value, results = done.step.notebook, done.step.value, dict(done.results)
        executed = Executed(notebook.path, {}, bool(notebook.stock))
        notebooks.setdefault(notebook.name, executed).runs[value] = done.executed
        if value is None:
            recorded |= results
            continue
        if "details" in results:
            recorded.setdefault("details", {})[value] = results.pop("details")
        if value not in chosen:
            models = [dict(model) for model in results.pop("models", [{"nbagg": value}])]
            recorded.setdefault("models", []).extend(models)
            chosen[value] = next(model for model in models if model.get("is_chosen", True))
        chosen[value] |= results
    sections = collect_sections(list(notebooks.values()), terms)
    recorded.setdefault("findings", [])
    recorded["tables"] = {
        name: table.model_dump(mode="json") for name, table in tables_of(sections).items()
    }
    try:
        return Outcome(sections, recorded, Results.model_validate(recorded))
    except ValidationError as error:
        # Of the two kinds of model, the one with fewer complaints is the one that ran.
        problems = error.errors()
        kinds = Counter(one["loc"][:2] for one in problems)
        problem = min(problems, key=lambda one: kinds[one["loc"][:2]] * (one["loc"][0] == "models"))
        place = (str(part) for part in problem["loc"] if not str(part).startswith("tuple["))
        raise LaprakError(
            f"The notebooks did not record {'.'.join(place)} as the report "
            f"needs it ({problem['msg']}); `laprak init .` restores a notebook that is gone."
        ) from None
