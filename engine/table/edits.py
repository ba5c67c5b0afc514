"""Undoable edits of `TableData`, and the functions that build them.

Applying an edit returns the new table and the inverse edit, which stores only the data that changed. A bare
`ReplaceTableEdit` means a different table; inside a `BatchEdit`, it is a modification of the same table.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Protocol

import numpy as np

from engine.table.cells import Cells
from engine.table.data import COLUMNS, NO_SOURCE_ROW, ROWS, MetadataColumn, SettingValues, SourceRowMap, TableData
from engine.utils import limits

MAX_SPLICES = 4  # per deletion, since each splice copies the table


class TableEdit(Protocol):
    """An undoable change to a table."""

    @property
    def nbytes(self) -> int:
        """The approximate memory that the edit retains in the undo history."""

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        """Return the edited table and the inverse edit."""


@dataclass(frozen=True, eq=False)
class ReplaceTableEdit:
    """Replaces the whole table with `table`."""

    table: TableData

    @property
    def nbytes(self) -> int:
        return self.table.nbytes

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        return self.table, ReplaceTableEdit(table)


@dataclass(frozen=True, eq=False)
class FillEdit:
    """Overwrites a rectangle, whose top left cell is (`row`, `column`), with `cells`."""

    row: int
    column: int
    cells: Cells

    @property
    def nbytes(self) -> int:
        return self.cells.nbytes

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        row_count, column_count = self.cells.shape
        area = (slice(self.row, self.row + row_count), slice(self.column, self.column + column_count))
        # Copy a partial area, since a view would keep the whole table alive in the undo history.
        old_cells = table.cells if self.cells.shape == table.shape else table.cells[area].copy_compact()
        edited = _replace_cells(table, table.cells.with_block(area, self.cells))
        return edited, FillEdit(self.row, self.column, old_cells)


@dataclass(frozen=True, eq=False)
class SpliceEdit:
    """Replaces `remove_count` rows or columns at `start_index` with those of `inserted_block`."""

    axis: int
    start_index: int
    remove_count: int
    inserted_block: TableData

    @property
    def nbytes(self) -> int:
        return self.inserted_block.nbytes

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        start = self.start_index
        stop = start + self.remove_count
        block = self.inserted_block
        length = table.shape[self.axis]
        insert_count = block.shape[self.axis]

        def slice_cells(span: slice) -> Cells:
            return table.cells[:, span] if self.axis == COLUMNS else table.cells[span]

        def splice_texts(old_texts: tuple[str, ...], new_texts: tuple[str, ...]) -> tuple[str, ...]:
            if not (old_texts or new_texts):
                return ()
            return _splice_texts(old_texts, length, start, stop, new_texts or ("",) * insert_count)

        cells = Cells.concatenate([slice_cells(slice(start)), block.cells, slice_cells(slice(stop, None))], self.axis)
        names = splice_texts(table.get_names(self.axis), block.get_names(self.axis))
        removed_cells = slice_cells(slice(start, stop)).copy_compact()
        edited = _replace_cells(table, cells)
        if self.axis == ROWS:
            metadata_columns, removed_metadata = self._splice_metadata(table.metadata_columns)
            source_rows, removed_source_rows = self._splice_source_rows(table.source_rows)
            edited = replace(edited, row_names=names, metadata_columns=metadata_columns, source_rows=source_rows)
            removed_block = TableData(
                removed_cells,
                table.row_names[start:stop],
                metadata_columns=removed_metadata,
                source_rows=removed_source_rows,
            )
        else:
            old_settings = table.get_column_settings()
            new_settings = block.get_column_settings()
            settings = {
                key: splice_texts(old_settings.get(key, ()), new_settings.get(key, ()))
                for key in old_settings | new_settings
            }
            edited = replace(edited, column_names=names).with_settings(settings)
            removed_settings = {key: texts[start:stop] for key, texts in old_settings.items()}
            removed_block = TableData(removed_cells, (), table.column_names[start:stop], removed_settings)
        return edited, SpliceEdit(self.axis, start, insert_count, removed_block)

    def _splice_metadata(
        self, columns: tuple[MetadataColumn, ...]
    ) -> tuple[tuple[MetadataColumn, ...], tuple[MetadataColumn, ...]]:
        """Return the metadata columns after a row splice, and those of the removed rows."""
        start = self.start_index
        stop = start + self.remove_count
        inserted_texts = [column.texts for column in self.inserted_block.metadata_columns]
        if not inserted_texts:
            inserted_texts = [("",) * self.inserted_block.shape[ROWS]] * len(columns)
        spliced = tuple(
            MetadataColumn(header, texts[:start] + new_texts + texts[stop:])
            for (header, texts), new_texts in zip(columns, inserted_texts, strict=True)
        )
        removed = tuple(MetadataColumn(header, texts[start:stop]) for header, texts in columns)
        return spliced, removed

    def _splice_source_rows(self, source_rows: SourceRowMap | None) -> tuple[SourceRowMap | None, SourceRowMap | None]:
        """Return the source row mapping after a row splice, and that of the removed rows."""
        if source_rows is None:
            return None, None
        start = self.start_index
        stop = start + self.remove_count
        block = self.inserted_block
        inserted_indices = block.source_rows.indices if block.source_rows else np.full(block.shape[ROWS], NO_SOURCE_ROW)
        indices = np.concatenate([source_rows.indices[:start], inserted_indices, source_rows.indices[stop:]])
        return replace(source_rows, indices=indices), source_rows.select_rows(slice(start, stop))


@dataclass(frozen=True, eq=False)
class RenameEdit:
    """Sets the names of consecutive rows or columns, beginning at `start_index`."""

    axis: int
    start_index: int
    names: tuple[str, ...]

    @property
    def nbytes(self) -> int:
        return 64 * len(self.names)

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        old_names = table.get_names(self.axis)
        stop = self.start_index + len(self.names)
        names = _splice_texts(old_names, table.shape[self.axis], self.start_index, stop, self.names)
        edited = replace(table, column_names=names) if self.axis == COLUMNS else replace(table, row_names=names)
        replaced_names = old_names[self.start_index : stop] or ("",) * len(self.names)
        return edited, RenameEdit(self.axis, self.start_index, replaced_names)


@dataclass(frozen=True, eq=False)
class MetadataColumnsEdit:
    """Replaces all of the table's metadata columns."""

    metadata_columns: tuple[MetadataColumn, ...]

    @property
    def nbytes(self) -> int:
        return sum(8 * len(column.texts) for column in self.metadata_columns)

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        return replace(table, metadata_columns=self.metadata_columns), MetadataColumnsEdit(table.metadata_columns)


