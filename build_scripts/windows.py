"""Build the Windows installer from `installer.nsi`."""

import os
import shutil
import subprocess
from pathlib import Path, PureWindowsPath

INSTALLER_SCRIPT_PATH = Path(__file__).with_name("installer.nsi")


def write_file_manifest(bundle_directory: Path, manifest_path: Path) -> None:
    """Write the paths that an upgrade or the uninstaller removes, each directory after its contents."""
    relative_paths = (
        PureWindowsPath(path.relative_to(bundle_directory))
        for path in sorted(bundle_directory.rglob("*"), reverse=True)
    )
    manifest_path.write_text("".join(f"{path}\n" for path in relative_paths), "utf-16-le", newline="\r\n")


def build_installer(project_root: Path) -> None:
    """Write the file manifest and compile the installer, or print how to install NSIS if it is missing."""
    write_file_manifest(project_root / "dist" / "gridproof", project_root / "build" / "made" / "installed.txt")
    # NSIS does not put itself on the PATH.
    default_compiler = os.path.expandvars(r"%ProgramFiles(x86)%\NSIS\makensis.exe")
    if compiler := shutil.which("makensis") or shutil.which(default_compiler):
        subprocess.run([compiler, "-V2", "-WX", "-NOCD", INSTALLER_SCRIPT_PATH], check=True, cwd=project_root)
    else:
        print("No installer was made, because NSIS is not installed. Get it with: winget install NSIS.NSIS")
