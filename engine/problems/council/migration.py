"""Migration of tables that were stored when the contest's rule was the default of both questions."""

from engine.problems.council.voting_rule import CONTEST, VOTES_NEEDED_SETTING
from engine.table.data import TableData


def migrate_table(table: TableData, question_key: str) -> TableData:
    """Set the contest's rule explicitly if `table` has no rule, so that neither question's answer changes."""
    if table.is_empty or table.settings.get(VOTES_NEEDED_SETTING.key):
        return table
    return table.with_settings({VOTES_NEEDED_SETTING.key: CONTEST})
