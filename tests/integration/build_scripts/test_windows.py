import re

from build_scripts.windows import INSTALLER_SCRIPT_PATH, write_file_manifest
from engine.utils.version import VERSION


def test_manifest_lists_each_directory_after_its_contents(tmp_path):
    (tmp_path / "bundle/inner").mkdir(parents=True)
    for name in ("app.exe", "inner/é.txt"):
        (tmp_path / "bundle" / name).touch()
    write_file_manifest(tmp_path / "bundle", tmp_path / "list")
    assert (tmp_path / "list").read_bytes().decode("utf-16-le") == "inner\\é.txt\r\ninner\r\napp.exe\r\n"


def test_installer_script_reads_the_version_from_an_existing_file():
    relative_path = re.search(r'!searchparse /file "(.*?)"', INSTALLER_SCRIPT_PATH.read_text("utf-8"))[1]
    version_path = INSTALLER_SCRIPT_PATH.parents[1].joinpath(*relative_path.split("\\"))
    assert f'VERSION = "{VERSION}"' in version_path.read_text("utf-8")
