import numpy as np
import pytest
import python_calamine._python_calamine as calamine

from build_scripts.licences import LicenseNotice, collect_notices, format_notices, load_fallback_license_texts


def collect_notice_titles(*binaries, modules=()):
    entries = [(destination, str(source), "BINARY") for destination, source in binaries]
    return {notice.title.rstrip("0123456789. ") for notice in collect_notices(entries, modules)}


@pytest.mark.parametrize(
    ("destination", "expected"),
    [
        ("PySide6/Qt6Gui.dll", {"HarfBuzz", "libpng", "FreeType"}),
        ("PySide6/Qt/lib/libQt6Gui.so.6", {"HarfBuzz", "libpng"}),
        ("PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui", {"HarfBuzz", "libpng"}),
        ("PySide6/Qt/lib/libicudata.so.73", {"ICU"}),
        ("numpy.libs/msvcp140-a4c2.dll", {"Microsoft Visual C++ runtime"}),
        ("VCRUNTIME140_1.dll", {"Microsoft Visual C++ runtime"}),
        ("libffi-8.dll", {"libffi"}),
        ("python314.dll", {"zlib"}),
        ("libbz2.so.1.0", {"bzip"}),
        ("libexpat.so.1", {"Expat"}),
        ("libffi.so.8", {"libffi"}),
        ("liblzma.so.5", {"liblzma"}),
        ("libmpdec.so.4", {"libmpdec"}),
        ("libmpdec-4.dll", {"libmpdec"}),
        ("libuuid.so.1", {"libuuid"}),
        ("libz.so.1", {"zlib"}),
        ("libzstd.so.1", {"Zstandard"}),
        ("zstd.dll", {"Zstandard"}),
    ],
)
def test_library_adds_the_notices_of_its_components(destination, expected, tmp_path):
    assert expected <= collect_notice_titles((destination, tmp_path / "library")) - collect_notice_titles()


def test_wheel_is_listed_only_if_the_bundle_contains_its_files():
    assert collect_notice_titles(modules=[("numpy", np.__file__, "PYMODULE")]) - collect_notice_titles() == {"numpy"}
    assert collect_notice_titles(("calamine", calamine.__file__)) - collect_notice_titles() == {"python-calamine"}


@pytest.mark.parametrize("destination", ["icuuc.dll", "libstrange.so.1", "PySide6/avcodec-61.dll"])
def test_library_without_a_notice_fails_the_build(destination, tmp_path):
    with pytest.raises(SystemExit, match=destination):
        collect_notice_titles((destination, tmp_path / destination))


def test_wheel_notice_does_not_cover_a_library_that_it_omits():
    with pytest.raises(SystemExit, match="libstrange"):
        collect_notice_titles(("numpy.libs/libstrange.so", np.__file__))


def test_each_referenced_license_is_included_once():
    notices = [LicenseNotice("One", "", ("MIT",)), LicenseNotice("Two", "", ("MIT",))]
    text = format_notices(notices, {"MIT": "Its terms", "Zlib": "Other terms"})
    assert (text.count("Its terms"), text.count("Other terms")) == (1, 0)
    with pytest.raises(SystemExit, match="MIT"):
        format_notices(notices, {})


def test_fallback_uses_debian_texts_and_warns_about_missing_ones(tmp_path, capsys):
    (tmp_path / "LGPL-3").write_text("Its terms")
    texts = load_fallback_license_texts([LicenseNotice("Qt", "", ("LGPL-3.0-only", "FTL"))], tmp_path)
    assert texts == {"LGPL-3.0-only": "Its terms", "FTL": "This trial build lacks the text."}
    assert "lack the texts of FTL. " in capsys.readouterr().err
