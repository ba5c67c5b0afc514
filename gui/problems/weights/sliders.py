"""A paged list with a slider and a text field for each weight, and the range in which the leader is unchanged."""

from fractions import Fraction
from functools import partial
from itertools import compress
from typing import override

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit, QScrollArea, QSlider, QStyle, QWidget

from engine.problems.weights.categories import DROP_LOWEST_SETTING
from engine.problems.weights.formatting import format_percent, round_half_away
from engine.problems.weights.ranking.explanation import RankingExplainer
from engine.problems.weights.ranking.settings import (
    apply_weight_input,
    format_weight,
    format_weight_range,
    format_weight_sum,
    merge_active_weights,
    parse_weights,
    rebalance_weights,
)
from engine.utils.errors import InputError
from engine.utils.text import truncate_text
from gui.common.theme import THEME, get_series_color
from gui.common.widgets import (
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_spin_box,
    create_vbox,
    format_tooltip,
    set_properties,
    set_stretch,
)

ROWS_PER_PAGE = 20  # Only one page of subjects has widgets.


class _WeightSlider(QSlider):
    """A percentage slider that shades `lead_range`, the weights for which the leader is unchanged.

    It is not in the tab order, because its row's text field edits the same value.
    """

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.lead_range = 0.0, 1.0
        self.color_index = 0
        set_properties(self, maximum=100, minimumWidth=70, minimumHeight=20, focusPolicy=Qt.FocusPolicy.ClickFocus)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The parent scrolls the list instead.

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):  # End would set all other weights to 0.
            super().keyPressEvent(event)
        else:
            event.ignore()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        colors = THEME.colors
        handle_length = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        left = handle_length / 2
        track_length = self.width() - handle_length
        center_y = self.height() / 2
        min_weight, max_weight = self.lead_range
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRectF(left, center_y - 1, track_length, 2), colors.border)
            painter.fillRect(
                QRectF(
                    left + min_weight * track_length, center_y - 3, max(2, (max_weight - min_weight) * track_length), 6
                ),
                colors.gray,
            )
            painter.setPen(QColor(colors.text if self.hasFocus() else colors.card))
            painter.setBrush(get_series_color(self.color_index))
            painter.drawEllipse(QRectF(left + self.value() / 100 * track_length - 7, center_y - 7, 14, 14))


class _WeightLineEdit(QLineEdit):
    focused = Signal()

    @override
    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit()


class _WeightRow:
    """The widgets of one subject, added to `grid` at `row_index`."""

    def __init__(self, grid: QGridLayout, row_index: int) -> None:
        self.name_label = create_label()
        self.slider = _WeightSlider()
        self.line_edit = _WeightLineEdit(maxLength=220)
        self.line_edit.setFixedWidth(self.line_edit.fontMetrics().horizontalAdvance("≈33.33%") + 14)
        self.line_edit.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.percent_label = create_label(muted=True)
        self.range_label = create_label(muted=True)
        self.drop_count_spin = create_spin_box(0, 0)
        self.drop_count_spin.setKeyboardTracking(False)
        self.drop_count_spin.setFixedWidth(self.drop_count_spin.fontMetrics().horizontalAdvance("00") + 34)
        self.widgets = (
            self.name_label,
            self.slider,
            self.line_edit,
            self.percent_label,
            self.drop_count_spin,
            self.range_label,
        )
        for column_index, widget in enumerate(self.widgets):
            grid.addWidget(widget, row_index, column_index)


