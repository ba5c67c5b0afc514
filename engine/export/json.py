"""Export of results as one JSON object."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

from engine.domain.result import SolveResult
from engine.domain.result_columns import get_unique_metadata_headers
from engine.table.data import TableData
from engine.utils.progress import ProgressCallback, ignore_progress

JSON_FORMAT_VERSION = 1


def export_results_json(result: SolveResult, progress: ProgressCallback = ignore_progress) -> Iterator[bytes]:
    """Yield the results as a JSON object. A field whose value is an iterator is streamed as a list."""
    solution = result.solution
    fields = {
        "format": JSON_FORMAT_VERSION,
        "problem": result.question.key,
        "notes": result.notes,
        **solution.build_json_fields(),
    }
    if result.table.metadata_columns and isinstance(rows := fields.get(solution.json_rows_key), Iterable):
        table = result.table if solution.included_rows is None else result.table.select_rows(solution.included_rows)
        fields[solution.json_rows_key] = _add_metadata_fields(rows, table)
    encode = json.JSONEncoder(ensure_ascii=False).encode
    written_count = 0
    for index, (key, value) in enumerate(fields.items()):
        yield f'{"," if index else "{"}\n  "{key}": '.encode()
        if not isinstance(value, Iterator):
            yield encode(value).encode()
            continue
        prefix = "["
        while items := list(islice(value, 2000)):
            written_count += len(items)
            progress(min(1, written_count / max(1, solution.answer_count)))
            whitespace = "\n    " if isinstance(items[0], dict) else " "
            yield (prefix + whitespace + f",{whitespace}".join(map(encode, items))).encode()
            prefix = ","
        yield b" ]"
    yield b"\n}\n"


def _add_metadata_fields(rows: Iterable[dict[str, object]], table: TableData) -> Iterator[object]:
    """Yield each of `rows` with its metadata texts, by header, under the key "carried"."""
    headers = get_unique_metadata_headers(table)
    for row, *texts in zip(rows, *(column.texts for column in table.metadata_columns), strict=True):
        yield {**row, "carried": dict(zip(headers, texts, strict=True))}
