"""Inference rules for a grid of heights: index columns, sum columns and lists of points.

Real slopes are often regular, so a pattern in the values alone is weak evidence.
"""

from collections.abc import Iterator

import numpy as np

from engine.importing.inference import column_rules, row_rules, shape_rules
from engine.importing.inference.context import (
    AxisRules,
    EvidenceLevel,
    FindingKind,
    InferenceRules,
    RuleContext,
    RuleFinding,
    ShapeWarning,
    restrict_to_keyword_matches,
)
from engine.importing.inference.shape_rules import format_column_numbers
from engine.importing.inference.thresholds import (
    HIGH_GRID_DENSITY,
    LEADING_ROW_COUNT,
    MIN_GRID_SIZE,
    MIN_RECORD_FIELDS,
    SMALL_ROW_COUNT,
)
from engine.importing.inference.value_patterns import (
    are_within_range_of,
    compare_rounded,
    count_distinct,
    is_counting_sequence,
    is_evenly_spaced,
    is_permutation_of,
)
from engine.importing.options import ImportOptions
from engine.importing.vocabulary import match_keywords
from engine.problems.layout_options import POINTS_OPTION
from engine.table.cells import Array
from engine.table.data import COLUMNS
from engine.utils.errors import SuggestedAction

MAX_POINT_FIELDS = 7  # an ID, x, y, z and three color channels
# Fewer points must fill their grid completely, since a small three-column map could nearly fill one by chance.
MIN_SPARSE_POINT_COUNT = 12
MIN_FILL_FRACTION = 0.4  # of the grid's positions; allows for a forest with clearings


