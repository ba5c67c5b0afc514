"""Generate seeded clean tables, which contain only names, headers and values."""

import csv
import io

# The source of header words: English, other languages, or random syllables.
VOCABULARIES = ("known", "foreign", "unknown")
GIVEN_NAMES = "Ana Ben Cem Dara Eli Fay Gus Hana Ivo Jon Kira Leo Mia Nell Omar Pia Ravi Sol Tia Uma"
FAMILY_NAMES = "Roig Oduya Aksu Marsh Wren Colfax Ansty Okoro Pell Adler Brook Chen Sato Novak Silva"
PERSON_NAMES = [
    f"{given_name} {family_name}" for given_name in GIVEN_NAMES.split() for family_name in FAMILY_NAMES.split()
]
SUBJECTS = {
    "known": "Maths Physics History Biology Art Music Essay Lab",
    "foreign": "Mathe Physik Geschichte Biologie Kunst Musik Aufsatz Chemie",
}
CLASS_SIZES = (4, 5, 6, 8, 12, 18, 25, 32, 60)
# Each scale is (minimum score, choices for a subject's maximum, step between scores).
SCORE_SCALES = (
    (0, (100,), 1),
    (0, (100,), 0.1),
    (0, (20,), 0.5),
    (0, (10,), 1),
    (1, (6,), 1),
    (0, (10, 20, 25, 50, 100), 1),
)


class GeneratedTable:
    """An importer input with its expected result.

    `names`, `headers` and `values` are the expected result; `names` or `headers` is None if it is not compared.
    `sheet` is the input, to which a transform adds content that is not data.
    """

    def __init__(self, problem_key, rng, vocabulary):
        self.problem_key = problem_key
        self.rng = rng
        self.vocabulary = vocabulary
        self.names = []
        self.headers = []
        self.values = []
        self.maxima = []
        self.sheet = []
        self.text = None  # if set, it is imported instead of `sheet`
        self.is_ordinal = False  # any numbers in the same order as `values` are correct
        self.is_yes_no_only = False  # any vote other than yes may be imported as no
        self.leading_column_count = 0  # columns inserted before the values, besides the names

    def choose_word(self, known, foreign):
        """Return one of the `|`-separated words in `known` or `foreign`, or random syllables, by `vocabulary`."""
        if self.vocabulary == "unknown":
            return "".join(self.rng.choice("bdgkpqvz") + self.rng.choice("aeiou") for _ in range(3)).capitalize()
        return self.rng.choice((known if self.vocabulary == "known" else foreign).split("|"))

    def reset_sheet(self):
        """Replace `sheet` with the clean table, and return self."""
        self.sheet = [[self.choose_word("Name", "Nombre|Nom|姓名"), *self.headers]]
        self.sheet += [[name, *row] for name, row in zip(self.names, self.values, strict=True)]
        return self

    @property
    def columns(self):
        return list(zip(*self.values, strict=True))

    def add_column(self, header, cells, index=None):
        """Insert a column into `sheet` at `index`, or append it if `index` is None."""
        for row, cell in zip(self.sheet, [header, *cells], strict=True):
            row.insert(len(row) if index is None else index, cell)
        self.leading_column_count += index is not None

    def add_row(self, label, cells, index=None):
        """Insert a row into `sheet` at `index`, or append it if `index` is None. `cells` align with the values."""
        row = [label, *[""] * self.leading_column_count, *cells]
        self.sheet.insert(len(self.sheet) if index is None else index, row + [""] * (len(self.sheet[0]) - len(row)))

    def format_values(self, format_value, column=None):
        """Write `format_value(value)` to `sheet` for each value in `column`, or in all columns if that is None."""
        for row, values in zip(self.sheet[1:], self.values, strict=True):
            for index in range(len(values)) if column is None else [column]:
                row[1 + index] = format_value(values[index])

    def transpose_sheet(self):
        """Swap the rows and columns of `sheet`."""
        self.sheet = [list(column) for column in zip(*self.sheet, strict=True)]

    def to_text(self):
        """Return the input for the importer: `text` if it is set, otherwise `sheet` as CSV."""
        if self.text is not None:
            return self.text
        output = io.StringIO()
        width = max(map(len, self.sheet))
        csv.writer(output, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in self.sheet)
        return output.getvalue()


def round_for_display(number, decimal_places=2):
    """Round `number` as a spreadsheet displays it, without trailing zeros."""
    rounded = round(number, decimal_places)
    return int(rounded) if rounded == int(rounded) else rounded


def generate_gradebook(rng, vocabulary, class_sizes=CLASS_SIZES, scales=SCORE_SCALES, noise_levels=(0.05, 0.12, 0.2)):
    """Return a gradebook in which a score is the student's ability plus noise. Low noise correlates the subjects."""
    table = GeneratedTable("weights", rng, vocabulary)
    minimum, maximum_choices, step = rng.choice(scales)
    noise = rng.choice(noise_levels)
    subject_count = rng.randint(3, 6)
    table.names = rng.sample(PERSON_NAMES, rng.choice(class_sizes))
    table.maxima = [rng.choice(maximum_choices) for _ in range(subject_count)]
    if vocabulary in SUBJECTS:
        table.headers = rng.sample(SUBJECTS[vocabulary].split(), subject_count)
    else:
        table.headers = [table.choose_word("", "") for _ in range(subject_count)]

    def draw_score(ability, maximum):
        fraction = min(1, max(0, rng.gauss(ability, noise)))
        return round_for_display(minimum + round(fraction * (maximum - minimum) / step) * step)

    abilities = [rng.gauss(0.64, 0.15) for _ in table.names]
    table.values = [[draw_score(ability, maximum) for maximum in table.maxima] for ability in abilities]
    return table.reset_sheet()


def generate_roll_call(rng, vocabulary):
    """Return a table of Yes and No votes, with members as rows."""
    table = GeneratedTable("council", rng, vocabulary)
    table.names = rng.sample(PERSON_NAMES, rng.choice((5, 7, 9, 15, 30)))
    header_prefix = table.choose_word("Bill|Motion", "Antrag|Moción")
    table.headers = [f"{header_prefix} {index + 1}" for index in range(rng.randint(3, 10))]
    yes_probabilities = [rng.uniform(0.35, 0.75) for _ in table.headers]
    table.values = [
        ["Yes" if rng.random() < probability else "No" for probability in yes_probabilities] for _ in table.names
    ]
    return table.reset_sheet()


def generate_height_grid(rng, vocabulary, roughnesses=(1, 4, 15)):
    """Return the heights of a noisy slope, without names or headers."""
    table = GeneratedTable("trees", rng, vocabulary)
    row_count = rng.randint(4, 14)
    column_count = rng.randint(4, 10)
    roughness = rng.choice(roughnesses)
    base = rng.choice((20, 60, 800))
    south_slope = rng.randint(0, 3)
    east_slope = rng.randint(0, 3)
    decimal_places = rng.choice((0, 0, 1))
    table.values = [
        [
            round_for_display(
                base + south_slope * y + east_slope * x + rng.uniform(-roughness, roughness), decimal_places
            )
            for x in range(column_count)
        ]
        for y in range(row_count)
    ]
    table.sheet = [list(row) for row in table.values]
    return table
