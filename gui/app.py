"""Creation of the QApplication and process-wide setup: logging, exception hook and signal handlers."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import override

from PySide6.QtCore import QEvent, QObject, QStandardPaths, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

import resources
from engine.utils.version import VERSION
from gui.common import jobs, startup_error, theme
from gui.window.main_window import MainWindow

NO_DISPLAY_MESSAGE = (
    "Gridproof cannot open its window, because it found no display.\n"
    "Start it from a desktop session, or use the command line: gridproof solve --help"
)
NO_PLUGIN_MESSAGE = "Gridproof cannot start, because a part of Qt is missing or damaged. Installing it again may help."


class FileOpenEventFilter(QObject):
    """Opens the file of a QFileOpenEvent, which macOS sends in place of a command-line argument."""

    def __init__(self, application: QApplication, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        application.installEventFilter(self)

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._window.pages.open_with_detection(event.file())
            return True
        return False


def create_application(self_test_directory: str | None = None) -> QApplication:
    """Create and configure the QApplication. If Qt cannot initialize, report the cause and exit the process."""
    qt_messages: list[str] = []

    def handle_qt_message(message_type: QtMsgType, context: object, text: str) -> None:
        if message_type == QtMsgType.QtFatalMsg:  # Qt would abort next, and cite libxcb-cursor whatever the cause.
            always_has_display = sys.platform in ("win32", "darwin")
            has_display = always_has_display or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
            message = NO_PLUGIN_MESSAGE if always_has_display else NO_DISPLAY_MESSAGE
            if has_display and qt_messages:
                message += f"\nQt says: {qt_messages[0]}"
            startup_error.report_failure(message, "\n".join([*qt_messages, text]), self_test_directory)
            os._exit(startup_error.EXIT_STATUS)
        qt_messages.append(text)

    qInstallMessageHandler(handle_qt_message)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    configure_application(application)
    return application


def configure_application(application: QApplication) -> None:
    """Set the application's name, version, icon and theme, and configure the interpreter for background jobs."""
    application.setApplicationName("Gridproof")
    application.setApplicationVersion(VERSION)
    application.setDesktopFileName("gridproof")
    application.setWindowIcon(QIcon(str(resources.ICON_PATH)))
    jobs.configure_interpreter(application)
    theme.install_theme(application)


def run_application(path: str | None, self_test_directory: str | None = None) -> int:
    """Show the main window, open `path` if any, run the event loop and return the exit status.

    With `self_test_directory`, run the self-test instead, and use that directory as the data directory.
    """
    application = create_application(self_test_directory)
    data_directory = Path(
        self_test_directory or QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    )
    # The file is opened lazily, so only a run that logs an error overwrites the previous log.
    log_handler = logging.FileHandler(data_directory / startup_error.LOG_FILE_NAME, "w", "utf-8", delay=True)
    logging.basicConfig(handlers=[log_handler], format="%(asctime)s %(message)s")
    window = MainWindow(data_directory)
    sys.excepthook = lambda error_type, error, traceback: window.get_current_page().messages.show_error(error)
    quit_signals = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    for signal_number in quit_signals:
        if signal.getsignal(signal_number) != signal.SIG_IGN:  # An ignored signal stays ignored, as under nohup.
            signal.signal(signal_number, lambda *_: application.closeAllWindows())
    window.show()
    if self_test_directory:
        from gui.self_test import run_self_test  # deferred because it imports pyqtgraph

        return run_self_test(window, data_directory)
    if sys.platform == "darwin":
        FileOpenEventFilter(application, window)
    if path:
        window.pages.open_with_detection(path)
    return application.exec()