@dataclass(frozen=True, eq=False)
class SettingsEdit:
    """Merges `settings` into the table's settings. An empty value removes its setting."""

    settings: SettingValues
    nbytes = 0

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        undo = SettingsEdit({key: table.settings.get(key, "") for key in self.settings})
        return table.with_settings(self.settings), undo


@dataclass(frozen=True, eq=False)
class TransposeEdit:
    """Swaps rows and columns. Its fields replace the table's, which refer to the old orientation."""

    settings: SettingValues = field(default_factory=dict)
    metadata_columns: tuple[MetadataColumn, ...] = ()
    source_rows: SourceRowMap | None = None
    nbytes = 0

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        view = table.cells.transpose()
        cells = Cells(np.ascontiguousarray(view.digits), np.ascontiguousarray(view.decimal_places), view.strings)
        transposed = replace(
            _replace_cells(table, cells),
            row_names=table.column_names,
            column_names=table.row_names,
            settings=self.settings,
            metadata_columns=self.metadata_columns,
            source_rows=self.source_rows,
        )
        return transposed, TransposeEdit(table.settings, table.metadata_columns, table.source_rows)


@dataclass(frozen=True, eq=False)
class BatchEdit:
    """Applies `edits` in order, as one undo step."""

    edits: Sequence[TableEdit]

    @property
    def nbytes(self) -> int:
        return sum(edit.nbytes for edit in self.edits)

    def apply(self, table: TableData) -> tuple[TableData, TableEdit]:
        inverse_edits = []
        for edit in self.edits:
            table, inverse_edit = edit.apply(table)
            inverse_edits.append(inverse_edit)
        return table, BatchEdit(inverse_edits[::-1])


