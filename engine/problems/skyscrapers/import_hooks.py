"""The schema and import hooks for a clue grid: a table whose outer rows and columns hold the clues."""

from collections.abc import Iterator
from typing import override

from engine.importing.hooks import ImportHooks
from engine.importing.layout import TableLayout
from engine.importing.options import ImportOptions
from engine.importing.schema import TableSchema
from engine.importing.sheet import Sheet, SheetKind
from engine.problems.skyscrapers.clue_lists import SIDES_OPTION
from engine.problems.skyscrapers.grid_import import locate_clue_grid
from engine.problems.skyscrapers.notation import parse_notation
from engine.table.data import COLUMNS, ROWS, TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import format_count, quote_text

SIDE_LABELS = ("North", "South"), ("West", "East")  # by axis: the first and the last row or column


class ClueGridSchema(TableSchema):
    """A schema that names the outer rows and columns after their sides."""

    @property
    @override
    def corner_header(self) -> str:
        return "North \\ West"

    @override
    def format_position(self, axis: int, index: int, count: int) -> str:
        """Return the side's name for an outer row or column. Inner ones are numbered from 1."""
        return SIDE_LABELS[axis][index > 0] if index in (0, count - 1) else str(index)

    @override
    def describe_size(self, table: TableData) -> str:
        rows, columns = (max(0, length - 2) for length in table.shape)
        return f"{format_count(rows, 'row')} and {format_count(columns, 'column')} inside a border"

    @override
    def get_name_warnings(self, table: TableData) -> Iterator[str]:
        for axis in (ROWS, COLUMNS):
            for index, ordinal, side in zip((0, -1), ("first", "last"), SIDE_LABELS[axis], strict=True):
                if name := table.get_explicit_name(axis, index):
                    yield (
                        f"The {ordinal} {self.nouns[axis]} is called {quote_text(name)}, "
                        f"but was read as the side “{side}”."
                    )


class ClueGridImportHooks(ImportHooks):
    """Import hooks that locate the clue grid in a sheet, and parse the non-tabular notations."""

    @override
    def infer_layout(
        self, schema: TableSchema, sheet: Sheet, options: ImportOptions, progress: ProgressCallback
    ) -> TableLayout:
        if sheet.kind is SheetKind.NOTATION:
            return TableLayout.from_full_sheet(sheet)
        if sheet.has_known_headers:
            return super().infer_layout(schema, sheet, options, progress)
        return locate_clue_grid(sheet, options)

    @override
    def parse_custom_notation(
        self, text: str, options: ImportOptions, tabular_result: TableData | InputError, progress: ProgressCallback
    ) -> Sheet | None:
        return parse_notation(text, options.get_value(SIDES_OPTION.key), tabular_result, progress)
