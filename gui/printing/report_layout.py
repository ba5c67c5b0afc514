"""Pagination of a report: its paragraphs, figures and tables become pages of draw commands.

Lengths are in tenths of a point. Calls of `progress(0)` only let the job be cancelled.
"""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QImage

from engine.export.report import (
    ACCENT_COLOR,
    BORDER_COLOR,
    MUTED_COLOR,
    PAGE_WIDTH_PIXELS,
    TEXT_COLOR,
    TINT_COLOR,
    WARNING_COLOR,
    BarCell,
    BarLegend,
    DefinitionList,
    FigureRow,
    ParagraphStyle,
    Report,
    ReportBlock,
    ReportCell,
    ReportParagraph,
    ReportTable,
    get_segment_color,
)
from engine.utils.progress import ProgressCallback, ignore_progress
from engine.utils.text import truncate_text
from gui.printing.canvas import DrawCommand, DrawTextCommand, PagedCanvas, PrintFont

MAX_PRINTED_ANSWERS = 500
BODY_FONT_SIZES = 88, 84, 80, 76, 72  # in order of preference
FOOTER_HEIGHT = 200
FOOTER_FONT_SIZE = 68
COLUMN_GAP = 120
RULE_WIDTH = 4
MAX_ROW_LINES = 12  # a taller table row is split into several, so that a page can break between them
MIN_BAR_WIDTH_EMS = 11
PREFERRED_BAR_WIDTH_EMS = 16
MAX_UNWRAPPED_LENGTH = 12  # characters; a cell of at most this length is measured as one word
MAX_WORD_WIDTH_EMS = 14  # a wider word may be broken
MAX_SIDE_BY_SIDE_CAPTION_LINES = 8
_PARAGRAPH_STYLES = {  # (scale of the body font size, color, is bold)
    ParagraphStyle.TOPIC: (1, ACCENT_COLOR, True),
    ParagraphStyle.TITLE: (1.45, TEXT_COLOR, True),
    ParagraphStyle.HEADLINE: (1.08, TEXT_COLOR, True),
    ParagraphStyle.WARNING: (0.95, WARNING_COLOR, True),
    ParagraphStyle.HEADING: (1.2, ACCENT_COLOR, True),
    ParagraphStyle.BODY: (0.95, TEXT_COLOR, False),
    ParagraphStyle.MUTED: (0.88, MUTED_COLOR, False),
}

type WrappedRow = list[list[str] | BarCell]  # for each cell, its lines of text or its bar


def paginate_report(
    report: Report, page_size: QSizeF, progress: ProgressCallback = ignore_progress
) -> list[list[DrawCommand]]:
    """Lay out `report` on pages of the printable size `page_size`, each with a footer.

    A body of two pages is set in a smaller font if that makes it fit on one.
    """

    def lay_out_body(font_size: int) -> _ReportPaginator:
        paginator = _ReportPaginator(PagedCanvas(page_size - QSizeF(0, FOOTER_HEIGHT)), font_size, progress)
        paginator.draw_blocks(report.body)
        return paginator

    paginator = lay_out_body(BODY_FONT_SIZES[0])
    if len(paginator.canvas.pages) == 2:
        for font_size in BODY_FONT_SIZES[1:]:
            candidate = lay_out_body(font_size)
            if len(candidate.canvas.pages) == 1:
                paginator = candidate
                break
    pages = paginator.finish_pages(report.appendix)
    _add_footers(pages, report.title, page_size)
    return pages


def _add_footers(pages: list[list[DrawCommand]], title: str, page_size: QSizeF) -> None:
    """Append `title` and the page number to each of `pages`."""
    font = PrintFont(FOOTER_FONT_SIZE, MUTED_COLOR)
    y = page_size.height() - font.line_height
    truncated_title = truncate_text(title, int(page_size.width() / FOOTER_FONT_SIZE * 1.3))
    for page_number, page in enumerate(pages, 1):
        page_label = f"Page {page_number} of {len(pages)}"
        page.append(DrawTextCommand(0, y, truncated_title, font))
        page.append(DrawTextCommand(page_size.width() - font.measure_width(page_label), y, page_label, font))


