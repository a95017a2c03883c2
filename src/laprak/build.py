"""One whole run: workspace, data, notebooks, report, output folder."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from laprak.errors import InputError, LaprakError
from laprak.execution.cell_errors import CellError
from laprak.execution.environment import versions
from laprak.run.analysis import AnalysisRun, RunOptions
from laprak.run.recall import remember_run
from laprak.settings import Settings
from laprak.workspace.notebook_file import notebook_json
from laprak.workspace.packaged import NOTEBOOKS, OWN_WORDS, TEMPLATES
from laprak.workspace.resolver import Workspace


def output_folder(settings: Settings, workspace: Path) -> Path:
    folder = (workspace / settings.output.folder.expanduser()).resolve()
    sources = [(workspace / name).resolve() for name in (NOTEBOOKS, TEMPLATES, OWN_WORDS)]
    if folder / NOTEBOOKS in sources or any(map(folder.is_relative_to, sources)):
        raise InputError(
            "--output would mix results with the workspace's own files; name a new folder."
        )
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"--output {settings.output.folder} is a file; name a folder.")
    return folder


def build(
    settings: Settings,
    workspace: Path,
    options: RunOptions | None = None,
    show: Callable[[bytes], object] = len,
) -> list[Path]:
    """Returns the reports that it wrote. `show` gets the HTML page as soon as there is one."""
    own = Workspace(workspace)
    folder = output_folder(settings, own.folder)
    with AnalysisRun(settings, own, options or RunOptions()) as run:
        # Imported only now, while the kernel starts.
        from laprak.output.advice import advice, handing_in
        from laprak.output.data_notes import data_notes
        from laprak.output.predictions import prediction_files
        from laprak.output.publish import publish
        from laprak.output.record import as_json, provenance, run_record
        from laprak.output.report_files import ReportFiles
        from laprak.output.side_files import report_sources, side_files
        from laprak.output.single_notebook import SingleNotebook
        from laprak.output.terminal import Terminal
        from laprak.report.template_values import check_context
        from laprak.results.preparation import TableEdits
        from laprak.run.outcome import gather

        if not run.notebooks[0].has_own_code:
            check_context(settings.data, run.summary, TableEdits())
        terminal, helper = Terminal(), ThreadPoolExecutor(1)
        terminal.say("\n".join(data_notes(run.summary, run.data_file.name)))
        terminal.notes(own.write_back())
        remember_run(folder, run.cache, own.folder, settings, run.data_file.resolve())
        try:
            report = ReportFiles(own, settings, run.cache, helper)
            if run.runner.is_warm:
                report.work_ahead(run.steps)
            with terminal.progress(len(run.steps), lambda: run.forecast) as progress:
                for done in run.execute(progress.watch):
                    progress.finished(done, len(run.steps))
                    report.add_notebook(done)
                progress.describe("Typesetting")
                outcome, used = gather(run.finished, own.terms), side_files(run, folder)
                about = provenance(run, run.table.checksum, versions(), used.handed_in)
                files, document = report.make(outcome, run.table, about, show)
                files |= prediction_files(run, report.templates.words)
                single = SingleNotebook(run, report.templates)
                files |= single.files()
        except CellError as error:
            name = f"notebooks/{error.name}.failed.ipynb"
            failed = notebook_json(run.runner.hide_paths(error.executed))
            publish(folder, {name: failed}, terminal.say, only_add=True)
            raise LaprakError(f"{error}\nThe executed notebook is {folder / name}") from None
        finally:
            helper.shutdown(cancel_futures=True)
        sources = used.handed_in | report_sources(run, report.templates, document)
        files |= {"results.json": as_json(outcome.recorded)} | run_record(run, about, sources)
        publish(folder, files, terminal.say)
        notes = advice(run, outcome.results, set(report.templates.found), document.unused_files)
        reports = [folder / f"laporan.{format_}" for format_ in settings.output.formats]
        said = [*handing_in(run, used), *single.notes, *notes]
    others = [folder / name for name in ("analisis.ipynb", "prediksi.csv") if name in files]
    terminal.closing(outcome.results, said, [*reports, *others, folder / "results.json"])
    return reports
