"""Selection of whole-table settings, which survive an edit that replaces the rows and columns."""

from engine.domain.problem import Problem
from engine.domain.settings import MetadataColumnSetting
from engine.table.data import SettingValues, TableData
from engine.table.edits import BatchEdit, SettingsEdit, TableEdit
from engine.utils.text import quote_text


def get_table_settings(problem: Problem, table: TableData) -> SettingValues:
    """Return the settings of `table` that refer to no particular column or cell."""
    return {
        setting.key: table.settings[setting.key]
        for setting in problem.get_settings(*problem.questions)
        if setting.key in table.settings
        and not (setting.is_per_column or setting.is_per_cell or isinstance(setting, MetadataColumnSetting))
    }


def keep_table_settings(problem: Problem, table: TableData, edit: TableEdit) -> TableEdit:
    """Extend `edit` to restore the whole-table settings of `table`, even if `edit` removes every cell."""
    return BatchEdit([edit, SettingsEdit(get_table_settings(problem, table))])


def describe_transpose_losses(problem: Problem, table: TableData) -> list[str]:
    """Return a phrase for each setting and metadata column that transposing `table` removes."""
    removed_keys = table.settings.keys() - get_table_settings(problem, table).keys()
    settings = [setting for setting in problem.get_settings(*problem.questions) if setting.key in removed_keys]
    return [
        *(f"the setting “{setting.label}”" for setting in settings),
        *(f"the column {quote_text(column.header)}" for column in table.metadata_columns),
    ]
