"""The menu bar and the table's context menu, whose actions apply to the current page."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QUndoGroup, QUndoStack
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QWidget

import resources
from engine.problems import PROBLEMS
from engine.table.data import COLUMNS, ROWS
from gui.common import clipboard
from gui.common.theme import THEME, ZOOM_LEVELS
from gui.common.widgets import escape_mnemonics
from gui.problems import PAGE_SPECS
from gui.window import edit_actions, help
from gui.window.page_tabs import PageTabs
from gui.window.problem_page import ProblemPage
from gui.window.start_screen import load_recent_files

type PageCommand = Callable[[ProblemPage], object]
type PagePredicate = Callable[[ProblemPage], object]


class WindowCommands(NamedTuple):
    """The window-level commands and the recovery menu, which the main window provides."""

    open_new_window: Callable[[], None]
    clear_stored_data: Callable[[], None]
    show_data_directory: Callable[[], None]
    recovery_menu: QMenu


def _has_contest(page: ProblemPage) -> bool:
    return page.problem.contest is not None


def _has_table(page: ProblemPage) -> bool:
    return not page.document.table.is_empty


def _is_sortable(page: ProblemPage) -> bool:
    return page.spec.can_sort_rows and _has_table(page)


class MenuController(QObject):
    """Builds the menus and enables their actions. `actions` maps each label, without its mnemonic, to the action."""

    def __init__(self, window: QMainWindow, pages: PageTabs, commands: WindowCommands) -> None:
        super().__init__(window)
        self.window = window
        self.pages = pages
        self._commands = commands
        self.actions: dict[str, QAction] = {}
        self._conditions: list[tuple[QAction, PagePredicate]] = []
        self._undo_group = QUndoGroup(self)
        self._empty_undo_stack = QUndoStack(self)
        self._undo_group.addStack(self._empty_undo_stack)
        self._context_menu = QMenu(window)
        edit_actions.ShortcutPriorityFilter(window)
        menu_bar = window.menuBar()
        self._build_file_menu(menu_bar.addMenu("&File"))
        self._build_edit_menu(menu_bar.addMenu("&Edit"))
        self._build_table_menu(menu_bar.addMenu("&Table"))
        self._build_view_menu(menu_bar.addMenu("&View"))
        self._build_practice_menu(menu_bar.addMenu("&Practice"))
        self._build_help_menu(menu_bar.addMenu("&Help"))

    def attach_page(self, page: ProblemPage) -> None:
        """Register the undo history of `page`, and install the context menu on its table and headers."""
        self._undo_group.addStack(page.document.history)
        for axis, widget in ((None, page.table_view), *enumerate(page.table_view.headers)):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(partial(self._show_context_menu, page, axis))

    def _add_page_action(
        self,
        menu: QMenu,
        text: str,
        command: PageCommand,
        *shortcuts: str,
        enabled_if: PagePredicate | None = None,
        while_typing: bool = False,
    ) -> QAction:
        """Add an action that calls `command` with the current page.

        It is disabled on the start screen and while `enabled_if` is falsy. See `_add_global_action` for `while_typing`.
        """
        action = self._add_global_action(
            menu, text, lambda: command(self.pages.get_current_page()), *shortcuts, while_typing=while_typing
        )
        self._conditions.append((action, enabled_if or (lambda _: True)))
        return action

    def _add_global_action(
        self, menu: QMenu, text: str, command: Callable[[], object], *shortcuts: str, while_typing: bool = False
    ) -> QAction:
        """Add an action that is also enabled on the start screen.

        Pending input is committed before `command` runs, unless `while_typing` is set.
        """
        action = menu.addAction(text)
        self.actions[text.replace("&", "")] = action
        action.setShortcuts([QKeySequence(key) for key in shortcuts])
        if not while_typing:
            action.triggered.connect(lambda: self.pages.get_current_page().finish_editing())
        action.triggered.connect(lambda: command())
        return action

    def update_actions(self) -> None:
        """Enable or disable each action for the current page, and activate that page's undo history."""
        page = self.pages.get_current_page()
        self._undo_group.setActiveStack(
            self._empty_undo_stack if self.pages.is_on_start_screen else page.document.history
        )
        self._cancel_action.setEnabled(bool(page.jobs.get_current_job()))
        for action, condition in self._conditions:
            action.setEnabled(not self.pages.is_on_start_screen and bool(condition(page)))

    def _build_file_menu(self, menu: QMenu) -> None:
        add_page_action = partial(self._add_page_action, menu)
        add_global_action = partial(self._add_global_action, menu)
        add_page_action("&New", lambda page: page.file_actions.create_empty_table(), "Ctrl+N")
        add_global_action("New pu&zzle…", self._show_puzzle_dialog, "Ctrl+Shift+N")
        add_global_action("&Open…", self.pages.open_file, "Ctrl+O")
        self.recent_files_menu = menu.addMenu("Open &recent")
        self.recent_files_menu.aboutToShow.connect(self._rebuild_recent_files_menu)
        menu.addMenu(self._commands.recovery_menu)
        add_page_action("Load the e&xample", ProblemPage.load_example)
        add_page_action(
            "Load the contest's sa&mple", ProblemPage.load_sample, enabled_if=lambda page: page.spec.contest_sample_path
        )
        add_page_action(
            "&Adjust the import…",
            lambda page: page.importer.adjust_import(),
            enabled_if=lambda page: page.importer.last_import,
        )
        menu.addSeparator()
        add_page_action(
            "&Save my work", lambda page: page.file_actions.save_document(), "Ctrl+S", enabled_if=_has_table
        )
        add_page_action(
            "Sa&ve my work as…",
            lambda page: page.file_actions.save_document_as(),
            "Ctrl+Shift+S",
            enabled_if=_has_table,
        )
        menu.addSeparator()
        add_page_action("Save r&esults…", lambda page: page.export_actions.save_results(), "Ctrl+E")
        add_page_action("Save as P&DF…", lambda page: page.export_actions.save_results("pdf"))
        add_page_action("&Print…", ProblemPage.show_print_preview, "Ctrl+P")
        menu.addSeparator()
        add_global_action("New &window", self._commands.open_new_window)
        add_global_action("&Clear kept data…", self._commands.clear_stored_data)
        add_global_action("&Quit", QApplication.closeAllWindows, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _show_puzzle_dialog(self) -> None:
        """Open the puzzle generator, first switching to a page that has one if necessary."""
        if self.pages.is_on_start_screen or not self.pages.get_current_page().puzzle_source:
            self.pages.switch_to_page(
                next(problem.key for problem, spec in PAGE_SPECS.items() if spec.create_puzzle_source)
            )
        if source := self.pages.get_current_page().puzzle_source:
            source.show_dialog()

    def _rebuild_recent_files_menu(self) -> None:
        self.recent_files_menu.clear()
        for key, path in load_recent_files(self.pages.preferences):
            self.recent_files_menu.addAction(escape_mnemonics(path), partial(self.pages.open_on_page, key, path))
        if self.recent_files_menu.isEmpty():
            self.recent_files_menu.addAction("No files yet").setEnabled(False)

    def _build_edit_menu(self, menu: QMenu) -> None:
        add_page_action = partial(self._add_page_action, menu)
        undo_action = self._undo_group.createUndoAction(self, "&Undo:")
        redo_action = self._undo_group.createRedoAction(self, "&Redo:")
        undo_action.setShortcut("Ctrl+Z")
        redo_action.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addActions([undo_action, redo_action])
        menu.addSeparator()
        add_focus_action = partial(add_page_action, while_typing=True)
        self._context_menu.addActions(
            [
                add_focus_action("Cu&t", edit_actions.cut_selection, "Ctrl+X"),
                add_focus_action("&Copy", edit_actions.copy_selection, "Ctrl+C", "Ctrl+Insert"),
                self._add_global_action(
                    menu, "&Paste", self._paste_clipboard, "Ctrl+V", "Shift+Insert", while_typing=True
                ),
                add_focus_action("C&lear cells", edit_actions.clear_selection, enabled_if=_has_table),
            ]
        )
        self._add_global_action(
            menu,
            "Paste as a &new table",
            lambda: self.pages.paste_as_new_table(clipboard.read_content()),
            "Ctrl+Shift+V",
        )
        add_focus_action("Select &all", edit_actions.select_all, "Ctrl+A")
        menu.addSeparator()
        add_search_action = partial(add_page_action, enabled_if=_has_table)
        add_search_action("&Find…", edit_actions.start_search, "Ctrl+F")
        add_search_action("Find next", lambda page: page.find_bar.go_to_match(1), "F3")
        add_search_action("Find previous", lambda page: page.find_bar.go_to_match(-1), "Shift+F3")
        add_search_action("R&eplace…", lambda page: page.find_bar.open_bar(show_replace=True), "Ctrl+H", "Ctrl+Shift+H")
        menu.addSeparator()
        add_page_action("Copy the answer as te&xt", lambda page: page.export_actions.copy_answer(), "Ctrl+Shift+C")
        add_page_action(
            "Find a name in the re&sults",
            lambda page: page.results.card.focus_filter(),
            "Ctrl+Shift+F",
            enabled_if=lambda page: page.document.current_result and page.spec.has_answer_list,
        )

    def _paste_clipboard(self) -> None:
        if self.pages.is_on_start_screen:
            self.pages.paste_as_new_table(clipboard.read_content())
        else:
            edit_actions.paste_clipboard(self.pages.get_current_page())

    def _build_table_menu(self, menu: QMenu) -> None:
        add_page_action = partial(self._add_page_action, menu, enabled_if=_has_table)
        add_page_action("&Solve", ProblemPage.solve_table, "Ctrl+Return", "Ctrl+Enter")
        self._cancel_action = self._add_global_action(
            menu, "&Cancel", lambda: self.pages.get_current_page().cancel_jobs(), "Esc"
        )
        add_page_action(
            "Go to the next cell to &fix",
            lambda page: page.commands.go_to_next_invalid_cell(),
            "F8",
            enabled_if=lambda page: page.document.invalid_cell_count,
        )
        first_context_index = len(menu.actions())
        for axis, noun, sides, key in (
            (ROWS, "row", ("above", "below"), "Shift+F2"),
            (COLUMNS, "column", ("left", "right"), "Ctrl+F2"),
        ):
            menu.addSeparator()
            for after, side in enumerate(sides):
                add_page_action(
                    f"Insert {noun} {side}", partial(_insert_along_axis, axis, bool(after)), enabled_if=None
                )
            add_page_action(f"Delete {noun}s", partial(_delete_along_axis, axis))
            add_page_action(f"Rename {noun}", partial(_rename_at_cursor, axis), key)
        add_page_action(
            "Insert a column that is n&ot counted",
            lambda page: page.commands.insert_metadata_column(),
            enabled_if=_is_sortable,
        )
        menu.addSeparator()
        for text, descending in (("&lowest", False), ("&highest", True)):
            add_page_action(
                f"Sort by this column, {text} first", partial(_sort_by_column, descending), enabled_if=_is_sortable
            )
        add_page_action(
            "Sort by &name",
            lambda page: page.commands.sort_by_name(),
            enabled_if=lambda page: _is_sortable(page) and page.document.table.row_names,
        )
        add_page_action("&Widen the names to fit", lambda page: page.table_view.resize_handle.fit_to_names())
        add_page_action("&Transpose", lambda page: page.commands.transpose_table())
        self._context_menu.addActions(menu.actions()[first_context_index:])
        add_page_action(
            "Nouns and t&itle…",
            lambda page: page.table_card.show_nouns_dialog(),
            enabled_if=lambda page: page.table_card.has_custom_nouns and _has_table(page),
        )
        add_page_action("&Empty the table", lambda page: page.commands.clear_table())

    def _build_view_menu(self, menu: QMenu) -> None:
        for number, problem in enumerate(PROBLEMS.values(), 1):
            self._add_global_action(
                menu, problem.title, partial(self.pages.switch_to_page, problem.key), f"Ctrl+{number}"
            )
        self._add_page_action(menu, "Switch between table and &results", ProblemPage.switch_pane, "F6")
        menu.addSeparator()
        self._add_global_action(menu, "Zoom &in", partial(self._change_zoom, 1), "Ctrl++", "Ctrl+=")
        self._add_global_action(menu, "Zoom &out", partial(self._change_zoom, -1), "Ctrl+-")
        self._add_global_action(menu, "&Usual size", partial(self._change_zoom, 0), "Ctrl+0")
        menu.addSeparator()
        scheme_group = QActionGroup(self)
        for scheme, text in (("system", "Follow the &system's colours"), ("light", "&Light"), ("dark", "&Dark")):
            action = self._add_global_action(menu, text, partial(self._set_color_scheme, scheme))
            action.setCheckable(True)
            action.setChecked(scheme == THEME.scheme)
            scheme_group.addAction(action)

    def _change_zoom(self, step: int) -> None:
        """Move the zoom by `step` levels, or reset it if `step` is 0."""
        zoom = 1.0
        if step:
            level_index = ZOOM_LEVELS.index(THEME.zoom) + step
            zoom = ZOOM_LEVELS[min(max(0, level_index), len(ZOOM_LEVELS) - 1)]
        self.pages.preferences.setValue("zoom", str(zoom))
        THEME.set_zoom(zoom)

    def _set_color_scheme(self, scheme: str) -> None:
        self.pages.preferences.setValue("scheme", scheme)
        THEME.set_scheme(scheme)

    def _build_practice_menu(self, menu: QMenu) -> None:
        add_page_action = partial(self._add_page_action, menu, enabled_if=_has_contest)
        add_page_action("&Hints…", lambda page: page.practice.show_hints(), "Ctrl+L")
        menu.addSeparator()
        add_page_action("&Generate an input…", lambda page: page.practice.show_generate_dialog(), "Ctrl+G")
        add_page_action(
            "&Check an output…",
            lambda page: page.practice.show_check_dialog(),
            "Ctrl+K",
            enabled_if=lambda page: _has_contest(page) and _has_table(page),
        )
        menu.addSeparator()
        add_page_action(
            "&Run my program on this table", lambda page: page.practice.program_dialogs.run_dialog.run_program(), "F5"
        )
        add_page_action("&My program…", lambda page: page.practice.program_dialogs.run_dialog.open(), "Shift+F5")
        add_page_action("&Stress a program…", lambda page: page.practice.program_dialogs.stress_dialog.open(), "Ctrl+R")
        menu.addSeparator()
        add_page_action("&Judge programs…", lambda page: page.practice.program_dialogs.grading_dialog.open(), "Ctrl+J")
        add_page_action("Save a test &package…", lambda page: page.practice.program_dialogs.save_package())
        menu.addSeparator()
        add_page_action(
            "Copy the table as contest &text", lambda page: page.export_actions.copy_table(), enabled_if=_has_table
        )

    def _build_help_menu(self, menu: QMenu) -> None:
        window = self.window
        add_global_action = partial(self._add_global_action, menu)
        add_global_action("&Guide", lambda: help.show_manual(window, "Guide", "guide.md"), "F1")
        add_global_action("A&lgorithms", lambda: help.show_manual(window, "Algorithms", "algorithms.md"))
        self._add_page_action(menu, "About this &problem", ProblemPage.show_about, "Shift+F1").setMenuRole(
            QAction.MenuRole.NoRole
        )
        add_global_action(
            "&Keyboard", lambda: help.show_topic(window, "Keyboard", resources.ABOUT_DIRECTORY / "keys.md")
        )
        add_global_action("&Where your data is kept", self._commands.show_data_directory)
        add_global_action("&About Gridproof", lambda: help.show_about(window)).setMenuRole(QAction.MenuRole.AboutRole)

    def _show_context_menu(self, page: ProblemPage, axis: int | None, position: QPoint) -> None:
        """Show the context menu at `position` in the header of `axis`, or in the cells if `axis` is None.

        A click on an unselected header section first selects its row or column.
        """
        view = page.table_view
        view.setFocus()
        widget: QWidget = view.viewport() if axis is None else view.headers[axis]
        index = -1 if axis is None else view.headers[axis].logicalIndexAt(position)
        if (
            axis is not None
            and index >= 0
            and not any(index in selected_range[axis] for selected_range in view.get_selected_ranges())
        ):
            select_section = view.selectColumn if axis == COLUMNS else view.selectRow
            select_section(index)
        self._context_menu.popup(widget.mapToGlobal(position))


def _sort_by_column(descending: bool, page: ProblemPage) -> None:
    page.commands.sort_by_column(descending=descending)


def _insert_along_axis(axis: int, after: bool, page: ProblemPage) -> None:
    page.commands.insert_along_axis(axis, after=after)


def _delete_along_axis(axis: int, page: ProblemPage) -> None:
    page.commands.delete_along_axis(axis)


def _rename_at_cursor(axis: int, page: ProblemPage) -> None:
    page.table_view.rename_at_cursor(axis)
