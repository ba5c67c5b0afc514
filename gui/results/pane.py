"""The right half of a page: the problem statement until there is a result, then the answers and their explanation."""

from collections.abc import Callable
from functools import partial
from typing import override

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QMenu, QSplitter, QStackedWidget, QWidget

from engine.domain.alignment import align_with_source, get_aligned_columns
from engine.domain.problem import Question
from engine.domain.result import SolveResult
from engine.domain.result_columns import SortFilterState, insert_metadata_columns
from engine.domain.settings import SettingError
from engine.judge.checker import CaseComparison
from engine.table.cells import Array
from engine.utils.errors import CellError
from engine.utils.text import format_count
from gui.common import clipboard
from gui.common.notifications import NotificationAction, NotificationArea, NotificationKey, Severity
from gui.common.theme import STALE_INDICATOR_DELAY_MS
from gui.common.widgets import (
    ExpandableLabel,
    WrappedLabel,
    create_button,
    create_frame,
    create_hbox,
    create_markdown_view,
    create_tab_bar,
    create_vbox,
    escape_mnemonics,
    set_properties,
    set_stretch,
)
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.document.messages import PageMessages
from gui.results.answers_view import MIN_VISIBLE_ANSWERS, AnswersView
from gui.results.explanation_view import ExplanationView
from gui.results.output_view import ContestOutputFactory, ContestOutputView
from gui.results.panel import ExplanationPanel
from gui.table.view import EditableTableView

# Measured in line heights, so that they scale with the zoom.
PREFERRED_CHART_HEIGHT_LINES = 23
PREFERRED_CHART_WIDTH_LINES = 28
MIN_LIST_WIDTH_LINES = 20
MAX_LIST_HEIGHT_FRACTION = 0.55  # of the splitter's height; MIN_VISIBLE_ANSWERS takes priority

SOLVE_STATE_KEY = NotificationKey("why there is no current answer", is_persistent=True)
VERDICT_KEY = NotificationKey("how a program did on this table")


class ResultSplitter(QSplitter):
    """Places the explanation below the answers, or beside them if the page is too short. The answers have priority."""

    def __init__(
        self,
        page_widget: QWidget,
        pane: QWidget,
        answers_frame: QWidget,
        answers_view: AnswersView,
        explanation_view: ExplanationView,
    ) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self._page_widget = page_widget
        self._pane = pane
        self._answers_frame = answers_frame
        self._answers_view = answers_view
        self._explanation_view = explanation_view
        self._is_manually_resized = False
        self.setObjectName("ruled")
        self.addWidget(answers_frame)
        self.addWidget(explanation_view)
        self.splitterMoved.connect(self._on_splitter_moved)
        explanation_view.panel_changed.connect(self._on_panel_changed)

    def update_sizes(self) -> None:
        """Choose the orientation and the sizes for the current content, unless the user has dragged the handle."""
        answers_view = self._answers_view
        panel = self._explanation_view.panel
        if self._is_manually_resized or not (answers_view.solution and panel):
            return
        line_height = self.fontMetrics().height()
        row_count = answers_view.solution.listed_count
        min_frame_size = self._answers_frame.minimumSizeHint()
        frame_extra_height = min_frame_size.height() - answers_view.minimumSizeHint().height()
        min_list_height = frame_extra_height + answers_view.get_height_for_rows(min(row_count, MIN_VISIBLE_ANSWERS))
        list_width = max(answers_view.preferred_width, MIN_LIST_WIDTH_LINES * line_height, min_frame_size.width())
        top_offset = self.mapTo(self._pane, self.rect().topLeft()).y()
        height_below_list = self._page_widget.height() - top_offset - min_list_height
        min_explanation_width = max(
            PREFERRED_CHART_WIDTH_LINES * line_height, self._explanation_view.minimumSizeHint().width()
        )
        fits_below = height_below_list >= PREFERRED_CHART_HEIGHT_LINES * line_height
        fits_beside = panel.can_fit_beside_answers and self.width() - list_width >= min_explanation_width
        if fits_beside and not fits_below:
            self.setOrientation(Qt.Orientation.Horizontal)
            self.setSizes([list_width, self.width() - list_width])
        else:
            self.setOrientation(Qt.Orientation.Vertical)
            full_list_height = frame_extra_height + answers_view.get_height_for_rows(row_count)
            max_list_height = max(min_list_height, round(MAX_LIST_HEIGHT_FRACTION * self.height()))
            list_height = min(full_list_height, max_list_height)
            self.setSizes([list_height, self.height() - self.handleWidth() - list_height])

    def _on_splitter_moved(self) -> None:
        self._is_manually_resized = True

    def _on_panel_changed(self) -> None:
        self._is_manually_resized = False
        self.update_sizes()

    @override
    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):  # LayoutRequest: a label was rewrapped
            self.update_sizes()
        return is_handled


