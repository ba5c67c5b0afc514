"""Rendering of a report as one self-contained HTML page."""

import base64
from collections.abc import Iterator, Sequence
from html import escape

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
    HtmlBlock,
    ParagraphStyle,
    PreformattedRow,
    PreformattedText,
    Report,
    ReportCell,
    ReportFigure,
    ReportParagraph,
    ReportTable,
    get_segment_color,
)
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices

_STYLE_SHEET = f"""
body {{ font: 14px/1.4 system-ui, sans-serif; color: {TEXT_COLOR}; background: #fff; overflow-wrap: break-word;
       max-width: {PAGE_WIDTH_PIXELS + 80}px; margin: 2.5em auto; padding: 0 1em; print-color-adjust: exact; }}
h1 {{ font-size: 1.6em; line-height: 1.2; margin: .1em 0 .6em; }}
h2 {{ font-size: 1.2em; color: {ACCENT_COLOR}; margin: 1.4em 0 .4em; break-after: avoid; }}
p {{ margin: .6em 0; }}
.topic {{ color: {ACCENT_COLOR}; font-weight: bold; margin: 0; }}
.headline {{ font-size: 1.1em; font-weight: bold; background: {TINT_COLOR}; border-left: 4px solid {ACCENT_COLOR};
            padding: .6em .9em; margin: 1em 0; }}
.warning {{ color: {WARNING_COLOR}; font-weight: bold; }}
dl {{ display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .15em 1em; margin: .6em 0; }}
dt {{ color: {MUTED_COLOR}; font-weight: bold; }} dd {{ margin: 0; }}
.abreast {{ display: flex; flex-wrap: wrap; gap: .6em 1.2em; align-items: start; margin: .9em 0;
            overflow-x: auto; }}
table {{ border-collapse: collapse; flex: 1; font-size: .93em; font-variant-numeric: tabular-nums; }}
table:only-child {{ flex: initial; min-width: 50%; }}
th, td {{ border-bottom: 1px solid {BORDER_COLOR}; padding: .2em .5em; vertical-align: top; text-align: left; }}
th {{ background: {TINT_COLOR}; vertical-align: bottom; }} tr {{ break-inside: avoid; }}
.n {{ text-align: right; }} .long {{ overflow-wrap: anywhere; min-width: 8em; }}
.bar {{ display: flex; width: 15em; height: .9em; margin-top: .25em; }}
.bar i {{ box-shadow: inset -1px 0 #fff; }}
.legend {{ display: flex; flex-wrap: wrap; gap: 0 1.1em; }}
.legend i {{ display: inline-block; width: .8em; height: .8em; margin-right: .35em; }}
figure {{ flex: 1 1 20em; min-width: 0; margin: 0; break-inside: avoid; }} img {{ width: 100%; }}
.quiet, .legend, figcaption {{ color: {MUTED_COLOR}; font-size: .9em; }}
figure.text {{ flex-basis: 12em; }}
pre {{ border: 1px solid {BORDER_COLOR}; margin: .2em 0 0; padding: .5em .7em; max-height: 24em; overflow: auto; }}
@media print {{ pre {{ max-height: none; white-space: pre-wrap; }} }}
@page {{ margin: 14mm; }}
@media print {{ body {{ font-size: 8.5pt; margin: 0; padding: 0; }} .abreast {{ overflow: visible; }} }}
"""
_PARAGRAPH_TEMPLATES = {
    ParagraphStyle.TOPIC: '<p class="topic">{}</p>',
    ParagraphStyle.TITLE: "<h1>{}</h1>",
    ParagraphStyle.HEADLINE: '<p class="headline">{}</p>',
    ParagraphStyle.WARNING: '<p class="warning">{}</p>',
    ParagraphStyle.HEADING: "<h2>{}</h2>",
    ParagraphStyle.BODY: "<p>{}</p>",
    ParagraphStyle.MUTED: '<p class="quiet">{}</p>',
}
MAX_UNBROKEN_LENGTH = 30  # a cell with more characters may wrap inside a word


