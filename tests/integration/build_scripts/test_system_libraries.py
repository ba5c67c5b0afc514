import sys
import sysconfig

import pytest

from build_scripts.system_libraries import ensure_shared_python, has_shared_python

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Python on Windows is always a DLL")


@pytest.fixture
def library_directory(tmp_path, monkeypatch):
    variables = {"LIBDIR": str(tmp_path), "LDVERSION": "3.99", "Py_ENABLE_SHARED": 1}
    monkeypatch.setattr(sysconfig, "get_config_var", variables.get)
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    ("file_name", "expected"),
    [("libpython3.99.so.1.0", True), ("libpython3.99.dylib", True), ("libpython3.99.a", False)],
)
def test_shared_python_is_detected_by_its_library_file(library_directory, file_name, expected):
    (library_directory / file_name).touch()
    assert has_shared_python() == expected


def test_static_python_is_rejected_with_instructions(library_directory):
    with pytest.raises(SystemExit, match=r"(?s)no shared library.*--enable-shared.*dev\.py bundle"):
        ensure_shared_python()
