"""The commands `judge`, `stress` and `package`. They need psutil, so this module is imported on demand.

An input in *judge form* starts with a count of cases, and may hold several tables.
"""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from engine.cli.console import (
    ExitStatus,
    InputPaths,
    open_status_line,
    print_stderr,
    validate_output_path,
    write_output,
)
from engine.cli.contest_commands import print_next_hint
from engine.domain.contest import ResourceLimits
from engine.export import infer_file_format
from engine.judge import stress
from engine.judge.compiler import BUILDERS_BY_SUFFIX, find_executable, find_extra_sources, split_command
from engine.judge.feedback import create_output_directory, save_feedback
from engine.judge.grading import GradingConfig, collect_submissions, grade_submissions
from engine.judge.kattis import export_package
from engine.judge.scoreboard import SCORE_EXPORTERS, export_scores
from engine.judge.suite import find_custom_test_files
from engine.problems import get_contest_problems
from engine.utils.errors import InputError
from engine.utils.text import escape_surrogates, format_list

NO_SANDBOX_WARNING = "Programs run with your rights, unconfined."
_CODE_SUFFIXES = (*BUILDERS_BY_SUFFIX, ".h", ".hh", ".hpp", ".class", ".jar")
_PATH_IN_ARGUMENT_PATTERN = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s"'=<>|;&()@,]+)""")


