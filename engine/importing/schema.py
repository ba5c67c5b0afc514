"""The schema of a kind of table (its nouns, naming and validation), and the contents of a saved document."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from engine.importing.inference.context import InferenceSpec
from engine.importing.options import ImportOptions, ProblemOption
from engine.table.cells import TEXT_CODE, Array, get_blank_mask
from engine.table.data import COLUMNS, ROWS, Diagnostic, TableData, normalize_name
from engine.utils.errors import SuggestedAction
from engine.utils.text import Noun, capitalize_first, format_count, quote_text, truncate_name

NOUN_KEYS = "rows_are", "columns_are"  # the keys of the settings that replace the nouns for a row and a column
PLURAL_SEPARATOR = "/"  # as in criterion/criteria


class SavedColumnSettings(NamedTuple):
    """The settings that a document stores for the column with this header."""

    header: str
    values_by_key: Mapping[str, str]  # by setting key; no value is empty


class SavedSettings(NamedTuple):
    """The contents of a document's settings sheet. For another problem's document, only `problem_key` is filled."""

    problem_key: str
    question_key: str
    values_by_key: Mapping[str, str]
    columns: list[SavedColumnSettings]
    diagnostics: list[Diagnostic]
    needs_migration: bool = False  # an earlier format, with other default settings
    source_row_fields: Sequence[str] = ()  # the tokens of the rows labeled "Source rows"


class SavedDocument(NamedTuple):
    """A workbook that Gridproof saved: its settings, and the indices of its two sheets."""

    settings: SavedSettings
    table_sheet_index: int
    settings_sheet_index: int
    fingerprint: str  # empty if another program has saved the workbook since
    is_same_problem: bool  # whether it belongs to the problem that it is being imported for


class ContestTextFormat(NamedTuple):
    """How a table is written as a contest's plain-text input."""

    format_size_line: Callable[[int, int], str] = "{} {}".format  # takes the row count and the column count
    has_case_count: bool = False  # the original judge's files start with the number of cases
    blank_text: str = ""  # the token for a blank cell; empty if blanks cannot be written

    @property
    def has_single_size(self) -> bool:
        """Whether the size line of a square table is a single number."""
        return len(self.format_size_line(2, 2).split()) == 1


