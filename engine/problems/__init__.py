"""The registry of problems."""

from engine.domain.problem import Problem, Question
from engine.domain.settings import Setting
from engine.importing.options import ProblemOption
from engine.problems.council import COUNCIL
from engine.problems.skyscrapers import SKYSCRAPERS
from engine.problems.trees import TREES
from engine.problems.weights import WEIGHTS
from engine.utils.errors import InputError
from engine.utils.text import format_list, quote_text

PROBLEMS = {problem.key: problem for problem in (COUNCIL, WEIGHTS, TREES, SKYSCRAPERS)}  # in page order


def get_questions() -> dict[str, tuple[Problem, Question]]:
    """Return every question with its problem, by question key."""
    return {question.key: (problem, question) for problem in PROBLEMS.values() for question in problem.questions}


def get_question(key: str) -> tuple[Problem, Question]:
    """Return the question with `key` and its problem, or raise InputError."""
    questions = get_questions()
    if key not in questions:
        raise InputError(
            f"There is no question {quote_text(key)}; there are {format_list(list(questions), max_items=20)}.",
            code="unknown-question",
            fields={"question": key},
        )
    return questions[key]


def get_contest_problems() -> dict[str, Problem]:
    """Return the problems that have a contest, by key."""
    return {key: problem for key, problem in PROBLEMS.items() if problem.contest}


def get_option_settings() -> dict[str, Setting]:
    """Return the settings that are command-line flags and keywords of `engine.solve`, by key."""
    settings = (setting for problem in PROBLEMS.values() for setting in problem.get_settings(*problem.questions))
    return {setting.key: setting for setting in settings if setting.has_cli_option}


def get_problem_options() -> dict[str, ProblemOption]:
    """Return the import options that the problems add, by key."""
    return {option.key: option for problem in PROBLEMS.values() for option in problem.schema.import_options}
