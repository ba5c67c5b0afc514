"""Parsing of a roll call: the meaning of each vote text or code, and the conversion of raw cells to votes."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from itertools import permutations
from typing import override

import numpy as np

from engine.importing.inference.thresholds import SAMPLE_ROW_COUNT
from engine.importing.options import OPTION_NONE, ImportOptions, ProblemOption, join_option_list, split_option_list
from engine.importing.sheet import ESCAPE_PREFIX, Sheet
from engine.importing.values.base import (
    FORMULA_ERROR_PATTERN,
    KIND_MISSING,
    KIND_TEXT,
    KIND_TYPO,
    KIND_VALUE,
    CellClassifier,
    CellItem,
    CellParser,
    count_kinds,
    find_distinct_texts,
    load_cell_vocabulary,
    normalize_cell_text,
    sample_evenly,
    substitute_items,
)
from engine.importing.values.numbers import estimate_number
from engine.importing.vocabulary import get_spellings
from engine.problems.council.import_rules import MAX_VOTE_CODES, SAMPLE_COLUMN_COUNT
from engine.problems.council.vote_block import find_shared_words, normalize_vote
from engine.problems.council.vote_codes import MAX_DISTINCT_CODES, MIN_CODE_FRACTION, find_code_pairs, find_word_pairs
from engine.problems.council.vote_status import ABSENT, ABSTAINED, OTHER_REASON
from engine.table.cells import (
    TEXT_CODE,
    Array,
    BlankReason,
    Cells,
    is_numeric_text,
    parse_typed_number,
)
from engine.table.data import Diagnostic
from engine.utils.errors import InputError, SuggestedAction
from engine.utils.progress import ProgressCallback, ignore_progress, iter_slices
from engine.utils.text import format_count, format_list, quote_text

YES_OPTION = ProblemOption(
    key="yes",
    metavar="WORD[,WORD]",
    cli_help="votes: what counts as yes; everything else is then not yes",
    form_label="Counts as yes",
    placeholder="the usual words, or 1",
    guessed_summary="if you then say which vote means yes",
)
NO_OPTION = ProblemOption(
    key="no",
    metavar="WORD[,WORD]",
    cli_help="votes: what counts as no, or none; the rest then counts as other",
    form_label="Counts as no",
    placeholder="the usual words, or 0",
)
_VOTE_WORDS = ("yes", "yea", "aye", "no", "nay", "true", "false", "for", "against")
_SHORT_TYPOS = ("o", "l", "yy", "nn")  # for 0, 1, y and n

MAX_LISTED_VOTE_TEXTS = 20


class VoteType(Enum):
    """The meaning of a cell's text as a vote."""

    YES = auto()
    NO = auto()
    ABSTAINED = auto()
    ABSENT = auto()
    UNKNOWN = auto()  # a word that counts as neither yes nor no
    INVALID = auto()


class VoteClassifier:
    """Maps texts to vote types, using the options `yes` and `no` if set and the default words otherwise."""

    def __init__(self, options: ImportOptions, table_texts: Iterable[str] = ()) -> None:
        table_texts = list(table_texts)
        self.explicit_yes_keys = set(map(normalize_vote, split_option_list(options.get_value(YES_OPTION.key))))
        self.explicit_no_keys = set(map(normalize_vote, split_option_list(options.get_value(NO_OPTION.key))))
        self.yes_keys = self.explicit_yes_keys or {"1", "t", *load_cell_vocabulary().yes}
        self.no_keys = (
            self.explicit_no_keys or {"0", "f", *load_cell_vocabulary().no, *find_crosses(table_texts)} - self.yes_keys
        )
        if not (self.explicit_yes_keys or self.explicit_no_keys) and _is_zero_placeholder(table_texts):
            self.no_keys.discard("0")

    def classify_vote(self, text: str) -> VoteType:
        """Return the type of `text`. A number or a misspelled vote is INVALID, unless the option `yes` is set."""
        key = normalize_vote(text)
        if key in self.yes_keys or key in self.no_keys:
            return VoteType.YES if key in self.yes_keys else VoteType.NO
        if key in load_cell_vocabulary().neither:
            return VoteType.ABSTAINED if key in load_cell_vocabulary().abstentions else VoteType.ABSENT
        if FORMULA_ERROR_PATTERN.fullmatch(text):
            return VoteType.INVALID
        is_probable_typo = key != "0" and (is_numeric_text(text) or key[:1].isdigit() or is_misspelled_vote(key))
        return VoteType.INVALID if is_probable_typo and not self.explicit_yes_keys else VoteType.UNKNOWN


