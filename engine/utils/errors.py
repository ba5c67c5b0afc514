"""Errors that are shown to users, and the actions that they can suggest."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, override

# The values that a diagnostic or an error is about, by name. They can be serialized as JSON.
type MessageFields = Mapping[str, str | int | Sequence[str | int]]


class SuggestedAction(NamedTuple):
    """A possible fix for an import: a button label, and the import options that it sets."""

    label: str
    options: Mapping[str, object]
    result_summary: str = ""  # the outcome once it has been tried, such as "101 members and 720 ordinances"


class InputError(Exception):
    """An error that the user can fix.

    Attributes:
        message: The cause and its location, in the user's terms.
        code: A stable kebab-case identifier. Callers test it and `fields`, never `message`.
        fields: The values that the error is about.
        cli_hint: How to fix the error on the command line.
        suggested_actions: The fixes that the GUI offers.
        line_number: The 1-based number of the invalid line of contest text.
    """

    def __init__(
        self,
        message: str,
        *,
        code: str,
        fields: MessageFields | None = None,
        cli_hint: str = "",
        suggested_actions: Sequence[SuggestedAction] = (),
        line_number: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.fields = fields or {}
        self.cli_hint = cli_hint
        self.suggested_actions = tuple(suggested_actions)
        self.line_number = line_number

    @override
    def __str__(self) -> str:
        return f"{self.message} {self.cli_hint}".strip()


class CellError(InputError):
    """An error for a value that a question rejects. `cell` is its (row, column), which the GUI can select."""

    def __init__(self, cell: tuple[int, int], message: str, *, code: str, fields: MessageFields | None = None) -> None:
        super().__init__(message, code=code, fields=fields)
        self.cell = cell
