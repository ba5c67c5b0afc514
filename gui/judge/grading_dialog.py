"""The dialog that grades a set of programs, shrinks their failing tests, and saves scores and feedback.

An input in *judge form* starts with a count of cases, and may hold several tables.
"""

import os
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from engine.domain.problem import Problem
from engine.export import infer_file_format
from engine.judge.compiler import split_command
from engine.judge.feedback import save_feedback
from engine.judge.grading import (
    GradingConfig,
    GradingResult,
    SubmissionResult,
    TestFailure,
    collect_submissions,
    grade_submissions,
    shrink_failed_test,
)
from engine.judge.hints import HintRecommendation
from engine.judge.runner import RunResult
from engine.judge.scoreboard import (
    export_scores,
    format_score_summary,
    list_likely_causes,
)
from engine.utils.errors import InputError
from engine.utils.files import write_atomically
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_count, quote_text
from gui.common import dialogs
from gui.common.notifications import NotificationAction, Severity
from gui.common.widgets import create_button, create_frame, create_hbox, create_labeled_row, create_vbox
from gui.document.file_writer import FileWriter
from gui.document.job_queues import PageJobQueues
from gui.document.messages import PageMessages
from gui.judge.base_dialog import ProgramDialog
from gui.judge.run_config import (
    PROGRAM_FILE_FILTERS,
    ProgramRunConfig,
    create_browse_handler,
    read_preference,
    save_run_config,
    write_preference,
)
from gui.judge.scoreboard_view import ScoreboardView
from gui.judge.verdict_presenter import VerdictPresenter

GRADING_DESCRIPTION = "Gridproof runs each program on the same tests, and scores it by subtask."
SCORE_FILE_FORMATS = {"csv": "CSV", "xlsx": "Excel workbook", "html": "Web page", "json": "JSON"}


def _parse_program_paths(text: str) -> list[str]:
    """Parse `text` as a single path if that exists, otherwise as a shell-quoted list of paths."""
    single_path = os.path.expanduser(text.strip())
    paths = [single_path] if os.path.exists(single_path) else split_command(text)
    if not paths:
        raise InputError("Choose programs, or a folder of them.", code="no-programs-selected")
    return paths


def _describe_submission(grading: GradingResult, result: SubmissionResult) -> str:
    """Return one line for each subtask's verdict, or the error message if the program could not be run."""
    if not result.failures:
        return result.error_message
    lines = [f"Likely cause: {result.error_message}"] if result.error_message else []
    for number, (group, failure) in enumerate(zip(grading.suite.groups, result.failures, strict=True), 1):
        verdict = f"{failure.failure_kind} on test {failure.test.name}" if failure else "accepted"
        lines.append(f"Subtask {number}, {group.constraints}: {verdict}")
    return "\n".join(lines)


