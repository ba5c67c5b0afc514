"""The input object that every format reader receives, and detection helpers that the readers share."""

import re
from functools import cached_property

from engine.importing.formats.encoding import convert_to_utf8
from engine.importing.hooks import ImportTarget
from engine.importing.options import ImportOptions
from engine.table.data import Diagnostic
from engine.utils.errors import InputError

EMPTY_INPUT_MESSAGE = "The input is empty: there is no table in it."
DETECTION_PREFIX_BYTES = 4096  # a prefix of this length is sufficient to detect a format
_TWO_SIZES_PATTERN = re.compile(rb"\s*\d+ +\d+[ \t]*\r?\n[^,;\n]*(\n|$)")
_ONE_SIZE_PATTERN = re.compile(rb"\s*\d+[ \t]*\r?\n\s*\d+ [\d ]*(\r?\n|$)")


class FormatInput:
    """The content to import, with the import target and options. Readers may replace `utf8_content` and `options`.

    Attributes:
        is_target_specific: Whether a reader accessed `target`. If not, its result is valid for other targets too.
    """

    def __init__(self, content: bytes | str, target: ImportTarget, options: ImportOptions) -> None:
        self.content = content
        self._target = target
        self.is_target_specific = False
        self.options = options
        self.schema = target.schema
        self.diagnostics: list[Diagnostic] = []  # attached to every sheet that is read

    @property
    def target(self) -> ImportTarget:
        """The import target. Accessing it sets `is_target_specific`."""
        self.is_target_specific = True
        return self._target

    @cached_property
    def utf8_content(self) -> bytes:
        """The content as UTF-8. Binary content raises InputError, so binary formats come first in the registry."""
        text, diagnostics = convert_to_utf8(self.content, self.options.encoding)
        if not re.search(rb"\S", text):
            raise InputError(EMPTY_INPUT_MESSAGE, code="empty-input")
        self.diagnostics += diagnostics
        return text

    @property
    def may_have_size_line(self) -> bool:
        """Whether the options and the schema allow the first line to be read as the table's dimensions."""
        return self.schema.allows_headers and not self.options.header


def has_contest_text_prefix(data: bytes) -> bool:
    """Return whether `data` starts with a size line of one or two integers, followed by a space-separated line."""
    prefix = data[:DETECTION_PREFIX_BYTES]
    return bool(_TWO_SIZES_PATTERN.match(prefix) or _ONE_SIZE_PATTERN.match(prefix))
