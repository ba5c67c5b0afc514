"""The window's tabs, which route each opened or pasted input to its problem's page."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, override

from PySide6.QtCore import QSettings, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from engine.detection import DetectionResult, detect_problem
from engine.domain.problem import Problem
from engine.importing import ImportOptions, Source
from engine.importing.profiles import match_profile
from engine.problems import PROBLEMS
from engine.table.data import TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_list
from gui.common import clipboard, dialogs
from gui.common.clipboard import ClipboardInput
from gui.common.jobs import JobRunner
from gui.common.notifications import NotificationAction, Severity
from gui.common.widgets import create_button, create_frame, create_hbox, create_label, create_vbox
from gui.document.messages import ERROR_KEY, InputAction, PageMessages
from gui.importing.controller import IMPORT_SUGGESTION_KEY, PASTE_UNDO_TEXT
from gui.importing.paste import EMPTY_CLIPBOARD_MESSAGE, get_paste_options
from gui.importing.profile_store import ImportProfileStore
from gui.window.problem_page import ProblemPage
from gui.window.start_screen import StartScreen, add_recent_file


class _RoutedImport(NamedTuple):
    """An import whose page was selected automatically, with the message to show there once it finishes."""

    source: Source
    options: ImportOptions
    message: str


class PageTabs(QTabWidget):
    """Creates each problem's page on first use, and routes input to the page of the detected problem."""

    page_created = Signal(object)  # the new ProblemPage

    def __init__(self, parent: QWidget, preferences: QSettings, runner: JobRunner) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self._runner = runner
        self.pages_by_key: dict[str, ProblemPage] = {}
        self.setAccessibleName("Problems")
        self.tabBar().setDrawBase(False)
        self.start_screen = StartScreen(lambda: self.paste_as_new_table(clipboard.read_content()), self.open_file)
        self.start_screen.page_requested.connect(
            lambda problem: self.switch_to_page(problem.key).file_actions.create_empty_table()
        )
        self.start_screen.example_requested.connect(lambda problem: self.switch_to_page(problem.key).load_example())
        self.addTab(self.start_screen, "Start")
        self._tabs = {problem: create_frame(create_vbox()) for problem in PROBLEMS.values()}
        for problem, tab in self._tabs.items():
            self.addTab(tab, problem.title)
        self._last_problem = next(iter(self._tabs))
        self._routed_import: _RoutedImport | None = None
        self.question_label = create_label(bold=True)
        self._about_button = create_button(
            "About this problem", lambda: self.get_current_page().show_about(), variant="link"
        )
        self.setCornerWidget(create_frame(create_hbox(self.question_label, self._about_button, 6)))
        self.currentChanged.connect(self._update_corner_widget)

    @property
    def is_on_start_screen(self) -> bool:
        return self.currentWidget() is self.start_screen

    @property
    def messages(self) -> PageMessages:
        """The messages of the visible tab."""
        return self.start_screen.messages if self.is_on_start_screen else self.get_current_page().messages

    def get_current_page(self) -> ProblemPage:
        """Return the visible page, creating it if necessary. On the start screen, return the page last visible."""
        self._last_problem = next(
            (problem for problem, tab in self._tabs.items() if tab is self.currentWidget()), self._last_problem
        )
        if self._last_problem.key not in self.pages_by_key:
            self._create_page(self._last_problem)
        return self.pages_by_key[self._last_problem.key]

    def _create_page(self, problem: Problem) -> None:
        tab = self._tabs[problem]
        page = ProblemPage(tab, problem, self.preferences, self._runner)
        self.pages_by_key[problem.key] = page
        if layout := tab.layout():
            layout.addWidget(page)
        page.show()
        page.importer.redirect_requested.connect(self._route_source)
        page.importer.problem_selected.connect(partial(self._import_on_page, force_preview=True))
        page.importer.table_imported.connect(partial(self._on_table_imported, page))
        page.conversion_requested.connect(self._load_converted_table)
        page.document.question_changed.connect(self._update_corner_widget)
        page.document.changed.connect(self._update_corner_widget)
        for signal in (page.importer.file_opened, page.file_actions.file_saved):
            signal.connect(partial(add_recent_file, self.preferences, problem.key))
        self.page_created.emit(page)

    def switch_to_page(self, key: str) -> ProblemPage:
        """Show, focus and return the page of the problem `key`. An unknown key selects the page last visible."""
        self.setCurrentWidget(self._tabs[PROBLEMS.get(key, self._last_problem)])
        self.get_current_page().setFocus()
        return self.get_current_page()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._update_corner_widget()

    def _update_corner_widget(self) -> None:
        """Show the About button and the current question beside the tabs, each only if it fits."""
        available_width = 0 if self.is_on_start_screen else self.width() - self.tabBar().sizeHint().width()
        self.question_label.setText("" if self.is_on_start_screen else self.get_current_page().document.question_text)
        for widget in (self._about_button, self.question_label):
            available_width -= widget.sizeHint().width() + self.fontMetrics().height()
            widget.setVisible(available_width > 0)

    def _load_converted_table(self, problem: Problem, table: TableData) -> None:
        self.switch_to_page(problem.key).document.load_table("Move table here", table)

    def open_file(self) -> None:
        """Ask for a file and open it on the current page or, from the start screen, on the detected page."""
        if not self.is_on_start_screen:
            self.get_current_page().open_file()
        elif path := dialogs.ask_open_path(self, self.preferences, "Open a table"):
            self.open_with_detection(path)

    def open_on_page(self, key: str, path: str) -> None:
        """Open `path` on the page of the problem `key`, without problem detection."""
        self.switch_to_page(key).importer.open_file(path, skip_detection=True)

    def open_with_detection(self, path: str) -> None:
        """Open `path` on the page of the problem that its content matches."""
        self._detect_and_route(InputAction.OPEN, lambda: Source.from_file(path), ImportOptions())

    def paste_as_new_table(self, content: ClipboardInput) -> None:
        """Replace the current page's table with `content`. On the start screen, detect the page first."""
        if not self.is_on_start_screen:
            self.get_current_page().paste_controller.paste_content(content, replace_table=True)
        elif content.file_paths:
            self.open_with_detection(content.file_paths[0])
        elif content.text:
            self._detect_and_route(InputAction.PASTE, lambda: Source(content.text), get_paste_options(content))
        else:
            error = InputError(EMPTY_CLIPBOARD_MESSAGE, code="empty-clipboard")
            self.start_screen.messages.report_refusal(InputAction.PASTE, error)

    def _detect_and_route(self, action: InputAction, load_source: Callable[[], Source], options: ImportOptions) -> None:
        """Load the source and detect its problem in the background, then route it. A matching import profile wins."""
        messages = self.messages
        profiles = ImportProfileStore(self.preferences).load_profiles()

        def load_and_detect(progress: ProgressCallback) -> tuple[Source, DetectionResult]:
            source = load_source()
            for profile in profiles:
                if (problem := PROBLEMS.get(profile.problem)) and match_profile(
                    problem, source, options, profile, progress
                ):
                    return source, DetectionResult([problem])
            return source, detect_problem(source, progress)

        def on_detected(outcome: tuple[Source, DetectionResult]) -> None:
            source, detection = outcome
            if detection.error:
                show_preview = partial(self._import_on_page, source=source, options=options, force_preview=True)
                actions = [
                    NotificationAction(f"Mark it under {problem.title}", partial(show_preview, problem))
                    for problem in self._tabs
                ]
                messages.report_refusal(action, detection.error, actions)
            else:
                self._route_source(detection.problems or list(self._tabs), source, options)

        messages.dismiss_notification(ERROR_KEY)
        self.get_current_page().jobs.import_queue.cancel_and_enqueue(
            "Reading", load_and_detect, on_detected, partial(messages.report_refusal, action)
        )

    def _ask_problem(self, problems: list[Problem]) -> Problem | None:
        """Ask the user to select any problem, listing `problems` first. Return None if the dialog is canceled."""
        value_nouns = format_list([f"{problem.schema.value_noun}s" for problem in problems], conjunction="or")
        ordered_problems = [*problems, *(problem for problem in self._tabs if problem not in problems)]
        choices = [f"{problem.schema.value_noun.capitalize()}s: {problem.title}" for problem in ordered_problems]
        choice_index = dialogs.ask_choice(self, f"Are these {value_nouns}?", choices)
        return None if choice_index is None else ordered_problems[choice_index]

    def _route_source(self, problems: list[Problem], source: Source, options: ImportOptions) -> None:
        """Import `source` on the page of the only candidate in `problems`, or ask the user if there are several."""
        if len(problems) == 1:
            (problem,) = problems
            message = f"{problem.schema.value_noun.capitalize()}s go under {problem.title}."
            self._routed_import = _RoutedImport(source, options, message)
            self._import_on_page(problem, source, options)
        elif selected_problem := self._ask_problem(problems):
            self._import_on_page(selected_problem, source, options)

    def _import_on_page(
        self, problem: Problem, source: Source, options: ImportOptions, *, force_preview: bool = False
    ) -> None:
        self.start_screen.messages.dismiss_notification(ERROR_KEY)
        undo_text = "Open" if source.name else PASTE_UNDO_TEXT
        self.switch_to_page(problem.key).importer.import_source(
            undo_text, lambda: source, options, source.path, force_preview=force_preview, skip_detection=True
        )

    def _on_table_imported(self, page: ProblemPage, source: Source) -> None:
        """Show which page was selected automatically, with a Move button. A document stores its page, so skip it."""
        routed_import = self._routed_import
        self._routed_import = None
        if routed_import and routed_import.source is source and not page.document.file.question:
            page.messages.show_notification(
                IMPORT_SUGGESTION_KEY,
                Severity.NOTE,
                routed_import.message,
                [NotificationAction("Move…", partial(self._move_import, page, source, routed_import.options))],
            )

    def _move_import(self, page: ProblemPage, source: Source, options: ImportOptions) -> None:
        """Ask for another page, undo the import on `page`, and import `source` there."""
        if selected_problem := self._ask_problem([problem for problem in self._tabs if problem is not page.problem]):
            page.document.history.undo()
            self._import_on_page(selected_problem, source, options)
