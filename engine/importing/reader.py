"""Runs an import: source → sheets → layout → table. The clipboard, files and the command line all use it."""

from collections.abc import Iterator
from dataclasses import replace

from engine.importing.builder import apply_layout
from engine.importing.continuation import suggest_continuation
from engine.importing.formats.contest import READ_AS_SCANF_ACTION, strip_size_line
from engine.importing.formats.delimited import split_single_column
from engine.importing.hooks import ImportTarget
from engine.importing.layout import TableLayout
from engine.importing.metadata_columns import infer_metadata_columns
from engine.importing.options import ImportOptions
from engine.importing.pivot import pivot_records
from engine.importing.regions import infer_main_region_layout
from engine.importing.result import EMPTY_INPUT_CODE, ImportResult, create_empty_input_error
from engine.importing.schema import SavedDocument, TableSchema
from engine.importing.sheet import Sheet, SheetCollection
from engine.importing.source import Source, find_sheet_index
from engine.table.data import COLUMNS, ROWS, Diagnostic, TableData
from engine.utils.errors import InputError
from engine.utils.progress import ProgressCallback, ignore_progress, scale_progress
from engine.utils.text import format_list, quote_text

MAX_SUMMARY_NAMES = 8  # column names in the summary of an import


def import_table(
    target: ImportTarget,
    source: Source,
    options: ImportOptions | None = None,
    progress: ProgressCallback = ignore_progress,
) -> ImportResult:
    """Import `source` as a table of `target`. Bad input is reported in the result's `error`, and never raised."""
    options = options or ImportOptions()
    import_result = import_tabular_source(target, source, options, progress)
    # A single line or column that could be contest text is imported as that once it has failed as data.
    if (
        import_result.error
        and target.schema.are_default_options(options)
        and any(READ_AS_SCANF_ACTION in diagnostic.suggested_actions for diagnostic in import_result.diagnostics)
    ):
        return import_tabular_source(target, source, options.with_changes(READ_AS_SCANF_ACTION.options), progress)
    return _import_custom_notation(import_result, scale_progress(progress, 1.0, 1.0)) or import_result


def import_tabular_source(
    target: ImportTarget, source: Source, options: ImportOptions, progress: ProgressCallback
) -> ImportResult:
    """Import the selected sheet of `source`, or else the first that holds a table. Custom notations are not tried."""
    try:
        collection = source.load_sheets(target, options, scale_progress(progress, 0.0, 0.7))
        document = _find_document(target, source, collection)
        default_indices = [document.table_sheet_index] if document else range(len(collection.sheets))
        sheet_indices = [find_sheet_index(collection, options.sheet)] if options.sheet else default_indices
    except InputError as error:
        return ImportResult(target, source, options, error=error)
    import_result = ImportResult(target, source, options, error=create_empty_input_error())
    for sheet_index in sheet_indices:
        pending_result = ImportResult(
            target,
            source,
            options,
            sheet_names=collection.names,
            sheet_index=sheet_index,
            case_count=len(collection.sheets) if collection.has_cases else 0,
            document=document if document and sheet_index == document.table_sheet_index else None,
        )
        attempt = _import_sheet(pending_result, collection, scale_progress(progress, 0.7, 1.0))
        if _has_table(attempt) or (import_result.error and import_result.error.code == EMPTY_INPUT_CODE):
            import_result = attempt
        if collection.has_cases or (_has_table(attempt) and attempt.layout and attempt.layout.cell_count != 1):
            break
    diagnostics = _collect_source_diagnostics(import_result, collection, document)
    has_fixed_extent = options.sheet or options.rows or collection.has_cases or document
    if (layout := import_result.layout) and len(collection.names) > 1 and not has_fixed_extent:
        diagnostics += suggest_continuation(target.schema, collection, import_result.sheet_index, layout, options)
    return replace(import_result, diagnostics=tuple(diagnostics))


def iter_cases(import_result: ImportResult) -> Iterator[ImportResult]:
    """Yield the import of each case of a judge's file, given that of one case. Any other result is yielded alone."""
    for case_index in range(import_result.case_count or 1):
        if not import_result.case_count or case_index == import_result.sheet_index:
            yield import_result
        else:
            options = import_result.options._replace(sheet=str(case_index + 1))
            yield import_table(import_result.target, import_result.source, options)


