"""The page that every problem uses: a toolbar, the table card and the results, arranged in a splitter."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import override

from PySide6.QtCore import QEvent, QObject, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QScrollArea, QSplitter, QStackedWidget, QWidget

from engine.api import iter_contest_output
from engine.domain.problem import Problem, Question
from engine.domain.result import SolveResult
from engine.domain.settings import TITLE_SETTING
from engine.table.cells import Cells
from engine.table.data import COLUMNS, ROWS, TableData
from engine.utils.progress import ProgressCallback
from gui.common import clipboard, dialogs
from gui.common.grid_view import GridView
from gui.common.jobs import JobRunner
from gui.common.notifications import NotificationAction, NotificationKey, Severity
from gui.common.theme import THEME
from gui.common.widgets import (
    LayoutElement,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_tab_bar,
    create_vbox,
    escape_mnemonics,
    set_stretch,
)
from gui.document.document import Document
from gui.document.file_writer import FileWriter
from gui.document.job_queues import PageJobQueues, ResultWaiter
from gui.document.messages import ERROR_KEY, PageMessages, dismiss_by_severity
from gui.importing.controller import ImportController
from gui.importing.paste import PasteController
from gui.judge.controller import PracticeController
from gui.printing.controller import PrintController
from gui.problems import PAGE_SPECS
from gui.problems.page_spec import PuzzleSource
from gui.results.chart_actions import ChartActions
from gui.results.pane import ResultPane
from gui.results.panel import ExplanationPanel
from gui.table.commands import TableCommands
from gui.table.find_bar import FindBar
from gui.table.text_editor import ContestTextEditor
from gui.table.validation import ValidationNotifier
from gui.table.view import EditableTableView
from gui.window import help
from gui.window.export_actions import ExportActions
from gui.window.file_actions import FileActions
from gui.window.nouns_dialog import NOUNS_DIALOG_TITLE, NounsDialog
from gui.window.settings_transfer import SettingsTransferController
from gui.window.toolbar import PageToolbar

# Sizes are in line heights, so that they scale with the zoom.
MIN_SIDE_BY_SIDE_WIDTH_LINES = 66
MIN_TABLE_WIDTH_LINES = 27
MIN_TABLE_HEIGHT_LINES = 19
MIN_RESULTS_HEIGHT_LINES = 29
# A table that needs more than MAX_TABLE_FRACTION of the page scrolls within SCROLLING_TABLE_FRACTION of it.
MAX_TABLE_FRACTION = 0.42
SCROLLING_TABLE_FRACTION = 0.34
CONVERSION_KEY = NotificationKey("what another page can do with this table")


class PageSplitter(QScrollArea):
    """Places the table and the results side by side, or stacks them in a narrow window.

    The table gets the size that it needs and the results get the rest, until the user drags the handle.
    """

    def __init__(self, table_view: GridView, table_card: QWidget, results: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._table_view = table_view
        self._was_dragged = False
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        self.splitter.addWidget(table_card)
        self.splitter.addWidget(results)
        self.splitter.splitterMoved.connect(self._on_handle_dragged)
        self.setWidget(self.splitter)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._resize_timer = QTimer(self, singleShot=True, interval=0)  # fires after the table has sized its columns
        self._resize_timer.timeout.connect(self._resize_panes)
        THEME.changed.connect(self.schedule_resize)

    def schedule_resize(self) -> None:
        """Recompute the pane sizes in the next iteration of the event loop."""
        self._resize_timer.start()

    def _on_handle_dragged(self) -> None:
        self._was_dragged = True

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resize_panes()

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Update the minimum height on a layout request. QScrollArea installs this filter on its widget."""
        if event.type() == QEvent.Type.LayoutRequest:
            self._update_min_height()
        return super().eventFilter(watched, event)

    def _update_min_height(self) -> None:
        """Make the page scroll if the panes need more height. The minimum width is 1, so long text widens nothing."""
        is_stacked = self.splitter.orientation() == Qt.Orientation.Vertical
        min_height = self.fontMetrics().height() * (MIN_RESULTS_HEIGHT_LINES + MIN_TABLE_HEIGHT_LINES * is_stacked)
        self.splitter.setMinimumSize(1, max(min_height, self.splitter.minimumSizeHint().height()))

    def _resize_panes(self) -> None:
        """Select the orientation for the current width, and size the panes unless the user has dragged the handle."""
        line_height = self.fontMetrics().height()
        headers = self._table_view.headers
        is_wide = self.width() >= MIN_SIDE_BY_SIDE_WIDTH_LINES * line_height
        orientation = Qt.Orientation.Horizontal if is_wide else Qt.Orientation.Vertical
        self._was_dragged &= orientation == self.splitter.orientation()
        self.splitter.setOrientation(orientation)
        self._update_min_height()
        if self._was_dragged:
            return
        if is_wide:
            available_size = self.width()
            table_size = headers[COLUMNS].length() + headers[ROWS].sizeHint().width() + 2 * line_height
            min_table_size = MIN_TABLE_WIDTH_LINES * line_height
        else:
            available_size = max(self.height(), self.splitter.minimumHeight())
            table_size = headers[ROWS].length() + 9 * line_height
            min_table_size = MIN_TABLE_HEIGHT_LINES * line_height
        if table_size > MAX_TABLE_FRACTION * available_size:
            table_size = round(SCROLLING_TABLE_FRACTION * available_size)
        table_size = max(table_size, min_table_size)
        self.splitter.setSizes([table_size, available_size - table_size])


