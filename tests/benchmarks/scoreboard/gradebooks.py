"""Case kinds for gradebooks: transforms that add non-data content, and clean tables that only appear to have some."""

from functools import partial
from statistics import mean, median, stdev

from .clean import PERSON_NAMES, SCORE_SCALES, generate_gradebook, round_for_display
from .kinds import register_kind

generate_percent_gradebook = partial(generate_gradebook, scales=SCORE_SCALES[:1])


@register_kind("clean-scores-plain", generate_gradebook, is_clean=True, case_count=8)
def keep_unchanged(table):
    pass


@register_kind(
    "clean-scores-small-class", partial(generate_gradebook, class_sizes=(3, 4, 5)), is_clean=True, case_count=3
)
def keep_small_class(table):
    pass


@register_kind(
    "clean-scores-correlated", partial(generate_gradebook, noise_levels=(0.03,)), is_clean=True, case_count=3
)
def keep_correlated_scores(table):
    pass


@register_kind("clean-scores-order-of-merit", generate_gradebook, is_clean=True)
def sort_by_total(table):
    table.values.sort(key=sum, reverse=True)
    table.reset_sheet()


@register_kind("clean-scores-perfect-first", generate_gradebook, is_clean=True)
def put_perfect_score_first(table):
    table.values[0] = list(table.maxima)
    sort_by_total(table)


@register_kind("clean-scores-zeros-last", generate_gradebook, is_clean=True)
def put_zero_rows_last(table):
    for index in range(table.rng.randint(1, 2)):
        table.values[-1 - index] = [0] * len(table.headers)
    table.reset_sheet()


@register_kind("clean-scores-repeated-names", generate_gradebook, is_clean=True)
def duplicate_names(table):
    table.names[-2:] = table.names[:2]
    table.reset_sheet()


@register_kind("clean-scores-misleading-words", generate_gradebook, is_clean=True)
def use_misleading_names(table):
    table.headers[-1] = table.rng.choice(("Final", "Marks"))
    table.names[-1] = table.rng.choice(("Max", "Tally", "Mark"))
    table.reset_sheet()


@register_kind("clean-scores-one-larger-scale", generate_gradebook, is_clean=True)
def enlarge_last_scale(table):
    for row in table.values:
        row[-1] = round_for_display(row[-1] * len(row) + table.rng.randint(0, 3))
    table.reset_sheet()


@register_kind("clean-scores-year-headings", generate_gradebook, is_clean=True)
def use_year_headers(table):
    table.headers = [str(2019 + index) for index in range(len(table.headers))]
    table.reset_sheet()


@register_kind("scores-row-numbers", generate_gradebook)
def add_row_numbers(table):
    table.add_column(table.choose_word("#|No|", "Nr.|序号"), range(1, len(table.names) + 1), table.rng.randint(0, 1))


@register_kind("scores-ids", generate_gradebook)
def add_id_column(table):
    codes = table.rng.sample(range(2_000_000, 2_900_000), len(table.names))
    table.add_column(table.choose_word("ID|Student ID", "Matrikelnummer|学号"), codes, table.rng.randint(0, 1))


@register_kind("scores-timestamps", generate_gradebook)
def add_timestamp_column(table):
    table.add_column(table.choose_word("Timestamp", "Zeitstempel"), [1_731_500_000] * len(table.names))


@register_kind("scores-hours-of-the-day", generate_gradebook)
def add_time_of_day_column(table):
    cells = [f"{table.rng.randint(8, 17):02}:{table.rng.randrange(60):02}" for _ in table.names]
    table.add_column(table.choose_word("Submitted", "Abgabe"), cells)


@register_kind("scores-facts", generate_gradebook)
def add_metadata_columns(table):
    first = table.rng.choice((1, 15))
    cells = [first + table.rng.randrange(3) for _ in table.names]
    table.add_column(
        table.choose_word("Class", "Klasse|班级") if first == 1 else table.choose_word("Age", "Edad|Alter"), cells, 1
    )


@register_kind("scores-text-column", generate_gradebook)
def add_comment_column(table):
    table.add_column(
        table.choose_word("Comment", "Bemerkung"), table.rng.choices(("good", "late", ""), k=len(table.names))
    )


@register_kind("scores-attendance", generate_gradebook)
def add_attendance_column(table):
    table.add_column(
        table.choose_word("Absences|Attendance", "Fehltage"), [table.rng.randrange(9) for _ in table.names]
    )


