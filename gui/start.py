"""The GUI entry point: argument parsing, and reporting of failures that occur before a window exists."""

import argparse
from collections.abc import Sequence

from engine.utils.runtime import suspend_gc_for_imports
from engine.utils.version import VERSION
from gui.common import startup_error


def main(arguments: Sequence[str] | None = None) -> int:
    """Parse `arguments`, run the application and return its exit status."""
    parser = argparse.ArgumentParser(prog="gridproof-gui", description="Paste a table, get the exact answer.")
    parser.add_argument("file", nargs="?", help="a table to open")
    parser.add_argument("--version", action="version", version=f"gridproof {VERSION}")
    parser.add_argument("--self-test", metavar="FOLDER", help=argparse.SUPPRESS)  # private to the build
    args = parser.parse_args(arguments)
    try:
        with suspend_gc_for_imports():
            import engine.api  # noqa: F401 - before Qt, since PySide searches every module that is loaded after it
            from gui.app import run_application

        return run_application(args.file, args.self_test)
    except Exception as error:
        return startup_error.report_exception(error, args.self_test)
