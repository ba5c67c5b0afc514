"""Reporting of startup failures. This module must not use Qt, which may be the cause of the failure."""

import contextlib
import ctypes
import os
import shutil
import subprocess
import sys
import time
import traceback
from pathlib import Path

from engine.utils.runtime import get_user_environment

LOG_FILE_NAME = "gridproof.log"
EXIT_STATUS = 2


def get_data_directory() -> Path:
    """Return the directory that Qt calls AppLocalDataLocation."""
    platform_locations = {"win32": ("LOCALAPPDATA", "AppData/Local"), "darwin": ("", "Library/Application Support")}
    variable_name, default_path = platform_locations.get(sys.platform, ("XDG_DATA_HOME", ".local/share"))
    return Path(os.environ.get(variable_name) or os.path.expanduser(f"~/{default_path}"), "Gridproof")


def report_exception(error: Exception, self_test_directory: str | None = None) -> int:
    """Report `error` as the reason why the application cannot start, and return the exit status."""
    cause = "a library that it needs is missing or damaged" if isinstance(error, ImportError) else "of an error"
    message = f"Gridproof cannot start, because {cause}. Installing it again may help.\n\n{error}"
    report_failure(message, "".join(traceback.format_exception(error)), self_test_directory)
    return EXIT_STATUS


def report_failure(message: str, details: str, self_test_directory: str | None = None) -> None:
    """Write `message` and `details` to the log, and print `message` to stderr.

    If stderr is not a terminal, also show a native dialog. A self-test is unattended, so it shows no dialog, and it
    logs to `self_test_directory`.
    """
    log_path = Path(self_test_directory or get_data_directory(), LOG_FILE_NAME)
    with contextlib.suppress(OSError):
        log_path.parent.mkdir(parents=True, exist_ok=True)
        log_path.write_text(
            f"{time.strftime('%Y-%m-%d %H:%M:%S')} {message}\n\n{details}\n", "utf-8", "backslashreplace"
        )
        message += f"\n\nThe details are in {log_path}"
    if sys.stderr:  # None in a windowed program on Windows
        print(message, file=sys.stderr, flush=True)
    if not self_test_directory and not (sys.stderr and sys.stderr.isatty()):
        _show_native_dialog(message)


def _show_native_dialog(message: str) -> None:
    """Show `message` with the Windows API, or with the first dialog program that is installed."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, "Gridproof", 0x10)  # MB_ICONERROR
        return
    script = 'on run texts\ndisplay alert "Gridproof" message (item 1 of texts) as critical\nend run'
    for command in (
        ["osascript", "-e", script, message],
        ["zenity", "--error", "--no-markup", "--title=Gridproof", f"--text={message}"],
        ["kdialog", "--title", "Gridproof", "--error", message],
        ["xmessage", "-center", message],
    ):
        if shutil.which(command[0]):
            subprocess.run(command, env=get_user_environment(), stderr=subprocess.DEVNULL)
            return