def _is_zero_placeholder(table_texts: list[str]) -> bool:
    """Return whether `table_texts` has words for both yes and no, and no 1, so that 0 stands for no vote at all."""
    keys = set(map(normalize_vote, table_texts))
    return "1" not in keys and bool(keys & load_cell_vocabulary().yes and keys & load_cell_vocabulary().no)


def find_crosses(table_texts: Iterable[str]) -> frozenset[str]:
    """Return the crosses that mean no, such as `x`: all of them if `table_texts` has a tick, and otherwise none."""
    has_tick = not get_spellings("cell_tick").isdisjoint(map(normalize_cell_text, table_texts))
    return get_spellings("cell_cross") if has_tick else frozenset()


def is_misspelled_vote(text: str) -> bool:
    """Return whether `text` is one edit from a vote word, or one with extra characters: `yse`, `n0`, `yes*`."""
    prefix_match = re.match(r"\W*([^\W\d]+)\b(?!['’]\w)", text)
    if prefix_match and prefix_match[1] != text and prefix_match[1] in (*_VOTE_WORDS, "y", "n"):
        return True
    return text in _SHORT_TYPOS or (len(text) > 1 and any(_is_within_one_edit(text, vote) for vote in _VOTE_WORDS))


def _is_within_one_edit(actual: str, expected: str) -> bool:
    """Return whether `actual` is `expected` after at most one insertion, deletion, substitution or adjacent swap."""
    if abs(len(actual) - len(expected)) > 1:
        return False
    prefix_length = next(
        (index for index, pair in enumerate(zip(actual, expected, strict=False)) if pair[0] != pair[1]), None
    )
    if prefix_length is None:
        return True
    actual = actual[prefix_length:]
    expected = expected[prefix_length:]
    return expected in (actual[1:], expected[0] + actual, expected[0] + actual[1:], actual[1::-1] + actual[2:])


