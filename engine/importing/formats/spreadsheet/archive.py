"""Access to the parts of a zip-based workbook (xlsx, xlsb or ods).

`WorkbookArchive` reads the zip file. `OpcPackage` locates the parts of an xlsx or xlsb by following its Open Packaging
Conventions relationships, starting at `_rels/.rels`.
"""

import io
import posixpath
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote
from xml.parsers import expat

from engine.importing.formats.spreadsheet.scan import CorruptWorkbookError, get_required, translate_library_errors
from engine.utils import limits
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress

type XmlAttributes = dict[str, str]

TEXT_EVENT = ""  # the tag of an event for character data, and the name of the attribute that contains the data
_CHUNK_BYTES = 1 << 16
# zipfile raises RuntimeError for an unknown method or a password, and ValueError for an invalid name or offset.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)
_RELATIONSHIP_TYPE_URI = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SHEET_KINDS = ("worksheet", "chartsheet", "dialogsheet", "xlMacrosheet", "xlIntlMacrosheet")
_SHARED_PART_KINDS = ("styles", "sharedStrings")


class WorkbookArchive:
    """A workbook's zip file. Part paths are case-insensitive, and may use slashes or backslashes."""

    def __init__(self, data: bytes) -> None:
        with translate_library_errors(*_ZIP_ERRORS):
            self._zip_file = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {_normalize_part_path(entry.filename): entry for entry in self._zip_file.infolist()}
        unpacked_size = sum(entry.file_size for entry in self._zip_file.infolist())
        if unpacked_size > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to {unpacked_size:,} bytes, past the limit of {limits.MAX_UNPACKED_BYTES:,}.",
                code="workbook-too-large",
                fields={"byte_count": unpacked_size, "limit": limits.MAX_UNPACKED_BYTES},
            )
        # Each part has a local header and a central directory entry. Spreadsheets accept a part whose two timestamps
        # differ, but calamine rejects it, so such an archive is rebuilt.
        self.data = data
        entries = self._entries.values()
        if not all(_has_matching_local_header(data, entry) for entry in entries):
            self.data = build_zip((entry.filename, self.iter_chunks(entry.filename)) for entry in entries)

    def __contains__(self, path: str) -> bool:
        return _normalize_part_path(path) in self._entries

    def has_exact_path(self, path: str) -> bool:
        """Return whether a part is stored under `path` with the same letter case and slashes."""
        return path in self and self._entries[_normalize_part_path(path)].orig_filename == path

    def get_part_size(self, path: str) -> int:
        """Return the uncompressed size of a part in bytes."""
        return self._entries[_normalize_part_path(path)].file_size

    def iter_chunks(self, path: str, progress: ProgressCallback = ignore_progress) -> Iterator[bytes]:
        """Yield the decompressed content of a part in chunks."""
        entry = self._entries.get(_normalize_part_path(path))
        if entry is None:
            raise CorruptWorkbookError(f"missing part {path}")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise CorruptWorkbookError(f"unsupported compression method {entry.compress_type}")
        for chunk_index, chunk in enumerate(self._iter_decompressed(entry)):
            progress(chunk_index * _CHUNK_BYTES / entry.file_size)
            yield chunk

    def iter_elements(self, path: str) -> Iterator[tuple[str, XmlAttributes]]:
        """Yield the tag and attributes of each element in an XML part, without namespace prefixes."""
        for tag, attributes in iter_xml_events(self.iter_chunks(path)):
            if tag != TEXT_EVENT:
                yield strip_namespace(tag), {strip_namespace(name): value for name, value in attributes.items()}

    def _iter_decompressed(self, entry: zipfile.ZipInfo) -> Iterator[bytes]:
        with translate_library_errors(*_ZIP_ERRORS), self._zip_file.open(entry) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk


class PartRelationship(NamedTuple):
    """A reference from one part of a package to another."""

    kind: str  # the last segment of the type URI, such as "worksheet"
    target: str  # as written in the file
    path: str  # `target`, resolved to a path in the archive


