"""The commands of the Edit and Table menus."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.domain.problem import Problem
from engine.domain.setting_scope import describe_transpose_losses, get_table_settings, keep_table_settings
from engine.export.clipboard import get_cell_value
from engine.table import edits, sorting
from engine.table.cells import BLANK_CODE, Array
from engine.table.data import COLUMNS, ROWS, TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_count, format_list, truncate_name
from gui.common import clipboard, dialogs
from gui.common.jobs import JobQueue
from gui.common.notifications import NotificationAction, NotificationKey, Severity
from gui.common.widgets import escape_mnemonics
from gui.document.document import Document
from gui.document.job_queues import PageJobQueues
from gui.document.messages import PageMessages
from gui.table.view import EditableTableView

MAX_LISTED_NAMES = 4
LAST_EDIT_KEY = NotificationKey("what the last edit removed, or would have removed")
MAX_SYNC_JOB_CELLS = 5000
MAX_LISTED_LOSSES = 12


def describe_deleted_content(problem: Problem, table: TableData, axis: int, spans: Sequence[range]) -> str:
    """Describe the content of `spans` along `axis`, such as "2 students (Ana and Bo) with 6 scores".

    Return "" if they contain no value, name or setting.
    """
    slices = [slice(span.start, span.stop) for span in spans]
    count = sum(map(len, spans))
    decimal_places = table.cells.decimal_places.T if axis == COLUMNS else table.cells.decimal_places
    value_count = sum(int(np.count_nonzero(decimal_places[span_slice] != BLANK_CODE)) for span_slice in slices)
    texts = table.get_axis_texts(axis)
    if not value_count and not any(any(axis_texts[span_slice]) for axis_texts in texts for span_slice in slices):
        return ""
    names = [
        truncate_name(problem.schema.get_display_name(table, axis, index))
        for index in islice(chain(*spans), MAX_LISTED_NAMES)
    ]
    value_phrase = f" with {format_count(value_count, problem.schema.value_noun)}" if value_count else ""
    return f"{format_count(count, problem.schema.get_noun(table, axis))} ({format_list(names, count)}){value_phrase}"


class TableCommands:
    """Applies menu commands to the table of `document`, at the selection of `view`."""

    def __init__(
        self,
        page_widget: QWidget,
        document: Document,
        jobs: PageJobQueues,
        messages: PageMessages,
        view: EditableTableView,
    ) -> None:
        self._page_widget = page_widget
        self._jobs = jobs
        self._messages = messages
        self.document = document
        self.view = view
        self._sort_queue = jobs.create_queue()
        self.document.changed.connect(self._on_table_changed)

    def _on_table_changed(self) -> None:
        self._messages.dismiss_notification(LAST_EDIT_KEY)
        self._sort_queue.cancel_jobs()

    def _apply_edit(
        self, undo_text: str, build_edit: Callable[[TableData], edits.TableEdit], removed_description: str = ""
    ) -> None:
        """Apply the edit that `build_edit` returns for the current table, or show its InputError.

        A non-empty `removed_description` is shown in a notification with an Undo button.
        """
        self.view.finish_editing()
        try:
            self.document.apply_edit(undo_text, build_edit(self.document.table))
        except InputError as error:
            self._messages.show_error(error)
        else:
            if removed_description:
                self.show_undo_notification(f"Removed {removed_description}.")

    def show_undo_notification(self, message: str) -> None:
        """Show `message` with an Undo button until the table next changes."""
        self._messages.show_notification(
            LAST_EDIT_KEY, Severity.NOTE, message, [NotificationAction("Undo", self.document.history.undo)]
        )

    def run_job[Result](
        self,
        queue: JobQueue,
        label: str,
        task: Callable[[ProgressCallback], Result],
        on_success: Callable[[Result], None],
    ) -> None:
        """Run `task` in `queue`, or synchronously for a small table so that it ends before the next key press."""
        if self.document.table.cells.size <= MAX_SYNC_JOB_CELLS:
            queue.run_synchronously(task, on_success)
        else:
            queue.cancel_and_enqueue(label, task, on_success)

    def sort_by_column(self, *, descending: bool) -> None:
        """Sort the rows by the data or metadata column that contains the cursor."""
        table = self.document.table
        _, cursor_column = self.view.table_model.to_table_position(*self.view.get_cursor_position())
        if cursor_column < 0:
            header, texts = table.metadata_columns[cursor_column]
            stride = -1 if descending else 1
            self._sort_rows(header, lambda progress: sorting.argsort_names(texts, progress)[::stride])
            return
        column = self.view.get_cursor_cell()[COLUMNS]
        name = truncate_name(self.document.problem.schema.get_display_name(table, COLUMNS, column))
        sort_description = f"{name}, {'highest' if descending else 'lowest'} first"
        self._sort_rows(sort_description, partial(sorting.argsort_values, table.cells[:, column], descending))

    def sort_by_name(self) -> None:
        """Sort the rows by their names, ascending."""
        self._sort_rows("name", partial(sorting.argsort_names, self.document.table.row_names))

    def _sort_rows(self, sort_description: str, compute_order: Callable[[ProgressCallback], Array]) -> None:
        """Reorder the rows by the permutation that `compute_order` returns, in a job."""
        table = self.document.table
        get_default_name = partial(self.document.problem.schema.get_display_name, table, ROWS)

        def on_success(edit: edits.TableEdit | None) -> None:
            if edit:
                self.document.apply_edit("Sort", edit)
                self.show_undo_notification(f"Sorted by {sort_description}.")
            else:
                self._messages.show_status(f"Already sorted by {sort_description}")

        def task(progress: ProgressCallback) -> edits.TableEdit | None:
            return sorting.build_reorder_edit(table, compute_order(progress), get_default_name, progress)

        self.run_job(self._sort_queue, "Sorting", task, on_success)

    def _format_undo_text(self, verb: str, axis: int) -> str:
        return f"{verb} {escape_mnemonics(self.document.problem.schema.get_noun(self.document.table, axis))}"

    def insert_along_axis(self, axis: int, *, after: bool) -> None:
        """Insert rows or columns before or `after` the first selected span.

        Insert as many as the span contains, or one if it covers the whole axis.
        """
        cursor_index = self.view.get_cursor_cell()[axis]
        spans = self.view.get_selected_spans(axis)
        span = spans[0] if spans else range(cursor_index, cursor_index + 1)
        index = span.stop if after else span.start
        count = len(span) if len(span) < self.document.table.shape[axis] else 1

        def build_edit(table: TableData) -> edits.TableEdit:
            return keep_table_settings(self.document.problem, table, edits.build_insert_edit(table, axis, index, count))

        self._apply_edit(self._format_undo_text("Insert", axis), build_edit)
        row, column = self.view.get_cursor_cell()
        if axis == COLUMNS:
            self.view.go_to_cell(row, index)
        else:
            self.view.go_to_cell(index, column)

    def delete_along_axis(self, axis: int, spans: Sequence[range] = ()) -> None:
        """Delete the rows or columns in `spans`. The default is the selection, which may be metadata columns."""
        problem = self.document.problem
        if spans := spans or self.view.get_selected_spans(axis):
            removed_description = describe_deleted_content(problem, self.document.table, axis, spans)
            self._apply_edit(
                self._format_undo_text("Delete", axis),
                lambda table: keep_table_settings(problem, table, edits.build_delete_edit(table, axis, spans)),
                removed_description,
            )
        elif axis == COLUMNS and (metadata_ranges := self.view.get_selected_metadata_ranges()):
            _, columns = metadata_ranges[0]
            if columns.stop <= 0:
                self.view.edit_controller.metadata_controller.delete_columns(columns)

    def insert_metadata_column(self) -> None:
        """Append a metadata column and move the cursor to its first cell."""
        self.view.edit_controller.metadata_controller.add_column()
        self.view.focus_cell(0, -1)

    def transpose_table(self) -> None:
        """Swap rows and columns, after confirming the removal of whatever belongs to one of them."""
        self.view.finish_editing()
        problem = self.document.problem
        removed_description = format_list(
            describe_transpose_losses(problem, self.document.table), max_items=MAX_LISTED_LOSSES
        )
        if not removed_description or dialogs.ask_confirmation(
            self._page_widget, f"Transposing removes {removed_description}. Continue?", "Transpose"
        ):
            self._apply_edit(
                "Transpose", lambda table: edits.TransposeEdit(get_table_settings(problem, table)), removed_description
            )

    def clear_table(self) -> None:
        """Replace the table with an empty one, as an undoable edit."""
        table = self.document.table
        removed_description = describe_deleted_content(self.document.problem, table, ROWS, [range(table.shape[ROWS])])
        self._apply_edit("Empty table", lambda _: edits.ReplaceTableEdit(TableData()), removed_description)

    def go_to_next_invalid_cell(self) -> None:
        """Focus the next invalid cell after the cursor, if there is one."""
        if position := self.document.problem.schema.find_next_invalid_cell(
            self.document.table, self.view.get_cursor_cell()
        ):
            self.view.focus_cell(*position)

    def cut_selection(self) -> None:
        """Copy the selection, then clear it unless the table changed during the copy."""
        table = self.document.table
        ranges = self.view.get_selected_data_ranges()

        def clear_copied_cells() -> None:
            if self.document.table is table:
                self.view.edit_controller.clear_cells(ranges, "Cut")

        self.copy_selection(on_copied=clear_copied_cells)
        if not ranges:
            self.view.clear_cells()

    def copy_selection(self, on_copied: Callable[[], None] = lambda: None) -> None:
        """Copy the selection, which must form one block. Whole rows and columns include their names.

        `on_copied` is called once data cells are on the clipboard, but not for metadata cells.
        """
        problem = self.document.problem
        table = self.document.table
        ranges = self.view.get_selected_data_ranges()
        if not ranges:
            if metadata_ranges := self.view.get_selected_metadata_ranges():
                self.view.edit_controller.metadata_controller.copy_cells(metadata_ranges)
            return
        rows = _flatten_spans(self.view.get_selected_spans(ROWS))
        columns = _flatten_spans(self.view.get_selected_spans(COLUMNS))
        cell_count = len(rows) * len(columns)
        selected_count = sum(len(row_span) * len(column_span) for row_span, column_span in ranges)
        if selected_count < cell_count:
            error = InputError(
                "These cells do not line up as one block, so they cannot be copied together.",
                code="selection-not-rectangular",
                fields={"range_count": len(ranges)},
            )
            self._messages.show_error(error)
            return
        if cell_count == 1:
            clipboard.write_values([[get_cell_value(table.cells, rows[0], columns[0])]])
            on_copied()
            return
        has_row_names = len(columns) == table.shape[COLUMNS] and bool(table.row_names or table.metadata_columns)
        has_column_names = len(rows) == table.shape[ROWS] and bool(table.column_names)

        def on_success() -> None:
            self._messages.show_status(f"Copied {format_count(cell_count, 'cell')}")
            on_copied()

        has_names = has_row_names, has_column_names
        clipboard.copy_block(self._jobs.copy_queue, problem, table, rows, columns, has_names, on_success)


def _flatten_spans(spans: list[range]) -> Array | range:
    """Return all indices in `spans`. A single span stays a range, to avoid allocating an array."""
    return spans[0] if len(spans) == 1 else np.concatenate([np.arange(span.start, span.stop) for span in spans])
