"""Import options: the values that a user gives the importer, and the declaration of a problem's own options."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, override

OPTION_NONE = "none"  # for an option that selects rows or columns: there are none
DELIMITER_SCANF = "scanf"  # for `delimiter`: line breaks count as spaces, and the size line determines the rows

# The keys of the options that every problem takes, with the field that holds each. The keys are command-line flags,
# keywords of `engine.solve` and stored JSON keys, so they must not change when a field is renamed.
SHARED_OPTION_FIELDS = {
    "rows": "rows",
    "columns": "columns",
    "header": "header",
    "labels": "labels",
    "transpose": "transpose",
    "long": "long",
    "sheet": "sheet",
    "delimiter": "delimiter",
    "decimal": "decimal",
    "encoding": "encoding",
    "carry": "carry",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ProblemOption:
    """The declaration of an import option that a problem adds. Its value is always a string.

    Attributes:
        key: The command-line flag, the keyword of `engine.solve` and the stored JSON key.
        cli_help: The flag's description in `--help`.
        metavar: The flag's example value in `--help`.
        form_label: The label of its control in the import preview; empty for no control.
        placeholder: The placeholder text of its text field.
        choices: The form's label for each allowed value, where "" means unset; empty if any text is allowed.
        is_number_map: Whether the value is a list of NAME=NUMBER items, which the preview edits item by item.
        is_setting: Whether `key` is that of a setting whose value the importer needs too. The setting owns the flag.
        unanswered_summary: If given, only the user may choose the value. A suggestion that leads to a question about
            this option stops there, and its summary ends with this phrase.
        guessed_summary: If given, a value may be tried to evaluate a suggestion, but is left out of that suggestion,
            whose summary then ends with this phrase.
    """

    key: str
    cli_help: str = ""
    metavar: str = ""
    form_label: str = ""
    placeholder: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    is_number_map: bool = False
    is_setting: bool = False
    unanswered_summary: str = ""
    guessed_summary: str = ""


class _OptionFields(NamedTuple):
    """The fields of `ImportOptions`. They are separate because a NamedTuple cannot define its own constructor."""

    problem_options: Mapping[str, str]  # by `ProblemOption.key`; no value is empty
    rows: str = ""
    columns: str = ""
    header: str = ""
    labels: str = ""
    transpose: bool = False
    long: str = ""
    sheet: str = ""
    delimiter: str = ""
    decimal: str = ""
    encoding: str = ""
    carry: str = ""


class ImportOptions(_OptionFields):
    """The options of one import. An empty string leaves the choice to the importer. Positions are 1-based."""

    __slots__ = ()

    def __new__(cls, problem_options: Mapping[str, str] | None = None, **values: Any) -> Self:
        """Create the options from `values` by key. A key that is not a shared option goes to `problem_options`."""
        shared_values = {name: values.pop(key) for key, name in SHARED_OPTION_FIELDS.items() if key in values}
        problem_values = {**(problem_options or {}), **values}
        return super().__new__(cls, {key: value for key, value in problem_values.items() if value}, **shared_values)

    @override
    def __hash__(self) -> int:
        return hash(frozenset(self.to_dict().items()))  # the tuple's hash would fail on `problem_options`

    def get_value(self, key: str) -> str:
        """Return the text of the shared or problem option `key`, or "" if it is unset."""
        if key in SHARED_OPTION_FIELDS:
            return str(getattr(self, SHARED_OPTION_FIELDS[key]) or "")
        return self.problem_options.get(key, "")

    def to_dict(self) -> dict[str, Any]:
        """Return the options that are set, by key."""
        shared_values = {key: value for key, name in SHARED_OPTION_FIELDS.items() if (value := getattr(self, name))}
        return {**shared_values, **self.problem_options}

    def with_changes(self, changes: Mapping[str, Any]) -> ImportOptions:
        """Return a copy with the values of `changes`, by key. An empty value unsets its option."""
        return ImportOptions(**{**self.to_dict(), **changes})


def split_option_list(text: str, *, keep_empty: bool = False) -> list[str]:
    """Split a comma-separated option value into stripped items. Double quotes keep a comma inside an item."""
    line = " ".join(text.splitlines())
    items = next(csv.reader([line], skipinitialspace=True), []) if '"' in line else line.split(",")
    return [item.strip() for item in items if keep_empty or item.strip()]


def join_option_list(items: Iterable[str]) -> str:
    """Join `items` into an option value that `split_option_list` splits into the same items."""
    return ",".join('"' + item.replace('"', '""') + '"' if "," in item or '"' in item else item for item in items)
