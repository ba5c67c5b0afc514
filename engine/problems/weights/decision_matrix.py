"""Detect a decision matrix that has one criterion per row, a column of weights, and one option per column."""

import numpy as np

from engine.importing.inference.context import RuleContext, ShapeWarning
from engine.importing.inference.data_range import get_row_captions
from engine.importing.inference.thresholds import EDGE_COLUMN_COUNT, SAMPLE_ROW_COUNT
from engine.importing.options import ImportOptions
from engine.importing.vocabulary import match_keywords
from engine.problems.weights import thresholds
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.errors import SuggestedAction
from engine.utils.text import capitalize_first


def detect_weight_column(context: RuleContext, options: ImportOptions) -> ShapeWarning | None:
    """Suggest the other orientation if the first numeric column holds a weight for each row.

    Two of three signs are required: a weight keyword in the header, a sum of 1 or 100, and columns that are the
    product of the weights and the preceding column. The suggestion omits those products.
    """
    layout = context.layout
    if options.rows or options.columns or layout.sheet.is_transposed or not context.has_header:
        return None
    if not (2 < len(layout.columns) <= EDGE_COLUMN_COUNT and 1 < len(layout.rows) <= SAMPLE_ROW_COUNT):
        return None
    values = context.classifier.estimate_values(layout.rows, layout.columns)
    captions = get_row_captions(context.classifier, layout, layout.rows)
    is_criterion = np.array([bool(text) and "total" not in match_keywords(text).prefix for text in captions])
    is_criterion &= ~np.isnan(values[:, :2]).any(axis=1)
    values = values[is_criterion]
    if len(values) < 2 or values[:, 0].min() <= 0:
        return None
    weights = values[:, 0]
    weight_column = int(layout.columns[0])
    product_offsets = [
        offset
        for offset in range(2, values.shape[1])
        if np.ptp(weights) and _is_proportional(values[:, offset], weights * values[:, offset - 1])
    ]
    signs = (
        "weights" in match_keywords(layout.get_header(weight_column)).anywhere,
        any(abs(weights.sum() / total - 1) < thresholds.WEIGHT_SUM_TOLERANCE for total in (1, 100)),
        len(product_offsets) > 1,
    )
    if sum(signs) < 2:
        return None
    selection = layout.with_indices(ROWS, layout.rows[is_criterion]).with_indices(
        COLUMNS, np.delete(layout.columns, [0, *product_offsets])
    )
    row_noun = context.nouns[ROWS]
    action = SuggestedAction(
        f"The {row_noun}s run across the top",
        {"transpose": True, **selection.to_selection_option(ROWS), **selection.to_selection_option(COLUMNS)},
    )
    subject = capitalize_first(layout.describe_index(COLUMNS, weight_column))
    return ShapeWarning(
        f"{subject} looks like weights, so the {row_noun}s may run across the top.",
        [action],
        is_blocking=False,
        code="weights-in-column",
        fields=layout.get_index_fields(COLUMNS, [weight_column]),
    )


def _is_proportional(values: Array, reference_values: Array) -> bool:
    """Return whether `values` are a nonzero multiple of `reference_values`."""
    if not values.sum() or not reference_values.sum():
        return False
    return bool(np.allclose(values / values.sum(), reference_values / reference_values.sum(), rtol=0.01))
