"""The manual, in a window of its own."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from ..widgets.basics import row

_FIRST = ("tutorial.md", "window.md")
_LAST = ("scripting.md", "architecture.md")
_PICTURE_WIDTH = 720
_MARKDOWN = QTextDocument.ResourceType.MarkdownResource


def manual_folder() -> Path:
    """In the installed package, or else beside the sources of a checkout."""
    shipped = Path(str(files("geomodeler_resources"))) / "docs"
    return shipped if shipped.is_dir() else shipped.parents[2] / "docs"


class _Browser(QTextBrowser):
    def doSetSource(self, name: QUrl | str, kind: QTextDocument.ResourceType = _MARKDOWN) -> None:
        """Qt sets Markdown headings tight against the text above, and lets code run off the page."""
        super().doSetSource(name, _MARKDOWN)
        cursor, more = QTextCursor(self.document()), True
        cursor.beginEditBlock()
        while more:
            block = cursor.blockFormat()
            if block.headingLevel() > 1:
                block.setTopMargin(18)
                block.setBottomMargin(6)
            block.setNonBreakableLines(False)
            cursor.setBlockFormat(block)
            more = cursor.movePosition(QTextCursor.MoveOperation.NextBlock)
        cursor.endEditBlock()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(str(manual_folder() / QUrl(name).path()))
        width = round(_PICTURE_WIDTH * self.devicePixelRatioF())
        if picture.width() > _PICTURE_WIDTH:
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(self.devicePixelRatioF())
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Geomodeler manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._pages = sorted(manual_folder().glob("*.md"), key=_place)
        self.contents, self.browser = QListWidget(), _Browser(openExternalLinks=True)
        self.contents.addItems([_title(page) for page in self._pages])
        self.contents.setFixedWidth(230)
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.browser.document().setDocumentMargin(16)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.setLayout(row(self.contents, self.browser, spacing=0))
        self.resize(1020, 680)
        self.contents.setCurrentRow(0)

    def _turn_to(self, place: int) -> None:
        self.browser.setSource(QUrl.fromLocalFile(self._pages[place]))


def _place(page: Path) -> tuple[int, str]:
    return (0 if page.name in _FIRST else 2 + _LAST.index(page.name) if page.name in _LAST else 1), page.name


def _title(page: Path) -> str:
    with page.open(encoding="utf-8") as lines:
        return lines.readline().strip("# \n") or page.stem