@register_kind("scores-rank", generate_gradebook)
def add_rank_column(table):
    sums = [round_for_display(sum(row)) for row in table.values]
    table.add_column(
        table.choose_word("Rank|Place", "Rang|名次"), [1 + sum(other > row_sum for other in sums) for row_sum in sums]
    )


@register_kind("scores-total", generate_gradebook)
def add_total_column(table):
    table.add_column(
        table.choose_word("Total|Sum", "Summe|总分|Jumlah"), [round_for_display(sum(row)) for row in table.values]
    )


@register_kind("scores-average", generate_gradebook)
def add_average_column(table):
    decimal_places = table.rng.randint(0, 2)
    table.add_column(
        table.choose_word("Average", "Moyenne|Promedio"),
        [round_for_display(mean(row), decimal_places) for row in table.values],
    )


@register_kind("scores-percentage", generate_gradebook)
def add_percentage_column(table):
    cells = [round_for_display(100 * sum(row) / sum(table.maxima), 1) for row in table.values]
    table.add_column(table.choose_word("Percent|%", "Prozent|Porcentaje"), cells)


@register_kind("scores-weighted-sum", generate_gradebook)
def add_weighted_sum_column(table):
    decimal_places = table.rng.randint(0, 2)
    cells = [round_for_display(0.4 * row[0] + 0.35 * row[1] + 0.25 * row[2], decimal_places) for row in table.values]
    table.add_column(table.choose_word("Final grade", "Endnote|Nota final"), cells)


@register_kind("scores-subtotal", generate_gradebook)
def add_subtotal_column(table):
    add_total_column(table)
    table.add_column(
        table.choose_word("Subtotal", "Summe|小计"), [round_for_display(sum(row[:2])) for row in table.values], 3
    )


@register_kind("scores-capped-copy", generate_gradebook)
def add_capped_column(table):
    cap = median(table.columns[-1])
    table.add_column(
        table.choose_word("Capped", "Begrenzt"), [round_for_display(min(cap, score)) for score in table.columns[-1]]
    )


@register_kind("scores-rescaled-copies", generate_gradebook)
def add_rescaled_columns(table):
    suffix, new_maximum = table.rng.choice((("%", 100), ("", 15)))
    for header, column, maximum in zip(table.headers, table.columns, table.maxima, strict=True):
        cells = [f"{round_for_display(new_maximum * score / maximum, 1)}{suffix}" for score in column]
        table.add_column(f"{header} {table.choose_word('scaled', 'skaliert')}", cells)


@register_kind("scores-converted-grade", generate_percent_gradebook)
def add_converted_grade_column(table):
    index = table.rng.choice((0, -1))
    table.add_column(
        table.choose_word("Grade", "Note|Nota"),
        [round_for_display(1 + 9 * score / 100, 1) for score in table.columns[index]],
    )


@register_kind("scores-banded-grade", generate_percent_gradebook)
def add_banded_grade_column(table):
    cells = [1 + sum(score >= bound for bound in (45, 55, 70, 85)) for score in table.columns[-1]]
    table.add_column(table.choose_word("Grade", "Note|Nota"), cells)


@register_kind("scores-difference", generate_gradebook)
def add_difference_column(table):
    table.add_column(
        table.choose_word("Difference", "Differenz"),
        [f"{round_for_display(row[-2] - row[-1]):+}" for row in table.values],
    )


@register_kind("scores-ids-as-names", generate_gradebook)
def use_ids_as_names(table):
    table.names = [str(code) for code in table.rng.sample(range(40_210_000, 40_220_000), len(table.names))]
    table.reset_sheet().sheet[0][0] = "Student ID"
    add_total_column(table)


@register_kind("scores-summary-rows", generate_gradebook)
def add_summary_rows(table):
    statistics = (
        (mean, "Average|Mean", "Mittelwert|平均"),
        (sum, "Total", "Summe|合计"),
        (median, "Median", "Mediana"),
        (stdev, "Std dev", "Écart type"),
    )
    for statistic, *labels in table.rng.sample(statistics, table.rng.randint(1, 3)):
        table.add_row(table.choose_word(*labels), [round_for_display(statistic(column), 1) for column in table.columns])


