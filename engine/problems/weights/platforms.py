"""Recognition of course platform exports, as described in `resources/words/platforms.toml`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from engine.importing.inference.context import EvidenceLevel, FindingKind, RuleContext, RuleFinding, ShapeWarning
from engine.importing.layout import TableLayout
from engine.importing.options import ImportOptions
from engine.importing.vocabulary import MAX_HEADER_LENGTH, find_platform_tag, load_vocabulary_file, match_keywords
from engine.problems.weights.score_parser import NOT_ASSIGNED, find_letter_grades, find_used_words
from engine.problems.weights.thresholds import MIN_TIMESTAMP_VALUE
from engine.table.cells import Cells
from engine.table.data import Diagnostic
from engine.utils.text import quote_text


class CoursePlatform(NamedTuple):
    """The header patterns of one platform's export. The fields are the keys of `platforms.toml`."""

    name: str
    signs: Sequence[str]
    needs: int
    tag: str
    not_data: Sequence[str] = ()
    only_data: str = ""
    points: str = ""
    totals: str = ""
    unassigned: str = ""

    def find_non_data_columns(self, headers: Mapping[int, str]) -> list[int]:
        """Return the columns in `headers` that the platform added, such as totals and other forms of an item."""
        data_columns = {
            column for column, header in headers.items() if self.only_data and _search_header(self.only_data, header)
        }
        point_headers = {header for header in headers.values() if self.points and _search_header(self.points, header)}
        item_names = {header.rpartition("(")[0] for header in point_headers}

        def is_added(header: str) -> bool:
            is_total = (
                self.totals and _search_header(self.totals, header) and "total" in match_keywords(header).anywhere
            )
            is_other_form = header not in point_headers and header.rpartition("(")[0] in item_names - {""}
            return bool(is_total or is_other_form) or any(_search_header(pattern, header) for pattern in self.not_data)

        return [
            column
            for column, header in headers.items()
            if (data_columns and column not in data_columns) or is_added(header)
        ]


def _search_header(pattern: str, header: str) -> re.Match[str] | None:
    """Search the last MAX_HEADER_LENGTH characters of `header` for `pattern`, ignoring case."""
    return re.search(pattern, header[-MAX_HEADER_LENGTH:], re.IGNORECASE)


@cache
def _load_platforms() -> list[CoursePlatform]:
    return [CoursePlatform(name, **fields) for name, fields in load_vocabulary_file("platforms").items()]


def identify_platform(headers: Sequence[str]) -> CoursePlatform | None:
    """Return the first platform whose export matches `headers`, or None."""

    def count_signs(platform: CoursePlatform) -> int:
        return sum(any(_search_header(sign, header) for header in headers) for sign in platform.signs)

    matching_platforms = (
        platform for platform in _load_platforms() if headers and count_signs(platform) >= platform.needs
    )
    return next(matching_platforms, None) or _identify_google_forms(headers)


def _identify_google_forms(headers: Sequence[str]) -> CoursePlatform | None:
    """Recognize Google Forms, which follows each question with `[Score]` and `[Feedback]` in any language."""
    suffix_counts = Counter(
        (score.removeprefix(question), feedback.removeprefix(question))
        for question, score, feedback in zip(headers, headers[1:], headers[2:], strict=False)
        if question and all(header.startswith(f"{question} [") and header.endswith("]") for header in (score, feedback))
    )
    score = next((score for (score, _), count in suffix_counts.most_common(1) if count > 1), None)
    return CoursePlatform("Google Forms", (), 0, "", only_data=re.escape(score) + "$") if score else None


def mark_unassigned_cells(layout: TableLayout, raw_cells: Cells, diagnostics: list[Diagnostic]) -> Cells:
    """Replace the platform's text for unassigned work with `NOT_ASSIGNED`, which keeps its meaning in any table."""
    string_indexes = find_used_words(raw_cells)
    platform = identify_platform(layout.get_leading_headers()) if string_indexes else None
    if not platform or not platform.unassigned:
        return raw_cells
    unassigned_indexes = {index for index in string_indexes if raw_cells.strings[index].upper() == platform.unassigned}
    if not unassigned_indexes:
        return raw_cells
    diagnostics.append(
        Diagnostic(
            f"In a {platform.name} export, {quote_text(platform.unassigned)} means {quote_text(NOT_ASSIGNED)}.",
            code="platform-unassigned",
            fields={"platform": platform.name, "text": platform.unassigned},
        )
    )
    strings = [NOT_ASSIGNED if index in unassigned_indexes else text for index, text in enumerate(raw_cells.strings)]
    return Cells(raw_cells.digits, raw_cells.decimal_places, strings)


def parse_header_max_score(header: str) -> str:
    """Return the maximum score in the platform tag of `header`, or an empty string."""
    return tag[1] if (tag := find_platform_tag(header)) and tag.lastindex else ""


def find_platform_columns(context: RuleContext) -> Iterator[RuleFinding]:
    """Yield the columns that a course platform added. A teacher does not write headers exactly as a platform does."""
    if platform := identify_platform(context.layout.get_leading_headers()):
        for column in platform.find_non_data_columns(context.headers):
            yield RuleFinding(column, FindingKind.COMPUTED, EvidenceLevel.STRUCTURAL, f"added by {platform.name}")
        tagged_columns = [column for column, header in context.headers.items() if find_platform_tag(header)]
        total_candidates = [
            column
            for column in tagged_columns
            if platform.totals and _search_header(platform.totals, context.headers[column])
        ]
        if (
            len(tagged_columns) > 1 and total_candidates == tagged_columns[-1:]
        ):  # the course total is last, under any header
            yield RuleFinding(tagged_columns[-1], FindingKind.COMPUTED, EvidenceLevel.STRONG_KEYWORD)


def find_platform_timestamps(context: RuleContext) -> Iterator[RuleFinding]:
    """Report the last column of a platform's export if it holds Unix timestamps, whatever its header's language."""
    if (context.sampled_values[:, -1] >= MIN_TIMESTAMP_VALUE).all() and (
        platform := identify_platform(context.layout.get_leading_headers())
    ):
        column = int(context.layout.columns[-1])
        yield RuleFinding(column, FindingKind.COMPUTED, EvidenceLevel.STRUCTURAL, f"added by {platform.name}")


def detect_letter_grades(context: RuleContext, options: ImportOptions) -> ShapeWarning | None:
    """Run `find_letter_grades` without the columns that a platform added, since those repeat the points."""
    headers = context.layout.get_leading_headers()
    platform = None if options.columns else identify_platform(headers)
    added_columns = platform.find_non_data_columns(dict(enumerate(headers))) if platform else []
    return find_letter_grades(context, options, added_columns)
