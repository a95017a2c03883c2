import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import docx
import numpy as np
import pandas as pd
from lxml import html
from pypdf import PdfReader

from laprak.configuration import data_path, load_settings
from laprak.data.reader import read_file

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
CLEAN = FIXTURES / "as-saved" / "clean.csv"
FINISH = "step.finish()"
QUICK = ("--data", CLEAN, "--target", "Kelulusan", "--impute", "none", "--brief", "--nbagg", "3")


def read_dataset(path, options):
    return read_file(path, options).dataset


def dataset(**flags):
    settings = load_settings(FIXTURES, {key: str(value) for key, value in flags.items()})
    return read_dataset(data_path(settings, FIXTURES), settings.data.options)


def signal_data(rows=300, columns=4, strength=1.5, seed=0):
    """Normal predictors, of which only the first differs between the classes."""
    rng = np.random.default_rng(seed)
    positive = rng.random(rows) < 0.4
    X = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    X["x0"] += strength * positive
    return X, pd.Series(np.where(positive, "yes", "no"), dtype="category", name="y")


def squeezed(text):
    return re.sub(r"[\s\u2060\u200b]+", " ", text)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


class Workspace:
    """A folder in which the real command runs, with a cache of its own."""

    def __init__(self, parent, name="tugas"):
        self.path, self.cache = parent / name, parent / "cache"
        self.path.mkdir()
        self.output = self.path / "output"
        self.environment = os.environ | {"LAPRAK_CACHE_DIR": str(self.cache)}
        # Every command would compile laprak anew.
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, ROOT / "pipeline.py", *arguments],
            cwd=self.path,
            env=self.environment,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options,
        )

    def run(self, *arguments, status=0):
        process = self.start(*arguments)
        said = process.communicate(timeout=180)[0].decode(errors="replace")
        assert process.returncode == status, said
        assert "Traceback" not in said
        return said

    def init(self):
        self.run("init", ".")
        return self

    def write(self, name, text):
        """Keeps the timestamp, so that only the content can reveal the change."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (1_700_000_000, 1_700_000_000))

    def add_cell(self, notebook, source, kind="code", tags=(), above=None):
        """At the end, or above the first cell that holds the text `above`."""
        name, content = f"notebooks/{notebook}.ipynb", {"cells": [], "metadata": {}, "nbformat": 4}
        if (self.path / name).exists():
            content = json.loads((self.path / name).read_bytes())
        cells, cell = content["cells"], {"cell_type": kind, "metadata": {"tags": list(tags)}}
        at = [above in "".join(c["source"]) for c in cells].index(True) if above else len(cells)
        cell |= {"outputs": [], "execution_count": None} if kind == "code" else {}
        cells.insert(at, cell | {"source": source, "id": f"saya-{len(cells)}"})
        self.write(name, json.dumps(content))

    def replace(self, name, old, new):
        """In a file's text; of a notebook, in its cells."""
        text = (self.path / name).read_text(encoding="utf-8")
        if not name.endswith(".ipynb"):
            assert old in text
            return self.write(name, text.replace(old, new))
        content = json.loads(text)
        assert any(old in "".join(cell["source"]) for cell in content["cells"])
        for cell in content["cells"]:
            cell["source"] = "".join(cell["source"]).replace(old, new)
        self.write(name, json.dumps(content))

    def copy(self, parent, name="tugas"):
        """With a copy of the cache too."""
        made = Workspace(parent, name)
        shutil.copytree(self.path, made.path, dirs_exist_ok=True)
        shutil.copytree(self.cache, made.cache, dirs_exist_ok=True)
        return made

    def run_by_hand(self, notebook, folder="notebooks"):
        """As Run All does. Returns all that its cells printed."""
        cells = self.run_notebook(notebook, folder)["cells"]
        outputs = (out for cell in cells for out in cell.get("outputs", ()))
        return "".join("".join(out.get("text") or out["data"]["text/plain"]) for out in outputs)

    def run_notebook(self, notebook, folder):
        command = [sys.executable, "-m", "nbconvert", "--execute", "--to", "notebook", "--stdout"]
        done = subprocess.run(
            [*command, self.path / folder / f"{notebook}.ipynb"],
            env=self.environment,
            capture_output=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return json.loads(done.stdout)

    @property
    def results(self):
        return json.loads((self.output / "results.json").read_bytes())

    @property
    def ran(self):
        steps = json.loads((self.output / "run.json").read_bytes())["steps"]
        return [(step["notebook"], step["nbagg"]) for step in steps if not step["cached"]]

    @property
    def page(self):
        parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
        return html.document_fromstring((self.output / "laporan.html").read_bytes(), parser)

    @property
    def text(self):
        return squeezed(self.page.body.text_content())

    @property
    def pdf(self):
        return PdfReader(self.output / "laporan.pdf")

    @property
    def pdf_text(self):
        return squeezed(" ".join(page.extract_text() for page in self.pdf.pages))

    @property
    def word(self):
        return docx.Document(self.output / "laporan.docx")

    @property
    def word_text(self):
        paragraphs = self.word.element.xpath("//w:p")
        return squeezed(" ".join("".join(p.xpath(".//w:t/text()")) for p in paragraphs))

    def snapshot(self):
        files = (path for path in self.output.rglob("*") if path.is_file())
        return {path.relative_to(self.output).as_posix(): path.read_bytes() for path in files}
