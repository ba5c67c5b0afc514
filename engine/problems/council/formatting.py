"""Formatting of member names, ordinance names and vote counts for sentences and charts."""

from engine.domain.solution import ScaledMatrix
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.text import capitalize_first, format_list, truncate_name


def format_ordinance_name(matrix: ScaledMatrix, ordinance: int) -> str:
    """Return the ordinance's name for use in a sentence.

    An explicit name is quoted, because roll calls are often named by numbers, which would read as counts.
    """
    name = truncate_name(matrix.get_column_name(ordinance))
    return f"“{name}”" if matrix.table.get_explicit_name(COLUMNS, ordinance) else name


def format_ordinance_label(matrix: ScaledMatrix, ordinance: int) -> str:
    """Return the ordinance's explicit name, or else its 1-based number, for a chart axis or a table cell."""
    return matrix.table.get_explicit_name(COLUMNS, ordinance) or str(ordinance + 1)


def format_ordinance_names(matrix: ScaledMatrix, ordinances: Array, conjunction: str = "and") -> str:
    """Join the names of the first few indices in `ordinances` into a phrase such as "Ordinances 1, 2, 5 and 4 more"."""
    # "and 1 more" would be as long as the fourth name.
    max_names = 4 if len(ordinances) == 4 else 3
    if len(ordinances) > 1 and not matrix.table.column_names:
        numbers = _format_index_list(ordinances[:max_names], len(ordinances), conjunction)
        return f"{capitalize_first(matrix.get_noun(COLUMNS).plural)} {numbers}"
    names = [format_ordinance_name(matrix, ordinance) for ordinance in ordinances[:max_names].tolist()]
    return format_list(names, len(ordinances), max_names, conjunction)


def format_member_name(matrix: ScaledMatrix, member: int) -> str:
    """Return the member's name, truncated for use in a sentence."""
    return truncate_name(matrix.get_row_name(member))


def format_member_names(matrix: ScaledMatrix, members: Array, max_names: int, total_count: int | None = None) -> str:
    """Join the names of the indices in `members` into a phrase such as "Ana and Bo" or "Members 4 and 5".

    Args:
        total_count: Length of the full list, if `members` is only its prefix.
    """
    if total_count is None:
        total_count = len(members)
    if total_count > 1 and not matrix.table.row_names:
        numbers = _format_index_list(members[:max_names], total_count)
        return f"{capitalize_first(matrix.get_noun(ROWS).plural)} {numbers}"
    return format_full_member_names(matrix, members, max_names, total_count)


def format_full_member_names(matrix: ScaledMatrix, members: Array, max_names: int, total_count: int) -> str:
    """Join the names as the result columns format them: "Member 4 and Member 5", not "Members 4 and 5"."""
    names = [format_member_name(matrix, member) for member in members[:max_names].tolist()]
    # Unquoted, a name such as "Quill, Ada" would read as two members.
    names = [f"“{name}”" if "," in name else name for name in names]
    return format_list(names, total_count, max_names)


def format_signed_count(vote_count: int) -> str:
    """Format `vote_count` as "+3", "−3" or "0"."""
    return f"{vote_count:+,}".replace("-", "−") if vote_count else "0"


def _format_index_list(indices: Array, total_count: int, conjunction: str = "and") -> str:
    """Join `indices` as 1-based numbers."""
    return format_list([str(index + 1) for index in indices.tolist()], total_count, len(indices), conjunction)
