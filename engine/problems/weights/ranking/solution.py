"""The solution of the ranking question: totals and ranks, the margin, the weight ranges and the possible winners.

A *win certificate* proves whether a student can rank first under some weights. Its *rivals* are the other students that
the proof refers to.
"""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import compress
from typing import Any, override

import numpy as np

from engine.domain.solution import ResultColumn, ResultValue, ScaledMatrix, Solution, compute_name_ranks
from engine.problems.weights.formatting import format_fractions_prose, format_percent, format_rounded
from engine.problems.weights.missing_scores import UnrankedReason
from engine.problems.weights.ranking import sensitivity
from engine.problems.weights.ranking.settings import (
    ORDER_SETTING,
    PINNED_WEIGHTS_SETTING,
    WEIGHTS_SETTING,
    IntegerWeights,
    WeightsSetting,
    find_ignored_columns,
    format_weight,
    format_weight_sum,
    get_integer_weights,
    get_weight_texts,
    normalize_weights,
    parse_top_count,
)
from engine.problems.weights.ranking.standings import (
    Standings,
    compute_weighted_totals,
    count_inverted_pairs,
    fill_with_totals,
    rank_students,
    sum_counted_weights,
)
from engine.problems.weights.ranking.winners import MAX_CONTENDERS, WinCertificate, compute_win_certificates
from engine.problems.weights.scaling import RANKING_KEY, SCALE_SETTING, find_empty_subjects, uses_course_points
from engine.problems.weights.score_matrix import ScoreMatrix, compute_max_denominator_bits
from engine.table.cells import Array
from engine.table.data import COLUMNS, ROWS
from engine.utils.progress import ProgressCallback, scale_progress
from engine.utils.text import capitalize_first, format_list, quote_text, truncate_name

# Above either limit, only ranks and totals are computed.
MAX_ANALYSIS_CELLS = 250_000
MAX_ANALYSIS_SUBJECTS = 2000
MAX_SENTENCE_WEIGHTS = 12
MAX_DISPLAYED_SUBJECTS = 40  # subjects that get a segment in a bar, or a column in a sheet

_certificate_cache: dict[object, list[WinCertificate] | None] = {}  # holds only the latest entry


