"""Import of gradebooks in several languages, with maxima, weights and letter grades."""

import pytest

from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from tests.helpers.sample_sheets import NAMES, SCORES
from tests.helpers.tables import COUNCIL, WEIGHTS, get_cell_texts

# The name, the class, the final mark, the average, the rank, the pass mark, and the row of averages.
LANGUAGES = [
    "Name,Class,Final grade,Average,Rank,Pass mark,Class average",
    "姓名,班级,总评,平均分,名次,及格线,班级平均",
    "氏名,組,総合,平均,順位,合格点,平均点",
    "Nama,Kelas,Nilai Akhir,Rata-rata,Peringkat,KKM,Rata-rata kelas",
    "Name,Klasse,Endnote,Schnitt,Platz,Bestehensgrenze,Durchschnitt",
    "Naam,Klas,Eindcijfer,Gemiddelde,Plaats,Cesuur,Klasgemiddelde",
    "Nom,Classe,Note finale,Moyenne,Rang,Seuil,Moyenne de la classe",
    "Nombre,Grupo,Nota final,Promedio,Puesto,Nota mínima,Promedio del grupo",
    "Nome,Turma,Nota final,Média,Classificação,Nota de aprovação,Média da turma",
]


@pytest.mark.parametrize("localized_terms", LANGUAGES)
def test_localized_non_data_is_excluded_without_confirmation(localized_terms):
    name, group, final, average, rank, threshold, summary = localized_terms.split(",")
    lines = [f"{name},{group},K1,K2,K3,{final},{average},{rank}", f"{threshold},,60,60,50,,,"]
    for index, (a, b, c) in enumerate(SCORES):
        student_rank = 1 + sum(sum(other_scores) > a + b + c for other_scores in SCORES)
        computed_cells = f"{0.2 * a + 0.3 * b + 0.5 * c:.1f},{(a + b + c) / 3:.0f},{student_rank}"
        lines.append(f"{NAMES[index]},{1 + index % 2},{a},{b},{c},{computed_cells}")
    import_result = import_table(WEIGHTS, Source("\n".join([*lines, f"{summary},,74.5,67,69.8,,,"])))
    assert get_cell_texts(import_result.require_table()) == [list(map(str, row)) for row in SCORES]
    assert list(import_result.table.row_names) == NAMES
    assert not import_result.needs_confirmation


@pytest.mark.parametrize(
    "text",
    [
        "Name,A,B\nAna,17/20,8.50 / 10\nBo,9/20,7/10\n",
        "Name,A,B\nOut of,20.00,10\nAna,17,8.50\nBo,9,7\n",
        "Name,A [Total Pts: 20 Score] |1,B [Total Pts: 10 Score] |2\nAna,17,8.50\nBo,9,7\n",
    ],
)
def test_maxima_prefill_out_of(text):
    table = import_table(WEIGHTS, Source(text)).require_table()
    assert (get_cell_texts(table), table.settings) == (
        [["17", "8.5"], ["9", "7"]],
        {"out_of": ("20", "10"), "default_weights": "points"},
    )


def test_scores_with_another_denominator_than_their_column_are_invalid():
    import_result = import_table(
        WEIGHTS, Source("Name,A,B\nAna,18/25,8/25\nBo,17/20,7/25\nCy,9/10,-/10\nDi,15/20.0,3/25\n")
    )
    assert "(“Ana”, “A”): “18/25” has a maximum of its own" in str(import_result.error)
    assert get_cell_texts(import_result.table) == [["18/25", "8"], ["17", "7"], ["9/10", ""], ["15", "3"]]
    assert import_result.table.settings == {"out_of": ("20", "25"), "default_weights": "points"}


def test_letter_grades_use_suggested_or_custom_values():
    source = Source("Name,Maths,Art\nAna,A-,B\nBo,C,B+\nCy,F,A\n")
    suggested_options = import_with_suggestions(WEIGHTS, source).suggestions[0].options
    assert get_cell_texts(import_table(WEIGHTS, source, ImportOptions(**suggested_options)).require_table()) == [
        ["3.7", "3"],
        ["2", "3.3"],
        ["0", "4"],
    ]
    custom_options = ImportOptions(grades="a=9,a-=8,b+=7,b=6,c=5")
    assert "“F” is not a number" in str(import_table(WEIGHTS, source, custom_options).error)


@pytest.mark.parametrize("name", ["Marks", "Low", "Max", "Page", "Best", "Mean"])
@pytest.mark.parametrize(("problem", "cells"), [(WEIGHTS, ["4,9", "7,2", "5,6"]), (COUNCIL, ["y,n", "n,y", "y,y"])])
def test_name_that_is_also_keyword_is_retained(problem, cells, name):
    import_result = import_table(problem, Source(f"Name,A,B\nAna,{cells[0]}\nBo,{cells[1]}\n{name},{cells[2]}\n"))
    assert (import_result.require_table().row_names[-1], import_result.needs_confirmation) == (name, False)


def test_saved_table_reopens_complete_with_suggestion_to_exclude_added_comments():
    source = Source("Student \\ Subject,Maths,Art,Remarks\nAna,70,80,good\nBo,60,95,late\nCy,90,50,\n")
    import_result = import_with_suggestions(WEIGHTS, source)
    assert import_result.table.shape == (3, 3)
    assert import_table(
        WEIGHTS, source, ImportOptions(**import_result.suggestions[0].options)
    ).require_table().column_names == ("Maths", "Art")


def test_thousands_of_total_columns_are_imported():
    text = (
        ",".join(["Total"] * 5000)
        + "\n"
        + "".join(",".join(str(7 * index * row % 19) for index in range(5000)) + "\n" for row in (1, 2))
    )
    assert import_table(WEIGHTS, Source(text)).require_table().shape == (2, 5000)
