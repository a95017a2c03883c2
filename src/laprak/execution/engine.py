"""A papermill engine that keeps one connection open: a new one costs 0.2 s a notebook."""

from typing import Any

from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, papermill_engines

ENGINE = "laprak"


class WarmEngine(Engine):
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **options: Any) -> Any:
        # papermill's errors do not carry the notebook that failed.
        options["running"].append(nb_man.nb)
        client = PapermillNotebookClient(
            nb_man, km=options["km"], kernel_name=kernel_name, record_timing=False, timeout=None
        )
        client.kc = options["kc"]
        return client.execute()


papermill_engines.register(ENGINE, WarmEngine)
