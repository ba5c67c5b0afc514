"""The command and limits with which a program is run: their storage in QSettings, and the form that edits them.

The values are stored for each problem, so all dialogs of a page share them.

An input in *judge form* starts with a count of cases, and may hold several tables.
"""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QWidget

from engine.domain.contest import ResourceLimits
from engine.domain.problem import Problem
from gui.common import dialogs
from gui.common.widgets import (
    LayoutElement,
    create_button,
    create_hbox,
    create_labeled_row,
    create_spin_box,
    create_vbox,
    set_properties,
)

PROGRAM_FILE_FILTERS = "All files (*);;Source files (*.py *.c *.cpp *.cc *.cxx *.java)"


class ProgramRunConfig(NamedTuple):
    """The program to run and how to run it. `command` and `compiler_flags` are unparsed user input."""

    command: str
    limits: ResourceLimits
    compiler_flags: str
    is_judge_form: bool


def _format_preference_key(problem: Problem, name: str) -> str:
    return f"program/{problem.key}-{name}" if name else f"program/{problem.key}"


def read_preference(preferences: QSettings, problem: Problem, name: str, default: object = "") -> str:
    """Return the value stored under `name` for `problem`, or `default`, as a string."""
    return str(preferences.value(_format_preference_key(problem, name), default))


def write_preference(preferences: QSettings, problem: Problem, name: str, value: object) -> None:
    """Store `value` as a string under `name` for `problem`."""
    preferences.setValue(_format_preference_key(problem, name), str(value))


def load_run_config(preferences: QSettings, problem: Problem) -> ProgramRunConfig:
    """Return the stored configuration. Missing or invalid limits default to those of `problem`."""
    default_limits = problem.judging.limits
    try:
        limits = ResourceLimits(
            float(read_preference(preferences, problem, "seconds", default_limits.cpu_seconds)),
            int(read_preference(preferences, problem, "mb", default_limits.memory_megabytes)),
        )
    except ValueError:
        limits = default_limits
    return ProgramRunConfig(
        command=read_preference(preferences, problem, ""),
        limits=limits,
        compiler_flags=read_preference(preferences, problem, "flags"),
        is_judge_form=read_preference(preferences, problem, "form") == "True",
    )


def save_run_config(preferences: QSettings, problem: Problem, config: ProgramRunConfig) -> None:
    """Store `config` in `preferences` for `problem`."""
    write_preference(preferences, problem, "", config.command)
    write_preference(preferences, problem, "seconds", config.limits.cpu_seconds)
    write_preference(preferences, problem, "mb", config.limits.memory_megabytes)
    write_preference(preferences, problem, "flags", config.compiler_flags)
    write_preference(preferences, problem, "form", config.is_judge_form)


def create_browse_handler(line_edit: QLineEdit, ask_path: Callable[[], str]) -> Callable[[], None]:
    """Return a click handler that sets `line_edit` to the result of `ask_path`, unless that is empty."""
    return lambda: line_edit.setText(ask_path() or line_edit.text())


class RunConfigForm(QWidget):
    """A form that edits the stored `ProgramRunConfig` of a problem."""

    def __init__(self, problem: Problem, preferences: QSettings, *, has_program_field: bool = True) -> None:
        super().__init__()
        self._problem = problem
        self._preferences = preferences
        self.command_edit = QLineEdit(placeholderText="a .py, .c, .cpp or .java file, an executable, or a command")
        self.time_limit_spin = set_properties(QDoubleSpinBox(), decimals=1, minimum=0.1, maximum=600.0, suffix=" s")
        self.memory_limit_spin = set_properties(create_spin_box(1, 65_536), suffix=" MB")
        self.memory_limit_spin.setFixedWidth(self.memory_limit_spin.sizeHint().width())
        self.flags_edit = QLineEdit(placeholderText="such as -O0 -std=c++17")
        self.judge_form_checkbox = QCheckBox(
            "The judge's form: the input starts with the number of cases, and each answer has its own line"
        )
        rows: list[LayoutElement] = []
        if has_program_field:
            browse_program = create_browse_handler(
                self.command_edit,
                lambda: dialogs.ask_open_path(self, preferences, "Choose a program", PROGRAM_FILE_FILTERS),
            )
            rows.append(
                create_hbox(create_labeled_row("Program", self.command_edit), create_button("Choose…", browse_program))
            )
        limits_row = create_hbox(
            create_labeled_row("CPU time", self.time_limit_spin),
            8,
            create_labeled_row("Memory", self.memory_limit_spin),
            8,
            create_labeled_row("Compiler flags", self.flags_edit),
        )
        self.setLayout(create_vbox(*rows, limits_row, self.judge_form_checkbox))
        self.judge_form_checkbox.setVisible(problem.schema.contest_format.has_case_count)
        self.load_config()

    def load_config(self) -> None:
        """Fill the form from the stored configuration."""
        config = load_run_config(self._preferences, self._problem)
        self.command_edit.setText(config.command)
        self.time_limit_spin.setValue(config.limits.cpu_seconds)
        self.memory_limit_spin.setValue(config.limits.memory_megabytes)
        self.flags_edit.setText(config.compiler_flags)
        self.judge_form_checkbox.setChecked(config.is_judge_form)

    def save_config(self) -> ProgramRunConfig:
        """Store and return the form's values, including uncommitted text in the spin boxes."""
        self.time_limit_spin.interpretText()
        self.memory_limit_spin.interpretText()
        config = ProgramRunConfig(
            command=self.command_edit.text(),
            limits=ResourceLimits(self.time_limit_spin.value(), self.memory_limit_spin.value()),
            compiler_flags=self.flags_edit.text(),
            is_judge_form=self.judge_form_checkbox.isChecked(),
        )
        save_run_config(self._preferences, self._problem, config)
        return config