def require_single_case(import_result: ImportResult) -> ImportResult:
    """Return `import_result`, or raise InputError if its source has several cases and none was selected."""
    if import_result.case_count > 1 and not import_result.options.sheet:
        raise InputError(
            f"The input holds {import_result.case_count:,} cases, but this format has room for only one.",
            code="several-cases",
            fields={"case_count": import_result.case_count},
            cli_hint="Choose one with --sheet NUMBER.",
        )
    return import_result


def format_import_summary(schema: TableSchema, table: TableData) -> str:
    """Return a sentence with the size of `table`, its first row name and its first column names."""
    return " ".join(filter(None, format_summary_parts(schema, table)))


def format_summary_parts(schema: TableSchema, table: TableData) -> tuple[str, str]:
    """Return the summary of `table` up to its list of column names, and that list, which may be empty."""
    if not schema.allows_headers:
        return f"Read {schema.describe_size(table)}.", ""
    row_count, column_count = table.shape
    rows_text, columns_text = schema.format_axis_counts(table)
    if table.get_explicit_name(ROWS, 0):
        rows_text += f" ({_format_summary_name(table.row_names[0])}{', …' if row_count > 1 else ''})"
    if not table.column_names:
        return f"Read {rows_text} and {columns_text}.", ""
    names = [
        _format_summary_name(schema.get_export_name(table, COLUMNS, index))
        for index in range(min(MAX_SUMMARY_NAMES, column_count))
    ]
    if column_count > MAX_SUMMARY_NAMES:
        names[-2:] = ["…", _format_summary_name(schema.get_export_name(table, COLUMNS, column_count - 1))]
    return f"Read {rows_text} and {columns_text}:", f"{', '.join(names)}."


def _format_summary_name(name: str) -> str:
    """Return `name` truncated, and in quotation marks only if it has a comma."""
    return quote_text(name) if "," in name else quote_text(name)[1:-1]


def _import_custom_notation(tabular_result: ImportResult, progress: ProgressCallback) -> ImportResult | None:
    """Import the source of `tabular_result` in the problem's own notation, or return None if it is not in one."""
    target = tabular_result.target
    source = tabular_result.source
    options = tabular_result.options
    text = source.get_short_text(options.encoding)
    if not text.strip() or options.rows or options.columns:  # selecting rows or columns implies an ordinary table
        return None
    try:
        table_or_error = tabular_result.error or tabular_result.require_table()
        sheet = target.import_hooks.parse_custom_notation(text, options, table_or_error, progress)
    except InputError as error:
        return ImportResult(target, source, options, error=error)
    return _import_sheet(ImportResult(target, source, options), SheetCollection([sheet]), progress) if sheet else None


def _find_document(target: ImportTarget, source: Source, collection: SheetCollection) -> SavedDocument | None:
    if collection.is_workbook and collection.names and isinstance(source.content, bytes):
        from engine.importing.document_detection import find_saved_document  # deferred: imports zipfile

        return find_saved_document(collection, source.content, target.schema, target.get_document_spec())
    return None


def _has_table(import_result: ImportResult) -> bool:
    """Return whether the sheet seems to hold a table: there is no error, or there are data cells or suggestions."""
    if import_result.error is None:
        return True
    return bool(import_result.error.suggested_actions or (import_result.layout and import_result.layout.cell_count))


def _import_sheet(
    pending_result: ImportResult, collection: SheetCollection, progress: ProgressCallback
) -> ImportResult:
    """Complete `pending_result` with the layout and the table of its sheet in `collection`."""
    target = pending_result.target
    options = pending_result.options
    source = pending_result.source
    sheet = None
    try:
        sheet = _preprocess_sheet(target.schema, collection.sheets[pending_result.sheet_index], options, progress)
        layout = _build_layout(target, sheet, options, source.infers_metadata, scale_progress(progress, 0.0, 0.4))
    except InputError as error:
        # The preview still shows the cells, so that the user can assign their roles.
        return replace(pending_result, layout=TableLayout.from_full_sheet(sheet) if sheet else None, error=error)
    build_result = apply_layout(target, layout, pending_result.matching_document, scale_progress(progress, 0.4, 1.0))
    return replace(
        pending_result,
        layout=layout,
        table=replace(build_result.table, source_name=source.name) if build_result.table else None,
        invalid_mask=build_result.invalid_mask,
        diagnostics=build_result.diagnostics,
        error=build_result.error,
    )