class OpcPackage:
    """The workbook part of an xlsx or xlsb, and its relationships by ID."""

    def __init__(self, archive: WorkbookArchive) -> None:
        self.archive = archive
        root_relationships = self._read_relationships("").values()
        workbook = next((item for item in root_relationships if item.kind == "officeDocument"), None)
        if workbook is None:
            raise CorruptWorkbookError("missing officeDocument relationship")
        self._workbook_target = workbook.target
        self.workbook_path = workbook.path
        self.is_binary = workbook.path.lower().endswith(".bin")
        self._extension = "bin" if self.is_binary else "xml"
        self.relationships = self._read_relationships(workbook.path)

    def find_shared_part(self, kind: str) -> str | None:
        """Return the path of the "styles" or "sharedStrings" part, or None if it does not exist."""
        paths = [relationship.path for relationship in self.relationships.values() if relationship.kind == kind]
        paths.append(self._get_default_path(kind))  # some writers omit the relationship
        return next((path for path in paths if path in self.archive), None)

    def normalize_part_names(self, *, has_empty_id: bool = False) -> bytes:
        """Return the workbook with its parts at Excel's paths. calamine looks only there, and ignores missing parts.

        Args:
            has_empty_id: A sheet has an empty relationship ID, for which a placeholder is added.
        """
        if has_empty_id:
            self.relationships[""] = PartRelationship("chartsheet", "", "")
        return self.archive.data if self._has_default_paths() else build_zip(self._iter_renamed_parts())

    def _read_relationships(self, source_path: str) -> dict[str, PartRelationship]:
        """Return the relationships of the part at `source_path`, or of the package if that is empty."""
        directory, filename = posixpath.split(source_path)
        relationships = {}
        for tag, attributes in self.archive.iter_elements(posixpath.join(directory, "_rels", f"{filename}.rels")):
            if tag == "Relationship":
                target = get_required(attributes, "Target")
                path = posixpath.normpath(posixpath.join("/", directory, target.replace("\\", "/"))).lstrip("/")
                if path not in self.archive:
                    path = unquote(path)
                kind = attributes.get("Type", "").rpartition("/")[2]
                relationships[get_required(attributes, "Id")] = PartRelationship(kind, target, path)
        return relationships

    def _get_default_path(self, kind: str) -> str:
        return f"xl/{kind}.{self._extension}"

    def _find_shared_parts(self) -> dict[str, str]:
        """Map the default path of each existing shared part to its actual path."""
        return {
            self._get_default_path(kind): path for kind in _SHARED_PART_KINDS if (path := self.find_shared_part(kind))
        }

    def _has_default_paths(self) -> bool:
        """Return whether all paths and relationship targets are written as Excel writes them."""
        workbook_path = self._get_default_path("workbook")
        sheets = [relationship for relationship in self.relationships.values() if relationship.kind in _SHEET_KINDS]
        shared_parts = self._find_shared_parts()
        paths = ["_rels/.rels", f"xl/_rels/workbook.{self._extension}.rels", workbook_path, *shared_parts.values()]
        return (
            self._workbook_target in (workbook_path, f"/{workbook_path}")
            and all(path == default_path for default_path, path in shared_parts.items())
            and all(sheet.path.startswith(f"xl/{sheet.kind}s/") for sheet in sheets)
            and all(
                f"xl/{sheet.target}" == sheet.path or (sheet.target[1:] == sheet.path and not self.is_binary)
                for sheet in sheets
            )
            and all(map(self.archive.has_exact_path, [*paths, *(sheet.path for sheet in sheets)]))
        )

    def _iter_renamed_parts(self) -> Iterator[tuple[str, Iterator[bytes]]]:
        """Yield the default path and the content of each part that calamine needs."""
        workbook_path = self._get_default_path("workbook")
        source_paths = {workbook_path: self.workbook_path} | self._find_shared_parts()  # by new path
        relationships = {}
        sheet_numbers: dict[str, int] = {}
        for relationship_id, sheet in self.relationships.items():
            if sheet.kind in _SHEET_KINDS:
                kind = sheet.kind if sheet.kind == "worksheet" else "chartsheet"  # only worksheets are read
                sheet_number = sheet_numbers.setdefault(sheet.path.lower(), len(sheet_numbers))
                target = f"{kind}s/sheet{sheet_number}.{self._extension}"
                relationships[relationship_id] = PartRelationship(kind, target, sheet.path)
                if sheet.path in self.archive:
                    source_paths[f"xl/{target}"] = sheet.path
        workbook = PartRelationship("officeDocument", workbook_path, workbook_path)
        yield "_rels/.rels", _serialize_relationships({"rId1": workbook})
        yield f"xl/_rels/workbook.{self._extension}.rels", _serialize_relationships(relationships)
        for new_path, source_path in source_paths.items():
            yield new_path, self.archive.iter_chunks(source_path)


def iter_xml_events(chunks: Iterable[bytes]) -> Iterator[tuple[str, XmlAttributes]]:
    """Parse XML incrementally, and yield each start tag with its attributes, and each text as a TEXT_EVENT."""
    events: list[tuple[str, XmlAttributes]] = []
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: events.append((tag, attributes))
    parser.CharacterDataHandler = lambda text: events.append((TEXT_EVENT, {TEXT_EVENT: text}))
    for chunk in chain(filter(None, chunks), [b""]):
        # expat raises LookupError or ValueError for an unsupported encoding.
        with translate_library_errors(expat.ExpatError, LookupError, ValueError):
            parser.Parse(chunk, not chunk)
        yield from events
        events.clear()


def build_zip(parts: Iterable[tuple[str, Iterable[bytes]]]) -> bytes:
    """Return a zip file of `parts`, each of which is a path and the chunks of its content."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, chunks in parts:
            with archive.open(path, "w") as stream:
                stream.writelines(chunks)
    return buffer.getvalue()


def strip_namespace(name: str) -> str:
    """Return an XML name without its namespace prefix."""
    return name.rpartition(":")[2]


def _has_matching_local_header(data: bytes, entry: zipfile.ZipInfo) -> bool:
    """Return whether the local header has the flags, method and timestamp of the central directory's `entry`."""
    year, month, day, hour, minute, second = entry.date_time
    dos_time = hour << 11 | minute << 5 | second // 2
    dos_date = (year - 1980) << 9 | month << 5 | day
    expected = struct.pack("<4H", entry.flag_bits, entry.compress_type, dos_time, dos_date)
    return data.startswith(expected, entry.header_offset + 6)


def _normalize_part_path(path: str) -> str:
    return path.replace("\\", "/").lstrip("/").lower()


def _serialize_relationships(relationships: dict[str, PartRelationship]) -> Iterator[bytes]:
    yield b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    for relationship_id, (kind, target, _) in relationships.items():
        attributes = f'Id="{escape(relationship_id)}" Type="{_RELATIONSHIP_TYPE_URI}/{kind}" Target="{target}"'
        yield f"<Relationship {attributes}/>".encode()
    yield b"</Relationships>"
