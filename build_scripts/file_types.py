"""The file types that Gridproof registers on Linux and macOS, without making itself their default handler."""

MIME_TYPES = (
    "text/csv",
    "text/tab-separated-values",
    "text/plain",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "application/vnd.ms-excel",
    "application/vnd.ms-excel.sheet.macroEnabled.12",
    "application/vnd.ms-excel.sheet.binary.macroEnabled.12",
    "application/vnd.oasis.opendocument.spreadsheet",
)
MAC_DOCUMENT_TYPES = [
    {
        "CFBundleTypeName": "Table",
        "CFBundleTypeRole": "Editor",
        "LSHandlerRank": "Alternate",
        "LSItemContentTypes": [
            "public.comma-separated-values-text",
            "public.tab-separated-values-text",
            "public.plain-text",
            "org.openxmlformats.spreadsheetml.sheet",
            "org.openxmlformats.spreadsheetml.sheet.macroenabled",
            "com.microsoft.excel.xls",
            "org.oasis-open.opendocument.spreadsheet",
        ],
    }
]
