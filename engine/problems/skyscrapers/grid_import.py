"""Import of a clue grid from a sheet: parsing its cells, removing captions and locating its bounds.

Spreadsheets trim blank outer rows and columns, so a side without clues may be missing from the file.
"""

import re
from typing import NamedTuple, override

import numpy as np

from engine.importing.layout import TableLayout
from engine.importing.options import OPTION_NONE, ImportOptions
from engine.importing.sheet import WHITESPACE_DELIMITER, Sheet, SheetKind
from engine.importing.values.base import CellClassifier, CellItem
from engine.importing.values.numbers import NumberCellParser
from engine.problems.skyscrapers.clue_grid import VALID_GRID_LENGTHS, describe_shape_error
from engine.problems.skyscrapers.puzzle import CellPosition
from engine.table.cells import BLANK_CODE, Cells
from engine.table.data import COLUMNS, ROWS, Diagnostic
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_count, format_list, quote_text

MAX_SEARCHED_CELLS = 10_000  # far more than a sheet with a clue grid and a margin has
MAX_PADDED_CELLS = 40_000  # after adding blank sides: the largest sheet at twice its height and width
MIN_CELLS_PER_GIVEN = 3  # a puzzle gives at most a third of its heights, whereas a data table is full
MAX_BRANCHES_PER_ORDER = 60  # the search limit for one side order, so that solving does not delay the import


BLANK_MARKERS = frozenset(".-_·–—?*")

type FilledCells = dict[CellPosition, str]  # the text of each non-blank cell, by its position in the sheet


def clear_blank_markers(cells: Cells) -> Cells:
    """Return `cells` with each of the BLANK_MARKERS replaced by a blank cell."""
    marker_indexes = [index for index, text in enumerate(cells.strings) if text.strip() in BLANK_MARKERS]
    if not marker_indexes:
        return cells
    marker_mask = cells.is_text & np.isin(cells.digits, marker_indexes)
    return Cells(
        cells.digits * ~marker_mask, np.where(marker_mask, np.int8(BLANK_CODE), cells.decimal_places), cells.strings
    )


class ClueCellParser(NumberCellParser):
    """Parses clues and heights. Blank markers are blank, and so is 0 in a full grid with 0 in every corner."""

    @override
    def parse_cells(
        self,
        raw_cells: Cells,
        sheet: Sheet,
        options: ImportOptions,
        diagnostics: list[Diagnostic],
        progress: ProgressCallback,
    ) -> Cells:
        cells = super().parse_cells(clear_blank_markers(raw_cells), sheet, options, diagnostics, progress)
        zero_mask = (cells.decimal_places == 0) & (cells.digits == 0)
        corners = zero_mask[[0, 0, -1, -1], [0, -1, 0, -1]]
        if sheet.has_known_headers or sheet.is_partial or not corners.all() or cells.is_blank.any():
            return cells
        diagnostics.append(Diagnostic("The corners hold 0, so every 0 was read as a blank cell.", code="zero-as-blank"))
        return Cells(cells.digits, np.where(zero_mask, np.int8(BLANK_CODE), cells.decimal_places), cells.strings)

    @override
    def create_classifier(self, cells: Cells, options: ImportOptions, progress: ProgressCallback) -> CellClassifier:
        return super().create_classifier(clear_blank_markers(cells), options, progress)

    @override
    def parse_item(self, text: str) -> CellItem:
        return None if text in BLANK_MARKERS else super().parse_item(text)


def normalize_sheet(sheet: Sheet) -> Sheet:
    """Return `sheet` without captions, Markdown separator lines and a leading size line."""
    sheet = _remove_captions(_select_markdown_table(sheet))
    if sheet.delimiter == "|" and sheet.row_widths is not None and (sheet.row_widths > 1).any():
        return _select_rows(sheet, np.flatnonzero(sheet.row_widths > 1).tolist())  # drops Markdown's separator line
    return _normalize_spaced_rows(sheet) if sheet.delimiter == WHITESPACE_DELIMITER else sheet


