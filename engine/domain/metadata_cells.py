"""The editable cells around a table's values: setting rows above them, and metadata columns to their left.

Positions are relative to the first value, so a setting row or a metadata column has a negative index.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.domain.problem import Problem
from engine.domain.settings import PerColumnSetting
from engine.table.data import COLUMNS, ROWS, MetadataColumn, SettingValue, TableData, normalize_name
from engine.table.edits import BatchEdit, MetadataColumnsEdit, SettingsEdit, TableEdit
from engine.utils.errors import InputError
from engine.utils.text import format_count

type MetadataPosition = tuple[int, int]


def get_inline_settings(problem: Problem) -> list[PerColumnSetting]:
    """Return the per-column settings that the GUI displays as rows above the values."""
    return [setting for setting in problem.settings if isinstance(setting, PerColumnSetting) and setting.is_inline]


def describe_conflict(problem: Problem, table: TableData, row: int, column: int) -> str:
    """Return why a valid cell conflicts with a setting of its column, or an empty string."""
    for setting in get_inline_settings(problem):
        if setting.describe_conflict and setting.key in table.settings:
            message = setting.describe_conflict(setting.get_values(table)[column], table.cells.get_text(row, column))
            if message:
                return message
    return ""


class MetadataCells(NamedTuple):
    """A view of the setting rows and metadata columns of `table`, which also builds edits to them."""

    problem: Problem
    table: TableData
    settings: Sequence[PerColumnSetting]  # the visible setting rows

    @staticmethod
    def from_table(
        problem: Problem, table: TableData, requested_settings: Sequence[PerColumnSetting] = ()
    ) -> MetadataCells:
        """Create a view that shows `requested_settings`, and all inline settings if any is set or requested."""
        inline_settings = get_inline_settings(problem)
        shows_inline = any(
            setting.key in table.settings or setting in requested_settings for setting in inline_settings
        )
        visible_settings = dict.fromkeys([*(inline_settings if shows_inline else ()), *requested_settings])
        return MetadataCells(problem, table, () if table.is_empty else list(visible_settings))

    @property
    def shape(self) -> tuple[int, int]:
        """The number of setting rows, and the number of metadata columns."""
        return len(self.settings), len(self.table.metadata_columns)

    def has_cell(self, row: int, column: int) -> bool:
        """Return whether a position is a setting or metadata cell. The corner where both are negative is not."""
        return (row < 0) != (column < 0) and self.table.has_cell(row, column)

    def get_header(self, axis: int, index: int) -> str:
        """Return the header of a metadata column (COLUMNS) or the label of a setting row (ROWS)."""
        return self.table.metadata_columns[index].header if axis == COLUMNS else self.settings[index].label

    def get_description(self, axis: int, index: int) -> str:
        """Return the help text of a metadata column (COLUMNS) or a setting row (ROWS)."""
        if axis == ROWS:
            return self.problem.substitute_nouns(self.settings[index].description, self.table)
        return f"{self.get_header(axis, index)}: not counted. It stays with its rows, and appears in the results."

    def get_text(self, row: int, column: int) -> str:
        """Return the displayed text at a position, or "" if there is no such cell."""
        if not self.has_cell(row, column):
            return ""
        if row < 0:
            return self.settings[row].get_displayed_texts(self.table)[column]
        return self.table.metadata_columns[column].texts[row]

    def get_error_message(self, row: int, column: int) -> str:
        """Return the validation error of a setting cell, or "" if there is none."""
        if row < 0 and (text := self.get_text(row, column)):
            column_name = self.problem.schema.get_display_name(self.table, COLUMNS, column)
            try:
                self.settings[row].validate_text(text, column_name)
            except InputError as error:
                return error.message
        return ""

    def build_rename_edit(self, column: int, header: str) -> TableEdit:
        """Return an edit that sets the header of a metadata column."""
        columns = list(self.table.metadata_columns)
        columns[column] = columns[column]._replace(header=header)
        return MetadataColumnsEdit(tuple(columns))

    def build_paste_edit(self, row: int, column: int, block: list[list[str]]) -> TableEdit:
        """Return an edit that pastes `block` with its top left cell at (`row`, `column`).

        Raises:
            InputError: `block` does not fit within the setting rows, or within the metadata columns.
        """
        is_setting_row = row < 0
        if is_setting_row and all(len(block_row) == 1 for block_row in block):
            block = [[block_row[0] for block_row in block]]  # Transpose a single column into this row.
        if is_setting_row and block[0][0].casefold() == self.settings[row].label.casefold():
            block = [block_row[1:] for block_row in block]  # Drop the labels, which were copied too.
        texts = {
            (row + row_offset, column + column_offset): text
            for row_offset, block_row in enumerate(block)
            for column_offset, text in enumerate(block_row)
        }
        if not all(self.has_cell(*position) and (position[ROWS] < 0) == is_setting_row for position in texts):
            column_count = max(map(len, block))
            size = f"{format_count(len(block), 'row')} of {format_count(column_count, 'cell')}"
            raise InputError(
                f"There is no room here for {size}. Nothing was changed.",
                code="metadata-paste-out-of-bounds",
                fields={"row_count": len(block), "column_count": column_count},
            )
        return self.build_fill_edit(texts)

    def build_fill_edit(self, texts: Mapping[MetadataPosition, str]) -> TableEdit:
        """Return an edit that enters each of `texts` at its position, after normalizing it."""
        texts_by_row: dict[int, dict[int, str]] = {}
        metadata_texts = [list(column.texts) for column in self.table.metadata_columns]
        for (row, column), text in texts.items():
            if row < 0:
                texts_by_row.setdefault(row, {})[column] = self.settings[row].normalize_input(normalize_name(text))
            else:
                metadata_texts[column][row] = normalize_name(text)
        settings: dict[str, SettingValue] = {}
        # Apply in declaration order, since a setting may depend on an earlier one.
        for row in sorted(texts_by_row):
            settings |= self.settings[row].get_edit_settings(self.table.with_settings(settings), texts_by_row[row])
        columns = (
            MetadataColumn(old_column.header, tuple(new_texts))
            for old_column, new_texts in zip(self.table.metadata_columns, metadata_texts, strict=True)
        )
        return BatchEdit([SettingsEdit(settings), MetadataColumnsEdit(tuple(columns))])
