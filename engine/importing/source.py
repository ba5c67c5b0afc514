"""The content to import: a file, standard input or clipboard text."""

import os
from typing import BinaryIO, NamedTuple, cast

from engine.importing.continuation import append_joined_sheet
from engine.importing.formats.base import FormatInput
from engine.importing.formats.encoding import convert_to_utf8
from engine.importing.formats.registry import read_sheets
from engine.importing.hooks import ImportTarget
from engine.importing.options import ImportOptions
from engine.importing.sheet import MAX_LISTED_NAMES, SheetCollection
from engine.utils import limits
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback
from engine.utils.text import escape_surrogates, format_list, quote_text

_READ_CHUNK_BYTES = 1 << 24
_MAX_SHORT_TEXT_BYTES = 4000  # of a text in a problem's own notation


class _CachedSheets(NamedTuple):
    """The sheets that were read last, with the inputs that they depend on."""

    key: object
    target: ImportTarget | None  # None if every target would get the same sheets
    collection: SheetCollection


class Source:
    """Content to import. It caches its sheets, so that changing an option in the preview does not parse it again."""

    def __init__(self, content: bytes | str, name: str = "", path: str = "") -> None:
        if len(content) > limits.MAX_FILE_BYTES:
            raise _create_size_limit_error()
        self.content = content
        self.name = escape_surrogates(name)
        self.path = path
        self.infers_metadata = False  # whether IDs and the like become metadata columns by default, as in the window
        self._cache: _CachedSheets | None = None

    @staticmethod
    def from_stream(stream: BinaryIO) -> Source:
        """Read `stream` to its end. Reading stops with InputError shortly after the size limit."""
        chunks: list[bytes] = []
        while len(chunks) <= limits.MAX_FILE_BYTES // _READ_CHUNK_BYTES and (chunk := stream.read(_READ_CHUNK_BYTES)):
            chunks.append(chunk)
        return Source(b"".join(chunks))

    @staticmethod
    def from_file(path: str) -> Source:
        """Read the file at `path`, or raise InputError if it is unreadable or too large."""
        try:
            with open(path, "rb") as stream:
                size = os.fstat(stream.fileno()).st_size
                if size > limits.MAX_FILE_BYTES:
                    raise _create_size_limit_error()
                content = stream.read() if size else Source.from_stream(stream).content  # a pipe has no size
        except OSError as error:
            message = f"Cannot open “{path}”: {_describe_open_error(path, error)}."
            raise InputError(message, code="cannot-open-file", fields={"path": path}) from None
        return Source(content, os.path.basename(path), os.path.abspath(path))

    def get_short_text(self, encoding: str = "") -> str:
        """Return the whole content with "\\n" line ends, or "" if it is long or is not text."""
        if len(self.content) > _MAX_SHORT_TEXT_BYTES:
            return ""
        try:
            utf8_content, _ = convert_to_utf8(self.content, encoding)
        except InputError:
            return ""
        return "\n".join(utf8_content.decode(errors="replace").splitlines())

    def load_sheets(self, target: ImportTarget, options: ImportOptions, progress: ProgressCallback) -> SheetCollection:
        """Return the sheets of the content, from the cache unless `target` or `options` could change them."""
        cache_key = target.schema.allows_headers, options.delimiter, options.encoding, bool(options.header)
        cache = self._cache
        if cache and cache.collection.is_workbook:  # no option affects a workbook's cells
            from engine.importing.formats.spreadsheet.reader import LazyWorkbook  # deferred: imports calamine

            # Its sheets are parsed on first access, which must report to the current job.
            cast(LazyWorkbook, cache.collection.sheets).progress = progress
        elif cache is None or cache.key != cache_key or cache.target not in (None, target):
            format_input = FormatInput(self.content, target, options)
            collection = read_sheets(format_input, progress)
            cache = _CachedSheets(cache_key, target if format_input.is_target_specific else None, collection)
            self._cache = cache
        return append_joined_sheet(cache.collection, options.sheet)


def find_sheet_index(collection: SheetCollection, selector: str) -> int:
    """Return the index of the sheet with the name, or else the 1-based number, `selector`; or raise InputError."""
    is_case_number = collection.has_cases and selector.isdigit()
    names = [] if is_case_number else [name.casefold() for name in collection.names]
    if selector.casefold() in names:
        return names.index(selector.casefold())
    if (
        selector.isascii()
        and selector.isdigit()
        and len(selector) < 10
        and 1 <= int(selector) <= len(collection.sheets)
    ):
        return int(selector) - 1
    quoted_names = [quote_text(name) for name in collection.names[:MAX_LISTED_NAMES]]
    available = format_list(quoted_names, total_count=len(collection.names), max_items=MAX_LISTED_NAMES) or "one table"
    raise InputError(
        f"There is no sheet {quote_text(selector)}: the file has {available}.",
        code="unknown-sheet",
        fields={"sheet": selector},
    )


def _describe_open_error(path: str, error: OSError) -> str:
    """Return the cause of `error`. Windows reports "Permission denied" for a directory and for a locked file too."""
    if os.path.isdir(path):
        return "that is a folder, not a file"
    if isinstance(error, PermissionError):
        return "it is locked, or you have no permission to read it. If it is open in a spreadsheet, close it there"
    return error.strerror or str(error)


def _create_size_limit_error() -> InputError:
    return InputError(
        f"The input is past the limit of {limits.MAX_FILE_BYTES:,} bytes.",
        code="input-too-large",
        fields={"max_bytes": limits.MAX_FILE_BYTES},
    )
