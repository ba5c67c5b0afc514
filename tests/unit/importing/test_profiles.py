"""An import profile applies to the next source with the same layout, and to no other."""

import pytest

from engine.importing import ImportOptions, Source, import_table
from engine.importing.profiles import create_profile, import_with_profiles
from engine.problems import PROBLEMS
from tests.helpers.tables import get_cell_texts

WEIGHTS = PROBLEMS["weights"]
COUNCIL = PROBLEMS["council"]
HEADER_LINES = "Exported 3 May 2031,,,,\nName,Essay,Lab,Oral,Exam\nTop,20,10,5,\n"
FIRST_EXPORT = HEADER_LINES + "Ada,17,8,3,\nBen,12,9,4,\nDemo,11,5,2,\nCy,19,6,1,\n"
CORRECTED_OPTIONS = ImportOptions(rows="4-5,7", columns="2-3", header="2", labels="1", maxima="3")
NEXT_EXPORT = (
    HEADER_LINES.replace("3 May", "10 May") + "Al,1,2,3,\nDemo,3,3,1,\nBo,14,5,1,\nDi,7,8,2,\nEd,9,4,4,\nFlo,16,7,5,\n"
)


def import_with_profile(
    second_text, first_text=FIRST_EXPORT, options=CORRECTED_OPTIONS, problem=WEIGHTS, import_options=None
):
    """Import `second_text` with a profile created from `first_text`. Return None if it does not match."""
    profile = create_profile(problem.key, import_table(problem, Source(first_text), options))
    profile_match = import_with_profiles(problem, Source(second_text), import_options or ImportOptions(), [profile])
    return profile_match and profile_match[0]


@pytest.mark.parametrize(
    ("text", "import_options"), [(NEXT_EXPORT, None), (NEXT_EXPORT.replace(",", "\t"), ImportOptions(delimiter="tab"))]
)
def test_profile_imports_new_rows_and_repeats_exclusions(text, import_options):
    import_result = import_with_profile(text, import_options=import_options)
    table = import_result.require_table()
    assert (table.row_names, table.column_names) == (("Al", "Bo", "Di", "Ed", "Flo"), ("Essay", "Lab"))
    assert (table.settings, import_result.needs_confirmation) == (
        {"out_of": ("20", "10"), "default_weights": "points"},
        False,
    )


@pytest.mark.parametrize(
    "changed",
    [
        NEXT_EXPORT.replace("Essay,Lab", "Lab,Essay"),
        NEXT_EXPORT.replace("Top,20,10,5,\n", ""),
        "One more title,,,,\n" + NEXT_EXPORT,
        NEXT_EXPORT + ",,,,\nGus,1,2,3,\n",
        NEXT_EXPORT.replace("\n", ",7\n"),
    ],
)
def test_profile_does_not_match_changed_layout(changed):
    assert import_with_profile(changed) is None


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [(NEXT_EXPORT + "Total,47,26,15,\n", "Total"), (NEXT_EXPORT.replace("5,1,\n", "5,1,60\n"), "Exam")],
)
def test_new_total_row_or_column_content_warns(text, expected_text):
    assert any(
        expected_text in diagnostic.text
        for diagnostic in import_with_profile(text).diagnostics
        if diagnostic.needs_confirmation
    )


def test_transposed_source_may_gain_columns():
    first_text = "Task,Ada,Ben\nEssay,17,12\nLab,8,9\n"
    second_text = "Task,Al,Bo,Cy\nEssay,1,2,7\nLab,3,9,4\n"
    options = ImportOptions(rows="2-3", columns="2-3", header="1", labels="1", transpose=True)
    assert import_with_profile(second_text, first_text, options).require_table().row_names == ("Al", "Bo", "Cy")


def test_profile_stores_vote_labels():
    first_text = "Who,A,B\nAda,pip,zog\nBen,zog,pip\n"
    second_text = "Who,A,B\nAl,zog,zog\nBo,pip,zog\nCy,pip,pip\n"
    import_result = import_with_profile(second_text, first_text, ImportOptions(yes="pip", no="zog"), COUNCIL)
    assert get_cell_texts(import_result.require_table()) == [["0", "0"], ["1", "0"], ["1", "1"]]


def test_profile_stores_long_format_columns():
    first_text = "Who,Task,Mark\nAda,Lab,3\nAda,Oral,4\nBen,Lab,5\nBen,Oral,1\n"
    import_result = import_with_profile(first_text + "Cy,Lab,2\nCy,Oral,9\n", first_text, ImportOptions(long="1,2,3"))
    assert import_result.require_table().row_names == ("Ada", "Ben", "Cy")


def test_headerless_table_has_no_profile():
    assert (
        create_profile("weights", import_table(WEIGHTS, Source("5,6,1\n7,8,3\n2,9,4\n"), ImportOptions(rows="1-2")))
        is None
    )


def test_profile_contains_no_cell_text():
    stored = repr(create_profile("weights", import_table(WEIGHTS, Source(FIRST_EXPORT), CORRECTED_OPTIONS)))
    assert not any(word in stored for word in ("Ada", "Demo", "Essay", "Exported"))
