"""At most three overrides import any rectangular table, regardless of its position and the surrounding cells."""

import io
import random

import pytest
import xlsxwriter

from engine.importing import ImportOptions, Source, import_table, overrides
from engine.problems import PROBLEMS
from engine.table.data import COLUMNS, ROWS
from tests.helpers.tables import get_cell_texts

MAX_OVERRIDE_COUNT = 3
NOISE_TEXTS = ["Report", "Term 2", "2031", "see below", "7", "n/a", "Total", "12.5", "Room B"]
NAMES = ["Ada", "Ben", "Cy", "Dee", "Eli", "Flo", "Gus"], ["Oak", "Elm", "Fir", "Ash", "Yew", "Box", "Bay"]


def generate_values(key, rng):
    height = rng.randint(2, 6)
    width = rng.randint(2, 6)
    if key == "skyscrapers":
        return [
            [str(rng.randint(1, 3)) if (row in (0, 4)) != (column in (0, 4)) else "" for column in range(5)]
            for row in range(5)
        ]
    max_value = 1 if key == "council" else 99
    return [[str(rng.randint(0, max_value)) for _ in range(width)] for _ in range(height)]


def generate_labels(axis, count, rng):
    return rng.choice([[], NAMES[axis][:count], [str(number) for number in rng.sample(range(1, 90), count)]])


def create_source(grid, rng):
    if rng.random() < 0.6:
        return Source("".join(",".join(row) + "\n" for row in grid)), ImportOptions()
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"strings_to_numbers": True, "in_memory": True}) as workbook:
        for name, rows in (("First", [["Who", "A", "B"], ["Al", "1", "0"], ["Jo", "0", "1"]]), ("Second", grid)):
            sheet = workbook.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return Source(stream.getvalue()), overrides.select_sheet(ImportOptions(), "Second")


def generate_noise_grid(height, width, rng):
    noise_fraction = rng.choice([0, 0.2, 0.9])
    grid = [
        [rng.choice(NOISE_TEXTS) if rng.random() < noise_fraction else "" for _ in range(width)] for _ in range(height)
    ]
    if rng.random() < 0.5:
        for row, other_table_row in zip(
            grid, (["Who", "Quiz", "Lab"], ["Al", "1", "0"], ["Jo", "0", "1"]), strict=False
        ):
            row[:3] = other_table_row
    grid[0][0] = grid[0][0] or "Export"
    grid[-1][-1] = "End"
    return grid


def get_next_override(import_result, label_indices, is_transposed):
    """Return the options after the next correction that a user would make, or None if the layout is correct.

    `label_indices` holds the expected index of the labels on each axis of the source, or None if there are none.
    """
    roles = overrides.get_axis_roles(import_result.layout)
    actual_indices = [
        [index for index, role in enumerate(axis_roles) if role in overrides.LABEL_ROLES] for axis_roles in roles
    ]
    incorrect_axes = [
        axis
        for axis in (ROWS, COLUMNS)
        if actual_indices[axis] != ([] if label_indices[axis] is None else [label_indices[axis]])
    ]
    if any(label_indices[axis] is None for axis in incorrect_axes):
        return overrides.clear_label_roles(import_result)
    if incorrect_axes:
        return overrides.assign_role(
            import_result,
            incorrect_axes[0],
            label_indices[incorrect_axes[0]],
            overrides.LABEL_ROLES[incorrect_axes[0] != is_transposed],
        )
    return overrides.transpose_layout(import_result) if import_result.options.transpose != is_transposed else None


@pytest.mark.parametrize("key", PROBLEMS)
def test_three_overrides_import_any_table(key):
    problem = PROBLEMS[key]
    for seed in range(60):
        rng = random.Random(seed)
        values = generate_values(key, rng)
        is_transposed = rng.random() < 0.5
        names = [[], []]
        if problem.schema.allows_headers:
            names = [generate_labels(ROWS, len(values), rng), generate_labels(COLUMNS, len(values[0]), rng)]
        block = [list(line) for line in zip(*values, strict=True)] if is_transposed else values
        left_labels, top_labels = names[::-1] if is_transposed else names
        top = rng.randint(1, 6)
        left = rng.randint(1, 6)
        spans = range(top, top + len(block)), range(left, left + len(block[0]))
        grid = generate_noise_grid(spans[ROWS].stop + rng.randint(1, 4), spans[COLUMNS].stop + rng.randint(1, 4), rng)
        grid[top - 1][left : left + len(top_labels)] = top_labels
        for index, line in enumerate(block):
            grid[top + index][left : left + len(line)] = line
            if left_labels:
                grid[top + index][left - 1] = left_labels[index]
        source, options = create_source(grid, rng)

        import_result = overrides.expand_to_full_sheet(import_table(problem, source, options))
        source_numbers = [
            overrides.get_source_sheet(import_result.layout).get_source_numbers(axis).tolist()
            for axis in (ROWS, COLUMNS)
        ]
        # A clue grid may be padded with a blank side, so the cells are located by their source numbers.
        selected_ranges = [
            range(axis_numbers.index(span.start + 1), axis_numbers.index(span.stop) + 1)
            for axis_numbers, span in zip(source_numbers, spans, strict=True)
        ]
        options = overrides.select_data_range(import_result, *selected_ranges)
        override_count = 0
        while options and override_count < MAX_OVERRIDE_COUNT:
            import_result = import_table(problem, source, options)
            override_count = override_count + 1
            options = get_next_override(
                import_result, [top - 1 if top_labels else None, left - 1 if left_labels else None], is_transposed
            )
        assert (options, import_result.error) == (None, None), seed
        table = import_result.table
        assert (get_cell_texts(table), list(table.row_names), list(table.column_names)) == (values, *names), seed
        assert import_result.layout.maxima_row is None, seed


def test_data_range_may_include_headers_and_names():
    import_result = import_table(
        PROBLEMS["weights"], Source("Name,Essay,Lab,Oral\nAda,17,8,3\nBen,12,9,5\nCy,19,6,4\n")
    )
    table = import_table(
        import_result.target, import_result.source, overrides.select_data_range(import_result, range(3), range(3))
    ).require_table()
    assert (table.row_names, table.column_names) == (("Ada", "Ben"), ("Essay", "Lab"))


def test_data_range_extends_to_first_blank_row():
    source = Source("Name,A,B\nAda,17,8\nBen,12,9\nCy,19,6\nTotal,48,23\n,,\nDi,4,2\n")
    options = overrides.extend_data_range(import_table(PROBLEMS["weights"], source, ImportOptions(rows="2")))
    assert import_table(PROBLEMS["weights"], source, options).require_table().row_names == ("Ada", "Ben", "Cy")


@pytest.mark.parametrize("text", ["9 2\n5 6\n7 8\n", "2 2\n5 6\n7 8\n9\n", "Dear Ana\n5 6\n7 8\n1 2 3 4\n"])
def test_rejected_text_accepts_data_range_override(text):
    import_result = overrides.expand_to_full_sheet(import_table(PROBLEMS["weights"], Source(text)))
    assert import_result.error
    corrected_result = import_table(
        import_result.target, import_result.source, overrides.select_data_range(import_result, range(1, 3), range(2))
    )
    assert get_cell_texts(corrected_result.require_table()) == [["5", "6"], ["7", "8"]]