class TableCard(QFrame):
    """Shows the table as cells or as contest text, with its find bar and notifications."""

    def __init__(
        self,
        document: Document,
        jobs: PageJobQueues,
        messages: PageMessages,
        view: EditableTableView,
        find_bar: FindBar,
        shape_description: str,
        blank_button: QWidget | None,
        generator_buttons: list[QWidget],
    ) -> None:
        """Build the card and the placeholder that an empty table shows.

        The placeholder contains `shape_description`, the `generator_buttons`, and `blank_button` if the problem's table
        cannot be started by typing.
        """
        super().__init__()
        self.setObjectName("card")
        self._document = document
        self._view = view
        self.text_editor = ContestTextEditor(document, jobs, messages)
        self.view_tabs = create_tab_bar("Views of the table", "Table", "Text")
        self.has_custom_nouns = TITLE_SETTING in document.problem.settings
        self._size_label = create_label(muted=True)
        self._nouns_button = create_button(
            "",
            self.show_nouns_dialog,
            variant="link",
            tooltip=f"{NOUNS_DIALOG_TITLE}: say what the rows and columns are",
        )
        self._view_stack = QStackedWidget()
        self._view_stack.addWidget(view)
        self._view_stack.addWidget(self.text_editor)
        self.view_tabs.currentChanged.connect(self._on_view_tab_changed)
        self._placeholder = self._create_placeholder(shape_description, blank_button, generator_buttons)
        view.viewport().setLayout(create_vbox(self._placeholder))
        top_bar = create_frame(create_hbox(self.view_tabs, None, self._size_label, self._nouns_button, 8))
        self.setLayout(set_stretch(create_vbox(top_bar, find_bar, self._view_stack, messages, spacing=0), 2))
        top_bar.setHidden(document.problem.contest is None)
        self.setFocusProxy(view)
        self._document.changed.connect(self._on_table_changed)
        self._on_table_changed()

    def _create_placeholder(
        self, shape_description: str, blank_button: QWidget | None, generator_buttons: list[QWidget]
    ) -> QWidget:
        verbs = "Paste" if blank_button else "Type or paste"
        labels = [
            create_label(
                f"{verbs} your {self._document.problem.schema.value_noun}s here", wrap=True, font_scale=1.25, bold=True
            ),
            create_label(f"{shape_description}.\nYou can also drop a file.", muted=True, wrap=True),
        ]
        for label in labels:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        button_rows: list[LayoutElement] = [create_hbox(None, blank_button, None)] if blank_button else []
        if generator_buttons:
            button_rows += [12, create_hbox(None, *generator_buttons, None)]
        return create_frame(create_vbox(None, *labels, *button_rows, None, margin=16))

    def show_nouns_dialog(self) -> None:
        """Commit the cell being edited and open the dialog for nouns and title."""
        self._view.finish_editing()
        NounsDialog(self.window(), self._document).open()

    def show_table_view(self) -> None:
        """Switch from the text view to the cell view."""
        self.view_tabs.setCurrentIndex(0)

    def _on_view_tab_changed(self, tab_index: int) -> None:
        self._view.finish_editing()
        self._view_stack.setCurrentIndex(tab_index)
        self.setFocusProxy(self.text_editor if tab_index else self._view)
        if not self.view_tabs.hasFocus():
            self.setFocus()

    def _on_table_changed(self) -> None:
        problem = self._document.problem
        table = self._document.table
        if not table.is_empty and self._placeholder.isAncestorOf(self.focusWidget() or self):
            self._view.setFocus()
        self._placeholder.setVisible(table.is_empty)
        size_text = "" if table.is_empty else ", ".join(problem.schema.format_axis_counts(table))
        self._size_label.setText("" if self.has_custom_nouns else size_text)
        self._nouns_button.setText(escape_mnemonics(size_text))
        self._nouns_button.setVisible(self.has_custom_nouns and not table.is_empty)
        if not self._view.is_growable:
            self._view.setTabKeyNavigation(not table.is_empty)
            for header in self._view.headers:
                header.setVisible(not table.is_empty)


