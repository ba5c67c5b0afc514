"""The types of settings, and the wording settings (title and nouns) that every problem shares.

A setting is declared once. Its command-line option, its GUI control and its stored form derive from the declaration.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, override

import numpy as np

from engine.importing.options import join_option_list, split_option_list
from engine.importing.schema import NOUN_KEYS, TableSchema, get_custom_noun
from engine.importing.sheet import Sheet, parse_selection
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS, SettingValue, SettingValues, TableData
from engine.utils.errors import InputError, MessageFields
from engine.utils.text import Noun, capitalize_first, format_count, format_list, quote_text

SELECTED_TEXT = "yes"
_TRUE_TEXTS = (SELECTED_TEXT, "y", "x", "1", "true", "min")
_FALSE_TEXTS = ("", "no", "n", "0", "false", "max")


class SettingError(InputError):
    """An error in the value of `setting`. The GUI offers to open that setting."""

    def __init__(self, setting: Setting, message: str, *, code: str, fields: MessageFields | None = None) -> None:
        super().__init__(message, code=code, fields=fields)
        self.setting = setting


@dataclass(frozen=True, eq=False, kw_only=True)
class Setting(ABC):
    """The declaration of a setting. Its value is stored in `TableData.settings` under `key`.

    Attributes:
        key: The keyword of `engine.solve` and, with hyphens, the command-line option.
        example: An example value for the option.
        implied_settings: Other settings that the option sets, unless they are passed explicitly.
        get_suggestion: Returns a reason to suggest this setting for a newly imported table, or "".
        preserves_result: No part of a result depends on the setting, so the GUI does not solve again.
        is_per_cell: The value refers to cells by position, so transposing removes it.
        accepts_dict: The keyword of `engine.solve` accepts a dict.
    """

    key: str
    label: str
    description: str
    example: str = ""
    implied_settings: Mapping[str, str] = field(default_factory=dict)
    get_suggestion: Callable[[TableData], str] = lambda _: ""
    has_cli_option: bool = True
    preserves_result: bool = False
    is_per_cell: bool = False
    accepts_dict: bool = False
    is_in_toolbar: Callable[[TableData], bool] = lambda _: True
    is_per_column: ClassVar[bool] = False

    @abstractmethod
    def parse_option(self, value: object, schema: TableSchema, table: TableData) -> SettingValue:
        """Convert the value of a command-line option or an `engine.solve` keyword to the stored form."""

    def parse_sheet_text(self, text: str) -> str:
        """Convert a non-empty cell of a document's settings sheet to the stored form.

        It must accept any text that the GUI can store, even an invalid one.
        """
        return text

    @abstractmethod
    def get_sheet_texts(self, table: TableData) -> Sequence[str]:
        """Return the cells for a document's settings sheet: the value and a help line, or one text per column."""

    def get_transfer_settings(self, old_table: TableData, new_table: TableData) -> SettingValues:
        """Return the settings that preserve this one's effect once `new_table` has the settings of `old_table`."""
        return {}

    def _format_help(self, details: str) -> str:
        return f"{capitalize_first(self.description).removesuffix('.')}. {details}."


@dataclass(frozen=True, eq=False, kw_only=True)
class TextSetting(Setting):
    """A setting whose value is free text."""

    get_default: Callable[[TableData], str]

    def get_value(self, table: TableData) -> str:
        """Return the stored text, or the default if the setting is unset."""
        return str(table.settings.get(self.key) or self.get_default(table))

    @override
    def get_sheet_texts(self, table: TableData) -> Sequence[str]:
        default = self.get_default(table)
        details = f"If left empty: {default}" if default else "It may be left empty"
        return str(table.settings.get(self.key, "")), self._format_help(details)

    @override
    def parse_option(self, value: object, schema: TableSchema, table: TableData) -> SettingValue:
        return str(value).strip()


