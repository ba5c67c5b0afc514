"""Fixtures for all integration tests."""

import pytest


@pytest.fixture(autouse=True)
def extend_shrink_timeout(monkeypatch):
    """Raise the judge's shrink timeout, so that the size of a shrunk input does not depend on the machine's speed."""
    monkeypatch.setattr("engine.judge.runner.SHRINK_TIMEOUT_SECONDS", 120)
