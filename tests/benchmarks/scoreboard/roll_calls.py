"""Case kinds for roll calls."""

from .clean import generate_roll_call
from .gradebooks import add_row_numbers, add_title_and_footer, embed_in_markdown, transpose_table
from .kinds import register_kind

register_kind("votes-markdown-in-prose", generate_roll_call)(embed_in_markdown)
register_kind("votes-row-numbers", generate_roll_call)(add_row_numbers)
register_kind("votes-title-and-footer", generate_roll_call)(add_title_and_footer)


@register_kind("clean-votes-plain", generate_roll_call, is_clean=True, case_count=2)
def keep_unchanged(table):
    pass


@register_kind("clean-votes-bits", generate_roll_call, is_clean=True, case_count=2)
def use_binary_votes(table):
    table.format_values({"Yes": 1, "No": 0}.get)


@register_kind("clean-votes-unanimous", generate_roll_call, is_clean=True, case_count=2)
def add_unanimous_votes(table):
    table.values = [[*row[:-1], "Yes"] for row in table.values]
    table.values[-1] = ["Yes"] * len(table.headers)
    randomize_vote_format(table.reset_sheet())


def randomize_vote_format(table):
    """Write the votes as 1 and 0 with probability one half."""
    if table.rng.random() < 0.5:
        use_binary_votes(table)


def add_absences(table):
    """Replace one vote by an absence in each of three rows, and return `table`."""
    for row in table.rng.sample(table.values, 3):
        row[table.rng.randrange(len(row))] = "Absent"
    return table.reset_sheet()


@register_kind("votes-other-words", generate_roll_call)
def use_vote_synonyms(table):
    table.is_yes_no_only = True
    table.format_values({"Yes": table.choose_word("Aye|Yea", "Ja|Oui"), "No": table.choose_word("Nay", "Nein|Non")}.get)


@register_kind("votes-absence-phrase", generate_roll_call)
def use_absence_phrase(table):
    phrase = table.choose_word("No vote cast|Did not vote|Not present", "Nicht abgegeben|No votó")
    add_absences(table).format_values(lambda vote: phrase if vote == "Absent" else vote)


@register_kind("votes-coded-no", generate_roll_call)
def use_signed_votes(table):
    add_absences(table).format_values({"Yes": 1, "No": -1, "Absent": 0}.get)


@register_kind("votes-facts", generate_roll_call)
def add_metadata_columns(table):
    randomize_vote_format(table)
    table.add_column(
        table.choose_word("Ward|District", "Wahlkreis"), [table.rng.randint(1, 12) for _ in table.names], 1
    )
    table.add_column(table.choose_word("Party", "Partei"), table.rng.choices(("Blue", "Gold"), k=len(table.names)), 1)


@register_kind("votes-count-column", generate_roll_call)
def add_yes_count_column(table):
    randomize_vote_format(table)
    table.add_column(table.choose_word("Total", "Summe|合计"), [row.count("Yes") for row in table.values])


@register_kind("votes-tally-rows", generate_roll_call)
def add_tally_rows(table):
    randomize_vote_format(table)
    table.add_row(table.choose_word("Total|Ayes", "Summe"), [column.count("Yes") for column in table.columns])
    if table.rng.random() < 0.5:
        results = ["Passed" if 2 * column.count("Yes") > len(column) else "Failed" for column in table.columns]
        table.add_row(table.choose_word("Result", "Ergebnis"), results)


@register_kind("votes-column-for-each-answer", generate_roll_call)
def use_one_hot_columns(table):
    answers = [index % 3 for index in range(len(table.names))]
    table.rng.shuffle(answers)
    headers = [
        table.choose_word("Yes", "Ja"),
        table.choose_word("No", "Nein"),
        table.choose_word("Abstain", "Enthaltung"),
    ]
    table.headers = headers[:1]
    table.values = [["No" if answer else "Yes"] for answer in answers]
    table.sheet = [[table.sheet[0][0], *headers]]
    for name, answer in zip(table.names, answers, strict=True):
        table.sheet.append([name, *(int(answer == index) for index in range(3))])


@register_kind("votes-members-across", generate_roll_call)
def transpose_roll_call(table):
    transpose_table(table)
    table.sheet[0][0] = table.choose_word("Motion", "Antrag")


@register_kind("votes-across-among-fact-columns", generate_roll_call)
def transpose_with_metadata_columns(table):
    transpose_roll_call(table)
    table.add_column(table.choose_word("Carried", "Angenommen"), [table.rng.randint(0, 1) for _ in table.headers], 1)
    table.add_column(
        table.choose_word("Date", "Datum"), [f"2031-04-0{1 + index // 3}" for index in range(len(table.headers))], 0
    )


@register_kind("votes-across-below-fact-rows", generate_roll_call)
def transpose_with_metadata_rows(table):
    transpose_roll_call(table)
    table.add_row(table.choose_word("Seat", "Sitz"), range(1, len(table.names) + 1), 1)
    table.add_row(table.choose_word("Group", "Fraktion"), table.rng.choices(("Blue", "Gold"), k=len(table.names)), 2)


@register_kind("votes-long-form", generate_roll_call)
def convert_to_long_format(table):
    table.sheet = [
        [
            table.choose_word("Member", "Mitglied"),
            table.choose_word("Bill", "Antrag"),
            table.choose_word("Vote", "Stimme"),
        ]
    ]
    for header, column in zip(table.headers, table.columns, strict=True):
        table.sheet += [[name, header, vote] for name, vote in zip(table.names, column, strict=True)]


@register_kind("votes-long-form-repeated-titles", generate_roll_call)
def convert_to_long_format_with_duplicate_headers(table):
    table.headers[1] = table.headers[0]
    convert_to_long_format(table)
    table.headers = None  # the importer may disambiguate the duplicates in any way


@register_kind("votes-digit-runs", generate_roll_call)
def write_digits_without_separators(table):
    table.text = "".join("".join(str(int(vote == "Yes")) for vote in row) + "\n" for row in table.values)
    table.names = []
    table.headers = []