class VoteCellClassifier(CellClassifier):
    """Classifies raw cells for layout inference, with vote codes inferred from a sample of the sheet."""

    def __init__(self, cells: Cells, vote_classifier: VoteClassifier, progress: ProgressCallback) -> None:
        super().__init__(cells, progress)
        self._rows = self.sample_rows(np.arange(self.row_count))
        self._columns = sample_evenly(np.arange(self.column_count), SAMPLE_COLUMN_COUNT)
        self._vote_classifier = vote_classifier
        column_counts = self._count_columns_by_key()
        max_column_count = max(column_counts.values(), default=0)
        self.has_text_votes = any(
            2 * column_counts[text] > max_column_count for text in (*load_cell_vocabulary().yes, "t")
        )
        # In a list of records, one column has all of the votes, and two other columns may share a text by chance.
        self.has_text_votes |= max_column_count <= 2 and any(map(self._is_vote_word_column, self._columns.tolist()))
        # The codes are the default vote words and, if those are absent, the texts that many columns share.
        self._codes = {
            "0",
            "1",
            *load_cell_vocabulary().yes,
            *load_cell_vocabulary().no,
            *vote_classifier.explicit_yes_keys,
            *(("t", "f") if "t" in column_counts else ()),
        }
        self._crosses = find_crosses(column_counts)
        self._codes |= self._crosses
        if vote_classifier.explicit_yes_keys - load_cell_vocabulary().yes or not self.has_text_votes:
            common = {key for key, count in column_counts.items() if count >= max(2, max_column_count / 2)}
            numbers = set(filter(is_numeric_text, common))
            self._codes |= numbers if numbers and self._are_numbers_widespread(numbers, common) else common - numbers
        if self.has_text_votes:
            sample = cells[np.ix_(self._rows, self._columns)]
            self._codes |= find_shared_words(sample, load_cell_vocabulary().yes) - load_cell_vocabulary().neither
        self._numeric_codes = [float(code) for code in self._codes if re.fullmatch(r"-?[0-9]*\.?[0-9]+", code)]

    def _count_columns_by_key(self) -> Counter[str]:
        """Count the sampled columns that contain each normalized text that could mean yes or no.

        A column without a small vocabulary, such as seat numbers, is not counted.
        """
        column_texts = []
        for column in self._columns.tolist():
            counts = Counter(filter(None, self.cells[self._rows, column].to_texts()))
            if 2 * sum(count for _, count in counts.most_common(MAX_DISTINCT_CODES)) >= counts.total():
                column_texts.append(set(counts))
        keys = {text: normalize_vote(text) for text in set().union(*column_texts) if text}
        return Counter(
            key
            for column in column_texts
            for key in {keys[text] for text in column if text} - load_cell_vocabulary().neither
        )

    def _is_vote_word_column(self, column: int) -> bool:
        """Return whether the sample of `column` has both a yes and a no word, and mostly known words."""
        vocabulary = load_cell_vocabulary()
        keys = list(map(normalize_cell_text, self.cells[self._rows[:SAMPLE_ROW_COUNT], column].to_texts()))
        has_both_words = not (vocabulary.yes.isdisjoint(keys) or vocabulary.no.isdisjoint(keys))
        return has_both_words and 2 * sum(key in vocabulary.known for key in keys) > len(keys)

    def _are_numbers_widespread(self, numbers: set[str], common_keys: set[str]) -> bool:
        """Return whether `numbers` occur in at least half as many rows as the other `common_keys`.

        If not, they are repeated counts in a row or two below votes in an unknown language.
        """
        row_keys = [
            set(map(normalize_vote, set(self.cells[row, self._columns].to_texts())))
            for row in self._rows[-SAMPLE_ROW_COUNT:]
        ]
        return 2 * sum(bool(row & numbers) for row in row_keys) >= sum(
            bool(row & (common_keys - numbers)) for row in row_keys
        )

    @override
    def classify_text(self, text: str) -> int:
        key = normalize_vote(text) if not text[:1].isalpha() else normalize_cell_text(text)
        if key in self._codes:
            return KIND_VALUE
        if key in load_cell_vocabulary().neither:
            return KIND_MISSING
        is_typo = is_numeric_text(text) or FORMULA_ERROR_PATTERN.fullmatch(text) or is_misspelled_vote(key)
        return KIND_TYPO if is_typo else KIND_TEXT

    @override
    def estimate_value(self, text: str) -> float:
        key = normalize_cell_text(text)
        classifier = self._vote_classifier
        if key in load_cell_vocabulary().known or key in classifier.explicit_yes_keys or key in self._crosses:
            return float(key in classifier.yes_keys)
        return estimate_number(text)

    @override
    def get_invalid_number_mask(self, cells: Cells) -> Array:
        invalid_mask: Array = cells.is_number & ~np.isin(cells.digits / 10.0**cells.decimal_places, self._numeric_codes)
        return invalid_mask

    @override
    def get_value_column_mask(self, rows: Array, kinds: Array) -> Array:
        """Return a mask of the vote columns. Beside votes, a column of other numbers is not one."""
        value_counts, typo_counts, text_counts, missing_counts = count_kinds(kinds)
        value_mask: Array = (
            (value_counts > 0)
            & (value_counts + missing_counts >= text_counts)
            & ((2 * value_counts >= typo_counts) | (value_counts + missing_counts > typo_counts))
        )
        if self.has_text_votes:
            value_mask &= ((kinds == KIND_VALUE) & (self.cells.decimal_places[rows] == TEXT_CODE)).any(axis=0) | (
                typo_counts == 0
            )
        return value_mask

    @override
    def has_invalid_values(self, rows: Array, kinds: Array, column_index: int, data_columns: range) -> bool:
        """Return whether the column holds votes in unrecognized codes, such as a code for no."""
        value_count, _, text_count, _ = count_kinds(kinds[:, column_index])
        distinct_texts = set(self.cells[rows, column_index].to_texts())
        if self.has_text_votes and all(is_numeric_text(text) for text in distinct_texts if text):
            return False
        has_few_texts = len(distinct_texts) <= min(MAX_VOTE_CODES, len(rows) - 1)
        has_word_pair = has_few_texts and bool(find_word_pairs(list(map(normalize_vote, distinct_texts))))
        return bool(
            (value_count or not text_count or has_word_pair)
            and (column_index in data_columns or (column_index > data_columns.start and has_few_texts))
        )


