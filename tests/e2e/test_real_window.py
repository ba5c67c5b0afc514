"""Drive the GUI on an X display by keyboard and clipboard. Set GRIDPROOF_GUI to test a bundled executable instead."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.helpers.display import TIMEOUT_SECONDS, start_virtual_display, wait_until
from tests.helpers.tables import DATA_DIRECTORY

EXPECTED_OUTPUTS = {
    "council-sample": b"2\n2\n2\n",
    "weights-sample": b"499122177 499122177\n",
    "trees-sample-1": b"2 3 1\n2\n1\n2\n",
}

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "xdotool", "xclip"))), reason="needs Xvfb, xdotool and xclip"
)


@pytest.fixture
def running_app(tmp_path):
    """Start the GUI on a new virtual display, and yield (display, process)."""
    program = [os.environ["GRIDPROOF_GUI"]] if "GRIDPROOF_GUI" in os.environ else [sys.executable, "-m", "gui"]
    with start_virtual_display() as display:
        environment = display.environment | {
            "XDG_DATA_HOME": str(tmp_path),
            "XDG_CONFIG_HOME": str(tmp_path),
            "XDG_CURRENT_DESKTOP": "",
            "LANG": "C.UTF-8",
        }
        with subprocess.Popen(program, env=environment, stderr=subprocess.PIPE, text=True) as app:
            try:
                yield display, app
            finally:
                app.kill()


def copy_and_save(display, app, expected_output, stem):
    """Copy the answer, save the results and save the document, and assert that each gives `expected_output`."""
    display.run_xdotool("key", "ctrl+shift+c")
    wait_until(lambda: display.read_clipboard() == expected_output, f"the answer for {stem.name}", app)
    for keys, title, path in (("ctrl+e", "Save results.*", f"{stem}.txt"), ("ctrl+s", "Save.*", f"{stem}.xlsx")):
        display.run_xdotool("key", keys)
        display.focus_window(title, app)
        display.run_xdotool("key", "ctrl+a", "type", path)
        display.run_xdotool("key", "Return")
        wait_until(Path(path).exists, path, app)
        display.focus_window(".*Gridproof", app)
    assert stem.with_suffix(".txt").read_bytes() == expected_output
    solve_command = [sys.executable, "-m", "engine", "solve", stem.with_suffix(".xlsx")]
    assert subprocess.run(solve_command, capture_output=True, check=True).stdout == expected_output


def quit_and_assert_clean_exit(display, app):
    display.run_xdotool("key", "ctrl+q")
    assert (app.communicate(timeout=TIMEOUT_SECONDS)[1], app.returncode) == ("", 0)


def test_paste_solve_and_save_each_problem(running_app, tmp_path):
    """The trees sample is pasted on the start screen, so its problem must be detected."""
    display, app = running_app
    display.focus_window("Gridproof", app)
    for sample, keys in (("trees-sample-1", []), ("council-sample", ["ctrl+1"]), ("weights-sample", ["ctrl+2"])):
        display.write_clipboard((DATA_DIRECTORY / "samples" / f"{sample}.txt").read_bytes())
        display.run_xdotool("key", *keys, "ctrl+v")
        display.focus_window(r"Untitled\* - Gridproof", app)
        copy_and_save(display, app, EXPECTED_OUTPUTS[sample], tmp_path / sample)
    quit_and_assert_clean_exit(display, app)


def test_type_solve_and_save_each_problem(running_app, tmp_path):
    display, app = running_app
    display.focus_window("Gridproof", app)
    for page_number, (sample, expected_output) in enumerate(EXPECTED_OUTPUTS.items(), 1):
        display.run_xdotool("key", f"ctrl+{page_number}")
        for row in (DATA_DIRECTORY / "samples" / f"{sample}.txt").read_text().splitlines()[1:]:
            display.run_xdotool("type", row)
            display.run_xdotool("key", "Return")
        copy_and_save(display, app, expected_output, tmp_path / sample)
    quit_and_assert_clean_exit(display, app)


@pytest.mark.parametrize("signal_name", ["SIGHUP", "SIGTERM"])
def test_signal_to_the_app_also_terminates_the_running_submission(running_app, tmp_path, signal_name):
    display, app = running_app
    pid_path = tmp_path / "pid"
    source = tmp_path / "waits.py"
    source.write_text(f"import os, time\nopen({str(pid_path)!r}, 'w').write(str(os.getpid()))\ntime.sleep(100)")
    display.focus_window(".*Gridproof", app)
    display.run_xdotool("key", "ctrl+1", "ctrl+r")
    display.focus_window("Stress a program", app)
    display.run_xdotool("type", source)
    display.run_xdotool("key", "Return")
    pid = int(wait_until(lambda: pid_path.exists() and pid_path.read_text(), "the program to start", app))
    app.send_signal(getattr(signal, signal_name))
    assert app.wait(TIMEOUT_SECONDS) == 0
    assert not psutil.pid_exists(pid)
