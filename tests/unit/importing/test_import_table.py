"""Import of realistic inputs yields the expected table, or a message with a suggested fix."""

from dataclasses import replace

import pytest

from engine.importing import ImportOptions, Source, import_with_suggestions
from tests.helpers.tables import COUNCIL, DATA_DIRECTORY, TREES, WEIGHTS, get_cell_texts

SCORES = [["91.5", "78", "64"], ["72", "85.25", "70"], ["65", "60", "88.5"], ["80", "81", "59"]]
VOTES = [["1", "0", "1", "1"], ["1", "1", "0", "0"], ["0", "1", "0", "1"], ["0", "0", "1", "1"], ["1", "0", "0", "0"]]
SCORE_LINES = "Ana,91.5,78,64\nBo,72,85.25,70\nCy,65,60,88.5\nDai,80,81,59\n"
HEADER_LINE = "Name,Maths,Physics,Art\n"
ROLL_CALL = "Member,A,B,C,D\nAna,y,n,y,y\nBo,y,y,n,n\nCy,n,y,n,y\nDai,n,n,y,y\nEli,y,n,n,n\n"


def import_content(problem, content, **options):
    return import_with_suggestions(problem, Source(content), ImportOptions(**options))


def read_sample(name):
    return (DATA_DIRECTORY / "typed" / name).read_bytes()


def format_messages(import_result):
    """Join the diagnostics, the error and the suggested flags of `import_result`."""
    texts = [diagnostic.text for diagnostic in import_result.diagnostics]
    return " ".join([*texts, str(import_result.error or ""), *map(format_flags, import_result.suggestions)])


def format_flags(suggestion):
    return " ".join(f"--{key} {value}" for key, value in suggestion.options.items())


def format_csv_with_column(header, values, *, first=False):
    lines = zip((HEADER_LINE + SCORE_LINES).splitlines(), [header, *values], strict=True)
    return "".join(f"{cell},{line}\n" if first else f"{line},{cell}\n" for line, cell in lines)


@pytest.mark.parametrize(
    "name",
    [
        "pasted.tsv",
        "unicode.txt",
        "aligned.txt",
        "markdown.md",
        "percent.csv",
        "report.csv",
        "course-export.csv",
    ],
)
def test_gradebook_formats_import_same_scores(name):
    table = import_content(WEIGHTS, read_sample(f"scores-{name}")).require_table()
    assert get_cell_texts(table) == SCORES
    assert "Bjørn" in table.row_names[1]
    assert len(table.column_names) == 3