class _ReportPaginator:
    """Draws report blocks from top to bottom on a canvas, at one body font size."""

    def __init__(self, canvas: PagedCanvas, font_size: float, progress: ProgressCallback) -> None:
        self.canvas = canvas
        self.font_size = font_size
        self.progress = progress
        self.fonts = {
            style: PrintFont(font_size * scale, color, is_bold)
            for style, (scale, color, is_bold) in _PARAGRAPH_STYLES.items()
        }

    def draw_blocks(self, blocks: Sequence[ReportBlock]) -> None:
        """Draw `blocks` below the existing content, with vertical spacing after each."""
        for block in blocks:
            match block:
                case ReportParagraph():
                    self._draw_paragraph(block)
                case DefinitionList():
                    self._draw_definition_list(block)
                case FigureRow():
                    self._draw_figure_row(block)
                case BarLegend():
                    self._draw_legend(block)
                case _:
                    TablePaginator(self.canvas, block, 0.93 * self.font_size, self.progress).draw_table()
            self.canvas.y += self.font_size * (0.8 if isinstance(block, ReportTable | DefinitionList) else 0.4)

    def finish_pages(self, appendix: Sequence[ReportBlock]) -> list[list[DrawCommand]]:
        """Draw `appendix` and return all pages. It starts on a new page, unless that would increase the page count."""
        appendix_canvas = PagedCanvas(QSizeF(self.canvas.width, self.canvas.height))
        _ReportPaginator(appendix_canvas, self.font_size, self.progress).draw_blocks(appendix)
        pages_with_break = [list(page) for page in (*self.canvas.pages, *appendix_canvas.pages)]
        self.draw_blocks(appendix)
        return min(pages_with_break, self.canvas.pages, key=len)

    def _draw_wrapped_text(self, text: str, font: PrintFont, indent: float = 0, has_background: bool = False) -> None:
        """Draw `text` with line and page breaks. With `has_background`, `indent` applies to both sides."""
        canvas = self.canvas
        text_width = canvas.width - (2 * indent if has_background else indent)
        for line in font.wrap_text(text, text_width):
            self.progress(0)
            canvas.ensure_space(font.line_height)
            if has_background:
                self._draw_background_strip(font.line_height)
            canvas.draw_text(indent, canvas.y, line, font)
            canvas.y += font.line_height

    def _draw_background_strip(self, height: float) -> None:
        """Draw one strip of the headline's background. It overlaps the next, or PDF viewers would show a gap."""
        self.canvas.fill_rect(0, self.canvas.y, self.canvas.width, height + 8, TINT_COLOR)
        self.canvas.fill_rect(0, self.canvas.y, 0.3 * self.font_size, height + 8, ACCENT_COLOR)

    def _draw_paragraph(self, paragraph: ReportParagraph) -> None:
        canvas = self.canvas
        font = self.fonts[paragraph.style]
        margin = 0.55 * self.font_size
        if paragraph.style == ParagraphStyle.HEADLINE:
            self._draw_background_strip(margin)
            canvas.y += margin
            self._draw_wrapped_text(paragraph.text, font, 1.1 * self.font_size, has_background=True)
            self._draw_background_strip(margin)
            canvas.y += margin + 0.3 * self.font_size
            return
        if paragraph.style == ParagraphStyle.HEADING:
            canvas.y += margin
            canvas.ensure_space(9 * self.font_size)  # keeps it on the same page as the next block
        self._draw_wrapped_text(paragraph.text, font)

    def _draw_definition_list(self, definitions: DefinitionList) -> None:
        canvas = self.canvas
        body_font = self.fonts[ParagraphStyle.BODY]
        term_font = PrintFont(0.95 * self.font_size, MUTED_COLOR, bold=True)
        indent = max((term_font.measure_width(term) for term, _ in definitions.entries), default=0) + self.font_size
        for term, definition in definitions.entries:
            canvas.ensure_space(body_font.line_height)
            canvas.draw_text(0, canvas.y, term, term_font)
            self._draw_wrapped_text(definition, body_font, indent)
            canvas.y += 0.15 * self.font_size

    def _draw_figure_row(self, figure_row: FigureRow) -> None:
        """Draw the figures side by side, scaled with the font size. Long captions follow at full width."""
        canvas = self.canvas
        font = self.fonts[ParagraphStyle.MUTED]
        figures = figure_row.figures
        column_width = (canvas.width - COLUMN_GAP * (len(figures) - 1)) / len(figures)
        images = [QImage.fromData(figure.png) for figure in figures]
        scale = min(canvas.width, 0.75 * canvas.height) / PAGE_WIDTH_PIXELS * self.font_size / BODY_FONT_SIZES[0]
        widths = [min(column_width, scale * figure.width) for figure in figures]
        heights = [width * image.height() / image.width() for width, image in zip(widths, images, strict=True)]
        captions = [font.wrap_text(figure.caption, column_width) for figure in figures]
        caption_line_count = max(map(len, captions))
        are_captions_side_by_side = caption_line_count <= MAX_SIDE_BY_SIDE_CAPTION_LINES
        caption_height = caption_line_count * font.line_height if are_captions_side_by_side else 0
        image_height = max(heights)
        canvas.ensure_space(image_height + caption_height)
        for index, image in enumerate(images):
            x = index * (column_width + COLUMN_GAP)
            canvas.fill_rect(x + (column_width - widths[index]) / 2, canvas.y, widths[index], heights[index], image)
            if are_captions_side_by_side:
                for line_index, line in enumerate(captions[index]):
                    canvas.draw_text(x, canvas.y + image_height + line_index * font.line_height, line, font)
        canvas.y += image_height + caption_height
        if not are_captions_side_by_side:
            for figure in figures:
                self._draw_wrapped_text(figure.caption, font)

    def _draw_legend(self, legend: BarLegend) -> None:
        """Draw a color swatch and a name for each bar segment, from left to right with line breaks."""
        canvas = self.canvas
        font = self.fonts[ParagraphStyle.MUTED]
        swatch_size = 0.7 * self.font_size
        x = 0.0
        for segment_index, name in enumerate(legend.names):
            item_width = self.font_size + font.measure_width(name)
            if x and x + item_width > canvas.width:
                x = 0
                canvas.y += font.line_height
            canvas.ensure_space(font.line_height)
            swatch_top = canvas.y + 0.2 * self.font_size
            canvas.fill_rect(x, swatch_top, swatch_size, swatch_size, get_segment_color(segment_index))
            self._draw_wrapped_text(name, font, x + self.font_size)
            x = x + item_width + self.font_size
            canvas.y -= font.line_height  # the next item continues on the same line
        canvas.y += font.line_height


