"""Detection of samples in problem statements, and their distinction from tables with a header row."""

import pytest

from engine.domain.result import solve_table
from engine.importing import ImportOptions, Source, import_table
from engine.importing.paste import is_contest_text
from engine.importing.reader import iter_cases
from engine.judge.checker import check_table_output
from engine.utils.progress import ignore_progress
from tests.helpers.tables import COUNCIL, TREES, WEIGHTS, get_cell_texts

SAMPLES = [
    (COUNCIL, "3 3\n1 0 1\n0 1 1\n1 1 0\n", "2\n2\n2\n"),
    (COUNCIL, "3 1\n1\n0\n1\n", "1\n1\n1\n"),
    (WEIGHTS, "3 2\n1 9\n5 7\n6 1\n", "142606337 665496236\n"),
    (TREES, "3\n6 1 8\n7 5 3\n2 9 4\n", "2 3 1\n2\n1\n2\n"),
    (TREES, "2\n3 4\n1 2\n", "1 1\n2\n2\n"),
    (TREES, "2\n1 4\n3 2\n", "2 1\n2\n1\n"),
]
STATEMENT_TEMPLATES = [
    "Input\n{0}",
    "Sample Input 1Copy\nCopy\n{0}Sample Output 1Copy\nCopy\n{1}",
    "入力例 1\n\n{0}\n出力例 1\n\n{1}",
    "输入 #1复制\n{0}输出 #1复制\n{1}\n说明/提示\n1 ≤ N ≤ 10\n",
    "Esimerkki, syöte:\n```text\n{0}```\nTuloste:\n```\n{1}```\n",
    "```\n{0}```",
    "Girdi: {0}Çıktı: {1}",
    "Örnek Girdi:\n{0}",
    "subtask 1 8\nsubtask 2 8\n## Primer\n{0}",
    "Sample Input 1\tSample Output 1\n{0}\nOutput\n{1}",
]


def parse_rows(text):
    return [line.split() for line in text.splitlines()[1:]]


@pytest.mark.parametrize(("problem", "sample", "output"), SAMPLES)
@pytest.mark.parametrize("template", STATEMENT_TEMPLATES)
@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\u00a0\n\n"])
def test_sample_is_read_with_its_output(problem, sample, output, template, line_ending):
    text = template.format(sample, output).replace("\n", line_ending)
    import_result = import_table(problem, Source(text))
    assert get_cell_texts(import_result.require_table()) == parse_rows(sample)
    assert import_result.layout.sheet.sample_output == (output if "{1}" in template else "")
    assert "Read the contest text in lines" in import_result.diagnostics[0].text
    assert is_contest_text(text)


@pytest.mark.parametrize(("problem", "sample", "output"), SAMPLES[:1] + SAMPLES[2:])
@pytest.mark.parametrize("template", ["{0}\n{1}", "näide\n\n{0}\n{1}", "Näite sisend\n{0}Näite väljund\n{1}"])
def test_output_is_found_without_known_title(problem, sample, output, template):
    import_result = import_table(problem, Source(template.format(sample, output)))
    assert (get_cell_texts(import_result.require_table()), import_result.layout.sheet.sample_output) == (
        parse_rows(sample),
        output,
    )


@pytest.mark.parametrize("template", ["Przykład\n{0}Wynik\n{1}", "{0}\n{1}\n"])
def test_multiple_samples_become_sheets(template):
    source = Source("".join(template.format(sample, output) for _, sample, output in SAMPLES[3:]))
    for number, (_, sample, output) in enumerate(SAMPLES[3:], 1):
        import_result = import_table(TREES, source, ImportOptions(sheet=str(number)))
        assert (get_cell_texts(import_result.require_table()), import_result.layout.sheet.sample_output) == (
            parse_rows(sample),
            output,
        )
    assert any("Sample 3" in diagnostic.text for diagnostic in import_table(TREES, source).diagnostics)


@pytest.mark.parametrize("template", ["Ukázka\n{}\n0 1\n", "Příklad vstupu\n{}Příklad výstupu\n0 1\n"])
def test_output_may_resemble_row(template):
    import_result = import_table(WEIGHTS, Source(template.format("3 2\n1 9\n5 7\n6 1\n")))
    assert (import_result.require_table().shape, import_result.layout.sheet.sample_output) == ((3, 2), "0 1\n")