@register_kind("scores-nameless-summary", generate_gradebook)
def add_unlabeled_mean_row(table):
    table.add_row("", [round_for_display(mean(column)) for column in table.columns])


@register_kind("scores-min-and-max", generate_gradebook)
def add_min_and_max_rows(table):
    table.add_row(table.choose_word("Min|Lowest", "Mínimo|最低分"), map(min, table.columns))
    table.add_row(table.choose_word("Max|Highest", "Máximo|最高分"), map(max, table.columns))


@register_kind("scores-passed-row", generate_gradebook)
def add_pass_count_row(table):
    counts = [
        sum(2 * score >= maximum for score in column)
        for column, maximum in zip(table.columns, table.maxima, strict=True)
    ]
    table.add_row(table.choose_word("Passed", "Bestanden|Aprobados"), counts)


@register_kind("scores-group-means", generate_gradebook)
def add_group_mean_rows(table):
    half = len(table.names) // 2
    for group, index in ((table.values[half:], None), (table.values[:half], 1 + half)):
        means = [round_for_display(mean(column), 1) for column in zip(*group, strict=True)]
        table.add_row(table.choose_word("Average", "Moyenne"), means, index)


@register_kind("scores-maxima", generate_gradebook)
def add_maxima_row(table):
    table.add_row(table.choose_word("Out of|Max points", "Barème|满分"), table.maxima, table.rng.choice((1, 1, None)))


@register_kind("scores-pass-marks", generate_gradebook)
def add_pass_threshold_row(table):
    table.add_row(
        table.choose_word("Pass mark", "Bestehensgrenze|及格线"),
        [round_for_display(0.4 * maximum) for maximum in table.maxima],
        1,
    )


@register_kind("scores-weights-row", generate_gradebook)
def add_weights_row(table):
    others = [table.rng.choice((0.1, 0.15)) for _ in table.headers[1:]]
    table.add_row(table.choose_word("Weight", "Gewicht|Peso"), [*others, round_for_display(1 - sum(others))], 1)


@register_kind("scores-direction-row", generate_gradebook)
def add_direction_row(table):
    table.add_row(table.choose_word("Type", "Richtung"), table.rng.choices(("min", "max"), k=len(table.headers)), 1)
    table.add_row(table.choose_word("Weights", "Gewicht"), [1] * len(table.headers), 2)


@register_kind("scores-title-and-footer", generate_gradebook)
def add_title_and_footer(table):
    table.sheet = [[table.choose_word("Spring term", "Zeugnis") + " 2031"], [], *table.sheet, [], ["Printed on 4 May"]]


@register_kind("scores-repeated-headings", generate_gradebook)
def repeat_header_row(table):
    middle = len(table.sheet) // 2 + 1
    table.sheet[middle:middle] = [[], table.sheet[0]]


@register_kind("scores-merged-headings", generate_gradebook)
def use_merged_headers(table):
    count = len(table.headers)
    term = table.choose_word("Term", "Semester")
    above = ["" if index % 2 else table.headers[index] for index in range(count)]
    table.sheet[0][1:] = [f"{term} {1 + index % 2}" for index in range(count)]
    table.sheet.insert(0, ["", *above])
    table.headers = None  # the two header rows can be joined in several valid ways


@register_kind("scores-blank-student", generate_gradebook)
def add_blank_student(table):
    table.add_row("Zed Young", [], 2)


@register_kind("scores-several-at-once", generate_gradebook)
def apply_several_transforms(table):
    for transform in [
        *table.rng.sample((add_total_column, add_average_column, add_rank_column, add_timestamp_column), 2),
        add_metadata_columns,
        add_summary_rows,
        add_title_and_footer,
    ]:
        transform(table)


@register_kind("scores-moodle", generate_gradebook)
def convert_to_moodle_export(table):
    english = ("First name", "Last name", "Email address", "Quiz", "Course total", "Last downloaded from this course")
    spanish = ("Nombre", "Apellido(s)", "Dirección de correo", "Cuestionario", "Total del curso", "Última descarga")
    given_name, family_name, mail, quiz, course, time = map(table.choose_word, english, spanish, strict=True)
    table.headers = [f"{quiz}: {header} (Real)" for header in table.headers]
    table.sheet = [[given_name, family_name, mail, *table.headers, f"{course} (Real)", time]]
    for index, (name, row) in enumerate(zip(table.names, table.values, strict=True)):
        without_lowest = round_for_display(sum(row) - min(row))
        table.sheet.append([*name.split(), f"s{index}@example.org", *row, without_lowest, 1_700_000_000])


