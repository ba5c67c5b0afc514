"""Import a generated table, and classify the result by comparing it with the expected table."""

from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from engine.importing import ImportOptions, Source, import_table, import_with_suggestions
from engine.problems import PROBLEMS

# From best to worst.
OUTCOMES = CORRECT, CORRECT_AFTER_SUGGESTIONS, REJECTED, WRONG_WITH_WARNING, WRONG_WITHOUT_WARNING = (
    "right at once",
    "right after offers",
    "dead end",
    "wrong, warned",
    "silently wrong",
)
MAX_SUGGESTION_DEPTH = 3
MAX_SUGGESTIONS_PER_STEP = 3
NORMALIZED_VOTES = {"1": "yes", "Yes": "yes", "0": "no", "No": "no"}


class CaseResult(NamedTuple):
    """The classification of one import."""

    outcome: str
    is_false_alarm: bool  # a warning on a clean table; counted separately from the outcome
    detail: str  # the mismatch and the warnings of the first import

    def is_worse_than(self, other):
        """Return whether this result has a worse outcome than `other`, or a false alarm that `other` lacks."""
        return (
            OUTCOMES.index(self.outcome) > OUTCOMES.index(other.outcome) or self.is_false_alarm > other.is_false_alarm
        )


def parse_cell(table, text):
    """Return `text` as a normalized vote for a council table, otherwise as a Decimal if it is a number."""
    if table.problem_key == "council":
        return NORMALIZED_VOTES.get(text, "no" if table.is_yes_no_only else "neither")
    try:
        return Decimal(text)
    except InvalidOperation:
        return text


def normalize_values(table, rows):
    """Parse the cells of `rows` for comparison. If `table` is ordinal, replace numbers by their ranks."""
    values = [[parse_cell(table, str(cell)) for cell in row] for row in rows]
    if table.is_ordinal:
        order = sorted({value for row in values for value in row if isinstance(value, Decimal)})
        return [[order.index(value) if value in order else value for value in row] for row in values]
    return values


def describe_mismatch(table, import_result):
    """Describe how `import_result` differs from the expected table. Return an empty string if it matches."""
    if import_result.error:
        return str(import_result.error)
    imported_table = import_result.table
    cell_texts = [imported_table.cells[row].to_texts() for row in range(imported_table.shape[0])]
    if normalize_values(table, cell_texts) != normalize_values(table, table.values):
        expected_shape = len(table.values), len(table.columns)
        return f"cells differ: shape {imported_table.shape}, expected {expected_shape}, first row {cell_texts[0]}"
    for expected, names in ((table.names, imported_table.row_names), (table.headers, imported_table.column_names)):
        if expected is not None and list(names) != expected:
            return f"names differ: got {list(names[:3])}, expected {expected[:3]}"
    return ""


def is_fixed_by_suggestions(table, source):
    """Search breadth-first for a sequence of import suggestions that gives the expected table.

    Finding suggestions costs several imports, so it is done only for options that failed, and once for each.
    """
    problem = PROBLEMS[table.problem_key]
    frontier = [ImportOptions()]
    seen = {ImportOptions()}
    for _ in range(MAX_SUGGESTION_DEPTH):
        previous_frontier = frontier
        frontier = []
        for base_options in previous_frontier:
            import_result = import_with_suggestions(problem, source, base_options)
            for suggestion in import_result.suggestions[:MAX_SUGGESTIONS_PER_STEP]:
                options = import_result.options.with_changes(suggestion.options)
                if options in seen:
                    continue
                if not describe_mismatch(table, import_table(problem, source, options)):
                    return True
                seen.add(options)
                frontier.append(options)
    return False


def evaluate_case(table, is_clean):
    """Import `table` and return its CaseResult. If `is_clean`, any warning is a false alarm."""
    source = Source(table.to_text())
    import_result = import_table(PROBLEMS[table.problem_key], source)
    mismatch = describe_mismatch(table, import_result)
    if not mismatch:
        outcome = CORRECT
    elif not import_result.needs_confirmation:  # without a warning, users do not look for suggestions
        outcome = WRONG_WITHOUT_WARNING
    elif is_fixed_by_suggestions(table, source):
        outcome = CORRECT_AFTER_SUGGESTIONS
    else:
        outcome = REJECTED if import_result.error else WRONG_WITH_WARNING
    warnings = [diagnostic.text for diagnostic in import_result.diagnostics if diagnostic.needs_confirmation]
    return CaseResult(outcome, is_clean and import_result.needs_confirmation, " ".join([mismatch, *warnings]).strip())
