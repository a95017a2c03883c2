"""The small reports, against R Markdown, Quarto and plain papermill, and through the cache."""

import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import tables
from measure import LAPRAK, Cost, Row, in_turns, run, speedup, start, typical, uncached

HERE = Path(__file__).resolve().parent
METHODS = ("bagging", "tree", "random_forest", "boosting", "knn", "naive_bayes", "logistic", "svm")


def against_r(folder: Path) -> Iterator[Row]:
    shutil.copy(HERE / "reference.Rmd", folder)
    knit = ["Rscript", "-e", 'rmarkdown::render("reference.Rmd", quiet = TRUE)']
    default, protocol_r, in_r, word = in_turns(
        lambda: uncached(folder),
        lambda: uncached(folder, "--protocol", "r"),
        lambda: run(knit, folder),
        lambda: uncached(folder, "--format", "html", "pdf", "docx"),
    )
    yield speedup("`--protocol r`, HTML and PDF", protocol_r, "R Markdown, HTML", in_r)
    yield speedup("Default report, HTML and PDF", default, "R Markdown, HTML", in_r)
    plain = run([sys.executable, str(HERE / "plain_papermill.py")], folder).seconds
    yield speedup("Default report, HTML and PDF", default, "papermill, a kernel each", plain)
    yield Row("Default report with Word", f"{word:.2f} s")
    yield Row("Default report, memory", f"{uncached(folder, memory=True).megabytes:.0f} MB")


def against_quarto(folder: Path) -> Iterator[Row]:
    os.environ["QUARTO_PYTHON"] = sys.executable
    render = "quarto render output/analisis.ipynb --execute --no-execute-daemon --quiet"
    tables.classes(5_000, 20, seed=24).to_csv(folder / "table.csv", index=False)
    cases = [*((method, "wdbc") for method in (*METHODS, "custom")), ("linear", "penguin_mass")]
    for method, data in (*cases, ("random_forest", "table.csv"), ("boosting", "table.csv")):
        flags = ["--method", method, "--protocol", "sklearn", "--data", data]
        flags += ["--target", "y"] * data.endswith(".csv")
        ours, theirs = in_turns(
            lambda flags=flags: uncached(folder, *flags),
            lambda: run([*render.split(), "--to", "html,typst"], folder),
            times=3,
        )
        name = "5,000 x 20" if data.endswith(".csv") else data
        yield speedup(f"`{method}` on {name}", ours, "Quarto", theirs)


def rebuilds(folder: Path) -> Iterator[Row]:
    run([*LAPRAK, "init", "."], folder)
    whole, edits = typical(lambda: uncached(folder)), count()
    last = folder / "notebooks/08_validasi_ambang.ipynb"
    stock = json.loads(last.read_bytes())

    def sentence(words: str) -> None:
        (folder / "tulisan/saran.tambahan.md").write_text(words, "utf-8")

    def code_cell(words: str) -> None:
        cell = stock["cells"][-1] | {"id": "own", "metadata": {}, "source": f"print({words!r})"}
        last.write_text(json.dumps(stock | {"cells": [*stock["cells"], cell]}), "utf-8")

    seconds = typical(lambda: (sentence(f"Ke-{next(edits)}."), run(LAPRAK, folder))[1])
    yield speedup("A new command after changing a sentence", seconds, "uncached", whole)
    watch = start([*LAPRAK, "--watch"], folder, subprocess.PIPE)
    addresses = (line.split()[-1] for line in watch.stdout if line.startswith("Watching"))
    address = next(addresses)

    def until_shown(edit) -> Cost:
        # As long as a student takes to type.
        time.sleep(3)
        version = json.load(urllib.request.urlopen(f"{address}state"))["version"]
        words, started = f"Ke{next(edits)}", time.perf_counter()
        edit(words)
        while json.load(urllib.request.urlopen(f"{address}state?{version}"))["version"] == version:
            pass
        assert words.encode() in urllib.request.urlopen(address).read()
        seconds = time.perf_counter() - started
        next(addresses)
        return Cost(seconds, 0)

    try:
        for name, edit in (("a sentence", sentence), ("a cell of the last notebook", code_cell)):
            seconds = typical(lambda edit=edit: until_shown(edit))
            yield speedup(f"`--watch`, from saving {name} to the page", seconds, "uncached", whole)
    finally:
        watch.terminate()
        watch.wait()
