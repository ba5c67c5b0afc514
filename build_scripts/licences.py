"""Generate the third-party license notices from the files that go into a bundle.

Wheels and Python include their own license files, and a Debian package has a copyright file. `libraries.toml` covers
the rest. Nothing is downloaded beyond the pinned packages.
"""

import functools
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from importlib import machinery, metadata
from pathlib import Path, PurePath
from typing import NamedTuple

import resources
from build_scripts.trim import TocEntry

LIBRARIES_PATH = Path(__file__).with_name("libraries.toml")
DEBIAN_LICENSES_DIRECTORY = Path("/usr/share/common-licenses")
_LICENSE_FILE_PATTERN = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


class LicenseNotice(NamedTuple):
    """One section of the notices file."""

    title: str
    text: str
    license_ids: tuple[str, ...] = ()  # the SPDX identifiers of the licenses that `text` refers to


def write_notices(path: Path, binaries: Iterable[TocEntry], modules: Iterable[TocEntry]) -> Path:
    """Write the notices for `binaries` and `modules` to `path`, and return `path`."""
    notices = collect_notices(binaries, modules)
    try:
        texts = load_license_texts()
    except metadata.PackageNotFoundError:
        texts = load_fallback_license_texts(notices, DEBIAN_LICENSES_DIRECTORY)
    path.write_text(format_notices(notices, texts), "utf-8")
    return path


def collect_notices(binaries: Iterable[TocEntry], modules: Iterable[TocEntry]) -> list[LicenseNotice]:
    """Return the notices for `binaries` and `modules`, sorted by title. Exit if a binary has no notice."""
    notices = {_get_python_notice(), _get_wheel_notice("pyinstaller")}  # its bootloader starts the executables
    for _, source, _ in modules:
        if source and (wheel_name := _find_owning_wheel(source)):
            notices.add(_get_wheel_notice(wheel_name))
    unlicensed_binaries = set()
    for destination, source, _ in binaries:
        origin_notices = _find_origin_notices(source)
        listed_notices = _find_listed_notices(PurePath(destination).as_posix())
        notices.update(origin_notices, listed_notices)
        if not (origin_notices or listed_notices):
            unlicensed_binaries.add(f"  {destination}, from {source}")
    if unlicensed_binaries:
        lines = "\n".join(sorted(unlicensed_binaries))
        raise SystemExit(f"These have no licence notice. Add each to {LIBRARIES_PATH.name}, or leave it out:\n{lines}")
    return sorted(notices, key=lambda notice: notice.title.casefold())


def format_notices(notices: list[LicenseNotice], texts: Mapping[str, str]) -> str:
    """Return the notices file: an introduction, `notices`, and each license that they refer to, once.

    `texts` maps SPDX identifiers to license texts. Exit if it lacks a referenced license.
    """
    referenced_ids = sorted({name for notice in notices for name in notice.license_ids})
    if missing_ids := [name for name in referenced_ids if name not in texts]:
        raise SystemExit(f"There is no text of the licence {', '.join(missing_ids)}.")
    sections = [*notices, *(LicenseNotice(f"Licence: {name}", texts[name]) for name in referenced_ids)]
    separator = "=" * 72
    introduction = (resources.ABOUT_DIRECTORY / "licences.txt").read_text("utf-8")
    return "\n".join(
        [introduction, *(f"{separator}\n{title}\n{separator}\n\n{text.strip()}\n" for title, text, _ in sections)]
    )


def load_license_texts() -> dict[str, str]:
    """Return license texts by SPDX identifier, from ScanCode's database. Qt's wheels do not include their license."""
    directory = metadata.distribution("licensedcode-data").locate_file("licensedcode/data/licenses")
    texts = {}
    for path in Path(str(directory)).glob("*.LICENSE"):
        front_matter, _, text = _read_text(path).partition("\n---\n")
        if name := re.search(r"^spdx_license_key: (\S+)", front_matter, re.MULTILINE):
            texts[name[1]] = text
    return texts


def load_fallback_license_texts(notices: list[LicenseNotice], directory: Path) -> dict[str, str]:
    """Return the license texts that Debian has in `directory`, with a placeholder and a warning for missing ones.

    This is for builds without the `bundle` extra, which `dev.py bundle` installs.
    """
    names = sorted({name for notice in notices for name in notice.license_ids})
    paths = {name: directory / name.removesuffix(".0-only") for name in names}
    if missing_ids := [name for name, path in paths.items() if not path.is_file()]:
        print(
            f"WARNING: licensedcode-data is not installed, so the notices lack the texts of {', '.join(missing_ids)}. "
            "Use this build for trials, and hand on only one that `dev.py bundle` made.",
            file=sys.stderr,
        )
    return {
        name: "This trial build lacks the text." if name in missing_ids else _read_text(paths[name]) for name in names
    }