@register_kind("scores-canvas", generate_gradebook)
def convert_to_canvas_export(table):
    table.headers = [f"{header} ({411 + index})" for index, header in enumerate(table.headers)]
    table.names = [", ".join(reversed(name.split())) for name in table.names]
    table.sheet = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *table.headers, "Current Score"]]
    table.sheet.append(["    Points Possible", "", "", "", "", *table.maxima, "(read only)"])
    for index, (name, row) in enumerate(zip(table.names, table.values, strict=True)):
        score = round_for_display(100 * sum(row) / sum(table.maxima))
        table.sheet.append([name, 7101 + 37 * index, 55012 + 211 * index, f"u{index}x", "BIO 1", *row, score])


@register_kind("scores-canvas-test-student", generate_gradebook)
def add_canvas_test_student(table):
    convert_to_canvas_export(table)
    table.sheet.append(["Student, Test", 9950, "", "3fa9c0d1e2", "BIO 1", *table.sheet[2][5:]])


@register_kind("scores-table-below", generate_gradebook)
def add_table_below(table):
    others = [[name, table.rng.randint(0, 9), table.rng.randint(0, 9)] for name in table.rng.sample(PERSON_NAMES, 3)]
    table.sheet += [[], [table.choose_word("Resits", "Nachprüfung")], [table.sheet[0][0], "Oral", "Written"], *others]


@register_kind("scores-table-beside", generate_gradebook)
def add_table_beside(table):
    side_table = [
        [table.choose_word("Band", "Stufe"), table.choose_word("From", "Ab")],
        ["Gold", 85],
        ["Silver", 70],
        ["Bronze", 50],
    ]
    for row, cells in zip(table.sheet, side_table, strict=False):
        row += ["", *cells]


@register_kind("scores-markdown-in-prose", generate_gradebook)
def embed_in_markdown(table):
    rows = [table.sheet[0], ["---"] * len(table.sheet[0]), *table.sheet[1:]]
    lines = "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)
    table.text = f"# Results\n\nWe meet each week, and all are welcome.\nHere is how it went.\n\n{lines}\nThank you.\n"


def replace_last_column(table, numbers, format_value):
    """Fill the last column with random choices from `numbers`, written to the sheet with `format_value`."""
    for row in table.values:
        row[-1] = table.rng.choice(numbers)
    table.reset_sheet().format_values(format_value, len(table.headers) - 1)


@register_kind("scores-times", generate_gradebook)
def use_durations(table):
    replace_last_column(table, range(110, 200), lambda seconds: f"{seconds // 60}:{seconds % 60:02}")


@register_kind("scores-units", generate_gradebook)
def use_units(table):
    replace_last_column(table, range(16, 900), table.rng.choice(("${}", "{} GB", "{} €", "{} kg")).format)


@register_kind("scores-thousands", generate_gradebook)
def use_thousands_separators(table):
    replace_last_column(table, range(600, 4000), "{:,}".format)


@register_kind("scores-letter-grades", generate_percent_gradebook)
def use_letter_grades(table):
    table.values = [[min(4, score // 20) for score in row] for row in table.values]
    table.format_values(table.rng.choice(("FDCBA", "fdcba")).__getitem__)


@register_kind("scores-word-grades", generate_percent_gradebook)
def use_word_grades(table):
    table.values = [[min(4, 1 + score // 25) for score in row] for row in table.values]
    table.is_ordinal = True
    table.format_values(["", "Poor", "Fair", "Good", "Excellent"].__getitem__)


@register_kind("scores-people-across", generate_gradebook)
def transpose_table(table):
    table.transpose_sheet()
    table.sheet[0][0] = table.choose_word("Subject", "Fach|Asignatura")


@register_kind("scores-long-form", generate_gradebook)
def convert_to_long_format(table):
    table.sheet = [
        [
            table.choose_word("Student", "Alumno"),
            table.choose_word("Subject", "Fach"),
            table.choose_word("Score", "Punkte"),
        ]
    ]
    for name, row in zip(table.names, table.values, strict=True):
        table.sheet += [[name, *pair] for pair in zip(table.headers, row, strict=True)]
