"""Fingerprints that tell whether a file is still the one that was read or written."""

import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import BinaryIO, Self

from engine.importing.document_detection import read_fingerprint

CHECKSUM_PREFIX = "CRC-32 "  # No document digest starts with this.
CHUNK_BYTES = 1 << 20


class FingerprintKind(Enum):
    """The method by which a fingerprint is computed."""

    DOCUMENT_DIGEST = auto()  # the zip digest of a workbook that is as Gridproof wrote it
    CHECKSUM = auto()  # the CRC-32 and size of any other file's content
    STAT = auto()  # the size and modification time


@dataclass(frozen=True)
class FileFingerprint:
    """The identity of a file's content. `text` is the stored form, and is empty if there is no fingerprint."""

    kind: FingerprintKind = FingerprintKind.CHECKSUM
    text: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse the stored form of a document digest or a checksum."""
        is_checksum = text.startswith(CHECKSUM_PREFIX)
        return cls(FingerprintKind.CHECKSUM if is_checksum else FingerprintKind.DOCUMENT_DIGEST, text)

    @classmethod
    def from_document(cls, file: str | BinaryIO) -> Self:
        """Read the digest of the workbook `file`. It is empty unless the workbook is as Gridproof wrote it."""
        return cls(FingerprintKind.DOCUMENT_DIGEST, read_fingerprint(file))

    @classmethod
    def from_chunks(cls, chunks: Iterable[bytes]) -> Self:
        """Compute the checksum of the concatenated `chunks`."""
        size = checksum = 0
        for chunk in chunks:
            size += len(chunk)
            checksum = zlib.crc32(chunk, checksum)
        return cls(FingerprintKind.CHECKSUM, f"{CHECKSUM_PREFIX}{checksum:08x} {size}")

    @classmethod
    def from_stat(cls, path: str) -> Self:
        """Read the size and modification time of `path`. The fingerprint is empty if that fails."""
        try:
            status = os.stat(path)
        except OSError:
            return cls(FingerprintKind.STAT)
        return cls(FingerprintKind.STAT, f"{status.st_size} {status.st_mtime_ns}")

    @property
    def is_document(self) -> bool:
        """Whether the file was a workbook exactly as Gridproof wrote it."""
        return self.kind is FingerprintKind.DOCUMENT_DIGEST and bool(self.text)

    def matches_file(self, path: str) -> bool:
        """Return whether `path` has this fingerprint. A checksum reads the whole file, so match it in a worker."""
        if self.kind is FingerprintKind.STAT:
            return self.from_stat(path) == self
        if not os.path.isfile(path):  # Opening a pipe would block indefinitely.
            return False
        if self.is_document:
            return self.from_document(path) == self
        try:
            with open(path, "rb") as stream:
                return self.from_chunks(iter(partial(stream.read, CHUNK_BYTES), b"")) == self
        except OSError:
            return False
