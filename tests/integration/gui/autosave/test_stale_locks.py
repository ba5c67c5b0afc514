"""Detection of stale lock files in session directories."""

import os
import subprocess
import sys
import time

import pytest

from gui.autosave.storage import acquire_session_directory

LOCK_HOLDER_SCRIPT = """
import pathlib, sys
from gui.autosave.storage import acquire_session_directory
session = acquire_session_directory(pathlib.Path(sys.argv[1]))
print(session.path.name, flush=True)
sys.stdin.read()
"""
RENAMED_HOST_LOCK = b"4242\ngridproof\nformer-host-name\n"


def backdate_file(path):
    os.utime(path, (time.time() - 3600,) * 2)


def get_acquired_directory_name(data_directory):
    session = acquire_session_directory(data_directory)
    session.release_lock()
    return session.path.name


@pytest.mark.parametrize("content", [b"", b"\0" * 40, RENAMED_HOST_LOCK], ids=["empty", "zeroed", "renamed host"])
def test_abandoned_lock_is_stale(tmp_path, content):
    lock_path = tmp_path / "tables" / "1" / "in-use.lock"
    lock_path.parent.mkdir(parents=True)
    lock_path.write_bytes(content)
    backdate_file(lock_path)
    assert get_acquired_directory_name(tmp_path) == "1"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets no other process modify a held lock file")
@pytest.mark.parametrize("content", [None, b"", RENAMED_HOST_LOCK], ids=["intact", "empty", "renamed host"])
def test_lock_of_running_process_is_never_stale(tmp_path, content):
    command = [sys.executable, "-c", LOCK_HOLDER_SCRIPT, str(tmp_path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"1"
        lock_path = tmp_path / "tables" / "1" / "in-use.lock"
        (lock_path.parent / "council.zip").touch()  # a directory with a table is tried first
        if content is not None:
            lock_path.write_bytes(content)
        backdate_file(lock_path)
        assert get_acquired_directory_name(tmp_path) == "2"
        holder.kill()
    assert get_acquired_directory_name(tmp_path) == "1"