class AnswersCard(QWidget):
    """The headline, the answers and their explanation, with a toolbar to filter, copy and save the answers."""

    save_requested = Signal()
    contest_copy_requested = Signal()

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        jobs: PageJobQueues,
        messages: PageMessages,
        pane: QWidget,
        explanation_view: ExplanationView,
        output_factory: ContestOutputFactory,
    ) -> None:
        super().__init__(pane)
        self._document = document
        self._jobs = jobs
        self._messages = messages
        self.headline_label = WrappedLabel(bold=True, font_scale=1.1)
        self.details_label = ExpandableLabel(muted=True)
        self.warnings_label = set_properties(
            WrappedLabel(font_scale=0.95), accessibleName="Warnings", objectName="warning"
        )

        self.filter_edit = set_properties(
            QLineEdit(), placeholderText="Find a name", clearButtonEnabled=True, accessibleName="Find a name"
        )
        self.filter_edit.setFixedWidth(self.fontMetrics().averageCharWidth() * 18)
        copy_button = create_button("Copy ▾")
        copy_menu = QMenu(copy_button)
        copy_menu.addAction("As a table, with headings", self.copy_all_rows)
        self._copy_in_order_action = copy_menu.addAction(
            "In the table's own order, to paste beside it", self.copy_in_table_order
        )
        self._copy_as_text_action = copy_menu.addAction("", self.contest_copy_requested.emit)
        copy_button.setMenu(copy_menu)
        self.answers_view = AnswersView(jobs.create_queue())
        self.filter_edit.textChanged.connect(self.answers_view.filter_by_name)
        save_button = create_button(
            "Save results…", self.save_requested.emit, tooltip="A file for somebody else (Ctrl+E)"
        )
        self.include_addresses_checkbox = set_properties(
            QCheckBox("With e-mails"), toolTip="Include e-mail addresses in copied, saved and printed results"
        )
        document.replaced.connect(lambda: self.include_addresses_checkbox.setChecked(False))
        self.toolbar = create_frame(
            create_hbox(self.filter_edit, self.include_addresses_checkbox, copy_button, save_button)
        )

        self.output_view = ContestOutputView(jobs, messages, output_factory)
        self.view_tabs = create_tab_bar("Views", "Answers", "Contest output")
        self._view_stack = QStackedWidget()
        self._view_stack.addWidget(self.answers_view)
        self._view_stack.addWidget(self.output_view)
        self.view_tabs.currentChanged.connect(self._view_stack.setCurrentIndex)
        self.answers_frame = create_frame(set_stretch(create_vbox(self.view_tabs, self._view_stack, spacing=0), 1))
        self.answers_frame.setFocusProxy(self.answers_view)
        self.view_tabs.currentChanged.connect(
            lambda tab_index: self.answers_frame.setFocusProxy(self.output_view if tab_index else self.answers_view)
        )

        self.splitter = ResultSplitter(page_widget, pane, self.answers_frame, self.answers_view, explanation_view)
        summary_layout = create_vbox(self.headline_label, self.warnings_label, self.details_label, spacing=1)
        summary_layout.setContentsMargins(10, 4, 10, 4)
        self.setLayout(set_stretch(create_vbox(summary_layout, self.splitter, spacing=0), 1))

    def clear_solution(self) -> None:
        """Discard the solution, so that the next result does not inherit its selection, sort order or filter."""
        self.answers_view.solution = None

    def show_result(self, result: SolveResult) -> None:
        """Show `result`. The selection and the filter are preserved if the solution type and answer count are equal."""
        previous = self.answers_view.solution
        solution = result.solution
        explainer = result.explainer
        has_contest_output = result.question.has_contest_output
        is_same_table = type(previous) is type(solution) and previous.answer_count == solution.answer_count
        if previous and is_same_table:
            answer_index = solution.find_matching_answer(previous, self.answers_view.answer_index)
        else:
            answer_index = explainer.initial_answer_index
        if type(previous) is not type(solution):
            self.answers_view.answers_model.sort_filter_state = SortFilterState()
        if not is_same_table:
            self.filter_edit.clear()

        self.headline_label.setText(explainer.headline)
        self.warnings_label.setText("\n".join(f"⚠ {warning}" for warning in explainer.warnings))
        self.warnings_label.setVisible(bool(explainer.warnings))
        text_format_name = "contest output" if has_contest_output else "plain text"
        self._copy_as_text_action.setText(f"As {text_format_name}\tCtrl+Shift+C")
        details = [explainer.subheadline, solution.describe_settings(), *solution.notes]
        self.details_label.setText(" ".join(filter(None, details)))
        self.include_addresses_checkbox.setVisible(result.has_addresses)

        self.answers_view.wrong_mask = None
        columns = solution.build_view_columns()
        self._copy_in_order_action.setVisible(any(column.row_indices is not None for column in columns))
        self.answers_view.show_solution(solution, answer_index, insert_metadata_columns(columns, result.compact_table))
        needs_filter = solution.listed_count > MIN_VISIBLE_ANSWERS or bool(self.filter_edit.text())
        self.filter_edit.setVisible(needs_filter and not self.answers_frame.isHidden())

        self.view_tabs.setVisible(has_contest_output)
        if previous is None and result.table.row_names:  # a new table with names is not contest input
            self.view_tabs.setCurrentIndex(0)
        if has_contest_output:
            self.output_view.show_result(result)
        else:
            self.view_tabs.setCurrentIndex(0)
        self.splitter.update_sizes()

    def show_comparison(self, result: SolveResult, comparison: CaseComparison) -> None:
        """Show a program's answers beside the expected ones, and select the first wrong answer, if any."""
        wrong_mask = comparison.is_wrong
        answer_index = int(wrong_mask.argmax()) if wrong_mask.any() else self.answers_view.answer_index
        self.filter_edit.clear()
        self.view_tabs.setCurrentIndex(0)
        self.answers_view.wrong_mask = wrong_mask
        columns = [*result.solution.build_columns(), comparison.build_column()]
        self.answers_view.show_solution(result.solution, answer_index, columns)

    def focus_filter(self) -> None:
        """Switch to the list of answers, and show and focus the name filter."""
        self.view_tabs.setCurrentIndex(0)
        self.filter_edit.show()
        self.filter_edit.setFocus()
        self.filter_edit.selectAll()

    def copy_selected_rows(self) -> None:
        """Copy the selected answers, or the whole contest output if its tab is selected."""
        if self._view_stack.currentWidget() is self.output_view:
            self.contest_copy_requested.emit()
        else:
            self._copy_answers(self.answers_view.get_selected_answers())

    def copy_all_rows(self) -> None:
        """Copy the answers as sorted and filtered. Without a filter, the answers that have no row are appended."""
        if solution := self.answers_view.solution:
            unlisted_indices = np.arange(solution.listed_count, 0 if self.filter_edit.text() else solution.answer_count)
            self._copy_answers(np.concatenate([self.answers_view.answers_model.row_order, unlisted_indices]))

    def copy_in_table_order(self) -> None:
        """Copy one line for each row of the table's source, ignoring the sort order and the filter."""
        if result := self._document.current_result:
            alignment = align_with_source(result.table)
            message = (
                f"Copied {format_count(len(alignment.table_rows), 'line')}. Paste beside the first row of the original"
            )
            if alignment.inserted_count:
                message += f". It ends with the {format_count(alignment.inserted_count, 'row')} that you added"
            columns = get_aligned_columns(result.solution)
            on_copied = partial(self._messages.show_status, message)
            clipboard.copy_answers(
                self._jobs.copy_queue, columns, alignment.table_rows, alignment.header_index, on_copied
            )

    def prepare_export(self, result: SolveResult) -> SolveResult:
        """Return the result to copy, save or print: without e-mail addresses, unless the user has requested them."""
        return result if self.include_addresses_checkbox.isChecked() else result.omit_addresses()

    def _copy_answers(self, answer_indices: Array) -> None:
        """Copy a header row and one row for each of `answer_indices`."""
        if result := self._document.current_result:
            columns = insert_metadata_columns(
                result.solution.build_sheet_columns(), self.prepare_export(result).table, at_end=True
            )
            message = f"Copied {format_count(len(answer_indices), 'answer')}, with headings"
            on_copied = partial(self._messages.show_status, message)
            indices_with_header = np.insert(answer_indices, 0, 0)  # entry 0 is a placeholder for the header row
            clipboard.copy_answers(self._jobs.copy_queue, columns, indices_with_header, 0, on_copied)


