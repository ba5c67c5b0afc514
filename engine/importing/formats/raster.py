"""Reader for ESRI ASCII grids."""

import re

import numpy as np

from engine.importing.formats.base import FormatInput
from engine.importing.formats.tokenizer import tokenize_text
from engine.importing.sheet import WHITESPACE_DELIMITER, Sheet, SheetCollection, SheetKind
from engine.table.cells import BLANK_CODE, Cells, parse_typed_number
from engine.utils import limits
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback

_HEADER_FIELD_PATTERN = re.compile(
    rb"\s*(ncols|nrows|[xy]ll(?:corner|center)|cellsize|d[xy]|nodata_value)[ \t]+(\S+)[ \t]*\r?\n", re.IGNORECASE
)


def is_ascii_grid(format_input: FormatInput) -> bool:
    """Return whether the input starts with a header field of an ESRI ASCII grid."""
    return bool(_HEADER_FIELD_PATTERN.match(format_input.utf8_content))


def read_ascii_grid(format_input: FormatInput, progress: ProgressCallback) -> SheetCollection:
    """Return the grid as one sheet, in which cells that equal the header's `nodata_value` are blank."""
    data = format_input.utf8_content
    header = {"nodata_value": "-9999"}  # the format's default
    offset = 0
    while field := _HEADER_FIELD_PATTERN.match(data, offset):
        header[field[1].decode().lower()] = field[2].decode()
        offset = field.end()
    if not all(re.fullmatch(r"0*[1-9][0-9]{0,30}", header.get(key, "")) for key in ("nrows", "ncols")):
        raise InputError(
            "The grid's header needs ncols and nrows, each a whole number above 0.", code="invalid-raster-header"
        )
    row_count = int(header["nrows"][-31:])
    column_count = int(header["ncols"][-31:])
    limits.check_cell_limit(row_count, column_count, "The grid")
    # The format allows line breaks anywhere, so the line widths are ignored.
    cells = tokenize_text(data[offset:], WHITESPACE_DELIMITER, progress).cells
    if cells.size != row_count * column_count:
        raise InputError(
            f"The grid's header promises {row_count:,} rows of {column_count:,} values, but {cells.size:,} values "
            f"follow instead of {row_count * column_count:,}.",
            code="raster-size-mismatch",
            fields={"row_count": row_count, "column_count": column_count, "value_count": cells.size},
        )
    is_missing = _get_no_data_mask(cells, header["nodata_value"])
    decimal_places = np.where(is_missing, np.int8(BLANK_CODE), cells.decimal_places)
    cells = Cells(cells.digits * ~is_missing, decimal_places, cells.strings)
    return SheetCollection([Sheet(cells.reshape(row_count, column_count), kind=SheetKind.RASTER)])


def _get_no_data_mask(cells: Cells, no_data_text: str) -> np.ndarray:
    """Return a mask of the cells that equal `no_data_text`, as text or numerically (`-9999.0` equals `-9999`)."""
    number = parse_typed_number(no_data_text)
    mask = np.zeros(cells.shape, bool)
    if number:
        digits, min_decimal_places = number
        for decimal_places in range(min_decimal_places, int(cells.decimal_places.max()) + 1):
            scaled_digits = digits * 10 ** (decimal_places - min_decimal_places)
            mask |= (cells.decimal_places == decimal_places) & (cells.digits == scaled_digits)
    string_indices = [
        index
        for index, text in enumerate(cells.strings)
        if text == no_data_text or (number and parse_typed_number(text) == number)
    ]
    if string_indices:
        mask |= cells.is_text & np.isin(cells.digits, string_indices)
    return mask
