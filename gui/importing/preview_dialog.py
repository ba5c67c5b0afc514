"""The import preview dialog: a summary, the source's cells, errors with suggested fixes, and the import options."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from textwrap import fill
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFrame,
    QGridLayout,
    QMenu,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from engine.importing import ImportOptions, ImportResult, import_with_suggestions, overrides
from engine.importing.options import OPTION_NONE
from engine.importing.sheet import SheetKind
from engine.problems import PROBLEMS
from engine.utils.errors import SuggestedAction
from engine.utils.progress import ProgressCallback
from gui.common.jobs import JobQueue
from gui.common.notifications import (
    MAX_NOTIFICATION_LENGTH,
    NotificationAction,
    NotificationArea,
    NotificationKey,
    Severity,
)
from gui.common.widgets import (
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_vbox,
    escape_mnemonics,
    set_properties,
    set_stretch,
)
from gui.importing.options_form import GradeScaleEditor, ImportOptionsForm, LongFormatDialog
from gui.importing.preview_view import OverrideFunction, PreviewGridView
from gui.importing.summary import format_import_headline, format_import_size, get_detail_texts, get_diagnostic_texts

PREVIEW_ERROR_KEY = NotificationKey("import error in the preview", is_persistent=True)
PREVIEW_WARNINGS_KEY = NotificationKey("import warnings in the preview", is_persistent=True)
MAX_VISIBLE_SUGGESTIONS = 3
MIN_VISIBLE_ROWS = 8
MAX_DIAGNOSTIC_LINES = 3
DEBOUNCE_MILLISECONDS = 150
MOUSE_HINT = "Drag over the data, or click the label of a row or column to say what it holds."
KEYBOARD_HINT = "By keyboard: select with Shift and the arrows, then press Space. On one cell, Space opens a menu."


class SuggestionList(QWidget):
    """A button for each suggested fix, most likely first, beside a summary of the table that it produces."""

    suggestion_selected = Signal(object)  # the suggestion's option changes

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self._button_container: QWidget = QWidget()
        self._layout = create_vbox(self._button_container)
        self.setLayout(self._layout)

    def set_suggestions(self, suggestions: Sequence[SuggestedAction]) -> None:
        """Rebuild the buttons. Suggestions after the first MAX_VISIBLE_SUGGESTIONS go into an overflow menu."""
        visible_suggestions = suggestions[:MAX_VISIBLE_SUGGESTIONS]
        layout = QGridLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(4)
        layout.setHorizontalSpacing(10)
        layout.setColumnStretch(1, 1)
        self.buttons = [self._create_button(suggestion) for suggestion in visible_suggestions]
        for row, button in enumerate(self.buttons):
            layout.addWidget(button, row, 0)
            layout.addWidget(create_label(button.accessibleDescription(), muted=True), row, 1)
        if overflow_suggestions := suggestions[MAX_VISIBLE_SUGGESTIONS:]:
            layout.addWidget(self._create_overflow_button(overflow_suggestions), len(visible_suggestions) - 1, 2)
        self._button_container.hide()
        self._button_container.deleteLater()
        self._button_container = create_frame(layout)
        self._layout.addWidget(self._button_container)
        self._button_container.show()
        self.setVisible(bool(visible_suggestions))

    def _create_button(self, suggestion: SuggestedAction) -> QPushButton:
        button = create_button(fill(suggestion.label, 90), partial(self.suggestion_selected.emit, suggestion.options))
        button.setAutoDefault(True)  # Return activates the focused suggestion
        button.setStyleSheet("text-align: left")
        button.setAccessibleDescription(f"gives {suggestion.result_summary}")
        return button

    def _create_overflow_button(self, suggestions: Sequence[SuggestedAction]) -> QPushButton:
        button = QPushButton("More ways", autoDefault=False)
        menu = QMenu(button)
        for suggestion in suggestions:
            label = escape_mnemonics(f"{suggestion.label} (gives {suggestion.result_summary})")
            menu.addAction(label, partial(self.suggestion_selected.emit, suggestion.options))
        button.setMenu(menu)
        return button


class ImportPreviewDialog(QDialog):
    """Lets the user correct an import. Each change of `options` re-imports the source and updates `import_result`."""

    problem_selected = Signal(object)  # a problem other than the current one

    def __init__(self, parent: QWidget, import_result: ImportResult, queue: JobQueue) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Gridproof: import {import_result.source.name}".strip())
        self.import_result = import_result
        self.queue = queue
        self.options = import_result.options
        self._initial_options = import_result.options
        self._undo_stack: list[ImportOptions] = []
        self._pending_overrides: list[OverrideFunction] = []  # requested while an import was running

        self.headline_label = create_label(font_scale=1.2, bold=True)
        self.column_names_label = create_label()
        self.problem_combo = set_properties(QComboBox(), accessibleName="Page")
        self._populate_problem_combo()
        self.notifications = NotificationArea()
        self.suggestion_list = SuggestionList()
        self.grade_editor = GradeScaleEditor(import_result.schema)
        self.grid = PreviewGridView()
        self.options_form = ImportOptionsForm(import_result.schema)
        self.diagnostics_view = set_properties(
            QPlainTextEdit(), readOnly=True, accessibleName="Notes", tabChangesFocus=True
        )
        self.size_label = create_label(bold=True)
        self.progress_bar = set_properties(QProgressBar(), maximum=0, maximumWidth=120, textVisible=False)
        self.options_button = create_button("Show options", self._toggle_options_form)
        self.reset_button = create_button(
            "Start over", lambda: self._apply_options(self._initial_options), variant="link"
        )
        self.transpose_button = create_button(
            "Swap rows and columns", lambda: self._apply_override(overrides.transpose_layout)
        )
        extend_tooltip = "Extend the data, or start it at the selected cell: down and right, as far as the values go"
        self.extend_button = create_button("Data to the end", self._extend_data_range, tooltip=extend_tooltip)
        self.long_format_button = create_button(
            f"One {import_result.schema.value_noun} a row…", self._open_long_format_dialog
        )
        self.size_line_button = create_button(
            "Show the size line", lambda: self._apply_options(self.options._replace(header=OPTION_NONE)), variant="link"
        )
        self.undo_button = create_button("Undo", self._undo_change, tooltip="Take back the last change (Ctrl+Z)")
        self.undo_button.setShortcut(QKeySequence.StandardKey.Undo)
        self.accept_button = create_button("Import", self.accept, variant="primary")
        self.accept_button.setDefault(True)
        self._debounce_timer = QTimer(self, singleShot=True, interval=DEBOUNCE_MILLISECONDS)
        self._debounce_timer.timeout.connect(self._reimport)
        self._build_layout()

        self.options_form.edited.connect(self._on_form_edited)
        self.grade_editor.edited.connect(self._on_options_edited)
        self.suggestion_list.suggestion_selected.connect(self._apply_suggestion)
        self.grid.override_requested.connect(self._apply_override)
        self.finished.connect(self._on_finished)
        self._update_option_editors()
        self._show_result(import_result)
        self._focus_next_button()
        if import_result.layout is None:
            self._reimport()  # expands the result to the full sheet, so that there are cells to show

    def _populate_problem_combo(self) -> None:
        """List all problems, with the current one at index 0."""
        problems = sorted(PROBLEMS.values(), key=lambda problem: problem is not self.import_result.target)

        def on_activated(index: int) -> None:
            if index:
                self.problem_selected.emit(problems[index])

        self.problem_combo.addItems(
            [f"{problem.schema.value_noun.capitalize()}s: {problem.title}" for problem in problems]
        )
        self.problem_combo.activated.connect(on_activated)

    def _build_layout(self) -> None:
        self.options_form.setFixedWidth(self.fontMetrics().averageCharWidth() * 54)
        for label in (self.headline_label, self.column_names_label):  # long text is clipped, not widening the dialog
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.diagnostics_view.setFrameShape(QFrame.Shape.NoFrame)
        self.diagnostics_view.viewport().setAutoFillBackground(False)
        self.diagnostics_view.document().setDocumentMargin(0)
        # Otherwise a notification's minimum height would be the height of its text at its minimum width.
        self.notifications.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.hint_label = set_properties(create_label(MOUSE_HINT, muted=True, wrap=True), toolTip=KEYBOARD_HINT)
        tool_buttons = (
            self.size_line_button,
            self.extend_button,
            self.long_format_button,
            self.transpose_button,
            self.undo_button,
        )
        tool_row = set_stretch(create_hbox(self.options_form.sheet_combo, self.hint_label, *tool_buttons), 1)
        grid_frame = create_frame(create_vbox(self.grid, margin=0), is_card=True)
        grid_row = set_stretch(create_hbox(grid_frame, self.options_form, spacing=12), 0)
        buttons = (self.reset_button, self.options_button, create_button("Cancel", self.reject), self.accept_button)
        footer_row = create_hbox(self.size_label, self.progress_bar, None, *buttons)
        headline_box = create_vbox(self.headline_label, self.column_names_label, spacing=2)
        header_row = set_stretch(create_hbox(headline_box, create_label("These are"), self.problem_combo), 0)
        # Widgets whose height changes with each import are below the grid, so the cells stay under the pointer.
        rows = (
            header_row,
            tool_row,
            grid_row,
            self.notifications,
            self.suggestion_list,
            self.grade_editor,
            self.diagnostics_view,
            footer_row,
        )
        self.setLayout(set_stretch(create_vbox(*rows, margin=14, spacing=8), rows.index(grid_row)))
        self.options_form.hide()
        row_height = self.grid.verticalHeader().defaultSectionSize()
        self.grid.setMinimumHeight((MIN_VISIBLE_ROWS + 2) * row_height)  # 2 for the header and the scroll bar
        self.resize(1100, 680)

    def _toggle_options_form(self) -> None:
        self.options_form.setVisible(self.options_form.isHidden())
        self.options_button.setText("Show options" if self.options_form.isHidden() else "Hide options")

    def _update_option_editors(self) -> None:
        self.options_form.set_options(self.options)
        self.grade_editor.set_options(self.options)

    def _on_form_edited(self, option_changes: Mapping[str, Any]) -> None:
        if "sheet" in option_changes:
            self._apply_options(overrides.select_sheet(self.options, option_changes["sheet"]))
        else:
            self._on_options_edited(option_changes)

    def _on_options_edited(self, option_changes: Mapping[str, Any]) -> None:
        self._schedule_reimport(self.options.with_changes(option_changes))

    def _schedule_reimport(self, options: ImportOptions) -> None:
        """Set `options` and restart the debounce timer. Changes made while it runs are merged into one undo step."""
        if options != self.options and not self._debounce_timer.isActive():
            self._undo_stack.append(self.options)
        self.options = options
        self.accept_button.setEnabled(False)
        self._debounce_timer.start()

    def _apply_options(self, options: ImportOptions) -> None:
        """Set `options`, show them in the editors and re-import immediately."""
        self._schedule_reimport(options)
        self._update_option_editors()
        self._reimport()

    def _apply_suggestion(self, option_changes: Mapping[str, Any]) -> None:
        """Apply `option_changes` to the displayed result's options, with which the suggestion was tested."""
        self._apply_options(self.import_result.options.with_changes(option_changes))

    def _apply_override(self, override: OverrideFunction) -> None:
        """Apply `override` to the latest import result, deferring it while an import is scheduled or running."""
        import_result = self.import_result
        if self.queue.is_busy or self._debounce_timer.isActive():
            self._pending_overrides.append(override)
        elif import_result.layout:
            self.accept_button.setEnabled(False)
            self.queue.cancel_and_enqueue("Reading", lambda _: override(import_result), self._apply_options)

    def _open_long_format_dialog(self) -> None:
        dialog = LongFormatDialog(self, self.import_result.schema, self.grid.preview_model.sheet)
        base_options = overrides.select_sheet(self.options, self.options.sheet)  # discards the overrides
        dialog.accepted.connect(lambda: self._apply_options(base_options._replace(long=dialog.get_selected_columns())))
        dialog.open()

    def _extend_data_range(self) -> None:
        starts = [(rows.start, columns.start) for rows, columns in self.grid.get_selected_ranges()]
        self.grid.clearSelection()
        self._apply_override(partial(overrides.extend_data_range, start=starts[0] if starts else None))

    def _undo_change(self) -> None:
        if self._undo_stack:
            self.options = self._undo_stack.pop()
            self._pending_overrides.clear()
            self.accept_button.setEnabled(False)
            self._update_option_editors()
            self._reimport()

    def _reimport(self) -> None:
        """Import the source with the current options in the background, then show the result."""
        self._debounce_timer.stop()
        self.progress_bar.show()
        target = self.import_result.target
        source = self.import_result.source
        options = self.options

        def run_import(progress: ProgressCallback) -> ImportResult:
            return overrides.expand_to_full_sheet(import_with_suggestions(target, source, options, progress), progress)

        self.queue.cancel_and_enqueue("Reading", run_import, self._show_result)

    def _show_result(self, import_result: ImportResult) -> None:
        """Update all widgets for `import_result`, then apply the next pending override."""
        self.import_result = import_result
        table = import_result.table
        suggestion_had_focus = self.focusWidget() in self.suggestion_list.buttons
        self.progress_bar.hide()
        self.grid.show_import_result(import_result)
        self.options_form.update_sheet_list(import_result)
        self._update_tool_buttons(import_result)
        headline, column_names = format_import_headline(import_result)
        self.headline_label.setText(headline)
        self.column_names_label.setText(column_names)
        self._update_notifications(import_result)
        self._update_diagnostics_view(import_result)
        self.size_label.setText(format_import_size(import_result))
        has_invalid_cells = table and import_result.schema.count_invalid_cells(table)
        self.accept_button.setText("Import and fix" if has_invalid_cells else "Import")
        self.accept_button.setEnabled(table is not None and not self._debounce_timer.isActive())
        if suggestion_had_focus:
            self._focus_next_button()
        if self._pending_overrides and not self._debounce_timer.isActive():
            self._apply_override(self._pending_overrides.pop(0))

    def _update_tool_buttons(self, import_result: ImportResult) -> None:
        layout = import_result.layout
        allows_headers = import_result.schema.allows_headers
        self.reset_button.setVisible(self.options != self._initial_options)
        self.undo_button.setEnabled(bool(self._undo_stack))
        self.transpose_button.setEnabled(layout is not None)
        may_have_size_line = allows_headers and not (import_result.case_count or self.options.header)
        self.size_line_button.setVisible(bool(layout and layout.sheet.is_data_only and may_have_size_line))
        allows_overrides = not (layout and layout.sheet.kind is SheetKind.NOTATION)
        self.hint_label.setText(MOUSE_HINT if allows_overrides else "")
        self.extend_button.setVisible(allows_overrides)
        self.extend_button.setEnabled(layout is not None)
        self.long_format_button.setVisible(allows_headers)
        self.long_format_button.setEnabled(
            bool(layout and not layout.is_pivoted and self.grid.preview_model.columnCount() >= 3)
        )

    def _focus_next_button(self) -> None:
        """Focus the first suggestion if the import has an error, and otherwise the Import button."""
        if self.suggestion_list.buttons and self.import_result.error:
            self.suggestion_list.buttons[0].setFocus()
        else:
            self.accept_button.setFocus()

    def _update_notifications(self, import_result: ImportResult) -> None:
        """Show the error, the warnings and the suggestions of `import_result`."""
        self.notifications.dismiss_notification(PREVIEW_ERROR_KEY, PREVIEW_WARNINGS_KEY)
        if error := import_result.error:
            cell = import_result.find_first_invalid_cell()
            actions = [NotificationAction("Go to cell", partial(self._focus_cell, *cell))] if cell else []
            severity = Severity.WARNING if import_result.suggestions else Severity.ERROR
            self.notifications.show_notification(PREVIEW_ERROR_KEY, severity, error.message, actions)
        if warning_texts := get_diagnostic_texts(import_result, warnings=True):
            self.notifications.show_notification(PREVIEW_WARNINGS_KEY, Severity.WARNING, " ".join(warning_texts))
        self.notifications.setVisible(bool(self.notifications.active_notifications))
        self.suggestion_list.set_suggestions(import_result.suggestions)
        for previous_button, button in pairwise([self.accept_button, *self.suggestion_list.buttons]):
            self.setTabOrder(previous_button, button)

    def _update_diagnostics_view(self, import_result: ImportResult) -> None:
        """List the informational diagnostics, and also the warnings if their notification truncates them."""
        texts = get_detail_texts(import_result)
        warning_texts = get_diagnostic_texts(import_result, warnings=True)
        if len(" ".join(warning_texts)) > MAX_NOTIFICATION_LENGTH:
            texts += warning_texts
        metrics = self.fontMetrics()
        # An estimate, which adds 10% to the text width for word wrapping.
        line_count = sum(1 + metrics.horizontalAdvance(text[:1000]) * 11 // (self.width() * 10) for text in texts)
        self.diagnostics_view.setPlainText("\n".join(texts))
        self.diagnostics_view.setFixedHeight(metrics.lineSpacing() * min(line_count, MAX_DIAGNOSTIC_LINES) + 2)
        self.diagnostics_view.setVisible(bool(texts))

    def _focus_cell(self, row: int, column: int) -> None:
        self.grid.setCurrentIndex(self.grid.preview_model.index(row, column))
        self.grid.setFocus(Qt.FocusReason.OtherFocusReason)

    def _on_finished(self) -> None:
        self._debounce_timer.stop()
        self.queue.cancel_jobs()
        self.deleteLater()
