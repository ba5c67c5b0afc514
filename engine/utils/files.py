"""Atomic file writes that preserve permissions, and the temporary files and directories that they need.

A temporary name encodes the host and the process that created it. So an entry is known to be in use from the moment
that it exists, on every platform and in a directory that several hosts share, and entries left by a killed process
can be removed.
"""

import contextlib
import errno
import os
import re
import shutil
import socket
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterable
from functools import partial
from typing import BinaryIO

from engine.utils.errors import InputError

_PID_NAMESPACE_PATH = "/proc/self/ns/pid"
_ACL_ATTRIBUTE = "system.posix_acl_access"
_ERRNO_MESSAGES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "your share of the disk is full",
    errno.ENOENT: "the folder does not exist",
    errno.EACCES: "the file or its folder is read-only, or another program has the file open",
    errno.EROFS: "the disk is read-only",
    errno.EISDIR: "that is a folder",
}


def create_temp_file_name() -> str:
    """Return a unique name for a file that this process is about to write."""
    return f"{_get_temp_prefix()}{os.getpid()}-{os.urandom(6).hex()}.part"


def create_temp_directory() -> tempfile.TemporaryDirectory[str]:
    """Remove stale temporary files, then create a temporary directory named after this process."""
    remove_stale_temp_files()
    return tempfile.TemporaryDirectory(".part", f"{_get_temp_prefix()}{os.getpid()}-", ignore_cleanup_errors=True)


def remove_stale_temp_files(directory: str | None = None) -> None:
    """Remove the temporary entries of exited processes from `directory` (default: the system's temporary directory).

    Entries that cannot be removed are skipped without an error.
    """
    name_pattern = re.compile(re.escape(_get_temp_prefix()) + r"([0-9]{1,9})-\w+\.part")
    with contextlib.suppress(OSError), os.scandir(directory or tempfile.gettempdir()) as entries:
        for entry in entries:
            if (match := name_pattern.fullmatch(entry.name)) and _has_process_exited(int(match[1])):
                with contextlib.suppress(OSError):
                    if entry.is_dir(follow_symlinks=False):
                        shutil.rmtree(entry.path)
                    else:
                        os.unlink(entry.path)


def _get_temp_prefix() -> str:
    """Return the name prefix that identifies this host.

    It includes the PID namespace, because a container or WSL may share its host's name but has separate PIDs.
    """
    namespace = os.readlink(_PID_NAMESPACE_PATH) if os.path.islink(_PID_NAMESPACE_PATH) else ""
    host_id = os.fsencode(f"{socket.gethostname()} {sys.platform} {namespace}")
    return f".gridproof-{zlib.crc32(host_id):08x}-"


def _has_process_exited(pid: int) -> bool:
    import psutil  # deferred: slow to import, and rarely needed

    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.AccessDenied:
        return False
    except psutil.NoSuchProcess:
        return not psutil.pid_exists(pid)  # Linux can hide other users' processes from status()


def write_atomically(path: str, chunks: Iterable[bytes]) -> None:
    """Write `chunks` to `path`, so that the file is either complete or unchanged, and keeps its permissions.

    Raises:
        InputError: The file cannot be written.
    """
    try:
        if os.path.isdir(path):
            raise IsADirectoryError(errno.EISDIR, path)  # Windows would raise PermissionError instead
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as stream:  # a device or a pipe must not be replaced
                stream.writelines(chunks)
        else:
            _replace_file(os.path.realpath(path), chunks)
    except OSError as error:
        raise InputError(
            f"Cannot save “{path}”: {_describe_os_error(error)}. Nothing was changed.",
            code="save-failed",
            fields={"path": path, "errno": error.errno or 0},
        ) from None


def _describe_os_error(error: OSError) -> str:
    return _ERRNO_MESSAGES.get(error.errno or 0) or error.strerror or str(error)


