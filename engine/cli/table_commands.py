"""The commands `solve`, `explain` and `generate`, with the flags for settings and import options."""

import argparse
import os
import re
import shlex

from engine.api import apply_settings, build_import_options, resolve_column_numbers
from engine.cli.console import (
    STANDARD_STREAM_PATH,
    ExitStatus,
    open_source,
    open_status_line,
    print_stderr,
    validate_output_path,
    write_output,
)
from engine.detection import read_saved_question
from engine.domain.explanation import MAX_WALKTHROUGH_CELLS, Walkthrough
from engine.domain.result import SolveResult, solve_table
from engine.domain.settings import ChoiceSetting
from engine.export import RESULT_FORMATS, describe_export_losses, export_results, infer_results_format
from engine.export.contest import export_case_contest, export_table_contest
from engine.export.text import format_input_table, format_walkthrough_steps
from engine.importing import ImportResult, import_with_suggestions
from engine.importing.reader import iter_cases, require_single_case
from engine.problems import PROBLEMS, get_contest_problems, get_option_settings, get_problem_options, get_questions
from engine.utils.errors import InputError
from engine.utils.text import format_count, format_list

MAX_EXPLAINED_CASES = 10  # of a judge's file, since each has its own walkthrough
_FILE_HELP = "the table; standard input if absent or -"
_OUTPUT_HELP = "write here instead of to standard output"


