"""The command line."""

import gc
import importlib
import io
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from laprak.errors import LaprakError, report_failure

INTERRUPTED = 130
# Each is a module of laprak.commands, with a `main` that takes its arguments.
COMMANDS = {
    "init DIR": "make a workspace: laporan.toml, notebooks/, tulisan/",
    "template NAME": "copy one template or notebook here, to edit it",
    "verify DIR...": "run handed-in analyses again, and compare their reports",
}


def _run(arguments: list[str]) -> None:
    if arguments and arguments[0] in (usage.split()[0] for usage in COMMANDS):
        return importlib.import_module(f"laprak.commands.{arguments[0]}").main(arguments[1:])
    from laprak.commands.flags import SWITCHES, build_parser
    from laprak.configuration import load_settings

    flags = vars(build_parser(COMMANDS).parse_args(arguments))
    given = {name for name in SWITCHES if flags.pop(name, False)}
    workspace = Path.cwd().resolve()
    # A watch outlives a bad setting, and shows it in the preview.
    settings = None if "watch" in given else load_settings(workspace, flags)

    from laprak.build import build
    from laprak.run.analysis import RunOptions

    options = RunOptions(use_cache="no_cache" not in given, isolated="isolated" in given)
    if settings is None:
        from laprak.commands.watch import watch

        return watch(workspace, flags, options, "open" in given)
    reports = build(settings, workspace, options)
    if "open" in given:
        import webbrowser

        shown = next((path for path in reports if path.suffix == ".html"), reports[-1])
        webbrowser.open(shown.as_uri())


# benchmarks/startup.py measures each of the next four.
def skip_unused_checker() -> None:
    """It comes with JupyterLab, and jsonschema would load it to check what we never ask."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def collect_less_often() -> None:
    """Mostly imports are allocated here, and none of them is garbage."""
    gc.set_threshold(200_000)


def switch_threads_sooner() -> None:
    """Or each of the kernel's messages waits 5 ms for the thread that works ahead."""
    sys.setswitchinterval(0.0002)


def skip_last_collection() -> None:
    """Spares the interpreter a walk over every object at exit."""
    gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # A name from the data may not exist in the console's code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Either one stops the kernel cleanly, also in a job that a shell started in the background.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    skip_unused_checker()
    collect_less_often()
    switch_threads_sooner()
    try:
        _run(list(sys.argv[1:] if arguments is None else arguments))
    except (LaprakError, OSError) as error:
        return report_failure(error)
    except KeyboardInterrupt:
        print("laprak: stopped; the next run resumes from the finished steps.", file=sys.stderr)
        return INTERRUPTED
    finally:
        skip_last_collection()
    return 0
