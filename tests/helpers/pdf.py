"""Page sizes and inspection functions for tests of printed pages and PDF files."""

import re

from PySide6.QtCore import QSizeF

from gui.printing.canvas import DrawTextCommand

# Printable sizes inside the margins, in tenths of a point.
A4 = QSizeF(5046, 7739)
LETTER = QSizeF(5213, 7240)


def get_text_commands(page):
    """Return the text commands among the draw commands of `page`."""
    return [command for command in page if isinstance(command, DrawTextCommand)]


def count_pdf_pages(pdf_bytes):
    """Return the number of pages in the PDF `pdf_bytes`."""
    return len(re.findall(rb"/Type /Page\b", pdf_bytes))