def _select_markdown_table(sheet: Sheet) -> Sheet:
    """Return the first table that is a clue grid, if `sheet` is a Markdown page with several tables."""
    if sheet.delimiter != "|" or sheet.row_widths is None or not sheet.cells.size:
        return sheet
    table_rows = np.flatnonzero(sheet.row_widths > 1)
    prose_counts = np.cumsum((sheet.row_widths == 1) & (sheet.cells.decimal_places[:, 0] != BLANK_CODE))[table_rows]
    tables = np.split(table_rows, np.flatnonzero(np.diff(prose_counts)) + 1)
    if len(tables) == 1:
        return sheet
    grids = [rows for rows in tables if has_clue_grid(_select_rows(sheet, rows.tolist()))]
    if not grids:
        return sheet
    first_number, last_number = sheet.get_source_numbers(ROWS)[grids[0][[0, -1]]].tolist()
    diagnostic = Diagnostic(
        f"There are {len(tables)} tables here. Read the one in rows {first_number}-{last_number}.",
        needs_confirmation=len(grids) > 1,
        code="several-tables",
        fields={"count": len(tables), "rows": f"{first_number}-{last_number}"},
    )
    return _select_rows(sheet, grids[0].tolist()).with_diagnostics(diagnostic)


def _select_rows(sheet: Sheet, rows: list[int]) -> Sheet:
    """Return `sheet` reduced to `rows` and to the width of the widest of them."""
    widths = None if sheet.row_widths is None else sheet.row_widths[rows]
    cells = sheet.cells[rows][:, : None if widths is None else max(1, int(widths.max()))]
    return sheet._replace(
        cells=cells,
        row_widths=widths,
        source_numbers=(sheet.get_source_numbers(ROWS)[rows], sheet.source_numbers[COLUMNS]),
    )


def _remove_captions(sheet: Sheet) -> Sheet:
    """Remove the leading and trailing rows that start with a word or `#`, with a diagnostic for each."""
    rows = list(range(len(sheet.cells.digits)))
    for end in (0, -1):
        while len(rows) > 1 and re.match(r"#|[^\W\d_]{4}", text := sheet.cells.get_text(rows[end], 0)):
            row_description = sheet.describe_position(ROWS, rows.pop(end))
            sheet = sheet.with_diagnostics(
                Diagnostic(
                    f"Left out {row_description}, which starts with {quote_text(text)}.",
                    code="caption-row-excluded",
                    fields={"text": text},
                )
            )
    return _select_rows(sheet, rows)


def _normalize_spaced_rows(sheet: Sheet) -> Sheet:
    """Remove the blank lines and the size line of whitespace-delimited text, and require equal row widths.

    Whitespace does not show which cell is missing, so only a size line may be shorter. Other ragged text raises
    InputError, and may then be parsed as a drawing.
    """
    if sheet.row_widths is None or not sheet.row_widths.any():
        return sheet
    rows = np.flatnonzero(sheet.row_widths).tolist()
    widths = sheet.row_widths[sheet.row_widths > 0].tolist()
    max_width = max(widths)
    if max_width == 1 and len(rows) in VALID_GRID_LENGTHS:
        action = SuggestedAction("Every character is a cell", {"delimiter": OPTION_NONE})
        raise InputError(
            "Each line is one word, with no spaces between its cells.", suggested_actions=[action], code="unspaced-rows"
        )
    first_row_texts = set(sheet.cells[rows[0], : widths[0]].to_texts())
    if len(rows) == max_width + 1 and widths[0] <= 2 and first_row_texts in ({str(max_width)}, {str(max_width - 2)}):
        line_number = sheet.get_source_number(ROWS, rows[0])
        sheet = sheet.with_diagnostics(
            Diagnostic(f"Line {line_number} is the size.", code="size-line", fields={"line": line_number})
        )
        rows = rows[1:]
        widths = widths[1:]
    for row, width in zip(rows, widths, strict=True):
        if width != max_width:
            raise InputError(
                f"Line {sheet.get_source_number(ROWS, row)} has {format_count(width, 'cell')}, "
                f"but the longest has {max_width}. Write . for each blank cell.",
                code="short-grid-line",
                fields={
                    "line": sheet.get_source_number(ROWS, row),
                    "width": int(width),
                    "expected_width": int(max_width),
                },
            )
    return _select_rows(sheet, rows)