class ResultPane(QFrame):
    """Keeps the question tabs, the answers and the solve status in sync with the document."""

    setting_requested = Signal(object)  # the Setting whose editor the user wants to open

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        jobs: PageJobQueues,
        messages: PageMessages,
        table_view: EditableTableView,
        statement_markdown: str,
        create_panel: Callable[[Question], ExplanationPanel],
        output_factory: ContestOutputFactory,
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.document = document
        self._table_view = table_view
        self._displayed_result: SolveResult | None = None
        self._saved_focus_widget: QWidget | None = None
        self.notifications = NotificationArea()
        self.explanation_view = ExplanationView(document, jobs, table_view, create_panel)
        self.card = AnswersCard(page_widget, document, jobs, messages, self, self.explanation_view, output_factory)
        self.question_tabs = create_tab_bar("Questions", *(question.title for question in document.problem.questions))
        self.question_tabs.currentChanged.connect(
            lambda tab_index: self.document.set_question(document.problem.questions[tab_index])
        )
        self._content_stack = QStackedWidget()
        self._content_stack.addWidget(set_properties(create_markdown_view(statement_markdown), minimumHeight=1))
        self._content_stack.addWidget(self.card)
        top_row = create_hbox(self.question_tabs, None, self.card.toolbar)
        self.card.toolbar.setContentsMargins(0, 4, 8, 0)
        self.setLayout(set_stretch(create_vbox(top_row, self.notifications, self._content_stack, spacing=0), 2))
        self.card.toolbar.hide()
        self.explanation_view.hide()
        self.explanation_view.answer_selected.connect(self.card.answers_view.select_answer)
        self.card.answers_view.answer_selected.connect(self.explanation_view.explain_answer)

        self._stale_timer = QTimer(self, singleShot=True, interval=STALE_INDICATOR_DELAY_MS)
        self._stale_timer.timeout.connect(self._update_state)
        self.document.changed.connect(self._on_document_changed)
        self.document.question_changed.connect(self._on_question_changed)
        self.document.solve_finished.connect(self._on_solve_finished)

    def hide_answer_list(self) -> None:
        """Hide the list of answers, so that the panel gets its space. The headline, Copy and Save remain."""
        self.card.answers_frame.hide()

    def show_comparison(self, result: SolveResult, comparison: CaseComparison) -> None:
        """Show a program's answers beside the expected ones, and explain the first wrong answer, if any."""
        self.card.show_comparison(result, comparison)
        self.explanation_view.explain_answer(self.card.answers_view.answer_index)

    def _on_question_changed(self) -> None:
        self.question_tabs.setCurrentIndex(self.document.problem.questions.index(self.document.question))
        self._table_view.set_highlight(None)
        self._on_document_changed()

    def _on_document_changed(self) -> None:
        problem = self.document.problem
        for tab_index, question in enumerate(problem.questions):
            title = problem.substitute_nouns(question.title, self.document.table)
            self.question_tabs.setTabText(tab_index, escape_mnemonics(title))
        self.notifications.dismiss_notification(VERDICT_KEY)
        if self.document.solve_queue.is_busy and self.document.last_result:
            self._stale_timer.start()  # the delay avoids flicker when the solve is fast
        else:
            self._update_state()

    def _on_solve_finished(self) -> None:
        result = self.document.current_result
        if result and result is not self._displayed_result:
            self._displayed_result = result
            self._content_stack.setCurrentWidget(self.card)
            self.card.show_result(result)
            self.explanation_view.show_result(result, self.card.answers_view.answer_index)
        self._update_state()

    def _update_state(self) -> None:
        """Enable the displayed result if it is current, disable it if it is stale, and hide it if it was discarded."""
        self._stale_timer.stop()
        if self._displayed_result:
            is_current = self.document.current_result is not None
            if not is_current:
                self._save_focus()
            has_last_result = self.document.last_result is not None
            self.card.setEnabled(is_current)
            self.card.toolbar.setEnabled(is_current)
            self.card.toolbar.setVisible(has_last_result)
            self.explanation_view.set_up_to_date(is_current)
            self.explanation_view.setVisible(has_last_result)
            if not has_last_result:
                self._content_stack.setCurrentIndex(0)
                self.card.clear_solution()
                self._displayed_result = None
            if is_current:
                self._restore_focus()
        self._update_solve_notification()

    def _save_focus(self) -> None:
        """Move the focus from the card to the notification area, and remember its widget.

        Qt would pass the focus from a disabled widget to the next one, which would receive keys meant for a weight.
        """
        focus_widget = self.window().focusWidget()
        if focus_widget and any(parent.isAncestorOf(focus_widget) for parent in (self.card, self.card.toolbar)):
            self._saved_focus_widget = focus_widget
            self.notifications.setFocus()

    def _restore_focus(self) -> None:
        """Undo `_save_focus`, unless the user has moved the focus since."""
        saved_widget = self._saved_focus_widget
        self._saved_focus_widget = None
        if saved_widget and self.window().focusWidget() is self.notifications:
            target_widget = saved_widget if saved_widget.isVisible() else self._table_view
            target_widget.setFocus(Qt.FocusReason.TabFocusReason)

    def _update_solve_notification(self) -> None:
        """Show the reason that there is no current result, or dismiss the notification if there is none."""
        document = self.document
        show_notification = partial(self.notifications.show_notification, SOLVE_STATE_KEY)
        if document.blocking_message:
            show_notification(Severity.WARNING, document.blocking_message)
        elif document.current_result or document.table.is_empty:
            self.notifications.dismiss_notification(SOLVE_STATE_KEY)
        elif error := document.solve_error:
            actions: list[NotificationAction] = []
            if isinstance(error, SettingError):
                request_setting = partial(self.setting_requested.emit, error.setting)
                actions.append(NotificationAction(f"{error.setting.label}…", request_setting))
            elif isinstance(error, CellError):
                actions.append(NotificationAction("Go to cell", partial(self._table_view.focus_cell, *error.cell)))
            show_notification(Severity.ERROR, error.message, actions)
        elif document.solve_queue.is_busy:
            show_notification(Severity.NOTE, "Solving…")
        else:
            message = "The table has changed since this answer." if document.last_result else "There is no answer yet."
            show_notification(Severity.WARNING, message, [NotificationAction("Solve", document.start_solve)])