def test_ambiguous_encoding_is_reported_and_can_be_overridden():
    detected_result = import_content(WEIGHTS, read_sample("scores-european.csv"))
    assert get_cell_texts(detected_result.require_table()) == SCORES
    assert any("was read as" in diagnostic.text for diagnostic in detected_result.diagnostics)
    assert (
        import_content(WEIGHTS, read_sample("scores-european.csv"), encoding="cp1252").require_table().row_names[1]
        == "Bjørn"
    )


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (format_csv_with_column("Student ID", [20417, 20388, 20502, 20391], first=True), "Student ID"),
        (format_csv_with_column("#", [1, 2, 3, 4], first=True), "IDs or row numbers"),
        (format_csv_with_column("Kennung", [7, 3, 9, 4], first=True), "before the names"),
        (format_csv_with_column("ID", [17, 38, 2, 91]), "IDs"),
        (format_csv_with_column("Age", [15, 16, 15, 15]), "Age"),
        (format_csv_with_column("Average", [77.8, 75.8, 71.2, 73.3]), "calculated"),
        (format_csv_with_column("Weighted total", [80.85, 75.58, 68.2, 76.1]), "calculated"),
        (format_csv_with_column("Rank", [1, 2, 4, 3]), "a rank"),
        (format_csv_with_column("Grade", "ABDC"), "not scores"),
        (format_csv_with_column("Project", [""] * 4), "no scores"),
        (format_csv_with_column("Born", ["2010-04-01"] * 4), "not scores"),
        ("Year,2024\nTeacher,Ms Ek\n\n" + HEADER_LINE + SCORE_LINES, "Year"),
        (",Science,,Humanities\n" + HEADER_LINE + SCORE_LINES, "Science"),
        (HEADER_LINE + ",-,-,-\n" + SCORE_LINES, "no name"),
        (HEADER_LINE + "Out of,100,100,100\n" + SCORE_LINES, "the maximum scores"),
        (HEADER_LINE + "Points,100,100,100\n" + SCORE_LINES, "the maximum scores"),
        (HEADER_LINE + ",100,100,100\n" + SCORE_LINES, "the maximum scores"),
        (HEADER_LINE + ",1,2,3\n" + SCORE_LINES, "about the subjects"),
        (HEADER_LINE + "Pass mark,60,60,50\n" + SCORE_LINES, "about the subjects"),
        (HEADER_LINE + SCORE_LINES + "\nLowest,65,60,59\nNo. passed,4,4,3\nPass rate,100%,100%,75%\n", "Pass rate"),
        (format_csv_with_column("Art - Max Points", [100] * 4), "the maximum scores"),
        (format_csv_with_column("Klasse", [7] * 4), "details"),
        (format_csv_with_column("Schnitt", [77.8, 75.8, 71.2, 73.3]), "calculated"),
        ("Class 7B,1,2,3\n" + SCORE_LINES, "read as headings"),
        (format_csv_with_column("Last downloaded from this course", [1700000000] * 4), "added by Moodle"),
        (HEADER_LINE + "Weight,0.5,0.3,0.2\n" + SCORE_LINES, "the weights"),
        (HEADER_LINE + SCORE_LINES + "Class mean,77.1,76.1,70.4\nMin,65,60,59\n", "calculated"),
        (HEADER_LINE + SCORE_LINES + ",308.5,304.25,281.5\n", "calculated"),
        (HEADER_LINE + SCORE_LINES + "\nExported on 3 May\nPage:,1\n", "footer"),
        (HEADER_LINE + SCORE_LINES.replace("Cy", HEADER_LINE + "Cy"), "repeated headings"),
        ("```csv\n" + HEADER_LINE + SCORE_LINES + "```\n", "footer"),
        ("sep=;\n" + (HEADER_LINE + SCORE_LINES).replace(",", ";").replace(".", ","), "decimal comma"),
        ("Name,2022,2023,2024\n" + SCORE_LINES, ""),
        (",1,2,3\n" + SCORE_LINES, ""),
        ("Maths,Physics,Art\n" + SCORE_LINES, ""),
        (format_csv_with_column("", [1, 2, 3, 4], first=True)[1:], "row numbers"),
        ("# A tibble: 4 x 4\n" + format_csv_with_column("", [1, 2, 3, 4], first=True).replace(",", " "), "tibble"),
        ((HEADER_LINE + SCORE_LINES).replace("\n", "\r"), ""),
        ((HEADER_LINE + SCORE_LINES).replace("\n", ",\n"), ""),
        ((HEADER_LINE + SCORE_LINES).replace(",", " ").replace("Ana", "Ana Maria Ash"), ""),
        (HEADER_LINE + SCORE_LINES.replace("78", "7.8e1").replace("Bo", '"Bo,\n""B"""'), ""),
        (HEADER_LINE + SCORE_LINES.replace("Dai", "Max"), ""),
    ],
)
def test_non_data_is_excluded_and_reported(text, expected_message):
    import_result = import_content(WEIGHTS, text)
    assert get_cell_texts(import_result.require_table()) == SCORES
    assert expected_message in format_messages(import_result)
    assert import_result.table.column_names[0] in ("Maths", "2022", "1")


@pytest.mark.parametrize(
    ("headers", "names"),
    [
        ("Name,Maths,,Art\n,Spring,Autumn,\n", ("Maths Spring", "Maths Autumn", "Art")),
        (",Maths,,Art\nName,Spring,Autumn,Spring\n", ("Maths Spring", "Maths Autumn", "Art Spring")),
        ("Class 7B\nName,Quiz,Quiz,Art\n", ("Quiz", "Quiz", "Art")),
        ("Class 7B\nName,Quiz,,Art\n", ("Quiz", "", "Art")),
    ],
)
def test_header_rows_are_merged_if_that_makes_names_unique(headers, names):
    table = import_content(WEIGHTS, headers + SCORE_LINES).require_table()
    assert (get_cell_texts(table), table.column_names) == (SCORES, names)


@pytest.mark.parametrize("headers", ["Name,Maths,,,Art\n,Spring,Autumn,Total,\n", "Name,Maths,,Total,Art\n,A,B,A+B,\n"])
def test_total_is_detected_in_either_header_row(headers):
    import_result = import_content(WEIGHTS, headers + "Ana,70,80,150,3\nBo,60,85,145,9\nCy,90,51,141,4\n")
    assert get_cell_texts(import_result.require_table())[0] == ["70", "80", "3"]
    assert "calculated" in format_messages(import_result)


