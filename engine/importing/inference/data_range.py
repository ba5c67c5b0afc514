"""Find the rows and columns that contain values, exclude the others, and validate the row widths."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from engine.importing.inference.context import EvidenceLevel, FindingKind, InferenceSpec, RuleContext, RuleFinding
from engine.importing.inference.thresholds import EDGE_ROW_COUNT, MAX_COMPARED_COLUMNS, MAX_TEXTS_PER_VALUE
from engine.importing.layout import Exclusion, ExclusionReason, TableLayout, group_exclusions, to_slice_if_contiguous
from engine.importing.options import ImportOptions
from engine.importing.sheet import ESCAPE_PREFIX, WHITESPACE_DELIMITER
from engine.importing.values.base import (
    KIND_EMPTY,
    KIND_MISSING,
    KIND_TEXT,
    KIND_TYPO,
    KIND_VALUE,
    CellClassifier,
    count_kinds,
    sample_evenly,
)
from engine.importing.vocabulary import is_footer_caption, is_prose, match_keywords, split_words
from engine.table.cells import TEXT_CODE, Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.errors import InputError, MessageFields, SuggestedAction
from engine.utils.text import capitalize_first, format_count, quote_text

NO_VALUES_CODE = "no-values"  # of the reason for excluding a row or column that has no values

_FOOTER_REASON = ExclusionReason("footer", "a footer or remark")
_SUMMARY_KEYWORDS = {"total", "summary", "maxima", "weights", "about", "threshold"}


def sample_data_rows(classifier: CellClassifier, rows: Array) -> tuple[Array, Array]:
    """Return a sample of the `rows` that resemble data, and the kinds of their cells."""
    rows = classifier.sample_rows(rows)
    kinds = classifier.classify_cells(rows)
    value_counts = (kinds == KIND_VALUE).sum(axis=1)
    fill_scores = value_counts + (kinds != KIND_EMPTY).sum(axis=1)
    is_data_row = (value_counts > 0) & (
        2 * fill_scores >= np.median(fill_scores[value_counts > 0] if value_counts.any() else [0])
    )
    return rows[is_data_row], kinds[is_data_row]


def find_value_columns(classifier: CellClassifier, rows: Array) -> Array:
    """Return the indices of the columns that contain values in a sample of `rows`."""
    return np.flatnonzero(classifier.get_value_column_mask(*sample_data_rows(classifier, rows)))


def is_identity_header(header: str) -> bool:
    """Return whether `header` ends with a keyword for an ID or a personal attribute."""
    return bool(match_keywords(header).suffix & {"fact", "identifier", "short_identifier"})


def exclude_valueless_columns(
    spec: InferenceSpec, classifier: CellClassifier, layout: TableLayout, data_rows: Array
) -> TableLayout:
    """Exclude the text columns and the empty columns, based on a sample of `data_rows`."""
    rows, kinds = sample_data_rows(classifier, data_rows)
    has_values = classifier.get_value_column_mask(rows, kinds)
    (value_counts, typo_counts, text_counts, missing_counts) = count_kinds(kinds)
    has_values[list(layout.name_columns)] = False
    if not has_values.any():
        return layout.with_indices(COLUMNS, layout.columns[:0])
    data_span = range(int(has_values.argmax()), len(has_values) - int(has_values[::-1].argmax()))

    def get_text_column_reason(column: int, header: str) -> ExclusionReason | None:
        if not is_identity_header(header) and classifier.has_invalid_values(rows, kinds, column, data_span):
            return None
        is_mixed = 0 < text_counts[column] <= MAX_TEXTS_PER_VALUE * value_counts[column] and (column > 0 or not header)
        return ExclusionReason("text", f"text, not {spec.value_noun}s", bool(is_mixed))

    reasons = {}
    padding_columns = []
    is_sparse = (2 * value_counts < len(rows)) & (layout.header_row is not None)
    for column in np.setdiff1d(np.flatnonzero(~has_values | is_sparse), layout.name_columns).astype(int).tolist():
        classifier.check_cancelled()
        header = layout.get_header(column)
        if has_values[column]:
            reasons[column] = None if header else ExclusionReason("sparse", "no heading and hardly any values", True)
        elif typo_counts[column] + text_counts[column]:
            reasons[column] = get_text_column_reason(column, header)
        elif _is_sparse_data_column(spec, classifier, layout, column, bool(missing_counts[column]), data_span):
            continue
        elif header or missing_counts[column] or column in data_span:
            reasons[column] = ExclusionReason(NO_VALUES_CODE, f"no {spec.value_noun}s")
        else:
            padding_columns.append(column)
    return layout.drop_indices(COLUMNS, padding_columns).with_exclusions(group_exclusions(COLUMNS, reasons.items()))


def _is_sparse_data_column(
    spec: InferenceSpec,
    classifier: CellClassifier,
    layout: TableLayout,
    column: int,
    has_missing_markers: bool,
    data_span: range,
) -> bool:
    """Return whether `column` is data although the sample has no values in it."""
    header = layout.get_header(column)
    if spec.blank_meaning and (
        has_missing_markers or (header and column > data_span.start and "remark" not in match_keywords(header).anywhere)
    ):
        return True
    return len(classifier.sample_rows(layout.rows)) < len(layout.rows) and bool(
        (classifier.classify_cells((layout.rows, column)) == KIND_VALUE).any()
    )


def find_added_comment_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the text columns of a saved table in which Gridproof escaped no cell as invalid."""
    kinds = context.classifier.classify_cells(np.ix_(context.sampled_rows, context.layout.columns))
    value_counts, _, text_counts, _ = count_kinds(kinds)
    for column in context.layout.columns[text_counts > value_counts].tolist():
        if not any(
            text.startswith(ESCAPE_PREFIX) for text in context.classifier.cells[context.sampled_rows, column].to_texts()
        ):
            yield RuleFinding(column, FindingKind.COMMENTS, EvidenceLevel.STRONG_PATTERN, "remarks")


