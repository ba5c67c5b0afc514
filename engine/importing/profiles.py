"""Import profiles: the user's corrections to one import, applied to later sources that have the same layout.

Two sheets have the same layout if they have the same headers at the same position, and the same non-data rows below
them. The data rows may differ in content and number. A profile holds cell text only as digests. "Row" and "column"
refer to the table, so for a transposed table it is the file's columns that may be added and removed.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.importing.formats.delimited import split_single_column
from engine.importing.hooks import ImportTarget
from engine.importing.layout import TableLayout
from engine.importing.options import OPTION_NONE, ImportOptions
from engine.importing.reader import import_table
from engine.importing.result import ImportResult
from engine.importing.schema import TableSchema
from engine.importing.sheet import Sheet, format_selection
from engine.importing.source import Source, find_sheet_index
from engine.importing.stored_diagnostics import serialize_fields
from engine.importing.suggestions import import_with_suggestions
from engine.table.cells import BLANK_CODE, Array
from engine.table.data import COLUMNS, ROWS, Diagnostic
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress

MAX_PROFILE_ROWS = 1000  # rows with a stored key; more would make the store large
BLANK_ROW_KEY = "blank"
NUMERIC_ROW_KEY = "numbers"
_NUMBER_PATTERN = re.compile(r"-?\d+(?:[.,]\d+)*")


class ImportProfile(NamedTuple):
    """The options of a corrected import, and what identifies its layout. Row keys come from `_compute_row_keys`."""

    problem: str  # the problem's key
    options: ImportOptions  # without the positions of the data rows and the maxima, which are found for each source
    sheet_index: int
    anchor_row: int  # the row that identifies the layout: the header row, or else the first data row
    has_header: bool
    name_columns: Sequence[int]
    data_columns: Sequence[int]
    digest: str = ""  # of the anchor row
    start_row: int | None = None  # the first row that may be data; None leaves the rows to inference
    excluded_row_keys: Sequence[str] = ()  # the non-data rows that may be anywhere
    trailing_row_keys: Sequence[str] = ()  # the non-data rows that end the sheet, in order
    maxima_row_key: str = ""
    included_row_keys: Sequence[str] = ()  # the rows that are data although inference excludes them
    empty_columns: Sequence[int] = ()  # the columns that were excluded while they were empty
    warning_digests: Sequence[str] = ()  # of the warnings that the user has accepted
    format_1_warning_digests: Sequence[str] = ()  # the same from format 1; see `_migrate_format_1_warnings`


def create_profile(
    problem_key: str, import_result: ImportResult, progress: ProgressCallback = ignore_progress
) -> ImportProfile | None:
    """Return the profile of an import, or None if nothing was corrected or nothing identifies its layout."""
    layout = import_result.layout
    options = import_result.options
    if isinstance(import_result.source.content, str) and options.delimiter == "tab":  # each paste sets this itself
        options = options._replace(delimiter="")
    if options == ImportOptions() or import_result.document:
        return None
    if not layout or not layout.cell_count or layout.sheet.is_data_only:
        return None
    if layout.is_pivoted:
        profile = _create_long_format_profile(problem_key, import_result, options)
    else:
        profile = _create_table_profile(problem_key, import_result.sheet_index, layout, options)
    if profile is None:
        return None
    match = _find_profile_sheet(import_result.target, import_result.source, import_result.options, profile, progress)
    if match is None:
        return None
    sheet, _ = match
    warnings = [diagnostic for diagnostic in import_result.diagnostics if diagnostic.needs_confirmation]
    profile = profile._replace(
        digest=_compute_anchor_digest(sheet, profile), warning_digests=list(map(_compute_warning_digest, warnings))
    )
    selects_maxima = options.get_value(import_result.schema.maxima_option_key) not in ("", OPTION_NONE)
    if not layout.is_pivoted and (options.get_value(_get_rows_option_key(options)) or selects_maxima):
        profile = _add_row_keys(profile, import_result, layout, progress)
    # An excluded row may have the same key as a data row, and could then not be found again.
    if profile.start_row is not None and not np.array_equal(_find_data_rows(layout.sheet, profile)[0], layout.rows):
        return None
    key_count = len(profile.excluded_row_keys) + len(profile.trailing_row_keys)
    return profile if profile.digest and key_count <= MAX_PROFILE_ROWS else None


def match_profile(
    target: ImportTarget,
    source: Source,
    base_options: ImportOptions,
    profile: ImportProfile,
    progress: ProgressCallback,
) -> ImportOptions | None:
    """Return the options that import `source` according to `profile`, or None if it has another layout."""
    match = _find_profile_sheet(target, source, base_options, profile, progress)
    if match is None:
        return None
    sheet, options = match
    if _compute_anchor_digest(sheet, profile) != profile.digest:
        return None
    if profile.start_row is None:
        return options
    rows, maxima_row = _find_data_rows(sheet, profile)
    if not len(rows):
        return None
    changes = {sheet.get_axis_option(ROWS): format_selection(sheet.get_source_numbers(ROWS)[rows])}
    if maxima_row is not None:
        changes[target.schema.maxima_option_key] = str(sheet.get_source_number(ROWS, maxima_row))
    return options.with_changes(changes)


def import_with_profiles(
    target: ImportTarget,
    source: Source,
    base_options: ImportOptions,
    profiles: Iterable[ImportProfile],
    progress: ProgressCallback = ignore_progress,
) -> tuple[ImportResult, ImportProfile] | None:
    """Import `source` with the first of `profiles` that yields a table. Return the result and that profile, or None."""
    for profile in profiles:
        options = match_profile(target, source, base_options, profile, progress)
        if options is None:
            continue
        import_result = import_with_suggestions(target, source, options, progress)
        if import_result.layout and import_result.table and not import_result.document:
            profile = _migrate_format_1_warnings(profile, import_result.diagnostics)
            diagnostics = [_downgrade_accepted_warning(diagnostic, profile) for diagnostic in import_result.diagnostics]
            diagnostics += _iter_new_warnings(import_result, import_result.layout, profile, progress)
            return replace(import_result, diagnostics=tuple(diagnostics)), profile
    return None


def _create_table_profile(
    problem_key: str, sheet_index: int, layout: TableLayout, options: ImportOptions
) -> ImportProfile:
    is_filled_column = layout.sheet.cells.is_filled[layout.rows].any(axis=0)
    return ImportProfile(
        problem_key,
        options,
        sheet_index,
        anchor_row=int(layout.rows[0] if layout.header_row is None else layout.header_row),
        has_header=layout.header_row is not None,
        name_columns=list(map(int, layout.name_columns)),
        data_columns=layout.columns.tolist(),
        empty_columns=np.setdiff1d(np.flatnonzero(~is_filled_column), layout.columns).tolist(),
    )


def _create_long_format_profile(
    problem_key: str, import_result: ImportResult, options: ImportOptions
) -> ImportProfile | None:
    """Return the profile of a list of records, anchored at its first row with the most cells.

    There is none if `options` select rows or columns, since positions in one pivot table mean nothing in the next.
    """
    profile = ImportProfile(
        problem_key, options, import_result.sheet_index, anchor_row=0, has_header=True, name_columns=[], data_columns=[]
    )
    match = _find_profile_sheet(
        import_result.target, import_result.source, import_result.options, profile, ignore_progress
    )
    if match is None or options.rows or options.columns:
        return None
    sheet, _ = match
    filled_counts = (sheet.cells.decimal_places[:MAX_PROFILE_ROWS] != BLANK_CODE).sum(axis=1)
    return profile._replace(anchor_row=int(filled_counts.argmax()))


def _get_rows_option_key(options: ImportOptions) -> str:
    """Return the key of the option that selects the table's rows."""
    return "columns" if options.transpose else "rows"


