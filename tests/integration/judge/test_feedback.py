"""Each submission gets a feedback page that reveals nothing about the other submissions."""

import html
import re
import shlex

import pytest

from engine.cli.main import main
from engine.domain.contest import ResourceLimits
from engine.judge import feedback, runner
from engine.judge.feedback import REDACTED_MESSAGE, save_feedback
from engine.judge.grading import GradingConfig, collect_submissions, grade_submissions
from engine.judge.hints import HintLevel, get_subtask_hints
from tests.helpers import programs
from tests.helpers.grading import write_files
from tests.helpers.tables import COUNCIL, TREES

SUBMISSION_SOURCES = {
    "amira/main.py": programs.COUNCIL_SOURCE,
    "boris/main.py": programs.get_mutated_source("threshold rounded up"),
    "chloe.py": "print('chloes secret'",
    "dmitri.py": "import chloe",
    "eszter.py": r"print('<script>\x1b[2J', __file__, 'x' * 10**6)",
    "farid.py": "open('input.txt')",
    "greta.pas": "begin end.",
    "hideo.py": "1 / 0",
}
TEST_INPUTS = {"1.in": "3 3\n1 0 0\n1 1 0\n1 1 1\n", "2.in": "5 2\n1 0\n1 1\n1 1\n0 1\n0 0\n"}


def grade_sources(directory, files):
    tests = write_files(directory / "tests", TEST_INPUTS)
    submissions = collect_submissions([str(write_files(directory / "year nine", files))])
    return grade_submissions(COUNCIL, submissions, GradingConfig(ResourceLimits(), tests_directory=tests))


def read_pages(directory):
    return {path.name.partition("-")[0]: path.read_text("utf-8") for path in directory.iterdir()}


def extract_block(page, caption):
    """Return the text of the preformatted block whose caption ends with `caption`."""
    return html.unescape(re.search(rf"{caption}</figcaption><pre.*?>\n(.*?)</pre>", page, re.DOTALL)[1])


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    directory = tmp_path_factory.mktemp("judged")
    save_feedback(grade_sources(directory, SUBMISSION_SOURCES), directory / "pages")
    return read_pages(directory / "pages")


def test_wrong_answer_page_has_input_both_outputs_explanation_and_hint(pages):
    page = pages["boris"]
    assert extract_block(page, "Input").startswith("3 1\n")
    assert extract_block(page, "Expected").split() != extract_block(page, "printed").split()
    assert re.search(r"holds</h2>\n<p>With Member \d as chair", page)
    assert html.escape(get_subtask_hints(COUNCIL)[0].read_hint(HintLevel.QUESTION)) in page


@pytest.mark.parametrize(
    ("student", "expected_text"),
    [
        ("amira", "100 of 100 points"),
        ("chloe", "SyntaxError"),
        ("farid", "reads the file “input.txt”"),
        ("greta", "is not C, C++, Java or Python"),
        ("hideo", "ZeroDivisionError"),
        ("dmitri", REDACTED_MESSAGE),
    ],
)
def test_each_outcome_is_described_on_its_page(pages, student, expected_text):
    assert expected_text in pages[student]


def test_no_page_names_another_student_or_a_shared_directory(pages):
    assert len(pages) == len(SUBMISSION_SOURCES)
    for student, page in pages.items():
        assert [name for name in (*pages, "year nine", "judged") if name in page] == [student]


def test_output_is_escaped_and_truncated(pages):
    page = pages["eszter"]
    assert extract_block(page, "printed").startswith("<script>\ufffd[2J eszter.py xxx")
    assert not re.search("<script|\x1b", page)
    assert len(page) < 20_000


def test_file_names_are_unique_and_only_earlier_pages_are_replaced(tmp_path):
    grading = grade_sources(tmp_path, dict.fromkeys(["a b.pas", "A-B.pas", "á/b.pas"], ""))
    directory = write_files(tmp_path / "pages", {"a-b-pas-feedback.html": "the coach's own"})
    assert save_feedback(grading, directory).replaced_count == 0
    assert save_feedback(grading, directory).replaced_count == 3
    assert len({path.name.casefold() for path in directory.iterdir()}) == 4
    assert (directory / "a-b-pas-feedback.html").read_text() == "the coach's own"


def test_deleted_submission_still_gets_a_page(tmp_path):
    grading = grade_sources(tmp_path, {"ana.py": "print(7)"})
    grading.submission_results[0].submission.path.unlink()
    save_feedback(grading, tmp_path / "pages")
    assert "a second try did not show it" in read_pages(tmp_path / "pages")["ana"]


def test_large_input_is_replaced_by_the_command_that_generates_it(tmp_path, monkeypatch):
    monkeypatch.setattr(feedback, "MAX_INPUT_BYTES", 0)
    monkeypatch.setattr(runner, "SHRINK_TIMEOUT_SECONDS", 0)
    monkeypatch.chdir(write_files(tmp_path, {"ana.py": "import sys; print(sys.stdin.read())"}))
    assert main(["judge", TREES.key, "ana.py", "--feedback", "pages"]) == 0
    page = read_pages(tmp_path / "pages")["ana"]
    assert main(shlex.split(extract_block(page, "Command"))[1:]) == 0
    assert (tmp_path / "big.in").read_text().split() == extract_block(page, "printed").split()


def test_file_is_rejected_as_the_output_directory(tmp_path, capsys):
    program = str(write_files(tmp_path, {"ana.py": ""}) / "ana.py")
    assert main(["judge", "trees", program, "--feedback", program]) == 2
    assert "that is a file" in capsys.readouterr().err