class GradingDialog(ProgramDialog):
    """Grades programs on one test suite, and shows each result in a scoreboard as soon as it is complete."""

    def __init__(
        self,
        page_widget: QWidget,
        problem: Problem,
        jobs: PageJobQueues,
        messages: PageMessages,
        preferences: QSettings,
        file_writer: FileWriter,
        verdict_presenter: VerdictPresenter,
    ) -> None:
        super().__init__(
            page_widget, problem, jobs, messages, preferences, "Judge programs", "Judge", has_program_field=False
        )
        self._problem = problem
        self._preferences = preferences
        self._file_writer = file_writer
        self._verdict_presenter = verdict_presenter
        self._partial_result_holder: list[GradingResult] = []  # at most one element, written by the worker thread
        self._last_run_config: ProgramRunConfig | None = None
        self._recommended_hint: HintRecommendation | None = None
        self.programs_edit = QLineEdit(
            read_preference(preferences, problem, "class"), placeholderText="source files, executables or a folder"
        )
        self.tests_edit = QLineEdit(
            read_preference(preferences, problem, "tests"),
            placeholderText="Gridproof's own, unless you choose a folder",
        )
        self.tests_edit.setClearButtonEnabled(True)
        self.scoreboard_view = ScoreboardView()
        self.scoreboard_view.current_cell_changed.connect(self._on_selection_changed)
        self.scoreboard_view.cell_activated.connect(self._shrink_selected_failure)
        self.load_failure_button = create_button(
            "Load the failure",
            self._shrink_selected_failure,
            tooltip="Shrink the failed test to a small table, and put that on the page",
        )
        self.save_button = create_button("Save the scores…", self._save_scores)
        self.hint_button = create_button("", self._show_hint, variant="link")
        self.feedback_button = create_button(
            "Save feedback…",
            self._save_feedback,
            tooltip="Save a web page for each program, to hand back to its author",
        )

        ask_directory = partial(dialogs.ask_directory, self, preferences)
        ask_programs_directory = partial(ask_directory, "Choose a folder of programs")
        ask_tests_directory = partial(ask_directory, "Choose a folder of tests")
        programs_row = create_hbox(
            create_labeled_row("Programs", self.programs_edit),
            create_button("Files…", create_browse_handler(self.programs_edit, self._ask_program_files)),
            create_button("Folder…", create_browse_handler(self.programs_edit, ask_programs_directory)),
        )
        tests_row = create_hbox(
            create_labeled_row("Tests", self.tests_edit),
            create_button("Folder…", create_browse_handler(self.tests_edit, ask_tests_directory)),
        )
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        splitter.addWidget(create_frame(create_vbox(self.scoreboard_view), is_card=True))
        splitter.addWidget(self.report_view)
        splitter.setSizes([6800, 3200])  # only the ratio matters
        self.build_layout(
            GRADING_DESCRIPTION,
            [programs_row, tests_row, self.config_form],
            splitter,
            [self.load_failure_button, self.save_button, self.feedback_button, self.hint_button],
        )
        self.resize(940, 660)
        verdict_presenter.invalidated.connect(self._mark_scores_stale)

    @override
    def start_run(self) -> None:
        problem = self._problem
        programs_text = self.programs_edit.text()
        tests_text = self.tests_edit.text().strip()
        run_config = self._last_run_config = self.config_form.save_config()
        write_preference(self._preferences, problem, "class", programs_text)
        write_preference(self._preferences, problem, "tests", tests_text)
        partial_result_holder = self._partial_result_holder = []
        self.scoreboard_view.show_scores(None)
        self.report_view.clear()

        def grade_programs(progress: ProgressCallback) -> GradingResult:
            tests_directory = Path(os.path.expanduser(tests_text)) if tests_text else None
            compiler_flags = split_command(run_config.compiler_flags)
            config = GradingConfig(run_config.limits, compiler_flags, run_config.is_judge_form, tests_directory)
            submissions = collect_submissions(_parse_program_paths(programs_text))

            def store_partial_result(grading: GradingResult) -> None:
                # The note marks the result as incomplete if the job is cancelled, in a saved file too.
                note = (
                    f"Judging stopped after {len(grading.submission_results):,} of "
                    f"{format_count(len(submissions), 'program')}."
                )
                suite = grading.suite._replace(notes=[*grading.suite.notes, note])
                partial_result_holder[:] = [grading._replace(suite=suite)]

            return grade_submissions(problem, submissions, config, progress, store_partial_result)

        self.start_job("Judging", grade_programs, self._show_final_result)
        self.scoreboard_view.setFocus()

    @override
    def on_job_cancelled(self) -> None:
        """Keep the results of the programs that were graded before the cancellation."""
        super().on_job_cancelled()
        if self._partial_result_holder:
            self._show_final_result(self._partial_result_holder[0])
            self.update_controls()

    @override
    def update_progress(self) -> None:
        super().update_progress()
        if self._partial_result_holder and self._partial_result_holder[0] is not self.scoreboard_view.grading:
            self.scoreboard_view.show_scores(self._partial_result_holder[0])

    @override
    def update_controls(self) -> None:
        super().update_controls()
        self._update_hint_button()
        can_save = not self.queue.is_busy and self.scoreboard_view.grading is not None
        self.save_button.setEnabled(can_save)
        self.feedback_button.setEnabled(can_save)
        self._update_load_failure_button()

    def _ask_program_files(self) -> str:
        """Ask for program files, and return their quoted paths separated by spaces."""
        paths = dialogs.ask_open_paths(self, self._preferences, "Choose programs", PROGRAM_FILE_FILTERS)
        return " ".join(f'"{path}"' if os.name == "nt" else shlex.quote(path) for path in paths)

    def _show_final_result(self, grading: GradingResult) -> None:
        self._partial_result_holder = []
        self.scoreboard_view.show_scores(grading)
        lines = [format_score_summary(grading), *list_likely_causes(grading), *grading.suite.notes]
        self.report_view.setPlainText("\n".join(lines))

    def _mark_scores_stale(self) -> None:
        stale_reason = self._verdict_presenter.stale_reason
        if stale_reason and self.scoreboard_view.grading:
            self.report_view.setPlainText(f"{stale_reason} These scores are from before that.")

    def _on_selection_changed(self) -> None:
        self._update_hint_button()
        grading = self.scoreboard_view.grading
        result = self.scoreboard_view.get_selected_result()
        if grading and result:
            self.report_view.setPlainText(_describe_submission(grading, result))
        self._update_load_failure_button()

    def _update_load_failure_button(self) -> None:
        can_load = not self.queue.is_busy and self.scoreboard_view.get_selected_failure() is not None
        self.load_failure_button.setEnabled(can_load)

    def _update_hint_button(self) -> None:
        grading = self.scoreboard_view.grading
        result = self.scoreboard_view.get_selected_result()
        hint = grading.recommend_hint(result) if grading and result and not self.queue.is_busy else None
        self._recommended_hint = hint
        self.hint_button.setText(f"Hint for subtask {hint.subtask.number}…" if hint else "")
        self.hint_button.setVisible(hint is not None)

    def _show_hint(self) -> None:
        self.accept()  # this dialog is modal, so it would block input to the hints dialog
        self._verdict_presenter.show_notification(
            Severity.NOTE, "The judge's scores are kept.", [NotificationAction("Show them…", self.open)]
        )
        self._verdict_presenter.hint_requested.emit(self._recommended_hint)

    def _shrink_selected_failure(self) -> None:
        """Start a job that minimizes the input of the selected failed test."""
        grading = self.scoreboard_view.grading
        result = self.scoreboard_view.get_selected_result()
        failure = self.scoreboard_view.get_selected_failure()
        if grading and result and failure and not self.queue.is_busy:
            self._verdict_presenter.begin_run([str(result.submission.path.absolute())])
            self.start_job(
                f"Making test {failure.test.name} smaller",
                lambda progress: shrink_failed_test(grading, result, failure, progress),
                partial(self._on_failure_shrunk, result, failure, grading.recommend_hint(result)),
            )

    def _on_failure_shrunk(
        self, result: SubmissionResult, failure: TestFailure, hint: HintRecommendation | None, run_result: RunResult
    ) -> None:
        """Load the minimized input of `run_result` into the page, or report that `failure` did not reproduce."""
        submission = result.submission
        if not run_result.failure_kind:
            self.report_view.setPlainText(
                f"{quote_text(submission.name)} is right on test {failure.test.name} this time. It may have changed, "
                "be close to a limit or vary from run to run. Or the test's answer file may be wrong."
            )
            return
        self.report_view.setPlainText(run_result.format_report())
        if self._last_run_config:  # so that F5 runs this program with the configuration it was graded with
            run_config = self._last_run_config._replace(
                command=str(submission.path.absolute()), is_judge_form=failure.test.is_judge_form
            )
            save_run_config(self._preferences, self._problem, run_config)
        self.accept()
        self._verdict_presenter.load_failing_input(
            run_result, [NotificationAction("Back to the scores…", self.open)], hint, submission.name
        )

    def _save_scores(self) -> None:
        grading = self.scoreboard_view.grading
        if not grading:
            return
        default_name = f"{self._problem.key}-scores"
        path = dialogs.ask_save_path(self, self._preferences, "Save the scores", default_name, SCORE_FILE_FORMATS)
        if not (path and self._file_writer.confirm_overwrite(path)):
            return

        def generate_chunks(progress: ProgressCallback) -> Iterator[bytes]:
            yield from export_scores(grading, infer_file_format(path, "text"))
            progress(1)  # raises if the job was cancelled, which preserves the existing file

        self.start_job(
            "Saving",
            lambda progress: write_atomically(path, generate_chunks(progress)),
            lambda _: self.report_view.setPlainText(f"Saved {path}"),
        )

    def _save_feedback(self) -> None:
        grading = self.scoreboard_view.grading
        if not grading:
            return
        if output_directory := dialogs.ask_directory(self, self._preferences, "Choose a folder for the feedback"):
            self.start_job(
                "Saving feedback",
                partial(save_feedback, grading, Path(output_directory)),
                lambda save_result: self.report_view.setPlainText(str(save_result)),
            )
