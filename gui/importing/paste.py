"""Handles a paste, which replaces the table, inserts a block of cells or fills the selection."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from engine.detection import detect_bordered_problem, is_notation_text
from engine.domain.settings_transfer import is_newer_export
from engine.importing import ImportOptions, Source
from engine.importing.paste import is_contest_text, is_different_table, is_single_value, parse_pasted_block
from engine.table import edits
from engine.table.data import COLUMNS, ROWS, Diagnostic, TableData
from engine.utils.errors import InputError
from engine.utils.text import format_list, quote_text
from gui.common.clipboard import ClipboardInput
from gui.common.jobs import JobQueue
from gui.common.notifications import NotificationAction, Severity
from gui.document.document import Document
from gui.document.messages import InputAction, PageMessages
from gui.importing.controller import IMPORT_SUGGESTION_KEY, PASTE_UNDO_TEXT, ImportController
from gui.table.metadata_cells import MetadataEditController
from gui.table.view import EditableTableView

EMPTY_CLIPBOARD_MESSAGE = "There is no text on the clipboard. Copy a table first."


def get_paste_options(clipboard: ClipboardInput) -> ImportOptions:
    """Return the import options for `clipboard`. Cells copied from a spreadsheet are always tab-delimited."""
    is_tab_delimited = clipboard.is_from_spreadsheet and not is_contest_text(clipboard.text)
    return ImportOptions(delimiter="tab" if is_tab_delimited else "")


def _is_external(clipboard: ClipboardInput) -> bool:
    """Return whether `clipboard` comes from another application. Only Gridproof's own copies set `has_names`."""
    return clipboard.has_names is None


def _build_block_edit(table: TableData, origin: tuple[int, int], block: TableData) -> tuple[edits.TableEdit, list[str]]:
    """Return the edit that pastes `block` at `origin`, and the headers of the metadata columns that lose values."""
    edit = edits.paste_block(table, *origin, block)
    if not (block.metadata_columns or (table.metadata_columns and block.row_names)):
        return edit, []
    metadata_columns, cleared_headers = edits.merge_pasted_metadata(table, origin[ROWS], block)
    return edits.BatchEdit([edit, edits.MetadataColumnsEdit(metadata_columns)]), cleared_headers


def _is_whole_table(block: TableData, table: TableData) -> bool:
    """Return whether `block` has headers, is at least as wide as `table`, and has row names if `table` does."""
    has_row_names = bool(block.row_names or not table.row_names)
    return bool(block.column_names) and has_row_names and block.shape[COLUMNS] >= table.shape[COLUMNS]


