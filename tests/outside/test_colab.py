"""analisis.ipynb without laprak, on the versions that Colab has and on the newest."""

import json
import subprocess
import venv

import pytest
from test_methods import printed

OLD = ["scikit-learn==1.6.1", "pandas==2.2.2", "numpy==2.0.2", "matplotlib==3.10.0"]
SHARED = ["tree", "random_forest", "knn", "svm", "custom", "bagging"]
RUNS = {
    "breast_cancer": [*SHARED, "boosting", "naive_bayes", "logistic"],
    "penguins": ["naive_bayes", "logistic", "boosting"],
    # Boosting on a numeric target has other digits in scikit-learn 1.6.
    "penguin_mass": [*SHARED, "linear"],
}


@pytest.fixture(scope="module", params=[OLD, []], ids=["colab", "newest"])
def python(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    venv.create(folder, with_pip=True, symlinks=True)
    needed = ["scikit-learn", "pandas", "matplotlib", "statsmodels", "nbconvert", "ipykernel"]
    subprocess.run([folder / "bin/pip", "install", "--quiet", *needed, *request.param], check=True)
    return folder / "bin/python"


def last_table(notebook):
    """Every model's training, validation and test score."""
    (cell,) = (c for c in notebook["cells"] if "".join(c["source"]).endswith("\nbanding"))
    return printed({"cells": [cell]})


@pytest.mark.parametrize("data", RUNS)
def test_it_prints_the_reports_numbers(workspace, python, data):
    workspace.run("--data", data, "--method", *RUNS[data], "--predict", data, "--format", "html")
    path = workspace.output / "analisis.ipynb"
    command = [python, "-m", "nbconvert", "--execute", "--to", "notebook", "--stdout", path]
    environment = {"PATH": str(python.parent), "HOME": str(workspace.path)}
    again = json.loads(subprocess.check_output(command, env=environment))
    assert last_table(again) == last_table(json.loads(path.read_bytes()))
