"""Puzzles with side labels in other languages, other frames, or among other tables."""

import pytest

from engine.importing import Source, import_table
from engine.problems import PROBLEMS

SIDES = ["4213", "1222", "3221", "2213"]  # north, south, west, east
GRID_ROWS = [".4213.", "3....2", "2....2", "2....1", "1....3", ".1222."]


def import_cell_texts(text):
    return import_table(PROBLEMS["skyscrapers"], Source(text)).require_table().cells.to_texts()


EXPECTED_TEXTS = [cell.strip(".") for cell in "".join(GRID_ROWS)]


@pytest.mark.parametrize("labels", ["GDLP", "HBGD", "OULR", ["oben", "unten", "links", "rechts"]])
@pytest.mark.parametrize("separator", [";", " ", ","])
def test_unknown_side_labels(labels, separator):
    lines = [separator.join([label, *clues]) for label, clues in zip(labels, SIDES, strict=True)]
    assert import_cell_texts("\n".join(["4", *lines])) == EXPECTED_TEXTS


def test_one_clue_per_line_with_label_below():
    labels = ["top", "bottom", "left", "right"]
    paragraphs = ["\n".join([*clues, label]) for label, clues in zip(labels, SIDES, strict=True)]
    assert import_cell_texts("\n\n".join(reversed(paragraphs))) == EXPECTED_TEXTS


@pytest.mark.parametrize("character", "+#")
def test_frame_of_other_character(character):
    border = "  " + character * 17
    body = [f"{row[0]} {character} . | . | . | . {character} {row[-1]}" for row in GRID_ROWS[1:-1]]
    north, south = ("    " + "   ".join(clues) for clues in SIDES[:2])
    assert import_cell_texts("\n".join([north, border, *body, border, south])) == EXPECTED_TEXTS


def test_clue_grid_among_markdown_tables():
    first, *others = ["|" + "|".join(row.replace(".", " ")) + "|" for row in GRID_ROWS]
    lines = ["# Rules", "", "| a | b |", "|---|---|", "| 1 | 2 |", "", "Example:", "", first, "|-" * 6 + "|", *others]
    assert import_cell_texts("\n".join(lines)) == EXPECTED_TEXTS
