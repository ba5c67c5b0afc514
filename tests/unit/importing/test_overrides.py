"""An override or an option changes one aspect of the layout and retains the rest as inferred."""

import pytest

import engine
from engine.importing import ImportOptions, Source, import_table, overrides
from engine.importing.overrides import AxisRole
from engine.problems.weights import WEIGHTS
from engine.table.data import COLUMNS, ROWS

CSV_WITH_MAXIMA = (
    "Student ID,Essay,Lab,Exam\nMax points,20,10,100\n40213377,17,8,77\n40218841,12,9,68\n40210592,19,6,91\n"
)
CSV_WITH_NAMES = "Name,Essay,Lab\nAda,17,8\nBen,12,9\nCy,19,6\nDee,23,11\n"
IDS = ("40213377", "40218841", "40210592")


def import_text(text, **options):
    return import_table(WEIGHTS, Source(text), ImportOptions(**options))


def apply_override(import_result, override, *arguments):
    return import_table(WEIGHTS, import_result.source, override(import_result, *arguments))


def test_rows_and_columns_have_roles_and_exclusion_reasons():
    layout = import_text(CSV_WITH_MAXIMA).layout
    rows, columns = overrides.get_axis_roles(layout)
    assert rows.tolist() == [AxisRole.HEADERS, AxisRole.MAXIMA, AxisRole.DATA, AxisRole.DATA, AxisRole.DATA]
    assert columns.tolist() == [AxisRole.NAMES, AxisRole.DATA, AxisRole.DATA, AxisRole.DATA]
    assert overrides.get_exclusion_reason(layout, ROWS, 1) == "the maximum scores"


def test_selecting_or_excluding_columns_retains_names_and_maxima():
    for import_result in (
        import_text(CSV_WITH_MAXIMA, columns="2-3"),
        apply_override(import_text(CSV_WITH_MAXIMA), overrides.assign_role, COLUMNS, 3, AxisRole.EXCLUDED),
    ):
        table = import_result.require_table()
        assert (table.row_names, table.column_names, table.settings) == (
            IDS,
            ("Essay", "Lab"),
            {"out_of": ("20", "10"), "default_weights": "points"},
        )


def test_maxima_role_can_be_assigned_and_reverted():
    with_maxima = apply_override(import_text(CSV_WITH_NAMES), overrides.assign_role, ROWS, 4, AxisRole.MAXIMA)
    assert (with_maxima.require_table().row_names, with_maxima.require_table().settings) == (
        ("Ada", "Ben", "Cy"),
        {"out_of": ("23", "11"), "default_weights": "points"},
    )
    restored_table = apply_override(with_maxima, overrides.assign_role, ROWS, 4, AxisRole.DATA).require_table()
    assert (restored_table.shape, restored_table.settings) == ((4, 2), {})


def test_maxima_option_selects_one_row_or_none():
    assert import_text(CSV_WITH_NAMES, maxima="Dee").require_table().settings == {
        "out_of": ("23", "11"),
        "default_weights": "points",
    }
    assert import_text(CSV_WITH_MAXIMA, maxima="none").require_table().settings == {}
    with pytest.raises(engine.InputError, match="one row"):
        engine.solve("ranking", CSV_WITH_NAMES, maxima="2-3")


def test_transposing_twice_restores_table():
    transposed = apply_override(import_text(CSV_WITH_NAMES), overrides.transpose_layout)
    assert (transposed.require_table().row_names, transposed.require_table().column_names) == (
        ("Essay", "Lab"),
        ("Ada", "Ben", "Cy", "Dee"),
    )
    assert apply_override(
        transposed, overrides.assign_role, COLUMNS, 1, AxisRole.EXCLUDED
    ).require_table().row_names == ("Lab",)
    assert apply_override(transposed, overrides.transpose_layout).require_table().row_names == (
        "Ada",
        "Ben",
        "Cy",
        "Dee",
    )


@pytest.mark.parametrize("options", [{"rows": "2-5"}, {"columns": "no such column"}])
def test_data_range_uses_adjacent_labels_even_after_error(options):
    import_result = import_text(CSV_WITH_NAMES + ",,\nPupil,Oral,Quiz\nEd,3,4\nFlo,5,2\n", **options)
    table = apply_override(import_result, overrides.select_data_range, range(7, 9), range(1, 3)).require_table()
    assert (table.row_names, table.column_names) == (("Ed", "Flo"), ("Oral", "Quiz"))
