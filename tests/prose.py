"""One template's prose, from stored results and without a build."""

import html
import json
import re
from functools import cache

from helpers import FIXTURES, squeezed

from laprak.configuration import load_settings
from laprak.report.template_values import Provenance, template_values, with_phrases
from laprak.report.templates import Templates
from laprak.results import Results
from laprak.workspace.methods import method_named
from laprak.workspace.resolver import Workspace


def stored():
    """A fresh copy of the default report's results."""
    return json.loads((FIXTURES / "default_results.json").read_bytes())


@cache
def _templates():
    return Templates(Workspace(FIXTURES), [method_named("bagging", False)])


def say(section, models=None, best=None, own_work=(), **changes):
    """`models` maps each nbagg to what differs from the default run's largest model."""
    raw, templates = stored() | changes, _templates()
    if models:
        base = raw["models"][-1]
        raw["models"] = [
            base | own | {"nbagg": nbagg, "test": base["test"] | own.get("test", {})}
            for nbagg, own in models.items()
        ]
        raw["best_nbagg"] = best or next(iter(models))
        raw["best_model"] = list(models).index(raw["best_nbagg"])
        raw["comparison"] = raw["comparison"] | {"changed_rows": [0] * (len(models) - 1)}
    run = Provenance("data.csv", "", "", {}, None, own_work)
    values = template_values(Results.model_validate(raw), load_settings(FIXTURES, {}), [], run)
    values |= dict.fromkeys(("cells", "diagram", "if_cited"), lambda *_, **__: "")
    values |= dict.fromkeys(("includes", "follows"), lambda _: True) | {"has": lambda _: False}
    values = with_phrases(templates, values)
    text = html.unescape(templates.render(f"{section}.md", values))
    return squeezed(re.sub(r"[`*]|</?em>", "", text))
