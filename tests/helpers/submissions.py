"""Build and grade the correct and incorrect programs in `tests/data/programs`.

A program's name is its problem key, a hyphen, and then the name of its mistake or "right".
"""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from engine.judge.grading import GradingConfig, Submission, grade_submissions
from engine.judge.stress import StressConfig
from engine.problems import PROBLEMS
from tests.helpers.tables import DATA_DIRECTORY

PROGRAMS_DIRECTORY = DATA_DIRECTORY / "programs"
PROBLEM_KEYS = ("council", "weights", "trees")
CORRECT_PROGRAMS = ["council-right", "weights-right", "weights-cases-right", "trees-right"]
STANDALONE_PROGRAMS = {path.stem: path for key in PROBLEM_KEYS for path in sorted(PROGRAMS_DIRECTORY.glob(f"{key}-*"))}


def _find_mistake_names(source):
    return sorted(set(re.findall(r'MISTAKE\("(.*?)"\)', source.read_text())))


INCORRECT_PROGRAMS = [
    *(f"{key}-{mistake}" for key in PROBLEM_KEYS for mistake in _find_mistake_names(PROGRAMS_DIRECTORY / f"{key}.cpp")),
    *STANDALONE_PROGRAMS,
]
# The source of each program that tries only some deputies, pairs or rival subjects.
SHORTLIST_SOURCES = {
    f"{source.stem}-{mistake}": source
    for source in sorted(PROGRAMS_DIRECTORY.glob("shortlists/*.cpp"))
    for mistake in _find_mistake_names(source)
}


def get_program_problem(name):
    """Return the problem that the program `name` is written for."""
    return PROBLEMS[name.partition("-")[0]]


def is_multi_case(name):
    """Return whether the program `name` reads the judge's form of input, which has several cases."""
    return "-cases-" in name


def create_stress_config(name, seed=1):
    """Return the default StressConfig, with the input form of the program `name`."""
    return StressConfig(seed=seed, is_judge_form=is_multi_case(name))


@cache
def _compile_source(source, build_directory):
    program = build_directory / f"{source.parent.name}-{source.stem}" / "built.exe"
    program.parent.mkdir()
    subprocess.run(["g++", "-O2", "-w", source, "-o", program], check=True)
    return program


def build_test_program(name, build_directory) -> Path:
    """Return the path of the program `name`. A C++ source is compiled once, and copied to the name of the mistake."""
    if name in STANDALONE_PROGRAMS:
        return STANDALONE_PROGRAMS[name]
    key, _, mistake = name.partition("-")
    executable = _compile_source(SHORTLIST_SOURCES.get(name, PROGRAMS_DIRECTORY / f"{key}.cpp"), build_directory)
    return shutil.copy(executable, executable.with_name(mistake + ".exe" * (os.name == "nt")))


def grade_programs(names, build_directory, limits=None):
    """Return each program's SubmissionResult by name. All `names` must share one problem and one input form."""
    problem = get_program_problem(names[0])
    config = GradingConfig(limits or problem.judging.limits, is_judge_form=is_multi_case(names[0]))
    submissions = [Submission(name, build_test_program(name, build_directory)) for name in names]
    grading_result = grade_submissions(problem, submissions, config)
    return dict(zip(names, grading_result.submission_results, strict=True))