class GridBounds(NamedTuple):
    """A rectangle of row and column indexes, which may extend past the edges of the sheet."""

    rows: range
    columns: range

    def get_corners(self) -> list[CellPosition]:
        """Return the north-west, north-east, south-west and south-east corners."""
        return [(row, column) for row in _get_endpoints(self.rows) for column in _get_endpoints(self.columns)]

    def is_inner_cell(self, position: CellPosition) -> bool:
        """Return whether `position` is inside the border of clues."""
        return position[ROWS] in self.rows[1:-1] and position[COLUMNS] in self.columns[1:-1]

    def is_clue_grid(self, filled_cells: FilledCells) -> bool:
        """Return whether the bounds are a square of valid size whose corners are blank or 0."""
        is_valid_square = len(self.rows) == len(self.columns) and len(self.rows) in VALID_GRID_LENGTHS
        return is_valid_square and all(filled_cells.get(corner, "0") == "0" for corner in self.get_corners())

    def find_sides_outside(self, inner_bounds: GridBounds) -> dict[str, list[CellPosition]]:
        """Map each side that lies outside `inner_bounds` to the two adjacent corners of `inner_bounds`."""
        north_west, north_east, south_west, south_east = inner_bounds.get_corners()
        sides = (
            ("north", self.rows[0] < inner_bounds.rows[0], [north_west, north_east]),
            ("west", self.columns[0] < inner_bounds.columns[0], [north_west, south_west]),
            ("south", self.rows[-1] > inner_bounds.rows[-1], [south_west, south_east]),
            ("east", self.columns[-1] > inner_bounds.columns[-1], [north_east, south_east]),
        )
        return {side: corners for side, is_outside, corners in sides if is_outside}


def _get_endpoints(span: range) -> tuple[int, int]:
    return span[0], span[-1]


def locate_clue_grid(sheet: Sheet, options: ImportOptions) -> TableLayout:
    """Return the layout of the clue grid in `sheet`, removing a blank margin or adding blank sides as needed.

    The row and column ranges in `options` take precedence. Raise InputError if there is no clue grid.
    """
    if sheet.cells.size > MAX_SEARCHED_CELLS:
        raise InputError(
            describe_shape_error(*sheet.cells.shape),
            code="invalid-grid-shape",
            fields={"shape": list(sheet.cells.shape)},
        )
    if options.rows or options.columns:
        range_options = (options.rows, options.columns)[:: -1 if sheet.is_transposed else 1]
        return _build_layout(
            sheet, GridBounds(*(_parse_range_option(sheet, axis, range_options[axis]) for axis in (ROWS, COLUMNS)))
        )
    sheet = normalize_sheet(sheet)
    filled_cells = _collect_filled_cells(sheet)
    sheet_bounds = GridBounds(*map(range, sheet.cells.shape))
    filled_bounds = _compute_bounding_box(filled_cells) if filled_cells else sheet_bounds
    if sheet_bounds.is_clue_grid(filled_cells):
        if filled_bounds == sheet_bounds or not filled_bounds.is_clue_grid(filled_cells):
            return _build_layout(sheet, sheet_bounds)
        message = "The outermost cells were read as sides without clues, but may be a margin around a smaller ring."
        return _build_layout(sheet, sheet_bounds).with_warning(
            message, _build_size_suggestion(sheet, filled_bounds, sheet_bounds), code="possible-blank-margin"
        )
    if filled_bounds.is_clue_grid(filled_cells):
        return _build_layout(sheet, filled_bounds).with_warning(
            "Left out the blank rows and columns around the ring.", code="blank-margin-excluded"
        )
    return _add_missing_sides(
        sheet, filled_cells, sheet_bounds if max(sheet.cells.shape) in VALID_GRID_LENGTHS else filled_bounds
    )