def _clear_row_options(schema: TableSchema, options: ImportOptions) -> ImportOptions:
    """Return `options` without the positions of the data rows and of the maxima."""
    maxima = OPTION_NONE if options.get_value(schema.maxima_option_key) == OPTION_NONE else ""
    return options.with_changes({_get_rows_option_key(options): "", schema.maxima_option_key: maxima})


def _import_with_inferred_rows(import_result: ImportResult, progress: ProgressCallback) -> ImportResult:
    """Repeat an import with the choice of its rows left to inference."""
    options = _clear_row_options(import_result.schema, import_result.options)
    return import_table(import_result.target, import_result.source, options, progress)


def _add_row_keys(
    profile: ImportProfile, import_result: ImportResult, layout: TableLayout, progress: ProgressCallback
) -> ImportProfile:
    """Return `profile` with row keys instead of row positions.

    If inference finds the same rows, no keys are added, since inference tolerates more change.
    """
    profile = profile._replace(options=_clear_row_options(import_result.schema, profile.options))
    inferred = _import_with_inferred_rows(import_result, progress)
    inferred_rows = inferred.layout.rows if inferred.layout else layout.rows
    if (
        inferred.layout
        and not inferred.needs_confirmation
        and inferred.layout.maxima_row == layout.maxima_row
        and np.array_equal(inferred_rows, layout.rows)
    ):
        return profile
    start_row = profile.anchor_row + profile.has_header
    keys = _compute_row_keys(layout.sheet, profile)
    excluded_rows = np.setdiff1d(np.arange(start_row, len(keys)), layout.rows)
    trailing_rows = excluded_rows[excluded_rows > layout.rows[-1]]
    if len(trailing_rows) == 1:  # a single last row, such as a test student, may be followed by data next time
        trailing_rows = trailing_rows[:0]
    included_rows = np.setdiff1d(layout.rows, inferred_rows)[:MAX_PROFILE_ROWS]
    return profile._replace(
        start_row=start_row,
        excluded_row_keys=[keys[row] for row in np.setdiff1d(excluded_rows, trailing_rows)],
        trailing_row_keys=[keys[row] for row in trailing_rows],
        maxima_row_key="" if layout.maxima_row is None or layout.maxima_row >= len(keys) else keys[layout.maxima_row],
        included_row_keys=[keys[row] for row in included_rows if row < len(keys)],
    )


