"""Paths of the data files that ship with Gridproof."""

from pathlib import Path

RESOURCES_DIRECTORY = Path(__file__).parent
ICON_PATH = RESOURCES_DIRECTORY / "icon.svg"
ABOUT_DIRECTORY = RESOURCES_DIRECTORY / "about"  # the description of each problem, and the license summary
EXAMPLES_DIRECTORY = RESOURCES_DIRECTORY / "examples"
WORDS_DIRECTORY = RESOURCES_DIRECTORY / "words"  # the keywords that the importer recognizes
# The input validator, and each problem's statement, hints and hint solutions.
CONTESTS_DIRECTORY = RESOURCES_DIRECTORY / "contests"


def read_licenses() -> str:
    """Return the full third-party notices in a bundle, and the license summary otherwise.

    Outside a bundle, the full notices are in the dependencies' own directories.
    """
    bundled_path = RESOURCES_DIRECTORY / "THIRD-PARTY-LICENCES.txt"
    path = bundled_path if bundled_path.exists() else ABOUT_DIRECTORY / "licences.txt"
    return path.read_text("utf-8")


def get_manual_directory() -> Path:
    """Return the copy of `docs/` in a wheel or a bundle, or `docs/` itself in a source checkout."""
    packaged_directory = RESOURCES_DIRECTORY / "docs"
    return packaged_directory if packaged_directory.exists() else RESOURCES_DIRECTORY.parent / "docs"
