#!/usr/bin/env python3
"""Set up `.venv` with the pinned dependencies, then run, test, benchmark or bundle Gridproof."""

from __future__ import annotations

import argparse
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

# Older Pythons must reach the version check in `main`, so this file uses only Python 3.7's syntax.
ROOT = Path(__file__).resolve().parent.parent
VENV_DIRECTORY = ROOT / ".venv"
SCRIPTS_DIRECTORY = VENV_DIRECTORY / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS_DIRECTORY / ("python.exe" if os.name == "nt" else "python")
CONSTRAINTS_PATH = ROOT / "build_scripts" / "constraints.txt"

# The subprocesses that each command runs, in order. Extra arguments are appended to the last one.
COMMAND_STEPS: dict[str, list[list[str | Path]]] = {
    "run": [[PYTHON, "-m", "gui"]],
    "test": [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        # Each platform has a cache of its own, since mypy discards one that was made for another.
        [PYTHON, "-m", "mypy", "--platform", "linux", "--cache-dir", ".mypy_cache/linux"],
        [PYTHON, "-m", "mypy", "--platform", "win32", "--cache-dir", ".mypy_cache/win32"],
        [PYTHON, "-m", "mypy", "--platform", "darwin", "--cache-dir", ".mypy_cache/darwin"],
        [SCRIPTS_DIRECTORY / "lint-imports", "--no-logo"],
        [PYTHON, "-m", "pytest", "--numprocesses", "logical", "--dist", "worksteal"],
    ],
    "bench": [
        [PYTHON, "-m", "pip", "install", "--quiet", "-c", CONSTRAINTS_PATH, "-e", ".[bench]"],
        [PYTHON, "-m", "tests.benchmarks"],
    ],
    "bundle": [
        [PYTHON, "-m", "pip", "install", "--quiet", "-c", CONSTRAINTS_PATH, "-e", ".[bundle]"],
        [PYTHON, "-m", "build_scripts.bundle"],
    ],
    "screenshot": [[PYTHON, "-m", "build_scripts.screenshot"]],
}
# The programs that a command needs on Linux, with their Debian packages.
REQUIRED_PROGRAMS = {
    "bundle": {"objdump": "binutils"},
    "bench": {"g++": "g++", "objdump": "binutils", "Xvfb": "xvfb", "xclip": "xclip", "xdotool": "xdotool"},
}


def set_up_environment(command: str) -> None:
    """Install the system packages and the virtual environment that `command` needs.

    A stamp file records the interpreter and a digest of the requirements, so an up-to-date environment is reused.
    """
    sys.path.insert(0, str(ROOT))
    from build_scripts import system_libraries

    if command == "bundle":
        system_libraries.ensure_shared_python()
    system_libraries.ensure_libraries()
    system_libraries.ensure_programs(REQUIRED_PROGRAMS.get(command, {}))
    needs_dev_tools = command != "run"
    interpreter = f"{Path(sys.base_prefix).resolve()} {sys.version}\n"
    digest = hashlib.sha256(
        CONSTRAINTS_PATH.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    expected_stamp = interpreter + digest
    stamp_path = VENV_DIRECTORY / "installed.txt"
    installed_stamp = stamp_path.read_text() if stamp_path.exists() and PYTHON.exists() else ""
    if installed_stamp == f"{expected_stamp} tools" or (installed_stamp == expected_stamp and not needs_dev_tools):
        return
    if not installed_stamp.startswith(interpreter):
        if importlib.util.find_spec("ensurepip") is None and shutil.which("apt-get"):
            package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"  # Debian packages it separately
            system_libraries.run_as_root(system_libraries.build_apt_commands([package]), "Python's venv module")
        subprocess.run([sys.executable, "-m", "venv", "--clear", str(VENV_DIRECTORY)], check=True)
    print("Installing Gridproof's dependencies into .venv", flush=True)
    requirement = ".[dev]" if needs_dev_tools else "."
    subprocess.run(
        [PYTHON, "-m", "pip", "install", "--quiet", "-c", CONSTRAINTS_PATH, "-e", requirement], check=True, cwd=ROOT
    )
    subprocess.run([PYTHON, "-m", "compileall", "-q", "engine", "gui"], check=True, cwd=ROOT)
    stamp_path.write_text(f"{expected_stamp} tools" if needs_dev_tools else expected_stamp)


def main() -> int:
    """Run the steps of the requested command, and return the first nonzero exit status, or 0."""
    if sys.version_info < (3, 14):  # noqa: UP036 - this script must report the requirement on older Pythons
        sys.exit("Gridproof needs Python 3.14 or newer.")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=list(COMMAND_STEPS))
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="a file to open, or arguments for pytest")
    args = parser.parse_args()
    try:
        set_up_environment(args.command)
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed in: {' '.join(map(str, error.cmd))}")
    steps = COMMAND_STEPS[args.command]
    for step in steps:
        command = [*step, *(args.arguments if step is steps[-1] else [])]
        status = subprocess.run(command, cwd=None if args.command == "run" else ROOT).returncode
        if status != 0:
            return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
