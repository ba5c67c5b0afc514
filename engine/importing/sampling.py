"""A bounded sample of a large source, on which problem detection runs its trial imports."""

from collections.abc import Sequence
from typing import Any, overload, override

from engine.importing.hooks import ImportTarget
from engine.importing.options import ImportOptions
from engine.importing.sheet import Sheet, SheetCollection, SheetKind
from engine.importing.source import Source
from engine.table.data import COLUMNS
from engine.utils.progress import ProgressCallback

MAX_UNSAMPLED_CELLS = 50_000
# A table with text or few columns may be a list of records, whose keys repeat only after many rows.
_SAMPLE_CELL_COUNT = 20_000
_MIN_SAMPLE_ROW_COUNT = 60
_MAX_RECORD_COLUMN_COUNT = 12
_NUMERIC_SAMPLE_LENGTH = 24  # in rows and columns, for a wider table of numbers
_MIN_NUMBER_FRACTION = 0.8


class SampledSource(Source):
    """A view of `source` with its large sheets truncated. It shares the tokenized cells with `source`.

    Attributes:
        is_truncated: Whether any sheet that was read so far was truncated.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(source.content, source.name, source.path)
        self.infers_metadata = source.infers_metadata
        self.is_truncated = False
        self._source = source

    @override
    def load_sheets(self, target: ImportTarget, options: ImportOptions, progress: ProgressCallback) -> SheetCollection:
        collection = self._source.load_sheets(target, options, progress)
        return collection._replace(sheets=_SampledSheets(collection.sheets, self))


class _SampledSheets(Sequence[Sheet]):
    """Truncates each of `sheets` on access, so that a workbook's sheets are still loaded lazily."""

    def __init__(self, sheets: Sequence[Sheet], owner: SampledSource) -> None:
        self._sheets = sheets
        self._owner = owner

    @override
    def __len__(self) -> int:
        return len(self._sheets)

    @overload
    def __getitem__(self, index: int) -> Sheet: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Sheet]: ...
    @override
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _SampledSheets(self._sheets[index], self._owner)
        sheet = self._sheets[index]
        if sheet.cells.size <= MAX_UNSAMPLED_CELLS:
            return sheet
        self._owner.is_truncated = True
        return _truncate_sheet(sheet)


def _truncate_sheet(sheet: Sheet) -> Sheet:
    """Return the leading rows of `sheet`, or only its top left corner if it is a wide table of numbers."""
    column_count = sheet.cells.shape[COLUMNS]
    row_count = max(_MIN_SAMPLE_ROW_COUNT, _SAMPLE_CELL_COUNT // column_count)
    is_number = sheet.cells.decimal_places[:_NUMERIC_SAMPLE_LENGTH] >= 0
    is_numeric = column_count > _MAX_RECORD_COLUMN_COUNT and is_number.mean() > _MIN_NUMBER_FRACTION
    if is_numeric:
        row_count = _NUMERIC_SAMPLE_LENGTH
        column_count = min(column_count, _NUMERIC_SAMPLE_LENGTH)
    sample = sheet.slice_region(slice(0, row_count), slice(0, column_count))
    sample = sample._replace(cells=sample.cells.copy_compact())  # without the strings of the other rows
    # Varied numbers without any text have no headers, names or codes to infer, and inference takes most of the time.
    inner_texts = sample.cells[1:, _MAX_RECORD_COLUMN_COUNT:].to_texts()  # without numeric headers and IDs
    is_plain_grid = is_numeric and is_number.all() and len(set(inner_texts)) > _NUMERIC_SAMPLE_LENGTH
    return sample._replace(kind=SheetKind.CONTEST_TEXT) if is_plain_grid and not sheet.is_data_only else sample
