"""Conversion of diagnostics to and from the form in which documents, autosaves and import profiles store them."""

import json
from collections.abc import Sequence
from dataclasses import replace

from engine.table.data import Diagnostic
from engine.table.legacy_diagnostics import remove_row_names
from engine.utils.errors import MessageFields

LEGACY_NOTE_CODE = "legacy-note"  # of a diagnostic that an earlier release stored as text alone
RESTORED_PREFIX = "When first read: "
RESTORED_FIELD = "restored"  # present once the text has RESTORED_PREFIX, so that the prefix is added only once
MAX_DOCUMENT_FIELDS_LENGTH = 2000  # characters of JSON; far below the 32,767 that a cell holds


def normalize_fields(fields: MessageFields) -> dict[str, str | int | list[str | int]]:
    """Return `fields` with only the types that JSON has, so tuples become lists and NumPy integers become int."""

    def normalize_item(item: str | int) -> str | int:
        return item if isinstance(item, str) else int(item)

    return {
        key: list(map(normalize_item, value))
        if isinstance(value, Sequence) and not isinstance(value, str)
        else normalize_item(value)
        for key, value in fields.items()
    }


def serialize_fields(fields: MessageFields) -> str:
    """Return `fields` as JSON text that is the same for equal fields, whatever their order."""
    return json.dumps(normalize_fields(fields), sort_keys=True)


def validate_fields(value: object) -> MessageFields:
    """Return the parsed JSON `value` as fields.

    Raises:
        ValueError: `value` is not an object whose members are strings, integers or lists of those.
    """
    if isinstance(value, dict) and all(
        isinstance(item, str | int)
        for member in value.values()
        for item in (member if isinstance(member, list) else [member])
    ):
        return value
    raise ValueError(f"fields must map names to strings, integers or lists of those, got {value!r}")


def format_document_cells(diagnostic: Diagnostic) -> list[str]:
    """Return the text, the code and the JSON fields with which a document stores `diagnostic`.

    Documents are shared, so the fields are omitted if the text names rows: they may hold the same names.
    """
    fields = diagnostic.fields
    if diagnostic.exported_text != diagnostic.text or len(serialize_fields(fields)) > MAX_DOCUMENT_FIELDS_LENGTH:
        fields = {RESTORED_FIELD: 1} if RESTORED_FIELD in fields else {}
    return [diagnostic.exported_text, diagnostic.code, serialize_fields(fields) if fields else ""]


def parse_document_cells(cells: Sequence[str]) -> Diagnostic:
    """Parse the cells that `format_document_cells` returned. Malformed fields are dropped: they change no answer."""
    text, code, fields_json, *_ = [*cells, "", ""]
    try:
        fields = validate_fields(json.loads(fields_json))
    except ValueError, RecursionError:
        fields = {}
    return Diagnostic(text, code=code, fields=fields)


def mark_as_restored(diagnostic: Diagnostic) -> Diagnostic:
    """Return `diagnostic` with the prefix that says that it describes an earlier import, unless it has it."""
    if RESTORED_FIELD in diagnostic.fields:
        return diagnostic
    anonymous_text = diagnostic.anonymous_text
    return replace(
        diagnostic,
        text=RESTORED_PREFIX + diagnostic.text,
        anonymous_text=anonymous_text and RESTORED_PREFIX + anonymous_text,
        fields={**diagnostic.fields, RESTORED_FIELD: 1},
    )


def migrate_legacy_note(text: str) -> Diagnostic:
    """Convert a note that an earlier release stored as text alone. Its wording is fixed, so it may be parsed."""
    anonymous_text = remove_row_names(text)
    return Diagnostic(
        text,
        anonymous_text=None if anonymous_text == text else anonymous_text,
        code=LEGACY_NOTE_CODE,
        fields={RESTORED_FIELD: 1} if text.startswith("When first read: ") else {},
    )
