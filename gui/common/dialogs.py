"""Modal file dialogs and confirmation dialogs."""

import os
from collections.abc import Sequence

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.export import has_known_extension
from gui.common.widgets import escape_mnemonics

TABLE_FILE_FILTERS = "Tables (*.csv *.tsv *.txt *.in *.xlsx *.xlsm *.xlsb *.xls *.ods *.md *.asc *.data);;All files (*)"


def _get_last_directory(settings: QSettings) -> str:
    """Return the last used directory if it exists, else the documents directory, else the home directory."""
    last_directory = str(settings.value("folder", ""))
    documents_directory = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return next(filter(os.path.isdir, (last_directory, documents_directory)), os.path.expanduser("~"))


def _exec_for_paths(dialog: QFileDialog, settings: QSettings) -> list[str]:
    """Run `dialog`, store the selected directory in `settings` and return the paths ([] if cancelled)."""
    paths = [os.path.normpath(path) for path in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        settings.setValue("folder", os.path.dirname(paths[0]))
    return paths


def _exec_for_path(dialog: QFileDialog, settings: QSettings) -> str:
    return next(iter(_exec_for_paths(dialog, settings)), "")


def ask_open_paths(parent: QWidget, settings: QSettings, title: str, filters: str) -> list[str]:
    """Ask for existing files and return their paths, or [] if cancelled."""
    dialog = QFileDialog(parent, title, _get_last_directory(settings), filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return _exec_for_paths(dialog, settings)


def ask_directory(parent: QWidget, settings: QSettings, title: str) -> str:
    """Ask for a directory and return its path, or "" if cancelled."""
    dialog = QFileDialog(parent, title, _get_last_directory(settings))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _exec_for_path(dialog, settings)


def ask_open_path(parent: QWidget, settings: QSettings, title: str, filters: str = TABLE_FILE_FILTERS) -> str:
    """Ask for an existing file and return its path, or "" if cancelled."""
    dialog = QFileDialog(parent, title, _get_last_directory(settings), filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _exec_for_path(dialog, settings)


def ask_save_path(
    parent: QWidget, settings: QSettings, title: str, stem: str, formats: dict[str, str], default_extension: str = ""
) -> str:
    """Ask for a path to save to and return it, or "" if cancelled.

    The extension of the typed name decides the format; the selected filter supplies a missing extension.

    Args:
        title: The dialog title, which is also the key of the last used extension in `settings`.
        stem: The suggested file name, without an extension.
        formats: The description of each offered extension.
        default_extension: The extension to preselect. If empty, the last used one is preselected.
    """
    extensions = {f"{description} (*.{extension})": extension for extension, description in formats.items()}
    preferred_extension = default_extension or settings.value(title)
    matching_filters = (name_filter for name_filter in extensions if extensions[name_filter] == preferred_extension)
    initial_filter = next(matching_filters, next(iter(extensions)))
    initial_extension = extensions[initial_filter]
    dialog = QFileDialog(parent, title, _get_last_directory(settings), ";;".join(extensions))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectNameFilter(initial_filter)
    dialog.setDefaultSuffix(initial_extension)
    dialog.selectFile(f"{stem}.{initial_extension}")
    dialog.filterSelected.connect(lambda name_filter: dialog.setDefaultSuffix(extensions.get(name_filter, "")))
    if not (selected_path := _exec_for_path(dialog, settings)):
        return ""
    path = ensure_extension(selected_path, extensions.get(dialog.selectedNameFilter(), initial_extension))
    # The dialog confirmed overwriting only for `selected_path`.
    needs_confirmation = path != selected_path and os.path.exists(path)
    if needs_confirmation and not ask_confirmation(parent, f"{path} already exists.", "Replace it"):
        return ""
    settings.setValue(title, os.path.splitext(path)[1][1:].lower())
    return path


def ensure_extension(path: str, selected_extension: str) -> str:
    """Return `path` with a single known extension, appending `selected_extension` if it has none.

    Qt treats the end of `Results 12.10.2026` as an extension, and Windows appends the extension of the selected filter
    to a typed `r.pdf`.
    """
    stem, extension = os.path.splitext(path)
    if extension.lower() == f".{selected_extension}":
        return stem if has_known_extension(stem) else path
    return path if has_known_extension(path) else f"{path}.{selected_extension}"


def ask_choice(parent: QWidget, question: str, answers: Sequence[str], cancel_label: str = "Cancel") -> int | None:
    """Show `question` with a button for each of `answers`. Return the clicked index, or None if cancelled."""
    message_box = QMessageBox(QMessageBox.Icon.NoIcon, "Gridproof", "", parent=parent)
    message_box.setTextFormat(Qt.TextFormat.PlainText)
    message_box.setText(question)
    message_box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    buttons = [message_box.addButton(escape_mnemonics(answer), QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    message_box.addButton(cancel_label, QMessageBox.ButtonRole.RejectRole)
    message_box.exec()
    message_box.deleteLater()
    return next((index for index, button in enumerate(buttons) if button is message_box.clickedButton()), None)


def ask_confirmation(parent: QWidget, question: str, accept_label: str) -> bool:
    """Show `question` and return whether the user clicked the button labeled `accept_label`."""
    return ask_choice(parent, question, [accept_label]) == 0
