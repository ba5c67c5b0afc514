"""Metadata columns and annotated blanks stay with their rows through edits and autosave."""

from dataclasses import replace

import numpy as np
import pytest

from engine.domain.solution import ScaledMatrix
from engine.export.autosave_format import AutosaveRecord, deserialize_record, serialize_record
from engine.table import edits, sorting
from engine.table.cells import BlankReason, Cells
from engine.table.data import ROWS, MetadataColumn, TableData
from tests.helpers.tables import COUNCIL, WEIGHTS

IDS = tuple(f"00{row}" for row in range(12))
TABLE = TableData(Cells(np.arange(12).reshape(12, 1)), metadata_columns=(MetadataColumn("ID", IDS),))
EDITS = {
    "insert": edits.build_insert_edit(TABLE, ROWS, 2, 3),
    "delete": edits.build_delete_edit(TABLE, ROWS, [range(1, 3), range(5, 6)]),
    "delete many": edits.build_delete_edit(TABLE, ROWS, [range(row, row + 1) for row in range(0, 12, 2)]),
    "grow": edits.build_resize_edit(TABLE, 14, 2),
    "sort": sorting.build_reorder_edit(TABLE, np.arange(12)[::-1], str),
}


@pytest.mark.parametrize("edit", EDITS)
def test_metadata_moves_with_its_row_and_is_restored_by_undo(edit):
    edited, undo = EDITS[edit].apply(TABLE)
    assert edited.metadata_columns[0].texts == tuple(text and f"00{text}" for text in edited.cells[:, 0].to_texts())
    assert undo.apply(edited)[0].metadata_columns == TABLE.metadata_columns


def test_transpose_removes_metadata_columns_and_undo_restores_them():
    transposed, undo = edits.TransposeEdit().apply(TABLE)
    assert (transposed.metadata_columns, undo.apply(transposed)[0].metadata_columns) == ((), TABLE.metadata_columns)


def test_blank_reason_survives_autosave_and_counts_as_blank():
    cells = Cells.from_items([(1, 0), BlankReason("absent"), BlankReason("abstain"), None]).reshape(2, 2)
    table = replace(TableData(cells), metadata_columns=(MetadataColumn("Party", ("Red", "")),))
    restored = deserialize_record(b"".join(serialize_record(AutosaveRecord(table))), WEIGHTS).table
    assert (restored.cells.to_texts(), restored.metadata_columns) == (
        ["1", "absent", "abstain", ""],
        table.metadata_columns,
    )
    assert restored.cells.get_reason_mask("abstain").tolist() == [[False, False], [True, False]]
    matrix = ScaledMatrix(COUNCIL.schema, restored)
    assert (matrix.values.tolist(), int(matrix.blank_mask.sum())) == ([[1, 0], [0, 0]], 3)
