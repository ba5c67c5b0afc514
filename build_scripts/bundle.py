"""Build `dist/gridproof/` and the distributable packages for this platform, then smoke-test the result."""

import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from build_scripts import debian, icons, smoke, windows
from engine.utils.version import VERSION

ROOT = Path(__file__).resolve().parent.parent
DIST_DIRECTORY = ROOT / "dist"
GENERATED_DIRECTORY = ROOT / "build" / "made"  # icons, license notices and stripped binaries
BUNDLE_DIRECTORY = DIST_DIRECTORY / "gridproof"
MAX_LINUX_BUNDLE_BYTES = 210_000_000


def main() -> None:
    """Run PyInstaller, package and smoke-test its output, and print the paths in `dist/`."""
    shutil.rmtree(DIST_DIRECTORY, ignore_errors=True)
    icons.write_icons(GENERATED_DIRECTORY)
    spec_path = ROOT / "build_scripts" / "gridproof.spec"
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", spec_path], check=True, cwd=ROOT
    )
    system = platform.system()
    system_label = system.lower().replace("darwin", "macos")
    archive_stem = DIST_DIRECTORY / f"gridproof-{VERSION}-{system_label}-{platform.machine().lower()}"
    if system == "Darwin":
        # Unlike a plain zip, ditto preserves the symlinks inside the frameworks.
        subprocess.run(
            ["ditto", "-c", "-k", "--keepParent", DIST_DIRECTORY / "Gridproof.app", f"{archive_stem}.zip"], check=True
        )
        smoke.check_bundle(DIST_DIRECTORY / "Gridproof.app" / "Contents" / "MacOS")
    elif system == "Windows":
        shutil.make_archive(str(archive_stem), "zip", DIST_DIRECTORY, BUNDLE_DIRECTORY.name)
        windows.build_installer(ROOT)
        smoke.check_bundle(BUNDLE_DIRECTORY)
    else:
        _package_for_linux(Path(f"{archive_stem}.tar.gz"))
    for path in sorted(DIST_DIRECTORY.iterdir()):
        print(path.relative_to(ROOT))


def _package_for_linux(archive_path: Path) -> None:
    """Check the bundle's size, write `archive_path` and, if possible, a .deb, and smoke-test the extracted archive."""
    bundle_bytes = sum(path.lstat().st_size for path in BUNDLE_DIRECTORY.rglob("*"))
    glibc_version = debian.find_min_glibc_version(BUNDLE_DIRECTORY)
    print(f"Unpacked: {bundle_bytes / 1e6:.0f} MB. Needs glibc {glibc_version} or newer.")
    if bundle_bytes > MAX_LINUX_BUNDLE_BYTES:
        raise SystemExit(
            f"The bundle has {bundle_bytes:,} bytes, above MAX_LINUX_BUNDLE_BYTES={MAX_LINUX_BUNDLE_BYTES:,}."
        )
    with tarfile.open(archive_path, "w:gz", compresslevel=6) as tar_file:
        tar_file.add(BUNDLE_DIRECTORY, BUNDLE_DIRECTORY.name)
    if shutil.which("dpkg-deb"):
        debian.build_deb(BUNDLE_DIRECTORY, GENERATED_DIRECTORY / "gridproof.png")
    with tempfile.TemporaryDirectory(prefix="unpacked ") as extraction_directory:
        subprocess.run(["tar", "-xf", archive_path, "-C", extraction_directory], check=True)
        smoke.check_bundle(Path(extraction_directory, BUNDLE_DIRECTORY.name))


if __name__ == "__main__":
    main()
