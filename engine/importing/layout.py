"""The layout of a table in a sheet: which rows and columns are data, headers and names, and why others are not."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from engine.importing.options import ImportOptions
from engine.importing.sheet import METADATA_PREFIX, Sheet, format_selection
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS, Diagnostic, normalize_name
from engine.utils.errors import InputError, MessageFields, SuggestedAction
from engine.utils.text import format_list, quote_text

MAX_FIELD_NAME_LENGTH = 100  # of a row's or column's name in a diagnostic's fields
_MAX_LEADING_HEADERS = 400  # enough to tell which program wrote a table
_MAX_CAPTION_CELLS = 8  # non-empty cells that are searched for a row's caption


class ExclusionReason(NamedTuple):
    """Why rows or columns are not data."""

    code: str  # identifies the reason, whatever its wording
    text: str  # completes "Left out row 4: ..."
    needs_confirmation: bool = False
    is_metadata: bool = False  # the columns identify or describe the rows


class Exclusion(NamedTuple):
    """Rows or columns that are not data, for one reason."""

    axis: int
    indices: list[int]
    reason: ExclusionReason


@dataclass(frozen=True, eq=False)
class TableLayout:
    """Indices into a sheet that is already pivoted and transposed, so that its rows are the table's rows."""

    sheet: Sheet
    rows: Array  # the data rows, ascending
    columns: Array  # the data columns, ascending
    header_row: int | None = None
    header_offset: int = 0  # 1 if the header row has no cell above the names, as R writes it
    second_header_row: int | None = None
    # For a column with two header rows: the header that says what kind of column it is, and its full name.
    merged_headers: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    name_columns: tuple[int, ...] = ()
    metadata_columns: tuple[int, ...] = ()  # not data, but they stay with their rows
    maxima_row: int | None = None  # the row that gives each column's maximum
    weights_row: int | None = None
    exclusions: tuple[Exclusion, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    is_pivoted: bool = False  # the sheet was built from a list of records
    value_options: ImportOptions = field(default_factory=ImportOptions)  # for parsing the data cells
    error: InputError | None = None  # with an error, the layout can be shown but yields no table

    @staticmethod
    def from_full_sheet(sheet: Sheet) -> TableLayout:
        """Return the layout in which every cell of `sheet` is data."""
        return TableLayout(sheet, np.arange(sheet.cells.shape[ROWS]), np.arange(sheet.cells.shape[COLUMNS]))

    @property
    def cell_count(self) -> int:
        """The number of data cells."""
        return len(self.rows) * len(self.columns)

    def get_indices(self, axis: int) -> Array:
        """Return the data rows or the data columns."""
        return self.columns if axis == COLUMNS else self.rows

    def get_header(self, column: int) -> str:
        """Return the header that says what kind of column `column` is, or "" if it has none."""
        if column in self.merged_headers:
            return self.merged_headers[column][0]
        if self.header_row is None or column < self.header_offset:
            return ""
        return normalize_name(self.sheet.cells.get_text(self.header_row, column - self.header_offset))

    def get_leading_headers(self) -> list[str]:
        """Return the headers of the sheet's first columns, whether or not those are data."""
        count = 0 if self.header_row is None else min(_MAX_LEADING_HEADERS, self.sheet.cells.shape[COLUMNS])
        return list(map(self.get_header, range(count)))

    def get_column_name(self, column: int) -> str:
        """Return the name that `column` has in the table: both parts of a merged header, and no METADATA_PREFIX."""
        if column in self.merged_headers:
            return self.merged_headers[column][1]
        return self.get_header(column).removeprefix(METADATA_PREFIX).lstrip()

    def get_row_name(self, row: int) -> str:
        """Return the cells of `row` in the name columns, joined by spaces."""
        return " ".join(self.sheet.cells.get_text(row, column) for column in self.name_columns).strip()

    def with_indices(self, axis: int, indices: Array) -> TableLayout:
        """Return a copy with `indices` as the data rows or the data columns."""
        return replace(self, columns=indices) if axis == COLUMNS else replace(self, rows=indices)

    def drop_indices(self, axis: int, indices: Iterable[int]) -> TableLayout:
        """Return a layout without `indices` among the data rows or columns. No reason is recorded."""
        dropped = list(indices)
        if not dropped:
            return self
        current = self.get_indices(axis)
        return self.with_indices(axis, current[~np.isin(current, dropped)])

    def with_exclusions(self, exclusions: Iterable[Exclusion]) -> TableLayout:
        """Return a layout without the rows and columns of `exclusions`, and with their reasons recorded."""
        layout = self
        for exclusion in exclusions:
            if exclusion.indices:
                layout = layout.drop_indices(exclusion.axis, exclusion.indices)
                layout = replace(layout, exclusions=(*layout.exclusions, exclusion))
        return layout

    def with_diagnostics(self, *diagnostics: Diagnostic) -> TableLayout:
        """Return a copy with `diagnostics` appended."""
        return replace(self, diagnostics=(*self.diagnostics, *diagnostics))

    def with_warning(
        self,
        text: str,
        *suggested_actions: SuggestedAction,
        code: str,
        fields: MessageFields | None = None,
        anonymous_text: str | None = None,
    ) -> TableLayout:
        """Return a copy with one more diagnostic, which needs confirmation."""
        warning = Diagnostic(
            text,
            needs_confirmation=True,
            suggested_actions=suggested_actions,
            anonymous_text=anonymous_text,
            code=code,
            fields=fields or {},
        )
        return self.with_diagnostics(warning)

    def translate_to_sheet(self, sheet: Sheet, top: int, left: int) -> TableLayout:
        """Convert this layout of a region to a layout of the whole `sheet`, so that the preview shows every cell.

        Args:
            top: The region's first row in `sheet`, in the file's orientation.
            left: Its first column.
        """
        if self.sheet.is_transposed:
            sheet = sheet.transpose()
            top, left = left, top

        def shift_row(row: int | None) -> int | None:
            return None if row is None else row + top

        def shift_exclusion(exclusion: Exclusion) -> Exclusion:
            offset = top if exclusion.axis == ROWS else left
            return exclusion._replace(indices=[index + offset for index in exclusion.indices])

        return replace(
            self,
            sheet=sheet,
            rows=self.rows + top,
            columns=self.columns + left,
            header_row=shift_row(self.header_row),
            second_header_row=shift_row(self.second_header_row),
            merged_headers={column + left: headers for column, headers in self.merged_headers.items()},
            name_columns=tuple(column + left for column in self.name_columns),
            metadata_columns=tuple(column + left for column in self.metadata_columns),
            maxima_row=shift_row(self.maxima_row),
            weights_row=shift_row(self.weights_row),
            exclusions=tuple(map(shift_exclusion, self.exclusions)),
        )

    def to_selection_option(self, axis: int, extra_indices: Iterable[int] = ()) -> dict[str, object]:
        """Return the import option that selects the data rows or columns, and `extra_indices` too."""
        indices = np.union1d(self.get_indices(axis), np.array(list(extra_indices), np.intp))
        return {self.sheet.get_axis_option(axis): format_selection(self.sheet.get_source_numbers(axis)[indices])}

    def describe_index(self, axis: int, index: int) -> str:
        """Return a phrase such as "column 3 (“Total”)"."""
        return f"{self.sheet.get_axis_noun(axis)} {self._format_number_and_caption(axis, index)}"

    def describe_indices(self, axis: int, indices: list[int], max_items: int = 8, *, anonymous: bool = False) -> str:
        """Return a phrase such as "rows 27 (“Total”) and 30". With `anonymous`, it quotes no text of a row."""
        if anonymous and axis == ROWS:
            items = [str(self.sheet.get_source_number(axis, index)) for index in indices[:max_items]]
        else:
            items = [self._format_number_and_caption(axis, index) for index in indices[:max_items]]
        listed_items = format_list(items, total_count=len(indices), max_items=max_items)
        return f"{self.sheet.get_axis_noun(axis)}{'s' if len(indices) > 1 else ''} {listed_items}"

    def get_index_fields(self, axis: int, indices: list[int], max_items: int = 8) -> MessageFields:
        """Return the diagnostic fields for the rows or columns that `describe_indices` would list.

        One that has a name is identified by it, so it may move between exports. Any other is identified by its number.
        """
        items: list[str | int] = [
            self._get_caption(axis, index)[:MAX_FIELD_NAME_LENGTH] or self.sheet.get_source_number(axis, index)
            for index in indices[:max_items]
        ]
        return {"columns" if axis == COLUMNS else "rows": items, "count": len(indices)}

    def collect_diagnostics(self) -> list[Diagnostic]:
        """Return a diagnostic for each exclusion, followed by the layout's other diagnostics."""
        return [*self._iter_exclusion_diagnostics(), *self.diagnostics]

    def _iter_exclusion_diagnostics(self) -> Iterator[Diagnostic]:
        for axis, excluded_indices, reason in self.exclusions:
            # A row or column that has another role is not reported, except a metadata column that may be data.
            if axis == ROWS:
                used_indices: list[int | None] = [self.second_header_row]
            elif reason.needs_confirmation:
                used_indices = [*self.name_columns]
            else:
                used_indices = [*self.name_columns, *self.metadata_columns]
            indices = [index for index in excluded_indices if index not in used_indices]
            if not indices:
                continue
            actions = []
            if reason.needs_confirmation:
                label = f"Keep {self.describe_indices(axis, indices, max_items=2)}"
                actions.append(SuggestedAction(label, self.to_selection_option(axis, indices)))
            verb = "Did not count" if axis == COLUMNS and indices[0] in self.metadata_columns else "Left out"
            yield Diagnostic(
                f"{verb} {self.describe_indices(axis, indices)}: {reason.text}.",
                needs_confirmation=reason.needs_confirmation,
                suggested_actions=tuple(actions),
                anonymous_text=f"{verb} {self.describe_indices(axis, indices, anonymous=True)}: {reason.text}.",
                code="excluded",
                fields={"reason": reason.code, **self.get_index_fields(axis, indices)},
            )

    def _get_caption(self, axis: int, index: int) -> str:
        """Return the name of a column, or the first cell of a row that has a letter; "" if there is none."""
        if axis == COLUMNS:
            return normalize_name(self.get_column_name(index))
        cells = self.sheet.cells[index]
        texts = cells[cells.is_filled][:_MAX_CAPTION_CELLS].to_texts()
        return normalize_name(next((text for text in texts if any(map(str.isalpha, text))), ""))

    def _format_number_and_caption(self, axis: int, index: int) -> str:
        number = self.sheet.get_source_number(axis, index)
        caption = self._get_caption(axis, index)
        return f"{number} ({quote_text(caption)})" if caption else str(number)


def group_exclusions(axis: int, reasons: Iterable[tuple[int, ExclusionReason | None]]) -> list[Exclusion]:
    """Merge the indices that would be reported with the same sentence. An index whose reason is None stays data."""
    groups: dict[ExclusionReason, Exclusion] = {}
    for index, reason in reasons:
        if reason:
            groups.setdefault(reason._replace(code=""), Exclusion(axis, [], reason)).indices.append(index)
    return list(groups.values())


def to_slice_if_contiguous(indices: Array) -> slice | Array:
    """Return the ascending `indices` as a slice if they are contiguous, since a slice gives a view and not a copy."""
    if len(indices) and indices[-1] - indices[0] + 1 == len(indices):
        return slice(int(indices[0]), int(indices[-1]) + 1)
    return indices