def run_judge_command(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    """Run `gridproof judge`: score programs on the test suite, and write the scoreboard and optional feedback."""
    _add_judge_arguments(parser)
    args = parser.parse_intermixed_args(argv)
    problem = get_contest_problems()[args.problem]
    submissions = collect_submissions(args.programs)
    output_format = args.format or infer_file_format(args.output or "", "text")
    if output_format not in SCORE_EXPORTERS:
        raise InputError(
            f"Scores cannot be saved as {output_format.upper()}. Use --format html, and print that page.",
            code="unsupported-score-format",
            fields={"format": output_format},
        )
    output_directory = Path(args.output or "").parent
    if not output_directory.is_dir():
        raise InputError(
            f"There is no folder “{output_directory}” to save in.",
            code="output-directory-missing",
            fields={"path": str(output_directory)},
        )
    test_files = find_custom_test_files(args.tests) if args.tests else {}
    input_paths = {
        "the program": [submission.path for submission in submissions],
        "the test": [args.tests / path for pair in test_files.items() for path in pair if path],
        **_find_indirect_inputs(args.flags, args.output),
    }
    validate_output_path(args.output, input_paths, output_format)
    if args.feedback:
        create_output_directory(args.feedback)  # so that a bad path fails before the grading
    default_limits = problem.judging.limits
    limits = ResourceLimits(
        default_limits.cpu_seconds if args.time_limit is None else args.time_limit,
        default_limits.memory_megabytes if args.memory_limit is None else args.memory_limit,
    )
    config = GradingConfig(limits, args.flags, args.judge_form, args.tests)
    with open_status_line() as progress:
        scores = grade_submissions(problem, submissions, config, progress)
    shows_likely_causes = output_format == "text" and not args.output and sys.stdout.isatty()
    for result in scores.submission_results:
        if result.error_message and not (result.likely_cause and shows_likely_causes):
            print_stderr(f"note: {result.labeled_error_message}")
    write_output(export_scores(scores, output_format), args.output)
    if len(scores.submission_results) == 1:
        print_next_hint(problem, scores.recommend_hint(scores.submission_results[0]))
    if args.feedback:
        with open_status_line() as progress:
            feedback_summary = save_feedback(scores, args.feedback, progress)
        print_stderr(str(feedback_summary))
    return ExitStatus.SUCCESS


def run_stress_command(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    """Run `gridproof stress`: search for a small input on which the program after `--` is wrong."""
    _add_stress_arguments(parser)
    separator_index = argv.index("--") if "--" in argv else len(argv)
    args, unknown_arguments = parser.parse_known_args(argv[:separator_index])
    command = argv[separator_index + 1 :]
    if not command:
        parser.error("name the program after --, as in: -- solution.cpp")
    if unknown_arguments:
        parser.error(f"unrecognized arguments: {' '.join(unknown_arguments)}")
    program_paths = [Path(command[0]), Path(find_executable(command[:1]) or command[0])]
    indirect_inputs = _find_indirect_inputs([*command, *args.flags], args.output)
    validate_output_path(args.output, {"the program": program_paths, **indirect_inputs})
    if command[0].endswith(".py") and (extra_sources := find_extra_sources(command)):
        print_stderr(f"note: {format_list(extra_sources)} would be passed to {command[0]}, not run.")
    config = stress.StressConfig(args.cases, args.seed, args.time_limit, args.judge_form, args.memory_limit, args.flags)
    problem = get_contest_problems()[args.problem]
    with open_status_line() as progress:
        outcome = stress.run_stress_test(problem, command, config, progress)
    write_output([f"{escape_surrogates(outcome.format_report())}\n".encode()])
    if outcome.failure and args.output:
        write_output([outcome.failure.input_bytes], args.output)
    print_next_hint(problem, outcome.hint)
    return ExitStatus.WRONG_ANSWER if outcome.failure else ExitStatus.SUCCESS


def run_package_command(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    """Run `gridproof package`: write a problem's test suite as a Kattis problem package."""
    parser.add_argument("problem", choices=list(get_contest_problems()))
    parser.add_argument("-o", dest="output", metavar="FILE.zip", required=True)
    args = parser.parse_args(argv)
    write_output(export_package(get_contest_problems()[args.problem]), args.output)
    return ExitStatus.SUCCESS


def _add_judge_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = NO_SANDBOX_WARNING
    add_argument = parser.add_argument
    add_argument("problem", choices=list(get_contest_problems()))
    add_argument("programs", nargs="+", metavar="PROGRAM|FOLDER", help=".py, .c, .cpp or .java files, or executables")
    add_argument("--tests", type=Path, metavar="FOLDER", help="your own input files, with or without answers")
    _add_execution_arguments(parser, default_time_limit=None)
    add_argument("--format", choices=list(SCORE_EXPORTERS), help="default: from the extension of -o, else text")
    add_argument("-o", dest="output", metavar="FILE", help="write here instead of to standard output")
    add_argument("--feedback", type=Path, metavar="FOLDER", help="also save a web page for each program, to hand back")


def _add_stress_arguments(parser: argparse.ArgumentParser) -> None:
    defaults = stress.StressConfig()
    parser.usage = "%(prog)s PROBLEM [options] -- COMMAND..."
    parser.epilog = f"COMMAND is a .py, .c, .cpp or .java file, an executable or a command. {NO_SANDBOX_WARNING}"
    add_argument = parser.add_argument
    add_argument("problem", choices=list(get_contest_problems()))
    add_argument("--cases", type=int, default=defaults.case_count, metavar="N", help="default: %(default)s")
    add_argument("--seed", type=int, default=defaults.seed, metavar="S", help="default: %(default)s")
    _add_execution_arguments(parser, default_time_limit=defaults.time_limit)
    add_argument("-o", dest="output", metavar="FAILING_INPUT", help="write the failing input here")


def _add_execution_arguments(parser: argparse.ArgumentParser, default_time_limit: float | None) -> None:
    """Add the flags that control how programs are compiled and run. A time limit of None means the contest's."""
    time_limit_help = f"of CPU time; default: {default_time_limit or "the contest's"}"
    add_argument = parser.add_argument
    add_argument("--time-limit", type=float, default=default_time_limit, metavar="SECONDS", help=time_limit_help)
    add_argument("--memory-limit", type=int, metavar="MB", help="default: the contest's")
    add_argument("--flags", type=split_command, default=[], help='for the compiler, as in --flags="-O0 -std=c++17"')
    add_argument(
        "--judge-form",
        action="store_true",
        help="a count of cases first, and one value a line, where the judge has that",
    )


def _find_indirect_inputs(arguments: Sequence[str], output_path: str | None) -> InputPaths:
    """Return the paths that a program or a compiler may read, given the `arguments` of its command and flags.

    An argument may be a path or contain some, as in `--data=a.txt` and `sh -c "./a < b"`. No argument shows what a
    program imports or includes, so `output_path` itself counts if it has the suffix of a code file.
    """
    embedded_paths = [
        match[1] or match[2] or match[3]
        for argument in arguments
        for match in _PATH_IN_ARGUMENT_PATTERN.finditer(argument)
    ]
    option_values = [argument.partition("=")[2] for argument in arguments]
    candidates = (*arguments, *option_values, *embedded_paths)
    is_code_file = output_path and Path(os.path.realpath(output_path)).suffix.lower() in _CODE_SUFFIXES
    return {
        "the command's file": [Path(os.path.expanduser(candidate)) for candidate in candidates],
        "the code in": [output_path] if output_path and is_code_file else [],
    }
