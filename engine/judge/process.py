"""Run a subprocess under CPU time, memory and output limits, and kill all its descendants afterwards."""

import contextlib
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import psutil

from engine.domain.contest import ResourceLimits
from engine.judge.verdicts import FailureKind
from engine.utils.errors import InputError
from engine.utils.runtime import get_user_environment, use_system_dll_path
from engine.utils.text import quote_text

if sys.platform != "win32":
    import resource

BYTES_PER_MEGABYTE = 1 << 20
MAX_OUTPUT_BYTES = 16 << 20  # for each of stdout and stderr
STDERR_TAIL_BYTES = 1500
CHILD_SCAN_INTERVAL_SECONDS = 0.1  # a scan is expensive, since it reads every process on the machine
# A program counts as blocked once it has used no CPU for longer than both this timeout and its time limit.
MIN_IDLE_TIMEOUT_SECONDS = 2.0

# Descendants inherit this environment variable, so they can be found even after their parent has exited.
_RUN_ID_VARIABLE = "GRIDPROOF_RUN"
_WINDOWS_EXIT_REASONS = {
    0xC0000005: "an access violation: a bad index or pointer",
    0xC00000FD: "a stack overflow",
    0xC0000094: "a division by zero",
    0xC0000095: "an integer overflow in a division",
    0xC000008E: "a floating-point division by zero",
    0xC000008C: "an index past an array's bounds",
    0xC000001D: "an illegal instruction, often a missing return",
    0xC0000017: "a lack of memory",
    0xC0000374: "a corrupted heap",
    0xC0000409: "an abort, or an overrun buffer on the stack",
    0xC0000135: "a missing DLL",
    0xC0000139: "a DLL of the wrong version",
    0xC000013A: "Ctrl+C",
    0x80000003: "a breakpoint or a trap",
    0xE06D7363: "an uncaught C++ exception",
}


class ProcessResult(NamedTuple):
    """The exit status, output and resource usage of a finished subprocess."""

    failure_kind: FailureKind | None  # a crash or an exceeded limit; the output has not been checked
    exit_status: int
    stdout: bytes
    stderr_tail: str
    cpu_seconds: float
    peak_megabytes: float


class ResourceMonitor:
    """Tracks the total CPU time and the peak memory of a process and its descendants by sampling."""

    def __init__(self, pid: int) -> None:
        self.cpu_seconds = 0.0
        self.peak_megabytes = 0.0
        self._start_time = self._last_active_time = self._last_scan_time = time.perf_counter()
        self._processes: list[psutil.Process] = []  # the root process, then its descendants
        self._cpu_seconds_by_pid: dict[int, float] = {}
        # Almost zero, except under Wine, which reports the caller's CPU time for every process.
        self._baseline_cpu_seconds = 0.0
        with contextlib.suppress(psutil.Error):
            self._processes = [psutil.Process(pid)]
            self._baseline_cpu_seconds = _get_cpu_seconds(self._processes[0])

    @property
    def elapsed_seconds(self) -> float:
        """The wall-clock time since monitoring started."""
        return time.perf_counter() - self._start_time

    @property
    def idle_seconds(self) -> float:
        """The wall-clock time since `cpu_seconds` last increased."""
        return time.perf_counter() - self._last_active_time

    def sample_usage(self) -> None:
        """Update `cpu_seconds` and `peak_megabytes` from the current state of the process tree."""
        now = time.perf_counter()
        if now > self._last_scan_time + CHILD_SCAN_INTERVAL_SECONDS and self._processes:
            self._last_scan_time = now
            with contextlib.suppress(psutil.Error):
                self._processes[1:] = self._processes[0].children(recursive=True)
        resident_bytes = 0
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                self._cpu_seconds_by_pid[process.pid] = max(0.0, _get_cpu_seconds(process) - self._baseline_cpu_seconds)
                memory = process.memory_info()
                resident_bytes += getattr(memory, "peak_wset", memory.rss)  # only Windows reports the peak
        total_cpu_seconds = sum(self._cpu_seconds_by_pid.values())
        if total_cpu_seconds > self.cpu_seconds:
            self.cpu_seconds = total_cpu_seconds
            self._last_active_time = now
        self.peak_megabytes = max(self.peak_megabytes, resident_bytes / BYTES_PER_MEGABYTE)


def describe_exit_status(exit_status: int) -> str:
    """Return a phrase that completes "the program ...", naming the signal or Windows exception if there was one."""
    if -signal.NSIG < exit_status < 0:
        return f"was ended by signal {-exit_status} ({signal.strsignal(-exit_status)})"
    unsigned_status = exit_status & 0xFFFFFFFF
    if reason := _WINDOWS_EXIT_REASONS.get(unsigned_status):
        return f"was ended by {reason} (0x{unsigned_status:X})"
    return f"exited with status {exit_status}"


