"""Importing saved documents, both unchanged and after edits in a spreadsheet application."""

import io
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.detection import read_saved_question
from engine.domain.settings import SELECTED_TEXT, ChoiceSetting, ColumnSetSetting, PerColumnSetting
from engine.export import describe_export_losses
from engine.importing import Source, import_table
from engine.importing.document_detection import read_fingerprint
from engine.problems import PROBLEMS, get_questions
from engine.problems.weights.categories import bind_to_categories
from engine.table.data import Diagnostic
from tests.helpers.documents import (
    CLASS_TABLE,
    SKYSCRAPERS,
    edit_document,
    import_document,
    make_setting_edit,
    save_document,
)
from tests.helpers.tables import COUNCIL, detect_certain_problem, get_cell_texts, make_table


def get_warning_text(import_result):
    return " ".join(diagnostic.text for diagnostic in import_result.diagnostics if diagnostic.needs_confirmation)


def rearrange_columns(*order):
    """Return a change that rebuilds the columns. Each item of `order` is an existing index or a new header."""

    def get_cell(row_index, row, column):
        if isinstance(column, int):
            return row[column]
        return row_index * row_index % 5 if row_index else column

    def change(sheets):
        rows = sheets["Input"]
        sheets["Input"] = [
            [row[0], *(get_cell(index, row, column) for column in order)] for index, row in enumerate(rows)
        ]

    return change


SETTING_TEXTS = st.sampled_from(
    ["", "3", "007", "1/3", "60%", "0.50", "2,5", "=A1", "'x", "-0", "1e3", "Note", "9" * 30]
)


@given(st.sampled_from(list(get_questions().values())), st.data())
def test_settings_and_question_round_trip(problem_and_question, data):
    (problem, question) = problem_and_question
    settings = {}
    for setting in problem.get_settings(*problem.questions):
        strategy = st.sampled_from(["", SELECTED_TEXT]) if isinstance(setting, ColumnSetSetting) else SETTING_TEXTS
        strategy = st.sampled_from(["", *list(setting.choices)[1:]]) if isinstance(setting, ChoiceSetting) else strategy
        settings[setting.key] = data.draw(
            st.tuples(strategy, strategy, strategy) if isinstance(setting, PerColumnSetting) else strategy
        )
    names = data.draw(st.tuples(*[st.sampled_from(["", "Quiz (10)", "Total", "Subject", "Top", "'a", "1.50"])] * 3))
    table = make_table([[1, 0, 1], [0, None, 1], [1, "8O", 0]], (), names if any(names) else (), **settings)
    source = Source(save_document(table, problem, question))
    import_result = import_table(problem, source)
    expected = table.with_settings(bind_to_categories(table)).settings  # a bare count gets its category's name
    assert (import_result.table.settings, get_cell_texts(import_result.table), get_warning_text(import_result)) == (
        expected,
        get_cell_texts(table),
        "",
    )
    assert (detect_certain_problem(source), read_saved_question(source)) == (problem, (problem, question))


def test_explicit_options_override_saved_settings():
    assert engine.solve("ranking", save_document())["top"] == 2
    result = engine.solve("ranking", save_document(), top=1, weights=[0, 1, 0])
    assert (result["top"], result["scale"], result["weights"]) == (1, "percent", ["0", "1", "0"])
    assert import_document(save_document(), columns="Quiz,Run").table.settings["out_of"] == ("10", "6")


def test_blank_cells_stay_blank_and_the_option_overrides_the_saved_setting():
    content = save_document(make_table([[1, None], [3, 4]], missing_scores="own"))
    assert get_cell_texts(import_document(content).require_table()) == [["1", ""], ["3", "4"]]
    zero_table = import_document(content, missing="zero").require_table()
    assert (get_cell_texts(zero_table), zero_table.settings) == ([["1", ""], ["3", "4"]], {"missing_scores": "zero"})
    assert "missing" in str(import_document(save_document(make_table([[1, None], [3, 4]]))).error)


def test_persistent_diagnostics_round_trip_without_duplication():
    table = replace(
        CLASS_TABLE,
        diagnostics=(
            Diagnostic("Left out “Di”.", code="excluded-row"),
            Diagnostic("Read 3 students.", is_persistent=False, code="import-summary"),
        ),
    )
    for _ in range(2):
        table = import_document(save_document(table)).require_table()
        assert [diagnostic.text for diagnostic in table.diagnostics if diagnostic.is_persistent] == [
            "When first read: Left out “Di”."
        ]


@pytest.mark.parametrize(
    "change",
    [
        lambda sheets: None,
        lambda sheets: sheets["Input"].append(["Di", 1, 20, 4]),
        lambda sheets: sheets["Input"].pop(1),
        lambda sheets: sheets["Settings"].insert(0, ["My settings"]),
        lambda sheets: sheets["Settings"].append(sheets["Settings"].pop(-3)),
        lambda sheets: sheets.update(Options=sheets.pop("Settings")),
        lambda sheets: sheets.update(Marks=sheets.pop("Input")),
        lambda sheets: sheets.update(Plans=[["a", 1], ["b", 2]], Input=sheets.pop("Input")),
        make_setting_edit("Scale", 1, "Percentages"),
        make_setting_edit("Top", 1, 2),
        make_setting_edit("Quiz", 3, "No"),
    ],
)
def test_harmless_edit_preserves_settings(change):
    import_result = import_document(edit_document(change))
    assert (
        import_result.require_table().settings,
        get_warning_text(import_result),
        import_result.document.fingerprint,
    ) == (CLASS_TABLE.settings, "", "")


