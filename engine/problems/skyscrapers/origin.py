"""The origin of a generated puzzle: the size, difficulty and seed that generate it again.

The origin is one of the table's diagnostics, so it is autosaved and saved with the puzzle. A diagnostic survives
edits, so it identifies the puzzle by a checksum of its cells, and applies only while that checksum matches.
"""

import re
import zlib
from dataclasses import replace

from engine.importing.stored_diagnostics import LEGACY_NOTE_CODE
from engine.table.data import Diagnostic, TableData

ORIGIN_CODE = "puzzle-origin"
_LEGACY_ORIGIN_PATTERN = re.compile(
    r"Puzzle (?P<checksum>[0-9A-F]{8}) was made as (?P<size>\d) × \d, (?P<difficulty>\w+), "
    r"with seed (?P<seed>-?\d{1,100})\."
)


def add_origin_diagnostic(table: TableData, size: int, difficulty: str, seed: int) -> TableData:
    """Return the generated `table` with its origin as the first diagnostic, and with a source name that states it."""
    checksum = _compute_checksum(table)
    origin = Diagnostic(
        f"Puzzle {checksum} was made as {size} × {size}, {difficulty}, with seed {seed}.",
        code=ORIGIN_CODE,
        fields={"checksum": checksum, "size": size, "difficulty": difficulty, "seed": seed},
    )
    source_name = f"{difficulty}-{size}x{size}-seed-{seed}"
    return replace(table, diagnostics=(origin, *table.diagnostics), source_name=source_name)


def describe_origin(table: TableData) -> str:
    """Return a sentence that states the origin of `table`, or "" if the puzzle was imported or has been edited."""
    for diagnostic in table.diagnostics:
        if diagnostic.code != ORIGIN_CODE:
            continue
        match diagnostic.fields:
            case {"checksum": checksum, "size": size, "difficulty": difficulty, "seed": seed}:
                if checksum == _compute_checksum(table):
                    return f"Made as {size} × {size}, {difficulty}, with seed {seed}."
    return ""


def migrate_table(table: TableData, question_key: str) -> TableData:
    """Give the origin its code and fields in a table that an earlier release stored with only the sentence."""
    return replace(table, diagnostics=tuple(map(_migrate_origin_sentence, table.diagnostics)))


def _migrate_origin_sentence(diagnostic: Diagnostic) -> Diagnostic:
    # The sentence of a reopened document has a prefix, hence `search`.
    if diagnostic.code != LEGACY_NOTE_CODE or not (match := _LEGACY_ORIGIN_PATTERN.search(diagnostic.text)):
        return diagnostic
    fields = {
        **diagnostic.fields,
        "checksum": match["checksum"],
        "size": int(match["size"]),
        "difficulty": match["difficulty"],
        "seed": int(match["seed"]),
    }
    return replace(diagnostic, code=ORIGIN_CODE, fields=fields)


def _compute_checksum(table: TableData) -> str:
    return f"{zlib.crc32(','.join(table.cells.to_texts()).encode()):08X}"
