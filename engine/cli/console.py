"""The command line's input and output: standard streams, output paths and exit statuses."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import IntEnum
from pathlib import Path

from engine.importing import Source
from engine.utils.errors import InputError
from engine.utils.files import write_atomically
from engine.utils.progress import ProgressCallback
from engine.utils.text import escape_surrogates

STANDARD_STREAM_PATH = "-"

type InputPaths = Mapping[str, Iterable[str | Path]]  # every path that a command reads, by what messages call it


class ExitStatus(IntEnum):
    """The exit statuses of `gridproof`."""

    SUCCESS = 0
    WRONG_ANSWER = 1
    BAD_INPUT = 2
    INTERRUPTED = 130


def print_stderr(text: str) -> None:
    """Print `text` to standard error, with lone surrogates escaped."""
    print(escape_surrogates(text), file=sys.stderr)


@contextmanager
def open_status_line(label: str = "") -> Iterator[ProgressCallback]:
    """Yield a progress callback that shows each status if standard error is a terminal. The line is cleared on exit.

    With a `label`, it shows that label and the percentage instead.
    """
    current_text = ""

    def show_status(text: str) -> None:
        nonlocal current_text
        with suppress(OSError):  # the terminal may have been closed
            if text != current_text and sys.stderr.isatty():
                print(f"\r{text:<79.79}\r", end="", file=sys.stderr, flush=True)
        current_text = text

    def show_progress(fraction: float, status: str = "") -> None:
        if text := f"{label}: {fraction:.0%}" if label else status:
            show_status(text)

    try:
        yield show_progress
    finally:
        show_status("")


def write_output(chunks: Iterable[bytes], path: str | None = None) -> None:
    """Write `chunks` atomically to the file `path`, or to standard output if `path` is empty or "-"."""
    if path and path != STANDARD_STREAM_PATH:
        write_atomically(path, chunks)
        return
    try:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    except OSError as error:
        if error.errno == errno.EINVAL and sys.platform == "win32":  # how Windows reports a closed pipe
            raise BrokenPipeError from error
        raise


def open_source(path: str) -> Source:
    """Read the file `path`, or standard input if `path` is "-"."""
    if path != STANDARD_STREAM_PATH:
        return Source.from_file(path)
    if sys.stdin.isatty():
        print_stderr("Type or paste the input, then press Ctrl+D (on Windows Ctrl+Z, Enter).")
    return Source.from_stream(sys.stdin.buffer)


def validate_output_path(output_path: str | None, input_paths: InputPaths, output_format: str = "") -> None:
    """Raise InputError if the output would overwrite one of `input_paths`, or write a workbook to a terminal."""
    if not output_path or output_path == STANDARD_STREAM_PATH:
        if output_format == "xlsx" and sys.stdout.isatty():
            raise InputError("A workbook is not text. Name a file with -o.", code="binary-output-to-terminal")
        return
    resolved_path = os.path.realpath(output_path)  # as `write_atomically` resolves it
    if not os.path.isfile(resolved_path):
        return  # writing to a new file, a device or a pipe destroys nothing
    output_stat = os.stat(resolved_path)
    for description, paths in input_paths.items():
        for path in paths:
            if _is_same_file(path, output_stat):
                name = "on standard input" if path == STANDARD_STREAM_PATH else f"“{path}”"
                raise InputError(
                    f"Saving as “{output_path}” would replace {description} {name}. Name another file with -o.",
                    code="output-replaces-input",
                    fields={"output": output_path, "input": str(path)},
                )


def _is_same_file(path: str | Path, other_stat: os.stat_result) -> bool:
    """Compare by device and inode, not by name, so that a link or another spelling of the path is detected."""
    try:
        path_stat = os.fstat(sys.stdin.fileno()) if path == STANDARD_STREAM_PATH else os.stat(path)
    except OSError, ValueError:
        return False
    return os.path.samestat(path_stat, other_stat)