class VoteCellParser(CellParser):
    """The cell parser for roll calls: yes is 1, no is 0, and any other valid vote is blank."""

    is_binary = True
    blank_is_zero = True
    invalid_cell_cli_hint = "If the votes are coded, name the codes with --yes and --no."

    @override
    def parse_cells(
        self,
        raw_cells: Cells,
        sheet: Sheet,
        options: ImportOptions,
        diagnostics: list[Diagnostic],
        progress: ProgressCallback,
    ) -> Cells:
        may_be_binary = not (
            options.get_value(YES_OPTION.key)
            or options.get_value(NO_OPTION.key)
            or np.count_nonzero(raw_cells.decimal_places)
        )
        if may_be_binary and raw_cells.digits.view(f"u{raw_cells.digits.itemsize}").max() <= 1:
            return Cells(raw_cells.digits.astype(np.int8, copy=False), raw_cells.decimal_places)
        return _parse_votes(raw_cells, sheet, options, diagnostics, progress)

    @override
    def create_classifier(self, cells: Cells, options: ImportOptions, progress: ProgressCallback) -> CellClassifier:
        return VoteCellClassifier(cells, VoteClassifier(options), progress)

    @override
    def parse_item(self, text: str) -> CellItem:
        key = normalize_cell_text(text)
        number = parse_typed_number(text)
        vocabulary = load_cell_vocabulary()
        if key in vocabulary.known:
            return _get_blank_reason(text) if key in vocabulary.neither else (int(key in vocabulary.yes), 0)
        return number if number in ((0, 0), (1, 0)) else text

    @override
    def is_single_value(self, line: str) -> bool:
        """Return False for a numeric `line`: `1,0` is two votes, not a decimal number."""
        return super().is_single_value(line) and not is_numeric_text(line)

    @override
    def describe_invalid_text(self, text: str) -> str:
        return "is not a vote (1 or yes, 0 or no)"

    @override
    def is_invalid_when_reopened(self, text: str) -> bool:
        return False  # an unknown word is "not yes"

    @override
    def suggest_invalid_cell_actions(self, raw_cells: Cells) -> list[SuggestedAction]:
        """Suggest vote codes if an invalid cell is a number (a possible code), a phrase such as `No show`, or frequent.

        Any other invalid cell is a typo that the user must correct.
        """
        counts = _count_texts(*find_distinct_texts(raw_cells, raw_cells.is_filled, ignore_progress))
        vote_classifier = VoteClassifier(ImportOptions(), counts)
        invalid_texts = [text for text in counts if vote_classifier.classify_vote(text) is VoteType.INVALID]
        has_codes = any(
            is_numeric_text(text) or " " in text or counts[text] > max(2, MIN_CODE_FRACTION * counts.total())
            for text in invalid_texts
        )
        return _suggest_vote_codes(counts) if has_codes else []


VOTE_PARSER = VoteCellParser()


