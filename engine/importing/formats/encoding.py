"""Conversion of text in any common encoding to normalized UTF-8.

chardet detects the encoding. Of three libraries, it decodes the most tables in legacy code pages, and it is the only
one that handles both short UTF-8 tables and UTF-16 without a byte-order mark. These are the numbers of generated tables
(names and scores in 20 languages) that each library decoded without a wrong character:


    Tables                                  Count   chardet 7.7   faust-cchardet 3.2   charset-normalizer 3.5
    28 rows in an old code page               140           126                  120                       97
    Windows-1252, one accented name             9             9                    6                        6
    Short UTF-8, one accented name or sign     69            69                   69                       60
    UTF-8, UTF-16 or UTF-32 with a BOM         80            80                   80                       80
    UTF-16 without a BOM                       41            25                    0                       41
    UTF-8 after 3.8 MB of ASCII                 2             2                    2                        2
"""

import re

from engine.table.data import Diagnostic
from engine.utils.errors import InputError
from engine.utils.text import quote_text

_INVISIBLE_CHARACTERS = ("\ufeff", "\u200b", "\u200e", "\u200f", "\u2060", "\u202a", "\u202c")
_INVISIBLE_LEAD_BYTES = {character.encode()[0] for character in _INVISIBLE_CHARACTERS}
_WIDE_SPACES = ("\u00a0", "\u2002", "\u2003", "\u2007", "\u2009", "\u202f", "\u3000")
# chardet's names for valid UTF-8 and for text with a byte-order mark.
_CERTAIN_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
_ASCII_ESCAPE_ENCODINGS = ("utf-7", "hz")  # their escape sequences, `+` and `~{`, occur in ASCII tables
_LINE_ENDING_SAMPLE_BYTES = 4096
_MAX_LINE_BYTES = 1 << 20
_BINARY_FILE_MESSAGE = (
    "This is not a text file or a workbook (xlsx, xls or ods), so Gridproof cannot read a table from it."
)


def convert_to_utf8(data: bytes | str, encoding: str = "") -> tuple[bytes, list[Diagnostic]]:
    """Convert `data` to UTF-8 with LF or CRLF line endings, and no byte-order mark or invisible characters.

    If `encoding` is empty it is detected, and a returned diagnostic reports an uncertain detection.

    Raises:
        InputError: `data` is binary or is invalid in its encoding, or `encoding` is unknown.
    """
    diagnostics: list[Diagnostic] = []
    if isinstance(data, bytes):
        encoding_name = encoding or _detect_encoding(data)
        is_guessed = not encoding and encoding_name.lower() not in _CERTAIN_ENCODINGS
        # chardet names no encoding for text with many control characters, or that starts like a binary format.
        text = _decode_bytes(data, encoding_name or "ascii", is_guessed=is_guessed)
        converted = data if encoding_name in ("ascii", "utf-8") else text.encode(errors="replace")
        if is_guessed and converted != data:  # an HTML page may declare a code page and contain only ASCII
            message = f"The file is not UTF-8, and was read as {encoding_name}. If names look wrong, set the encoding."
            diagnostics.append(Diagnostic(message, code="guessed-encoding", fields={"encoding": encoding_name}))
        data = converted
    else:
        data = data.encode(errors="replace")
    data = _strip_invisible_characters(data, is_guessed=bool(diagnostics))
    return _normalize_line_endings(data), diagnostics


def normalize_spaces(data: bytes) -> bytes:
    """Replace no-break and wide spaces, which web pages put between numbers, with ASCII spaces."""
    if not data.isascii():
        for space in _WIDE_SPACES:
            data = data.replace(space.encode(), b" ")
    return data


def _detect_encoding(data: bytes) -> str:
    """Return chardet's name for the encoding of `data`, or an empty string if it looks binary."""
    import chardet  # deferred, since pasted text and workbooks need no detection

    # By default chardet stops after 200 kB, and the first non-ASCII byte may come later.
    result = chardet.detect(
        data, max_bytes=len(data) + 1, prefer_superset=False, exclude_encodings=_ASCII_ESCAPE_ENCODINGS
    )
    return result["encoding"] or ""


def _decode_bytes(data: bytes, encoding: str, *, is_guessed: bool) -> str:
    """Decode `data`, and convert any failure to an InputError."""
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if is_guessed:  # the start of a binary file can be detected as UTF-16
            raise _create_binary_file_error() from None
        raise InputError(
            f"Byte {error.start + 1:,} of the file is not valid {encoding}: it is cut off, or in another encoding.",
            code="undecodable-byte",
            fields={"offset": error.start, "encoding": encoding},
            cli_hint="Name the encoding with --encoding.",
        ) from None
    except LookupError, ValueError:
        raise InputError(
            f"There is no text encoding called {quote_text(encoding)}.",
            code="unknown-encoding",
            fields={"encoding": encoding},
        ) from None


def _strip_invisible_characters(data: bytes, *, is_guessed: bool) -> bytes:
    """Remove zero-width characters and NUL padding. Raise InputError if `data` is binary."""
    # A search for one byte is many times faster than a search for three.
    if not data.isascii() and any(lead_byte in data for lead_byte in _INVISIBLE_LEAD_BYTES):
        for character in _INVISIBLE_CHARACTERS:
            data = data.replace(character.encode(), b"")
    data = data.rstrip(b"\0\x1a")  # terminators that some clipboards and DOS programs append
    if b"\0" in data and not is_guessed and not re.search(rb"[\x01-\x08]|\0[-0-9.]", data):
        data = data.replace(b"\0", b" ")  # fixed-width exports pad text fields with NUL
    if b"\0" in data or data.startswith(b"%PDF"):
        raise _create_binary_file_error()
    return data


def _normalize_line_endings(data: bytes) -> bytes:
    """Convert CR and CR CR LF line endings to LF. The tokenizer handles CRLF."""
    if b"\r\r\n" in data[:_LINE_ENDING_SAMPLE_BYTES]:  # line endings that were translated twice
        return data.replace(b"\r\r\n", b"\n")
    if data.find(b"\n", 0, _MAX_LINE_BYTES) < 0:
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data


def _create_binary_file_error() -> InputError:
    return InputError(
        _BINARY_FILE_MESSAGE, code="binary-file", cli_hint="If it is text, name the encoding with --encoding."
    )
