"""Detect and install the system libraries and programs that Qt and the build need on Linux."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

# Maps a library to (Debian or Ubuntu package, Arch package). Fedora and openSUSE install by the library's name.
PACKAGES_BY_LIBRARY = {
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libfreetype.so.6": ("libfreetype6", "freetype2"),
    "libcups.so.2": ("libcups2", "libcups"),
    "libzstd.so.1": ("libzstd1", "zstd"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libX11.so.6": ("libx11-6", "libx11"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-shm.so.0": ("libxcb-shm0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libwayland-client.so.0": ("libwayland-client0", "wayland"),
    "libwayland-cursor.so.0": ("libwayland-cursor0", "wayland"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
}


def find_missing_libraries() -> list[str]:
    """Return the libraries in PACKAGES_BY_LIBRARY that cannot be loaded. Outside Linux, return an empty list."""
    if not sys.platform.startswith("linux"):
        return []
    missing = []
    for name in PACKAGES_BY_LIBRARY:
        try:
            ctypes.CDLL(name)
        except OSError:
            missing.append(name)
    return missing


def build_install_commands(missing: list[str], package_manager: str) -> list[list[str]]:
    """Return the commands that install the `missing` libraries with `package_manager`."""
    if package_manager == "apt-get":
        return build_apt_commands(sorted({PACKAGES_BY_LIBRARY[name][0] for name in missing}))
    if package_manager == "pacman":
        return [
            ["pacman", "-S", "--needed", "--noconfirm", *sorted({PACKAGES_BY_LIBRARY[name][1] for name in missing})]
        ]
    return [[package_manager, "install", "-y", *(f"{name}()(64bit)" for name in missing)]]


def build_apt_commands(packages: list[str]) -> list[list[str]]:
    """Return the commands that update apt's index and install `packages`."""
    return [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", *packages]]


def run_as_root(commands: list[list[str]], description: str) -> None:
    """Run `commands` as root if that needs no password; otherwise exit with the command line for the user to run.

    `description` names what the commands install.
    """
    prefix: list[str] | None = None
    if getattr(os, "geteuid", lambda: 1)() == 0:
        prefix = []
    elif shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0:
        prefix = ["sudo", "-n"]
    if prefix is None:
        command_line = " && ".join(shlex.join(["sudo", *command]) for command in commands)
        sys.exit(f"This computer lacks {description}. Run this, then try again:\n\n    {command_line}\n")
    print(f"Installing {description}", flush=True)
    for command in commands:
        subprocess.run([*prefix, *command], check=True, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})


def ensure_libraries() -> None:
    """Install the libraries that Qt needs and the system lacks, or exit with instructions."""
    if missing := find_missing_libraries():
        package_manager = next(filter(shutil.which, ("apt-get", "dnf", "zypper", "pacman")), None)
        if package_manager is None:
            sys.exit(f"Qt needs these libraries. Install them, then try again: {', '.join(missing)}")
        run_as_root(build_install_commands(missing, package_manager), "system libraries that Qt needs")


def has_shared_python() -> bool:
    """Return whether the running Python has a shared library.

    The file is searched for, because conda's builds report `Py_ENABLE_SHARED` wrongly in both directions.
    """
    if sys.platform == "win32" or sysconfig.get_config_var("PYTHONFRAMEWORK"):
        return True
    directories = [Path(sys.base_prefix, "lib"), Path(sysconfig.get_config_var("LIBDIR"))]
    name = f"libpython{sysconfig.get_config_var('LDVERSION')}"
    return any(
        (directory / f"{name}{suffix}").exists() for directory in directories for suffix in (".so.1.0", ".dylib")
    )


def ensure_shared_python() -> None:
    """Exit with the remedy unless Python has the shared library that a bundle embeds. Debian packages it separately."""
    if has_shared_python():
        return
    version = sysconfig.get_python_version()
    if sys.base_prefix == "/usr" and shutil.which("apt-get"):
        run_as_root(build_apt_commands([f"libpython{version}"]), "Python's shared library")
        return
    bundle_version = (Path(__file__).parent.parent / ".python-version").read_text().strip()
    sys.exit(
        f"Cannot build a bundle: Python {version} in {sys.base_prefix} has no shared library (libpython{version}).\n"
        "Use a Python that has one, such as python.org's or one configured with --enable-shared. For example:\n\n"
        f"    python{bundle_version} build_scripts/dev.py bundle\n"
    )


def ensure_programs(packages: dict[str, str]) -> None:
    """On Linux, install missing programs or exit with instructions. `packages` maps programs to Debian packages."""
    missing = [program for program in packages if sys.platform.startswith("linux") and not shutil.which(program)]
    if missing and not shutil.which("apt-get"):
        sys.exit(f"Install these programs, then try again: {', '.join(missing)}")
    if missing:
        run_as_root(build_apt_commands([packages[program] for program in missing]), ", ".join(missing))