def _replace_cells(table: TableData, cells: Cells) -> TableData:
    """Return `table` with `cells`, and without the diagnostics that become stale. A solution recounts the blanks."""
    diagnostics = tuple(diagnostic for diagnostic in table.diagnostics if diagnostic.survives_edits)
    return replace(table, cells=cells, diagnostics=diagnostics)


def build_precomputed_edit(table: TableData, cells: Cells) -> TableEdit:
    """Return an edit whose result is `table` with `cells`. It is a batch, since it modifies the same table."""
    return BatchEdit([ReplaceTableEdit(table if cells is table.cells else _replace_cells(table, cells))])


def _splice_texts(
    texts: tuple[str, ...], length: int, start: int, stop: int, new_texts: tuple[str, ...]
) -> tuple[str, ...]:
    """Replace texts[start:stop] with `new_texts`. An empty tuple represents `length` empty strings, in and out."""
    texts = texts or ("",) * length
    texts = texts[:start] + new_texts + texts[stop:]
    return texts if any(texts) else ()


def _create_blank_block(table: TableData, axis: int, count: int) -> TableData:
    """Return `count` blank rows or columns that match the other dimension of `table`."""
    row_count, column_count = table.shape
    return TableData(
        Cells.create_blank(row_count, count) if axis == COLUMNS else Cells.create_blank(count, column_count)
    )


def build_insert_edit(table: TableData, axis: int, index: int, count: int) -> TableEdit:
    """Return an edit that inserts `count` blank rows or columns before `index`."""
    if table.is_empty:
        return build_resize_edit(table, 1, count) if axis == COLUMNS else build_resize_edit(table, count, 1)
    shape = list(table.shape)
    shape[axis] += count
    limits.check_cell_limit(shape[ROWS], shape[COLUMNS])
    return SpliceEdit(axis, index, 0, _create_blank_block(table, axis, count))


def build_delete_edit(table: TableData, axis: int, spans: Sequence[range]) -> TableEdit:
    """Return an edit that deletes the rows or columns in `spans`, which must be ascending and disjoint."""
    if sum(map(len, spans)) == table.shape[axis]:
        return ReplaceTableEdit(TableData())
    if len(spans) > MAX_SPLICES:
        return BatchEdit([ReplaceTableEdit(_remove_spans(table, axis, spans))])
    return BatchEdit(
        [SpliceEdit(axis, span.start, len(span), _create_blank_block(table, axis, 0)) for span in reversed(spans)]
    )


def _remove_spans(table: TableData, axis: int, spans: Sequence[range]) -> TableData:
    """Return `table` without the rows or columns in `spans`, copying the cells only once."""
    is_retained = np.ones(table.shape[axis], bool)
    for span in spans:
        is_retained[span.start : span.stop] = False
    if axis == ROWS:
        remaining = table.select_rows(np.flatnonzero(is_retained))
        return _replace_cells(remaining, remaining.cells)
    digits = table.cells.digits.compress(is_retained, axis)
    decimal_places = table.cells.decimal_places.compress(is_retained, axis)
    remaining = _replace_cells(table, Cells(digits, decimal_places, table.cells.strings))
    selectors = is_retained.tolist()
    names = tuple(compress(table.column_names, selectors))
    settings = {key: tuple(compress(texts, selectors)) for key, texts in table.get_column_settings().items()}
    return replace(remaining, column_names=names).with_settings(settings)


def build_resize_edit(table: TableData, row_count: int, column_count: int) -> TableEdit:
    """Return an edit that truncates `table`, or pads it with blank cells, to the given shape."""
    limits.check_cell_limit(row_count, column_count)
    if not row_count * column_count:
        return ReplaceTableEdit(TableData())
    if table.is_empty:
        return ReplaceTableEdit(TableData(Cells.create_blank(row_count, column_count)))
    old_row_count, old_column_count = table.shape
    retained_rows = min(row_count, old_row_count)
    retained_columns = min(column_count, old_column_count)
    no_rows = TableData(Cells.create_blank(0, old_column_count))
    added_columns = TableData(Cells.create_blank(retained_rows, column_count - retained_columns))
    added_rows = TableData(Cells.create_blank(row_count - retained_rows, column_count))
    splices = [
        SpliceEdit(ROWS, retained_rows, old_row_count - retained_rows, no_rows),
        SpliceEdit(COLUMNS, retained_columns, old_column_count - retained_columns, added_columns),
        SpliceEdit(ROWS, retained_rows, 0, added_rows),
    ]
    return BatchEdit([splice for splice in splices if splice.remove_count or splice.inserted_block.shape[splice.axis]])


