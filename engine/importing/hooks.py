"""The extension points through which a problem takes part in an import."""

from collections.abc import Sequence
from typing import Protocol

from engine.importing.document_settings import DocumentSpec
from engine.importing.inference.infer import infer_layout
from engine.importing.layout import TableLayout, to_slice_if_contiguous
from engine.importing.options import ImportOptions
from engine.importing.schema import SavedDocument, TableSchema
from engine.importing.sheet import Sheet
from engine.table.cells import Array, Cells
from engine.table.data import Diagnostic, SettingValues, TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback


class ImportHooks:
    """The default for each step of an import that a problem may customize, in the order in which they run."""

    def infer_layout(
        self, schema: TableSchema, sheet: Sheet, options: ImportOptions, progress: ProgressCallback
    ) -> TableLayout:
        """Decide which rows and columns of `sheet` hold values, headers and names."""
        return infer_layout(schema, sheet, options, progress)

    def refine_interactive_layout(self, layout: TableLayout) -> TableLayout:
        """Apply inferences that only the window makes, because the user sees their result there."""
        return layout

    def get_raw_cells(self, layout: TableLayout, diagnostics: list[Diagnostic]) -> Cells:
        """Return the unparsed cells in the data rows and columns of `layout`."""
        return layout.sheet.cells[to_slice_if_contiguous(layout.rows)][:, to_slice_if_contiguous(layout.columns)]

    def extract_settings(self, layout: TableLayout, raw_cells: Cells, diagnostics: list[Diagnostic]) -> SettingValues:
        """Return the settings that the file states beside its data or inside `raw_cells`."""
        return {}

    def prepare_document(self, document: SavedDocument) -> SavedDocument:
        """Return `document` with its settings converted, before they are matched to the table's columns."""
        return document

    def normalize_saved_settings(self, table: TableData) -> TableData:
        """Return `table` with the settings that it received from a document in their canonical form."""
        return table

    def get_setting_overrides(self, table: TableData, options: ImportOptions) -> SettingValues:
        """Return the settings that `options` imply. They override a document's."""
        return {}

    def parse_custom_notation(
        self, text: str, options: ImportOptions, tabular_result: TableData | InputError, progress: ProgressCallback
    ) -> Sheet | None:
        """Parse a short `text` in the problem's own notation, or return None if it is not in one.

        Args:
            tabular_result: The outcome of importing `text` as an ordinary table.
        """
        return None


class ImportTarget(Protocol):
    """The parts of a problem that the importer uses."""

    @property
    def schema(self) -> TableSchema: ...

    @property
    def import_hooks(self) -> ImportHooks: ...

    def get_document_spec(self) -> DocumentSpec:
        """Return the questions and settings that a saved document may state."""

    def compute_expected_output(self, sheets: Sequence[Sheet], progress: ProgressCallback) -> Array | None:
        """Return the contest's output values for the cases in `sheets`, or None if they have no answer."""
