"""Diagnose a failing program by running it again under different conditions.

`diagnose_file_io` detects a program that uses files instead of standard input and output. The source text only
supplies candidate file names. The program then runs once in an empty directory, and once in a directory where every
candidate holds the input. A `freopen` that is commented out or excluded by `#ifndef ONLINE_JUDGE` therefore causes no
false positive.

`locate_crash` finds the line at which a C or C++ program crashes, using the compiler's sanitizers.
"""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from engine.domain.contest import ResourceLimits
from engine.judge.compiler import NATIVE_BUILDERS, Program
from engine.judge.process import run_process
from engine.judge.verdicts import FailureKind
from engine.utils.errors import InputError
from engine.utils.files import create_temp_directory
from engine.utils.text import quote_text

MAX_CANDIDATE_NAMES = 600
MAX_READ_BYTES = 1 << 22  # per file
PROBE_TIMEOUT_SECONDS = 1.5  # the input is tiny, and a program whose input file is missing may loop forever

_DATA_SUFFIX_PATTERN = r"\.(?i:txt|inp?|dat)\b"
_DATA_FILE_PATTERN = re.compile(rf"(?<![\w.-])[\w.-]{{1,60}}{_DATA_SUFFIX_PATTERN}")
_QUOTED_NAME_PATTERN = re.compile(r"""["'](\w[\w .-]{0,60})(?=["'])""")
_DATA_PATH_PATTERN = re.compile(rf"[/\\]([\w .-]{{1,60}}{_DATA_SUFFIX_PATTERN})")

