"""Turn a source file, an executable or a command line into a runnable `Program`, compiling it if necessary."""

import contextlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from engine.domain.contest import ResourceLimits
from engine.judge.checker import normalize_encoding
from engine.judge.java_classes import find_main_class
from engine.judge.process import ProcessResult, run_process
from engine.judge.verdicts import FailureKind
from engine.utils.errors import InputError, MessageFields
from engine.utils.files import create_temp_directory
from engine.utils.runtime import get_user_environment
from engine.utils.text import format_list, quote_text

COMPILE_LIMITS = ResourceLimits(120, 4096)

_PYTHON_COMMANDS = ("py", "python") if os.name == "nt" else ("python3", "python")
_PYTHON_SYNTAX_CHECK = (
    "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')"
)
# Only the tail of the compiler's output is retained, so javac must stop at the first error. Its messages must be in
# English for _JAVA_FILE_NAME_PATTERN to match.
_DEFAULT_JAVAC_FLAGS = ("-encoding", "UTF-8", "-nowarn", "-Xmaxerrs", "1", "-J-Duser.language=en")
_JAVA_FILE_NAME_PATTERN = re.compile(r"is public, should be declared in a file named ([\w$]+)\.java")
_GCC_FLAG_PATTERN = re.compile(r"-([ODUIfl]|std=|W(?!error$)|m\w|static|pthread|pedantic)")


class CompileError(InputError):
    """An error in the submitted source code, as opposed to a missing compiler or file.

    The message is `summary`, followed by `compiler_output`, which may be empty.
    """

    def __init__(self, summary: str, *, code: str, fields: MessageFields, compiler_output: str = "") -> None:
        super().__init__(summary + compiler_output, code=code, fields=fields)
        self.summary = summary
        self.compiler_output = compiler_output


class BuildConfig(NamedTuple):
    """The inputs for compiling one source file."""

    source_path: Path
    build_directory: Path
    limits: ResourceLimits  # for running the program; they determine its stack and heap sizes
    compiler_flags: Sequence[str]  # user-supplied; passed last, so that they override the defaults
    check_cancelled: Callable[[], None]


class Program(NamedTuple):
    """A command that is ready to run, with its resource limits."""

    command: Sequence[str]
    limits: ResourceLimits
    check_cancelled: Callable[[], None]
    build_config: BuildConfig | None = None  # set if built from source; the program then runs in the build directory

    def run_with_input(self, stdin: bytes | Path, time_limit_factor: float = 1) -> ProcessResult:
        """Run the program once on `stdin`, with its CPU time limit multiplied by `time_limit_factor`."""
        limits = self.limits._replace(cpu_seconds=self.limits.cpu_seconds * time_limit_factor)
        working_directory = str(self.build_config.build_directory) if self.build_config else None
        return run_process(self.command, stdin, limits, self.check_cancelled, working_directory)


@contextlib.contextmanager
def prepare_program(
    command: Sequence[str],
    limits: ResourceLimits,
    check_cancelled: Callable[[], None],
    compiler_flags: Sequence[str] = (),
) -> Iterator[Program]:
    """Yield a `Program` for `command`, and delete its build directory on exit.

    Args:
        command: A source file or an executable, followed by its arguments.
        check_cancelled: Called frequently during compilation and during every run. It may raise to cancel.

    Raises:
        CompileError: The source file does not compile.
        InputError: The program or its compiler is missing, or `command` or `limits` is invalid.
    """
    if not command:
        raise InputError("Choose a program, or type a command.", code="empty-command")
    validate_limits(limits)
    program_name, *arguments = command
    if not is_source_file(program_name):
        yield Program([_resolve_executable(program_name), *arguments], limits, check_cancelled)
        return
    source_path = Path(program_name).absolute()
    if not source_path.is_file():
        raise InputError(
            f"There is no file “{program_name}”.", code="source-file-not-found", fields={"path": program_name}
        )
    # Only a Python script may plausibly take a source file in another language as an argument.
    extra_sources = [
        path for path in find_extra_sources(command) if source_path.suffix != ".py" or path.endswith(".py")
    ]
    if extra_sources:
        file_names = [Path(path).name for path in (program_name, *extra_sources)]
        raise InputError(
            f"{format_list([quote_text(name) for name in file_names])} are several programs. Choose one.",
            code="multiple-source-files",
            fields={"file_names": file_names},
            cli_hint="To try them all, use `gridproof judge`.",
        )
    with create_temp_directory() as build_directory:
        config = BuildConfig(source_path, Path(build_directory), limits, compiler_flags, check_cancelled)
        arguments = [os.path.abspath(argument) if os.path.exists(argument) else argument for argument in arguments]
        build_program = BUILDERS_BY_SUFFIX[source_path.suffix.lower()]
        yield Program([*build_program(config), *arguments], limits, check_cancelled, config)