def test_a_name_and_a_given_name_are_joined():
    table = import_content(WEIGHTS, "Name;Vorname;Mathe;Kunst\nRoth;Jan;2;3\nVogt;Mia;1;4\n").require_table()
    assert table.row_names == ("Roth Jan", "Vogt Mia")


def test_empty_rows_added_to_saved_table_are_ignored():
    table = import_content(COUNCIL, "Member \\ Ordinance,A,B,\nAna,1,0,\n\nBo,,,\n,0,1,\n,,,\n\n").require_table()
    assert (get_cell_texts(table), table.row_names) == ([["1", "0"], ["", ""], ["0", "1"]], ("Ana", "Bo", ""))


@pytest.mark.parametrize("header", ["Total", "Final", "ID", "Place value"])
def test_header_keyword_alone_does_not_exclude_column(header):
    assert (
        import_content(WEIGHTS, format_csv_with_column(header, [3.5, 9, 1, 4])).require_table().column_names[-1]
        == header
    )


@pytest.mark.parametrize(
    ("problem", "text", "shape", "expected_warning"),
    [
        (WEIGHTS, format_csv_with_column("Number", [70, 65, 88, 72]), (4, 4), "looks like IDs"),
        (
            WEIGHTS,
            HEADER_LINE + SCORE_LINES + "Lowest,65,60,59\nOver 70,3,3,1\n",
            (5, 3),
            "Row 7 (“Over 70”) looks like part of the summary above",
        ),
        (WEIGHTS, format_csv_with_column("Days absent", [2, 0, 5, 1]), (4, 4), "attendance"),
        (COUNCIL, ROLL_CALL.replace("A,B", "Present,B"), (5, 4), "attendance"),
        (TREES, "12.1,8.4\n-9999,3\n", (2, 2), "no data"),
        (WEIGHTS, "Ana: 70, 80\nBo: 65, 90\n", (2, 1), "part of the name"),
        (WEIGHTS, "Eli,ill,ill,ill\n" + SCORE_LINES, (4, 3), "could be data"),
        (WEIGHTS, "Name,A,B\nAna,AB,1\nBo,AB,2\nCy,70,4\n", (3, 1), "not scores"),
        (COUNCIL, ROLL_CALL.replace("A,B,C,D", "Position,Minimum wage,Total ban,Final reading"), (5, 4), None),
        (COUNCIL, ROLL_CALL + "Jimmy Page,y,,n,n\n", (6, 4), None),
        (COUNCIL, "Date,Motion,Ana,Bo\n2024-01-01,Budget,y,n\n2024-02-01,Parks,n,n\n", (2, 2), "transpose"),
    ],
)
def test_only_ambiguous_input_needs_confirmation(problem, text, shape, expected_warning):
    import_result = import_content(problem, text)
    assert (import_result.require_table().shape, import_result.needs_confirmation) == (
        shape,
        expected_warning is not None,
    )
    assert (expected_warning or "") in format_messages(import_result)


