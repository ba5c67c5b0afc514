"""Imports a whole table into the document, showing the preview dialog if the user has to confirm the result."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from engine.detection import find_better_problems
from engine.domain.problem import Problem
from engine.domain.settings import get_wording_settings
from engine.importing import ImportOptions, ImportResult, Source, import_with_suggestions
from engine.importing.overrides import select_sheet
from engine.importing.profiles import ImportProfile, create_profile, import_with_profiles
from engine.table.data import SettingValues
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, scale_progress
from engine.utils.text import format_list
from gui.common import dialogs
from gui.common.jobs import JobQueue
from gui.common.notifications import NotificationAction, NotificationKey, Severity
from gui.document.document import BackingFile, Document
from gui.document.fingerprint import FileFingerprint
from gui.document.messages import ERROR_KEY, InputAction, PageMessages
from gui.importing.preview_dialog import ImportPreviewDialog
from gui.importing.profile_store import ImportProfileStore
from gui.importing.summary import build_suggestion_actions, get_diagnostic_texts, get_info_texts, is_notation
from gui.table.view import EditableTableView

IMPORT_INFO_KEY = NotificationKey("import summary")
IMPORT_WARNINGS_KEY = NotificationKey("import warnings")
IMPORT_SUGGESTION_KEY = NotificationKey("alternative to the last import or paste")
CASE_SELECTOR_KEY = NotificationKey("test case selector")
PROFILE_APPLIED_KEY = NotificationKey("import profile applied")
PASTE_UNDO_TEXT = "Paste"  # the undo text of a paste
PROFILE_APPLIED_MESSAGE = "Read as you chose last time."
REMOVE_PROFILE_LABEL = "Forget that"


class _ProfileMatch(NamedTuple):
    """A stored profile that matched a source, and the result of importing the source with it."""

    import_result: ImportResult
    profile: ImportProfile


class _ImportJobResult(NamedTuple):
    """What the background import job passes to the GUI thread."""

    import_result: ImportResult
    better_problems: list[Problem]  # problems that match the source better than the page's problem
    checksum: FileFingerprint
    profile_match: _ProfileMatch | None


def _get_input_action(undo_text: str) -> InputAction:
    return InputAction.PASTE if undo_text == PASTE_UNDO_TEXT else InputAction.OPEN


class ImportController(QObject):
    """Runs the imports of one page and reports their results. `undo_text` names an import in the undo history."""

    redirect_requested = Signal(object, object, object)  # candidate problems, source, import options
    problem_selected = Signal(object, object, object)  # the problem selected in the preview, source, import options
    table_imported = Signal(object)  # the source of the table that was loaded into the document
    file_opened = Signal(str)  # path
    sample_output_found = Signal(str)  # the expected output of a sample from a problem statement

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        import_queue: JobQueue,
        messages: PageMessages,
        preferences: QSettings,
        view: EditableTableView,
    ) -> None:
        super().__init__(page_widget)
        self._page_widget = page_widget
        self._import_queue = import_queue
        self._messages = messages
        self.document = document
        self.view = view
        self.last_import: ImportResult | None = None
        self.profile_store = ImportProfileStore(preferences)
        self._profile_match: _ProfileMatch | None = None  # for the most recently read source
        self._checksum = FileFingerprint()  # of the most recently read file
        self._wording_settings: SettingValues = {}  # the nouns that the visible summary uses
        self.document.replaced.connect(self._on_table_replaced)
        self.document.changed.connect(self._on_document_changed)

    def open_file(
        self, path: str, *, track_file: bool = True, undo_text: str = "Open", skip_detection: bool = False
    ) -> None:
        """Import the file at `path` in the background.

        Args:
            track_file: Add the file to the recent files and make it the document's backing file. False for examples.
        """

        def load_source() -> Source:
            source = Source.from_file(path)
            return source if track_file else Source(source.content, source.name)

        self.import_source(
            undo_text,
            load_source,
            opened_path=path if track_file else "",
            skip_detection=skip_detection or not track_file,
            ignore_profiles=not track_file,
        )

    def import_source(
        self,
        undo_text: str,
        load_source: Callable[[], Source],
        options: ImportOptions | None = None,
        opened_path: str = "",
        *,
        force_preview: bool = False,
        skip_detection: bool = False,
        ignore_profiles: bool = False,
    ) -> None:
        """Import a source in the background, cancelling any running import.

        Args:
            load_source: Returns the source. It is called on the worker thread.
            opened_path: The path to emit with `file_opened`, if any.
            force_preview: Show the preview even if nothing needs confirmation.
            skip_detection: Do not look for a better problem, because the user has selected this page.
            ignore_profiles: Do not apply a stored import profile.
        """
        problem = self.document.problem
        stored_profiles = [] if ignore_profiles else self.profile_store.load_profiles()
        profiles = [profile for profile in stored_profiles if profile.problem == problem.key]

        def run_import(progress: ProgressCallback) -> _ImportJobResult:
            source = load_source()
            source.infers_metadata = True
            import_progress = scale_progress(progress, 0.0, 0.9)
            matched = import_with_profiles(problem, source, options or ImportOptions(), profiles, import_progress)
            profile_match = _ProfileMatch(*matched) if matched else None
            if profile_match:
                import_result = profile_match.import_result
            else:
                import_result = import_with_suggestions(problem, source, options, import_progress)
            better_problems = []
            if not (skip_detection or profile_match):
                better_problems = find_better_problems(problem, import_result, scale_progress(progress, 0.9, 1.0))
            content = import_result.source.content
            checksum = FileFingerprint.from_chunks([content]) if isinstance(content, bytes) else FileFingerprint()
            return _ImportJobResult(import_result, better_problems, checksum, profile_match)

        def on_imported(job_result: _ImportJobResult) -> None:
            import_result = job_result.import_result
            self._checksum = job_result.checksum
            # A re-import of the same source retains its match, so that a new correction can replace that profile.
            if job_result.profile_match or not self._get_profile_match(import_result.source):
                self._profile_match = job_result.profile_match
            if opened_path:
                self.file_opened.emit(opened_path)
            if force_preview:
                self.show_preview(undo_text, import_result)
            else:
                self._handle_result(undo_text, import_result, job_result.better_problems)

        self.view.finish_editing()
        self._messages.dismiss_notification(ERROR_KEY, IMPORT_SUGGESTION_KEY)
        on_error = partial(self._messages.report_refusal, _get_input_action(undo_text))
        self._import_queue.cancel_and_enqueue("Reading", run_import, on_imported, on_error)

    def adjust_import(self) -> None:
        """Reopen the preview for the last import, asking first if that would discard edits."""
        if self.last_import and self._confirm_discard_edits(self.last_import):
            self.show_preview("Import", self.last_import)

    def show_preview(self, undo_text: str, import_result: ImportResult) -> None:
        """Open the preview dialog for `import_result`, and load the table if the user accepts it."""

        def on_remove_profile(profile: ImportProfile) -> None:
            dialog.reject()
            self._remove_profile_and_reimport(undo_text, import_result, profile)

        def on_problem_selected(problem: Problem) -> None:
            dialog.reject()
            self._messages.dismiss_notification(ERROR_KEY, IMPORT_SUGGESTION_KEY)
            options = select_sheet(dialog.options, dialog.options.sheet)
            self.problem_selected.emit(problem, import_result.source, options)

        def on_finished(accepted: int) -> None:
            if accepted:
                self.accept_import(undo_text, dialog.import_result)
            elif import_result is not self.last_import:
                self._messages.clear_successes()
                self._messages.show_status(f"{undo_text} cancelled. The table is unchanged")

        dialog = ImportPreviewDialog(self._page_widget, import_result, self._import_queue)
        dialog.problem_selected.connect(on_problem_selected)
        if self._profile_match and self._profile_match.import_result is import_result:
            action = NotificationAction(REMOVE_PROFILE_LABEL, partial(on_remove_profile, self._profile_match.profile))
            dialog.notifications.show_notification(
                PROFILE_APPLIED_KEY, Severity.NOTE, PROFILE_APPLIED_MESSAGE, [action]
            )
            dialog.notifications.show()
        # The dialog's own `finished` slot cancels the queue's jobs, so the table must be loaded after that slot.
        dialog.finished.connect(on_finished)
        dialog.open()

    def accept_import(self, undo_text: str, import_result: ImportResult) -> None:
        """Load the table of `import_result`, if it has one, show its diagnostics and update the stored profiles."""
        if import_result.table is None:
            return
        backing_file = self._create_backing_file(import_result)
        self.document.load_table(undo_text, import_result.table, import_result.diagnostics, backing_file)
        self.last_import = import_result
        self._page_widget.setFocus()
        self._show_diagnostics(import_result)
        self._update_profiles(undo_text, import_result)
        self.table_imported.emit(import_result.source)
        if import_result.case_count > 1:
            self._show_case_selector(undo_text, import_result)
        if import_result.layout and (sample_output := import_result.layout.sheet.sample_output):
            self.sample_output_found.emit(sample_output)

    def _on_table_replaced(self) -> None:
        self.last_import = None
        self._messages.dismiss_notification(
            IMPORT_INFO_KEY, IMPORT_WARNINGS_KEY, CASE_SELECTOR_KEY, PROFILE_APPLIED_KEY
        )

    def _on_document_changed(self) -> None:
        """Dismiss the stale suggestion, and refresh the visible summary if the user's nouns have changed."""
        self._messages.dismiss_notification(IMPORT_SUGGESTION_KEY)
        if (
            self.last_import
            and IMPORT_INFO_KEY in self._messages.active_notifications
            and get_wording_settings(self.document.table) != self._wording_settings
        ):
            self._show_diagnostics(self.last_import)

    def _handle_result(self, undo_text: str, import_result: ImportResult, better_problems: list[Problem]) -> None:
        """Redirect `import_result` to another page, report its error, preview it or accept it."""
        layout = import_result.layout
        error = import_result.error
        is_contest_text = layout is None or layout.sheet.is_data_only
        is_saved_table = bool(
            layout is not None
            and layout.sheet.has_known_headers
            and (not error or (import_result.matching_document and import_result.table))
        )
        redirect_actions = [
            NotificationAction(f"Open it under {problem.title}", partial(self._redirect, [problem], import_result))
            for problem in better_problems
        ]
        if better_problems and (import_result.document or self.document.table.is_empty):
            self._redirect(better_problems, import_result)
        elif error and better_problems:
            mismatch_error = InputError(
                self._format_problem_mismatch(better_problems),
                code="problem-mismatch",
                fields={"problems": [problem.key for problem in better_problems]},
            )
            self._report_error(undo_text, import_result, mismatch_error, redirect_actions)
        elif error and is_contest_text:
            actions = build_suggestion_actions(import_result, partial(self._reimport, undo_text, import_result))
            self._report_error(undo_text, import_result, error, actions)
        elif import_result.needs_confirmation and not (better_problems or is_saved_table):
            self.show_preview(undo_text, import_result)
        else:
            self.accept_import(undo_text, import_result)
            if better_problems:
                text = self._format_problem_mismatch(better_problems)
                self._messages.show_notification(IMPORT_SUGGESTION_KEY, Severity.WARNING, text, redirect_actions)

    def _format_problem_mismatch(self, better_problems: list[Problem]) -> str:
        nouns = format_list([f"{problem.schema.value_noun}s" for problem in better_problems], conjunction="or")
        return f"These look like {nouns}, not {self.document.problem.schema.value_noun}s."

    def _redirect(self, problems: list[Problem], import_result: ImportResult) -> None:
        """Request that the source be imported on the page of one of `problems`."""
        self._messages.dismiss_notification(ERROR_KEY, IMPORT_SUGGESTION_KEY)
        self.redirect_requested.emit(problems, import_result.source, import_result.options)

    def _report_error(
        self, undo_text: str, import_result: ImportResult, error: InputError, actions: list[NotificationAction]
    ) -> None:
        """Show `error` inline, appending the generic fixes to `actions`. The table is not changed."""
        if import_result.table:
            accept = partial(self.accept_import, undo_text, import_result)
            actions.append(NotificationAction("Fix it in the table", accept))
        if import_result.source.content:
            actions.append(NotificationAction("Adjust…", partial(self.show_preview, undo_text, import_result)))
        self._messages.report_refusal(_get_input_action(undo_text), error, actions)

    def _reimport(self, undo_text: str, import_result: ImportResult, option_changes: Mapping[str, Any]) -> None:
        """Import the source of `import_result` again, with `option_changes` applied to its options."""
        self.import_source(
            undo_text,
            lambda: import_result.source,
            import_result.options.with_changes(option_changes),
            force_preview="grades" in option_changes,
            skip_detection=True,
            ignore_profiles=True,
        )

    def _apply_suggestion(self, import_result: ImportResult, option_changes: Mapping[str, Any]) -> None:
        if self._confirm_discard_edits(import_result):
            self._reimport("Import", import_result, option_changes)

    def _confirm_discard_edits(self, import_result: ImportResult) -> bool:
        """Return whether the table is unedited since `import_result`, or the user agrees to discard the edits."""
        table = self.document.table
        is_edited = any(
            getattr(table, attribute) is not getattr(import_result.table, attribute)
            for attribute in ("cells", "row_names", "column_names", "metadata_columns")
        )
        question = "Reading the file again drops the changes that you have made since. Undo brings them back."
        return not is_edited or dialogs.ask_confirmation(self._page_widget, question, "Continue")

    def _get_profile_match(self, source: Source) -> _ProfileMatch | None:
        """Return the last profile match, if it was for `source`."""
        if self._profile_match and self._profile_match.import_result.source is source:
            return self._profile_match
        return None

    def _update_profiles(self, undo_text: str, import_result: ImportResult) -> None:
        """Mark the matched profile as recently used or, if the user changed the options, replace it by a new one."""
        profile_match = self._get_profile_match(import_result.source)
        if profile_match and profile_match.import_result.options == import_result.options:
            profile = profile_match.profile

            def on_remove_profile() -> None:
                if self._confirm_discard_edits(import_result):
                    self._remove_profile_and_reimport(undo_text, import_result, profile)

            self.profile_store.add_profile(profile)
            action = NotificationAction(REMOVE_PROFILE_LABEL, on_remove_profile)
            self._messages.show_notification(PROFILE_APPLIED_KEY, Severity.NOTE, PROFILE_APPLIED_MESSAGE, [action])
            return
        if profile_match:
            self.profile_store.remove_profile(profile_match.profile)
        if import_result.options != ImportOptions():
            job = partial(create_profile, self.document.problem.key, import_result)
            self._import_queue.enqueue("Reading", job, self._on_profile_created)

    def _on_profile_created(self, profile: ImportProfile | None) -> None:
        if profile:
            self.profile_store.add_profile(profile)

    def _remove_profile_and_reimport(self, undo_text: str, import_result: ImportResult, profile: ImportProfile) -> None:
        """Delete `profile` and import with default options, retaining a delimiter that did not come from it."""
        self.profile_store.remove_profile(profile)
        self._profile_match = None
        self._messages.dismiss_notification(PROFILE_APPLIED_KEY)
        options = ImportOptions(delimiter="" if profile.options.delimiter else import_result.options.delimiter)
        self.import_source(undo_text, lambda: import_result.source, options, skip_detection=True, ignore_profiles=True)

    def _create_backing_file(self, import_result: ImportResult) -> BackingFile:
        """Return the path, fingerprint, table and saved question of the file that `import_result` came from."""
        source = import_result.source
        saved_document = import_result.matching_document
        problem = self.document.problem
        if saved_document and saved_document.fingerprint:
            fingerprint = FileFingerprint.parse(saved_document.fingerprint)
        else:
            fingerprint = self._checksum if source.path else FileFingerprint()
        if saved_document is None:
            return BackingFile(source.path, fingerprint, import_result.table if source.name else None)
        question = problem.find_question(saved_document.settings.question_key) or problem.questions[0]
        saved_table = import_result.table if import_result.options == ImportOptions() else None
        return BackingFile(source.path, fingerprint, saved_table, question)

    def _show_diagnostics(self, import_result: ImportResult) -> None:
        """Show the summary and the warnings. The suggestions go with the warnings if there are any."""
        adjust_action = NotificationAction("Adjust…", self.adjust_import)
        suggestion_actions = []
        if not import_result.error:
            suggestion_actions = build_suggestion_actions(import_result, partial(self._apply_suggestion, import_result))
        self._wording_settings = get_wording_settings(self.document.table)
        info_texts = get_info_texts(import_result, self._wording_settings)
        warning_texts = get_diagnostic_texts(import_result, warnings=True)
        if info_texts:
            actions = [adjust_action] if warning_texts else [*suggestion_actions, adjust_action]
            if cell := next((diagnostic.cell for diagnostic in import_result.diagnostics if diagnostic.cell), None):
                actions.append(NotificationAction("Go to cell", partial(self.view.focus_cell, *cell)))
            self._messages.show_notification(IMPORT_INFO_KEY, Severity.NOTE, " ".join(info_texts), actions)
            if suggestion_actions and not warning_texts and is_notation(import_result):
                # The table alone does not show how the notation was interpreted.
                self._messages.active_notifications[IMPORT_INFO_KEY].expand_text()
        if warning_texts:
            actions = suggestion_actions if info_texts else [*suggestion_actions, adjust_action]
            self._messages.show_notification(IMPORT_WARNINGS_KEY, Severity.WARNING, " ".join(warning_texts), actions)

    def _show_case_selector(self, undo_text: str, import_result: ImportResult) -> None:
        """Show a notification that switches between the test cases of a multi-case input."""
        case_number = import_result.sheet_index + 1
        actions = [
            NotificationAction(label, partial(self._reimport, undo_text, import_result, {"sheet": str(number)}))
            for label, number in (("Previous case", case_number - 1), ("Next case", case_number + 1))
            if 1 <= number <= import_result.case_count
        ]
        actions.append(NotificationAction("Choose…", self.adjust_import))
        text = f"This is case {case_number:,} of {import_result.case_count:,}."
        self._messages.show_notification(CASE_SELECTOR_KEY, Severity.NOTE, text, actions)
