"""Totals line up with the rows of the source, through edits and storage."""

from dataclasses import replace

import numpy as np
import pytest

from engine.domain.alignment import align_with_source, get_aligned_columns
from engine.domain.result import solve_table
from engine.export import export_table
from engine.export.autosave_format import AutosaveRecord, UnreadableAutosaveError, deserialize_record, serialize_record
from engine.export.clipboard import serialize_answers
from engine.importing import ImportOptions, Source, import_table
from engine.importing.source_rows import format_source_rows, parse_source_rows
from engine.table import edits, sorting
from engine.table.cells import Cells
from engine.table.data import ROWS, SourceRowMap, TableData
from tests.helpers.tables import WEIGHTS

SOURCE = "Spring term,,\nName,Maths,Art\nMax,10,10\nAnn,5,6\n,,\nBob,9,7\nCy,2,8\nAverage,5.33,7\n"
HEADER = "Student\tTotal\tRank"
EMPTY = "\t\t"
EXPECTED = [EMPTY, HEADER, EMPTY, "Ann\t55\t2", EMPTY, "Bob\t80\t1", "Cy\t50\t3", EMPTY]


def read_table(text=SOURCE, **options):
    return import_table(WEIGHTS, Source(text), ImportOptions(**options)).require_table()


def copy_aligned_lines(table):
    result = solve_table(WEIGHTS, table, WEIGHTS.find_question("ranking"))
    table_rows, header_index, _ = align_with_source(table)
    content = serialize_answers(get_aligned_columns(result.solution), table_rows, header_index, ".", lambda _: None)
    assert content.html.count("<tr>") == len(table_rows)
    return content.text.splitlines()


def reverse_rows(table):
    return sorting.build_reorder_edit(table, np.arange(table.shape[ROWS])[::-1], str).apply(table)[0]


def insert_student(table, row):
    steps = edits.build_insert_edit(table, ROWS, row, 1), edits.RenameEdit(ROWS, row, ("Di",))
    return edits.BatchEdit([*steps, edits.FillEdit(row, 0, Cells(np.array([[1, 1]])))]).apply(table)[0]


def reopen_document(table):
    return import_table(WEIGHTS, Source(b"".join(export_table(WEIGHTS, table, "xlsx")))).require_table()


def reopen_autosave(table):
    return deserialize_record(b"".join(serialize_record(AutosaveRecord(table))), WEIGHTS).table


def test_each_source_row_has_a_line_with_name_total_and_rank():
    assert copy_aligned_lines(read_table()) == EXPECTED


def test_a_source_without_a_header_gets_no_header_line():
    assert copy_aligned_lines(read_table("Ann,5,6\nBob,9,7\n")) == ["Ann\t5.5\t2", "Bob\t8\t1"]


def test_a_table_without_a_source_gets_a_header_line_and_its_own_order():
    table = reverse_rows(replace(read_table(), source_rows=None))
    assert copy_aligned_lines(table) == [HEADER, "Cy\t50\t3", "Bob\t80\t1", "Ann\t55\t2"]


@pytest.mark.parametrize("reopen", [lambda table: table, reopen_document, reopen_autosave])
def test_lines_stay_aligned_after_sort_delete_and_insert(reopen):
    table = reverse_rows(read_table())
    assert copy_aligned_lines(reopen(table)) == EXPECTED
    table = insert_student(edits.build_delete_edit(table, ROWS, [range(1, 2)]).apply(table)[0], 1)
    expected = [EMPTY, HEADER, EMPTY, "Ann\t55\t1", EMPTY, EMPTY, "Cy\t50\t2", EMPTY, "Di\t10\t3"]
    assert copy_aligned_lines(reopen(reopen(table))) == expected


@pytest.mark.parametrize(
    "build_edit",
    [
        lambda table: edits.build_delete_edit(table, ROWS, [range(1), range(2, 3)]),
        lambda table: edits.build_insert_edit(table, ROWS, 1, 2),
        lambda table: edits.build_resize_edit(table, 1, 1),
        lambda table: edits.TransposeEdit(),
        lambda table: sorting.build_reorder_edit(table, np.array([2, 0, 1]), str),
    ],
)
def test_undo_restores_the_source_rows(build_edit):
    table = read_table()
    edited, undo = build_edit(table).apply(table)
    assert edited.source_rows is None or edited.source_rows.is_valid(edited.shape[ROWS])
    assert copy_aligned_lines(undo.apply(edited)[0]) == EXPECTED


def test_source_row_map_longer_than_one_xlsx_cell_round_trips():
    indices = np.random.default_rng(1).permutation(8000) + 3
    table = TableData(Cells(np.ones((8000, 1), np.int8)), source_rows=SourceRowMap(indices, 8005, 1))
    assert reopen_document(table).source_rows.indices.tolist() == indices.tolist()


def test_stored_source_rows_do_not_apply_to_reordered_names():
    table = read_table()
    tokens = format_source_rows(WEIGHTS.schema, table)
    assert tokens[:-1] == ["4", "6-7", "of", "8,", "header", "2,", "names"]
    assert parse_source_rows(tokens, WEIGHTS.schema, reverse_rows(table)) is None


@pytest.mark.parametrize("spans", ["4 6", "4 4 7", "2 6-7", "4 8-9", "7-4 1", "x", "1-99999999"])
def test_invalid_stored_source_rows_are_ignored(spans):
    table = read_table()
    assert parse_source_rows([spans, *format_source_rows(WEIGHTS.schema, table)[2:]], WEIGHTS.schema, table) is None


def test_autosave_with_invalid_source_rows_is_rejected():
    with pytest.raises(UnreadableAutosaveError, match="damaged"):
        reopen_autosave(replace(read_table(), source_rows=SourceRowMap(np.array([0, 1, 9]), 8)))