def test_multi_case_sample_keeps_its_cases():
    import_result = import_table(WEIGHTS, Source("输入 #1\n2\n2 2\n1 2\n2 1\n1 3\n4 5 6\n输出 #1\n7\n7\n0\n0\n0\n"))
    assert [case.require_table().shape for case in iter_cases(import_result)] == [(2, 2), (1, 3)]
    assert import_result.layout.sheet.sample_output.split() == ["7", "7", "0", "0", "0"]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("Eingabe\n3\n6 1 8\n7 5 3\n", "Line 2 (“3”) promises 3 rows of 3 values, but the text ends after 2"),
        ("Syöte\n3\n6 1 8\n7 5\n2 9 4\nTuloste\n1\n", "line 4 (“7 5”) has 2"),
        ("Syöte\n2 3\n6 1 8\n7 5 3\n2 9 4\n", "the first extra one is line 5"),
        ("Syöte\n3\n6 1 8\n7 x 3\n2 9 4\n", "Line 4, column 2"),
        ("2 2\n1 2\n3 4\n\n5 6\n", "the first extra one is line 5"),
        ("2 2\n1 2\n3 4\n5 x\n", "the first extra one is line 4"),
        ("2\n1 2\n3 4\n2 2\n2\n1\nWhy?\nInput\n2\n1 2\n4 3\n", "the first extra one is line 4"),
        ("Take\n4 1\n3 2\nInput 1\n3\n6 1 8\nInput 2\n2\n1 2\n4 3\n", "Line 5 (“3”) promises 3 rows"),
        ("2 2\n1 2\n3 4\n5\n", "the first extra one is line 4"),
    ],
)
def test_invalid_sample_error_has_statement_line_number(text, expected_message):
    assert expected_message in str(import_table(TREES, Source(text)).error)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("Maths Art\n2 2\n5 7\n6 1\n", (3, 2)),
        ("Maths\tFine art\n2\t2\n5\t7\n6\t1\n", (3, 2)),
        ("Maths Art\n2 2\n5 7\n6 1\n3 8\n", (4, 2)),
        ("Maths Art\n9 2\n5 7\n6 1\n", (3, 2)),
        ("Maths\n1\n5\n", (2, 1)),
        ("Maths\n1\n5\n7\n9\n", (4, 1)),
        ("Fine art\n1\n5\n", (2, 1)),
        ("Maths\tArt\tMusic\n3\t\t\n1\t2\t3\n4\t5\t6\n7\t8\t8\n", (4, 3)),
    ],
)
def test_table_with_header_keeps_first_row(text, shape):
    assert import_table(WEIGHTS, Source(text)).table.shape == shape
    assert not is_contest_text(text)


@pytest.mark.parametrize("summary", ["13 10", "4.33 3.33"])
def test_summary_row_is_not_output(summary):
    assert not is_contest_text(f"Maths Art\n2 2\n5 7\n6 1\n\n{summary}\n")


def test_possible_size_line_needs_confirmation():
    assert import_table(WEIGHTS, Source("Näite sisend\n2 2\n5 7\n6 1\n")).needs_confirmation


STATEMENT_PREFIXES = [
    "An orchard\nTime limit: 2 sec\n\nTake these values\n\n4 9 2\n3 5 7\n8 1 6\n\n•\nIn column 1, two are seen.\n",
    "制約\n3 ≦ N ≦ 300 000\n1 ≦ A ≦ 100 000\n1. N ≦ 3 000\n2. N ≦ 30 000\n3. N ≦ 300 000\n",
    "2031\nZadanie\n1\n≤\nN\n≤\n10\nPunkty\n1 8 300\n2 92 3000\n",
]
STATEMENT_SUFFIXES = ["", "2 pass\n", "1 + 1 = 2\n", "\n1\n≤\nN\n", "\nNote\n4 9 2\n3 5 7\ngives\n2\n"]


@pytest.mark.parametrize(("problem", "sample", "output"), SAMPLES[:1] + SAMPLES[2:5])
@pytest.mark.parametrize("prefix", STATEMENT_PREFIXES)
@pytest.mark.parametrize("template", ["input\nCopy\n{0}output\nCopy\n{1}", "Dla danych:\n{0}wynik:\n{1}"])
def test_full_statement_yields_only_its_sample(problem, sample, output, prefix, template):
    for suffix in STATEMENT_SUFFIXES:
        for line_ending in ("\n", " \r\n", "\n\n"):
            text = (prefix + template.format(sample, output) + suffix).replace("\n", line_ending)
            import_result = import_table(problem, Source(text))
            assert (get_cell_texts(import_result.require_table()), import_result.layout.sheet.sample_output) == (
                parse_rows(sample),
                output,
            )
            assert is_contest_text(text)


def test_wrong_output_directly_below_titled_sample_needs_confirmation():
    correct_result, wrong_result = (
        import_table(COUNCIL, Source(f"Input\n{SAMPLES[0][1]}2\n2\n{last_value}\n")) for last_value in (2, 3)
    )
    assert (correct_result.needs_confirmation, wrong_result.needs_confirmation, wrong_result.error) == (
        False,
        True,
        None,
    )


def test_verdict_for_sample_output_has_no_debugging_hint():
    import_result = import_table(TREES, Source("Input\n2\n3 4\n1 2\nOutput\n1 1\n2\n2\n2\n"))
    result = solve_table(TREES, import_result.require_table())
    verdict, _ = check_table_output(result, import_result, import_result.layout.sheet.sample_output, ignore_progress)
    assert "The first extra value is 2" in verdict.full_message
    assert "debug" not in verdict.full_message
