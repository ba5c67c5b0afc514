"""Test which files remain when a process is terminated during a save."""

import contextlib
import errno
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from engine import InputError
from engine.utils.files import write_atomically

# Runs the command line, and pauses before one function until stdin is readable. The first argument is that function's
# dotted name; the others are the command line's.
PAUSED_CLI_SCRIPT = """
import os, sys, pkgutil, threading, engine.cli.main, engine.utils.files
owner, name = sys.argv[1].rsplit(".", 1)
owner = pkgutil.resolve_name(owner)
original = getattr(owner, name)
def pause_and_call(*arguments):
    print("paused", flush=True)
    # A signal delivered to one of NumPy's threads would not interrupt a blocking read in the main thread, so poll.
    reader = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    reader.start()
    while reader.is_alive():
        reader.join(0.01)
    return original(*arguments)
setattr(owner, name, pause_and_call)
if name == "_copy_contents":
    engine.utils.files._copy_permissions = lambda *_: False
sys.exit(engine.cli.main.main(sys.argv[2:]))
"""
DURING_WORKBOOK_WRITE = "engine.export.xlsx.add_settings_sheet"
BEFORE_REPLACE = "os.replace"
BEFORE_IN_PLACE_COPY = "engine.utils.files._copy_contents"
needs_signals = pytest.mark.skipif(os.name == "nt", reason="Windows can only kill another process")


@pytest.fixture
def output_directory(tmp_path):
    (tmp_path / "saves").mkdir()
    return tmp_path / "saves"


@pytest.fixture
def temporary_directory(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    return tmp_path / "temporary"


@pytest.fixture
def start_paused_save(tmp_path, output_directory, temporary_directory):
    """Return a context manager that starts a save in a subprocess, and yields the process once it has paused."""

    @contextlib.contextmanager
    def start_process(pause_point, name="out.xlsx"):
        (tmp_path / "map").write_text("1\n5\n")
        command = [
            sys.executable,
            "-c",
            PAUSED_CLI_SCRIPT,
            pause_point,
            "solve",
            "trees",
            tmp_path / "map",
            "-o",
            output_directory / name,
        ]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        restore_sighup = None if os.name == "nt" else lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
        with subprocess.Popen(command, preexec_fn=restore_sighup, **pipes) as process:
            assert process.stdout.readline().strip() == b"paused"
            yield process

    return start_process


@needs_signals
@pytest.mark.parametrize("signal_names", [["SIGTERM"], ["SIGHUP"], ["SIGHUP", "SIGTERM"]])
def test_terminated_command_leaves_no_files(start_paused_save, output_directory, temporary_directory, signal_names):
    with start_paused_save(DURING_WORKBOOK_WRITE) as process:
        assert (len(os.listdir(output_directory)), len(os.listdir(temporary_directory))) == (1, 1)
        for signal_name in signal_names:
            process.send_signal(getattr(signal, signal_name))
        assert process.wait(60) != 0
    assert os.listdir(output_directory) + os.listdir(temporary_directory) == []


def test_next_save_removes_the_temporary_files_of_a_killed_save(
    start_paused_save, output_directory, temporary_directory
):
    with start_paused_save(DURING_WORKBOOK_WRITE) as process:
        process.kill()
    assert (len(os.listdir(output_directory)), len(os.listdir(temporary_directory))) == (1, 1)
    write_atomically(str(output_directory / "next"), [b""])
    assert os.listdir(output_directory) + os.listdir(temporary_directory) == ["next"]


@pytest.mark.parametrize("pause_point", [DURING_WORKBOOK_WRITE, BEFORE_REPLACE])
def test_cleanup_preserves_the_files_of_a_running_save(
    start_paused_save, output_directory, temporary_directory, pause_point
):
    with start_paused_save(pause_point) as process:
        temporary_files = os.listdir(temporary_directory)
        write_atomically(str(output_directory / "next"), [b""])
        assert (len(os.listdir(output_directory)), os.listdir(temporary_directory)) == (2, temporary_files)
        process.communicate(b"\n")
    assert (process.returncode, sorted(os.listdir(output_directory))) == (0, ["next", "out.xlsx"])


def test_cleanup_preserves_the_files_of_another_host(start_paused_save, output_directory, monkeypatch):
    with start_paused_save(BEFORE_REPLACE) as process:
        process.kill()
    monkeypatch.setattr("socket.gethostname", lambda: "another computer")
    write_atomically(str(output_directory / "next"), [b""])
    assert len(os.listdir(output_directory)) == 2


def test_cleanup_preserves_a_legacy_part_file_that_may_be_a_recovery_copy(output_directory):
    (output_directory / ".gridproof-012345678901.part").touch()
    write_atomically(str(output_directory / "next"), [b""])
    assert len(os.listdir(output_directory)) == 2


@pytest.mark.parametrize("method_name", ["kill", pytest.param("terminate", marks=needs_signals)])
def test_recovery_copy_survives_its_process(start_paused_save, output_directory, method_name):
    (output_directory / "out.txt").write_text("old")
    with start_paused_save(BEFORE_IN_PLACE_COPY, "out.txt") as process:
        getattr(process, method_name)()
        error = process.stderr.read().decode()
    write_atomically(str(output_directory / "next"), [b""])
    (recovery_copy,) = output_directory.glob("gridproof-whole-copy-*.txt")
    assert recovery_copy.read_bytes() == b"1\n1\n"
    assert method_name == "kill" or f"The whole is in “{recovery_copy}”" in error


def test_partial_write_error_names_the_recovery_copy(output_directory, monkeypatch):
    def raise_io_error(*_):
        raise OSError(errno.EIO, "Input/output error")

    (output_directory / "out").write_text("old")
    monkeypatch.setattr("engine.utils.files._copy_permissions", lambda *_: False)
    monkeypatch.setattr("shutil.copyfileobj", raise_io_error)
    with pytest.raises(InputError, match="half written") as error_info:
        write_atomically(str(output_directory / "out"), [b"new"])
    assert Path(re.search("whole is in “(.*)”", str(error_info.value))[1]).read_text() == "new"
