"""Build a .deb of the bundle, with a menu entry, an icon and dependencies derived from its binaries."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import resources
from build_scripts.file_types import MIME_TYPES
from build_scripts.licences import find_debian_package
from build_scripts.trim import read_needed_libraries
from engine.utils.version import VERSION

SUMMARY = "Paste a table, get the exact answer, see why it holds"
DESKTOP_ENTRY = f"""[Desktop Entry]
Type=Application
Name=Gridproof
Comment={SUMMARY}
Exec=gridproof-gui %f
Icon=gridproof
Terminal=false
Categories=Education;Math;
MimeType={";".join(MIME_TYPES)};
StartupWMClass=Gridproof
"""
APPSTREAM_ID = "app.gridproof.Gridproof"
APPSTREAM_METADATA = f"""<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>{APPSTREAM_ID}</id>
  <name>Gridproof</name>
  <summary>{SUMMARY}</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>Gridproof ranks a gradebook and says how safely, reads a roll call, counts the visible trees in a grid of
    heights and solves Skyscrapers puzzles. It also judges programs for three contest problems. It works offline.</p>
  </description>
  <launchable type="desktop-id">gridproof.desktop</launchable>
  <provides>
    <binary>gridproof</binary>
    {"".join(f"<mediatype>{mime_type}</mediatype>" for mime_type in MIME_TYPES)}
  </provides>
  <content_rating type="oars-1.1"/>
</component>
"""


def find_elf_binaries(bundle_directory: Path) -> list[Path]:
    """Return the ELF files under `bundle_directory`, excluding symlinks."""
    files = (path for path in bundle_directory.rglob("*") if path.is_file() and not path.is_symlink())
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def find_min_glibc_version(bundle_directory: Path) -> str:
    """Return the minimum glibc version that the bundle runs on: the highest symbol version that any binary requires."""
    versions = {
        version
        for path in find_elf_binaries(bundle_directory)
        for version in re.findall(rb"\0GLIBC_(\d+)\.(\d+)", path.read_bytes())
    }
    return "{}.{}".format(*max((int(major), int(minor)) for major, minor in versions))


def find_package_dependencies(bundle_directory: Path) -> list[str]:
    """Return the entries of the Depends field. Exit if no installed package provides a required library."""
    binaries = find_elf_binaries(bundle_directory)
    needed_libraries = {name for path in binaries for name in read_needed_libraries(path)}
    external_libraries = needed_libraries - {path.name for path in binaries}
    ldconfig_output = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=True).stdout
    library_paths = dict(re.findall(r"(\S+) \(.*64.*\) => (\S+)", ldconfig_output))
    packages = {
        name: find_debian_package(library_paths[name]) if name in library_paths else None for name in external_libraries
    }
    if unresolved_libraries := [name for name, package in packages.items() if package is None]:
        raise SystemExit(f"No installed package provides {', '.join(unresolved_libraries)}, which the bundle needs.")
    other_packages = {package for package in packages.values() if package and package != "libc6"}
    # The last two are data, which no binary links to: keyboard layouts and the compose table.
    return [
        f"libc6 (>= {find_min_glibc_version(bundle_directory)})",
        *sorted(other_packages),
        "xkb-data",
        "libx11-data",
    ]


def build_deb(bundle_directory: Path, icon_path: Path) -> Path:
    """Build the .deb next to `bundle_directory` and return its path.

    The license notices are read from the directory of `icon_path`.
    """
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    package_path = bundle_directory.parent / f"gridproof_{VERSION}_{architecture}.deb"
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory, "root")
        shutil.copytree(bundle_directory, root / "opt/gridproof", symlinks=True)
        installed_kilobytes = sum(path.lstat().st_size for path in root.rglob("*")) // 1024
        control = (
            f"Package: gridproof\nVersion: {VERSION}\nArchitecture: {architecture}\nSection: education\n"
            f"Priority: optional\nMaintainer: The Gridproof project\nInstalled-Size: {installed_kilobytes}\n"
            f"Depends: {', '.join(find_package_dependencies(bundle_directory))}\n"
            "Description: exact answers, with reasons, for three questions about a table\n"
            " The best deputy for each chair of a council, the least weight that each subject\n"
            " of a gradebook needs, and the trees visible in a grid of heights.\n"
        )
        files = {
            "DEBIAN/control": control.encode(),
            "usr/share/applications/gridproof.desktop": DESKTOP_ENTRY.encode(),
            f"usr/share/metainfo/{APPSTREAM_ID}.metainfo.xml": APPSTREAM_METADATA.encode(),
            "usr/share/icons/hicolor/scalable/apps/gridproof.svg": resources.ICON_PATH.read_bytes(),
            "usr/share/icons/hicolor/256x256/apps/gridproof.png": icon_path.read_bytes(),
            "usr/share/doc/gridproof/copyright": (icon_path.parent / "THIRD-PARTY-LICENCES.txt").read_bytes(),
        }
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        (root / "usr/bin").mkdir()
        for program in ("gridproof", "gridproof-gui"):
            (root / "usr/bin" / program).symlink_to(f"/opt/gridproof/{program}")
        subprocess.run(["chmod", "-R", "go+rX,go-w", root], check=True)
        subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", root, package_path], check=True)
    return package_path
