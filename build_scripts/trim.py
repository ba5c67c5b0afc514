"""Remove the modules, binaries and data files that a bundle does not need."""

import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path, PurePath

# An entry of PyInstaller's table of contents: (destination in the bundle, source path, type code).
type TocEntry = tuple[str, str, str]

UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Sql", "Xml", "Test", "UiTools", "DBus")),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "pyqtgraph.jupyter", "numpy.f2py", "numpy.testing"),
    *("tkinter", "unittest", "ssl", "_hashlib", "sqlite3", "readline"),
    *("setuptools", "pytest", "hypothesis", "mypy", "pandas"),  # installed beside Gridproof, and optional to others
]
_USED_PLUGIN_PATTERN = re.compile(
    r"platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\b|platformthemes/libqxdg|platforminputcontexts/lib(compose|ibus)"
    r"|wayland-(shell-integration/libxdg|decoration)|styles/|printsupport/|iconengines/|imageformats/(lib)?qsvg"
)
# Every desktop has these, and the system's own copies match its font configuration, its libxcb and its
# print server.
_SYSTEM_LIBRARY_PATTERN = re.compile(r"lib(fontconfig|freetype|Xau|Xdmcp|cups)\.so")
# Windows 10 provides ucrtbase and api-ms-win-*, and Gridproof does not use OpenGL.
_UNUSED_DLL_PATTERN = re.compile(r"(^|/)(ucrtbase|api-ms-win-[\w-]+|opengl32sw)\.dll$", re.IGNORECASE)


def read_needed_libraries(path: str | Path) -> list[str]:
    """Return the library names in the NEEDED entries of the ELF binary at `path`."""
    dump = subprocess.run(["objdump", "-p", path], capture_output=True, text=True, check=True).stdout
    return re.findall(r"NEEDED\s+(\S+)", dump)


def _strip_debug_symbols(entry: TocEntry, output_directory: Path) -> TocEntry:
    """Return an entry for a stripped copy if `entry` is one of Python's binaries; otherwise return `entry`.

    A Python built from source has 25 MB of debug data. Wheels are not stripped, because stripping breaks some.
    """
    destination, source, type_code = entry
    if "libpython" not in destination and "lib-dynload" not in destination:
        return entry
    stripped_path = output_directory / Path(destination).name
    subprocess.run(["strip", "--strip-debug", "-o", stripped_path, source], check=True)
    return destination, str(stripped_path), type_code


def _is_unused_binary(destination: str) -> bool:
    """Return whether `destination` is an unused Qt plugin, or a library that is unused or provided by the system."""
    if destination.startswith("PySide6/") and "/plugins/" in destination:
        return not _USED_PLUGIN_PATTERN.search(destination)
    return bool(_SYSTEM_LIBRARY_PATTERN.match(destination) or _UNUSED_DLL_PATTERN.search(destination))


def find_required_binaries(dependencies: dict[str, list[str]], unused: set[str], symlinks: list[TocEntry]) -> set[str]:
    """Return all binaries except the `unused` ones and the libraries that only those depend on.

    A library that no binary depends on is retained, since a package may load it by path. One library name may match
    several files.

    Args:
        dependencies: The NEEDED library names of each binary, keyed by its destination in the bundle.
    """
    destinations_by_name = defaultdict(set)
    for destination in dependencies:
        destinations_by_name[PurePath(destination).name].add(destination)
    for destination, target, _ in symlinks:
        destinations_by_name[PurePath(destination).name].add(_resolve_symlink(destination, target))

    def find_reachable(roots: set[str], excluded: set[str]) -> set[str]:
        visited = set()
        pending = list(roots)
        while pending:
            if (destination := pending.pop()) not in visited and destination not in excluded:
                visited.add(destination)
                # A symlink has no entry in `dependencies`; its own name maps to its target.
                library_names = dependencies.get(destination, [PurePath(destination).name])
                pending += [target for name in library_names for target in destinations_by_name[name]]
        return visited

    independent_binaries = dependencies.keys() - find_reachable(unused, set())
    return find_reachable(independent_binaries, unused) & dependencies.keys()


def _resolve_symlink(destination: str, target: str) -> str:
    return os.path.normpath(PurePath(destination).parent / target)


def filter_binaries(entries: list[TocEntry], data_entries: list[TocEntry], output_directory: Path) -> list[TocEntry]:
    """Return the required binaries among `entries`. On Linux, stripped copies are written to `output_directory`."""
    entries_by_destination = {entry[0]: entry for entry in entries}
    unused = {
        destination for destination in entries_by_destination if _is_unused_binary(PurePath(destination).as_posix())
    }
    if not sys.platform.startswith("linux"):
        return [entry for destination, entry in entries_by_destination.items() if destination not in unused]
    dependencies = {
        destination: read_needed_libraries(source) for destination, source, _ in entries_by_destination.values()
    }
    required = find_required_binaries(dependencies, unused, [entry for entry in data_entries if entry[2] == "SYMLINK"])
    return [
        _strip_debug_symbols(entry, output_directory)
        for destination, entry in entries_by_destination.items()
        if destination in required
    ]


def filter_data_files(entries: list[TocEntry], dropped_binaries: set[str]) -> list[TocEntry]:
    """Return `entries` without duplicates, Qt's translations and symlinks to `dropped_binaries`."""
    symlinks = {
        destination: _resolve_symlink(destination, target)
        for destination, target, type_code in entries
        if type_code == "SYMLINK"
    }

    def is_dropped(destination: str) -> bool:
        if destination in symlinks:
            return is_dropped(symlinks[destination])
        return destination in dropped_binaries or (
            PurePath(destination).parts[0] == "PySide6" and "translations" in PurePath(destination).parts
        )

    return [entry for entry in dict.fromkeys(entries) if not is_dropped(entry[0])]
