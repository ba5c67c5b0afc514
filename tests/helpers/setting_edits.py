"""Edits, reopens and solves gradebook tables as the GUI does, without a window."""

from engine.domain.metadata_cells import MetadataCells
from engine.domain.result import solve_table
from engine.export import export_document
from engine.importing import Source, import_table
from engine.problems.weights import RANKING_QUESTION
from engine.table.data import COLUMNS
from engine.table.edits import paste_block
from tests.helpers.tables import WEIGHTS, make_table


def enter_setting(table, setting, column, text):
    """Return `table` after entering `text` into the cell of `setting` above `column`."""
    metadata_cells = MetadataCells.from_table(WEIGHTS, table, [setting])
    row = metadata_cells.settings.index(setting) - len(metadata_cells.settings)
    return metadata_cells.build_fill_edit({(row, column): text}).apply(table)[0]


def append_subject(table):
    """Return a two-row `table` with a new last column, Q3."""
    return paste_block(table, 0, table.shape[COLUMNS], make_table([[3], [4]], (), ["Q3"])).apply(table)[0]


def reopen_document(table):
    """Export `table` as a document, and return the table imported from it."""
    return import_table(WEIGHTS, Source(export_document(WEIGHTS, RANKING_QUESTION, table, None))).require_table()


def solve_ranking(table):
    """Return the `RankingSolution` of `table`."""
    return solve_table(WEIGHTS, table, RANKING_QUESTION).solution
