"""Memory use of the undo history on a large table. Too slow for the unit tests."""

import numpy as np
import pytest

from engine.table import edits
from engine.table.cells import Cells
from engine.table.data import TableData
from gui.common.jobs import JobQueue, JobRunner
from gui.document import undo
from gui.document.document import Document
from tests.helpers.tables import COUNCIL


def test_history_stores_only_changed_blocks_and_respects_size_limit(monkeypatch):
    monkeypatch.setattr(Document, "start_solve", lambda self: None)
    runner = JobRunner(None)
    document = Document(None, COUNCIL, JobQueue(runner, pytest.fail), pytest.fail)
    document.load_table("", TableData(Cells(np.zeros((300_000, 20), np.int8))))
    for row in range(1000):
        document.apply_edit("", edits.FillEdit(row, 0, COUNCIL.schema.cell_parser.parse_typed_cell("1")))
    assert document.history.nbytes < document.table.nbytes / 4
    monkeypatch.setattr(undo, "MAX_HISTORY_BYTES", 3 * document.table.nbytes)
    for _ in range(5):
        document.apply_edit("", edits.build_toggle_edit(document.table, [(range(300_000), range(20))]))
    assert document.history.nbytes <= undo.MAX_HISTORY_BYTES
    document.history.undo()
    assert document.table.cells.digits.sum() == 1000
