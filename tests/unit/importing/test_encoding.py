"""Encoding detection and conversion to UTF-8."""

import gzip
import random

import pytest

from engine import InputError
from engine.importing.formats.encoding import convert_to_utf8

CZECH_TEXT = "Jméno,Matematika,Čeština\nJiří Dvořák,71,80\nVěra Černá,64,92\nTomáš Růžička,88,57\n"


def test_cp1250_is_decoded_and_named_in_diagnostic():
    data, diagnostics = convert_to_utf8(CZECH_TEXT.encode("cp1250"))
    assert data.decode() == CZECH_TEXT
    assert "Windows-1250" in diagnostics[0].text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("name", ["José", "Zoë", "Я", "李", "€", "°", "−", "✓", "O’Neil"])
def test_unicode_with_one_non_ascii_character_has_no_diagnostic(name, encoding):
    text = f"{name},1\nBo,2\n"
    assert convert_to_utf8(text.encode(encoding)) == (text.encode(), [])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_bom_is_decoded(encoding):
    assert convert_to_utf8("2 2\n1 2\n3 4\n".encode(encoding))[0] == b"2 2\n1 2\n3 4\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_late_non_ascii_character_is_detected(encoding):
    text = "Tom Smith,51,72\n" * 50_000 + "Jürgen Müller,3,4\n"
    assert convert_to_utf8(text.encode(encoding))[0] == text.encode()


@pytest.mark.parametrize("prefix", ["BMI", "BM", "MZ", "ID3", "RIFF", "BZh", "OggS", "fLaC"])
def test_text_may_start_like_a_binary_format(prefix):
    data = f"{prefix},Größe\n21,170\n24,182\n".encode()
    assert convert_to_utf8(data) == (data, [])


def test_nul_padding_is_not_detected_as_binary():
    assert convert_to_utf8(b"Ana\0\0,1\nBo\0\0\0,2\n\0")[0] == b"Ana  ,1\nBo   ,2\n"


def test_encoding_option_overrides_detection():
    assert convert_to_utf8("Dvořák".encode("cp1250"), "cp1252") == ("Dvoøák".encode(), [])


@pytest.mark.parametrize(
    "data",
    [
        random.Random(0).randbytes(3000),
        b"%PDF-1.4\n\xe2\xe3",
        b"%PDF-1.4\n",
        gzip.compress(b"1,2\n" * 50, mtime=0),
        b"\0\1\2\3",
    ],
)
def test_binary_files_are_rejected(data):
    with pytest.raises(InputError, match="not a text file"):
        convert_to_utf8(data)


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "李雷"), ("cp1252", "Jürgen Müller")])
@pytest.mark.parametrize("padding_length", range(3))
def test_large_file_encoding_is_detected_after_long_ascii_prefix(encoding, name, padding_length):
    text = "Tom Smith,51,72\n" * 150_000 + "1" * padding_length + f"{name},3,4\n" * 200_000
    assert convert_to_utf8(text.encode(encoding))[0] == text.encode()
