"""Grade the solutions in the hints under the contest's limits."""

from engine.judge.grading import GradingConfig, Submission, grade_submissions
from engine.judge.hints import SOLUTION_SUFFIXES, get_subtask_hints
from engine.problems import get_contest_problems
from tests.benchmarks.reporting import print_header, print_row


def compare_with_claimed_scores(_directory):
    """Print each solution's actual score next to the score that its comment claims."""
    print_header("Solution", "Claims", "Scores", "Subtasks passed")
    for key, problem in get_contest_problems().items():
        claims = {
            hints.get_source_path(level): hints.read_claimed_score(level)
            for hints in get_subtask_hints(problem)
            for level in SOLUTION_SUFFIXES
        }
        submissions = [Submission(path.name, path) for path in claims]
        for result in grade_submissions(problem, submissions, GradingConfig(problem.judging.limits)).submission_results:
            claim = claims[result.submission.path]
            passed_subtasks = tuple(number for number, failure in enumerate(result.failures, 1) if not failure)
            score = str(result.score)
            if set(claim.subtasks).difference(passed_subtasks):
                score += ", below its claim"
            elif passed_subtasks != claim.subtasks:
                score += ", above it"
            print_row(f"{key} {result.submission.name}", claim.points, score, ", ".join(map(str, passed_subtasks)))