def validate_limits(limits: ResourceLimits) -> None:
    """Raise `InputError` unless both limits are strictly between 0 and one million."""
    if not (0 < limits.cpu_seconds < 1e6 and 0 < limits.memory_megabytes < 1e6):
        raise InputError(
            "The time limit and the memory limit must be above 0, and below a million.",
            code="resource-limit-out-of-range",
            fields={"cpu_seconds": str(limits.cpu_seconds), "memory_megabytes": limits.memory_megabytes},
        )


def split_command(text: str, is_windows: bool = os.name == "nt") -> list[str]:
    """Split a command line into arguments. The path of an existing file is one argument, even if it has spaces.

    No shell is involved: quotes only group an argument, and only `~` is expanded.
    """
    text = text.strip()
    if os.path.isfile(os.path.expanduser(text)):
        return [os.path.expanduser(text)]
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if is_windows:  # a backslash is the path separator, and an apostrophe is an ordinary character
        lexer.escape = ""
        lexer.quotes = '"'
    try:
        return [os.path.expanduser(argument) for argument in lexer]
    except ValueError:
        raise InputError(
            "The command opens a quotation mark that it never closes.",
            code="unclosed-quote-in-command",
            fields={"command": text},
        ) from None


def is_source_file(path: str) -> bool:
    """Return whether `path` has the suffix of a supported language."""
    return Path(path).suffix.lower() in BUILDERS_BY_SUFFIX


def find_extra_sources(command: Sequence[str]) -> list[str]:
    """Return the arguments of `command` that are existing source files, if `command[0]` is a source file too."""
    return [
        argument
        for argument in command[1:]
        if is_source_file(command[0]) and is_source_file(argument) and os.path.isfile(argument)
    ]


def find_executable(names: Sequence[str]) -> str | None:
    """Return the path of the first of `names` that is on the user's PATH, or None."""
    for name in names:
        if path := shutil.which(name, path=get_user_environment().get("PATH")):
            return path
    return None


def _require_executable(tool_description: str, names: Sequence[str]) -> str:
    if path := find_executable(names):
        return path
    verb = "is" if len(names) == 1 else "are"
    raise InputError(
        f"No {tool_description} is installed: {format_list(names)} {verb} not on the PATH.",
        code="toolchain-not-found",
        fields={"executables": list(names)},
    )


def _resolve_executable(name: str) -> str:
    """Return the absolute path of `name`, which is a command on the PATH or an executable file."""
    path = find_executable([name]) or (name if os.path.isfile(name) else None)
    if path is None:
        raise InputError(
            f"There is no program “{name}”, neither as a file nor on the PATH.",
            code="program-not-found",
            fields={"program": name},
        )
    if not os.access(path, os.X_OK):
        raise InputError(
            f"Cannot start {quote_text(name)}: it is neither a source file nor marked as executable.",
            code="program-not-executable",
            fields={"program": name},
        )
    return os.path.abspath(path)


def _run_compiler(command: Sequence[str], config: BuildConfig, source_copy: Path | None = None) -> None:
    """Run `command`, and raise `CompileError` if it fails.

    If `command` compiles `source_copy`, the error shows the original source path instead.
    """
    result = run_process(command, b"", COMPILE_LIMITS, config.check_cancelled)
    if not result.failure_kind:
        return
    if result.failure_kind is FailureKind.CRASH:
        output = result.stderr_tail
    else:
        output = f"The compiler went past its {result.failure_kind}."
    if source_copy:
        output = output.replace(str(source_copy), str(config.source_path))
    if re.search(r"bits/stdc\+\+\.h'?:? (file not found|No such file)", output):
        output += "\nbits/stdc++.h comes only with GCC, and a Mac's g++ is Clang. Include the standard headers."
    file_name = config.source_path.name
    raise CompileError(
        f"{file_name} does not compile.\n",
        code="compilation-failed",
        fields={"file_name": file_name},
        compiler_output=output,
    )


