"""Import of HTML pages with large inline data, and of text whose bytes are all below 128."""

import pytest

from engine.importing import Source, import_table
from engine.importing.formats.encoding import convert_to_utf8
from tests.helpers.tables import COUNCIL, get_cell_texts

HEADER = "<table><tr><th>Member<th>Parks<th>Roads<tr><td>Ana<td>1<td>0"
REMAINING_ROWS = "<tr><td>Bo<td>0<td>1<tr><td>Cy<td>1<td>1</table>"


@pytest.mark.parametrize("kilobytes", [300, 600, 1100, 2500])
@pytest.mark.parametrize("element", ['<img src="data:image/png;base64,{}">', "<!--{}-->", "<script>{}</script>"])
@pytest.mark.parametrize("position", range(3))
def test_large_inline_data_loses_no_rows(kilobytes, element, position):
    parts = [HEADER, REMAINING_ROWS]
    parts.insert(position, element.format("A" * kilobytes * 1000))
    table = import_table(COUNCIL, Source(f"<html>{''.join(parts)}</html>".encode())).require_table()
    assert get_cell_texts(table) == [["1", "0"], ["0", "1"], ["1", "1"]]
    assert not any(diagnostic.needs_confirmation for diagnostic in table.diagnostics)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("header", ["Name,Maths,Art", "Имя,Алгебра,Физика", "Łukasz,Maths,Art"])
def test_utf_16_and_32_without_bom_are_decoded_when_all_bytes_are_ascii(header, encoding):
    text = f"{header}\nAna,71,80\nBo,64,92\nCy,88,57\n"
    assert text.encode(encoding).isascii()
    assert convert_to_utf8(text.encode(encoding))[0] == text.encode()


@pytest.mark.parametrize(
    "data",
    [b"a\x1fb\n1\x1f2\n", b"GIF89a,b\n1,2\n", b"a,+AGEAYg-\n", b"a,~{<:Ky2;S{~}\n", b'<meta charset="windows-1252">'],
)
def test_ascii_is_unchanged_and_has_no_diagnostic(data):
    assert convert_to_utf8(data) == (data, [])