def find_index_column(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the first column if it holds row numbers or evenly spaced coordinates.

    Heights increase in equal steps only on a slope, where the adjacent columns do too, or in a Latin square.
    """
    (row_count, column_count) = context.sampled_values.shape
    column = int(context.layout.columns[0])
    if row_count < SMALL_ROW_COUNT or column_count < 2:
        return
    column_values = context.sampled_values[:LEADING_ROW_COUNT, 0]
    neighbor_values = context.sampled_values[:LEADING_ROW_COUNT, 1:][:, :2]
    has_decrease = (np.diff(neighbor_values, axis=0) < 0).any(axis=0)
    has_increase = (np.diff(neighbor_values, axis=0) > 0).any(axis=0)
    is_latin_square = row_count == column_count and all(
        is_permutation_of(context.sampled_values[:, 0], other_values) for other_values in context.sampled_values.T[1:]
    )
    if is_counting_sequence(column_values) and not is_latin_square:
        is_remainder_square = (
            len(context.layout.rows) == column_count - 1 and (np.diff(neighbor_values[:, 0]) < 0).any()
        )
        yield RuleFinding(
            column,
            FindingKind.ID,
            EvidenceLevel.CONCLUSIVE if is_remainder_square else EvidenceLevel.STRONG_PATTERN,
            "row numbers",
        )
    elif (
        context.has_header
        and column_count > 2
        and is_evenly_spaced(column_values)
        and (has_decrease & has_increase).all()
        and not are_within_range_of(column_values, neighbor_values)
    ):
        yield RuleFinding(column, FindingKind.ID, EvidenceLevel.STRONG_PATTERN, "evenly spaced coordinates")


def find_sum_column(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the last column if it is the sum of the other columns.

    No real slope makes the last tree of every row as high as three or more others together.
    """
    column_values = context.sampled_values[:, -1]
    other_values = context.sampled_values[:, :-1]
    if (
        context.has_header
        and min(other_values.shape) > 2
        and count_distinct(column_values) > 1
        and compare_rounded(column_values, np.nansum(other_values, axis=1)).all()
    ):
        yield RuleFinding(
            int(context.layout.columns[-1]),
            FindingKind.COMPUTED,
            EvidenceLevel.STRONG_PATTERN,
            "the sum of other columns",
        )


def find_point_list(context: RuleContext, options: ImportOptions) -> ShapeWarning | None:
    """Return a warning if the table lists one point in each row.

    The first two columns, after any row numbers, then give each position of a grid once. Real heights are never so
    regular.
    """
    layout = context.layout
    if options.columns or layout.sheet.is_transposed or len(layout.rows) < MIN_GRID_SIZE:
        return None
    if not MIN_RECORD_FIELDS <= len(layout.columns) <= MAX_POINT_FIELDS:
        return None
    has_only_xyz = len(layout.columns) == MIN_RECORD_FIELDS
    has_ids = not has_only_xyz and is_counting_sequence(context.sampled_values[:MIN_SPARSE_POINT_COUNT, 0])
    columns = (layout.columns[1:] if has_ids else layout.columns)[:MIN_RECORD_FIELDS]
    if not _is_grid_of_points(context.classifier.estimate_values(layout.rows, columns[:2]), has_only_xyz):
        return None
    first_column, second_column, value_column = columns.tolist()
    is_y_first = "north" in match_keywords(layout.get_header(first_column)).prefix
    x, y = (second_column, first_column) if is_y_first else (first_column, second_column)
    actions = [
        SuggestedAction(
            "Make a map, with the largest y in the north",
            {POINTS_OPTION.key: format_column_numbers(layout, x, y, value_column)},
        ),
        SuggestedAction(
            "They are a row and a column",
            {"long": format_column_numbers(layout, first_column, second_column, value_column)},
        ),
    ]
    has_index_header = "axes" in match_keywords(layout.get_header(first_column)).exact
    if has_index_header:
        actions.reverse()
    return ShapeWarning(
        f"The file seems to have one row for each {context.nouns[2]}: "
        f"{layout.describe_index(COLUMNS, first_column)} and "
        f"{layout.describe_index(COLUMNS, second_column)} look like coordinates.",
        [*actions, SuggestedAction("Read it as it is", layout.to_selection_option(COLUMNS))],
        is_blocking=context.has_header or len(layout.rows) > MIN_GRID_SIZE + 1,
        code="point-list",
        fields=layout.get_index_fields(COLUMNS, [first_column, second_column]),
    )


def _is_grid_of_points(coordinates: Array, has_only_xyz: bool) -> bool:
    """Return whether the pairs in `coordinates` are distinct and fill enough of their grid.

    Less evidence is required if `has_only_xyz`, which means that the table has no other columns.
    """
    x_count = count_distinct(coordinates[:, 0])
    y_count = count_distinct(coordinates[:, 1])
    fill_fraction = len(coordinates) / max(1, x_count * y_count)
    if has_only_xyz:
        is_dense = min(x_count, y_count) > 1 and (
            fill_fraction == 1 if len(coordinates) < MIN_SPARSE_POINT_COUNT else fill_fraction > MIN_FILL_FRACTION
        )
    else:
        is_dense = min(x_count, y_count) > 2 and fill_fraction > HIGH_GRID_DENSITY
    return (
        is_dense
        and fill_fraction <= 1
        and count_distinct(coordinates[:, 0] + 1j * coordinates[:, 1]) == len(coordinates)
    )


IMPORT_RULES = InferenceRules(
    shape_rules=(shape_rules.detect_digit_grid, find_point_list, shape_rules.detect_long_format),
    row_rules=AxisRules(
        (row_rules.find_caption_keywords, row_rules.find_unnamed_edge_rows),
        (restrict_to_keyword_matches(row_rules.find_statistic_rows), row_rules.confirm_edge_captions),
    ),
    column_rules=AxisRules(
        (column_rules.find_header_keywords,),
        (
            column_rules.confirm_identity_columns,
            column_rules.find_ids_before_names,
            find_index_column,
            restrict_to_keyword_matches(column_rules.find_computed_columns),
            find_sum_column,
        ),
    ),
)
