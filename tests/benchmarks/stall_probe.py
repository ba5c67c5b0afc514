"""Works a real window on a large table, and prints each step's longest gap between turns of its event loop."""

import json
import sys
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

from gui.app import create_application
from gui.window.main_window import MainWindow

folder = Path(sys.argv[1])
application = create_application()
window = MainWindow(folder)
window.show()
window.activateWindow()
QTest.qWaitForWindowActive(window)
page = window.pages.switch_to_page("council")


def longest_stall(action, each_turn=lambda: None, at_least=0.4):
    loop, turns = QEventLoop(), [time.perf_counter()]

    def turn():
        turns.append(time.perf_counter())
        each_turn()
        if turns[-1] - turns[0] > at_least and not page.jobs.get_current_job():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(turn)
    timer.start()
    QTimer.singleShot(0, action)
    loop.exec()
    timer.stop()
    return max(after - before for before, after in pairwise(turns))


def press(key):
    return lambda: QTest.keyClick(page.table_view, key, Qt.KeyboardModifier.ControlModifier)


def scroll():
    bar = page.table_view.verticalScrollBar()
    bar.setValue((bar.value() + 997) % bar.maximum())


def save(name):
    return lambda: page.export_actions.save_results_as(page.document.current_result, str(folder / name))


# The first answer of a run loads the library of the pictures, whatever the table's size.
stalls = {"the first answer, on the example": longest_stall(page.load_example)}
longest_stall(page.commands.clear_table)
stalls["pasting"] = longest_stall(press(Qt.Key.Key_V), at_least=1.8)
assert page.document.current_result.table.shape == (300_000, 20)
stalls["idle scrolling"] = longest_stall(lambda: None, scroll, at_least=2)
stalls["solving, while scrolling"] = longest_stall(press(Qt.Key.Key_Return), scroll)
stalls["selecting all"] = longest_stall(press(Qt.Key.Key_A))
stalls["copying"] = longest_stall(press(Qt.Key.Key_C))
longest_stall(page.table_view.toggle_selected_cells)
stalls["undoing"] = longest_stall(press(Qt.Key.Key_Z))
stalls["saving the table as CSV, while scrolling"] = longest_stall(
    lambda: page.file_actions.save_to_path(str(folder / "t.csv")), scroll
)
longest_stall(press(Qt.Key.Key_Return))
stalls["saving the results as JSON"] = longest_stall(save("r.json"))
stalls["saving the results as PDF"] = longest_stall(save("r.pdf"))
assert not page.messages.get_text()
window.close()
print(json.dumps(stalls))