@dataclass(frozen=True, eq=False, kw_only=True)
class TableSchema(InferenceSpec):
    """The nouns, cell type, import options, naming and validation of one kind of table."""

    contest_format: ContestTextFormat = field(default_factory=ContestTextFormat)
    import_options: tuple[ProblemOption, ...] = ()  # the options that this problem adds, in the preview's order
    points_option_key: str = ""  # the option that selects the x, y and value columns of a list of points
    allows_headers: bool = True  # whether a file may have a size line, headers and names beside its values
    reports_blanks: bool = True  # whether an import reports the number of blank cells
    missing_value_actions: ClassVar[tuple[SuggestedAction, ...]] = ()  # suggested if a blank cell is invalid
    missing_value_cli_hint: ClassVar[str] = ""  # the same suggestions, for the command line

    @property
    def corner_header(self) -> str:
        """The top left header of a saved table. It tells the importer that the layout is known."""
        return " \\ ".join(noun.capitalize() for noun in self.nouns)

    def has_import_option(self, key: str) -> bool:
        """Return whether `import_options` has the option `key`."""
        return any(option.key == key for option in self.import_options)

    def are_default_options(self, options: ImportOptions) -> bool:
        """Return whether `options` sets nothing except settings."""
        return options.to_dict().keys() <= {option.key for option in self.import_options if option.is_setting}

    def select_solved_rows(self, table: TableData) -> TableData:
        """Return `table` without the rows that its settings exclude from solving."""
        return table

    def get_name_warnings(self, table: TableData) -> Iterable[str]:
        """Return warnings about the row and column names of a document that another program has saved since."""
        return ()

    def describe_size(self, table: TableData) -> str:
        """Return a phrase such as "11 members and 7 ordinances"."""
        return " and ".join(self.format_axis_counts(table))

    def format_axis_counts(self, table: TableData) -> list[str]:
        """Return the row count and the column count with their nouns, such as "11 members" and "7 ordinances"."""
        return [format_count(count, self.get_noun(table, axis)) for axis, count in enumerate(table.shape)]

    def format_position(self, axis: int, index: int, count: int) -> str:
        """Return the label of the unnamed row or column `index`, in a table that has `count` along `axis`."""
        return str(index + 1)

    def get_default_name(self, axis: int, index: int, count: int = 0) -> str:
        """Return the name that an unnamed row or column has in saved files, such as "Student 3"."""
        position = self.format_position(axis, index, count)
        return f"{self.nouns[axis].capitalize()} {position}" if position.isdigit() else position

    def get_header_label(self, table: TableData, axis: int, index: int) -> str:
        """Return the name of a row or column, or only its position if it has none."""
        return table.get_explicit_name(axis, index) or self.format_position(axis, index, table.shape[axis])

    def get_noun(self, table: TableData, axis: int) -> Noun:
        """Return the noun for a row or column of `table`: the user's, or else the schema's."""
        return get_custom_noun(table, axis) or Noun(self.nouns[axis])

    def get_display_name(self, table: TableData, axis: int, index: int) -> str:
        """Return the name of a row or column for messages. Unlike `get_export_name`, it uses the user's noun."""
        position = self.format_position(axis, index, table.shape[axis])
        fallback = f"{capitalize_first(self.get_noun(table, axis))} {position}" if position.isdigit() else position
        return table.get_explicit_name(axis, index) or fallback

    def get_export_name(self, table: TableData, axis: int, index: int) -> str:
        """Return the name of a row or column for saved files: its explicit name, or else its default name."""
        return table.get_explicit_name(axis, index) or self.get_default_name(axis, index, table.shape[axis])

    def describe_cell(self, table: TableData, row: int, column: int) -> str:
        """Return the names of a cell's row and column, such as "Ann, Maths"."""
        row_name = truncate_name(self.get_display_name(table, ROWS, row))
        column_name = truncate_name(self.get_display_name(table, COLUMNS, column))
        return f"{row_name}, {column_name}"

    def get_blank_meaning(self, table: TableData) -> str | None:
        """Return what a blank cell of `table` counts as, or None if a blank cell is invalid."""
        return self.blank_meaning

    def find_invalid_cells(self, table: TableData) -> Array:
        """Return a mask of the cells that must be fixed before solving."""
        invalid_mask: Array = table.cells.is_text
        if self.get_blank_meaning(table) is None:
            invalid_mask |= get_blank_mask(table.cells.decimal_places)
        return invalid_mask

    def count_invalid_cells(self, table: TableData) -> int:
        """Return the number of cells that must be fixed before solving."""
        if table.cells.decimal_places.min(initial=0) >= 0:  # only numbers
            return 0
        return int(np.count_nonzero(self.find_invalid_cells(table)))

    def find_next_invalid_cell(self, table: TableData, after: tuple[int, int] = (0, -1)) -> tuple[int, int] | None:
        """Return the first invalid cell past `after` in row-major order, wrapping around at the end, or None."""
        if table.cells.decimal_places.min(initial=0) >= 0:  # only numbers
            return None
        invalid_mask = self.find_invalid_cells(table).ravel()
        column_count = table.shape[COLUMNS]
        for start in (after[ROWS] * column_count + after[COLUMNS] + 1, 0):
            if 0 <= start < invalid_mask.size:
                flat_index = start + int(invalid_mask[start:].argmax())
                if invalid_mask[flat_index]:
                    return divmod(flat_index, column_count)
        return None

    def describe_invalid_text(self, text: str) -> str:
        """Return a clause that says why a cell with `text` is invalid. An empty `text` is a missing value."""
        if not text:
            return f"the {self.value_noun} is missing."
        return f"{quote_text(text)} {self.cell_parser.describe_invalid_text(text)}."

    def describe_invalid_cell(self, table: TableData, row: int, column: int) -> str:
        """Return a sentence that names an invalid cell and says why it is invalid."""
        text = table.cells.get_text(row, column) if table.cells.decimal_places[row, column] == TEXT_CODE else ""
        return f"{self.describe_cell(table, row, column)}: {self.describe_invalid_text(text)}"


def get_custom_noun(table: TableData, axis: int) -> Noun | None:
    """Return the user's noun for a row or column of `table`, or None if there is none."""
    text = str(table.settings.get(NOUN_KEYS[axis], ""))
    singular, _, plural = map(normalize_name, text.partition(PLURAL_SEPARATOR))
    return Noun(singular, plural) if singular else None