class PasteController:
    """Applies clipboard content to one page. With `paste_replaces_table`, a paste at the first cell is an import."""

    def __init__(
        self,
        document: Document,
        import_queue: JobQueue,
        messages: PageMessages,
        view: EditableTableView,
        importer: ImportController,
        *,
        paste_replaces_table: bool,
    ) -> None:
        self._import_queue = import_queue
        self._messages = messages
        self._paste_replaces_table = paste_replaces_table
        self.document = document
        self.view = view
        self.importer = importer

    def paste_at_selection(self, clipboard: ClipboardInput) -> None:
        """Paste into the selected metadata cells, if there are any, and otherwise into the table."""
        ranges = self.view.get_selected_metadata_ranges()
        if not (ranges and clipboard.text) or self._is_newer_export(clipboard):
            self.paste_content(clipboard)
        elif all(rows.stop <= 0 and columns.stop <= 0 for rows, columns in ranges) and "\n" in clipboard.text.strip():
            # The top left corner has no editable cell, so only a whole table can start there.
            self.paste_content(clipboard, replace_table=True)
        else:
            metadata_editor = MetadataEditController(self.document, self.view.table_model, self._report_error)
            metadata_editor.paste_text(ranges, clipboard.text)

    def paste_content(self, clipboard: ClipboardInput, *, replace_table: bool = False) -> None:
        """Paste a file, a single value, a block or a whole table. `replace_table` treats any text as a whole table."""
        if clipboard.file_paths:
            self.importer.open_file(clipboard.file_paths[0])
        elif not clipboard.text:
            self._report_error(InputError(EMPTY_CLIPBOARD_MESSAGE, code="empty-clipboard"))
        elif _is_external(clipboard) and is_notation_text(clipboard.text, self.document.problem):
            self._replace_table(clipboard, get_paste_options(clipboard))
        elif is_single_value(clipboard.text) and not (replace_table or self.document.table.is_empty):
            self._paste_single_value(clipboard.text)
        else:
            options = get_paste_options(clipboard)
            if (
                replace_table
                or self._is_newer_export(clipboard)
                or is_contest_text(clipboard.text)
                or self.view.is_all_selected()
                or self._is_bordered_grid(clipboard)
            ):
                self._replace_table(clipboard, options)
            else:
                self._paste_block(clipboard, options, self.view.get_paste_origin())

    def _paste_single_value(self, text: str) -> None:
        """Fill the selected data cells with `text`, or enter it at the cursor if none is selected."""
        if ranges := self.view.get_selected_data_ranges():
            cell = self.document.problem.schema.cell_parser.parse_typed_cell(text)
            self.document.apply_edit(PASTE_UNDO_TEXT, edits.build_fill_edit(ranges, cell))
        else:
            self.view.edit_controller.enter_text(*self.view.get_cursor_position(), text)

    def _is_newer_export(self, clipboard: ClipboardInput) -> bool:
        """Return whether `clipboard` holds a newer export of the current table."""
        at_first_cell = self.view.get_paste_origin() == (0, 0)
        table = self.document.table
        return _is_external(clipboard) and is_newer_export(clipboard.text, table, at_first_cell=at_first_cell)

    def _is_bordered_grid(self, clipboard: ClipboardInput) -> bool:
        """Return whether `clipboard` holds a whole grid including its clue border.

        The corner of a border takes no value, so anything pasted there is a whole table.
        """
        if not _is_external(clipboard):
            return False
        if self.view.get_cursor_cell() == (0, 0):
            return self._paste_replaces_table or detect_bordered_problem(clipboard.text) is not None
        return detect_bordered_problem(clipboard.text) is self.document.problem

    def _report_error(self, error: BaseException) -> None:
        self._messages.report_refusal(InputAction.PASTE, error)

    def _replace_table(self, clipboard: ClipboardInput, options: ImportOptions) -> None:
        if _is_external(clipboard):
            self.importer.import_source(PASTE_UNDO_TEXT, lambda: Source(clipboard.text), options)
        else:
            self._parse_block(clipboard, options, self._load_internal_copy)

    def _undo_and_replace_table(self, clipboard: ClipboardInput, options: ImportOptions) -> None:
        self.document.history.undo()
        self._replace_table(clipboard, options)

    def _load_internal_copy(self, block: TableData, diagnostics: list[Diagnostic]) -> None:
        """Replace the table by `block`, which was copied in Gridproof."""
        table = self.document.table
        if (block.shape[COLUMNS], block.column_names) != (table.shape[COLUMNS], table.column_names):
            self.document.load_table(PASTE_UNDO_TEXT, block, diagnostics)
        elif (block.shape, block.row_names) == (table.shape, table.row_names):
            # It is the same table, so the backing file is retained.
            edit = edits.BatchEdit(
                [edits.FillEdit(0, 0, block.cells), edits.MetadataColumnsEdit(block.metadata_columns)]
            )
            self.document.overwrite_cells(PASTE_UNDO_TEXT, edit)
        else:
            # Only the rows differ, so the settings still apply.
            self.document.load_table(PASTE_UNDO_TEXT, replace(block, settings=table.settings), diagnostics)

    def _paste_block(self, clipboard: ClipboardInput, options: ImportOptions, origin: tuple[int, int]) -> None:
        """Parse `clipboard`, then paste it at `origin`, replace the table, or ask the user which of the two to do."""

        def on_parsed(block: TableData, diagnostics: list[Diagnostic]) -> None:
            table = self.document.table
            extents = zip(origin, block.shape, table.shape, strict=True)
            if origin == (0, 0) and _is_whole_table(block, table):
                self._replace_table(clipboard, options)
            elif not self.view.is_growable and any(start + length > limit for start, length, limit in extents):
                if _is_external(clipboard):
                    self._replace_table(clipboard, options)  # growing the grid would leave its border inside
                else:
                    fields = {"origin": origin, "block_shape": block.shape, "table_shape": table.shape}
                    error = InputError("These cells do not fit here.", code="paste-out-of-bounds", fields=fields)
                    self._report_error(error)
            elif _is_external(clipboard) and is_different_table(block, table):
                apply_block = partial(self._apply_block, clipboard, options, origin, block, diagnostics)
                actions = [
                    NotificationAction("Replace the table", lambda: self._replace_table(clipboard, options)),
                    NotificationAction("Paste over its first cells", apply_block),
                ]
                text = "The clipboard holds a table with other names than this one. Nothing was pasted yet."
                self._messages.clear_successes()
                self._messages.show_notification(IMPORT_SUGGESTION_KEY, Severity.WARNING, text, actions)
            else:
                self._apply_block(clipboard, options, origin, block, diagnostics)

        self._parse_block(clipboard, options, on_parsed, origin)

    def _apply_block(
        self,
        clipboard: ClipboardInput,
        options: ImportOptions,
        origin: tuple[int, int],
        block: TableData,
        diagnostics: list[Diagnostic],
    ) -> None:
        """Write `block` into the table at `origin`, select it, and show its diagnostics."""
        document = self.document
        covers_table = origin == (0, 0) and all(
            block_length >= table_length
            for block_length, table_length in zip(block.shape, document.table.shape, strict=True)
        )
        apply_edit = document.overwrite_cells if covers_table else document.apply_edit
        try:
            edit, cleared_headers = _build_block_edit(document.table, origin, block)
            apply_edit(PASTE_UNDO_TEXT, edit)
        except InputError as error:
            self._report_error(error)
            return
        row, column = origin
        row_count, column_count = block.shape
        self.view.select_range(range(row, row + row_count), range(column, column + column_count))

        texts = [diagnostic.text for diagnostic in diagnostics]
        actions = []
        may_be_whole_table = block.row_names or block.column_names or (min(block.shape) > 1 and origin == (0, 0))
        if _is_external(clipboard) and may_be_whole_table:
            texts.insert(0, f"Pasted {row_count:,} × {column_count:,} cells into the table that was here.")
            replace_table = partial(self._undo_and_replace_table, clipboard, options)
            actions.append(NotificationAction("Replace the whole table instead", replace_table))
        if cleared_headers:
            columns = format_list([quote_text(header) for header in cleared_headers])
            texts.append(f"Some rows have other names now, so {columns} was emptied there. Undo brings it back.")
        if texts:
            severity = Severity.WARNING if cleared_headers else Severity.NOTE
            self._messages.show_notification(IMPORT_SUGGESTION_KEY, severity, " ".join(texts), actions)

    def _parse_block(
        self,
        clipboard: ClipboardInput,
        options: ImportOptions,
        on_parsed: Callable[[TableData, list[Diagnostic]], None],
        origin: tuple[int, int] = (0, 0),
    ) -> None:
        """Parse `clipboard` in the background and call `on_parsed`. Ask the user if the text is ambiguous."""

        def retry_with(option_changes: Mapping[str, Any]) -> None:
            self._parse_block(clipboard, options.with_changes(option_changes), on_parsed, origin)

        def on_error(error: BaseException) -> None:
            if isinstance(error, InputError) and error.suggested_actions:
                # The message is a question, and already states that nothing was pasted.
                actions = [
                    NotificationAction(suggestion.label, partial(retry_with, suggestion.options))
                    for suggestion in error.suggested_actions
                ]
                self._messages.clear_successes()
                self._messages.show_error(error, actions)
            else:
                self._report_error(error)

        problem = self.document.problem
        table = self.document.table
        self._import_queue.cancel_and_enqueue(
            "Pasting",
            lambda progress: parse_pasted_block(
                problem,
                clipboard.text,
                options,
                clipboard.has_names,
                table,
                origin,
                progress,
                clipboard.metadata_headers,
            ),
            lambda result: on_parsed(*result),
            on_error,
        )