def _find_profile_sheet(
    target: ImportTarget,
    source: Source,
    base_options: ImportOptions,
    profile: ImportProfile,
    progress: ProgressCallback,
) -> tuple[Sheet, ImportOptions] | None:
    """Return the sheet of `source` that `profile` would apply to, and the profile's options adapted to `source`."""
    options = profile.options._replace(delimiter=base_options.delimiter or profile.options.delimiter)
    try:
        collection = source.load_sheets(target, options, progress)
        if not collection.names:
            options = options._replace(sheet="")
        if options.sheet:
            sheet_index = find_sheet_index(collection, options.sheet)
        else:
            sheet_index = min(profile.sheet_index, len(collection.sheets) - 1)
        sheet = split_single_column(collection.sheets[sheet_index], progress)
    except InputError:
        return None
    if sheet.is_data_only:
        return None
    if len(collection.names) > 1 and not options.sheet:
        options = options._replace(sheet=collection.names[sheet_index])
    is_long_format = options.long or options.get_value(target.schema.points_option_key)
    if options.transpose and not is_long_format:
        sheet = sheet.transpose()
    return sheet, options


def _compute_anchor_digest(sheet: Sheet, profile: ImportProfile) -> str:
    """Return a digest of the headers; without headers, of the titles above the data, or else of the first name.

    It is empty if `sheet` has none of those, or is too small for `profile`.
    """
    row_count, column_count = sheet.cells.shape
    last_column = max([*profile.name_columns, *profile.data_columns], default=0)
    if profile.anchor_row >= row_count or last_column >= column_count:
        return ""
    texts = sheet.cells[profile.anchor_row].to_texts()
    if profile.has_header:
        data_columns = set(profile.data_columns)
        return _compute_digest(
            text if index in data_columns else _mask_numbers(text) for index, text in enumerate(texts)
        )
    title_cells = sheet.cells[: profile.anchor_row][-MAX_PROFILE_ROWS:]
    if title_cells.is_text.any():
        return _compute_digest([str(column_count), *map(_mask_numbers, title_cells.to_texts())])
    name_parts = [texts[column] for column in profile.name_columns]
    return _compute_digest([str(column_count), *name_parts]) if any(map(str.isalpha, "".join(name_parts))) else ""


def _compute_row_keys(sheet: Sheet, profile: ImportProfile) -> list[str]:
    """Return a key for each row up to the last non-empty one: a digest of its name, or else of its text."""
    name_count = len(profile.name_columns)
    cells = sheet.cells[:, [*profile.name_columns, *profile.data_columns]]
    is_filled = cells.is_filled.any(axis=1)
    has_text = cells.is_text.any(axis=1)
    has_values = (cells.decimal_places[:, name_count:] != BLANK_CODE).any(axis=1)  # any other row is a comment
    name_texts = [cells[:, column].to_texts() for column in range(name_count)]
    keys = []
    for row in range(int(np.flatnonzero(is_filled).max(initial=-1)) + 1):
        name_parts = [texts[row] for texts in name_texts]
        if any(name_parts):
            keys.append(_compute_digest(name_parts if has_values[row] else map(_mask_numbers, name_parts)))
        elif has_text[row]:
            keys.append(_compute_digest(map(_mask_numbers, cells[row].to_texts())))
        else:
            keys.append(NUMERIC_ROW_KEY if is_filled[row] else BLANK_ROW_KEY)
    return keys


