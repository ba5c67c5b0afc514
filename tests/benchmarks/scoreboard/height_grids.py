"""Case kinds for height grids. Names are not compared where several choices are valid."""

from functools import partial
from statistics import mean

from .clean import generate_height_grid, round_for_display
from .gradebooks import add_title_and_footer
from .kinds import register_kind


@register_kind("clean-heights-plain", generate_height_grid, is_clean=True, case_count=4)
def keep_unchanged(table):
    pass


@register_kind("clean-heights-even-slope", partial(generate_height_grid, roughnesses=(0,)), is_clean=True, case_count=2)
def keep_even_slope(table):
    pass


@register_kind("clean-heights-named", generate_height_grid, is_clean=True)
def add_names(table):
    row_prefix = table.choose_word("Row", "Reihe")
    column_prefix = table.choose_word("Tree", "Baum")
    table.names = [f"{row_prefix} {index + 1}" for index in range(len(table.values))]
    table.headers = [f"{column_prefix} {index + 1}" for index in range(len(table.columns))]
    table.reset_sheet()


@register_kind("heights-titled", generate_height_grid)
def add_title(table):
    add_title_and_footer(table)
    table.headers = table.names = None


def add_axis_labels(table, column_labels, row_labels):
    """Rebuild the sheet with a header row of `column_labels` and a first column of `row_labels`."""
    table.sheet = [[table.choose_word("|Row", "|Reihe"), *column_labels]]
    table.sheet += [[label, *row] for label, row in zip(row_labels, table.values, strict=True)]
    table.headers = table.names = None


@register_kind("heights-indexed", generate_height_grid)
def add_indices(table):
    first = table.rng.randint(0, 1)
    add_axis_labels(table, range(first, first + len(table.columns)), range(first, first + len(table.values)))


@register_kind("heights-coordinates", generate_height_grid)
def add_coordinates(table):
    eastings = [431_000 + 25 * index for index in range(len(table.columns))]
    add_axis_labels(table, eastings, [5_210_000 - 25 * index for index in range(len(table.values))])


@register_kind("heights-total-column", generate_height_grid)
def add_total_column(table):
    add_names(table)
    table.add_column(table.choose_word("Total", "Summe"), [round_for_display(sum(row)) for row in table.values])


@register_kind("heights-mean-row", generate_height_grid)
def add_mean_row(table):
    add_names(table)
    table.add_row(
        table.choose_word("Average", "Mittelwert"), [round_for_display(mean(column), 1) for column in table.columns]
    )


@register_kind("heights-no-data-column", generate_height_grid)
def add_no_data_column(table):
    for row in table.sheet:
        row.append(-9999)


@register_kind("heights-points", generate_height_grid)
def convert_to_xyz_points(table):
    table.sheet = [[table.choose_word("x", "X"), table.choose_word("y", "Y"), table.choose_word("z|height", "Höhe")]]
    for y, row in enumerate(reversed(table.values)):
        table.sheet += [[10 * x, 10 * y, height] for x, height in enumerate(row)]
    table.headers = table.names = None


@register_kind("heights-digit-runs", generate_height_grid)
def write_digits_without_separators(table):
    table.values = [[table.rng.randrange(10) for _ in row] for row in table.values]
    size = table.rng.choice(("", f"{len(table.values)} {len(table.columns)}\n"))
    table.text = size + "".join("".join(map(str, row)) + "\n" for row in table.values)
