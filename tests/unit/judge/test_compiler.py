"""Parsing a command line."""

from engine.judge.compiler import split_command


def test_windows_command_preserves_backslashes_and_quoted_spaces():
    assert split_command(r'run.exe --in="C:\a b" O\'Neil', is_windows=True) == ["run.exe", r"--in=C:\a b", r"O\'Neil"]
