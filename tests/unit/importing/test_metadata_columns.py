"""Metadata columns, which belong to their rows but are not solved."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.domain.result import solve_table
from engine.domain.result_columns import align_to_table_rows, insert_metadata_columns
from engine.domain.solution import ResultColumn, ScaledMatrix
from engine.export import export_results, export_table
from engine.importing import ImportOptions, Source, import_table, overrides
from engine.importing.overrides import AxisRole
from engine.importing.paste import parse_pasted_block
from engine.table.data import COLUMNS, MetadataColumn
from engine.table.edits import merge_pasted_metadata
from tests.helpers.tables import COUNCIL, WEIGHTS, get_cell_texts

GRADEBOOK = """Name,ID,Email,Class,Maths,Art,Total,Final grade,Spare
Ann Lee,007,a@x.org,3B,5,6,11,Merit award,
Bob Ray,12345678901234567890123,b@x.org,3A,9,7,16,Top award,
Ann Lee,5120,c@x.org,3B,2,8,10,No award,
"""
ID_COLUMN = MetadataColumn("ID", ("007", "12345678901234567890123", "5120"))
VOTES = """name,id,party,motion,date,vote
Ann,01,Red,Parks,May 3,yes
Ann,02,Blue,Parks,May 3,no
Bob,03,Red,Parks,May 3,yes
Ann,01,Red,Roads,June 9,no
Ann,02,Blue,Roads,June 9,yes
Bob,03,Red,Roads,June 9,yes
"""


def import_with_inferred_metadata(text, problem=WEIGHTS, **options):
    source = Source(text)
    source.infers_metadata = True
    return import_table(problem, source, ImportOptions(**options))


def read_table(text, problem=WEIGHTS, **options):
    return import_table(problem, Source(text), ImportOptions(**options)).require_table()


def get_metadata_headers(import_result):
    return [column.header for column in import_result.table.metadata_columns]


def test_selected_column_retains_source_text_and_none_is_selected_by_default():
    assert read_table(GRADEBOOK, carry="id").metadata_columns == (ID_COLUMN,)
    assert read_table(GRADEBOOK).metadata_columns == ()
    transposed_text = "\n".join(map(",".join, zip(*csv.reader(io.StringIO(GRADEBOOK)), strict=True)))
    assert read_table(transposed_text, transpose=True, carry="ID", rows="5-6").metadata_columns == (ID_COLUMN,)


def test_metadata_column_is_not_data():
    assert read_table("Name,Maths,Art\nAnn,1,2\nBob,3,4\n", carry="Art").column_names == ("Maths",)


def test_unknown_column_is_named_in_error():
    assert "There is no column “Party”" in str(
        import_table(WEIGHTS, Source(GRADEBOOK), ImportOptions(carry="Party")).error
    )


@pytest.mark.parametrize("options", [{}, {"columns": "5-6"}])
def test_inference_skips_computed_and_blank_columns(options):
    import_result = import_with_inferred_metadata(GRADEBOOK, **options)
    assert get_metadata_headers(import_result) == ["ID", "Email", "Class"]
    (message,) = [diagnostic.text for diagnostic in import_result.diagnostics if "“Email”" in diagnostic.text]
    assert message.startswith("Kept columns 2 (“ID”), 3 (“Email”) and 4 (“Class”)")


def test_role_override_adds_or_removes_metadata_column():
    import_result = import_with_inferred_metadata(GRADEBOOK)
    options_with_art = overrides.assign_role(import_result, COLUMNS, 5, AxisRole.METADATA)
    options_without_email = overrides.assign_role(import_result, COLUMNS, 2, AxisRole.EXCLUDED)
    assert get_metadata_headers(import_table(WEIGHTS, import_result.source, options_with_art)) == [
        "ID",
        "Email",
        "Class",
        "Art",
    ]
    assert get_metadata_headers(import_table(WEIGHTS, import_result.source, options_without_email)) == ["ID", "Class"]


@pytest.mark.parametrize("options", [{"long": "name,motion,vote"}, {"long": "motion,name,vote", "transpose": True}])
def test_long_format_distinguishes_duplicate_names(options):
    for table in (
        read_table(VOTES, COUNCIL, carry="id,party", **options),
        import_with_inferred_metadata(VOTES, COUNCIL, **options).table,
    ):
        assert table.row_names == ("Ann", "Ann", "Bob")
        assert table.metadata_columns == (
            MetadataColumn("id", ("01", "02", "03")),
            MetadataColumn("party", ("Red", "Blue", "Red")),
        )
        assert get_cell_texts(table) == [["1", "0"], ["0", "1"], ["1", "1"]]


def test_inference_retains_party_that_varies_within_a_member():
    text = "name,party,motion,vote\nAnn,Red,A,yes\nBob,Red,A,no\nAnn,Blue,B,no\nBob,Red,B,yes\n"
    assert import_with_inferred_metadata(text, COUNCIL, long="name,motion,vote").table.metadata_columns == (
        MetadataColumn("party", ("Red / Blue", "Red")),
    )


def test_party_change_does_not_split_member():
    table = read_table(
        VOTES.replace("Red,Roads,June 9,yes", "Blue,Roads,June 9,yes"), COUNCIL, long="1,4,6", carry="2-3"
    )
    assert table.metadata_columns[1].texts == ("Red", "Blue", "Red / Blue")
    assert any("“party” differs among the records of “Bob”" in diagnostic.text for diagnostic in table.diagnostics)


def test_record_id_does_not_distinguish_members():
    text = "id,name,motion,vote\n1,Ann,A,yes\n2,Bob,A,no\n3,Ann,B,no\n4,Bob,B,no\n"
    table = import_with_inferred_metadata(text, COUNCIL, long="name,motion,vote").table
    assert (table.row_names, table.metadata_columns) == (("Ann", "Bob"), ())


def test_results_align_metadata_with_their_rows():
    students = engine.solve("ranking", GRADEBOOK, carry=["ID"])["students"]
    assert [record["carried"] for record in students] == [{"ID": text} for text in ID_COLUMN.texts]
    chairs = engine.solve("council", VOTES, long="1,4,6", carry="id")["answers"]
    assert [record["carried"]["id"] for record in chairs] == ["01", "02", "03"]
    table = replace(read_table(GRADEBOOK), metadata_columns=(ID_COLUMN._replace(header="Rank"),))
    result = solve_table(WEIGHTS, table, WEIGHTS.find_question("ranking"))
    rows = csv.DictReader(io.StringIO(b"".join(export_results(result, "csv")).decode("utf-8-sig")))
    assert [(row["Rank"], row["Rank (2)"]) for row in rows] == [
        ("1", f"'{ID_COLUMN.texts[1]}"),
        ("2", "'007"),
        ("3", "5120"),
    ]
    for format_name in ("text", "html"):
        text = b"".join(export_results(result, format_name)).decode()
        assert text.index(ID_COLUMN.texts[1]) < text.index("007") < text.index("5120")


def test_row_without_answer_is_retained_in_aligned_results():
    matrix = ScaledMatrix(WEIGHTS.schema, read_table(GRADEBOOK, carry="ID"))
    rows = np.array([2, 0])
    ranks = ResultColumn("Rank", lambda answer: answer + 1, rows.argsort)
    names = ResultColumn("Student", lambda answer: matrix.get_row_name(rows[answer]), rows.argsort, row_indices=rows)
    columns = insert_metadata_columns(align_to_table_rows([ranks, names], matrix), matrix.table)
    values = [[column.get_value(row) for column in columns] for row in range(3)]
    assert values == [[2, "Ann Lee", "007"], ["", "Bob Ray", ID_COLUMN.texts[1]], [1, "Ann Lee", "5120"]]


@pytest.mark.parametrize("format_name", ["csv", "xlsx"])
@pytest.mark.parametrize("texts", [ID_COLUMN.texts, ("=1+2", "'quoted", 'a, "b"'), ("", "", ""), ("1", "2.10", "TRUE")])
def test_metadata_columns_round_trip(format_name, texts):
    metadata_columns = (MetadataColumn("Total", texts), MetadataColumn("", texts[::-1]))
    table = replace(read_table(GRADEBOOK), metadata_columns=metadata_columns, column_names=("[carried] x", "Art"))
    import_result = import_table(WEIGHTS, Source(b"".join(export_table(WEIGHTS, table, format_name))))
    assert not import_result.needs_confirmation
    assert (import_result.table.metadata_columns, import_result.table.column_names) == (
        metadata_columns,
        table.column_names,
    )
    assert get_cell_texts(import_result.table) == get_cell_texts(table)


def test_saved_metadata_survives_title_row_and_transposition():
    csv_text = b"".join(export_table(WEIGHTS, read_table(GRADEBOOK, carry="ID"), "csv")).decode("utf-8-sig")
    assert read_table(f"Class list,,,\n{csv_text}").metadata_columns == (ID_COLUMN,)
    assert read_table(csv_text, transpose=True).row_names == ("Maths", "Art")


@pytest.mark.parametrize(
    ("pasted", "ids", "cleared_headers"),
    [
        ("Bob\t1\t2\nAnn\t3\t4\n", ("2", "1", "3"), []),
        ("Cy\t1\t2\nAnn\t3\t4\n", ("", "1", "3"), ["ID"]),
        ("1\t2\n3\t4\n", ("1", "2", "3"), []),
        ("Name\tID\tMaths\tArt\nCy\t09\t1\t2\n", ("09", "2", "3"), []),
    ],
)
def test_pasted_block_does_not_attach_id_to_another_name(pasted, ids, cleared_headers):
    table = read_table("Name,ID,Maths,Art\nAnn,1,5,6\nBob,2,7,3\nDee,3,1,9\n", carry="ID")
    block, _ = parse_pasted_block(WEIGHTS, pasted, ImportOptions(), None, table, (0, 0))
    assert block.shape[COLUMNS] == 2
    assert merge_pasted_metadata(table, 0, block) == ((MetadataColumn("ID", ids),), cleared_headers)