@pytest.mark.parametrize(
    ("change", "weights", "expected_text"),
    [
        (rearrange_columns(3, 1, 2), ("1", "3", "1/3"), ""),
        (rearrange_columns(1, 3), ("3", "1"), "settings for “Exam” were not used"),
        (rearrange_columns("Art", 1, 2, 3), ("", "3", "1/3", "1"), "no row for “Art”"),
        (rearrange_columns(1, "Final", 3), ("3", "1/3", "1"), "“Final” has those of “Exam”"),
        (rearrange_columns(3, "Final", 1), ("1", "", "3"), "no row for “Final”"),
        (rearrange_columns(1, 1, 2, 3), ("3", "", "1/3", "1"), "no row for “Quiz”"),
        (lambda sheets: sheets["Input"].insert(0, ["Class 7"]), ("3", "1/3", "1"), "no longer starts"),
    ],
)
def test_settings_are_matched_to_moved_columns(change, weights, expected_text):
    import_result = import_document(edit_document(change))
    assert import_result.require_table().settings["weights"] == weights
    assert expected_text in get_warning_text(import_result)
    assert bool(expected_text) == bool(get_warning_text(import_result))


def test_moved_columns_with_duplicate_names_warn():
    content = save_document(replace(CLASS_TABLE, column_names=("Test", "Test", "Run")))
    assert "Several columns are called “Test”" in get_warning_text(
        import_document(edit_document(rearrange_columns(2, 1, 3), content))
    )


def test_moved_clue_row_warns():
    content = save_document(make_table([[None] * 5] * 5), SKYSCRAPERS, SKYSCRAPERS.questions[0])
    assert not get_warning_text(import_document(edit_document(lambda sheets: None, content), SKYSCRAPERS))
    moved = edit_document(lambda sheets: sheets["Input"].append(sheets["Input"].pop(1)), content)
    assert "last row is called “North”" in get_warning_text(import_document(moved, SKYSCRAPERS))


@pytest.mark.parametrize(
    ("change", "expected_text"),
    [
        (make_setting_edit("Gridproof document format", 1, 4), "newer Gridproof: its format is 4"),
        (make_setting_edit("Gridproof document format", 1, ""), "holds nothing instead of a format"),
        (make_setting_edit("Question", 1, "rank"), "row 3: the question is “rank”"),
        (make_setting_edit("Scale", 1, "points"), "“Scale” is “points”"),
        (make_setting_edit("Scale", 0, "Scales"), "“Scales” is not a setting"),
        (make_setting_edit("Scale", 0, "Top"), "“Top” appears twice"),
        (make_setting_edit("Subject", 2, ""), "a value has no name"),
        (make_setting_edit("Run", 0, ""), "no name under “Subject”"),
        (make_setting_edit("Run", 3, "maybe"), "“Lower is better” is “maybe”"),
        (make_setting_edit("Run", 5, 0.6), "formatted as a percentage"),
        (lambda sheets: sheets.pop("Input"), "no visible sheet “Input”"),
    ],
)
def test_invalid_settings_sheet_is_rejected(change, expected_text):
    import_result = import_document(edit_document(change))
    assert import_result.table is None
    assert expected_text in str(import_result.error)


def test_unused_settings_are_reported():
    assert "is hidden" in get_warning_text(import_document(edit_document(lambda sheets: None, hidden=["Settings"])))
    assert "lacks the line" in get_warning_text(
        import_document(edit_document(lambda sheets: sheets["Settings"].pop(0)))
    )
    assert "are for “weights”" in get_warning_text(import_document(save_document(), PROBLEMS["trees"]))
    assert (
        "no settings sheet"
        in import_document(edit_document(lambda sheets: sheets.pop("Settings"))).diagnostics[-1].text
    )


def test_fingerprint_is_invalid_after_archive_changes():
    stream = io.BytesIO(save_document())
    assert read_fingerprint(stream)
    with zipfile.ZipFile(stream, "a") as archive:
        archive.writestr("xl/more.xml", "")
    assert not read_fingerprint(stream)


@pytest.mark.parametrize("name", ["x" * 32_767, "x" * 32_768, "'" + "x" * 32_766], ids=["fits", "long", "escaped"])
def test_name_is_truncated_only_with_warning(name):
    table = make_table([[1]], [name])
    reopened_names = import_document(save_document(table, COUNCIL, COUNCIL.questions[0]), COUNCIL).table.row_names
    assert bool(describe_export_losses(COUNCIL, table, "xlsx")) == (reopened_names != (name,))
