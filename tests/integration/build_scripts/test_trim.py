import shutil
import subprocess
import sys

import pytest

from build_scripts import trim

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="libraries are traced only on Linux")
UNUSED_PLUGIN = "PySide6/Qt/plugins/tls/libtls.so"


def test_only_exclusive_dependencies_of_an_unused_plugin_are_dropped():
    dependencies = {
        UNUSED_PLUGIN: ["libnet.so", "libz.so"],
        "libnet.so": ["libcrypt.so", "libc.so"],
        "libcrypt.so": ["libnet.so"],
        "libz.so": [],
        "solver/core.so": ["libz.so"],
        "solver/loaded_by_path.so": [],
    }
    assert trim.find_required_binaries(dependencies, {UNUSED_PLUGIN}, []) == {
        "libz.so",
        "solver/core.so",
        "solver/loaded_by_path.so",
    }


def test_two_wheels_keep_their_own_copies_of_a_library():
    dependencies = {UNUSED_PLUGIN: ["libf.so"], "a/core.so": ["libf.so"], "a.libs/libf.so": [], "b.libs/libf.so": []}
    assert trim.find_required_binaries(dependencies, {UNUSED_PLUGIN}, []) == dependencies.keys() - {UNUSED_PLUGIN}


def test_symlinks_are_followed_and_dropped_with_their_target():
    dependencies = {
        UNUSED_PLUGIN: ["libf.so.5.0", "libg.so"],
        "a/core.so": ["libf.so"],
        "a/libf.so.5.0": [],
        "a/libg.so.1": [],
    }
    symlinks = [
        ("libf.so", "a/libf.so.5", "SYMLINK"),
        ("a/libf.so.5", "libf.so.5.0", "SYMLINK"),
        ("libg.so", "a/libg.so.1", "SYMLINK"),
    ]
    required = trim.find_required_binaries(dependencies, {UNUSED_PLUGIN}, symlinks)
    assert required == {"a/core.so", "a/libf.so.5.0"}
    assert trim.filter_data_files(symlinks, dependencies.keys() - required) == symlinks[:2]


def test_only_the_translations_of_qt_are_dropped():
    app_translation = ("resources/translations/de.toml", "/from/de.toml", "DATA")
    assert trim.filter_data_files(
        [app_translation, ("PySide6/Qt/translations/qt_de.qm", "/from/qt_de.qm", "DATA"), app_translation], set()
    ) == [app_translation]


@pytest.mark.skipif(not shutil.which("objdump"), reason="needs objdump")
def test_unreadable_binary_fails_the_build(tmp_path):
    (tmp_path / "cut.so").write_bytes(b"\x7fELF")
    with pytest.raises(subprocess.CalledProcessError):
        trim.read_needed_libraries(tmp_path / "cut.so")
