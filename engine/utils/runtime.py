"""Process-wide state: the garbage collector at start-up, and the environment that child processes inherit."""

import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def suspend_gc_for_imports() -> Iterator[None]:
    """Disable the garbage collector within the block, then freeze all existing objects.

    Modules live until exit, so the collector need not scan them, either while they load or later.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


def get_user_environment() -> dict[str, str]:
    """Return the environment variables without the changes that a PyInstaller bundle makes to them."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("_PYI_")}
    if bundle_directory := getattr(sys, "_MEIPASS", None):
        for name in ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
            value = environment.pop(f"{name}_ORIG", environment.pop(name, ""))
            user_paths = [path for path in value.split(os.pathsep) if path and not path.startswith(bundle_directory)]
            if user_paths:
                environment[name] = os.pathsep.join(user_paths)
    return environment


@contextmanager
def use_system_dll_path() -> Iterator[None]:
    """Remove a Windows bundle's directory from the DLL search path within the block.

    Child processes inherit that path independently of the environment variables.
    """
    if sys.platform == "win32" and (bundle_directory := getattr(sys, "_MEIPASS", None)):
        ctypes.windll.kernel32.SetDllDirectoryW(None)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetDllDirectoryW(bundle_directory)
    else:
        yield


@contextmanager
def use_user_environment() -> Iterator[None]:
    """Apply `get_user_environment` within the block, for calls that start a process but accept no environment."""
    saved_environment = dict(os.environ)
    _set_environment(get_user_environment())
    try:
        with use_system_dll_path():
            yield
    finally:
        _set_environment(saved_environment)


def _set_environment(environment: dict[str, str]) -> None:
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update({name: value for name, value in environment.items() if os.environ.get(name) != value})