def run_process(
    command: Sequence[str],
    stdin: bytes | Path,
    limits: ResourceLimits,
    check_cancelled: Callable[[], None],
    working_directory: str | None = None,
    max_stderr_bytes: int = STDERR_TAIL_BYTES,
    extra_environment: Mapping[str, str] | None = None,
) -> ProcessResult:
    """Run `command` until it exits or exceeds a limit, and then kill its process tree.

    The standard streams are files rather than pipes, so neither process can block on them.

    Args:
        stdin: The input, or the path of a file that contains it.
        check_cancelled: Called frequently. It may raise to cancel the run.
        max_stderr_bytes: How much of the end of the error output to retain.

    Raises:
        InputError: The process cannot be started.
    """
    run_id = os.urandom(8).hex()
    preexisting_pids = set(psutil.pids())
    environment = {**get_user_environment(), _RUN_ID_VARIABLE: run_id, "ONLINE_JUDGE": "1", **(extra_environment or {})}
    with (
        _open_input(stdin) as stdin_file,
        tempfile.TemporaryFile() as stdout_file,
        tempfile.TemporaryFile() as stderr_file,
    ):
        try:
            with use_system_dll_path():
                process = subprocess.Popen(
                    _wrap_with_ulimit(command, limits),
                    stdin=stdin_file,
                    stdout=stdout_file,
                    stderr=stderr_file,
                    cwd=working_directory,
                    env=environment,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise InputError(
                f"Cannot start {quote_text(command[0])}: {error.strerror}.",
                code="cannot-start-process",
                fields={"program": command[0]},
            ) from None
        try:
            monitor = ResourceMonitor(process.pid)
            while True:
                monitor.sample_usage()
                has_exited = _poll_process(process, monitor)
                output_size = max(_get_file_size(stdout_file), _get_file_size(stderr_file))
                failure_kind = _find_exceeded_limit(monitor, limits, output_size)
                if failure_kind or has_exited:
                    break
                check_cancelled()
                time.sleep(min(0.005, 0.0003 + monitor.elapsed_seconds / 20))
        finally:
            _kill_process_tree(process, run_id, preexisting_pids)
        stdout_file.seek(0)
        stdout = stdout_file.read(MAX_OUTPUT_BYTES)
        stderr_file.seek(max(0, _get_file_size(stderr_file) - max_stderr_bytes))
        stderr_tail = stderr_file.read(max_stderr_bytes).decode(errors="replace").strip()
    if failure_kind is None and process.returncode:
        failure_kind = FailureKind.CRASH
    return ProcessResult(
        failure_kind, process.returncode, stdout, stderr_tail, monitor.cpu_seconds, monitor.peak_megabytes
    )


def _open_input(stdin: bytes | Path) -> IO[bytes]:
    if isinstance(stdin, Path):
        return stdin.open("rb")
    stream = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    stream.write(stdin)
    stream.seek(0)
    return stream


def _wrap_with_ulimit(command: Sequence[str], limits: ResourceLimits) -> Sequence[str]:
    """Wrap `command` in a shell that raises the stack size to the memory limit and disables core dumps.

    The shell also sets a CPU time limit, which terminates a program that outlives Gridproof.
    """
    if sys.platform == "win32":
        return command  # the linker sets the stack size
    set_stack = f"ulimit -S -s {limits.memory_megabytes << 10} || ulimit -S -s $(ulimit -H -s)"
    script = f'{{ {set_stack}; ulimit -c 0; ulimit -t {math.ceil(limits.cpu_seconds) + 5}; }} 2>/dev/null; exec "$@"'
    return ["/bin/sh", "-c", script, "sh", *command]


if sys.platform == "win32":

    def _poll_process(process: subprocess.Popen[bytes], monitor: ResourceMonitor) -> bool:
        """Return whether `process` has exited."""
        return process.poll() is not None

else:

    def _poll_process(process: subprocess.Popen[bytes], monitor: ResourceMonitor) -> bool:
        """Return whether `process` has exited. If so, update `monitor` with the kernel's exact usage figures."""
        pid, wait_status, usage = os.wait4(process.pid, os.WNOHANG)
        if pid:
            process.returncode = os.waitstatus_to_exitcode(wait_status)
            monitor.cpu_seconds = max(monitor.cpu_seconds, usage.ru_utime + usage.ru_stime)
            # A child inherits its parent's ru_maxrss, so only a higher value measures the child.
            if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
                units_per_megabyte = BYTES_PER_MEGABYTE if sys.platform == "darwin" else 1024
                monitor.peak_megabytes = max(monitor.peak_megabytes, usage.ru_maxrss / units_per_megabyte)
        return bool(pid)


def _find_exceeded_limit(monitor: ResourceMonitor, limits: ResourceLimits, output_size: int) -> FailureKind | None:
    """Return the limit that the process has exceeded, or None. A stalled process exceeds the time limit."""
    if output_size > MAX_OUTPUT_BYTES:
        return FailureKind.OUTPUT_LIMIT
    if monitor.peak_megabytes > limits.memory_megabytes:
        return FailureKind.MEMORY_LIMIT
    is_stalled = (
        monitor.idle_seconds > max(MIN_IDLE_TIMEOUT_SECONDS, limits.cpu_seconds)
        or monitor.elapsed_seconds > 10 * limits.cpu_seconds + 10
    )
    return FailureKind.TIME_LIMIT if monitor.cpu_seconds > limits.cpu_seconds or is_stalled else None


def _get_cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def _get_file_size(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size


def _kill_process_tree(process: subprocess.Popen[bytes], run_id: str, preexisting_pids: set[int]) -> None:
    """Kill `process`, its process group, and every new process whose environment contains `run_id`."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    # A descendant may have left the process group, and may be spawning another process during the scan.
    for _ in range(20):
        new_pids = set(psutil.pids()) - preexisting_pids
        survivors = list(filter(None, (_find_tagged_process(pid, run_id) for pid in new_pids)))
        if not survivors:
            return
        for survivor in survivors:
            with contextlib.suppress(psutil.Error):
                survivor.kill()
        time.sleep(0.005)


def _find_tagged_process(pid: int, run_id: str) -> psutil.Process | None:
    """Return the process `pid` if it inherited `run_id` in its environment, or else None."""
    with contextlib.suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        if process.environ().get(_RUN_ID_VARIABLE) == run_id:
            return process
    return None
