"""`--watch`: rebuilds on every save, and outlives every error."""

import sys
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import closing, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import watchfiles

from laprak.build import build, output_folder
from laprak.commands.preview import Preview
from laprak.commands.transcript import Transcript
from laprak.configuration import load_settings, path_of
from laprak.errors import LaprakError, report_failure
from laprak.output.publish import MANIFEST
from laprak.run.analysis import RunOptions
from laprak.run.spare_kernel import SpareKernel
from laprak.settings import Settings

# An editor's or Office's temporary files, and logs, which a notebook or the shell may be writing.
IGNORED_ENDINGS = ("~", ".tmp", ".swp", ".swx", ".log", ".out", ".pyc")
NO_HTML = b"<!DOCTYPE html><body>Add html to --format to see the report here."


class _Watched:
    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self.data: list[Path] = []
        self.output: Path | None = None

    def matters(self, _: object, name: str) -> bool:
        path = Path(name)
        if path in self.data:
            return True
        if (
            not path.is_relative_to(self.workspace)
            or path.is_dir()
            or name.endswith(IGNORED_ENDINGS)
        ):
            return False
        if any(folder == self.output or (folder / MANIFEST).exists() for folder in path.parents):
            return False
        return not any(
            p.startswith((".", "~$", "__")) for p in path.relative_to(self.workspace).parts
        )

    def saves(self) -> Iterator[bool]:
        """Yields once as soon as it is watching, so that a save during a build is not missed."""
        data = self.data
        outside = {one.parent for one in data if not one.is_relative_to(self.workspace)}
        folders = [self.workspace, *filter(Path.is_dir, outside)]
        events = watchfiles.watch(
            *folders,
            watch_filter=self.matters,
            step=30,
            rust_timeout=200,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for count, changes in enumerate(events):
            if changes or count == 0:
                yield True
            if self.data != data:
                return


def _data_files(settings: Settings, workspace: Path) -> list[Path]:
    names = (settings.data.file, settings.data.test_data, settings.data.predict)
    return [path_of(name, workspace).resolve() for name in names if name]


def _rebuild(
    watched: _Watched, flags: Mapping[str, Any], options: RunOptions, preview: Preview
) -> str:
    """Returns the address at which to see the outcome."""
    workspace, printed = watched.workspace, Transcript(sys.stdout)
    preview.show_building()
    try:
        settings = load_settings(workspace, flags)
        watched.data = _data_files(settings, workspace)
        watched.output = output_folder(settings, workspace)
        with redirect_stdout(printed):
            reports = build(settings, workspace, options, preview.show_page)
        if not (has_page := "html" in settings.output.formats):
            preview.show_page(NO_HTML)
        preview.show_outcome(printed.notices)
        return preview.address if has_page else reports[-1].as_uri()
    except (LaprakError, OSError) as error:
        with redirect_stderr(Transcript(sys.stderr)) as message:
            report_failure(error)
        preview.show_outcome(printed.notices, "\n".join(message.lines).strip())
        return preview.address


def watch(workspace: Path, flags: Mapping[str, Any], options: RunOptions, opens: bool) -> None:
    watched = _Watched(workspace)
    # The first build reports a bad setting.
    with suppress(LaprakError, OSError):
        watched.data = _data_files(load_settings(workspace, flags), workspace)
    with closing(Preview()) as preview, closing(SpareKernel()) as spare:
        options = replace(options, executor=spare.take)
        while True:
            for _ in watched.saves():
                address = _rebuild(watched, flags, options, preview)
                spare.prepare()
                if opens:
                    webbrowser.open(address)
                    opens = False
                print(f"Watching; Ctrl-C stops. The report is at {preview.address}", flush=True)
