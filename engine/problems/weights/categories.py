"""Groups subjects into categories, and stores the per-category settings: drop counts and weights.

Settings are stored by column. A category's value is stored in each of its columns as `Work=30`, where the prefix names
the value's *owner*. So the value stays with the category when a subject is moved or deleted.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, override

from engine.domain.settings import PerColumnSetting, SettingError, parse_list_option
from engine.importing.schema import TableSchema
from engine.table.data import COLUMNS, SettingValue, SettingValues, TableData, normalize_name
from engine.utils.text import Noun, format_list, quote_text

CATEGORY_NOUN = Noun("category")
WEIGHTS_KEY = "weights"
PINNED_KEY = "pinned"


class Category(NamedTuple):
    """A named group of subjects, or a single subject that has no category."""

    name: str  # empty for a subject without a category
    columns: tuple[int, ...]


def normalize_category_name(name: str) -> str:
    """Return the comparison key of `name`, so that `homework` and `Homework` are one category."""
    return normalize_name(name).casefold()


def has_categories(table: TableData) -> bool:
    """Return whether any subject of `table` has a category name."""
    return any(map(normalize_category_name, table.settings.get(CATEGORIES_SETTING.key, ())))


def get_categories(table: TableData) -> list[Category]:
    """Return the categories in order of first appearance. A subject without one forms its own unnamed category."""
    return _group_columns(CATEGORIES_SETTING.get_values(table))


def _group_columns(names: Sequence[str]) -> list[Category]:
    columns_by_key: dict[str | int, list[int]] = {}
    for column, name in enumerate(names):
        key = normalize_category_name(name) if name.strip() else column
        columns_by_key.setdefault(key, []).append(column)
    return [Category(normalize_name(names[columns[0]]), tuple(columns)) for columns in columns_by_key.values()]


def get_category_names(categories: list[Category], get_header: Callable[[int], str]) -> list[str]:
    """Return a display name for each category.

    An unnamed category uses its column's header, with a suffix if a named category has the same name.
    """
    used_keys = {normalize_category_name(category.name) for category in categories if category.name}

    def get_subject_name(column: int) -> str:
        header = get_header(column)
        return f"{header} (by itself)" if normalize_category_name(header) in used_keys else header

    return [category.name or get_subject_name(category.columns[0]) for category in categories]


def expand_to_columns(categories: Iterable[Category], texts: Iterable[str]) -> tuple[str, ...]:
    """Repeat each category's text in all its columns, so that it survives the deletion of any one of them."""
    texts_by_column = {
        column: text for category, text in zip(categories, texts, strict=True) for column in category.columns
    }
    return tuple(texts_by_column[column] for column in range(len(texts_by_column)))


def get_owner(text: str) -> str:
    """Return the key of the category that a stored text such as `Work=30` belongs to, or an empty string."""
    return normalize_category_name(text.rpartition("=")[0])


def strip_owner(text: str) -> str:
    """Return the value of a stored text without its category's name."""
    return text.rpartition("=")[2].strip() if get_owner(text) else text


def add_owners(categories: Sequence[Category], values: Iterable[str]) -> tuple[str, ...]:
    """Return each category's value in all its columns, as `Work=30`, so that it stays when a subject moves."""
    texts = (
        f"{category.name}={value}" if category.name and value else value
        for category, value in zip(categories, values, strict=True)
    )
    return expand_to_columns(categories, texts)


def _index_by_owner(stored_texts: Sequence[str]) -> dict[str, str]:
    """Map each owner's key to its first stored text."""
    return {get_owner(text): text for text in reversed(stored_texts) if get_owner(text)}


def find_sources(categories: Sequence[Category], stored_texts: Sequence[str]) -> list[list[str]]:
    """Return the stored texts that apply to each category.

    In order of precedence: the text that it owns; the one text in its columns whose owner no longer exists, which
    means that the category was renamed; the texts in its columns that have no owner.
    """
    texts_by_owner = _index_by_owner(stored_texts)
    category_keys = {normalize_category_name(category.name) for category in categories}

    def find_texts(category: Category) -> list[str]:
        if owned_text := texts_by_owner.get(normalize_category_name(category.name)):
            return [owned_text]
        texts = [stored_texts[column] for column in category.columns if stored_texts[column]]
        orphaned_texts = {text for text in texts if get_owner(text) and get_owner(text) not in category_keys}
        if category.name and len(orphaned_texts) == 1:
            return list(orphaned_texts)
        return [text for text in texts if not get_owner(text)]

    return list(map(find_texts, categories))