_SANITIZER_FLAGS = (
    "-g",
    "-O0",
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-D_GLIBCXX_SANITIZE_VECTOR",
)
_SANITIZER_ENVIRONMENT = {
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:handle_sigill=1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
_SANITIZER_LIMITS = ResourceLimits(10, 4096)
_MAX_REPORT_BYTES = 1 << 16  # large, because the cause is at the start of a long sanitizer report


class ObservedBehavior(NamedTuple):
    """The observable effects of one run.

    A run that exceeded a limit was killed at an arbitrary point, so its output is recorded as empty.
    """

    is_successful: bool
    stdout_tokens: list[bytes]
    tokens_by_file: dict[str, list[bytes]]  # for each file that the run created or modified

    def has_output(self, tokens: list[bytes]) -> bool:
        """Return whether the run wrote exactly `tokens` to standard output or to a file."""
        return tokens == self.stdout_tokens or tokens in self.tokens_by_file.values()


def diagnose_file_io(
    program: Program, problem_key: str, input_bytes: bytes, expected_output: bytes, stderr_tail: str
) -> str:
    """Return a likely cause naming the files that `program` uses instead of its standard streams, or "".

    Args:
        input_bytes: A small input on which the program has failed.
        stderr_tail: The error output of that failed run.
    """
    expected_tokens = expected_output.split()
    candidate_names = _collect_candidate_names(program, problem_key)
    without_files = _observe_run(program, input_bytes)
    with_files = _observe_run(program, input_bytes, candidate_names)

    def is_stdin_ignored() -> bool:
        return _observe_run(program, b"") == without_files

    input_file = ""
    if with_files != without_files:
        is_fixed_by_files = with_files.has_output(expected_tokens) and not without_files.has_output(expected_tokens)
        if is_fixed_by_files or is_stdin_ignored():
            input_file = _bisect_input_file_name(program, input_bytes, candidate_names, with_files)
    if not input_file:
        external_file = _find_external_file_name(program, stderr_tail)
        if external_file and is_stdin_ignored():
            input_file = external_file
    output_file = _find_output_file_name(with_files if input_file else without_files, expected_tokens)
    return _describe_file_io(input_file, output_file)


def _describe_file_io(input_file: str, output_file: str) -> str:
    clauses = []
    if input_file:
        clauses.append(f"reads the file {quote_text(input_file)} in place of standard input")
    if output_file:
        clauses.append(f"writes the file {quote_text(output_file)} in place of standard output")
    if not clauses:
        return ""
    return f"the program {', and '.join(clauses)}. A judge uses no files: remove the freopen, or whatever opens them."


def _observe_run(program: Program, input_bytes: bytes, file_names: Sequence[str] = ()) -> ObservedBehavior:
    """Run `program` in a new directory, with `input_bytes` on standard input and in each of `file_names`."""
    command = [os.path.abspath(argument) if os.path.isfile(argument) else argument for argument in program.command]
    limits = program.limits._replace(cpu_seconds=min(program.limits.cpu_seconds, PROBE_TIMEOUT_SECONDS))
    with create_temp_directory() as directory:
        for name in file_names:
            with contextlib.suppress(OSError):  # the name may be invalid on this file system
                Path(directory, name).write_bytes(input_bytes)
        result = run_process(command, input_bytes, limits, program.check_cancelled, directory)
        if result.failure_kind not in (None, FailureKind.CRASH):
            return ObservedBehavior(False, [], {})
        contents = {path.name: _read_file_prefix(path) for path in sorted(Path(directory).iterdir())}
    tokens_by_file = {name: content.split() for name, content in contents.items() if content and content != input_bytes}
    return ObservedBehavior(not result.failure_kind, result.stdout[:MAX_READ_BYTES].split(), tokens_by_file)


def _read_file_prefix(path: Path) -> bytes:
    """Return the first MAX_READ_BYTES of `path`, or b"" if it is not a readable file."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(MAX_READ_BYTES)
    return b""


def _collect_candidate_names(program: Program, problem_key: str) -> list[str]:
    """Return the file names that `program` might open, most likely first."""
    if program.build_config:
        content = _read_file_prefix(program.build_config.source_path)
    else:  # search the arguments first, since the executable may be only an interpreter
        content = b"\n".join(
            os.fsencode(argument) + b"\n" + _read_file_prefix(Path(argument)) for argument in reversed(program.command)
        )
    text = content.decode(errors="replace")
    suffixes = dict.fromkeys(re.findall(_DATA_SUFFIX_PATTERN, text))
    quoted_names = _QUOTED_NAME_PATTERN.findall(text)
    # A name may be concatenated at run time, as in `task + ".in"`, so any word may be its stem.
    stems = list(dict.fromkeys([*quoted_names, *re.findall(r"\w{1,60}", text)]))[:MAX_CANDIDATE_NAMES]
    concatenated_names = [stem + suffix for stem in stems for suffix in suffixes]
    default_names = ["input.txt", f"{problem_key}.in"]  # a compiler may split a short literal across instructions
    names = dict.fromkeys([*_DATA_FILE_PATTERN.findall(text), *default_names, *quoted_names, *concatenated_names])
    return list(names)[:MAX_CANDIDATE_NAMES]


def _bisect_input_file_name(
    program: Program, input_bytes: bytes, names: Sequence[str], expected_behavior: ObservedBehavior
) -> str:
    """Return the one file in `names` that suffices to reproduce `expected_behavior`, found by bisection.

    Return "" if there is none, as with a nondeterministic program.
    """
    while len(names) > 1:
        middle = len(names) // 2
        is_in_first_half = _observe_run(program, input_bytes, names[:middle]) == expected_behavior
        names = names[:middle] if is_in_first_half else names[middle:]
    return names[0] if _observe_run(program, input_bytes, names) == expected_behavior else ""


def _find_external_file_name(program: Program, stderr_tail: str) -> str:
    """Return the name of a data file that the error output or the compiled code mentions, or "".

    This covers a file outside the working directory, which `_observe_run` cannot supply.
    """
    if match := _DATA_FILE_PATTERN.search(stderr_tail):
        return match[0]
    if program.build_config:
        binaries = sorted(program.build_config.build_directory.rglob("*"))
    elif len(program.command) > 1:
        return ""  # the executable may be only an interpreter
    else:
        binaries = [Path(program.command[0])]
    for path in binaries:
        if match := _DATA_PATH_PATTERN.search(_read_file_prefix(path).decode(errors="replace")):
            return match[1]
    return ""


def _find_output_file_name(behavior: ObservedBehavior, expected_tokens: list[bytes]) -> str:
    """Return the first written file that matches `expected_tokens` better than standard output does, or "".

    The comparison excludes log files.
    """

    def compute_similarity(tokens: list[bytes]) -> tuple[bool, bool]:
        return tokens == expected_tokens, len(tokens) == len(expected_tokens)

    for name, tokens in behavior.tokens_by_file.items():
        if compute_similarity(tokens) > compute_similarity(behavior.stdout_tokens):
            return name
    return ""


def locate_crash(program: Program, input_bytes: bytes) -> str:
    """Rebuild `program` with sanitizers, run it on `input_bytes`, and describe the source line at which it stops.

    Return "" if the program is not C or C++ source, the sanitizers are unavailable, or they report nothing.
    """
    config = program.build_config
    if config is None or config.source_path.suffix.lower() not in NATIVE_BUILDERS:
        return ""
    source_path = config.source_path
    with create_temp_directory() as directory:
        sanitizer_config = config._replace(
            build_directory=Path(directory), compiler_flags=[*config.compiler_flags, *_SANITIZER_FLAGS]
        )
        try:
            command = [*NATIVE_BUILDERS[source_path.suffix.lower()](sanitizer_config), *program.command[1:]]
        except InputError:
            return ""
        report = run_process(
            command,
            input_bytes,
            _SANITIZER_LIMITS,
            program.check_cancelled,
            working_directory=directory,
            max_stderr_bytes=_MAX_REPORT_BYTES,
            extra_environment=_SANITIZER_ENVIRONMENT,
        ).stderr_tail
    cause_match = re.search(r"runtime error: (.*)|AddressSanitizer: ([\w-]+)", report)
    line_match = re.search(rf"{re.escape(source_path.name)}:(\d+)", report)
    if not (cause_match and line_match):
        return ""
    cause = cause_match[1] or cause_match[2]
    line_number = int(line_match[1])
    source_lines = source_path.read_text(errors="replace").split("\n")
    source_line = source_lines[line_number - 1].strip() if line_number <= len(source_lines) else ""
    return f"The sanitizers stop at line {line_number} of {source_path.name} ({cause}):\n    {source_line[:200]}"
