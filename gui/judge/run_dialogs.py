"""The dialogs that run the user's program on the page's table, or stress-test it on generated inputs.

An input in *judge form* starts with a count of cases, and may hold several tables.
"""

import re
from functools import partial
from typing import override

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QWidget

from engine.domain.problem import Problem
from engine.domain.result import SolveResult
from engine.judge.compiler import CompileError, split_command
from engine.judge.runner import BuildCache, RunResult, run_on_table
from engine.judge.stress import StressConfig, StressResult, run_stress_test
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from gui.common import dialogs
from gui.common.notifications import NotificationAction, Severity
from gui.common.widgets import create_button, create_hbox, create_labeled_row, create_spin_box
from gui.document.document import Document
from gui.document.file_writer import FileWriter
from gui.document.job_queues import PageJobQueues, ResultWaiter
from gui.document.messages import PageMessages
from gui.judge.base_dialog import ProgramDialog
from gui.judge.run_config import load_run_config
from gui.judge.verdict_presenter import VerdictPresenter

RUN_DESCRIPTION = "F5 runs this program on this page's table, and compares its output with the answers."
STRESS_DESCRIPTION = (
    "Gridproof runs the program many times, on inputs from tiny up to the contest's limits, and stops at the first "
    "failure."
)


def _summarize_error(error: InputError) -> str:
    """Return the message of `error`, with any compiler output reduced to its first line that reports an error."""
    if not isinstance(error, CompileError):
        return error.message
    # Compilers write "error:" and Python "SyntaxError:". The bare word may be part of the source path.
    lines = error.compiler_output.splitlines()
    first_error_line = next((line for line in lines if re.search(r"error(:| [A-Z]+\d+)", line, re.IGNORECASE)), "")
    return f"{error.summary}{first_error_line}".strip()


class RunProgramDialog(ProgramDialog):
    """Runs a program on the page's table. It stays hidden during the run, and holds the full report afterwards."""

    run_passed = Signal(object)  # the RunResult

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        jobs: PageJobQueues,
        messages: PageMessages,
        preferences: QSettings,
        result_waiter: ResultWaiter,
        verdict_presenter: VerdictPresenter,
    ) -> None:
        super().__init__(page_widget, document.problem, jobs, messages, preferences, "My program", "Run")
        self._document = document
        self._preferences = preferences
        self._result_waiter = result_waiter
        self._verdict_presenter = verdict_presenter
        self._build_cache = BuildCache()
        self.build_layout(RUN_DESCRIPTION, [self.config_form], self.report_view, [])
        self._details_action = NotificationAction("Details…", self.open)
        self.destroyed.connect(partial(BuildCache.close, self._build_cache))
        document.changed.connect(self._discard_run)
        document.question_changed.connect(self._discard_run)
        verdict_presenter.invalidated.connect(self._invalidate_report)

    @override
    def start_run(self) -> None:
        if not self.config_form.save_config().command.strip():
            self.report_view.setPlainText("Choose a program, or type a command.")
        elif self._document.table.is_empty:
            self.report_view.setPlainText("The table is empty. Paste one, or generate an input.")
        else:
            self.accept()
            self.run_program()

    def run_program(self) -> None:
        """Solve the contest question and run the stored command on the table. Open the dialog if none is stored."""
        document = self._document
        if not load_run_config(self._preferences, document.problem).command.strip():
            self.open()
            return
        document.set_question(document.problem.questions[0])
        if not document.current_result and not document.solve_queue.is_busy:
            document.start_solve()
        self._result_waiter.run_when_solved(self._start_run_job)

    @override
    def on_job_failed(self, error: BaseException) -> None:
        """Handle the failure, and also summarize an `InputError` on the page, because the dialog is hidden."""
        super().on_job_failed(error)
        if isinstance(error, InputError):
            self._verdict_presenter.show_notification(Severity.ERROR, _summarize_error(error), [self._details_action])

    def _start_run_job(self, result: SolveResult) -> None:
        """Build and run the program in a worker thread, with `result` as the expected output."""
        config = load_run_config(self._preferences, self._document.problem)
        build_cache = self._build_cache
        contest = result.problem.contest
        self.report_view.clear()
        try:
            command = split_command(config.command)
        except InputError as error:
            self.on_job_failed(error)
            return

        def build_and_run(progress: ProgressCallback) -> tuple[RunResult, str | None]:
            compiler_flags = split_command(config.compiler_flags)
            program = build_cache.get_program(command, config.limits, lambda: progress(0.5), compiler_flags)
            run_result = run_on_table(result, program, config.is_judge_form)
            violation = contest.find_violation(result.solution.matrix) if contest else None
            return run_result, violation

        self._verdict_presenter.begin_run(command)
        self.start_job("Running your program", build_and_run, lambda outcome: self._on_run_finished(*outcome))

    def _on_run_finished(self, run_result: RunResult, violation: str | None) -> None:
        """Show the verdict. `violation` describes a contest constraint that the table violates, if any."""
        self.report_view.setPlainText(self._verdict_presenter.stale_reason or run_result.format_report())
        summary = run_result.format_summary()
        if not run_result.failure_kind:
            summary += f" It took {run_result.process_result.cpu_seconds:.2f} s of CPU time."
            self.run_passed.emit(run_result)
        elif violation:
            summary += f"\nThis table is outside the contest's rules: {violation}."
        hint = None if violation else run_result.recommend_hint(self._document.problem)
        self._verdict_presenter.show_verdict(run_result, summary, [self._details_action], hint)

    def _invalidate_report(self, reason: str) -> None:
        if self.report_view.toPlainText():
            self.report_view.setPlainText(reason)

    def _discard_run(self) -> None:
        self.queue.cancel_jobs()
        self.report_view.clear()


