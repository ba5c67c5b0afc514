"""The help dialogs: manual, topics, About, licenses and the location of the data directory."""

import re
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFontDatabase, QTextImageFormat, QTextLength
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTextBrowser, QWidget

import resources
from engine.utils.runtime import use_user_environment
from engine.utils.version import VERSION
from gui.common import dialogs
from gui.common.widgets import create_button, create_hbox, create_markdown_view, create_vbox, set_properties

IMAGE_PLACEHOLDER = "\N{OBJECT REPLACEMENT CHARACTER}"  # represents an image in a QTextDocument's text
ABOUT_MARKDOWN = f"""### Gridproof {VERSION}

Paste a table, get the exact answer, see why it holds. Gridproof works offline and sends nothing anywhere.

It is built with Qt and PySide6, which are used under the GNU Lesser General Public License 3, and with Python,
NumPy, pyqtgraph, HiGHS, calamine, olefile, psutil, XlsxWriter and chardet.
"""


def _show_dialog(
    parent: QWidget, title: str, content: QWidget, *buttons: QWidget, size: tuple[int, int] = (640, 440)
) -> None:
    """Show `content` in a modeless dialog, above `buttons` and a Close button."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(
        create_vbox(content, create_hbox(*buttons, None, create_button("Close", dialog.accept)), margin=10)
    )
    dialog.resize(QSize(*size).boundedTo(dialog.screen().availableSize()))
    dialog.show()


def open_external_url(url: QUrl) -> None:
    """Open `url` in the system's default application, without the bundle's library paths in its environment."""
    with use_user_environment():
        QDesktopServices.openUrl(url)


def show_topic(parent: QWidget, title: str, topic_path: Path) -> None:
    """Show the Markdown file `topic_path` in a dialog."""
    _show_dialog(parent, title, create_markdown_view(topic_path.read_text("utf-8")))


def show_manual(parent: QWidget, title: str, file_name: str) -> None:
    """Show the manual page `file_name`. Relative links open in the dialog, and others in the default application."""
    browser = create_markdown_view("")
    browser.setOpenLinks(False)
    browser.anchorClicked.connect(
        lambda link: browser.setSource(link) if link.isRelative() else open_external_url(link)
    )
    browser.sourceChanged.connect(lambda: _fit_images(browser))
    browser.sourceChanged.connect(lambda url: _scroll_to_anchor(browser, url.fragment()))
    browser.setSource(QUrl.fromLocalFile(resources.get_manual_directory() / file_name))
    back_button = create_button("Back", browser.backward)
    back_button.setEnabled(False)
    browser.backwardAvailable.connect(back_button.setEnabled)
    _show_dialog(parent, title, browser, back_button, size=(1000, 700))


def _fit_images(browser: QTextBrowser) -> None:
    """Limit images to the width of `browser`. Qt's Markdown renderer otherwise shows them at full size."""
    image_format = QTextImageFormat()
    image_format.setMaximumWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    cursor = browser.document().find(IMAGE_PLACEHOLDER)
    while not cursor.isNull():
        cursor.mergeCharFormat(image_format)
        cursor = browser.document().find(IMAGE_PLACEHOLDER, cursor)


def _scroll_to_anchor(browser: QTextBrowser, anchor: str) -> None:
    """Scroll to the section whose title has the slug `anchor`. Qt's Markdown renderer creates no anchors."""
    block = browser.document().begin()
    while anchor and block.isValid():
        if (
            block.blockFormat().headingLevel()
            and re.sub(r"[^\w -]", "", block.text()).lower().replace(" ", "-") == anchor
        ):
            browser.verticalScrollBar().setValue(
                round(browser.document().documentLayout().blockBoundingRect(block).top())
            )
            return
        block = block.next()


def show_about(parent: QWidget) -> None:
    """Show the version and the credits."""
    _show_dialog(
        parent,
        "About Gridproof",
        create_markdown_view(ABOUT_MARKDOWN),
        create_button("Third-party licences", lambda: show_licenses(parent)),
    )


def show_licenses(parent: QWidget) -> None:
    """Show the license texts of the bundled libraries."""
    text_view = set_properties(QPlainTextEdit(resources.read_licenses()), readOnly=True, accessibleName="Licences")
    text_view.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    _show_dialog(parent, "Third-party licences", text_view)


def show_data_directory(parent: QWidget, data_directory: Path) -> None:
    """Show the path of `data_directory`, and offer to open it in the file manager."""
    text = (
        f"Gridproof keeps your tables, your recent files and its error log on this computer, in:\n\n"
        f"{data_directory}\n\n"
        "The tables are not encrypted. To remove them, choose File, Clear kept data."
    )
    if dialogs.ask_choice(parent, text, ["Open the folder"], "Close") == 0:
        open_external_url(QUrl.fromLocalFile(data_directory))