def validate_row_widths(
    spec: InferenceSpec, classifier: CellClassifier, layout: TableLayout, options: ImportOptions
) -> TableLayout:
    """Check the cell count of each row, and return `layout` with warnings for the tolerable mismatches.

    A row with too many or too few cells has its values under the wrong headers, or is truncated. Raise InputError if
    the mismatch prevents the import.
    """
    sheet = layout.sheet
    if sheet.row_widths is None or not len(layout.columns):
        return layout
    widths = sheet.row_widths[to_slice_if_contiguous(layout.rows)]
    is_whitespace_delimited = sheet.delimiter == WHITESPACE_DELIMITER
    header_width = 0 if layout.header_row is None else int(sheet.row_widths[layout.header_row]) + layout.header_offset
    if widths.min() == widths.max() and (is_whitespace_delimited or header_width in (0, widths[0])):
        return layout
    expected_width = _infer_expected_width(widths, header_width, is_whitespace_delimited)
    long_rows = layout.rows[widths > expected_width]
    overflow_kinds = classifier.classify_cells((long_rows, slice(expected_width, None)))
    max_kind = KIND_MISSING if is_whitespace_delimited else KIND_TYPO
    long_rows = long_rows[(overflow_kinds <= max_kind).any(axis=1)]
    short_rows = layout.rows[widths < expected_width if is_whitespace_delimited else widths <= layout.columns[-1]]
    _reject_width_mismatches(spec, layout, options, long_rows, short_rows, expected_width)
    for mismatched_rows in (long_rows, short_rows if spec.blank_meaning else short_rows[:0]):
        if len(mismatched_rows):
            row = int(mismatched_rows[0])
            layout = layout.with_warning(
                _describe_width_mismatch(layout, row, expected_width),
                anonymous_text=_describe_width_mismatch(layout, row, expected_width, anonymous=True),
                code="row-width-mismatch",
                fields=_get_width_fields(layout, row, expected_width),
            )
    return layout


