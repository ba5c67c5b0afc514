"""The result of an import."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.importing.formats.base import EMPTY_INPUT_MESSAGE
from engine.importing.hooks import ImportTarget
from engine.importing.layout import TableLayout
from engine.importing.options import ImportOptions
from engine.importing.schema import SavedDocument, TableSchema
from engine.importing.source import Source
from engine.table.cells import Array, Cells
from engine.table.data import COLUMNS, Diagnostic, TableData
from engine.utils.errors import InputError, SuggestedAction

EMPTY_INPUT_CODE = "empty-input"
SAMPLE_SIZE = 200  # rows and columns


@dataclass(frozen=True, eq=False)
class ImportResult:
    """Everything that an import produced. With an `error`, there may still be a layout to show and a table to fix."""

    target: ImportTarget
    source: Source
    options: ImportOptions
    sheet_names: Sequence[str] = ()
    sheet_index: int = 0
    case_count: int = 0  # nonzero only for a judge's file
    document: SavedDocument | None = None  # set if the sheet is the table of a saved document
    layout: TableLayout | None = None
    table: TableData | None = None
    invalid_mask: Array | None = None  # over the layout's data rows and columns
    suggestions: Sequence[SuggestedAction] = ()  # tried, so each has its `result_summary`
    diagnostics: Sequence[Diagnostic] = ()
    error: InputError | None = None

    @property
    def schema(self) -> TableSchema:
        """The schema of the target."""
        return self.target.schema

    @property
    def needs_confirmation(self) -> bool:
        """Whether there is an error, or a warning that the user must confirm."""
        return self.error is not None or any(diagnostic.needs_confirmation for diagnostic in self.diagnostics)

    @property
    def matching_document(self) -> SavedDocument | None:
        """The document, unless it belongs to another problem."""
        return self.document if self.document and self.document.is_same_problem else None

    @property
    def data_column_fraction(self) -> float:
        """The fraction of the sheet's columns that hold data."""
        return len(self.layout.columns) / self.layout.sheet.cells.shape[COLUMNS] if self.layout else 0

    def get_sample_cells(self) -> Cells:
        """Return the first SAMPLE_SIZE rows and columns of the table, or no cells if there is no table."""
        return self.table.cells[:SAMPLE_SIZE, :SAMPLE_SIZE] if self.table else Cells.create_blank(0, 0)

    def is_invalid_cell(self, row: int, column: int) -> bool:
        """Return whether the data cell at `row` and `column` of the layout's sheet is invalid."""
        if self.layout is None or self.invalid_mask is None:
            return False
        return bool(self.invalid_mask[self.layout.rows.searchsorted(row), self.layout.columns.searchsorted(column)])

    def find_first_invalid_cell(self) -> tuple[int, int] | None:
        """Return the position of the first invalid cell in the sheet, in the file's orientation, or None."""
        if self.layout is None or self.invalid_mask is None or not self.invalid_mask.any():
            return None
        table_row, table_column = divmod(int(self.invalid_mask.argmax()), self.invalid_mask.shape[COLUMNS])
        row = int(self.layout.rows[table_row])
        column = int(self.layout.columns[table_column])
        return (column, row) if self.layout.sheet.is_transposed else (row, column)

    def require_table(self) -> TableData:
        """Return the table with the diagnostics attached, or raise the import's error."""
        if self.error is not None or self.table is None:
            raise self.error or create_empty_input_error()
        return replace(self.table, diagnostics=tuple(self.diagnostics))


def create_empty_input_error() -> InputError:
    """Return the error for a source or a sheet without cells."""
    return InputError(EMPTY_INPUT_MESSAGE, code=EMPTY_INPUT_CODE)
