"""Run and control an Xvfb display, for the end-to-end tests and the benchmarks."""

import contextlib
import os
import subprocess
import time

TIMEOUT_SECONDS = 60
POLL_INTERVAL_SECONDS = 0.004  # short, because a benchmark measures start-up time by polling


class VirtualDisplay:
    """A running Xvfb display. It has no window manager, so a window receives keys only after `focus_window`."""

    def __init__(self, environment):
        self.environment = environment

    def _run_command(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, timeout=TIMEOUT_SECONDS)

    def run_xdotool(self, *arguments):
        """Run xdotool on this display, and assert that it succeeds."""
        result = self._run_command("xdotool", *arguments)
        assert result.returncode == 0, f"xdotool {arguments}: {result.stderr.decode()}"

    def find_window(self, title, process):
        """Return the ID of `process`'s visible window whose title matches the regex `title`, or "" if none is found.

        Callers should retry: a search also fails if any other window closes during it.
        """
        search = ("search", "--onlyvisible", "--all", "--pid", str(process.pid), "--name", f"^{title}$")
        return self._run_command("xdotool", *search).stdout.decode().strip()

    def focus_window(self, title, process):
        """Wait for `process`'s window whose title matches the regex `title`, and give it the keyboard focus."""
        window = wait_until(lambda: self.find_window(title, process), f"the window {title!r}", process)
        self.run_xdotool("windowfocus", "--sync", window)

    def read_clipboard(self):
        """Return the clipboard's content as bytes."""
        return self._run_command("xclip", "-selection", "clipboard", "-o").stdout

    def write_clipboard(self, data):
        """Put the bytes `data` on the clipboard, and wait until they can be read back."""
        discard_output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(
            ["xclip", "-selection", "clipboard"], input=data, env=self.environment, check=True, **discard_output
        )
        # xclip returns before it owns the clipboard.
        wait_until(lambda: self.read_clipboard() == data, "xclip to own the clipboard")


def wait_until(predicate, description, process=None):
    """Poll `predicate` and return its first truthy result. Fail if `process` exits or TIMEOUT_SECONDS elapse."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := predicate()):
        if process is not None and process.poll() is not None:
            raise AssertionError(f"Process exited with status {process.returncode} while waiting for {description}")
        if time.monotonic() >= deadline:
            raise AssertionError(f"Timed out after {TIMEOUT_SECONDS} s waiting for {description}")
        time.sleep(POLL_INTERVAL_SECONDS)
    return result


@contextlib.contextmanager
def start_virtual_display():
    """Yield a VirtualDisplay on a new Xvfb server, and terminate the server on exit."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            environment = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
            display_number = server.stdout.readline().strip()
            yield VirtualDisplay(environment | {"DISPLAY": f":{display_number}", "QT_QPA_PLATFORM": "xcb"})
        finally:
            server.terminate()