class RankingSolution(Solution):
    """The ranking of the students under the table's weights, with its sensitivity analysis.

    Answer i is about the i-th student by rank, or by row if `ORDER_SETTING` selects table order. Students and subjects
    are those of `score_matrix`, so with categories a subject is a category. Unranked students have no answer and no
    index.
    """

    json_rows_key = "students"

    def __init__(self, matrix: ScaledMatrix, progress: ProgressCallback) -> None:
        table = matrix.table
        self.scale = SCALE_SETTING.get_value(table, RANKING_KEY)
        self.ignored_columns = find_ignored_columns(table, self.scale)
        max_bits = compute_max_denominator_bits(matrix.values.size)
        score_matrix = ScoreMatrix(
            matrix, self.scale, scale_progress(progress, 0.0, 0.02), max_bits, self.ignored_columns
        )
        self.score_matrix = score_matrix
        self.integer_weights = get_integer_weights(score_matrix, WEIGHTS_SETTING)
        self.top_count = parse_top_count(table)
        denominators = sum_counted_weights(score_matrix.uncounted, self.integer_weights, score_matrix.row_count)
        has_no_weight = denominators == 0
        if has_no_weight.any():
            score_matrix.exclude_students(has_no_weight, UnrankedReason.NO_WEIGHT)
        self._denominators = denominators[~has_no_weight]
        super().__init__(matrix, score_matrix.row_count)
        self.notes += score_matrix.get_notes()
        self.included_rows = score_matrix.source_rows if score_matrix.row_count < matrix.row_count else None

        self.normalized_weights = normalize_weights(self.integer_weights)
        self.standings = rank_students(
            score_matrix.scores, score_matrix.uncounted, self.integer_weights, scale_progress(progress, 0.02, 0.05)
        )
        self._numerators, self.order, self.ranks = self.standings
        self.is_aligned_to_table = ORDER_SETTING.get_value(table) == "table"
        self._students_by_answer = np.arange(self.answer_count) if self.is_aligned_to_table else self.order
        self.weight_texts = get_weight_texts(table, WEIGHTS_SETTING)
        self.top_student_count = int(np.count_nonzero(self.ranks <= self.top_count))
        self.pinned_weights: IntegerWeights | None = None
        self.pinned_ranks: Array | None = None
        if any(PINNED_WEIGHTS_SETTING.get_weight_texts(table)):
            self.pinned_weights = get_integer_weights(score_matrix, PINNED_WEIGHTS_SETTING)
            self.pinned_ranks = rank_students(
                score_matrix.scores, score_matrix.uncounted, self.pinned_weights, scale_progress(progress, 0.05, 0.1)
            ).ranks
        self._decimal_places = self._select_decimal_places()
        self._add_blank_weight_note()
        self._add_unused_weight_notes()

        self.margin: sensitivity.Margin | None = None
        self.weight_ranges: list[sensitivity.WeightRange] | None = None
        self.inverted_pairs: tuple[Array, Array] | None = None
        self.win_certificates: list[WinCertificate] | None = None
        # If `has_held_scores`, each uncounted score equals its student's total in `scores` and in `standings`.
        self.scores = score_matrix.scores
        self.unit = score_matrix.unit
        self.has_held_scores = score_matrix.uncounted is None
        self._analyze_sensitivity(max_bits, bool(has_no_weight.any()), progress)

    def _analyze_sensitivity(self, max_bits: int, has_unweighted_students: bool, progress: ProgressCallback) -> None:
        """Compute the margin, weight ranges, inverted pairs and win certificates, or add a note if over a limit."""
        score_matrix = self.score_matrix
        if self.scores.size > MAX_ANALYSIS_CELLS or score_matrix.column_count > MAX_ANALYSIS_SUBJECTS:
            self._add_omission_note(
                f"the table has more than {MAX_ANALYSIS_CELLS:,} scores or {MAX_ANALYSIS_SUBJECTS:,} "
                f"{score_matrix.get_noun(COLUMNS).plural}"
            )
            return
        if score_matrix.uncounted is not None:
            filled = fill_with_totals(
                self.scores, score_matrix.uncounted, self._numerators, self._denominators, max_bits
            )
            if filled is None:
                self._add_omission_note(f"the totals' common denominator is past the limit of 10^{max_bits * 3 // 10}")
                return
            self.scores, denominator = filled
            self.unit /= denominator
            totals = compute_weighted_totals(self.scores, self.integer_weights)
            self.standings = Standings(totals, self.order, self.ranks)
            self.has_held_scores = True
        self.margin, self.weight_ranges = self.compute_sensitivity(
            self.top_student_count, scale_progress(progress, 0.1, 0.18)
        )
        self.inverted_pairs = count_inverted_pairs(
            self.scores, score_matrix.row_count - self.ranks, scale_progress(progress, 0.18, 0.2)
        )
        # The certificates depend on the weights only through uncounted scores, so a slider mostly reuses them.
        depends_on_weights = score_matrix.uncounted is not None or has_unweighted_students
        cache_key = score_matrix.cache_key, self.answer_count, self.integer_weights if depends_on_weights else None
        self.win_certificates = _get_cached_certificates(
            cache_key, lambda: self._compute_certificates(scale_progress(progress, 0.2, 1.0))
        )
        if self.win_certificates is None:
            self.notes.append(
                f"“Can win” was left out: more than {MAX_CONTENDERS:,} {self.matrix.get_noun(ROWS).plural} are in the "
                "running, too many to check."
            )

    def _add_omission_note(self, cause: str) -> None:
        self.notes.append(
            f"Only ranks and totals are shown. How safe the lead is and who else can win were left out, since {cause}."
        )

    def _expand_to_all_columns[T](self, values: Iterable[T], default: T) -> list[T]:
        """Return a value for each column, from `values` for the active ones and `default` for the others."""
        remaining = iter(values)
        return [next(remaining) if is_active else default for is_active in self.score_matrix.is_active.tolist()]

    def compute_sensitivity(
        self, top_count: int, progress: ProgressCallback
    ) -> tuple[sensitivity.Margin | None, list[sensitivity.WeightRange]]:
        """Return the margin and the weight ranges of the first `top_count` students, ignoring inactive columns."""
        is_active = self.score_matrix.is_active
        scores = self.scores[:, is_active]
        weights = tuple(compress(self.integer_weights, is_active))
        margin = sensitivity.compute_margin(
            scores, weights, self.standings, top_count, scale_progress(progress, 0.0, 0.6)
        )
        ranges = sensitivity.compute_weight_ranges(
            scores, weights, self.standings, top_count, scale_progress(progress, 0.6, 1.0)
        )
        if margin is not None:
            margin = margin._replace(tying_weights=self._expand_to_all_columns(margin.tying_weights, Fraction(0)))
        return margin, self._expand_to_all_columns(ranges, (Fraction(0), Fraction(1)))

    def _compute_certificates(self, progress: ProgressCallback) -> list[WinCertificate] | None:
        """Compute the win certificates on the active columns, with a weight of 0 for each inactive one."""
        certificates = compute_win_certificates(self.scores[:, self.score_matrix.is_active], progress)
        return certificates and [
            certificate._replace(winning_weights=tuple(self._expand_to_all_columns(certificate.winning_weights, 0)))
            if certificate.winning_weights
            else certificate
            for certificate in certificates
        ]

    def _add_blank_weight_note(self) -> None:
        texts = WEIGHTS_SETTING.get_weight_texts(self.matrix.table)
        if not any(texts):
            return
        is_empty = find_empty_subjects(self.matrix.table.cells)  # empty subjects have a separate note
        subjects = [
            subject
            for subject, text in enumerate(texts)
            if not text and not is_empty[list(self.score_matrix.get_source_columns(subject))].all()
        ]
        if subjects:
            names = format_list(list(map(self.score_matrix.get_column_name, subjects[:6])), len(subjects))
            verb = "it does" if len(subjects) == 1 else "they do"
            self.notes.append(f"No weight is given for {names}, so {verb} not count.")

    def _add_unused_weight_notes(self) -> None:
        for setting in WEIGHTS_SETTING, PINNED_WEIGHTS_SETTING:
            if unused_texts := setting.find_unused_weights(self.matrix.table):
                texts = format_list(list(map(quote_text, unused_texts)))
                self.notes.append(f"The categories have changed, so these {setting.label.lower()} go unused: {texts}.")

    def _select_decimal_places(self) -> int:
        """Return the decimal places that show all totals exactly, or else that distinguish the first 100."""
        totals = {self.get_total(student) for student in self.order[:100].tolist()}
        if self.answer_count <= 100:
            for decimal_places in range(3):
                if all(10**decimal_places % total.denominator == 0 for total in totals):
                    return decimal_places
        for decimal_places in range(2, 12):
            if len({format_rounded(total, decimal_places) for total in totals}) == len(totals):
                return decimal_places
        return 12

    def get_total(self, student: int) -> Fraction:
        """Return the exact weighted average of the counted scores of `student`."""
        return Fraction(int(self._numerators[student]), int(self._denominators[student])) * self.score_matrix.unit

    def format_total(self, student: int, extra_decimal_places: int = 0) -> str:
        """Format the total of `student` with the ranking's precision, plus `extra_decimal_places`."""
        return format_rounded(self.get_total(student), self._decimal_places + extra_decimal_places)

    def get_score(self, student: int, subject: int) -> Fraction:
        """Return the scaled score, or the student's total where it is uncounted."""
        if self.score_matrix.is_uncounted(student, subject):
            return self.get_total(student)
        return self.score_matrix.get_score(student, subject)

    def get_contribution(self, student: int, subject: int) -> Fraction:
        """Return the term that `subject` adds to the total of `student`: score × normalized weight."""
        return self.get_score(student, subject) * self.normalized_weights[subject]

    def get_student_index(self, answer: int) -> int:
        """Return the student whom `answer` is about."""
        return int(self._students_by_answer[answer])

    def get_answer_index(self, student: int) -> int:
        """Return the answer that is about `student`."""
        return int((self._students_by_answer == student).argmax())

    @override
    def find_matching_answer(self, previous: Solution, answer: int) -> int:
        """Return the answer about the same student, or about the new leader if `answer` was about the leader."""
        if not isinstance(previous, RankingSolution) or previous.get_student_index(answer) == previous.order[0]:
            return self.get_answer_index(int(self.order[0]))
        return self.get_answer_index(previous.get_student_index(answer))

    def _build_column(
        self,
        header: str,
        get_value: Callable[[int], ResultValue],
        get_sort_keys: Callable[[], Array] | None = None,
        **options: Any,
    ) -> ResultColumn:
        """Build a column from values and sort keys that are indexed by student. The default sort is by rank."""

        def get_answer_sort_keys() -> Array:
            keys: Array = get_sort_keys() if get_sort_keys else self.order.argsort()
            return keys[self._students_by_answer]

        return ResultColumn(
            header, lambda answer: get_value(self.get_student_index(answer)), get_answer_sort_keys, **options
        )

    def _compute_name_ranks(self) -> Array:
        return compute_name_ranks(self.matrix.table, ROWS)[self.score_matrix.source_rows]

    @override
    def build_columns(self) -> list[ResultColumn]:
        columns = [
            self._build_column("Rank", lambda student: int(self.ranks[student])),
            self._build_column(
                capitalize_first(self.score_matrix.get_noun(ROWS)),
                self.score_matrix.get_row_name,
                self._compute_name_ranks,
                is_numeric=False,
                row_indices=self.score_matrix.source_rows[self._students_by_answer],
            ),
            self._build_column("Weighted average", self.format_total, lambda: -self.ranks),
        ]
        if (pinned_ranks := self.pinned_ranks) is not None:
            rank_gains = np.where(pinned_ranks > 0, pinned_ranks - self.ranks, 0)
            columns.append(
                self._build_column(
                    "Change",
                    lambda student: _format_rank_change(int(rank_gains[student])) if pinned_ranks[student] else "",
                    lambda: rank_gains,
                    description="Places gained or lost, since you chose to compare weights.",
                )
            )
        if certificates := self.win_certificates:
            columns.append(
                self._build_column(
                    "Can win",
                    lambda student: "yes" if certificates[student].winning_weights else "no",
                    lambda: np.array([not certificate.winning_weights for certificate in certificates], int),
                    is_numeric=False,
                    description=f"Whether some weights would put this {self.score_matrix.get_noun(ROWS)} first.",
                )
            )
        return columns

    @override
    def build_view_columns(self) -> list[ResultColumn]:
        """Add a column of stacked bars. A segment is measured from 0, or from its subject's minimum if negative."""
        min_scores = np.minimum(self.score_matrix.scores[:, :MAX_DISPLAYED_SUBJECTS].min(axis=0), 0).tolist()
        baselines = [
            min_score * self.score_matrix.unit * weight
            for min_score, weight in zip(min_scores, self.normalized_weights, strict=False)
        ]
        baseline_sum = sum(baselines)
        max_length = max(self.get_total(int(self.order[0])) - baseline_sum, Fraction(0)) or 1

        def get_bar_fractions(answer: int) -> list[float]:
            student = self.get_student_index(answer)
            lengths = [self.get_contribution(student, subject) - baseline for subject, baseline in enumerate(baselines)]
            remainder = self.get_total(student) - baseline_sum - sum(lengths)
            return [float(min(1, max(0, length / max_length))) for length in (*lengths, remainder)]

        def describe_contributions(student: int) -> str:
            lines = []
            for subject in range(len(baselines)):
                contribution = format_rounded(self.get_contribution(student, subject), 2)
                suffix = " (uncounted, held at the total)" if self.score_matrix.is_uncounted(student, subject) else ""
                lines.append(f"{self.score_matrix.get_column_name(subject)}: {contribution}{suffix}")
            return "\n".join(lines)

        columns = self.build_columns()
        bar_column = self._build_column(
            f"What each {self.score_matrix.get_noun(COLUMNS)} adds",
            describe_contributions,
            is_numeric=False,
            get_bar_fractions=get_bar_fractions,
        )
        return [*columns[:3], bar_column, *columns[3:]]

    @override
    def build_sheet_columns(self) -> list[ResultColumn]:
        score_matrix = self.score_matrix
        rank_column, name_column, _, *optional_columns = self.build_columns()
        if (pinned_ranks := self.pinned_ranks) is not None:
            optional_columns[0] = self._build_column(
                "Rank when pinned", lambda student: int(pinned_ranks[student]) or ""
            )
        columns = [
            rank_column,
            name_column._replace(header="Student"),
            self._build_column("Total", lambda student: _to_trimmed_decimal(self.format_total(student, 2))),
            *optional_columns,
        ]
        names = score_matrix.get_column_names() if score_matrix.column_count <= MAX_DISPLAYED_SUBJECTS else []
        if score_matrix.has_categories:
            for category, name in enumerate(names):
                columns.append(self._build_column(f"{name} score", partial(self._get_score_cell, category)))
        for subject, name in enumerate(names):
            header = f"{name} × {format_percent(self.normalized_weights[subject])}"
            columns.append(self._build_column(header, partial(self._get_contribution_cell, subject)))
        return [
            *columns,
            self._build_column("Total's numerator", lambda student: self.get_total(student).numerator),
            self._build_column("Total's denominator", lambda student: self.get_total(student).denominator),
        ]

    @override
    def get_summary_columns(self) -> list[ResultColumn]:
        rank_column, name_column, total_column, *_ = self.build_sheet_columns()
        return [name_column, total_column, rank_column]

    def _get_score_cell(self, category: int, student: int) -> Decimal | str:
        if self.score_matrix.is_uncounted(student, category) or not self.score_matrix.is_active[category]:
            return ""
        score = self.score_matrix.get_score(student, category)
        return _to_trimmed_decimal(format_rounded(score, self._decimal_places + 2))

    def _get_contribution_cell(self, subject: int, student: int) -> Decimal:
        return _to_trimmed_decimal(format_rounded(self.get_contribution(student, subject), self._decimal_places + 2))

    @override
    def build_json_fields(self) -> dict[str, object | Iterator[object]]:
        margin = self.margin
        certificates = self.win_certificates
        unranked = ((row, reason) for reason, rows in self.score_matrix.unranked.items() for row in rows.tolist())
        return {
            **({"categories": self.score_matrix.get_column_names()} if self.score_matrix.has_categories else {}),
            "weights": list(map(str, self.normalized_weights)),
            "top": self.top_count,
            "scale": self.scale,
            "students": map(self._build_json_student, range(self.answer_count)),
            "margin": margin
            and {
                "shift": str(margin.weight_shift),
                "ahead": margin.leading_student + 1,
                "behind": margin.trailing_student + 1,
                "weights": list(map(str, margin.tying_weights)),
            },
            "ranges": self.weight_ranges and [list(map(str, bounds)) for bounds in self.weight_ranges],
            "winners": certificates
            and (
                {"student": student + 1, "weights": list(map(str, normalize_weights(certificate.winning_weights)))}
                for student, certificate in enumerate(certificates)
                if certificate.winning_weights
            ),
            "unranked": [
                {"row": row + 1, "name": self.matrix.get_row_name(row), "reason": reason.name.lower()}
                for row, reason in sorted(unranked)
            ],
        }

    def _build_json_student(self, student: int) -> object:
        score_matrix = self.score_matrix
        fields = {
            "student": student + 1,
            "name": score_matrix.get_row_name(student),
            "total": str(self.get_total(student)),
            "rank": int(self.ranks[student]),
        }
        if score_matrix.has_categories:
            fields["scores"] = [str(self.get_score(student, category)) for category in range(score_matrix.column_count)]
        if score_matrix.uncounted is not None:
            fields["uncounted"] = (np.flatnonzero(score_matrix.uncounted[student]) + 1).tolist()
        if self.pinned_ranks is not None:
            fields["pinned_rank"] = int(self.pinned_ranks[student]) or None
        if self.win_certificates and (certificate := self.win_certificates[student]).rivals:
            mixture = zip(certificate.rivals, normalize_weights(certificate.rival_mixture), strict=True)
            fields["blocked_by"] = [{"student": rival + 1, "share": str(fraction)} for rival, fraction in mixture]
        return fields

    def _format_subject_name(self, subject: int) -> str:
        return truncate_name(self.score_matrix.get_column_name(subject))

    def format_weight_list(self, weights: IntegerWeights) -> str:
        """Format `weights` as in "Maths 40% and Art 60%", omitting the subjects whose weight is 0."""
        weighted_subjects = [subject for subject, weight in enumerate(weights) if weight]
        listed_subjects = weighted_subjects[:MAX_SENTENCE_WEIGHTS]
        weight_sum = sum(weights)
        texts, suffix = format_fractions_prose([Fraction(weights[subject], weight_sum) for subject in listed_subjects])
        items = [
            f"{self._format_subject_name(subject)} {text}" for subject, text in zip(listed_subjects, texts, strict=True)
        ]
        return format_list(items, len(weighted_subjects), len(listed_subjects)) + suffix

    def has_equal_weights(self, weights: IntegerWeights) -> bool:
        """Return whether all active columns have the same weight."""
        return len(set(compress(weights, self.score_matrix.is_active))) == 1

    def describe_weights(self, weights: IntegerWeights) -> str:
        """Return a noun phrase for `weights` that can follow "with", such as "equal weights"."""
        if self.has_equal_weights(weights):
            return "equal weights"
        if sum(weights) == max(weights):
            return f"all the weight on {self._format_subject_name(weights.index(max(weights)))}"
        return f"the weights {self.format_weight_list(weights)}"

    def _describe_entered_weights(self, setting: WeightsSetting, weights: IntegerWeights) -> str:
        """Return a phrase like that of `describe_weights`, but with the values as they were entered in `setting`."""
        table = self.matrix.table
        if self.has_equal_weights(weights) or sum(weights) == max(weights):
            return self.describe_weights(weights)
        if not any(setting.get_weight_texts(table)) and uses_course_points(table):
            determiner = "each category's full" if self.score_matrix.has_categories else "the"
            return f"weights in proportion to {determiner} points possible"
        texts = get_weight_texts(table, setting)
        subjects = [subject for subject, weight in enumerate(weights) if weight]
        items = [
            f"{self._format_subject_name(subject)} {format_weight(texts[subject])}"
            for subject in subjects[:MAX_DISPLAYED_SUBJECTS]
        ]
        sum_text = format_weight_sum([texts[subject] for subject in subjects])
        return f"the weights {format_list(items, len(subjects), MAX_DISPLAYED_SUBJECTS)}, which add up to {sum_text}"

    @override
    def describe_settings(self) -> str:
        table = self.matrix.table
        text = f"Ranked with {self._describe_entered_weights(WEIGHTS_SETTING, self.integer_weights)}."
        if self.pinned_weights:
            pinned_text = self._describe_entered_weights(PINNED_WEIGHTS_SETTING, self.pinned_weights)
            text += f" “Change” compares this with {pinned_text}."
        student_noun = self.score_matrix.get_noun(ROWS)
        subject_noun = self.score_matrix.get_noun(COLUMNS)
        text += " " + self.score_matrix.describe_settings(
            f"Where {subject_noun.with_indefinite_article} is uncounted, the {student_noun}'s other weights grow in "
            "proportion."
        )
        if (
            self.score_matrix.has_categories
            and uses_course_points(table)
            and not any(WEIGHTS_SETTING.get_weight_texts(table))
        ):
            text += (
                " A category keeps its weight where only some of its scores count, "
                "so a total can differ from points earned / points possible."
            )
        return text


def _get_cached_certificates(
    key: object, compute_certificates: Callable[[], list[WinCertificate] | None]
) -> list[WinCertificate] | None:
    """Return the cached certificates for `key`, or compute them and replace the cache entry."""
    entries = dict(_certificate_cache)
    if key not in entries:
        entries = {key: compute_certificates()}
        _certificate_cache.clear()
        _certificate_cache.update(entries)
    return entries[key]


def _format_rank_change(rank_gain: int) -> str:
    if rank_gain > 0:
        return f"▲ {rank_gain}"
    return f"▼ {-rank_gain}" if rank_gain else "="


def _to_trimmed_decimal(text: str) -> Decimal:
    """Convert `text`, which must have a decimal point, to a `Decimal` without trailing zeros."""
    return Decimal(text.rstrip("0").rstrip("."))