def render_report_html(report: Report, progress: ProgressCallback = ignore_progress) -> Iterator[bytes]:
    """Yield the body and the appendix of `report` as one HTML page."""
    return render_html_page(report.title, (*report.body, *report.appendix), progress)


def render_page_head(title: str) -> str:
    """Return the start of an HTML page, up to and including its title element."""
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{escape(title)}</title>'
    )


def render_html_page(
    title: str, blocks: Sequence[HtmlBlock], progress: ProgressCallback = ignore_progress
) -> Iterator[bytes]:
    """Yield a complete HTML page that contains `blocks`."""
    yield f"{render_page_head(title)}<style>{_STYLE_SHEET}</style></head><body>\n".encode()
    for block in blocks:
        texts = _render_table(block, progress) if isinstance(block, ReportTable) else [_render_block(block), "\n"]
        yield from map(str.encode, texts)
    yield b"</body></html>\n"


def _render_block(block: ReportParagraph | DefinitionList | FigureRow | BarLegend | PreformattedRow) -> str:
    match block:
        case ReportParagraph(style, text):
            return _PARAGRAPH_TEMPLATES[style].format(escape(text))
        case DefinitionList(entries):
            items = (f"<dt>{escape(term)}</dt><dd>{escape(definition)}</dd>" for term, definition in entries)
            return f"<dl>{''.join(items)}</dl>"
        case FigureRow(figures):
            return f'<div class="abreast">{"".join(map(_render_figure, figures))}</div>'
        case PreformattedRow(texts):
            return f'<div class="abreast">{"".join(map(_render_preformatted, texts))}</div>'
        case BarLegend(names):
            items = (
                f'<span><i style="background:{get_segment_color(index)}"></i>{escape(name)}</span>'
                for index, name in enumerate(names)
            )
            return f'<p class="legend">{"".join(items)}</p>'


def _render_figure(figure: ReportFigure) -> str:
    png_base64 = base64.b64encode(figure.png).decode()
    caption = escape(figure.caption)
    image = f'<img src="data:image/png;base64,{png_base64}" width="{figure.width}" alt="{caption or "A picture"}">'
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def _render_preformatted(preformatted: PreformattedText) -> str:
    caption = escape(preformatted.caption)
    text = escape(preformatted.text)
    # A browser drops the first line feed after `<pre>`. Adding one preserves a leading line feed in `text`.
    return f'<figure class="text"><figcaption>{caption}</figcaption><pre tabindex="0">\n{text}</pre></figure>'


def _render_table(table: ReportTable, progress: ProgressCallback) -> Iterator[str]:
    """Yield one HTML table for each side-by-side section of `table`."""

    def render_row(cells: Sequence[ReportCell], tag: str) -> str:
        elements = (
            _render_cell(cell, is_numeric, tag) for cell, is_numeric in zip(cells, table.numeric_flags, strict=True)
        )
        return f"<tr>{''.join(elements)}</tr>\n"

    yield '<div class="abreast">'
    rows_per_section = -(-table.row_count // table.compute_section_count())  # rounded up
    for section in iter_slices(max(1, table.row_count), max(1, rows_per_section)):
        yield f"<table><thead>{render_row(table.headers, 'th')}</thead>\n"
        rows = range(table.row_count)[section]
        for batch in iter_slices(len(rows), 100, progress):
            yield "".join(render_row(table.get_row(row), "td") for row in rows[batch])
        yield "</table>"
    yield "</div>\n"


def _render_cell(cell: ReportCell, is_numeric: bool, tag: str) -> str:
    if isinstance(cell, BarCell):
        segments = (
            f'<i style="width:{fraction:.1%};background:{get_segment_color(index)}"></i>'
            for index, fraction in enumerate(cell.fractions)
        )
        return f'<{tag}><div class="bar" role="img" title="{escape(cell.alt_text)}">{"".join(segments)}</div></{tag}>'
    classes = " ".join(["n"] * is_numeric + ["long"] * (len(cell) > MAX_UNBROKEN_LENGTH))
    start_tag = f'{tag} class="{classes}"' if classes else tag
    return f"<{start_tag}>{escape(cell)}</{tag}>"
