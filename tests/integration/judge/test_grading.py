"""Grading submissions on default and custom suites, and exporting the scores."""

import io
import json

import pytest
from python_calamine import CalamineWorkbook

from engine.domain.contest import ResourceLimits
from engine.judge.grading import GradingConfig, collect_submissions, grade_submissions, shrink_failed_test
from engine.judge.scoreboard import export_scores
from tests.helpers.grading import CORRECT_TREES_SOURCE, write_files
from tests.helpers.tables import TREES


@pytest.fixture(scope="module")
def grading(tmp_path_factory):
    sources = {
        "ana/trees.py": CORRECT_TREES_SOURCE,
        "=bo&.py": CORRECT_TREES_SOURCE.replace("int(input())", "min(9, int(input()))"),
        "cy.py": "def (",
        "notes.txt": "no program",
    }
    directory = write_files(tmp_path_factory.mktemp("class"), sources)
    return grade_submissions(TREES, collect_submissions([str(directory)]), GradingConfig(ResourceLimits(5, 512)))


def test_each_submission_gets_a_verdict_and_a_score(grading):
    rows = [
        (result.submission.name, result.verdict, result.score == 100, result.score > 0)
        for result in grading.submission_results
    ]
    assert rows == [
        ("=bo&.py", "wrong answer", False, True),
        ("ana/trees.py", "accepted", True, True),
        ("cy.py", "compile error", False, False),
    ]
    assert "SyntaxError" in grading.submission_results[2].error_message
    assert grading.submission_results[2].labeled_error_message.startswith("cy.py does not compile.")


def test_failed_test_shrinks_to_the_minimum_failing_size(grading):
    result = grading.submission_results[0]
    assert shrink_failed_test(grading, result, result.failures[-1]).cases[0].shape == (10, 10)


def test_every_export_format_escapes_submission_names(grading):
    files = {
        format_name: b"".join(export_scores(grading, format_name))
        for format_name in ("text", "csv", "json", "xlsx", "html")
    }
    first = json.loads(files["json"])["programs"][0]
    assert first["score"] == sum(subtask["points"] for subtask in first["subtasks"])
    assert first["subtasks"][-1]["verdict"] == "wrong answer"
    assert b"1 of 3 programs passed" in files["text"]
    assert b"\n'=bo&.py," in files["csv"]
    assert b"=bo&amp;.py" in files["html"]
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(files["xlsx"]))
    rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[:2] for row in rows[1:3]] == [["=bo&.py", first["score"]], ["ana/trees.py", 100]]


def test_custom_tests_work_with_and_without_answer_files(tmp_path):
    tests = {
        "in/10.txt": "1\n1\n",
        "in/2.txt": "2\n1 2\n3 4\n",
        "out/10.txt": "1\n2\n",
        "3.in": "1\n1\n",
        "3.ans": "1 1",
        "z.in.1a": "1\n1\n",
        "z.out.1a": "2 2",
    }
    config = GradingConfig(ResourceLimits(5, 512), tests_directory=write_files(tmp_path / "tests", tests))
    grading = grade_submissions(
        TREES, collect_submissions([str(write_files(tmp_path, {"a.py": CORRECT_TREES_SOURCE}) / "a.py")]), config
    )
    verdicts = [
        (group.constraints, grading.submission_results[0].get_group_verdict(index))
        for index, group in enumerate(grading.suite.groups)
    ]
    assert verdicts == [
        ("3.in", "accepted"),
        ("in/2.txt", "accepted"),
        ("in/10.txt", "wrong answer"),
        ("z.in.1a", "wrong answer"),
    ]
    assert "is not the right answer" in grading.suite.notes[-1]


def test_unsupported_submissions_are_listed_as_not_run(tmp_path):
    write_files(tmp_path, {"ana.pas": "begin end.", "bo.zip": "", "notes.txt": ""})
    results = grade_submissions(
        TREES, collect_submissions([str(tmp_path)]), GradingConfig(ResourceLimits())
    ).submission_results
    assert [(result.submission.name, result.verdict) for result in results] == [
        ("ana.pas", "not run"),
        ("bo.zip", "not run"),
    ]
    assert results[0].labeled_error_message.startswith("ana.pas is not C, C++, Java or Python.")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_custom_tests_in_windows_encodings_are_accepted_and_left_unchanged(tmp_path, encoding):
    (tests_directory := tmp_path / "tests").mkdir()
    contents = {"1.in": "2\r\n1 2\r\n3 4\r\n".encode(encoding), "1.ans": "2 2\r\n2\r\n2\r\n".encode(encoding)}
    for name, content in contents.items():
        (tests_directory / name).write_bytes(content)
    (program_path := tmp_path / "a.py").write_text(CORRECT_TREES_SOURCE)
    grading = grade_submissions(
        TREES,
        collect_submissions([str(program_path)]),
        GradingConfig(ResourceLimits(10, 512), tests_directory=tests_directory),
    )
    assert grading.submission_results[0].get_group_verdict(0) == "accepted"
    assert not any("not the right answer" in note for note in grading.suite.notes)
    assert {path.name: path.read_bytes() for path in tests_directory.iterdir()} == contents
