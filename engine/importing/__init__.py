"""Imports a table from a file or the clipboard: source → sheets → layout → table, with diagnostics.

`docs/reading.md` gives the rules.
"""

from engine.importing.options import ImportOptions
from engine.importing.reader import import_table
from engine.importing.result import ImportResult
from engine.importing.source import Source
from engine.importing.suggestions import import_with_suggestions

__all__ = ["ImportOptions", "ImportResult", "Source", "import_table", "import_with_suggestions"]