def _read_text(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


def _parse_license_ids(expression: str) -> tuple[str, ...]:
    """Return the license identifiers in the SPDX `expression`."""
    return tuple(word for word in re.findall(r"[\w.+-]+", expression) if word not in ("AND", "OR", "WITH"))


@functools.cache
def _load_library_notices() -> list[tuple[str, list[LicenseNotice]]]:
    """Return (destination pattern, notices) for each library in `libraries.toml`."""

    def create_notice(name: str, expression: str, copyright_holders: str) -> LicenseNotice:
        return LicenseNotice(
            name,
            f"Copyright (c) {copyright_holders}\nLicence: {expression}, given below.",
            _parse_license_ids(expression),
        )

    libraries = tomllib.loads(_read_text(LIBRARIES_PATH))["library"]
    return [(library["files"], [create_notice(*part) for part in library["parts"]]) for library in libraries]


def _find_listed_notices(destination: str) -> list[LicenseNotice]:
    """Return the notices in `libraries.toml` that apply to the binary at `destination` in the bundle."""
    return [
        notice
        for pattern, notices in _load_library_notices()
        if re.search(pattern, destination, re.IGNORECASE)
        for notice in notices
    ]


def _find_origin_notices(source: str) -> list[LicenseNotice]:
    """Return the notices of the wheel, Python or Debian package that provides `source`, if they cover that binary."""
    path = Path(source)
    # On Unix, a plain ".so" suffix does not distinguish an extension module from other libraries.
    is_extension_module = path.name.endswith(
        tuple(suffix for suffix in machinery.EXTENSION_SUFFIXES if suffix != ".so")
    )
    if name := _find_owning_wheel(source):
        library_stem = re.split(r"[-.0-9]", path.name)[0]
        is_mentioned = re.search(rf"Files: .*\b{re.escape(library_stem)}\*", _get_wheel_notice(name).text)
        return [_get_wheel_notice(name)] if is_extension_module or is_mentioned else []
    if is_extension_module and path.parent.name in ("lib-dynload", "DLLs"):
        return [_get_python_notice()]
    return _read_debian_notices(package) if (package := find_debian_package(source)) else []


@functools.cache
def _get_python_notice() -> LicenseNotice:
    directories = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    for directory in directories:
        if (path := directory / "LICENSE.txt").exists():
            return LicenseNotice(f"Python {sys.version.split()[0]}", _read_text(path))
    raise SystemExit(
        f"The bundle needs Python's LICENSE.txt, which is in neither {directories[0]} nor {directories[1]}."
    )


@functools.cache
def _index_wheel_files() -> dict[Path, str]:
    """Map each installed file to the name of its distribution."""
    files: dict[Path, str] = {}
    for package in metadata.distributions():
        name = package.name
        directory = Path(str(package.locate_file(""))).resolve()
        files |= {directory / file: name for file in package.files or []}
    return files


def _find_owning_wheel(source: str) -> str | None:
    return _index_wheel_files().get(Path(source).resolve())


@functools.cache
def _get_wheel_notice(name: str) -> LicenseNotice:
    """Build the notice of the distribution `name` from its metadata, license files and bills of materials."""
    package = metadata.distribution(name)
    files = [file for file in package.files or [] if file.parts[0].endswith(".dist-info")]
    texts = [_read_text(Path(file.locate())) for file in files if _LICENSE_FILE_PATTERN.search(str(file))]
    sbom_paths = [Path(file.locate()) for file in files if file.name.endswith(".cyclonedx.json")]
    parts = sorted({part for sbom_path in sbom_paths for part in _iter_sbom_components(sbom_path)})
    if parts:
        texts.append("\n".join(["Contains:", *("; ".join(filter(None, part)) for part in parts)]))
    declared_licenses = package.metadata.get_all("License-Expression") or package.metadata.get_all("License") or []
    if not (declared_licenses or texts):
        raise SystemExit(f"The package {name} states no licence.")
    license_ids = tuple(license_id for _, expression, _ in parts for license_id in _parse_license_ids(expression))
    return LicenseNotice(f"{name} {package.version}", "\n\n".join([*declared_licenses[:1], *texts]), license_ids)


def _iter_sbom_components(sbom_path: Path) -> Iterator[tuple[str, str, str]]:
    """Yield (name, license expression, authors) for each component in a wheel's CycloneDX bill of materials."""
    for part in json.loads(_read_text(sbom_path)).get("components", []):
        expressions = [
            entry.get("expression") or entry.get("license", {}).get("id") for entry in part.get("licenses", [])
        ]
        yield part["name"], " AND ".join(filter(None, expressions)), part.get("copyright") or part.get("author") or ""


def find_debian_package(path: str) -> str | None:
    """Return the name of the installed Debian package that owns `path`, or None."""
    if not shutil.which("dpkg"):
        return None
    resolved_path = str(Path(path).resolve())
    for candidate in (resolved_path, resolved_path.removeprefix("/usr")):
        process = subprocess.run(["dpkg", "-S", candidate], capture_output=True, text=True)
        if process.returncode == 0:
            return process.stdout.splitlines()[-1].split(":")[0]
    return None


def _read_debian_notices(package: str) -> list[LicenseNotice]:
    """Return the copyright file of `package` and the common licenses that it refers to, which Debian stores separately.

    These are needed because on Linux PyInstaller copies libraries from the build machine.
    """
    path = Path("/usr/share/doc", package, "copyright")
    if not path.exists():
        return []
    text = _read_text(path)
    common_paths = map(Path, re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text))
    return [
        LicenseNotice(package, text),
        *(
            LicenseNotice(common_path.as_posix(), _read_text(common_path))
            for common_path in common_paths
            if common_path.is_file()
        ),
    ]
