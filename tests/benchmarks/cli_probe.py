"""Run the command line once after a warm-up, and print the fields of `timing.CliMeasurement` to stderr."""

import os
import sys
import time

import resources
from engine.cli.main import main


def read_peak_megabytes():
    """Return this process's peak resident memory."""
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


# Start-up is reported separately, as the time of a whole run on a tiny table. A warm-up run excludes it here.
main(["solve", sys.argv[2], str(resources.EXAMPLES_DIRECTORY / f"{sys.argv[2]}-sample.txt"), "-o", os.devnull])
startup_megabytes = read_peak_megabytes()
start_time = time.perf_counter()
if main(sys.argv[1:]):
    sys.exit(1)
print(
    time.perf_counter() - start_time, read_peak_megabytes(), read_peak_megabytes() - startup_megabytes, file=sys.stderr
)