def _parse_votes(
    raw_cells: Cells, sheet: Sheet, options: ImportOptions, diagnostics: list[Diagnostic], progress: ProgressCallback
) -> Cells:
    """Convert `raw_cells` to votes, and append a diagnostic for those that are neither yes nor no."""
    yes_option = options.get_value(YES_OPTION.key)
    no_option = options.get_value(NO_OPTION.key)
    filled_mask = raw_cells.is_filled
    texts, text_indexes = find_distinct_texts(raw_cells, filled_mask, progress)
    vote_classifier = VoteClassifier(options, texts)
    counts = _count_texts(texts, text_indexes)
    votes = {text: vote_classifier.classify_vote(text) for text in texts}
    if no_option and not yes_option and load_cell_vocabulary().yes.isdisjoint(map(normalize_cell_text, texts)):
        raise InputError("Say which votes count as yes, too.", cli_hint="Add --yes.", code="no-without-yes")
    _validate_vote_options(vote_classifier, options, counts)

    items = {text: _to_cell_value(text, vote, sheet, options) for text, vote in votes.items()}
    unknown_count = sum(
        count for text, count in counts.items() if votes[text] is VoteType.UNKNOWN and items[text] is None
    )
    has_misspelling = not sheet.is_data_only and any(items[text] == text and text.isalpha() for text in texts)
    has_yes = VoteType.YES in votes.values()
    # A pasted block or a saved table may have no yes vote, but it does not consist mostly of unknown texts.
    is_pasted_or_saved = sheet.is_partial or (sheet.has_known_headers and not options.long)
    may_lack_yes = is_pasted_or_saved and 2 * unknown_count < len(text_indexes)
    if (unknown_count or has_misspelling) and not has_yes and not may_lack_yes:
        raise InputError(
            f"Which vote means yes? The table holds {_format_text_sample(counts)}.",
            cli_hint="Name the one that means yes with --yes.",
            suggested_actions=_suggest_vote_codes(counts),
            code="unknown-yes-vote",
            fields={"votes": list(counts)[:8]},
        )

    # If no vote is a no, an unknown text may mean no. Its cell keeps the text, so that a voting rule that counts no
    # votes can ask about it. The same applies to any saved table, since a no may have been added after the import.
    no_candidates = []
    if has_yes and (VoteType.NO not in votes.values() or sheet.has_known_headers) and not no_option:
        no_candidates = [
            text for text, _ in counts.most_common() if votes[text] is VoteType.UNKNOWN and items[text] is None
        ]
    reasons = {text: _make_unknown_reason(text) for text in no_candidates}
    if no_option == OPTION_NONE:
        reasons = {text: BlankReason(OTHER_REASON) for text in texts if votes[text] is VoteType.UNKNOWN}
    replacements = [items[text] or reasons.get(text) or _get_blank_reason(text) for text in texts]
    cells = substitute_items(raw_cells, filled_mask, replacements, text_indexes)

    blank_count = raw_cells.size - len(text_indexes)
    if message := _describe_other_votes(counts, items, blank_count, options):
        actions = _suggest_no_codes(no_candidates, [text for text in texts if votes[text] is VoteType.YES])
        if unknown_count and not (yes_option or no_option):
            actions = (*_suggest_second_vocabulary(raw_cells, cells, votes), *_suggest_zero_as_no(votes), *actions)
        other_texts = [text for text, _ in counts.most_common() if items[text] is None][:MAX_LISTED_VOTE_TEXTS]
        diagnostics.append(
            Diagnostic(
                message,
                needs_confirmation=bool(unknown_count) and not (yes_option or no_option),
                cell=cells.find_first_blank(),
                suggested_actions=actions,
                code="other-votes",
                fields={
                    "votes": other_texts,
                    "counts": [counts[text] for text in other_texts],
                    "blank_count": blank_count,
                },
            )
        )
    return cells


