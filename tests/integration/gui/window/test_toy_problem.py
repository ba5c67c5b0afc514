"""A new problem needs only its own declarations and two registry entries, and no change to shared code."""

import json
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.cli.main import main
from engine.domain.explanation import CellHighlight, Explainer, Explanation
from engine.domain.problem import Problem, Question
from engine.domain.settings import TextSetting
from engine.domain.solution import ResultColumn, Solution
from engine.importing.hooks import ImportHooks
from engine.importing.options import ProblemOption
from engine.importing.schema import TableSchema
from engine.importing.values.numbers import NUMBER_PARSER
from engine.problems import PROBLEMS
from gui.common.widgets import create_vbox
from gui.importing.options_form import ImportOptionsForm
from gui.problems import PAGE_SPECS
from gui.problems.page_spec import PageSpec
from gui.results.panel import ExplanationPanel

CATCH_CSV = "Boat,Mon,Tue\nAda,1,20\nBea,3,40\nCal,5,7\n"
BONUS_SETTING = TextSetting(key="bonus", label="Bonus", description="Added to every sum.", get_default=lambda _: "0")
DAY_COUNT_OPTION = ProblemOption(key="day_count", cli_help="import only the first days", form_label="Days")


class FishingImportHooks(ImportHooks):
    def infer_layout(self, schema, sheet, options, progress):
        layout = super().infer_layout(schema, sheet, options, progress)
        day_count = options.get_value(DAY_COUNT_OPTION.key)
        return replace(layout, columns=layout.columns[: int(day_count)]) if day_count else layout


class SentencePanel(ExplanationPanel):
    def __init__(self, document, jobs, chart_actions):
        super().__init__(document, jobs, chart_actions)
        self.setLayout(create_vbox(self.explanation_label, self.show_in_table_button, None))


class SumsSolution(Solution):
    def __init__(self, matrix, axis):
        self.sums = matrix.values.sum(axis=axis, dtype=np.int64) + int(BONUS_SETTING.get_value(matrix.table))
        super().__init__(matrix, len(self.sums))

    def build_columns(self):
        return [ResultColumn("Fish", self.sums.item, lambda: self.sums)]

    def build_json_fields(self):
        return {"sums": self.sums.tolist()}

    def describe_settings(self):
        return "Every fish counts."


class SumsExplainer(Explainer):
    def __init__(self, solution):
        self.sums = solution.sums
        self.headline = f"The most is {solution.sums.max()}."

    def get_reason(self, answer):
        return f"They add up to {self.sums[answer]}."

    def explain_answer(self, answer):
        return Explanation(answer, self.get_reason(answer), lambda *_: CellHighlight.INVOLVED, [])


def create_question(key, axis):
    return Question(
        key=key,
        title=key,
        prompt=f"Fish of {key}?",
        solve=lambda matrix, _: SumsSolution(matrix, axis),
        create_explainer=SumsExplainer,
    )


FISHING = Problem(
    key="fishing",
    title="Fishing",
    schema=TableSchema(
        nouns=("boat", "day"),
        value_noun="catch",
        cell_parser=NUMBER_PARSER,
        blank_meaning="no fish",
        import_options=(DAY_COUNT_OPTION,),
    ),
    import_hooks=FishingImportHooks(),
    questions=(create_question("boats", 1), create_question("days", 0)),
    settings=(BONUS_SETTING,),
)


@pytest.fixture(autouse=True)
def register_toy_problem(monkeypatch, tmp_path):
    about_path = tmp_path / "about.md"
    example_path = tmp_path / "catch.csv"
    about_path.write_text("Count the fish.")
    example_path.write_text(CATCH_CSV)
    monkeypatch.setitem(PROBLEMS, FISHING.key, FISHING)
    monkeypatch.setitem(
        PAGE_SPECS, FISHING, PageSpec("", "", about_path, example_path, dict.fromkeys(FISHING.questions, SentencePanel))
    )


def test_cli_and_python_api_solve_the_problem(tmp_path, capfd):
    assert main(["solve", "boats", str(tmp_path / "catch.csv"), "--bonus", "100"]) == 0
    assert capfd.readouterr().out == "The most is 143.\nEvery fish counts.\n\nFish\n 121\n 143\n 112\n"
    assert engine.solve("days", CATCH_CSV, bonus=1)["sums"] == [10, 68]
    with pytest.raises(engine.InputError, match="“Bonus” does not apply to trees"):
        engine.solve("trees", CATCH_CSV, bonus=1)


def test_import_option_becomes_a_flag_a_keyword_and_a_control(tmp_path, capfd, qtbot):
    assert main(["solve", "boats", str(tmp_path / "catch.csv"), "--day-count", "1"]) == 0
    assert capfd.readouterr().out.startswith("The most is 5.")
    assert engine.solve("days", CATCH_CSV, day_count=1)["sums"] == [9]
    form = ImportOptionsForm(FISHING.schema)
    qtbot.addWidget(form)
    assert form.controls["day_count"].accessibleName() == "Days"


def select_days_question_with_bonus(user):
    user.paste_text(CATCH_CSV, len(PROBLEMS))
    assert user.page.results.explanation_view.panel.explanation_label.text() == "They add up to 21."
    user.page.toolbar.setting_editors[BONUS_SETTING].setFocus()
    user.press_keys("Ctrl+A")
    user.type_text("100")
    user.press_keys("Return")
    user.page.results.question_tabs.setFocus()
    user.press_keys("Right")
    assert user.page.results.explanation_view.panel.explanation_label.text() == "They add up to 109."


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
def test_window_solves_saves_and_reopens(user, save_as, monkeypatch, name):
    confirmation_texts = []
    monkeypatch.setattr(
        "gui.common.dialogs.ask_confirmation", lambda _, text, __: confirmation_texts.append(text) or True
    )
    select_days_question_with_bonus(user)
    assert json.loads(save_as("Ctrl+E", "out.json").read_bytes()) == engine.solve("days", CATCH_CSV, bonus=100)
    assert b"They add up to 167." in save_as("Ctrl+E", "out.html").read_bytes()
    saved_path = save_as("Ctrl+S", name)
    assert ["Bonus" in text for text in confirmation_texts] == [True] * (name == "table.csv")
    user.trigger_action("Empty the table")
    user.press_keys("Ctrl+1")
    user.window.pages.open_with_detection(str(saved_path))
    user.wait_for_jobs()
    assert (user.page.problem, user.cell_texts[2]) == (FISHING, ["5", "7"])


def test_table_setting_and_question_are_autosaved(start):
    first_session = start()
    select_days_question_with_bonus(first_session)
    first_session.window.close()
    assert start().page.results.card.headline_label.text() == "The most is 167."