class WeightSliders(QWidget):
    """The controls for the subjects' weights, in pages of ROWS_PER_PAGE rows."""

    weights_changed = Signal(object, bool)  # the weights' texts, and whether this continues a drag
    drop_count_changed = Signal(int, int)  # a category, and how many of its lowest scores to drop
    input_rejected = Signal(object)
    subject_selected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.explainer: RankingExplainer | None = None
        self.subject_index = 0
        self.weight_texts: tuple[str, ...] = ()  # the weights, as typed
        self._texts_before_drag: tuple[str, ...] | None = None
        self.is_active: list[bool] = []  # for each weight, whether any score counts under it
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setVerticalSpacing(2)
        grid.setHorizontalSpacing(9)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(ROWS_PER_PAGE + 1, 1)
        self.total_label = create_label("", muted=True, font_scale=0.9)
        self._drop_count_header = create_label("Drop lowest", muted=True, font_scale=0.9)
        range_header = create_label("Same winner", muted=True, font_scale=0.9)
        self.total_label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._drop_count_header.setToolTip(format_tooltip(DROP_LOWEST_SETTING.description))
        range_header.setToolTip("First place stays the same while this share of the weight is in the range.")
        grid.addWidget(self.total_label, 0, 0, 1, 4)
        grid.addWidget(self._drop_count_header, 0, 4)
        grid.addWidget(range_header, 0, 5)
        self.rows = [_WeightRow(grid, row_index + 1) for row_index in range(ROWS_PER_PAGE)]
        for row_index, row in enumerate(self.rows):
            row.slider.valueChanged.connect(partial(self._on_slider_changed, row_index))
            row.slider.sliderReleased.connect(self._on_slider_released)
            row.slider.sliderPressed.connect(partial(self._select_row, row_index))
            row.line_edit.focused.connect(partial(self._select_row, row_index))
            row.line_edit.editingFinished.connect(partial(self._commit_text, row_index))
            row.drop_count_spin.valueChanged.connect(partial(self._on_drop_count_changed, row_index))
        self._scroll_area = set_properties(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        content = create_frame(grid)
        self._scroll_area.setWidget(content)
        self._scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for widget in (self._scroll_area.viewport(), content):
            widget.setAutoFillBackground(False)
        self._page_label = create_label(muted=True)
        previous_button = create_button("‹", partial(self._change_page, -1), variant="link")
        next_button = create_button("›", partial(self._change_page, 1), variant="link")
        self._pager = create_frame(create_hbox(previous_button, self._page_label, next_button, None, spacing=0))
        self.setLayout(set_stretch(create_vbox(self._scroll_area, self._pager, spacing=0), 0))

    @property
    def _first_subject_index(self) -> int:
        """Return the index of the first subject on the current page."""
        return self.subject_index // ROWS_PER_PAGE * ROWS_PER_PAGE

    @property
    def _normalized_weights(self) -> list[Fraction]:
        """Return the weights as fractions of their sum, with 0 for inactive subjects."""
        weights = [
            weight * is_active
            for weight, is_active in zip(parse_weights(self.weight_texts), self.is_active, strict=True)
        ]
        total = sum(weights) or 1
        return [weight / total for weight in weights]

    def set_explainer(self, explainer: RankingExplainer, live_update: bool) -> None:
        """Show the weights of `explainer`. If `live_update` is False, a slider takes effect only on release."""
        self.explainer = explainer
        self.weight_texts = explainer.solution.weight_texts
        self.is_active = explainer.score_matrix.is_active.tolist()
        self.subject_index = min(self.subject_index, len(self.weight_texts) - 1)
        for row in self.rows:
            row.slider.setTracking(live_update)
        self._update_rows()

    def finish_editing(self) -> None:
        """Commit any text that is still being typed."""
        for row_index in range(ROWS_PER_PAGE):
            self._commit_text(row_index)

    @override
    def focusNextPrevChild(self, forward: bool) -> bool:
        """Move the focus from a row's slider or text field to the adjacent text field, changing page if needed."""
        row_index = next(
            (row_index for row_index, row in enumerate(self.rows) if row.line_edit.hasFocus() or row.slider.hasFocus()),
            None,
        )
        if row_index is None:
            return super().focusNextPrevChild(forward)
        direction = 1 if forward else -1
        subject_index = self._first_subject_index + row_index + direction
        if not 0 <= subject_index < len(self.weight_texts):
            return super().focusNextPrevChild(forward)
        if subject_index // ROWS_PER_PAGE != self.subject_index // ROWS_PER_PAGE:
            self._change_page(direction)
        line_edit = self.rows[subject_index % ROWS_PER_PAGE].line_edit
        line_edit.setFocus(Qt.FocusReason.TabFocusReason)
        self._scroll_area.ensureWidgetVisible(line_edit, 0, 0)
        return True

    def _select_row(self, row_index: int) -> None:
        if self.subject_index != self._first_subject_index + row_index:
            self.subject_index = self._first_subject_index + row_index
            self.subject_selected.emit()
            self._update_names()

    def _change_page(self, page_offset: int) -> None:
        """Commit pending text and move by `page_offset` pages."""
        self.finish_editing()
        self.subject_index = min(
            max(0, self._first_subject_index + page_offset * ROWS_PER_PAGE), len(self.weight_texts) - 1
        )
        self.subject_selected.emit()
        self._update_rows()

    def _on_slider_changed(self, row_index: int, percent: int) -> None:
        """Set one weight to `percent`, and rebalance the others from their values at the start of the drag."""
        self._select_row(row_index)
        initial_texts = self._texts_before_drag or self.weight_texts
        continues_drag = self._texts_before_drag is not None
        self._texts_before_drag = initial_texts if self.rows[row_index].slider.isSliderDown() else None
        weights = list(compress(parse_weights(initial_texts), self.is_active))
        active_texts = rebalance_weights(weights, sum(self.is_active[: self.subject_index]), percent)
        self._apply_weight_texts(merge_active_weights(initial_texts, self.is_active, active_texts), continues_drag)

    def _on_drop_count_changed(self, row_index: int, count: int) -> None:
        self.drop_count_changed.emit(self._first_subject_index + row_index, count)

    def _on_slider_released(self) -> None:
        self._texts_before_drag = None

    def _commit_text(self, row_index: int) -> None:
        """Apply the modified text of a row, or emit `input_rejected` and restore it if it is invalid."""
        line_edit = self.rows[row_index].line_edit
        subject_index = self._first_subject_index + row_index
        if not line_edit.isModified() or subject_index >= len(self.weight_texts):
            return
        line_edit.setModified(False)
        try:
            texts = apply_weight_input(self.weight_texts, subject_index, line_edit.text())
        except InputError as error:
            self.input_rejected.emit(error)
            self._update_rows()
            return
        self._apply_weight_texts(texts, False)

    def _apply_weight_texts(self, texts: tuple[str, ...], continues_drag: bool) -> None:
        self.weight_texts = texts
        self._update_rows()
        self.weights_changed.emit(texts, continues_drag)

    def _update_names(self) -> None:
        for subject_index, row in enumerate(
            self.rows[: len(self.weight_texts) - self._first_subject_index], self._first_subject_index
        ):
            name = self.explainer.score_matrix.get_column_name(subject_index) if self.explainer else ""
            row.name_label.setText(truncate_text(name, 12))
            row.name_label.setToolTip(format_tooltip(name))
            row.name_label.setStyleSheet("text-decoration: underline" if subject_index == self.subject_index else "")
            for control in (row.slider, row.line_edit):
                control.setAccessibleName(f"Weight of {name}")
            row.drop_count_spin.setAccessibleName(f"Lowest scores to drop in {name}")

    def _update_rows(self) -> None:
        if self.explainer is None:
            return
        explainer = self.explainer
        subject_count = len(self.weight_texts)
        normalized_weights = self._normalized_weights
        are_percentages = sum(parse_weights(self.weight_texts)) in (1, 100) and all(self.is_active)
        self.total_label.setText(
            f"Weights add up to {format_weight_sum(list(compress(self.weight_texts, self.is_active)))}"
        )
        self._drop_count_header.setVisible(explainer.score_matrix.has_categories)
        for subject_index, row in enumerate(self.rows, self._first_subject_index):
            is_used = subject_index < subject_count
            for widget in (row.name_label, row.slider, row.line_edit, row.range_label):
                widget.setVisible(is_used)
            row.percent_label.setVisible(is_used and not are_percentages)
            row.drop_count_spin.setVisible(
                is_used and len(explainer.score_matrix.get_source_columns(subject_index)) > 1
            )
            if is_used:
                self._update_weight(row, self.weight_texts[subject_index], normalized_weights[subject_index])
                self._update_details(row, explainer, subject_index)
        self._update_names()
        self._pager.setVisible(subject_count > ROWS_PER_PAGE)
        last_number = min(subject_count, self._first_subject_index + ROWS_PER_PAGE)
        self._page_label.setText(f"{self._first_subject_index + 1:,}–{last_number:,} of {subject_count:,}")

    def _update_weight(self, row: _WeightRow, weight_text: str, normalized_weight: Fraction) -> None:
        """Show a weight in `row`, without disturbing a drag or uncommitted text."""
        if not row.slider.isSliderDown():
            with QSignalBlocker(row.slider):
                row.slider.setValue(round_half_away(100 * normalized_weight))
        if not row.line_edit.isModified() and row.line_edit.text() != (text := format_weight(weight_text)):
            had_selection = row.line_edit.hasSelectedText()  # Tab selects the text, so that typing replaces it.
            row.line_edit.setText(text)
            row.line_edit.setSelection(0, len(text) * had_selection)
        row.percent_label.setText(format_percent(normalized_weight))

    def _update_details(self, row: _WeightRow, explainer: RankingExplainer, subject_index: int) -> None:
        """Show a subject's leader range, description and drop count in `row`."""
        min_weight, max_weight = (
            explainer.leader_weight_ranges[subject_index]
            if explainer.leader_weight_ranges
            else (Fraction(0), Fraction(0))
        )
        row.slider.lead_range = (float(min_weight), float(max_weight))
        row.slider.color_index = subject_index
        row.slider.update()
        is_active = self.is_active[subject_index]
        row.slider.setEnabled(is_active)
        if is_active:
            row.range_label.setText(
                format_weight_range(min_weight, max_weight) if explainer.leader_weight_ranges else ""
            )
        else:
            row.range_label.setText("uncounted")
        description = explainer.describe_subject(subject_index)
        row.line_edit.setAccessibleDescription(description)
        for widget in (row.slider, row.range_label):
            widget.setToolTip(format_tooltip(description))
        if explainer.score_matrix.has_categories:
            drop_count = explainer.score_matrix.drop_counts[subject_index]
            with QSignalBlocker(row.drop_count_spin):
                row.drop_count_spin.setMaximum(
                    max(drop_count, len(explainer.score_matrix.get_source_columns(subject_index)) - 1)
                )
                row.drop_count_spin.setValue(drop_count)
