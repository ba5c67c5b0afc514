"""Property tests: tables round-trip through each format, and arbitrary input raises only InputError."""

import csv
import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.domain.result import solve_table
from engine.importing import ImportOptions, Source, import_table
from engine.problems import PROBLEMS
from tests.helpers.tables import DATA_DIRECTORY, TREES, WEIGHTS, decimal_strategy, get_cell_texts, grid_strategy

ROW_NAMES = ["Ana", "Bjørn Berg", "Chloé", "O'Neil", "Dai Li", "Müller", "Zoë"]
COLUMN_NAMES = ["Maths", "Physics", "Géographie", "Art", "Latin", "Music"]
SAMPLES = [
    path.read_bytes()
    for path in sorted(DATA_DIRECTORY.glob("*/*"))
    if path.is_file() and path.parent.name != "released"
]


def make_delimited_writer(delimiter, encoding="utf-8", decimal_separator=".", **csv_options):
    def write_rows(rows):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, **csv_options).writerows(
            [cell.replace(".", decimal_separator) for cell in row] for row in rows
        )
        return text.getvalue().encode(encoding)

    return write_rows


def write_workbook(rows):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True, "strings_to_numbers": True}) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index + 2, 1, row)
    return stream.getvalue()


WRITERS = {
    "csv": make_delimited_writer(",", "utf-8-sig"),
    "quoted": make_delimited_writer(",", quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "european": make_delimited_writer(";", "cp1252", ","),
    "unicode text": make_delimited_writer("\t", "utf-16"),
    "markdown": lambda rows: "".join(
        f"| {' | '.join(row)} |\n" for row in [rows[0], ["--:"] * len(rows[0]), *rows[1:]]
    ),
    "aligned": lambda rows: "".join(
        row[0].ljust(12) + "".join(cell.rjust(13) for cell in row[1:]) + "\n" for row in rows
    ),
    "xlsx": write_workbook,
}


@pytest.mark.parametrize("format_name", WRITERS)
@given(st.sampled_from([WEIGHTS, TREES]), grid_strategy(decimal_strategy(999, 2), rows=(1, 4)))
def test_table_round_trips_through_each_format(format_name, problem, values):
    values = [[f"{value:f}" for value in row] for row in values]
    column_names = COLUMN_NAMES[: len(values[0])]
    row_names = ROW_NAMES[: len(values)]
    rows = [["Name", *column_names], *([name, *row] for name, row in zip(row_names, values, strict=True))]
    # A few names are not enough to detect a code page.
    result = import_table(
        problem, Source(WRITERS[format_name](rows)), ImportOptions(encoding="cp1252" * (format_name == "european"))
    )
    if result.error and result.error.code == "probably-not-data":
        result = import_table(
            problem, result.source, result.options.with_changes(result.error.suggested_actions[-1].options)
        )
    table = result.require_table()
    assert (get_cell_texts(table), list(table.row_names), list(table.column_names)) == (values, row_names, column_names)


FRAGMENTS = [
    *'\n\n\n,,;\t |"-.%10079',
    "",
    "Name",
    "Total",
    "ID",
    "yes",
    "no",
    "n/a",
    "Max",
    "é",
    "1e5",
    "\r",
    "Student \\ Subject",
]
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "rows": st.sampled_from(["2-3", "1", "2-", "Ana", "0", ","]),
        "columns": st.sampled_from(["2-3", "1", "Maths"]),
        "header": st.sampled_from(["1", "2", "none"]),
        "labels": st.sampled_from(["1", "2", "none"]),
        "transpose": st.booleans(),
        "long": st.sampled_from(["1,2,3", "student,subject,mark"]),
        "yes": st.sampled_from(["1", "yes"]),
        "missing": st.sampled_from(["drop", "zero"]),
        "delimiter": st.sampled_from([",", "space", "|", "."]),
        "decimal": st.sampled_from(".,"),
    },
)


@st.composite
def mutate_sample(draw):
    """Draw a sample file with up to four byte ranges replaced."""
    data = bytearray(draw(st.sampled_from(SAMPLES)))
    for _ in range(draw(st.integers(0, 4))):
        index = draw(st.integers(0, len(data)))
        data[index : index + draw(st.sampled_from([0, 1, 1, 9, 9999]))] = draw(
            st.binary(max_size=2) | st.sampled_from(FRAGMENTS).map(str.encode)
        )
    return bytes(data)


@pytest.mark.parametrize(
    "content_strategy", [st.binary(), st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join), mutate_sample()]
)
@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
@given(data=st.data())
def test_arbitrary_input_gives_table_or_input_error(content_strategy, problem, data):
    result = import_table(
        problem, Source(data.draw(content_strategy)), ImportOptions(**data.draw(st.just({}) | OPTIONS))
    )
    try:
        assert solve_table(problem, result.require_table()).solution.answer_count > 0
    except InputError as error:
        message = error.message
        assert message.endswith((".", "?"))