class ProblemPage(QWidget):
    """Creates and connects the document, controllers and widgets of one problem."""

    conversion_requested = Signal(object, object)  # the target Problem and the converted TableData

    def __init__(self, parent: QWidget, problem: Problem, preferences: QSettings, runner: JobRunner) -> None:
        super().__init__(parent)
        self.problem = problem
        self.spec = PAGE_SPECS[problem]
        self.preferences = preferences
        self.messages = PageMessages()
        self.jobs = PageJobQueues(runner, self.messages.show_error)
        self.document = Document(self, problem, self.jobs.solve_queue, self.messages.show_error)
        self.file_writer = FileWriter(self, self.document, preferences, self.jobs.save_queue, self.messages)
        self.result_waiter = ResultWaiter(self.document, self.jobs, self.messages)
        self.chart_actions = ChartActions(self, self.document, self.messages, preferences, self.file_writer)
        self.document.changed.connect(lambda: self.messages.dismiss_notification(ERROR_KEY))
        self.table_view = EditableTableView(self.document, self.spec.delegate_class, can_grow=self.spec.can_grow)
        self.commands = TableCommands(self, self.document, self.jobs, self.messages, self.table_view)
        self.find_bar = FindBar(self.commands, self.jobs.create_queue())
        self.importer = ImportController(
            self, self.document, self.jobs.import_queue, self.messages, preferences, self.table_view
        )
        self.paste_controller = PasteController(
            self.document,
            self.jobs.import_queue,
            self.messages,
            self.table_view,
            self.importer,
            paste_replaces_table=self.spec.paste_replaces_table,
        )
        self._settings_transfer = SettingsTransferController(self.document, self.jobs, self.messages)
        self.importer.table_imported.connect(self._settings_transfer.on_table_imported)
        about_markdown = self.spec.about_path.read_text("utf-8")
        self.results = ResultPane(
            self,
            self.document,
            self.jobs,
            self.messages,
            self.table_view,
            about_markdown,
            self._create_panel,
            self.create_output_writer,
        )
        if not self.spec.has_answer_list:
            self.results.hide_answer_list()
        self.messages.input_refused.connect(lambda: dismiss_by_severity(self.results.notifications, Severity.PASSED))
        self.file_actions = FileActions(
            self, self.document, self.jobs.import_queue, self.messages, preferences, self.file_writer
        )
        self.export_actions = ExportActions(
            self,
            self.document,
            self.jobs.copy_queue,
            self.messages,
            preferences,
            self.file_writer,
            self.result_waiter,
            self.results,
            self.create_output_writer,
            self.spec.create_printouts,
            self.file_actions.overwrite_document,
        )
        self.print_controller = PrintController(
            self,
            self.document,
            self.jobs,
            self.messages,
            self.result_waiter,
            self.results.explanation_view.render_figures,
            self.spec.create_printouts,
            self.results.card.prepare_export,
        )
        self.puzzle_source: PuzzleSource | None = None
        if self.spec.create_puzzle_source:
            self.puzzle_source = self.spec.create_puzzle_source(
                self, self.document, self.jobs.import_queue, self.messages, preferences
            )
        self.practice = PracticeController(
            self,
            self.document,
            self.jobs,
            self.messages,
            preferences,
            self.file_writer,
            self.result_waiter,
            self.results,
            self.importer,
        )
        self.results.explanation_view.walkthrough_view.example_requested.connect(self._load_walkthrough_example)
        self.results.card.save_requested.connect(self.save_results)
        self.results.card.contest_copy_requested.connect(self.copy_answer)

        self.table_view.edit_controller.input_adjusted.connect(self.commands.show_undo_notification)
        self.table_view.edit_controller.input_rejected.connect(self.messages.show_error)
        self._validation_notifier = ValidationNotifier(self.commands, self.messages)
        self._save_button = create_button(
            "Save", self.save_document, tooltip="Save your work, to come back to it (Ctrl+S)"
        )
        self._print_button = create_button("Print…", self.show_print_preview, tooltip="Ctrl+P")
        self.toolbar = PageToolbar(
            self.document,
            self.messages,
            self.table_view,
            [*self._create_input_buttons(), self._save_button, self._print_button],
        )
        self._print_button.setVisible(self.spec.create_printouts is not None)
        self.results.setting_requested.connect(lambda setting: self.toolbar.setting_editors[setting].focus_editor())
        blank_button = (
            self._create_blank_button("or type into a blank grid ▾", "link") if self.spec.blank_shapes else None
        )
        self.table_card = TableCard(
            self.document,
            self.jobs,
            self.messages,
            self.table_view,
            self.find_bar,
            self.spec.shape_description,
            blank_button,
            self._create_puzzle_buttons(),
        )
        self.table_card.text_editor.text_edit.replacement_requested.connect(self.paste_as_new_table)
        if blank_button:
            self.table_view.typed_in_empty_table.connect(blank_button.showMenu)
        self.table_view.reveal_requested.connect(self.table_card.show_table_view)
        self.page_splitter = PageSplitter(
            self.table_view, create_frame(set_stretch(create_vbox(self.toolbar, self.table_card), 1)), self.results
        )
        self.document.replaced.connect(self.page_splitter.schedule_resize)
        self.document.about_to_reshape.connect(self.page_splitter.schedule_resize)
        layout = create_vbox(self.page_splitter)
        layout.setContentsMargins(10, 6, 10, 0)
        self.setLayout(layout)
        self.setFocusProxy(self.table_card)
        self.document.changed.connect(self._on_table_changed)
        self.document.solve_finished.connect(self._show_solve_time)
        self._on_table_changed()

    def _create_panel(self, question: Question) -> ExplanationPanel:
        panel = self.spec.panel_factories[question](self.document, self.jobs, self.chart_actions)
        panel.input_rejected.connect(self.messages.show_error)
        return panel

    def cancel_jobs(self) -> None:
        """Cancel the page's cancellable jobs, and any action that waits for their result."""
        if self.jobs.get_cancellable_queues():
            was_saving = self.jobs.save_queue.is_busy
            self.result_waiter.cancel_pending_action()
            self.document.cancel_solve()
            self.jobs.cancel_jobs()
            unsaved_message = "Cancelled. Nothing was saved, and any earlier file is as it was"
            self.messages.show_status(unsaved_message if was_saving else "Cancelled")

    def _create_input_buttons(self) -> list[QWidget]:
        """Create the toolbar buttons that load or generate a table."""
        examples_button = create_button("Example ▾")
        menu = QMenu(examples_button)
        menu.addAction("An example with names" if self.spec.contest_sample_path else "An example", self.load_example)
        if self.spec.contest_sample_path:
            menu.addAction("The contest's sample", self.load_sample)
        examples_button.setMenu(menu)
        return [
            *self._create_puzzle_buttons(),
            create_button("Open…", self.open_file, tooltip="Ctrl+O"),
            create_button("Paste", self.paste_as_new_table, tooltip="Replace the table with what you copied"),
            examples_button,
            *([self._create_blank_button("Blank ▾")] if self.spec.blank_shapes else []),
        ]

    def _create_puzzle_buttons(self) -> list[QWidget]:
        buttons = self.puzzle_source.create_buttons() if self.puzzle_source else []
        for button in buttons:
            button.pressed.connect(self.finish_editing)
        return list(buttons)

    def _create_blank_button(self, text: str, variant: str = "") -> QPushButton:
        """Create a button with a menu of the problem's blank table shapes."""
        button = create_button(text, variant=variant)
        menu = QMenu(button)
        for name, shape in self.spec.blank_shapes.items():
            menu.addAction(name, partial(self.create_blank_table, shape))
        button.setMenu(menu)
        return button

    def create_blank_table(self, shape: tuple[int, int]) -> None:
        """Replace the table with a blank one of `shape` (rows, columns)."""
        self.finish_editing()
        self.document.load_table("Blank table", TableData(Cells.create_blank(*shape)))
        self.table_view.setFocus()

    def finish_editing(self) -> None:
        """Commit pending input in every editor. Buttons and shortcuts take no focus, so they do not commit it."""
        self.table_view.finish_editing()
        self.table_card.text_editor.finish_editing()
        self.toolbar.finish_editing()
        if self.results.explanation_view.panel:
            self.results.explanation_view.panel.finish_editing()

    def open_file(self) -> None:
        """Ask for a file and import it on this page."""
        if path := dialogs.ask_open_path(self, self.preferences, "Open a table"):
            self.importer.open_file(path)

    def paste_at_cursor(self) -> None:
        """Paste the clipboard at the table's selection."""
        self.finish_editing()
        self.paste_controller.paste_at_selection(clipboard.read_content())

    def paste_as_new_table(self) -> None:
        """Replace the table with the clipboard's content."""
        self.finish_editing()
        self.paste_controller.paste_content(clipboard.read_content(), replace_table=True)

    def load_example(self) -> None:
        """Replace the table with the problem's bundled example."""
        self.importer.open_file(str(self.spec.example_path), track_file=False, undo_text="Load example")

    def load_sample(self) -> None:
        """Replace the table with the contest's sample input."""
        self.importer.open_file(str(self.spec.contest_sample_path), track_file=False, undo_text="Load sample")

    def _load_walkthrough_example(self) -> None:
        self.importer.open_file(str(self.spec.walkthrough_example_path), track_file=False, undo_text="Load example")

    def show_about(self) -> None:
        """Show the description of the problem in a dialog."""
        help.show_topic(self, self.problem.title, self.spec.about_path)

    def solve_table(self) -> None:
        """Commit pending input and start solving, or go to the next invalid cell if there is one."""
        self.finish_editing()
        if self.document.invalid_cell_count:
            self.commands.go_to_next_invalid_cell()
        elif not self.document.solve_queue.is_busy:
            self.document.start_solve()

    def create_output_writer(self, result: SolveResult) -> Callable[[ProgressCallback], Iterable[bytes]]:
        """Return a function that generates the contest output of `result`, to be called in a worker thread."""
        return partial(iter_contest_output, result, self.importer.last_import)

    def save_document(self) -> None:
        """Commit pending input and save the document."""
        self.finish_editing()
        self.file_actions.save_document()

    def save_results(self) -> None:
        """Commit pending input and export the results."""
        self.finish_editing()
        self.export_actions.save_results()

    def show_print_preview(self) -> None:
        """Commit pending input and open the print preview."""
        self.finish_editing()
        self.print_controller.show_preview()

    def copy_answer(self) -> None:
        """Commit pending input and copy the answer to the clipboard."""
        self.finish_editing()
        self.export_actions.copy_answer()

    def switch_pane(self) -> None:
        """Move the keyboard focus between the table and the results."""
        if not self.table_card.hasFocus():
            self.table_card.setFocus()
        elif self.document.current_result:
            target = self.results.card.answers_frame if self.spec.has_answer_list else self.results.explanation_view
            target.setFocus()
        else:
            self.results.question_tabs.setFocus()

    def _on_table_changed(self) -> None:
        for button in (self._save_button, self._print_button):
            button.setEnabled(not self.document.table.is_empty)
        self.messages.show_status("")
        self._suggest_conversions()

    def _suggest_conversions(self) -> None:
        """Show a notification if another problem's page can convert this table."""
        self.messages.dismiss_notification(CONVERSION_KEY)
        for target_problem, spec in PAGE_SPECS.items():
            if suggestion := spec.suggest_conversion(self.problem, self.document.table):
                actions = [
                    NotificationAction(text, partial(self.conversion_requested.emit, target_problem, table))
                    for text, table in suggestion.tables.items()
                ]
                self.messages.show_notification(CONVERSION_KEY, Severity.NOTE, suggestion.reason, actions)

    def _show_solve_time(self) -> None:
        if self.document.current_result and ERROR_KEY not in self.messages.active_notifications:
            seconds = self.document.solve_seconds
            self.messages.show_status(
                f"Solved in {seconds:.1f} s" if seconds >= 1 else f"Solved in {max(1, round(seconds * 1000))} ms"
            )