@dataclass(frozen=True, eq=False, kw_only=True)
class MetadataColumnSetting(TextSetting):
    """A setting that names a metadata column. As an option, it also makes the import retain that column."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ChoiceSetting(Setting):
    """A setting whose value is one of the keys of `choices`."""

    choices: Mapping[str, str]  # maps each choice to its GUI label; the first is the default
    # Takes a table and a question's key (empty if unknown). Returns their default, or "" for the first choice.
    get_default_override: Callable[[TableData, str], str] | None = None

    @property
    def first_choice(self) -> str:
        return next(iter(self.choices))

    def get_default(self, table: TableData, question_key: str = "") -> str:
        """Return the choice that applies to `table` if the setting is unset."""
        return (self.get_default_override and self.get_default_override(table, question_key)) or self.first_choice

    def get_choice(self, table: TableData, question_key: str = "") -> str:
        """Return the choice in effect, without validating it."""
        return str(table.settings.get(self.key) or self.get_default(table, question_key))

    def get_value(self, table: TableData, question_key: str = "") -> str:
        """Return the choice in effect. Raise SettingError if it is not one of `choices`."""
        return self._validate_choice(self.get_choice(table, question_key))

    @override
    def parse_sheet_text(self, text: str) -> str:
        choice_by_label = {label.lower(): choice for choice, label in self.choices.items()}
        choice = choice_by_label.get(text.lower(), text.lower())
        return self.get_stored_text(self._validate_choice(choice))

    def get_stored_text(self, choice: str) -> str:
        """Return the text that stores `choice`. It is empty only for a default that holds for every table."""
        return "" if choice == self.first_choice and not self.get_default_override else choice

    @override
    def get_sheet_texts(self, table: TableData) -> Sequence[str]:
        choices = format_list(list(self.choices), conjunction="or")
        text = str(table.settings.get(self.key, ""))
        if self.get_default_override:
            return text, self._format_help(f"One of {choices}. If left empty: {self.get_default(table)}")
        return text or self.first_choice, self._format_help(f"One of {choices}")

    def _validate_choice(self, choice: str) -> str:
        if choice not in self.choices:
            expected = format_list(list(self.choices), conjunction="or")
            raise SettingError(
                self,
                f"“{self.label}” is {quote_text(choice)}, but it must be {expected}.",
                code="invalid-setting-choice",
                fields={"setting": self.key, "value": choice},
            )
        return choice

    @override
    def parse_option(self, value: object, schema: TableSchema, table: TableData) -> SettingValue:
        return str(value).strip().lower()


@dataclass(frozen=True, eq=False, kw_only=True)
class PerColumnSetting(Setting):
    """A setting with one text per column, which moves with its column.

    Attributes:
        is_inline: The GUI displays the setting as a row below the header.
        prefers_file_value: When settings are transferred to a newer export, a value in that export takes precedence.
        is_shared: Returns whether a group of columns shares a value, so that a new column needs none.
        validate_text: Takes a text and its column's name, and raises InputError if the text is invalid.
        describe_conflict: Takes a column's text and the text of one of its cells. Returns why they conflict, or "".
    """

    is_inline: bool = False
    prefers_file_value: bool = False
    is_shared: Callable[[TableData], bool] = lambda _: False
    validate_text: Callable[[str, str], object]
    describe_conflict: Callable[[str, str], str] | None = None
    is_per_column: ClassVar[bool] = True

    def get_values(self, table: TableData) -> tuple[str, ...]:
        """Return the stored text of each column, with "" where it is unset."""
        return table.get_column_settings().get(self.key) or ("",) * table.shape[COLUMNS]

    @override
    def get_sheet_texts(self, table: TableData) -> Sequence[str]:
        return self.get_values(table)

    def get_displayed_texts(self, table: TableData) -> tuple[str, ...]:
        """Return the text to display in each column of its row of the table."""
        return self.get_values(table)

    def get_edit_settings(self, table: TableData, texts: Mapping[int, str]) -> SettingValues:
        """Return the settings that change when `texts`, by column index, are entered in its row of the table."""
        return {self.key: tuple(texts.get(column, old_text) for column, old_text in enumerate(self.get_values(table)))}

    def normalize_input(self, text: str) -> str:
        """Convert a text that was typed in the setting's row to the stored form."""
        return text

    @override
    def parse_option(self, value: object, schema: TableSchema, table: TableData) -> SettingValue:
        return self.require_one_per_column(
            parse_list_option(value), table.shape[COLUMNS], schema.get_noun(table, COLUMNS)
        )

    def require_one_per_column(self, texts: Sequence[str], column_count: int, noun: Noun) -> tuple[str, ...]:
        """Return `texts` as a tuple. Raise SettingError unless it has `column_count` items."""
        if len(texts) != column_count:
            actual = format_count(len(texts), "value")
            expected = format_count(column_count, noun)
            raise SettingError(
                self,
                f"“{self.label}” has {actual}, but the table has {expected}.",
                code="setting-length-mismatch",
                fields={"setting": self.key, "value_count": len(texts), "column_count": column_count},
            )
        return tuple(texts)


