"""The main window, with its status bar and its menu of recoverable tables."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar, override

from PySide6.QtCore import QByteArray, QDateTime, QLocale, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QProgressBar, QSizePolicy, QStatusBar

from engine.problems import PROBLEMS
from engine.utils.text import format_count, truncate_text
from gui.autosave import storage
from gui.autosave.manager import AutosaveManager, PageAutosaver
from gui.autosave.storage import RecoveryEntry
from gui.common import dialogs
from gui.common.clipboard import parse_mime_data
from gui.common.jobs import Job, JobRunner
from gui.common.notifications import NotificationAction, NotificationKey, Severity
from gui.common.theme import THEME, ZOOM_LEVELS
from gui.common.widgets import create_button, create_frame, create_hbox, create_label, escape_mnemonics, set_properties
from gui.document import file_state
from gui.document.document import DocumentState
from gui.document.file_watcher import FileWatcher
from gui.importing import profile_store
from gui.window import help
from gui.window.menus import MenuController, WindowCommands
from gui.window.page_tabs import PageTabs
from gui.window.problem_page import ProblemPage

MAX_ENTRIES_PER_MENU = 20
BYTES_PER_MEGABYTE = 1_000_000
ORPHANED_TABLES_KEY = NotificationKey("orphaned tables of another window")


class JobStatusBar(QStatusBar):
    """Shows the latest status message, and the progress of the current page's job."""

    def __init__(self, get_current_job: Callable[[], Job | None], cancel_jobs: Callable[[], None]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._get_current_job = get_current_job
        self.message_label = create_label(muted=True)
        self._job_label = create_label(muted=True)
        self.message_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.progress_bar = set_properties(QProgressBar(), maximum=1000, textVisible=False, accessibleName="Progress")
        self.progress_bar.setFixedSize(180, 10)
        self.cancel_button = create_button("Cancel", cancel_jobs, variant="link", tooltip="Esc")
        self._progress_frame = create_frame(create_hbox(self._job_label, self.progress_bar, self.cancel_button))
        self.setContentsMargins(10, 0, 10, 0)
        self.addWidget(self.message_label, 1)
        self.addPermanentWidget(self._progress_frame)
        self.setFixedHeight(self.cancel_button.sizeHint().height() + 8)
        self._progress_frame.hide()
        self._timer = QTimer(self, interval=120)  # Shorter jobs show no progress bar, to avoid flicker.
        self._timer.timeout.connect(self._show_progress)

    def update_job_state(self) -> None:
        """Start polling the progress if a job is running; otherwise hide the progress bar."""
        if self._get_current_job() is None:
            self._timer.stop()
            self._progress_frame.hide()
        elif not self._timer.isActive():
            self._timer.start()

    def _show_progress(self) -> None:
        if job := self._get_current_job():
            self._job_label.setText(f"{job.label}…")
            self.progress_bar.setValue(int(1000 * job.progress_fraction))
            self._progress_frame.show()
        else:  # A job whose callback opens a dialog signals its end only after the dialog closes.
            self.update_job_state()


class RecoveryMenu(QMenu):
    """Lists the tables in the recovery store, and restores or deletes them."""

    def __init__(self, pages: PageTabs, autosave: AutosaveManager) -> None:
        super().__init__("Recover &unsaved work", pages)
        self._pages = pages
        self._autosave = autosave
        self.aboutToShow.connect(self._rebuild_menu)

    def _rebuild_menu(self) -> None:
        """Rebuild the menu from the recovery store. Entries beyond MAX_ENTRIES_PER_MENU go in nested submenus."""
        for submenu in self.findChildren(QMenu):
            submenu.deleteLater()
        self.clear()
        entries = [entry for entry in self._autosave.recovery_store.list_entries() if entry.problem_key in PROBLEMS]
        if not entries:
            self.addAction("Nothing has been put aside").setEnabled(False)
            return
        menu: QMenu = self
        for index, entry in enumerate(entries):
            if index and not index % MAX_ENTRIES_PER_MENU:
                menu = menu.addMenu("Older")
            menu.addAction(escape_mnemonics(_format_recovery_entry(entry)), partial(self._recover_entry, entry))
        self.addSeparator()
        megabytes = math.ceil(sum(entry.nbytes for entry in entries) / BYTES_PER_MEGABYTE)
        self.addAction(f"Delete them all ({megabytes:,} MB)…", partial(self._delete_all_entries, len(entries)))

    def _recover_entry(self, entry: RecoveryEntry) -> None:
        """Load `entry` on its problem's page, as an undoable edit."""
        page = self._pages.switch_to_page(entry.problem_key)
        page.finish_editing()

        def apply_state(state: DocumentState) -> None:
            page.document.apply_edit("Recover unsaved work", state)

        page.jobs.import_queue.cancel_and_enqueue("Reading", lambda _: entry.load_state(page.problem), apply_state)

    def _delete_all_entries(self, entry_count: int) -> None:
        question = f"Delete {format_count(entry_count, 'unsaved table')} for good? The tables on your pages stay."
        if dialogs.ask_confirmation(self._pages, question, "Delete"):
            self._autosave.clear_recovery_store()


def _format_recovery_entry(entry: RecoveryEntry) -> str:
    row_count, column_count = entry.shape
    time_text = QLocale().toString(QDateTime.fromSecsSinceEpoch(int(entry.modified_time)), "d MMM yyyy, HH:mm")
    title = PROBLEMS[entry.problem_key].title
    return f"{title}: {truncate_text(entry.name, 60)} ({row_count:,} × {column_count:,}), {time_text}"


class MainWindow(QMainWindow):
    """The top-level window. It connects the pages to the menus, status bar, autosave and file watcher."""

    _additional_windows: ClassVar[list[MainWindow]] = []  # prevents garbage collection of additional windows

    def __init__(self, data_directory: Path) -> None:
        super().__init__()
        self.data_directory = data_directory
        self.preferences = QSettings(str(data_directory / storage.SETTINGS_FILE_NAME), QSettings.Format.IniFormat, self)
        THEME.set_scheme(str(self.preferences.value("scheme", "system")))
        THEME.set_zoom(next((zoom for zoom in ZOOM_LEVELS if str(zoom) == self.preferences.value("zoom")), 1.0))
        self.setAcceptDrops(True)
        self.runner = JobRunner(self)
        self.pages = PageTabs(self, self.preferences, self.runner)
        self.status_bar = JobStatusBar(
            lambda: self.get_current_page().jobs.get_current_job(), lambda: self.get_current_page().cancel_jobs()
        )
        self.setCentralWidget(self.pages)
        self.setStatusBar(self.status_bar)
        show_data_directory = partial(help.show_data_directory, self, data_directory)
        self.autosave = AutosaveManager(self, data_directory, self.runner)
        self.file_watcher = FileWatcher(self, self.runner, self._show_watcher_error)
        self.recovery_menu = RecoveryMenu(self.pages, self.autosave)
        commands = WindowCommands(self.open_new_window, self.clear_stored_data, show_data_directory, self.recovery_menu)
        self.menus = MenuController(self, self.pages, commands)
        self.pages.page_created.connect(self._attach_page)

        self.resize(
            self.screen().availableSize().boundedTo(self.size().scaled(1280, 720, Qt.AspectRatioMode.IgnoreAspectRatio))
        )
        if isinstance(geometry := self.preferences.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if self.autosave.has_tables():
            self.pages.switch_to_page(str(self.preferences.value("page", "")))
        self._on_tab_changed()
        self.pages.currentChanged.connect(self._on_tab_changed)
        if storage.has_orphaned_tables(data_directory):
            text = "You also had tables in a second window."
            self.pages.messages.show_notification(
                ORPHANED_TABLES_KEY, Severity.NOTE, text, [NotificationAction("Open them", self.open_new_window)]
            )

    def get_current_page(self) -> ProblemPage:
        """Return the visible page or, on the start screen, the page that was visible last."""
        return self.pages.get_current_page()

    def _attach_page(self, page: ProblemPage) -> None:
        """Connect a newly created `page` to the window's services."""
        page.messages.status_changed.connect(partial(self._show_page_status, page))
        for signal in (
            page.jobs.busy_changed,
            page.document.changed,
            page.document.question_changed,
            page.document.file_state_changed,
        ):
            signal.connect(self._update_controls)
        self.menus.attach_page(page)
        self.autosave.attach_page(page.document, page.messages)
        self.file_watcher.attach_page(page.document, page.jobs.save_queue)

    def _show_watcher_error(self, error: BaseException) -> None:
        next(iter(self.pages.pages_by_key.values())).messages.show_error(error)

    def _on_tab_changed(self) -> None:
        self.status_bar.message_label.clear()
        self.preferences.setValue("page", self.get_current_page().problem.key)
        if not self.pages.tabBar().hasFocus():
            visible_tab = self.pages.start_screen if self.pages.is_on_start_screen else self.get_current_page()
            visible_tab.setFocus()
        self._update_controls()

    def _update_controls(self) -> None:
        self.status_bar.update_job_state()
        self.menus.update_actions()
        self._update_title()

    def _update_title(self) -> None:
        document = self.get_current_page().document
        name = ""
        if not document.table.is_empty and not self.pages.is_on_start_screen:
            name = document.table.source_name or "Untitled"
        # Qt replaces [*] with the modification marker; a doubled [*] is the literal text.
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] - Gridproof" if name else "[*]Gridproof")
        self.setWindowModified(bool(name) and document.has_unsaved_changes)

    def _show_page_status(self, page: ProblemPage, text: str) -> None:
        if page is self.get_current_page():
            self.status_bar.message_label.setText(text)

    def open_new_window(self) -> None:
        """Open another window, which restores the tables of an unlocked session directory if there is one."""
        for messages in (
            self.pages.start_screen.messages,
            *(page.messages for page in self.pages.pages_by_key.values()),
        ):
            messages.dismiss_notification(ORPHANED_TABLES_KEY)
        self._additional_windows.append(MainWindow(self.data_directory))
        self._additional_windows[-1].show()

    def clear_stored_data(self) -> None:
        """Ask for confirmation, then delete the autosaved tables, import profiles, file history and log."""
        question = (
            "Empty every page, and delete all unsaved work, the remembered layouts, the list of recent files "
            "and the log? Files that you saved yourself stay. This cannot be undone."
        )
        if dialogs.ask_confirmation(self, question, "Clear"):
            self.autosave.clear_all_data()
            for key in ("recent", "folder", "program", file_state.KNOWN_FILES_KEY, profile_store.PROFILES_KEY):
                self.preferences.remove(key)
            self.status_bar.message_label.setText("Cleared the kept data")

    @override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the user's original
            event.accept()

    @override
    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.pages.paste_as_new_table(parse_mime_data(event.mimeData()))

    def _confirm_close(self) -> bool:
        """Wait for pending saves and autosaves, and return whether to close. Ask the user if any of them failed."""
        for key, page in self.pages.pages_by_key.items():
            if error := page.jobs.save_queue.wait_for_jobs():
                self.pages.switch_to_page(key)
                if not dialogs.ask_confirmation(self, str(error), "Quit anyway"):
                    return False
        return all(self._confirm_data_loss(autosaver) for autosaver in self.autosave.flush_changes())

    def _confirm_data_loss(self, autosaver: PageAutosaver) -> bool:
        """Ask about work that `autosaver` could not store. Return True if the user saves or discards it."""
        page = self.pages.switch_to_page(autosaver.problem.key)
        loss_text = f"under {page.problem.title} will be lost, because Gridproof cannot keep it for next time."
        if autosaver.has_unsaved_backups:
            question = (
                f"An unsaved table that you replaced {loss_text} Undo brings it back to be saved. "
                f"{autosaver.last_error}"
            )
            if not dialogs.ask_confirmation(self, question, "Quit anyway"):
                return False
        if not autosaver.is_table_at_risk:
            return True
        choice_index = dialogs.ask_choice(
            self, f"Your work {loss_text} {autosaver.last_error}", ["Save my work…", "Quit anyway"]
        )
        if choice_index == 0:
            page.file_actions.save_document_as()
            page.jobs.save_queue.wait_for_jobs()
        return choice_index == 1 or not page.document.has_unsaved_changes

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        for page in self.pages.pages_by_key.values():
            page.finish_editing()
        if not self._confirm_close():
            event.ignore()
            return
        for page in self.pages.pages_by_key.values():
            page.jobs.shut_down()
        self.autosave.shut_down()
        self.file_watcher.queue.shut_down()
        self.runner.pool.waitForDone()
        self.preferences.setValue("geometry", self.saveGeometry())
        self.preferences.sync()
        super().closeEvent(event)
