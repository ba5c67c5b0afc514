"""The entry point of the `gridproof` console program."""

import contextlib
import ctypes
import os
import sys

from engine.utils.runtime import suspend_gc_for_imports

CONSOLE_ONLY_MESSAGE = """This is Gridproof's command line, which is used in a terminal: gridproof --help

To open the app, choose Gridproof in the Start menu, or double-click gridproof-gui in this folder.

Press Enter to close this window."""


def _is_launched_from_explorer(argv: list[str]) -> bool:
    """Return whether Windows created a console for this process alone, as after a double click or a dropped file."""
    if sys.platform == "win32" and (not argv or os.path.isabs(argv[0])) and os.isatty(0):
        return bool(ctypes.windll.kernel32.GetConsoleProcessList((ctypes.c_ulong * 2)(), 2) == 1)
    return False


def main() -> int:
    """Run the command line and return its exit status. If started from Explorer, only explain how to use it."""
    with suspend_gc_for_imports():
        from engine.cli import main as cli  # deferred: imports NumPy
        from engine.cli.console import ExitStatus

    if _is_launched_from_explorer(sys.argv[1:]):
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            input(CONSOLE_ONLY_MESSAGE)
        return ExitStatus.BAD_INPUT
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