def _find_data_rows(sheet: Sheet, profile: ImportProfile) -> tuple[Array, int | None]:
    """Return the data rows and the row of maxima. There are no rows unless `sheet` has the same non-data rows."""
    keys = _compute_row_keys(sheet, profile)
    start = profile.start_row or 0
    stop = len(keys) - len(profile.trailing_row_keys)
    non_data_keys = {*profile.excluded_row_keys, *profile.trailing_row_keys, BLANK_ROW_KEY}
    non_data_counts = Counter(key for key in keys[start:stop] if key in non_data_keys)
    if (
        keys[stop:] != list(profile.trailing_row_keys)
        or non_data_counts != Counter(profile.excluded_row_keys)
        or (profile.maxima_row_key and keys.count(profile.maxima_row_key) != 1)
    ):
        return np.array([], np.intp), None
    rows = np.array([row for row in range(start, stop) if keys[row] not in non_data_keys], np.intp)
    return rows, keys.index(profile.maxima_row_key) if profile.maxima_row_key else None


def _compute_warning_digest(warning: Diagnostic) -> str:
    return _compute_digest([warning.code, serialize_fields(warning.fields)])


def _migrate_format_1_warnings(profile: ImportProfile, diagnostics: Iterable[Diagnostic]) -> ImportProfile:
    """Replace the wording digests of format 1 that match one of `diagnostics` by digests of its code and fields.

    A digest cannot be converted without its warning, so the others stay for a later import.
    """
    if not profile.format_1_warning_digests:
        return profile
    remaining_digests = list(profile.format_1_warning_digests)
    warning_digests = list(profile.warning_digests)
    for diagnostic in diagnostics:
        # Format 1 omitted the number of a row or column that has a name.
        wording_digest = _compute_digest([re.sub(r"\d+ \(“", "(“", diagnostic.text)])
        if diagnostic.needs_confirmation and wording_digest in profile.format_1_warning_digests:
            remaining_digests = [digest for digest in remaining_digests if digest != wording_digest]
            warning_digests.append(_compute_warning_digest(diagnostic))
    return profile._replace(warning_digests=warning_digests, format_1_warning_digests=remaining_digests)


def _downgrade_accepted_warning(diagnostic: Diagnostic, profile: ImportProfile) -> Diagnostic:
    """Return `diagnostic`, no longer needing confirmation if the user accepted it when `profile` was created."""
    if diagnostic.needs_confirmation and _compute_warning_digest(diagnostic) in profile.warning_digests:
        return replace(diagnostic, needs_confirmation=False, suggested_actions=())
    return diagnostic


def _iter_new_warnings(
    import_result: ImportResult, layout: TableLayout, profile: ImportProfile, progress: ProgressCallback
) -> Iterator[Diagnostic]:
    """Yield warnings about content that the source did not have when the user created `profile`."""
    if layout.is_pivoted:
        return
    filled_columns = [
        column
        for column in profile.empty_columns
        if column not in layout.columns
        and column not in layout.name_columns
        and (layout.sheet.cells.decimal_places[layout.rows, column] != BLANK_CODE).any()
    ]
    if filled_columns:
        yield Diagnostic(
            f"Left out {layout.describe_indices(COLUMNS, filled_columns)}: empty last time, but not now.",
            needs_confirmation=True,
            code="excluded-columns-now-filled",
            fields=layout.get_index_fields(COLUMNS, filled_columns),
        )
    if profile.start_row is None:
        return
    inferred_layout = _import_with_inferred_rows(import_result, progress).layout or layout
    disputed_rows = np.setdiff1d(layout.rows, inferred_layout.rows).tolist()
    keys = _compute_row_keys(layout.sheet, profile) if disputed_rows else []
    if new_rows := [row for row in disputed_rows if keys[row] not in profile.included_row_keys]:
        template = "Check {}: read as data, but perhaps none."
        yield Diagnostic(
            template.format(layout.describe_indices(ROWS, new_rows)),
            needs_confirmation=True,
            anonymous_text=template.format(layout.describe_indices(ROWS, new_rows, anonymous=True)),
            code="new-rows-possibly-not-data",
            fields=layout.get_index_fields(ROWS, new_rows),
        )


def _mask_numbers(text: str) -> str:
    """Replace each number in `text` by "#", since dates and counts in a title change from one export to the next."""
    return _NUMBER_PATTERN.sub("#", text)


def _compute_digest(texts: Iterable[str]) -> str:
    return hashlib.blake2b("\0".join(texts).encode(errors="replace"), digest_size=8).hexdigest()