def bind_to_categories(table: TableData) -> SettingValues:
    """Return the drop counts and weights with each category's value stored under its name in all its columns.

    The result has the same meaning as `table.settings`, and keeps it when any subject is then moved or deleted.
    """
    categories = get_categories(table)
    settings = table.get_column_settings()
    if DROP_LOWEST_SETTING.key in settings:
        settings[DROP_LOWEST_SETTING.key] = _add_drop_count_owners(categories, settings[DROP_LOWEST_SETTING.key])
    return {
        key: _propagate_values(categories, settings[key])
        for key in settings.keys() & {DROP_LOWEST_SETTING.key, WEIGHTS_KEY, PINNED_KEY}
    }


def _add_drop_count_owners(categories: Sequence[Category], stored_texts: Sequence[str]) -> tuple[str, ...]:
    """Prefix each unambiguous count with its category's name. A category without a count gets `Name=0`."""
    texts = list(stored_texts)
    for category, sources in zip(categories, find_sources(categories, stored_texts), strict=True):
        if category.name and len(set(sources)) <= 1:
            count = strip_owner(sources[0]) if sources else "0"
            for column in category.columns:
                if not get_owner(texts[column]):
                    texts[column] = f"{category.name}={count}"
    return tuple(texts)


def _propagate_values(categories: Sequence[Category], stored_texts: Sequence[str]) -> tuple[str, ...]:
    """Copy each category's owned text to its columns, except over the last copy of another value."""
    texts_by_owner = _index_by_owner(stored_texts)
    keys = expand_to_columns(categories, (normalize_category_name(category.name) for category in categories))
    replaceable_texts = {"", *(texts_by_owner[key] for key in keys if key in texts_by_owner)}
    return tuple(
        texts_by_owner.get(key, text) if text in replaceable_texts else text
        for key, text in zip(keys, stored_texts, strict=True)
    )


def parse_drop_count(text: str, category_name: str) -> int:
    """Parse `text` as a non-negative integer, or raise `SettingError`. An empty text means 0."""
    if text and not (text.isascii() and text.isdigit() and len(text) < 10):
        raise SettingError(
            DROP_LOWEST_SETTING,
            f"“Drop lowest” for {quote_text(category_name)} is {quote_text(text)}, "
            "but it must be a whole number, 0 or more.",
            code="invalid-drop-count",
            fields={"category": category_name, "value": text},
        )
    return int(text or 0)


def get_drop_counts(table: TableData, category_names: Sequence[str]) -> list[int]:
    """Return each category's drop count. `category_names` are used in error messages."""
    sources = find_sources(get_categories(table), DROP_LOWEST_SETTING.get_values(table))
    counts = []
    for name, texts in zip(category_names, sources, strict=True):
        distinct_counts = sorted({parse_drop_count(strip_owner(text), name) for text in texts})
        if len(distinct_counts) > 1:
            counts_text = format_list(list(map(str, distinct_counts)))
            raise SettingError(
                DROP_LOWEST_SETTING,
                f"“Drop lowest” is {counts_text} in {quote_text(name)}. Give one number for a category.",
                code="conflicting-drop-counts",
                fields={"category": name, "counts": distinct_counts[:6]},
            )
        counts.append(max(distinct_counts, default=0))
    return counts


@lru_cache(maxsize=1)  # The GUI calls this once for each cell that it paints.
def _format_drop_counts(names: tuple[str, ...], stored_texts: tuple[str, ...]) -> tuple[str, ...]:
    """Return the drop count to display in each column, from the columns' category `names` and `stored_texts`."""
    categories = _group_columns(names)
    counts = (", ".join(dict.fromkeys(map(strip_owner, texts))) for texts in find_sources(categories, stored_texts))
    return expand_to_columns(categories, ("" if count == "0" else count for count in counts))


