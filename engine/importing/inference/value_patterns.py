"""Heuristic tests on the float values of a row or column. No solver result depends on their rounding."""

import warnings
from collections.abc import Callable, Iterable

import numpy as np

from engine.importing.inference import thresholds
from engine.table.cells import Array

_STATISTIC_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "sum": lambda values: np.nansum(values, axis=0),
    "mean": lambda values: np.nanmean(values, axis=0),
    "mean (with blanks as 0)": lambda values: np.nansum(values, axis=0) / len(values),
    "percentage": lambda values: 100 * np.nanmean(values, axis=0),
    "count": lambda values: (~np.isnan(values)).sum(axis=0, dtype=float),
    "minimum": lambda values: np.fmin.reduce(values),
    "maximum": lambda values: np.fmax.reduce(values),
    "range": lambda values: np.fmax.reduce(values) - np.fmin.reduce(values),
    "median": lambda values: np.nanmedian(values, axis=0),
    "standard deviation": lambda values: np.nanstd(values, axis=0),
    "sample standard deviation": lambda values: np.nanstd(values, axis=0, ddof=1),
    "variance": lambda values: np.nanvar(values, axis=0),
}


def drop_nan(values: Array) -> Array:
    """Return the elements of `values` that are not NaN, as a flat array."""
    present: Array = values[~np.isnan(values)]
    return present


def is_counting_sequence(values: Array) -> bool:
    """Return whether `values` are consecutive integers that start at 0 or 1, like row numbers."""
    return bool(len(values) and values[0] in (0, 1) and (np.diff(values) == 1).all())


def is_evenly_spaced(values: Array) -> bool:
    """Return whether `values` have a constant nonzero step, like row numbers or coordinates."""
    steps = np.diff(values)
    return is_counting_sequence(values) or bool(len(steps) > 1 and steps[0] and np.allclose(steps, steps[0]))


def is_permutation_of(values: Array, reference_values: Array) -> bool:
    """Return whether `values` are `reference_values` in a different order, as in the rows of a Latin square."""
    return not np.array_equal(values, reference_values) and np.array_equal(np.sort(values), np.sort(reference_values))


def are_integers(values: Array) -> bool:
    """Return whether every element of `values` is an integer or NaN."""
    return bool((drop_nan(values) % 1 == 0).all())


def count_distinct(values: Array) -> int:
    """Count the distinct elements of `values`, ignoring NaN."""
    return len(np.unique(drop_nan(values)))


def are_distinct_integers(values: Array) -> bool:
    """Return whether `values` are integers of which at least MIN_DISTINCT_FRACTION are distinct."""
    return are_integers(values) and count_distinct(values) >= thresholds.MIN_DISTINCT_FRACTION * len(drop_nan(values))


def have_equal_digit_count(values: Array) -> bool:
    """Return whether the positive `values` all have the same number of digits, like IDs."""
    return bool(np.ptp(np.floor(np.log10(values))) == 0)


def are_within_range_of(values: Array, reference_values: Array) -> bool:
    """Return whether most `values` lie in the range of `reference_values`, extended by a margin."""
    if not len(drop_nan(reference_values)) or not len(drop_nan(values)):
        return False
    lower_bound, upper_bound = np.quantile(drop_nan(reference_values), thresholds.INNER_QUANTILES)
    margin = thresholds.RANGE_MARGIN_FRACTION * (upper_bound - lower_bound)
    values = drop_nan(values)
    is_in_range = (values >= lower_bound - margin) & (values <= upper_bound + margin)
    return bool(is_in_range.mean() > thresholds.MIN_IN_RANGE_FRACTION)


def compute_resolution(values: Array) -> float:
    """Return the unit of the last decimal place that `values` use, such as 0.1 for [2, 3.5]."""
    values = drop_nan(values)
    exact_precisions = (
        decimal_places
        for decimal_places in range(thresholds.MAX_DECIMAL_PLACES)
        if (abs(values - values.round(decimal_places)) < thresholds.FLOAT_TOLERANCE).all()
    )
    return 10.0 ** -next(exact_precisions, thresholds.MAX_DECIMAL_PLACES)


def compare_rounded(displayed: Array, computed: Array) -> Array:
    """Return a mask of where `computed` equals `displayed` at the resolution of `displayed`.

    Each row is either rounded or truncated, whichever gives more matches.
    """
    resolution = compute_resolution(displayed)
    difference = computed - displayed
    matches_rounded = abs(difference) <= thresholds.MAX_ROUNDING_ERROR * resolution + thresholds.FLOAT_TOLERANCE * abs(
        displayed
    )
    matches_truncated = (difference > -thresholds.FLOAT_TOLERANCE) & (
        difference < thresholds.MAX_TRUNCATION_ERROR * resolution
    )
    is_truncated = matches_truncated.sum(axis=-1, keepdims=True) > matches_rounded.sum(axis=-1, keepdims=True)
    return np.where(is_truncated, matches_truncated, matches_rounded)


def compute_statistics(values: Array, names: Iterable[str] = tuple(_STATISTIC_FUNCTIONS)) -> dict[str, Array]:
    """Compute the statistics in `names` for each column of `values`."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # all-NaN columns raise RuntimeWarning
        return {name: _STATISTIC_FUNCTIONS[name](values) for name in names}