def _find_python(check_cancelled: Callable[[], None]) -> str:
    """Return the first working Python on the user's PATH, or else the running interpreter."""
    directories = get_user_environment().get("PATH", "").split(os.pathsep)
    candidates = (shutil.which(name, path=directory) for name in _PYTHON_COMMANDS for directory in directories)
    for path in filter(None, candidates):
        # In WindowsApps, python.exe may be a stub that only opens the Microsoft Store.
        if (
            "WindowsApps" not in Path(path).parts
            or run_process([path, "-c", "print(1)"], b"", COMPILE_LIMITS, check_cancelled).stdout[:1] == b"1"
        ):
            return path
    if getattr(sys, "frozen", False):  # sys.executable is then Gridproof itself
        raise InputError(
            f"Python is not installed: {format_list(_PYTHON_COMMANDS)} are not on the PATH.",
            code="python-not-found",
            fields={"executables": list(_PYTHON_COMMANDS)},
        )
    return sys.executable


def _build_python(config: BuildConfig) -> list[str]:
    """Check the syntax of a Python source file, and return the command that runs it."""
    interpreter = _find_python(config.check_cancelled)
    _run_compiler([interpreter, "-c", _PYTHON_SYNTAX_CHECK, str(config.source_path)], config)
    return [interpreter, "-B", str(config.source_path)]


def _build_native(
    language: str, compiler_names: Sequence[str], language_flags: Sequence[str], config: BuildConfig
) -> list[str]:
    """Compile a C or C++ source file, and return the command that runs it."""
    executable = config.build_directory / ("program.exe" if os.name == "nt" else "program")
    stack_bytes = config.limits.memory_megabytes << 20
    linker_flags = {
        "win32": [f"-Wl,--stack,{min(stack_bytes, 1 << 30)}"],
        "darwin": [f"-Wl,-stack_size,{min(stack_bytes, 1 << 29):#x}"],
    }
    default_flags = ["-O2", "-w", "-Wfatal-errors", "-DONLINE_JUDGE", *linker_flags.get(sys.platform, ())]
    compiler = _require_executable(f"{language} compiler", compiler_names)
    # All submissions share one set of flags, and Clang rejects a -std flag for the other language.
    user_flags = [
        flag for flag in config.compiler_flags if not flag.startswith("-std=") or ("++" in flag) == ("++" in language)
    ]
    _run_compiler(
        [compiler, *default_flags, str(config.source_path), "-o", str(executable), *language_flags, *user_flags], config
    )
    return [str(executable)]


def _build_java(config: BuildConfig) -> list[str]:
    """Compile a Java source file, and return the command that runs it.

    As on an online judge, the file need not be named after its public class. A copy is compiled, and compiled again
    under another name if javac demands one.
    """
    compiler = _require_executable("Java compiler", ["javac"])
    launcher = _require_executable("Java", ["java"])
    # javac rejects a byte order mark, and comments in a legacy encoding.
    source = normalize_encoding(config.source_path.read_bytes())
    # All submissions share one set of flags, which may be meant for GCC.
    user_flags = () if any(map(_GCC_FLAG_PATTERN.match, config.compiler_flags)) else config.compiler_flags

    def compile_copy(class_name: str) -> None:
        source_copy = config.build_directory / f"{class_name}.java"
        source_copy.write_bytes(source)
        command = [compiler, *_DEFAULT_JAVAC_FLAGS, "-d", str(config.build_directory), *user_flags, str(source_copy)]
        try:
            _run_compiler(command, config, source_copy)
        finally:
            source_copy.unlink()

    source_stem = config.source_path.stem
    try:
        compile_copy(source_stem if source_stem.isidentifier() and b"Main" not in source else "Main")
    except CompileError as error:
        name_match = _JAVA_FILE_NAME_PATTERN.search(error.compiler_output)
        if not name_match:
            raise
        compile_copy(name_match[1])
    main_class = find_main_class(config.build_directory, source_stem)
    if not main_class:
        raise CompileError(
            f"{config.source_path.name} has no class with a `public static void main(String[] args)`.",
            code="java-main-class-not-found",
            fields={"file_name": config.source_path.name},
        )
    megabytes = config.limits.memory_megabytes
    jvm_options = [f"-Xmx{megabytes}m", f"-Xss{min(megabytes, 1024)}m", "-XX:+UseSerialGC", "-DONLINE_JUDGE=true"]
    return [launcher, *jvm_options, "-cp", str(config.build_directory), main_class]


_build_c = partial(_build_native, "C", ("gcc", "clang", "cc"), ["-lm"])
_build_cpp = partial(_build_native, "C++", ("g++", "clang++", "c++"), ["-std=c++20"])
NATIVE_BUILDERS = {".c": _build_c, ".cpp": _build_cpp, ".cc": _build_cpp, ".cxx": _build_cpp}
# A builder compiles a source file and returns the command that runs it.
BUILDERS_BY_SUFFIX: dict[str, Callable[[BuildConfig], list[str]]] = {
    **NATIVE_BUILDERS,
    ".py": _build_python,
    ".java": _build_java,
}