def _infer_expected_width(widths: Array, header_width: int, is_whitespace_delimited: bool) -> int:
    """Return `header_width`, or the most common of `widths` if there is no reliable header.

    A whitespace-delimited header may have several words, so its width is used only if some row matches it.
    """
    if header_width and (not is_whitespace_delimited or header_width in widths):
        return header_width
    return int(Counter(sample_evenly(widths, EDGE_ROW_COUNT).tolist()).most_common(1)[0][0])


def _reject_width_mismatches(
    spec: InferenceSpec,
    layout: TableLayout,
    options: ImportOptions,
    long_rows: Array,
    short_rows: Array,
    expected_width: int,
) -> None:
    """Raise InputError for a long or short row that neither the options nor the problem permit."""
    sheet = layout.sheet
    is_whitespace_delimited = layout.sheet.delimiter == WHITESPACE_DELIMITER
    if len(long_rows) and not options.columns:
        cause = (
            ""
            if is_whitespace_delimited
            else f" A name or a number may contain an unquoted {quote_text(sheet.delimiter.strip() or 'tab')}."
        )
        raise InputError(
            _describe_width_mismatch(layout, int(long_rows[0]), expected_width) + cause,
            cli_hint="Fix that line, or name the data with --columns.",
            code="row-too-long",
            fields=_get_width_fields(layout, int(long_rows[0]), expected_width),
        )
    if len(short_rows) and is_whitespace_delimited:
        raise InputError(
            _describe_width_mismatch(layout, int(short_rows[0]), expected_width),
            code="row-too-short",
            fields=_get_width_fields(layout, int(short_rows[0]), expected_width),
        )
    if len(short_rows) and spec.blank_meaning and not options.rows and (short_rows == layout.rows[-1]).all():
        raise InputError(
            _describe_width_mismatch(layout, int(short_rows[0]), expected_width) + " The file may be cut off.",
            suggested_actions=[SuggestedAction("The missing cells are blank", layout.to_selection_option(ROWS))],
            code="last-row-cut-off",
            fields=_get_width_fields(layout, int(short_rows[0]), expected_width),
        )


def _get_width_fields(layout: TableLayout, row: int, expected_width: int) -> MessageFields:
    cells = layout.sheet.cells[row]
    return {
        "text": " ".join(cells[cells.is_filled][:20].to_texts())[:100],
        "width": 0 if layout.sheet.row_widths is None else int(layout.sheet.row_widths[row]),
        "expected_width": expected_width,
    }


def _describe_width_mismatch(layout: TableLayout, row: int, expected_width: int, *, anonymous: bool = False) -> str:
    cells = layout.sheet.cells[row]
    text = " ".join(cells[cells.is_filled][:20].to_texts())
    width = 0 if layout.sheet.row_widths is None else int(layout.sheet.row_widths[row])
    subject = capitalize_first(layout.sheet.describe_position(ROWS, row)) + (
        "" if anonymous else f" ({quote_text(text)})"
    )
    return f"{subject} has {format_count(width, 'cell')}, but the table has {format_count(expected_width, 'column')}."


def get_row_caption(classifier: CellClassifier, layout: TableLayout, row: int) -> str:
    """Return the name of `row`, or its first text cell if it has no name."""
    return get_row_captions(classifier, layout, np.array([row]))[0]


def get_row_captions(classifier: CellClassifier, layout: TableLayout, rows: Array) -> list[str]:
    """Return the caption of each of `rows`; see `get_row_caption`."""
    # The first value column may later be classified as IDs, with the names after it.
    leading_columns = slice(int(layout.columns[1] if len(layout.columns) > 1 else layout.columns[0] + 1))
    name_parts = [classifier.cells[rows, column].to_texts() for column in layout.name_columns]
    captions = [" ".join(name).strip() for name in zip(*name_parts, strict=True)] or [""] * len(rows)
    has_text = (classifier.cells.decimal_places[rows, leading_columns] == TEXT_CODE).any(axis=1)
    for offset in np.flatnonzero(has_text).tolist():
        if captions[offset]:
            continue
        text_columns = np.flatnonzero(classifier.classify_cells((rows[offset], leading_columns)) == KIND_TEXT)
        if len(text_columns):
            captions[offset] = classifier.cells.get_text(int(rows[offset]), int(text_columns[0]))
    return captions


