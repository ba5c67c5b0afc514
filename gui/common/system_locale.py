"""The system's number format, for text that a spreadsheet will parse."""

from PySide6.QtCore import QLocale


def get_decimal_mark() -> str:
    """Return a comma if the locale has a decimal comma, and otherwise a point."""
    return "," if QLocale().decimalPoint() == "," else "."