def has_clue_grid(sheet: Sheet) -> bool:
    """Return whether `sheet` resembles a clue grid enough to suggest Skyscrapers from another problem's page."""
    # A notation is excluded because any four rows can be converted to a clue grid.
    if sheet.cells.size > MAX_SEARCHED_CELLS or sheet.kind is SheetKind.NOTATION:
        return False
    try:
        layout = locate_clue_grid(sheet, ImportOptions())
    except InputError:
        return False
    cells = clear_blank_markers(layout.sheet.cells[layout.rows][:, layout.columns])
    size = len(layout.rows) - 2
    given_mask = (cells.decimal_places == 0) & (cells.digits != 0)
    if (
        not np.isin(cells.decimal_places, (0, BLANK_CODE)).all()
        or cells.digits.min() < 0
        or not 2 <= cells.digits.max() <= size
    ):
        return False
    if any(given_mask.any(axis=axis).sum() < 2 for axis in (ROWS, COLUMNS)):  # any single line extends to a clue grid
        return False
    inner_given_count = int(given_mask[1:-1, 1:-1].sum())
    # Numbered rows and columns look like two sides around a full grid, and zeros may be heights.
    is_certain = (
        cells.decimal_places[0, 0] == BLANK_CODE
        and not layout.diagnostics
        and (given_mask[-1].any() or given_mask[:, -1].any())
    )
    return bool(
        given_mask.sum() - inner_given_count >= 2
        and (is_certain or MIN_CELLS_PER_GIVEN * inner_given_count <= size * size)
    )


def _collect_filled_cells(sheet: Sheet) -> FilledCells:
    cells = clear_blank_markers(sheet.cells)
    return {(row, column): cells.get_text(row, column) for row, column in np.argwhere(cells.is_filled).tolist()}


def _compute_bounding_box(filled_cells: FilledCells) -> GridBounds:
    return GridBounds(*(range(min(indexes), max(indexes) + 1) for indexes in zip(*filled_cells, strict=True)))


def _parse_range_option(sheet: Sheet, axis: int, text: str) -> range:
    """Parse `text`, a range of source numbers such as `2-7`, into indexes on `axis`. Empty text selects all."""
    if not text:
        return range(sheet.cells.shape[axis])
    match = re.fullmatch(r"\s*([0-9]{1,7}) ?- ?([0-9]{1,7})\s*", text)
    span = range(int(match[1]), int(match[2]) + 1) if match else range(0)
    if len(span) not in VALID_GRID_LENGTHS:
        expected = f"one range of {VALID_GRID_LENGTHS[0]} to {VALID_GRID_LENGTHS[-1]}, such as 2-7"
        raise InputError(
            f"The {sheet.get_axis_option(axis)} of a ring are {expected}, not {quote_text(text)}.",
            code="invalid-grid-range",
            fields={"option": sheet.get_axis_option(axis), "selection": text},
        )
    return range(span.start - sheet.get_source_number(axis, 0), span.stop - sheet.get_source_number(axis, 0))


def _add_missing_sides(sheet: Sheet, filled_cells: FilledCells, content_bounds: GridBounds) -> TableLayout:
    """Extend `content_bounds` to a clue grid with blank sides. Raise InputError if no extension is likely."""
    candidates = []
    for length in VALID_GRID_LENGTHS:
        for top in (content_bounds.rows[0], content_bounds.rows[0] - 1):
            for left in (content_bounds.columns[0], content_bounds.columns[0] - 1):
                bounds = GridBounds(range(top, top + length), range(left, left + length))
                if (
                    bounds.is_clue_grid(filled_cells)
                    and content_bounds.rows[-1] in bounds.rows
                    and content_bounds.columns[-1] in bounds.columns
                ):
                    candidates.append(bounds)
    candidates.sort(
        key=lambda bounds: (
            len(bounds.rows),
            sum(map(bounds.is_inner_cell, filled_cells)),
            _get_origin_numbers(sheet, bounds) != (1, 1),
        )
    )
    likely_candidates = [
        bounds for bounds in candidates if _is_trimmed_grid(sheet, filled_cells, content_bounds, bounds)
    ]
    alternatives = [
        _build_size_suggestion(sheet, bounds, content_bounds)
        for bounds in (likely_candidates[1:] if likely_candidates else candidates)[:2]
    ]
    if not likely_candidates:
        raise InputError(
            _describe_invalid_grid(sheet, filled_cells, content_bounds),
            suggested_actions=alternatives,
            code="invalid-clue-grid",
            fields={"shape": list(sheet.cells.shape)},
        )
    grid_bounds = likely_candidates[0]
    sides = likely_candidates[0].find_sides_outside(content_bounds)
    text = f"The file has no {format_list(list(sides), conjunction='or')} side, so there are no clues there."
    # The size is certain only if two opposite sides are present.
    is_certain = (
        len(sides) == 1 and [len(bounds.rows) for bounds in likely_candidates].count(len(grid_bounds.rows)) == 1
    )
    layout = _build_layout(sheet, grid_bounds)
    if is_certain:
        return layout.with_diagnostics(Diagnostic(text, code="missing-sides", fields={"sides": list(sides)}))
    return layout.with_warning(text, *alternatives, code="missing-sides", fields={"sides": list(sides)})