def _make_unknown_reason(text: str) -> BlankReason:
    """Return `text` in a form that is still unknown when a saved table is read without `--yes`."""
    return BlankReason(
        text if VoteClassifier(ImportOptions()).classify_vote(text) is VoteType.UNKNOWN else f"code {text}"
    )


def _suggest_no_codes(no_candidates: list[str], yes_texts: list[str]) -> tuple[SuggestedAction, ...]:
    """Return an action for each of the first `no_candidates` to mean no, and one for none of them."""
    if not no_candidates:
        return ()
    labels = {join_option_list([text]): f"{quote_text(text)} means no" for text in no_candidates[:MAX_VOTE_CODES]}
    labels[OPTION_NONE] = "No value means no"
    return tuple(
        SuggestedAction(label, {YES_OPTION.key: join_option_list(yes_texts), NO_OPTION.key: no_option})
        for no_option, label in labels.items()
    )


def _suggest_second_vocabulary(raw_cells: Cells, cells: Cells, votes: dict[str, VoteType]) -> list[SuggestedAction]:
    """Suggest additional yes and no words for the columns of `cells` that have neither, such as `Guilty`."""
    uncounted_columns = np.flatnonzero((cells.decimal_places < 0).all(axis=0))[:SAMPLE_COLUMN_COUNT]
    counts = Counter(raw_cells[:SAMPLE_ROW_COUNT][:, uncounted_columns].to_texts())
    words = {normalize_vote(text): text for text, _ in counts.most_common() if votes.get(text) is VoteType.UNKNOWN}
    pairs = find_word_pairs(list(words)) or (list(permutations(words, 2)) if len(words) == 2 else [])
    known_yes, known_no = ([text for text in votes if votes[text] is vote] for vote in (VoteType.YES, VoteType.NO))
    return [
        SuggestedAction(
            f"{quote_text(words[yes])} also means yes, and {quote_text(words[no])} no",
            {
                YES_OPTION.key: join_option_list([*known_yes, words[yes]]),
                NO_OPTION.key: join_option_list([*known_no, words[no]]),
            },
        )
        for yes, no in pairs
    ]


def _suggest_zero_as_no(votes: dict[str, VoteType]) -> list[SuggestedAction]:
    """Suggest that 0 means no, if it was read as no vote at all."""
    if votes.get("0") is not VoteType.UNKNOWN:
        return []
    no_texts = [text for text in votes if votes[text] is VoteType.NO]
    return [SuggestedAction("“0” also means no", {NO_OPTION.key: join_option_list([*no_texts, "0"])})]


def _count_texts(texts: list[str], text_indexes: Array) -> Counter[str]:
    """Count how often `text_indexes` refers to each of `texts`."""
    counts = np.zeros(len(texts), np.intp)
    for chunk in iter_slices(len(text_indexes), 1 << 18):
        counts += np.bincount(text_indexes[chunk], minlength=len(texts))
    totals = Counter[str]()
    for text, count in zip(texts, counts.tolist(), strict=True):  # A text can occur as a string and a number.
        totals[text] += count
    return totals


def _format_text_sample(counts: Counter[str]) -> str:
    return format_list([quote_text(text) for text in list(counts)[:8]], len(counts))


def _validate_vote_options(vote_classifier: VoteClassifier, options: ImportOptions, counts: Counter[str]) -> None:
    """Raise InputError if the option `yes` or `no` matches no text in `counts`, or if the two overlap."""
    for option, keys in (
        (options.get_value(YES_OPTION.key), vote_classifier.explicit_yes_keys),
        (
            options.get_value(NO_OPTION.key) != OPTION_NONE and options.get_value(NO_OPTION.key),
            vote_classifier.explicit_no_keys,
        ),
    ):
        if option and keys.isdisjoint(map(normalize_vote, counts)):
            message = f"No vote is {quote_text(option)}. The table holds {_format_text_sample(counts)}."
            raise InputError(
                message, suggested_actions=_suggest_vote_codes(counts), code="vote-not-found", fields={"vote": option}
            )
    if conflicting_keys := vote_classifier.yes_keys & vote_classifier.explicit_no_keys:
        raise InputError(
            f"{quote_text(min(conflicting_keys))} cannot count as both yes and no.",
            code="vote-both-yes-and-no",
            fields={"vote": min(conflicting_keys)},
        )


