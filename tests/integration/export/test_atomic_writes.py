"""`write_atomically` leaves a file either complete or unchanged, and preserves its permissions."""

import errno
import os
import struct
import sys

import pytest

from engine import InputError
from engine.utils.files import write_atomically
from engine.utils.progress import OperationCancelledError


@pytest.mark.parametrize(
    ("error", "expected_error"),
    [(OSError(errno.ENOSPC, ""), InputError), (OperationCancelledError(), OperationCancelledError)],
)
def test_failed_write_leaves_the_file_unchanged(tmp_path, error, expected_error):
    def iter_chunks():
        yield b"new"
        raise error

    (tmp_path / "out").write_text("old")
    with pytest.raises(expected_error):
        write_atomically(str(tmp_path / "out"), iter_chunks())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.skipif(os.name == "nt", reason="requires POSIX symlinks and file modes")
def test_write_follows_symlinks_and_preserves_the_mode(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_atomically(str(tmp_path / "link"), [b"new"])
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o600)


def build_acl(user_id):
    """Return a POSIX ACL, in Linux's binary format, that grants read and write to the owner and to `user_id`."""
    entries = (1, 6, -1), (2, 6, user_id), (4, 0, -1), (16, 6, -1), (32, 0, -1)
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def get_permissions(path):
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_mode, {name: os.getxattr(path, name) for name in os.listxattr(path)}


@pytest.mark.skipif(sys.platform != "linux", reason="requires Linux ACLs")
@pytest.mark.parametrize("has_access_acl", [True, False])
@pytest.mark.parametrize("can_change_owner", [True, False])
@pytest.mark.parametrize("content", [b"n", b"much longer"])
def test_write_preserves_owner_mode_and_acl(tmp_path, monkeypatch, has_access_acl, can_change_owner, content):
    def raise_permission_error(*_):
        raise PermissionError(errno.EPERM, "")

    path = tmp_path / "marks"
    path.write_text("old")
    path.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    os.setxattr(tmp_path, "system.posix_acl_default", build_acl(77))
    if has_access_acl:
        os.setxattr(path, "system.posix_acl_access", build_acl(88))
    if not can_change_owner:
        monkeypatch.setattr(os, "chown", raise_permission_error)
        monkeypatch.setattr(os, "chmod", raise_permission_error)
    original_permissions = get_permissions(path)
    write_atomically(str(path), [content])
    assert (get_permissions(path), path.read_bytes(), list(tmp_path.iterdir())) == (
        original_permissions,
        content,
        [path],
    )