@pytest.mark.parametrize(
    ("problem", "text", "expected_message"),
    [
        (
            WEIGHTS,
            HEADER_LINE + SCORE_LINES.replace("80,", "8O,"),
            "Row 5, column 2 (“Dai”, “Maths”): “8O” is not a number",
        ),
        (WEIGHTS, "Name,Maths,Art\nAna,A,B\nBo,C,B+\n", "--grades A=4,B+=3.3,B=3,C=2"),
        (WEIGHTS, format_csv_with_column("Ka", [77.8, 75.8, 71.2, 73.3]), "--columns 2-4"),
        (WEIGHTS, HEADER_LINE + SCORE_LINES + "Ka,77.1,76.1,70.4\n", "--rows 2-5"),
        (TREES, "12 m,13 ft\n9 m,7.5 ft\n", "“7.5 ft” has a unit"),
        (WEIGHTS, "9l,78\n72,85\n", "Row 1, column 1: “9l”"),
        (WEIGHTS, "Name,Maths\nAna,8O\nBo,70\n", "“8O”"),
        (WEIGHTS, HEADER_LINE + SCORE_LINES.replace("91.5,78,64", "ill,ill,ill"), "“ill”"),
        (WEIGHTS, HEADER_LINE + SCORE_LINES.replace("60", "n/a"), "--missing"),
        (WEIGHTS, HEADER_LINE + SCORE_LINES.replace("85.25", "85,25"), "Row 3 (“Bo 72 85 25 70”) has 5 cells"),
        (WEIGHTS, HEADER_LINE + SCORE_LINES.replace("Bo", '"Bo'), "Row 3"),
        (WEIGHTS, "A\tB\n1,250\t870\n990\t905\n", "--decimal"),
        (WEIGHTS, "A;B\n1.250;870\n990;905\n", "--decimal"),
        (WEIGHTS, "A;B\n1,5;2,5\n3.5;4\n", "decimal mark"),
        (WEIGHTS, "Kennung,A,B\n20417,1,2\n20388,3,4\n", "--columns 2-3"),
        (WEIGHTS, format_csv_with_column("Kokku", [233.5, 227.25, 213.5, 220]), "--columns 2-4"),
        (WEIGHTS, read_sample("scores-long.csv"), "--long 1,2,3"),
        (WEIGHTS, read_sample("scores-broken.xlsx"), "damaged"),
        (WEIGHTS, "A B C\n1 2 3\n4 5\n6 7 8\n", "Line 3"),
        (WEIGHTS, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0", "not a text file"),
        (COUNCIL, ROLL_CALL.replace("Bo,y", "Bo,yse"), "“yse” is not a vote"),
        (COUNCIL, ROLL_CALL.replace("Bo,y", "Bo,yes?"), "“yes?” is not a vote"),
        (COUNCIL, ROLL_CALL.replace(",y", ",P").replace(",n", ",C"), "--yes"),
        (COUNCIL, read_sample("votes-coded.csv"), "--yes"),
        (COUNCIL, ROLL_CALL[:-5], "cut off"),
        (COUNCIL, ROLL_CALL.replace(",y", ",J"), "--yes"),
        (COUNCIL, ROLL_CALL.replace(",y", ",O"), "--yes"),
        (COUNCIL, "Name,A,B,C\nAna,1,1,2\nBo,1,1,2\nCy,1,1,2\n", "--yes"),
        (WEIGHTS, format_csv_with_column("Reg", [20231, 20232, 20235, 20237]), "--columns 2-4"),
        (WEIGHTS, HEADER_LINE + SCORE_LINES + "Kaikki,308.5,304.25,281.5\n", "--rows 2-5"),
        (WEIGHTS, "Name,Subject,Score,Max\nAna,A,70,99\nAna,B,80,99\nBo,A,65,99\nBo,B,90,99\n", "--long 1,2,3"),
        (TREES, "x,y,z\n0,0,5\n0,1,6\n1,0,7\n1,1,3\n", "--long 1,2,3"),
        (TREES, "ncols 2\nnrows 2\n1 2 3\n", "3 values follow"),
        (TREES, "ncols 99999\nnrows 99999\n1\n", "past the limit"),
    ],
)
def test_invalid_or_unresolvable_input_reports_error(problem, text, expected_message):
    import_result = import_content(problem, text)
    assert import_result.error
    assert expected_message in format_messages(import_result)


@pytest.mark.parametrize(
    ("problem", "text"),
    [
        (WEIGHTS, read_sample("scores-comma-ambiguous.tsv")),
        (WEIGHTS, read_sample("scores-missing.csv")),
        (WEIGHTS, read_sample("scores-long.csv")),
        (WEIGHTS, "Kennung,A,B\n20417,1,2\n20388,3,4\n"),
        (WEIGHTS, "4 2\n1 2\n"),
        (COUNCIL, read_sample("votes-coded.csv")),
        (COUNCIL, ROLL_CALL[:-5]),
    ],
)
def test_every_suggested_action_imports_table(problem, text):
    actions = import_content(problem, text).error.suggested_actions
    assert actions
    for action in actions:
        assert not import_content(problem, text, **action.options).require_table().is_empty


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (read_sample("votes-words.csv"), {}),
        (read_sample("votes-checkboxes.tsv"), {}),
        (read_sample("votes-coded.csv"), {"yes": "1"}),
        (read_sample("votes-members-across.csv"), {"transpose": True}),
        (ROLL_CALL.replace(",y", ",P").replace(",n", ",C"), {"yes": "p"}),
        (ROLL_CALL + "Result,Passed,Failed,Failed,Passed\nYes,3,2,2,3\n", {}),
        (ROLL_CALL.replace("A,B,C,D", "14,15,20,31"), {}),
        (ROLL_CALL.replace("Eli,y,n", "Eli,y,Recused"), {}),
        (ROLL_CALL + "Fay,y,y,y,y\n", {"rows": "2-6", "columns": "A,3-5"}),
    ],
)
def test_roll_call_formats_import_same_votes(text, options):
    table = import_content(COUNCIL, text, **options).require_table()
    votes = get_cell_texts(replace(table, cells=table.cells.strip_blank_reasons()))
    assert [[vote or "0" for vote in row] for row in votes] == VOTES