class _CategoriesSetting(PerColumnSetting):
    """The category name of each subject."""

    @override
    def get_edit_settings(self, table: TableData, texts: Mapping[int, str]) -> SettingValues:
        """Return the new categories, and the drop counts and weights bound to them."""
        settings = {**bind_to_categories(table), **super().get_edit_settings(table, texts)}
        return {**settings, **bind_to_categories(table.with_settings(settings))}

    @override
    def parse_option(self, value: object, schema: TableSchema, table: TableData) -> SettingValue:
        return self.require_one_per_column(
            parse_list_option(value, keep_empty=True), table.shape[COLUMNS], schema.get_noun(table, COLUMNS)
        )


class _DropLowestSetting(PerColumnSetting):
    """The number of scores that each category drops, stored like its weight: see `add_owners`."""

    @override
    def get_displayed_texts(self, table: TableData) -> tuple[str, ...]:
        return _format_drop_counts(CATEGORIES_SETTING.get_values(table), self.get_values(table))

    @override
    def get_edit_settings(self, table: TableData, texts: Mapping[int, str]) -> SettingValues:
        """Return the counts after an edit. A text in any column of a category sets the count of that category."""
        categories = get_categories(table)
        displayed_texts = self.get_displayed_texts(table)
        counts = []
        for category in categories:
            entered_texts = [texts[column] for column in category.columns if column in texts]
            if entered_texts:
                counts.append(next(filter(None, entered_texts), ""))
            else:
                counts.append(displayed_texts[category.columns[0]])
        return {self.key: self._encode_counts(categories, counts)}

    def _encode_counts(self, categories: Sequence[Category], counts: Sequence[str]) -> tuple[str, ...]:
        """Return the texts to store for `counts`.

        A category without a count is stored as `Name=0`, so that it inherits none from a category merged into it.
        """
        if set(counts) <= {"", "0"}:
            return ()
        pairs = zip(categories, counts, strict=True)
        return add_owners(categories, (count or ("0" if category.name else "") for category, count in pairs))

    @override
    def parse_option(self, value: object, schema: TableSchema, table: TableData) -> SettingValue:
        """Parse a list such as `Work=1,Exam=0`, or a dict of counts by category name."""
        if not has_categories(table):
            raise SettingError(
                self, f"“{self.label}” needs categories, but none are given.", code="drop-count-without-categories"
            )
        categories = get_categories(table)
        names = get_category_names(categories, lambda column: schema.get_export_name(table, COLUMNS, column))
        if isinstance(value, dict):
            items: Sequence[str] = [f"{name}={count}" for name, count in value.items()]
        else:
            items = parse_list_option(value)
        counts_by_key: dict[str, str] = {}
        for item in items:
            name, _, count = map(str.strip, item.rpartition("="))
            if not (name and count):
                raise SettingError(
                    self,
                    f"“{self.label}” has {quote_text(item)}, but needs a form such as Work=1.",
                    code="malformed-drop-count",
                    fields={"value": item},
                )
            key = normalize_category_name(name)
            if key not in map(normalize_category_name, names):
                known_names = format_list(list(map(quote_text, names)))
                raise SettingError(
                    self,
                    f"“{self.label}” names {quote_text(name)}, which is no category. There are {known_names}.",
                    code="unknown-category",
                    fields={"category": name},
                )
            if key in counts_by_key:
                raise SettingError(
                    self,
                    f"“{self.label}” names {quote_text(name)} twice.",
                    code="duplicate-drop-count",
                    fields={"category": name},
                )
            counts_by_key[key] = count if parse_drop_count(count, name) else ""
        return self._encode_counts(categories, [counts_by_key.get(normalize_category_name(name), "") for name in names])


CATEGORIES_SETTING = _CategoriesSetting(
    key="categories",
    label="Category",
    description="Each subject's category. Weights then belong to the categories; a subject with none is one by itself.",
    example="Work,Work,Exam",
    validate_text=lambda text, subject: text,
    is_inline=True,
)
DROP_LOWEST_SETTING = _DropLowestSetting(
    key="drop_lowest",
    label="Drop lowest",
    description="How many scores a category leaves out for each student: those that hurt most.",
    example="Work=1,Exam=0",
    validate_text=parse_drop_count,
    is_shared=has_categories,
    accepts_dict=True,
    is_inline=True,
    is_in_toolbar=lambda table: has_categories(table) or "drop_lowest" in table.settings,
)