class TablePaginator:
    """Draws one table across pages, in side-by-side sections that each repeat the header row."""

    def __init__(self, canvas: PagedCanvas, table: ReportTable, font_size: float, progress: ProgressCallback) -> None:
        self.canvas = canvas
        self.numeric_flags = table.numeric_flags
        self.section_count = table.compute_section_count()
        self._progress = progress
        rows = [table.get_row(row_index) for row_index in range(table.row_count)]
        section_width = (canvas.width - COLUMN_GAP * (self.section_count - 1)) / self.section_count
        self._fit_columns(table.headers, rows, font_size, section_width)
        # If the header is split into several rows, only the last is repeated.
        *leading_header_rows, self.header_row = self._wrap_row(table.headers, self.bold_font)
        self.rows = leading_header_rows + [part for row in rows for part in self._wrap_row(row, self.regular_font)]

    def draw_table(self) -> None:
        """Draw all rows, distributed evenly over the sections of each page."""
        canvas = self.canvas
        remaining_rows = self.rows
        while remaining_rows:
            canvas.ensure_space(sum(map(self._get_row_height, [self.header_row, *remaining_rows[:2]])))
            top = bottom = canvas.y
            rows_per_section = -(-len(remaining_rows) // self.section_count)  # rounded up
            for section_index in range(min(self.section_count, len(remaining_rows))):
                if not remaining_rows:
                    break
                x = section_index * (sum(self.column_widths) + COLUMN_GAP)
                y = self._draw_row(self.header_row, x, top, self.bold_font)
                bottom_offsets = accumulate(map(self._get_row_height, remaining_rows[:rows_per_section]))
                row_count = max(1, sum(y + offset <= canvas.height for offset in bottom_offsets))
                for row in remaining_rows[:row_count]:
                    y = self._draw_row(row, x, y, self.regular_font)
                remaining_rows = remaining_rows[row_count:]
                bottom = max(bottom, y)
            canvas.y = canvas.height if remaining_rows else bottom

    def _fit_columns(
        self, headers: Sequence[str], rows: list[Sequence[ReportCell]], max_font_size: float, available_width: float
    ) -> None:
        """Set the fonts, the padding and the column widths.

        The font shrinks slightly before words are broken. Spare width goes first to the cells, then to the headers.
        """
        columns = [[row[column_index] for row in rows] for column_index in range(len(headers))]
        for scale in (1, 0.92, 0.84, 0.76):
            self.font_size = max_font_size * scale
            self.regular_font = PrintFont(self.font_size, TEXT_COLOR)
            self.bold_font = PrintFont(self.font_size, TEXT_COLOR, bold=True)
            self.padding = 0.45 * self.font_size
            measurements = map(self._measure_column, headers, columns, strict=True)
            min_widths, cell_widths, preferred_widths = zip(*measurements, strict=True)
            if sum(min_widths) <= available_width:
                break
        preferred_total = sum(preferred_widths)
        if preferred_total <= available_width:
            if self.section_count > 1 or preferred_total > 0.7 * available_width:
                table_width = available_width
            else:
                table_width = max(preferred_total, available_width / 2)
            extra_width = (table_width - preferred_total) / len(preferred_widths)
            self.column_widths = [width + extra_width for width in preferred_widths]
        else:
            widths = [width * min(1, available_width / sum(min_widths)) for width in min_widths]
            widths = _expand_column_widths(widths, cell_widths, available_width)
            self.column_widths = _expand_column_widths(widths, preferred_widths, available_width)

    def _measure_column(self, header: str, cells: Sequence[ReportCell]) -> tuple[float, ...]:
        """Return the padded widths at which no word is broken, no cell wraps, and the header does not wrap either."""
        self._progress(0)
        texts = {cell for cell in cells if isinstance(cell, str)}
        words = {word for text in texts for word in ([text] if len(text) <= MAX_UNWRAPPED_LENGTH else text.split())}
        max_word_width = max(
            [0, *map(self.regular_font.measure_width, words), *map(self.bold_font.measure_width, header.split())]
        )
        min_width = min(max_word_width, MAX_WORD_WIDTH_EMS * self.font_size)
        cell_width = max([max_word_width, *map(self.regular_font.measure_width, texts)])
        if any(isinstance(cell, BarCell) for cell in cells):
            min_width = MIN_BAR_WIDTH_EMS * self.font_size
            cell_width = PREFERRED_BAR_WIDTH_EMS * self.font_size
        preferred_width = max(cell_width, self.bold_font.measure_width(header))
        return tuple(width + 2 * self.padding + 2 for width in (min_width, cell_width, preferred_width))

    def _wrap_row(self, cells: Sequence[ReportCell], font: PrintFont) -> list[WrappedRow]:
        """Wrap `cells` to the column widths, and split the result into rows of at most MAX_ROW_LINES lines."""
        self._progress(0)
        row: WrappedRow = [
            cell if isinstance(cell, BarCell) else font.wrap_text(cell, width - 2 * self.padding)
            for cell, width in zip(cells, self.column_widths, strict=True)
        ]
        return [
            [_slice_cell(cell, start_line) for cell in row]
            for start_line in range(0, _count_row_lines(row), MAX_ROW_LINES)
        ]

    def _get_row_height(self, row: WrappedRow) -> float:
        return _count_row_lines(row) * self.regular_font.line_height + 0.3 * self.font_size

    def _draw_row(self, row: WrappedRow, x: float, y: float, font: PrintFont) -> float:
        """Draw `row` with its top left corner at (`x`, `y`), and return the y coordinate of its bottom."""
        canvas = self.canvas
        height = self._get_row_height(row)
        is_header = font is self.bold_font
        if is_header:
            canvas.fill_rect(x, y, sum(self.column_widths), height, TINT_COLOR)
        canvas.fill_rect(x, y + height - RULE_WIDTH, sum(self.column_widths), RULE_WIDTH, BORDER_COLOR)
        for cell, column_width, is_numeric in zip(row, self.column_widths, self.numeric_flags, strict=True):
            left = x + self.padding
            top = y + 0.13 * self.font_size
            content_width = column_width - 2 * self.padding
            if isinstance(cell, BarCell):
                self._draw_bar(cell, left, top + 0.22 * self.font_size, content_width)
            else:
                if is_header:  # aligned to the bottom
                    top += (_count_row_lines(row) - len(cell)) * font.line_height
                for line_index, line in enumerate(cell):
                    indent = content_width - font.measure_width(line) if is_numeric else 0
                    canvas.draw_text(left + indent, top + line_index * font.line_height, line, font)
            x += column_width
        return y + height

    def _draw_bar(self, bar: BarCell, x: float, y: float, full_width: float) -> None:
        """Draw a stacked bar, in which a fraction of 1 is `full_width` wide."""
        for segment_index, fraction in enumerate(bar.fractions):
            segment_width = fraction * full_width - RULE_WIDTH
            if segment_width > 0:
                self.canvas.fill_rect(x, y, segment_width, 0.8 * self.font_size, get_segment_color(segment_index))
            x += fraction * full_width


def _count_row_lines(row: WrappedRow) -> int:
    return max(1 if isinstance(cell, BarCell) else len(cell) for cell in row)


def _slice_cell(cell: list[str] | BarCell, start_line: int) -> list[str] | BarCell:
    """Return at most MAX_ROW_LINES lines of `cell` from `start_line`. A bar belongs to the first slice only."""
    if isinstance(cell, BarCell):
        return cell if start_line == 0 else []
    return cell[start_line : start_line + MAX_ROW_LINES]


def _expand_column_widths(widths: Sequence[float], max_widths: Sequence[float], available_width: float) -> list[float]:
    """Expand `widths` towards the largest common width that fits, each to at most its entry in `max_widths`.

    Narrow columns reach their maximum first, so short names stay on one line.
    """

    def expand_to(common_width: int) -> list[float]:
        return [max(width, min(common_width, max_width)) for width, max_width in zip(widths, max_widths, strict=True)]

    first_too_wide = bisect(range(int(available_width)), available_width, key=lambda width: sum(expand_to(width)))
    return expand_to(first_too_wide - 1)