def exclude_valueless_rows(spec: InferenceSpec, classifier: CellClassifier, layout: TableLayout) -> TableLayout:
    """Exclude the blank rows, titles and footers below the header row."""
    valueless_rows = layout.rows
    # Testing the first two columns separately skips most cells of a large table.
    for columns in (*layout.columns[:2, None], layout.columns):
        has_value = (classifier.classify_cells(np.ix_(valueless_rows, columns)) == KIND_VALUE).any(axis=1)
        valueless_rows = valueless_rows[~has_value]
    value_rows = layout.drop_indices(ROWS, valueless_rows.tolist()).rows
    data_span = range(value_rows[0], value_rows[-1] + 1) if len(value_rows) else range(0)
    is_blank = (classifier.classify_cells(valueless_rows) == KIND_EMPTY).all(axis=1)
    blank_rows = set(valueless_rows[is_blank].tolist())
    text_rows = valueless_rows[~is_blank].tolist()
    interior_blank_rows = [
        row for row in sorted(blank_rows) if row in data_span and layout.sheet.delimiter != WHITESPACE_DELIMITER
    ]
    needs_confirmation = bool(spec.blank_meaning) and not layout.name_columns  # without names, it may be a data row
    blank_exclusion = Exclusion(ROWS, interior_blank_rows, ExclusionReason("empty", "empty", needs_confirmation))
    layout = layout.with_exclusions([blank_exclusion]).drop_indices(ROWS, blank_rows)
    del text_rows[EDGE_ROW_COUNT:-EDGE_ROW_COUNT]  # the middle rows are retained, as missing or invalid values
    reasons = [
        (row, _find_exclusion_reason(spec, classifier, layout, row, data_span, row - 1 in blank_rows))
        for row in text_rows
    ]
    layout = layout.with_exclusions(group_exclusions(ROWS, reasons))
    empty_rows = [
        row
        for row, reason in reasons
        if not reason and (classifier.classify_cells((row, layout.columns)) == KIND_EMPTY).all()
    ]
    warned_layout = _warn_about_empty_rows(spec, layout, empty_rows)
    return warned_layout.with_exclusions(
        [Exclusion(ROWS, _find_footer_rows(classifier, layout, blank_rows), _FOOTER_REASON)]
    )


def _warn_about_empty_rows(spec: InferenceSpec, layout: TableLayout, rows: list[int]) -> TableLayout:
    """Add a warning for the empty `rows` if the problem treats blank cells as values."""
    if not rows or not spec.blank_meaning:
        return layout
    have_verb, count_phrase = ("has", "still counts") if len(rows) == 1 else ("have", "each still counts")
    predicate = f"{have_verb} no {spec.value_noun}s, but {count_phrase} as a {spec.nouns[ROWS]}."
    return layout.with_warning(
        f"{capitalize_first(layout.describe_indices(ROWS, rows, 4))} {predicate}",
        SuggestedAction(
            f"Leave out {layout.describe_indices(ROWS, rows, 2)}",
            layout.drop_indices(ROWS, rows).to_selection_option(ROWS),
        ),
        anonymous_text=f"{capitalize_first(layout.describe_indices(ROWS, rows, 4, anonymous=True))} {predicate}",
        code="rows-without-values",
        fields=layout.get_index_fields(ROWS, rows, 4),
    )


