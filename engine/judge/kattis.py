"""Export a problem's default suite as a zip in the legacy Kattis problem package format, which DOMjudge imports."""

import json
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from pathlib import Path

import resources
from engine.domain.problem import Problem
from engine.importing import Source, import_table
from engine.judge.checker import build_expected_outputs
from engine.judge.hints import HintLevel, get_subtask_hints
from engine.judge.runner import build_input_and_solutions
from engine.judge.suite import JudgeSuite, build_default_suite
from engine.utils.files import create_temp_directory
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress

# A path inside the archive, with its content or the file to copy.
type PackageMember = tuple[str, str | bytes | Path]


def export_package(problem: Problem, progress: ProgressCallback = ignore_progress) -> Iterator[bytes]:
    """Build the problem package for `problem`, and yield the zip file in chunks."""
    with create_temp_directory() as temp_directory, tempfile.TemporaryFile() as zip_file:
        suite = build_default_suite(problem, Path(temp_directory), False, scale_progress(progress, 0.0, 0.3))
        members = [
            *_iter_metadata_files(problem),
            *_iter_program_files(problem),
            *_iter_sample_files(problem),
            *_iter_test_group_files(suite),
        ]
        with zipfile.ZipFile(zip_file, "w") as archive:
            for index, (name, content) in enumerate(members):
                progress(0.3 + 0.7 * index / len(members))
                entry = zipfile.ZipInfo(name)  # the default timestamp is constant, so the archive is reproducible
                entry.external_attr = 0o100644 << 16  # a regular file with mode rw-r--r--
                data = content.read_bytes() if isinstance(content, Path) else content
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=3)
        zip_file.seek(0)
        while chunk := zip_file.read(1 << 20):
            yield chunk


def _iter_metadata_files(problem: Problem) -> Iterator[PackageMember]:
    """Yield the package's configuration files and the problem statement."""
    judging = problem.judging
    limits = judging.limits
    yield (
        "problem.yaml",
        f"name: {json.dumps(problem.title)}\n"
        f"source: {json.dumps(problem.required_contest.attribution)}\n"
        "type: scoring\n"
        f"uuid: {uuid.uuid5(uuid.NAMESPACE_OID, f'gridproof {problem.key}')}\n"
        f"limits:\n  memory: {limits.memory_megabytes}\n"
        "grading:\n  show_test_data_groups: true\n",
    )
    # The legacy format has no field for a time limit. DOMjudge reads either of these files.
    yield ".timelimit", f"{limits.cpu_seconds:g}\n"
    yield "domjudge-problem.ini", f"timelimit = {limits.cpu_seconds:g}\n"
    subtask_rows = "".join(
        f"{number} & {subtask.points} & {_convert_to_tex(subtask.constraints)} \\\\\n"
        for number, subtask in enumerate(judging.subtasks, 1)
    )
    yield (
        "problem_statement/problem.en.tex",
        f"\\problemname{{{problem.title}}}\n\n"
        f"{_read_contest_resource(problem.key, 'statement.tex')}\n"
        "\\section*{Scoring}\n"
        f"A group gives its points if all its tests pass. {judging.attribution}\n\n"
        f"\\begin{{tabular}}{{rrl}}\nGroup & Points & Limits \\\\\n\\hline\n{subtask_rows}\\end{{tabular}}\n",
    )


def _convert_to_tex(text: str) -> str:
    return text.replace("≤", r"$\le$").replace("·", r"$\cdot$").replace("×", r"$\times$")


def _read_contest_resource(*path_parts: str) -> str:
    return resources.CONTESTS_DIRECTORY.joinpath(*path_parts).read_text("utf-8")


def _iter_program_files(problem: Problem) -> Iterator[PackageMember]:
    """Yield the input validator, with the problem's constraints filled in, and the reference solution."""
    constraints_literal = repr(json.dumps(dict(problem.required_contest.input_rules)))
    yield "input_validators/strict.py", _read_contest_resource("validator.py").replace('"{}"', constraints_literal)
    yield "submissions/accepted/solution.cpp", get_subtask_hints(problem)[-1].read_hint(HintLevel.CPP)


def _iter_sample_files(problem: Problem) -> Iterator[PackageMember]:
    """Yield the sample test, which is worth no points."""
    sample_path = resources.EXAMPLES_DIRECTORY / f"{problem.key}-sample.txt"
    table = import_table(problem, Source.from_file(str(sample_path))).require_table()
    input_bytes, solutions = build_input_and_solutions(problem, [table.cells.digits], False, lambda: None)
    yield "data/sample/1.in", input_bytes
    yield "data/sample/1.ans", b"".join(build_expected_outputs(solutions, False))
    yield "data/sample/testdata.yaml", "on_reject: continue\nrange: 0 0\naccept_score: 0\ngrader_flags: first_error\n"


def _iter_test_group_files(suite: JudgeSuite) -> Iterator[PackageMember]:
    """Yield the scoring configuration and the tests of each subtask group.

    A test is copied into every group that contains it, because some unzip tools do not preserve symbolic links.
    """
    yield "data/testdata.yaml", "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample\n"
    yield (
        "data/secret/testdata.yaml",
        "on_reject: continue\nrange: 0 100\ngrader_flags: first_error accept_if_any_accepted\n",
    )
    for number, group in enumerate(suite.groups, 1):
        directory = f"data/secret/group{number}"
        tests = [suite.tests[index] for index in sorted(group.test_indices)]
        max_rows = max(test.size[0] for test in tests)
        max_columns = max(test.size[1] for test in tests)
        yield (
            f"{directory}/testdata.yaml",
            f"on_reject: break\naccept_score: {group.points}\nrange: 0 {group.points}\ngrader_flags: min\n"
            f"input_validator_flags: rows={max_rows} columns={max_columns}\n",
        )
        for test in tests:
            yield f"{directory}/{test.name}.in", test.input_path
            yield f"{directory}/{test.name}.ans", test.expected_output