def run_solve_command(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    """Run `gridproof solve`: import a table, answer a question about it, and write the results."""
    _add_solve_arguments(parser)
    args = parser.parse_intermixed_args(argv)
    questions = get_questions()
    source = None
    if args.question in questions:
        problem, question = questions[args.question]
    elif args.file == STANDARD_STREAM_PATH and os.path.isfile(args.question):  # a document, which states its question
        args.file = args.question
        source = open_source(args.file)
        problem, question = read_saved_question(source)
    else:
        parser.error(f"argument question: invalid choice: {args.question!r} (choose from {', '.join(questions)})")
    output_format = args.format or infer_results_format(question, args.output or "")
    validate_output_path(args.output, {"the table": [args.file]}, output_format)
    source = source or open_source(args.file)
    import_result = import_with_suggestions(problem, source, build_import_options(problem, vars(args)))
    solves_all_cases = import_result.case_count and not args.sheet and output_format == "contest"
    chunks: list[bytes] = []
    for case in iter_cases(import_result) if solves_all_cases else [require_single_case(import_result)]:
        _print_import_diagnostics(case)
        if case.error:
            return ExitStatus.BAD_INPUT
        table = apply_settings(problem, question, case.require_table(), resolve_column_numbers(case, vars(args)))
        result = solve_table(problem, table, question, strict=args.strict)
        for text in result.solution.notes:
            print_stderr(f"note: {text}")
        if output_format == "xlsx" and (losses := describe_export_losses(problem, table, output_format)):
            print_stderr(f"note: A workbook cannot hold {format_list(losses)}.")
        if solves_all_cases:
            chunks += export_case_contest(result.solution)
    if not import_result.options.carry:
        result = result.omit_addresses()
    write_output(chunks if solves_all_cases else export_results(result, output_format), args.output)
    return ExitStatus.SUCCESS


def run_explain_command(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    """Run `gridproof explain`: print the walkthrough of a contest problem for a small table."""
    _add_explain_arguments(parser)
    args = parser.parse_intermixed_args(argv)
    problem = get_contest_problems()[args.problem]
    question = problem.questions[0]
    import_result = import_with_suggestions(problem, open_source(args.file), build_import_options(problem, vars(args)))
    case_count = import_result.case_count
    explains_all_cases = case_count and not args.sheet
    if explains_all_cases and case_count > MAX_EXPLAINED_CASES:
        raise InputError(
            f"The input holds {case_count:,} cases, and steps are shown for at most {MAX_EXPLAINED_CASES}.",
            code="too-many-cases-to-explain",
            fields={"case_count": case_count},
            cli_hint="Choose one with --sheet NUMBER.",
        )
    chunks: list[bytes] = []
    output_lines: list[list[int]] = []
    for case_number, case in enumerate(iter_cases(import_result) if explains_all_cases else [import_result], 1):
        _print_import_diagnostics(case)
        if case.error:
            return ExitStatus.BAD_INPUT
        table = apply_settings(problem, question, case.require_table(), vars(args))
        if table.cells.size > MAX_WALKTHROUGH_CELLS:
            raise InputError(
                f"The table has {table.cells.size:,} cells, and steps are shown for at most {MAX_WALKTHROUGH_CELLS:,}.",
                code="too-many-cells-to-explain",
                fields={"cell_count": table.cells.size},
                cli_hint=f"Try a smaller table, or get the answers with: gridproof solve {problem.key}",
            )
        result = solve_table(problem, table, question)
        walkthrough = _build_walkthrough(result, args.answer)
        if explains_all_cases:
            chunks.append(f"Case {case_number} of {case_count}\n\n".encode())
        chunks += [*format_input_table(result.solution.matrix), *format_walkthrough_steps(walkthrough.steps)]
        output_lines += walkthrough.contest_output or []
    if explains_all_cases:  # the judge of such files expects one value per line
        output_lines = [[value] for line in output_lines for value in line]
    chunks.append(b"The contest output:\n")
    chunks += (f"{' '.join(map(str, line))}\n".encode() for line in output_lines)
    write_output(chunks)
    return ExitStatus.SUCCESS


def run_generate_command(parser: argparse.ArgumentParser, argv: list[str]) -> ExitStatus:
    """Run `gridproof generate`: write a seeded contest input or puzzle."""
    problems = {key: problem for key, problem in PROBLEMS.items() if problem.contest or problem.puzzle_generator}
    kinds_help = "; ".join(
        f"{key}: {', '.join((problem.puzzle_generator or problem.generators).kinds)}"
        for key, problem in problems.items()
    )
    size_help = "default: the kind's largest in the contest, or a puzzle's usual size"
    parser.add_argument("problem", choices=list(problems))
    parser.add_argument("--size", type=_parse_size, metavar="RxC", help=size_help)
    parser.add_argument("--kind", default="", help=kinds_help)
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="the same seed gives the same table")
    parser.add_argument("-o", dest="output", metavar="FILE", help=_OUTPUT_HELP)
    args = parser.parse_args(argv)
    problem = problems[args.problem]
    if problem.puzzle_generator:
        with open_status_line("Generating") as progress:
            table = problem.puzzle_generator.generate_table(args.size, args.kind, args.seed, progress)
    else:
        table = problem.generators.generate_table(args.size, args.kind, args.seed)
    for diagnostic in table.diagnostics:
        print_stderr(f"note: {diagnostic.text}")
    write_output(export_table_contest(problem, table), args.output)
    return ExitStatus.SUCCESS


def _add_solve_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s QUESTION [FILE] [options]\n       %(prog)s DOCUMENT [options]"
    add_argument = parser.add_argument
    add_argument("question", help=f"{', '.join(get_questions())}; a document that Gridproof saved names its own")
    add_argument("file", nargs="?", default=STANDARD_STREAM_PATH, help=_FILE_HELP)
    add_argument(
        "--format", choices=list(RESULT_FORMATS), help="default: from the extension of -o, else contest or text"
    )
    add_argument("-o", dest="output", metavar="FILE", help=_OUTPUT_HELP)
    add_argument("--strict", action="store_true", help="refuse a table outside the contest's limits")
    _add_setting_arguments(parser)
    _add_import_arguments(parser)


def _add_explain_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s PROBLEM [FILE] [options]"
    parser.add_argument("problem", choices=list(get_contest_problems()))
    parser.add_argument("file", nargs="?", default=STANDARD_STREAM_PATH, help=_FILE_HELP)
    parser.add_argument("--answer", type=int, metavar="N", help="follow the N-th answer of the output")
    _add_setting_arguments(parser)
    _add_import_arguments(parser)


def _add_setting_arguments(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each setting of every problem. Its help lists the questions that take it."""
    group = parser.add_argument_group("settings")
    for key, setting in get_option_settings().items():
        question_keys = [
            question.key for problem, question in get_questions().values() if setting in problem.get_settings(question)
        ]
        metavar = "|".join(setting.choices) if isinstance(setting, ChoiceSetting) else setting.example
        help_text = f"{', '.join(question_keys)}: {setting.description}"
        group.add_argument(_format_flag_name(key), metavar=metavar or None, help=help_text.replace("%", "%%"))


def _add_import_arguments(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each shared import option, and for each that a problem declares."""
    add_argument = parser.add_argument_group("reading").add_argument
    add_argument("--rows", metavar="5-30", help="the rows of data, by position in the file or by name")
    add_argument("--columns", metavar="8-15,Maths", help="the columns of data, by position in the file or by heading")
    add_argument("--header", metavar="ROW|none", help="the row of headings; none: no headings and no size line")
    add_argument("--labels", metavar="COLUMN|none", help="the column of names")
    add_argument(
        "--carry", metavar="ID,Party|none", help="columns that are no data but stay with their rows, into the results"
    )
    add_argument("--transpose", action="store_true", help="each column of the file is a row of the table")
    add_argument("--long", metavar="ROW,COLUMN,VALUE", help="the file has one record for each vote or score")
    for key, option in get_problem_options().items():
        if not option.is_setting:
            add_argument(
                _format_flag_name(key),
                metavar=option.metavar or None,
                choices=list(filter(None, option.choices)) or None,
                help=option.cli_help.replace("%", "%%"),
            )
    add_argument("--sheet", metavar="NAME|NUMBER", help="a workbook's sheet, or one case of a judge's file")
    add_argument(
        "--delimiter", metavar="C", help="one character, tab or space; none: each character; scanf: ignore line ends"
    )
    add_argument("--decimal", choices=(".", ","), metavar=".|,", help="the decimal mark")
    add_argument("--encoding", metavar="NAME", help="such as utf-8 or cp1250")


def _print_import_diagnostics(import_result: ImportResult) -> None:
    """Print the diagnostics, the error and the suggested flags of an import to standard error."""
    for diagnostic in import_result.diagnostics:
        print_stderr(f"note: {diagnostic.text}")
    if import_result.error:
        print_stderr(f"error: {import_result.error}")
    for suggestion in import_result.suggestions:
        flags = " ".join(_format_flag(key, value) for key, value in suggestion.options.items())
        print_stderr(f"try: {flags}   # {suggestion.label}: {suggestion.result_summary}")


def _format_flag_name(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _format_flag(key: str, value: object) -> str:
    """Return the option `key` with `value` as it would be typed in a shell."""
    if value is True:
        return _format_flag_name(key)
    separator = "=" if str(value).startswith("-") else " "  # argparse would take a separate `-1` for a flag
    return f"{_format_flag_name(key)}{separator}{shlex.quote(str(value))}"


def _build_walkthrough(result: SolveResult, answer_number: int | None) -> Walkthrough:
    """Return the walkthrough that follows the 1-based `answer_number` of the contest output, or the default answer."""
    answer_count = sum(block.size for block in result.solution.build_contest_output())
    if answer_number is None:
        return result.build_walkthrough(result.explainer.initial_answer_index)
    if not 1 <= answer_number <= answer_count:
        raise InputError(
            f"There is no answer {answer_number:,}: the output has {format_count(answer_count, 'answer')}.",
            code="unknown-answer",
            fields={"answer": answer_number, "answer_count": answer_count},
        )
    return result.build_walkthrough(answer_number - 1)


def _parse_size(text: str) -> tuple[int, int]:
    """Parse "ROWSxCOLUMNS", or one number for a square."""
    if not (match := re.fullmatch(r"([0-9]{1,18})(?:[xX×]([0-9]{1,18}))?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 300000x20")
    return int(match[1]), int(match[2] or match[1])