def build_fill_edit(areas: Sequence[tuple[range, range]], cell: Cells) -> TableEdit:
    """Return an edit that sets every cell in `areas`, given as (rows, columns), to the single `cell`."""
    return BatchEdit(
        [FillEdit(rows.start, columns.start, cell.broadcast_to(len(rows), len(columns))) for rows, columns in areas]
    )


def paste_block(table: TableData, row: int, column: int, block: TableData) -> TableEdit:
    """Return an edit that pastes the cells and names of `block` at (`row`, `column`), growing the table as needed."""
    row_count = max(table.shape[ROWS], row + block.shape[ROWS])
    column_count = max(table.shape[COLUMNS], column + block.shape[COLUMNS])
    edits = [build_resize_edit(table, row_count, column_count), FillEdit(row, column, block.cells)]
    for axis, start_index in ((ROWS, row), (COLUMNS, column)):
        if names := block.get_names(axis):
            edits.append(RenameEdit(axis, start_index, names))
    return BatchEdit(edits)


def build_toggle_edit(table: TableData, areas: Sequence[tuple[range, range]]) -> TableEdit:
    """Return an edit that changes each 1 in `areas` to 0, and every other cell to 1."""
    fills = []
    for rows, columns in areas:
        cells = table.cells[rows.start : rows.stop, columns.start : columns.stop]
        is_not_one = (cells.digits != 1) | (cells.decimal_places != 0)
        fills.append(FillEdit(rows.start, columns.start, Cells(is_not_one.view(np.int8))))
    return BatchEdit(fills)


def merge_pasted_metadata(table: TableData, row: int, block: TableData) -> tuple[tuple[MetadataColumn, ...], list[str]]:
    """Return the metadata columns after pasting `block` at `row`, and the headers of those that lose texts.

    The metadata columns of `block` take precedence. In the others, a text moves with its row's name, and is cleared
    rather than left beside a different name.
    """
    stop = row + block.shape[ROWS]
    added_rows_padding = ("",) * max(0, stop - table.shape[ROWS])
    matched_rows = _match_pasted_rows(table, row, block)
    unmerged_columns = list(block.metadata_columns)
    merged_columns = []
    lossy_headers = []
    for header, texts in table.metadata_columns:
        texts += added_rows_padding
        if block_column := next((column for column in unmerged_columns if column.header == header), None):
            unmerged_columns.remove(block_column)
            pasted_texts = block_column.texts
        else:
            pasted_texts = tuple("" if matched_row is None else texts[matched_row] for matched_row in matched_rows)
            if Counter(filter(None, texts[row:stop])) - Counter(pasted_texts):
                lossy_headers.append(header)
        merged_columns.append(MetadataColumn(header, texts[:row] + pasted_texts + texts[stop:]))
    bottom_padding = ("",) * max(0, table.shape[ROWS] - stop)
    for header, texts in unmerged_columns:
        merged_columns.append(MetadataColumn(header, ("",) * row + texts + bottom_padding))
    return tuple(merged_columns), lossy_headers


def _match_pasted_rows(table: TableData, row: int, block: TableData) -> list[int | None]:
    """Return, for each row of `block`, the index of the overwritten row that it corresponds to, or None.

    Rows match by position if the names are unchanged. Otherwise they match by name, and duplicate names do not match.
    """
    overwritten_rows = range(row, row + block.shape[ROWS])
    old_names = table.row_names[row : overwritten_rows.stop]
    if not block.row_names or (old_names and old_names == block.row_names[: len(old_names)]):
        return list(overwritten_rows)
    old_counts = Counter(old_names)
    new_counts = Counter(block.row_names)
    row_by_name = {
        name: index for index, name in enumerate(old_names, row) if name and old_counts[name] == new_counts[name] == 1
    }
    return [row_by_name.get(name) for name in block.row_names]
