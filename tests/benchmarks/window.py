"""Benchmark the GUI's event-loop stalls and the bundle's start-up, on an Xvfb display."""

import json
import subprocess
import sys
import time
from pathlib import Path

from tests.benchmarks.inputs import ensure_largest_council_file
from tests.benchmarks.reporting import format_milliseconds, print_header, print_row
from tests.benchmarks.timing import compute_column_minima
from tests.helpers.display import start_virtual_display, wait_until

BUNDLED_GUI_PATH = Path(__file__).parents[2] / "dist" / "gridproof" / "gridproof-gui"
EMPTY_WINDOW_SCRIPT = """
from PySide6.QtWidgets import QApplication, QMainWindow
application = QApplication([])
window = QMainWindow(windowTitle="Gridproof")
window.resize(1280, 720)
window.show()
application.exec()
"""


def measure_stalls(directory):
    """Print the longest stall of each step of `stall_probe.py`, as the best of five runs."""
    runs = []
    with start_virtual_display() as display:
        for run_index in range(5):
            display.write_clipboard(ensure_largest_council_file(directory).read_bytes())
            probe_command = [sys.executable, "-m", "tests.benchmarks.stall_probe", directory / f"data-{run_index}"]
            runs.append(json.loads(subprocess.check_output(probe_command, env=display.environment, timeout=300)))
    idle_seconds = min(run["idle scrolling"] for run in runs)
    print_header("Longest stall, 300,000 × 20", "Time", "× idle scrolling")
    for step in runs[0]:
        stall_seconds = min(run[step] for run in runs)
        print_row(step, format_milliseconds(stall_seconds), f"{stall_seconds / idle_seconds:.1f}")


def _time_window_startup(program, display):
    """Return the seconds until `program`'s window is visible. Gridproof builds its current page before that."""
    start_time = time.perf_counter()
    with subprocess.Popen([program], env=display.environment) as process:
        wait_until(lambda: display.find_window(".*Gridproof", process), f"the window of {program}", process)
        seconds = time.perf_counter() - start_time
        process.kill()
    return seconds


def measure_bundle_startup(directory):
    """Print the bundle's start-up time next to that of a bundled empty PySide6 window."""
    if not BUNDLED_GUI_PATH.exists():
        print("The bundle's start was not measured: run `dev.py bundle` first.")
        return
    (directory / "empty.py").write_text(EMPTY_WINDOW_SCRIPT)
    subprocess.run([sys.executable, "-m", "PyInstaller", "empty.py"], cwd=directory, check=True, capture_output=True)
    with start_virtual_display() as display:
        display.environment["XDG_DATA_HOME"] = str(directory)
        programs = BUNDLED_GUI_PATH, directory / "dist" / "empty" / "empty"
        bundle_seconds, empty_seconds = compute_column_minima(
            [_time_window_startup(program, display) for program in programs] for _ in range(21)
        )
    print_header("Start to a window", "Gridproof", "Empty PySide6 window", "Ratio")
    print_row(
        "Bundled",
        format_milliseconds(bundle_seconds),
        format_milliseconds(empty_seconds),
        f"{bundle_seconds / empty_seconds:.2f}",
    )
