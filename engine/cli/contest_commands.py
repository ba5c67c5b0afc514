"""The commands `check` and `hints`, for contest problems.

An input in *judge form* starts with a count of cases, and may hold several tables.
"""

import argparse

from engine.cli.console import STANDARD_STREAM_PATH, ExitStatus, open_source, print_stderr, write_output
from engine.domain.problem import Problem
from engine.domain.result import solve_table
from engine.importing import import_table
from engine.importing.reader import iter_cases
from engine.judge.checker import check_output
from engine.judge.hints import SOLUTION_SUFFIXES, HintLevel, HintRecommendation, SubtaskHints, get_subtask_hints
from engine.problems import get_contest_problems
from engine.utils.errors import InputError

# The choices of `--rung`, in order. They are public, so they are written out instead of derived from member names.
HINT_LEVELS_BY_NAME = {
    "question": HintLevel.QUESTION,
    "observation": HintLevel.OBSERVATION,
    "method": HintLevel.METHOD,
    "cpp": HintLevel.CPP,
    "python": HintLevel.PYTHON,
}


def run_check_command(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    """Run `gridproof check`: compare a program's output with the correct output for an input."""
    parser.add_argument("problem", choices=list(get_contest_problems()))
    parser.add_argument("input", help="the table")
    parser.add_argument("output", help="the program's output; - reads standard input")
    args = parser.parse_args(argv)
    if args.input == args.output == STANDARD_STREAM_PATH:
        raise InputError("Only one of the input and the output can come from standard input.", code="stdin-used-twice")
    problem = get_contest_problems()[args.problem]
    import_result = import_table(problem, open_source(args.input))
    for diagnostic in import_result.diagnostics:
        print_stderr(f"note: {diagnostic.text}")
    solutions = [solve_table(problem, case.require_table()).solution for case in iter_cases(import_result)]
    verdict = check_output(solutions, open_source(args.output).content, is_judge_form=import_result.case_count > 0)
    write_output([f"{verdict.full_message}\n".encode()])
    return ExitStatus.SUCCESS if verdict.is_passed else ExitStatus.WRONG_ANSWER


def run_hints_command(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    """Run `gridproof hints`: print one hint for a subtask, and the command for the next level."""
    parser.add_argument("problem", choices=list(get_contest_problems()))
    parser.add_argument(
        "--subtask", type=int, metavar="N", help="default: list the subtasks, and ask the first one's question"
    )
    parser.add_argument(
        "--rung",
        choices=list(HINT_LEVELS_BY_NAME),
        default="question",
        help="each gives more away; default: %(default)s",
    )
    args = parser.parse_args(argv)
    problem = get_contest_problems()[args.problem]
    level = HINT_LEVELS_BY_NAME[args.rung]
    subtasks = get_subtask_hints(problem)
    subtask_number = 1 if args.subtask is None else args.subtask
    if not 1 <= subtask_number <= len(subtasks):
        raise InputError(
            f"{problem.title} has subtasks 1 to {len(subtasks)}, so there is no subtask {subtask_number}.",
            code="unknown-subtask",
            fields={"subtask": subtask_number, "subtask_count": len(subtasks)},
        )
    hints = subtasks[subtask_number - 1]
    if level in SOLUTION_SUFFIXES:  # source code is printed alone, so that it can be redirected to a file and run
        write_output([hints.read_hint(level).encode()])
        return ExitStatus.SUCCESS
    overview = "\n".join(f"{subtask.title}, {subtask.points} points" for subtask in subtasks)
    paragraphs = [
        overview if args.subtask is None and level is HintLevel.QUESTION else "",
        f"{level} for subtask {subtask_number} ({hints.constraints}). {hints.prerequisites_note}".strip(),
        hints.read_hint(level).replace("**", ""),
    ]
    write_output([("\n\n".join(filter(None, paragraphs)) + "\n").encode()])
    level_names = list(HINT_LEVELS_BY_NAME)
    next_name = "cpp (or python)" if level is HintLevel.METHOD else level_names[level_names.index(args.rung) + 1]
    print_stderr(f"\nThe next rung: {_format_hints_command(problem, hints)} --rung {next_name}")
    return ExitStatus.SUCCESS


def print_next_hint(problem: Problem, recommendation: HintRecommendation | None) -> None:
    """Print the command for a recommended hint, to standard error since programs parse the verdict."""
    if recommendation:
        print_stderr(f"hint: {recommendation.message} Run: {_format_hints_command(problem, recommendation.subtask)}")


def _format_hints_command(problem: Problem, hints: SubtaskHints) -> str:
    return f"gridproof hints {problem.key} --subtask {hints.number}"