@dataclass(frozen=True, eq=False, kw_only=True)
class ColumnSetSetting(PerColumnSetting):
    """A setting that selects a subset of the columns. A selected column has a non-empty text."""

    validate_text: Callable[[str, str], object] = lambda text, column: text

    def get_mask(self, table: TableData) -> Array:
        """Return the mask of selected columns."""
        if self.key not in table.settings:  # the common case, which avoids converting a text for each column
            return np.zeros(table.shape[COLUMNS], bool)
        return np.array(self.get_values(table), bool)

    @override
    def normalize_input(self, text: str) -> str:
        if text.lower() not in (*_TRUE_TEXTS, *_FALSE_TEXTS):
            raise SettingError(
                self,
                f"“{self.label}” takes yes or no, not {quote_text(text)}.",
                code="invalid-setting-flag",
                fields={"setting": self.key, "value": text},
            )
        return SELECTED_TEXT if text.lower() in _TRUE_TEXTS else ""

    @override
    def parse_sheet_text(self, text: str) -> str:
        if text.lower() not in (SELECTED_TEXT, "no"):
            raise SettingError(
                self,
                f"“{self.label}” is {quote_text(text)}, but it must be {SELECTED_TEXT}, no or empty.",
                code="invalid-setting-flag",
                fields={"setting": self.key, "value": text},
            )
        return SELECTED_TEXT if text.lower() == SELECTED_TEXT else ""

    @override
    def parse_option(self, value: object, schema: TableSchema, table: TableData) -> SettingValue:
        """Parse a list of headers, or of numbers and ranges that count the table's columns."""
        names = [schema.get_export_name(table, COLUMNS, index) for index in range(table.shape[COLUMNS])]
        try:
            selection = join_option_list(parse_list_option(value))
            selected = set(parse_selection(Sheet(table.cells), COLUMNS, selection, lambda: names).tolist())
        except InputError as error:
            raise SettingError(
                self, f"“{self.label}”: {error.message}", code=error.code, fields={**error.fields, "setting": self.key}
            ) from error
        return tuple(SELECTED_TEXT if index in selected else "" for index in range(len(names)))


def parse_list_option(value: object, *, keep_empty: bool = False) -> list[str]:
    """Convert an iterable, or a comma-separated string, to a list of strings."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ["" if item is None else str(item) for item in value]
    return split_option_list(str(value), keep_empty=keep_empty)


def _create_wording_setting(key: str, label: str, description: str) -> TextSetting:
    return TextSetting(
        key=key,
        label=label,
        description=description,
        get_default=lambda _: "",
        has_cli_option=False,
        is_in_toolbar=lambda _: False,
    )


TITLE_SETTING = _create_wording_setting("title", "Title", "The title of the report.")
NOUN_SETTINGS = (
    _create_wording_setting(
        NOUN_KEYS[ROWS], "Rows are", "What one row is called, and perhaps several, as in bid or person/people."
    ),
    _create_wording_setting(
        NOUN_KEYS[COLUMNS], "Columns are", "What one column is called, and perhaps several, as in criterion/criteria."
    ),
)
# The settings that affect no answer.
WORDING_KEYS = frozenset(setting.key for setting in (*NOUN_SETTINGS, TITLE_SETTING))


def get_wording_settings(table: TableData) -> SettingValues:
    """Return the table's title and noun settings."""
    return {key: text for key, text in table.settings.items() if key in WORDING_KEYS}


def get_solver_settings(table: TableData) -> SettingValues:
    """Return the table's settings that can affect an answer."""
    return {key: text for key, text in table.settings.items() if key not in WORDING_KEYS}


def replace_default_nouns(text: str, default_nouns: tuple[str, str], table: TableData) -> str:
    """Replace the default row and column nouns in `text` with the table's. `text` must contain no user input."""
    replacements: dict[str, str] = {}
    for axis, default_noun in enumerate(map(Noun, default_nouns)):
        if custom_noun := get_custom_noun(table, axis):
            replacements |= {
                default_noun.with_indefinite_article: custom_noun.with_indefinite_article,
                default_noun.plural: custom_noun.plural,
                str(default_noun): str(custom_noun),
            }
    if not replacements:
        return text
    replacements |= {capitalize_first(old): capitalize_first(new) for old, new in replacements.items()}
    return re.sub(rf"\b(?:{'|'.join(replacements)})\b", lambda match: replacements[match[0]], text)
