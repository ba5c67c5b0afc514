"""Generate the icon in each platform's format, and the Windows version resource."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

import resources
from engine.utils.version import VERSION


def write_icons(output_directory: Path) -> None:
    """Render the SVG icon to `gridproof.png`, `.ico` and `.icns` in `output_directory`."""
    output_directory.mkdir(parents=True, exist_ok=True)
    for extension, size in (("png", 256), ("ico", 256), ("icns", 512)):
        image = QImage(size, size, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            QSvgRenderer(str(resources.ICON_PATH)).render(painter)
        if not image.save(str(output_directory / f"gridproof.{extension}")):
            raise SystemExit(f"Qt could not write gridproof.{extension} in {output_directory}.")


def build_windows_version_info(executable_name: str, description: str) -> Any:
    """Return PyInstaller's `VSVersionInfo` for an executable. `executable_name` has no extension."""
    from PyInstaller.utils.win32 import versioninfo  # importable only on Windows

    version_numbers = (*map(int, re.findall(r"\d+", VERSION)[:3]), 0)
    version_strings = {
        "ProductName": "Gridproof",
        "FileDescription": description,
        "OriginalFilename": f"{executable_name}.exe",
        "FileVersion": VERSION,
        "ProductVersion": VERSION,
    }
    string_table = versioninfo.StringTable(
        "040904B0", [versioninfo.StringStruct(key, text) for key, text in version_strings.items()]
    )
    children = [
        versioninfo.StringFileInfo([string_table]),
        versioninfo.VarFileInfo([versioninfo.VarStruct("Translation", [0x409, 1200])]),
    ]
    return versioninfo.VSVersionInfo(
        versioninfo.FixedFileInfo(filevers=version_numbers, prodvers=version_numbers), children
    )