def _find_exclusion_reason(
    spec: InferenceSpec,
    classifier: CellClassifier,
    layout: TableLayout,
    row: int,
    data_span: range,
    follows_blank_row: bool,
) -> ExclusionReason | None:
    """Return the reason to exclude the valueless `row`, or None to retain its cells as missing or invalid."""
    classifier.check_cancelled()
    sampled_columns = sample_evenly(layout.columns, MAX_COMPARED_COLUMNS)
    texts = classifier.cells[row, sampled_columns].to_texts()
    kinds = classifier.classify_cells((row, layout.columns))
    caption = get_row_caption(classifier, layout, row)
    filled_kinds = kinds[kinds != KIND_EMPTY]
    distinct_kinds = set(filled_kinds.tolist())
    is_unnamed = bool(layout.name_columns) and not layout.get_row_name(row)
    if layout.header_row is not None and texts == classifier.cells[layout.header_row, sampled_columns].to_texts():
        return ExclusionReason("repeated-header", "repeated headings")
    if is_unnamed and row not in data_span and distinct_kinds == {KIND_TEXT}:
        return ExclusionReason("title", "a title or extra headings") if row < data_span.start else _FOOTER_REASON
    if match_keywords(caption).anywhere & _SUMMARY_KEYWORDS:
        return _FOOTER_REASON
    if distinct_kinds == {KIND_MISSING}:
        return ExclusionReason("no-name-or-values", f"no name and no {spec.value_noun}s", True) if is_unnamed else None
    if caption and is_prose(caption) and len(filled_kinds) < max(2, len(kinds)):
        return _FOOTER_REASON
    may_describe_columns = layout.sheet.is_transposed or (spec.blank_meaning and len(set(texts)) > 1)
    if may_describe_columns and len(filled_kinds) > 1 and distinct_kinds == {KIND_TEXT} and row not in data_span:
        return ExclusionReason("column-text", f"text about the {spec.nouns[1]}s", not layout.sheet.is_transposed)
    return _find_positional_reason(spec, layout, row, kinds, data_span, follows_blank_row)


def _find_positional_reason(
    spec: InferenceSpec, layout: TableLayout, row: int, kinds: Array, data_span: range, follows_blank_row: bool
) -> ExclusionReason | None:
    """Return the reason, if any, to exclude a valueless `row` whose caption has no keyword."""
    filled_kinds = kinds[kinds != KIND_EMPTY]
    is_below_data = row >= data_span.stop
    is_unnamed = bool(layout.name_columns) and not layout.get_row_name(row)
    is_single_text = not layout.name_columns and len(kinds) > len(filled_kinds) == 1 and kinds[0] == KIND_TEXT
    if is_below_data and (is_unnamed or is_single_text or (follows_blank_row and not len(filled_kinds))):
        return _FOOTER_REASON
    is_single_cell = is_below_data and layout.sheet.row_widths is not None and layout.sheet.row_widths[row] == 1
    is_group_title = not spec.blank_meaning and _is_group_title(layout.get_row_name(row))
    if is_single_text or (not len(filled_kinds) and (is_unnamed or is_single_cell or is_group_title)):
        return ExclusionReason(NO_VALUES_CODE, f"no {spec.value_noun}s", True)
    return None


def _is_group_title(caption: str) -> bool:
    """Return whether `caption` is a group keyword and a code, such as `Class B` or `Section 101`, not a name."""
    code = "".join(split_words(caption)[-1:])
    return "fact" in match_keywords(caption).prefix and (len(code) == 1 or not code.isalpha())


def _find_footer_rows(classifier: CellClassifier, layout: TableLayout, blank_rows: set[int]) -> list[int]:
    """Return the trailing rows that contain a number but are footers, such as `Page, 1`."""
    footers: list[int] = []
    for row in layout.rows[:0:-1][:EDGE_ROW_COUNT].tolist():
        caption = get_row_caption(classifier, layout, row)
        has_empty_cells = bool((classifier.classify_cells((row, layout.columns)) == KIND_EMPTY).any())
        if not (
            caption
            and has_empty_cells
            and (is_footer_caption(caption) or (row - 1 in blank_rows and is_prose(caption)))
        ):
            break
        footers.insert(0, row)
    return footers