def _get_origin_numbers(sheet: Sheet, bounds: GridBounds) -> CellPosition:
    """Return the source row and column numbers of the north-west corner of `bounds`."""
    return sheet.get_source_number(ROWS, 0) + bounds.rows[0], sheet.get_source_number(COLUMNS, 0) + bounds.columns[0]


def _is_trimmed_grid(
    sheet: Sheet, filled_cells: FilledCells, content_bounds: GridBounds, grid_bounds: GridBounds
) -> bool:
    """Return whether `grid_bounds` has no filled inner cell, or has a clue adjacent to each missing side."""
    if sheet.delimiter == WHITESPACE_DELIMITER or not filled_cells:
        return False
    return not any(map(grid_bounds.is_inner_cell, filled_cells)) or all(
        any(corner in filled_cells and not grid_bounds.is_inner_cell(corner) for corner in corners)
        for corners in grid_bounds.find_sides_outside(content_bounds).values()
    )


def _describe_invalid_grid(sheet: Sheet, filled_cells: FilledCells, content_bounds: GridBounds) -> str:
    """Return why `content_bounds` is not a clue grid: its shape, or a filled corner."""
    if shape_error := describe_shape_error(len(content_bounds.rows), len(content_bounds.columns)):
        return shape_error
    names = "north-west", "north-east", "south-west", "south-east"
    name, corner = next(
        (name, corner)
        for name, corner in zip(names, content_bounds.get_corners(), strict=True)
        if filled_cells.get(corner, "0") != "0"
    )
    cell_description = f"({sheet.describe_cell(*corner)}) holds {quote_text(filled_cells[corner])}"
    return f"The {name} corner {cell_description}, but the corners of a ring stay blank."


def _build_size_suggestion(sheet: Sheet, bounds: GridBounds, content_bounds: GridBounds) -> SuggestedAction:
    """Return the action that selects `bounds` as the clue grid."""
    size = len(bounds.rows) - 2
    sides = list(bounds.find_sides_outside(content_bounds))
    label = f"It is {size} × {size}"
    if sides:
        label += f", with no {format_list(sides, conjunction='or')} clues"
    starts = enumerate(_get_origin_numbers(sheet, bounds))
    return SuggestedAction(
        label, {sheet.get_axis_option(axis): f"{start}-{start + size + 1}" for axis, start in starts}
    )


def _build_layout(sheet: Sheet, bounds: GridBounds) -> TableLayout:
    """Return the layout for `bounds`, padding `sheet` with blank rows and columns until it contains them."""
    shape = sheet.cells.shape
    leading_padding = [max(0, -span.start) for span in bounds]
    padded_shape = [leading_padding[axis] + max(shape[axis], span.stop) for axis, span in enumerate(bounds)]
    if padded_shape != list(shape):
        if padded_shape[ROWS] * padded_shape[COLUMNS] > MAX_PADDED_CELLS or any(span.stop <= 0 for span in bounds):
            raise InputError("Those rows and columns lie outside the table.", code="range-outside-table")
        sheet_slices = tuple(slice(start, start + length) for start, length in zip(leading_padding, shape, strict=True))
        rows, columns = (
            np.arange(padded_shape[axis]) + sheet.get_source_number(axis, 0) - leading_padding[axis]
            for axis in (ROWS, COLUMNS)
        )
        cells = Cells.create_blank(*padded_shape).with_block(sheet_slices, sheet.cells)
        sheet = sheet._replace(cells=cells, row_widths=None, source_numbers=(rows, columns))
    return TableLayout(
        sheet, np.array(bounds.rows) + leading_padding[ROWS], np.array(bounds.columns) + leading_padding[COLUMNS]
    )