def _to_cell_value(text: str, vote: VoteType, sheet: Sheet, options: ImportOptions) -> CellItem:
    """Return the number for a yes or a no, the text for an invalid cell, and otherwise None."""
    if vote in (VoteType.YES, VoteType.NO):
        return int(vote is VoteType.YES), 0
    if sheet.has_known_headers and text.startswith(ESCAPE_PREFIX) and not options.get_value(YES_OPTION.key):
        return text[1:]  # an invalid cell that was escaped on saving
    if vote is VoteType.INVALID:
        return text
    if vote is VoteType.UNKNOWN and sheet.is_data_only and not options.get_value(YES_OPTION.key):
        return text
    return None


def _get_blank_reason(text: str) -> BlankReason | None:
    """Return the abstention or absence that `text` states, or None for a placeholder such as a dash."""
    if normalize_cell_text(text) in load_cell_vocabulary().abstentions:
        return BlankReason(ABSTAINED)
    return BlankReason(ABSENT) if normalize_cell_text(text) in get_spellings("absent") else None


def _describe_other_votes(
    counts: Counter[str], items: dict[str, CellItem], blank_count: int, options: ImportOptions
) -> str:
    """Return a sentence about the votes that are neither yes nor no, or an empty string if there are none."""
    other_counts = {"blank": blank_count} if blank_count else {}
    other_counts |= {quote_text(text): count for text, count in counts.most_common() if items[text] is None}
    if not other_counts:
        return ""
    other_summary = format_list(
        [f"{name} ({count:,})" for name, count in other_counts.items()], max_items=MAX_LISTED_VOTE_TEXTS
    )
    no_summary = (
        format_list([f"{quote_text(text)} ({counts[text]:,})" for text in items if items[text] == (0, 0)]) or "none"
    )
    text = f"{format_count(sum(other_counts.values()), 'vote')} counted as neither yes nor no: {other_summary}."
    return f"{text} Counted as no: {no_summary}." if options.get_value(YES_OPTION.key) else text


def _suggest_vote_codes(counts: Counter[str]) -> list[SuggestedAction]:
    """Suggest which texts in `counts` mean yes and no."""
    texts = [
        text for text, _ in counts.most_common() if normalize_cell_text(text) not in load_cell_vocabulary().neither
    ]
    yes_texts = [text for text in texts if normalize_cell_text(text) in load_cell_vocabulary().yes]
    pairs = find_code_pairs(counts)
    has_symbol_pair = bool(pairs) and pairs[0][0] == "+"
    # Rarer words among codes only describe the motions.
    if sum(counts[text] for text in yes_texts) > counts["1"] and not has_symbol_pair:
        return [
            SuggestedAction(
                f"Only {format_list(list(map(quote_text, yes_texts)))} means yes",
                {YES_OPTION.key: join_option_list(yes_texts)},
            )
        ]
    has_no_word = any(normalize_cell_text(text) in load_cell_vocabulary().no for text in texts)
    if not pairs or (has_no_word and not has_symbol_pair and "1" not in map(normalize_vote, texts)):
        codes = [text for text in texts if normalize_cell_text(text) not in load_cell_vocabulary().no][:MAX_VOTE_CODES]
        return [
            SuggestedAction(f"{quote_text(text)} means yes", {YES_OPTION.key: join_option_list([text])})
            for text in codes
        ]
    return [
        SuggestedAction(
            f"{quote_text(yes_code)} means yes and {quote_text(no_code)} no",
            {YES_OPTION.key: join_option_list([yes_code]), NO_OPTION.key: join_option_list([no_code])},
        )
        for yes_code, no_code in pairs
    ]