def _replace_file(path: str, chunks: Iterable[bytes]) -> None:
    """Write a temporary file and rename it to `path`, or copy its contents if the permissions cannot be copied."""
    exists = os.path.exists(path)
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "read-only")
    directory = os.path.dirname(path)
    remove_stale_temp_files(directory)
    remove_stale_temp_files()
    temp_path = os.path.join(directory, create_temp_file_name())
    try:
        with open(temp_path, "xb", opener=partial(os.open, mode=0o600 if exists else 0o666)) as stream:
            needs_in_place_write = exists and not _copy_permissions(path, temp_path)
            stream.writelines(chunks)
            _flush_to_disk(stream)
        if needs_in_place_write:
            _overwrite_in_place(path, temp_path)
        else:
            os.replace(temp_path, path)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(temp_path)


def _overwrite_in_place(path: str, temp_path: str) -> None:
    """Overwrite `path` with the contents of `temp_path`, keeping its inode.

    If this fails midway, `temp_path` is the only complete copy. So it is first renamed to a visible name that
    `remove_stale_temp_files` does not match.
    """
    name = f"gridproof-whole-copy-{os.urandom(6).hex()}{os.path.splitext(path)[1]}"
    backup_path = os.path.join(os.path.dirname(path), name)
    is_partially_written = False
    try:
        os.rename(temp_path, backup_path)
        _preallocate_file(path, os.path.getsize(backup_path))
        is_partially_written = True
        _copy_contents(path, backup_path)
        is_partially_written = False
    except (OSError, KeyboardInterrupt) as error:
        if is_partially_written:
            reason = _describe_os_error(error) if isinstance(error, OSError) else "the save was interrupted"
            raise InputError(
                f"“{path}” is half written: {reason}. The whole is in “{backup_path}”.",
                code="partial-write",
                fields={"path": path, "backup_path": backup_path},
            ) from None
        raise
    finally:
        if not is_partially_written:
            with contextlib.suppress(OSError):
                os.unlink(backup_path)


def _flush_to_disk(stream: BinaryIO) -> None:
    stream.flush()
    os.fsync(stream.fileno())


def _copy_permissions(path: str, temp_path: str) -> bool:
    """Copy the owner, group, ACL and mode of `path` to `temp_path`.

    Return False if that is not permitted, as for another user's file.
    """
    old_stat = os.stat(path)
    new_stat = os.stat(temp_path)
    try:
        if sys.platform != "win32" and (old_stat.st_uid, old_stat.st_gid) != (new_stat.st_uid, new_stat.st_gid):
            os.chown(temp_path, old_stat.st_uid, old_stat.st_gid)
        if sys.platform == "linux":
            _copy_extended_attributes(path, temp_path)
        os.chmod(temp_path, stat.S_IMODE(old_stat.st_mode))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    return True


if sys.platform == "linux":

    def _copy_extended_attributes(path: str, temp_path: str) -> None:
        """Copy the extended attributes, including the ACL. Remove any ACL that `temp_path` inherited."""
        try:
            names = os.listxattr(path)
        except OSError as error:
            if error.errno == errno.ENOTSUP:
                return
            raise
        if _ACL_ATTRIBUTE in os.listxattr(temp_path):
            os.removexattr(temp_path, _ACL_ATTRIBUTE)
        for name in names:
            os.setxattr(temp_path, name, os.getxattr(path, name))


def _preallocate_file(path: str, size: int) -> None:
    """Extend `path` to `size` bytes, so that a full disk is detected before any data is overwritten."""
    old_size = os.path.getsize(path)
    try:
        with open(path, "ab") as stream:
            stream.write(bytes(max(0, size - old_size)))
            _flush_to_disk(stream)
    except OSError, KeyboardInterrupt:
        os.truncate(path, old_size)
        raise


def _copy_contents(path: str, backup_path: str) -> None:
    with open(backup_path, "rb") as source, open(path, "r+b") as stream:
        shutil.copyfileobj(source, stream)
        stream.truncate()
        _flush_to_disk(stream)
