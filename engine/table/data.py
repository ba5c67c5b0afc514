"""`TableData`: the editable table, with names, settings and cells that may be invalid or missing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from engine.table.cells import Array, Cells
from engine.utils.errors import MessageFields, SuggestedAction

# Axis numbers, as in NumPy.
ROWS = 0
COLUMNS = 1
NO_SOURCE_ROW = -1

# A setting is stored as unparsed text, which only its `Setting` interprets. A tuple has one text per column.
type SettingValue = str | tuple[str, ...]
type SettingValues = Mapping[str, SettingValue]


@dataclass(frozen=True)
class Diagnostic:
    """A message about something that an import omitted or interpreted.

    Callers identify a diagnostic by `code` and `fields`, never by `text`.
    """

    text: str
    needs_confirmation: bool = False  # if set, the GUI shows the import preview first
    cell: tuple[int, int] | None = None  # the first of the cells that it counts
    suggested_actions: tuple[SuggestedAction, ...] = ()  # untested import alternatives, most likely first
    is_persistent: bool = True  # whether it remains true after any edit
    anonymous_text: str | None = None  # `text` without row names; None if it has none, empty to omit it from results
    code: str = field(kw_only=True)  # a stable identifier, such as "omitted-rows"
    fields: MessageFields = field(default_factory=dict, kw_only=True, hash=False)

    @property
    def exported_text(self) -> str:
        """The text to include in exported results."""
        return self.text if self.anonymous_text is None else self.anonymous_text

    @property
    def survives_edits(self) -> bool:
        """Whether the diagnostic remains valid after cells change."""
        return self.is_persistent and self.cell is None


class MetadataColumn(NamedTuple):
    """A column, such as an ID, that moves with its rows but is not solved. It holds text, so `007` stays `007`."""

    header: str
    texts: tuple[str, ...]  # one for each row


@dataclass(frozen=True, eq=False)
class SourceRowMap:
    """Maps a table's rows to the rows of its source, as a spreadsheet shows them. Indexes start at 0."""

    indices: Array  # one for each row of the table; NO_SOURCE_ROW for an inserted row
    row_count: int  # of the source, including header rows, blank rows and rows that are not counted
    header_index: int | None = None  # the source row that holds the column names

    def select_rows(self, rows: Array | slice) -> SourceRowMap:
        """Return the mapping of the given table rows, in that order."""
        return replace(self, indices=self.indices[rows].copy())

    def is_valid(self, table_row_count: int) -> bool:
        """Return whether each table row maps to a distinct source row or to none. Use it to check a loaded mapping."""
        header_indices = [] if self.header_index is None else [self.header_index]
        used_indices = [*self.indices[self.indices != NO_SOURCE_ROW].tolist(), *header_indices]
        return (
            self.indices.dtype.kind == "i"
            and self.indices.shape == (table_row_count,)
            and len(set(used_indices)) == len(used_indices)
            and 0 <= min(used_indices, default=0) <= max(used_indices, default=0) < self.row_count
        )


@dataclass(frozen=True, eq=False)
class TableData:
    """A table's cells, names and settings. It is immutable, so a reference to it is a snapshot.

    An empty tuple of names is equivalent to a tuple of empty strings.
    """

    cells: Cells = field(default_factory=lambda: Cells.create_blank(0, 0))
    row_names: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()
    settings: SettingValues = field(default_factory=dict)
    diagnostics: tuple[Diagnostic, ...] = ()  # from the import
    source_name: str = ""  # the file name without its directory; empty for pasted data
    metadata_columns: tuple[MetadataColumn, ...] = ()
    source_rows: SourceRowMap | None = None  # None if the table was typed, pivoted or transposed

    @property
    def shape(self) -> tuple[int, int]:
        row_count, column_count = self.cells.shape
        return row_count, column_count

    @property
    def is_empty(self) -> bool:
        return not self.cells.size

    @property
    def nbytes(self) -> int:
        """The approximate memory usage, at 64 bytes per string."""
        string_count = len(self.row_names) + len(self.column_names) + len(self.metadata_columns) * self.shape[ROWS]
        return self.cells.nbytes + 64 * string_count

    def has_cell(self, row: int, column: int) -> bool:
        """Return whether `row` and `column` are below the table's size. Negative indices are not rejected."""
        return row < self.shape[ROWS] and column < self.shape[COLUMNS]

    def get_names(self, axis: int) -> tuple[str, ...]:
        """Return the row or column names, or an empty tuple if there are none."""
        return self.column_names if axis == COLUMNS else self.row_names

    def get_explicit_name(self, axis: int, index: int) -> str:
        """Return the stored name of a row or column, or "" if it has none."""
        names = self.get_names(axis)
        return names[index] if names else ""

    def get_axis_texts(self, axis: int) -> list[tuple[str, ...]]:
        """Return the names on `axis`, then the per-column settings (COLUMNS) or the metadata texts (ROWS)."""
        if axis == COLUMNS:
            return [self.column_names, *self.get_column_settings().values()]
        return [self.row_names, *(column.texts for column in self.metadata_columns)]

    def select_rows(self, rows: Array) -> TableData:
        """Return a table of `rows` in that order, with their names, metadata and source rows."""
        row_indices = rows.tolist()

        def select_texts(texts: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(map(texts.__getitem__, row_indices)) if texts else ()

        metadata_columns = tuple(
            MetadataColumn(column.header, select_texts(column.texts)) for column in self.metadata_columns
        )
        source_rows = self.source_rows.select_rows(rows) if self.source_rows else None
        return replace(
            self,
            cells=self.cells[rows],
            row_names=select_texts(self.row_names),
            metadata_columns=metadata_columns,
            source_rows=source_rows,
        )

    def with_settings(self, updates: SettingValues) -> TableData:
        """Return a copy with `updates` merged into the settings. An empty value removes its setting."""
        merged = {**self.settings, **updates}
        return replace(self, settings={key: value for key, value in merged.items() if any(value)})

    def get_column_settings(self) -> dict[str, tuple[str, ...]]:
        """Return the settings that have one text per column."""
        return {key: texts for key, texts in self.settings.items() if isinstance(texts, tuple)}


def normalize_name(text: str) -> str:
    """Collapse whitespace and control characters to single spaces, and strip both ends."""
    if not text.isprintable():
        text = "".join(
            character if character.isprintable() or character in "\u200c\u200d" else " " for character in text
        )
    return " ".join(text.split())
