"""The command line's entry point: dispatches to a command, and turns errors and signals into exit statuses."""

import argparse
import contextlib
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from engine.cli import contest_commands, table_commands
from engine.cli.console import ExitStatus, print_stderr
from engine.utils.allocator import raise_mmap_threshold
from engine.utils.errors import InputError
from engine.utils.version import VERSION

_TERMINATION_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


class CliCommand(NamedTuple):
    """A subcommand of `gridproof`."""

    description: str
    run: Callable[[argparse.ArgumentParser, list[str]], ExitStatus]  # takes an empty parser, and the arguments


def _load_and_run_stress(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    from engine.cli import judge_commands  # deferred: imports psutil

    return judge_commands.run_stress_command(parser, argv)


def _load_and_run_judge(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    from engine.cli import judge_commands  # deferred: imports psutil

    return judge_commands.run_judge_command(parser, argv)


def _load_and_run_package(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    from engine.cli import judge_commands  # deferred: imports psutil

    return judge_commands.run_package_command(parser, argv)


COMMANDS = {
    "solve": CliCommand("answer a question about a table", table_commands.run_solve_command),
    "explain": CliCommand("show step by step how the answers are found", table_commands.run_explain_command),
    "generate": CliCommand("write a seeded contest input, or a new puzzle", table_commands.run_generate_command),
    "check": CliCommand("compare a program's output with the right one", contest_commands.run_check_command),
    "stress": CliCommand("find a tiny input on which a program is wrong", _load_and_run_stress),
    "hints": CliCommand("give a hint for a subtask, one rung at a time", contest_commands.run_hints_command),
    "judge": CliCommand("score programs on a fixed suite of tests", _load_and_run_judge),
    "package": CliCommand("write that suite as a Kattis problem package", _load_and_run_package),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv` (by default the process's arguments), and return its exit status."""
    raise_mmap_threshold()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():  # UTF-8, like the results
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with _handle_termination_signals():
            return int(_dispatch_command(list(sys.argv[1:] if argv is None else argv)))
    except InputError as error:
        print_stderr(f"error: {error}")
    except BrokenPipeError:  # the consumer, such as `head`, needs no more output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.SUCCESS
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except MemoryError:
        print_stderr("error: This computer has too little memory for the table.")
    except OSError as error:
        print_stderr(f"error: {error.strerror or error}.")
    except Exception as error:
        print_stderr(
            f"error: Gridproof itself failed ({type(error).__name__}: {error}). Please report this, with the input."
        )
    return ExitStatus.BAD_INPUT


@contextlib.contextmanager
def _handle_termination_signals() -> Iterator[None]:
    """Make termination signals raise KeyboardInterrupt, so that child processes and temporary files are cleaned up."""
    previous_handlers = {}
    for signal_number in _TERMINATION_SIGNALS:
        if signal.getsignal(signal_number) != signal.SIG_IGN:  # a signal that is ignored, as under nohup, stays so
            previous_handlers[signal_number] = signal.signal(signal_number, _raise_keyboard_interrupt)
    try:
        yield
    finally:
        for signal_number, handler in previous_handlers.items():
            signal.signal(signal_number, handler)


def _raise_keyboard_interrupt(*_: object) -> None:
    # Signals often come in pairs, and the second must not interrupt the cleanup after the first.
    if not isinstance(sys.exception(), KeyboardInterrupt):
        raise KeyboardInterrupt


def _build_top_level_parser() -> argparse.ArgumentParser:
    """Return the parser for arguments that do not start with a command: `--help`, `--version` or a usage error."""
    parser = argparse.ArgumentParser(prog="gridproof", description="Exact answers to questions about a table.")
    parser.add_argument("--version", action="version", version=f"gridproof {VERSION}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        subparsers.add_parser(name, help=command.description)
    return parser


def _dispatch_command(argv: list[str]) -> ExitStatus:
    name = argv[0] if argv and argv[0] in COMMANDS else _build_top_level_parser().parse_args(argv[:1]).command
    command = COMMANDS[name]
    parser = argparse.ArgumentParser(prog=f"gridproof {name}", description=command.description, allow_abbrev=False)
    return command.run(parser, argv[1:])
