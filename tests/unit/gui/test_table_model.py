"""The table model and the undo history of a document, without a window."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from engine.table import edits
from engine.table.cells import Cells
from engine.table.data import TableData
from gui.common.jobs import JobQueue, JobRunner
from gui.document.document import Document, DocumentState
from gui.table.model import TableDataModel
from tests.helpers.tables import WEIGHTS, get_cell_texts, grid_strategy, make_table

CELL_TEXTS = st.sampled_from(["", "0", "7", "-300", "2.5", "70000.25", "x", "y", "0.1234567890123456789012"])
AXES = st.integers(0, 1)
INDICES = st.integers(0, 99)


@pytest.fixture
def create_document(qtbot, monkeypatch):
    """Return a factory of documents that never solve."""
    monkeypatch.setattr(Document, "start_solve", lambda self: None)
    runner = JobRunner(None)
    return lambda problem: Document(None, problem, JobQueue(runner, pytest.fail), pytest.fail)


def test_model_satisfies_qt_model_contract_after_edits(create_document, qtmodeltester):
    document = create_document(WEIGHTS)
    model = TableDataModel(document, can_grow=True)
    qtmodeltester.check(model)
    document.load_table("", make_table([[1, "x"], [None, 4]], ["Ana", ""]))
    document.apply_edit("", edits.build_resize_edit(document.table, 3, 1))
    qtmodeltester.check(model)
    assert (model.rowCount(), model.index(0, 0).data()) == (4, "1")


def test_edits_match_reference_model(create_document, monkeypatch):
    monkeypatch.setattr(edits, "MAX_SPLICES", 2)

    class EditingStateMachine(RuleBasedStateMachine):
        """Compares edits with a reference model: a list of lists with the names in row 0 and column 0."""

        def __init__(self):
            super().__init__()
            self.document = create_document(WEIGHTS)
            self.document.restore_state(DocumentState(make_table([[1, 2], [3, 4]], ["Ana", "Bo"])))
            self.states = [[["", "", ""], ["Ana", "1", "2"], ["Bo", "3", "4"]]]
            self.state_index = 0

        def get_lines(self, axis):
            """Return a copy of the rows (`axis` 0) or columns (`axis` 1) of the current reference state."""
            rows = self.states[self.state_index]
            return [list(line) for line in (zip(*rows, strict=True) if axis else rows)]

        def apply_edit(self, edit, lines, axis=0):
            """Apply `edit` to the document, and record `lines` along `axis` as the expected state."""
            self.document.apply_edit("", edit)
            self.state_index += 1
            self.states[self.state_index :] = [[list(line) for line in (zip(*lines, strict=True) if axis else lines)]]

        def wrap_index(self, axis, index):
            return index % self.document.table.shape[axis]

        @rule(row=INDICES, column=INDICES, block=grid_strategy(CELL_TEXTS, rows=(1, 3), columns=(1, 3)))
        def paste(self, row, column, block):
            row = self.wrap_index(0, row)
            column = self.wrap_index(1, column)
            lines = self.get_lines(0)
            lines += [[""] for _ in range(row + len(block) + 1 - len(lines))]
            width = max(len(lines[0]), column + len(block[0]) + 1)
            lines = [line + [""] * (width - len(line)) for line in lines]
            for index, values in enumerate(block):
                lines[row + 1 + index][column + 1 : column + 1 + len(values)] = values
            cells = Cells.concatenate(
                [
                    Cells.concatenate([WEIGHTS.schema.cell_parser.parse_typed_cell(text) for text in values], 1)
                    for values in block
                ],
                0,
            )
            self.apply_edit(edits.paste_block(self.document.table, row, column, TableData(cells)), lines)

        @rule(row=INDICES, text=CELL_TEXTS)
        def fill_row(self, row, text):
            row = self.wrap_index(0, row)
            lines = self.get_lines(0)
            width = len(lines[0]) - 1
            lines[row + 1][1:] = [text] * width
            self.apply_edit(
                edits.build_fill_edit(
                    [(range(row, row + 1), range(width))], WEIGHTS.schema.cell_parser.parse_typed_cell(text)
                ),
                lines,
            )

        @rule(axis=AXES, index=INDICES, count=st.integers(1, 2))
        def insert(self, axis, index, count):
            index = index % (self.document.table.shape[axis] + 1)
            lines = self.get_lines(axis)
            lines[index + 1 : index + 1] = [[""] * len(lines[0])] * count
            self.apply_edit(edits.build_insert_edit(self.document.table, axis, index, count), lines, axis)

        @rule(axis=AXES, indices=st.sets(INDICES, min_size=1, max_size=3))
        def delete(self, axis, indices):
            deleted_indices = sorted({self.wrap_index(axis, index) for index in indices})
            lines = self.get_lines(axis)
            if len(deleted_indices) < len(lines) - 1:
                remaining_lines = [line for index, line in enumerate(lines, -1) if index not in deleted_indices]
                self.apply_edit(
                    edits.build_delete_edit(
                        self.document.table, axis, [range(index, index + 1) for index in deleted_indices]
                    ),
                    remaining_lines,
                    axis,
                )

        @rule(axis=AXES, index=INDICES, name=st.sampled_from(["", "Cy"]))
        def rename(self, axis, index, name):
            index = self.wrap_index(axis, index)
            lines = self.get_lines(axis)
            lines[index + 1][0] = name
            self.apply_edit(edits.RenameEdit(axis, index, (name,)), lines, axis)

        @rule(rows=st.integers(1, 4), columns=st.integers(1, 4))
        def resize(self, rows, columns):
            lines = [(line + [""] * 5)[: columns + 1] for line in (self.get_lines(0) + [[]] * 5)[: rows + 1]]
            self.apply_edit(edits.build_resize_edit(self.document.table, rows, columns), lines)

        @rule()
        def transpose(self):
            self.apply_edit(edits.TransposeEdit(), self.get_lines(1))

        @precondition(lambda self: self.state_index > 0)
        @rule()
        def undo(self):
            self.document.history.undo()
            self.state_index -= 1

        @precondition(lambda self: self.state_index + 1 < len(self.states))
        @rule()
        def redo(self):
            self.document.history.redo()
            self.state_index += 1

        @invariant()
        def assert_matches_reference(self):
            table = self.document.table
            header_row = ["", *(table.get_explicit_name(1, index) for index in range(table.shape[1]))]
            assert [
                header_row,
                *([table.get_explicit_name(0, index), *row] for index, row in enumerate(get_cell_texts(table))),
            ] == self.states[self.state_index]
            rows = get_cell_texts(table)
            columns = list(zip(*rows, strict=True))
            # A blank is valid in a row or a column that has no score at all.
            assert self.document.invalid_cell_count == sum(
                text in ("x", "y") or (not text and any(row) and any(column))
                for row in rows
                for text, column in zip(row, columns, strict=True)
            )

        def teardown(self):
            self.document.history.setIndex(0)
            self.state_index = 0
            self.assert_matches_reference()

    run_state_machine_as_test(EditingStateMachine, settings=settings(max_examples=60, stateful_step_count=25))