def _preprocess_sheet(schema: TableSchema, sheet: Sheet, options: ImportOptions, progress: ProgressCallback) -> Sheet:
    """Split a single column of delimited text, recognize a saved table by its corner, and strip a size line."""
    if not sheet.cells.size:
        raise create_empty_input_error()
    sheet = split_single_column(sheet, progress)
    if sheet.cells.get_text(0, 0) == schema.corner_header:
        return sheet._replace(has_known_headers=True)
    if sheet.delimiter or sheet.is_data_only or options.header or not schema.allows_headers:
        return sheet
    return strip_size_line(sheet)


def _build_layout(
    target: ImportTarget, sheet: Sheet, options: ImportOptions, infers_metadata: bool, progress: ProgressCallback
) -> TableLayout:
    """Infer the layout of `sheet`, after pivoting it if `options` say that it has one record for each value."""
    schema = target.schema
    infers_metadata = infers_metadata and not options.carry
    if not (options.long or options.get_value(schema.points_option_key)):
        layout = replace(infer_main_region_layout(target, sheet, options, progress), value_options=options)
        if not infers_metadata or not schema.allows_headers:
            return layout
        return target.import_hooks.refine_interactive_layout(infer_metadata_columns(layout))
    sheet = pivot_records(schema, sheet, options, infers_metadata, progress)
    options = options._replace(header="", labels="", carry="")  # they refer to the records, not to the pivot table
    if options.transpose:
        sheet = sheet.transpose()
    layout = target.import_hooks.infer_layout(schema, sheet, options, progress)
    return replace(layout, is_pivoted=True, value_options=options)


def _collect_source_diagnostics(
    import_result: ImportResult, collection: SheetCollection, document: SavedDocument | None
) -> list[Diagnostic]:
    """Return the diagnostics of `import_result`, with those that say which sheet was imported and what it held."""
    schema = import_result.schema
    layout = import_result.layout
    if document:
        diagnostics = _collect_document_diagnostics(import_result, collection, document)
    else:
        diagnostics = list(import_result.diagnostics)
        if collection.is_workbook and layout and layout.sheet.cells.get_text(0, 0) == schema.corner_header:
            from engine.importing.document_detection import describe_missing_settings  # deferred: imports zipfile

            diagnostics.append(describe_missing_settings(collection))
    if len(collection.names) > 1 and not (import_result.options.sheet or collection.has_cases or document):
        diagnostics.insert(0, _describe_sheet_choice(collection, import_result.sheet_index))
    if import_result.table and layout and not layout.sheet.is_data_only:
        summary = Diagnostic(
            format_import_summary(schema, import_result.table),
            is_persistent=False,
            code="import-summary",
            fields={"shape": list(import_result.table.shape)},
        )
        diagnostics.insert(0, summary)
    return diagnostics


def _describe_sheet_choice(collection: SheetCollection, sheet_index: int) -> Diagnostic:
    name = collection.names[sheet_index]
    other_names = [quote_text(other) for index, other in enumerate(collection.names) if index != sheet_index]
    container = "workbook" if collection.sheet_noun == "sheet" else "text"
    return Diagnostic(
        f"Read the {collection.sheet_noun} {quote_text(name)}. The {container} also has {format_list(other_names)}.",
        code="sheet-chosen",
        fields={"sheet": name, "sheet_count": len(collection.names)},
    )


def _collect_document_diagnostics(
    import_result: ImportResult, collection: SheetCollection, document: SavedDocument
) -> list[Diagnostic]:
    """Return the diagnostics of `import_result`, with one that says whether the settings of `document` were used."""
    sheet_name = collection.names[document.settings_sheet_index]
    diagnostics = import_result.diagnostics
    if not import_result.matching_document:
        owner = (
            document.settings.problem_key if import_result.document else collection.names[document.table_sheet_index]
        )
        warning = Diagnostic(
            f"The settings on the sheet {quote_text(sheet_name)} are for {quote_text(owner)}, and were not used.",
            needs_confirmation=True,
            code="settings-not-applicable",
            fields={"sheet": sheet_name, "owner": owner},
        )
        return [*diagnostics, warning]
    if document.fingerprint and import_result.schema.are_default_options(import_result.options):
        # The document is as Gridproof saved it, so nothing needs confirmation.
        diagnostics = [diagnostic for diagnostic in diagnostics if not diagnostic.needs_confirmation]
    settings_source = Diagnostic(
        f"The settings come from the sheet {quote_text(sheet_name)}.",
        is_persistent=False,
        code="settings-sheet",
        fields={"sheet": sheet_name},
    )
    return [settings_source, *diagnostics]