class StressTestDialog(ProgramDialog):
    """Runs a program on generated inputs, and loads the first failing input into the page."""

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
        super().__init__(page_widget, problem, jobs, messages, preferences, "Stress a program", "Run")
        self._problem = problem
        self._preferences = preferences
        self._file_writer = file_writer
        self._verdict_presenter = verdict_presenter
        self._failed_run: RunResult | None = None
        default_config = StressConfig()
        self.case_count_spin = create_spin_box(1, 1_000_000, default_config.case_count)
        self.seed_spin = create_spin_box(0, 2**31 - 1, default_config.seed)
        self.save_button = create_button("Save the failing input…", self._save_failing_input)
        options_row = create_hbox(
            create_labeled_row("Cases", self.case_count_spin), 8, create_labeled_row("Seed", self.seed_spin), None
        )
        self.build_layout(STRESS_DESCRIPTION, [self.config_form, options_row], self.report_view, [self.save_button])
        verdict_presenter.invalidated.connect(self._invalidate_report)

    @override
    def start_run(self) -> None:
        self.case_count_spin.interpretText()
        self.seed_spin.interpretText()
        run_config = self.config_form.save_config()
        self._invalidate_report("")
        try:
            command = split_command(run_config.command)
            compiler_flags = split_command(run_config.compiler_flags)
        except InputError as error:
            self.on_job_failed(error)
            return
        stress_config = StressConfig(
            self.case_count_spin.value(),
            self.seed_spin.value(),
            run_config.limits.cpu_seconds,
            run_config.is_judge_form,
            run_config.limits.memory_megabytes,
            compiler_flags,
        )
        self._verdict_presenter.begin_run(command)
        self.start_job(
            "Stressing", partial(run_stress_test, self._problem, command, stress_config), self._on_stress_test_finished
        )

    def on_run_passed(self, run_result: RunResult) -> None:
        """Discard the failure if `run_result` passed on the same input.

        The file watcher misses a fix that is made in an unwatched file or by changing the limits.
        """
        if self._failed_run and run_result.input_bytes == self._failed_run.input_bytes:
            self._invalidate_report("The program now passes that input.")

    @override
    def update_controls(self) -> None:
        super().update_controls()
        self.save_button.setVisible(self._failed_run is not None)

    def _invalidate_report(self, reason: str) -> None:
        """Discard the failed run, and replace a non-empty report with `reason`."""
        self._failed_run = None
        self.report_view.setPlainText(reason if self.report_view.toPlainText() else "")
        self.update_controls()

    def _on_stress_test_finished(self, result: StressResult) -> None:
        paragraphs = [self._verdict_presenter.stale_reason, result.format_report()]
        self.report_view.setPlainText("\n\n".join(filter(None, paragraphs)))
        self._failed_run = result.failure
        if result.failure:
            self.accept()
            actions = [NotificationAction("Stress again", self._rerun), NotificationAction("Details…", self.open)]
            self._verdict_presenter.load_failing_input(result.failure, actions, result.hint)
        else:
            self._verdict_presenter.show_notification(Severity.PASSED, result.format_report(), [])

    def _rerun(self) -> None:
        self.open()
        self.start_run()

    def _save_failing_input(self) -> None:
        failed_run = self._failed_run
        if not failed_run:
            return
        formats = {"txt": "Contest text"}
        if path := dialogs.ask_save_path(self, self._preferences, "Save the failing input", "failing", formats):
            self._file_writer.write_file(path, lambda _: [failed_run.input_bytes])