def test_an_unknown_word_is_listed_and_an_absent_member_still_counts():
    import_result = import_content(COUNCIL, ROLL_CALL + "Fay,Recused,,,\nGus,,,,\n")
    assert import_result.require_table().shape == (7, 4)
    assert "“Recused” (1)" in format_messages(import_result)


@pytest.mark.parametrize(
    ("text", "heights"),
    [
        (read_sample("heights-with-gap.csv"), [["4.5", "", "7"], ["4.25", "3", "7.5"], ["6", "2.5", "1"]]),
        (read_sample("heights-raster.asc"), [["", "12.5", "14"], ["11", "12", ""]]),
        ("NCOLS 2\nNROWS 1\nNODATA_VALUE -1.0\n-1 −2\n", [["", "-2"]]),
        (",5,3\n9,1,2\n4,8,6\n", [["", "5", "3"], ["9", "1", "2"], ["4", "8", "6"]]),
        ("2,2\n1,2\n3,4\n", [["1", "2"], ["3", "4"]]),
        ("3,2\n1,2\n3,4\n", [["3", "2"], ["1", "2"], ["3", "4"]]),
        ("      A    B    C\nTop   1         3\nLow   4    5    6\n", [["1", "", "3"], ["4", "5", "6"]]),
        ("Row,A\nPlot 100234,7\nPlot 100235,8\n", [["7"], ["8"]]),
        ("1,5 2,25\n3,5 4,75\n", [["1.5", "2.25"], ["3.5", "4.75"]]),
        ("y/x,0,10\n0,5,6\n10,7,8\n20,1,2\n", [["5", "6"], ["7", "8"], ["1", "2"]]),
        ("   0  1  2\n0  5  6  4\n1  7  8  9\n", [["5", "6", "4"], ["7", "8", "9"]]),
        ("[[6, 1],\n [7, 5]]", [["6", "1"], ["7", "5"]]),
        ("a;b\n1.234,5;1 000\n", [["1234.5", "1000"]]),
    ],
)
def test_height_grid_formats_import_expected_values(text, heights):
    assert get_cell_texts(import_content(TREES, text).require_table()) == heights


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Bjørn", "Chloé", "Müller", "João"]),
        ("mac_roman", ["Bjørn", "Chloé", "Müller", "João"]),
        ("cp1251", ["Иванова Анна", "Петров Борис", "Смирнова Вера", "Кузнецов Глеб"]),
        ("cp1250", ["Łukasz Wróbel", "Małgorzata Żak", "Michał Dąbrowski", "Paweł Woźniak"]),
        ("utf-16", ["Ana", "美咲", "Cy", "Dai"]),
    ],
)
def test_names_are_decoded_from_each_encoding(encoding, names):
    text = HEADER_LINE + "".join(f"{name},{','.join(row)}\n" for name, row in zip(names, SCORES, strict=True))
    assert list(import_content(WEIGHTS, text.encode(encoding)).require_table().row_names) == names


def test_options_override_inference():
    text = format_csv_with_column("Total", [233.5, 227.25, 213.5, 220])
    assert import_content(WEIGHTS, text, columns="2-5").require_table().shape == (4, 4)
    assert import_content(WEIGHTS, text, labels="none").require_table().row_names == ()
    assert import_content(WEIGHTS, text, rows="Bo,Dai").require_table().row_names == ("Bo", "Dai")
    assert import_content(WEIGHTS, "1,2\n3,4\n5,6\n", header="1").require_table().column_names == ("1", "2")
    assert (
        get_cell_texts(
            import_content(WEIGHTS, read_sample("scores-long.csv"), long="student,subject,mark").require_table()
        )
        == SCORES
    )
    assert "no column “Latin”" in str(import_content(WEIGHTS, text, columns="Latin").error)


def test_maxima_row_populates_out_of_setting():
    table = import_content(WEIGHTS, read_sample("scores-course-export.csv")).require_table()
    assert table.settings == {"out_of": ("100", "100", "100"), "default_weights": "points"}


def test_rows_with_same_finding_share_one_message():
    votes = "".join(f"Member {number},1,{number % 2},0\n" for number in range(25))
    import_result = import_content(COUNCIL, f"Name,A,B,C\n{votes}Xa,25,12,0\nXb,25,12,0\n")
    assert "Rows 27 (“Xa”) and 28 (“Xb”) look like totals" in format_messages(import_result)
