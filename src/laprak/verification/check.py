"""The check of one folder, from its data to its report."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from laprak.common.hashing import hash_bytes, hash_file
from laprak.common.text_files import plain_lines
from laprak.configuration import data_path, example
from laprak.errors import InputError, LaprakError, listed
from laprak.execution.environment import versions
from laprak.output.predictions import answers
from laprak.output.record import provenance
from laprak.output.report_files import ReportFiles
from laprak.output.single_notebook import SingleNotebook
from laprak.output.terminal import Terminal
from laprak.results import Results
from laprak.results.model import BaggedModel, TunedModel
from laprak.run.analysis import AnalysisRun
from laprak.run.outcome import Outcome, gather
from laprak.run.recall import SOURCE, STORED_DATA
from laprak.run.table import COPY, COPY_TYPES
from laprak.settings import Settings
from laprak.verification import older, report_check, rerun
from laprak.verification.findings import Findings
from laprak.verification.own_work import describe_own_work, find_own_work
from laprak.verification.submission import Submission
from laprak.verification.values import Difference, KnownNumbers, differences
from laprak.workspace.resolver import Workspace


class Check:
    def __init__(self, submission: Submission, original: Path | None, terminal: Terminal) -> None:
        self.submission, self.terminal, self.found = submission, terminal, Findings()
        self.folder, self.settings = submission.folder, submission.settings
        if submission.is_older:
            self.settings = older.as_it_was_read(self.settings, submission.results)
        self.known = KnownNumbers(submission.results, self.settings.analysis.model_dump())
        self.data = self._check_data(original)

    def run(self) -> Findings:
        found, release = self.found, self.submission.release
        found.notes += [
            f"{name} version differs: recorded {self.submission.versions.get(name)!r}, now {now!r}."
            for name, now in versions().items()
            if self.submission.versions.get(name, now) != now
        ]
        own = find_own_work(source := Workspace(self.folder / SOURCE))
        own = [work for work in own if self.folder / SOURCE / work.file != self.data]
        found.authors += describe_own_work(own, self.settings, self.known)
        stamps = {notebook.options.get("release") for notebook in source.saved}
        if later := stamps - {None, release}:
            found.differences.append(
                f"run.json names laprak {release}, but the notebooks {listed(later)}"
            )
        report_check.check_tables(self.submission, found)
        try:
            with rerun.running_again(self.folder, self.settings, self.data, self.terminal) as run:
                if outcome := self._check_results(run):
                    self._check_report(run, outcome)
        except LaprakError as error:
            if self.submission.is_older:
                found.unchecked.append(
                    f"It no longer runs, so only laprak {release} can check it: {error}"
                )
            else:
                found.obstacle = f"the analysis does not run here: {error}"
        return found

    def _check_data(self, original: Path | None) -> Path:
        """Returns what the analysis runs on: the handed-in table, or else the original file."""
        submission, stored = self.submission, self.folder / STORED_DATA
        name = self.settings.data.file
        beside = stored / example(name).get("csv", Path(name).name)
        if (
            original is None
            and beside.is_file()
            and not (submission.copy_checksum and beside.name == COPY)
        ):
            original = beside
        elif original is None and example(name):
            original = data_path(self.settings, self.folder)
        if original and (checksum := hash_file(original)) != submission.checksum:
            self.found.differences.append(
                f"data checksum of {original}: recorded {submission.checksum}, now {checksum}"
            )
        if not submission.copy_checksum or not (stored / COPY).is_file():
            if original is None:
                raise InputError("The data are not in the folder; give the data file with --data.")
            return original
        if hash_bytes(plain_lines((stored / COPY).read_bytes())) != submission.copy_checksum:
            self.found.differences.append(
                f"data checksum of {STORED_DATA}/{COPY} is not the recorded one"
            )
        if original is None:
            self.found.notes.append("Give the original file with --data to check the table too.")
        elif not _is_copy_of(original, stored, self.settings):
            self.found.differences.append(f"{STORED_DATA}/{COPY} is not what {original.name} holds")
        return stored / COPY_TYPES

    def _check_results(self, run: AnalysisRun) -> Outcome | None:
        """Gives what to build the report from, unless the results differ."""
        submission, found = self.submission, self.found
        failed = [failure for done in run.finished for failure in rerun.failures(done)]
        self.finished = [
            rerun.with_handed_in_outputs(d, submission, found.unchecked) for d in run.finished
        ]
        outcome = gather(self.finished, run.workspace.terms)
        unequal = []
        for difference in differences(submission.results, outcome.recorded):
            if _is_authors(difference):
                found.unchecked.append(
                    f"A value that the author's code records is not the same here. {difference}"
                )
            else:
                unequal.append(difference)
        if submission.is_older:
            found.differences += map(str, self._still_comparable(unequal, outcome))
            return None if found.differences else outcome
        if not unequal:
            return replace(outcome, results=Results.model_validate(submission.results))
        if failed:
            found.obstacle = f"{failed[0]}, and the results depend on it."
        elif any(notebook.has_own_code for notebook in run.notebooks) and self._varies(
            run, unequal
        ):
            found.obstacle = "the author's code gives other results in every run; it needs a seed."
        else:
            found.differences += map(str, unequal)
        return None

    def _still_comparable(self, unequal: list[Difference], outcome: Outcome) -> list[Difference]:
        reported, computed = self.submission.results, KnownNumbers(outcome.recorded)
        unequal = [d for d in unequal if not older.is_no_difference(d, reported, computed)]
        changed = older.computed_otherwise(outcome.results)
        if any(difference.place[0] in older.READING for difference in unequal):
            changed = [(key,) for key in reported]
        causes = [next((p for p in changed if d.place[: len(p)] == p), None) for d in unequal]
        if keys := [".".join(map(str, place)) for place in dict.fromkeys(causes) if place]:
            self.found.unchecked.append(
                "Some results are now computed in another way, so only laprak "
                f"{self.submission.release} can check {listed(keys, 20)}."
            )
        return [difference for difference, cause in zip(unequal, causes, strict=True) if not cause]

    def _varies(self, first: AnalysisRun, unequal: list[Difference]) -> bool:
        with rerun.running_again(self.folder, self.settings, self.data, self.terminal) as second:
            once, again = (gather(one.finished, {}).recorded for one in (first, second))
            unsteady = {difference.place[0] for difference in differences(once, again)}
        return any(one.place[0] in unsteady - {"tables"} for one in unequal)

    def _check_report(self, run: AnalysisRun, outcome: Outcome) -> None:
        submission, found = self.submission, self.found
        names = report_check.handed_in_reports(submission)
        if not names:
            found.unchecked.append("The folder holds no report.")
        suffixes = dict.fromkeys(Path(name).suffix[1:].lower() for name in names)
        formats = ["html"] if submission.is_older else list(suffixes)
        output = self.settings.output.model_copy(update={"formats": formats})
        about = provenance(run, submission.checksum, submission.versions, submission.side_files)
        try:
            with ThreadPoolExecutor(1) as helper:
                settings = self.settings.model_copy(update={"output": output})
                report = ReportFiles(run.workspace, settings, run.cache, helper)
                for done in self.finished:
                    report.add_notebook(done)
                rebuilt, _ = report.make(outcome, run.table, about)
                rebuilt |= SingleNotebook(run, report.templates).files()
                report_check.check_predictions(
                    submission, answers(run, report.templates.words), found
                )
        except InputError as error:
            found.obstacle = f"the results agree, but the report cannot be built here: {error}"
            return
        if submission.is_older:
            report_check.check_older_reports(submission, names, rebuilt, self.known, found)
        else:
            report_check.check_reports(submission, names, rebuilt, found)


def _is_authors(difference: Difference) -> bool:
    """Under a key of its own, such as a time that was measured."""
    key, *inner = difference.place
    if key == "models" and len(inner) > 1:
        return inner[1] not in BaggedModel.model_fields | TunedModel.model_fields
    return key not in Results.model_fields


def _is_copy_of(original: Path, stored: Path, settings: Settings) -> bool:
    from laprak.data.all_files import read_all
    from laprak.data.table_copy import read_copy, write_copy

    theirs = read_copy(*((stored / name).read_bytes() for name in (COPY, COPY_TYPES)))
    try:
        test = original.with_name(name) if (name := settings.data.test_data) else None
        ours = read_all(original, settings.data.options, test, None).dataset
    except (InputError, OSError):
        return False
    return write_copy(replace(theirs, new=None)) == write_copy(ours)
