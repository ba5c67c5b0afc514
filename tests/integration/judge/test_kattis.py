"""The exported Kattis problem package."""

import io
import shutil
import subprocess
import sys
import zipfile

import pytest

from engine.domain.contest import ResourceLimits
from engine.judge.grading import GradingConfig, collect_submissions, grade_submissions
from engine.judge.kattis import export_package
from tests.helpers.tables import TREES

requires_cpp_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")


@pytest.fixture(scope="module")
def package_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("package")
    zipfile.ZipFile(io.BytesIO(b"".join(export_package(TREES)))).extractall(directory)
    return directory


def run_validator(package_directory, content, *flags):
    """Return the exit status of the input validator: 42 if `content` is valid, and 43 if it is not."""
    command = [sys.executable, package_directory / "input_validators" / "strict.py", *flags]
    return subprocess.run(command, input=content, capture_output=True).returncode


def test_input_validator_rejects_malformed_input(package_directory):
    assert run_validator(package_directory, (package_directory / "data" / "sample" / "1.in").read_bytes()) == 42
    assert run_validator(package_directory, b"2\n1 2\n3 4\n", "rows=1") == 43
    invalid_inputs = [
        b"2\n1 2\n3 4",
        b"2\r\n1 2\r\n3 4\r\n",
        b"2\n1  2\n3 4\n",
        b"2\n1 2\n3 3\n",
        b"2\n01 2\n3 4\n",
        b"",
    ]
    assert [run_validator(package_directory, content) for content in invalid_inputs] == [43] * len(invalid_inputs)


@requires_cpp_compiler
def test_packaged_solution_passes_the_packaged_tests(package_directory):
    grading = grade_submissions(
        TREES,
        collect_submissions([str(package_directory / "submissions")]),
        GradingConfig(ResourceLimits(), tests_directory=package_directory / "data"),
    )
    assert (grading.submission_results[0].score, len(grading.suite.notes)) == (100, 1)
