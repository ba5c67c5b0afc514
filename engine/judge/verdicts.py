"""Verdict codes of the judge. Their values appear in messages and exported scores."""

from enum import StrEnum


class FailureKind(StrEnum):
    """The verdict of a program that failed to compile or failed a test."""

    WRONG_ANSWER = "wrong answer"
    CRASH = "crash"
    TIME_LIMIT = "time limit"
    MEMORY_LIMIT = "memory limit"
    COMPILE_ERROR = "compile error"
    OUTPUT_LIMIT = "output limit"


class NonFailureKind(StrEnum):
    """The verdict of a program that passed, or that the judge could not run."""

    ACCEPTED = "accepted"
    NOT_RUN = "not run"


type VerdictCode = FailureKind | NonFailureKind
