"""Measure subprocesses, and combine repeated measurements."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class CliMeasurement(NamedTuple):
    """The cost of one run of the command line, as `cli_probe.py` reports it."""

    seconds: float  # excluding start-up
    peak_megabytes: float
    added_megabytes: float  # the increase of the peak after start-up


def time_process(command, input_path=None, output_path=None):
    """Run `command` with redirected stdin and stdout, and return its wall-clock time in seconds."""
    with open(input_path or os.devnull) as stdin, open(output_path or os.devnull, "w") as stdout:
        start_time = time.perf_counter()
        subprocess.run(command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, check=True)
        return time.perf_counter() - start_time


def measure_cli(*arguments, output_path=None):
    """Run the command line with `arguments` in a new process, and return its CliMeasurement."""
    command = [sys.executable, "-m", "tests.benchmarks.cli_probe", *arguments]
    with open(output_path or os.devnull, "w") as stdout:
        process = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, check=True)
    return CliMeasurement(*map(float, process.stderr.splitlines()[-1].split()))


def compute_column_minima(runs):
    """Return the minimum of each measurement across `runs`. Other load on the machine can only add time."""
    return [min(column) for column in zip(*runs, strict=True)]
