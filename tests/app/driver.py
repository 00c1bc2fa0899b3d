"""A user's hands and eyes for window tests."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QFileDialog, QLineEdit, QScrollArea, QWidget

from geomodeler_app.widgets.basics import Section
from geomodeler_app.widgets.theme import follow_theme


class Driver:
    def __init__(self, qtbot, state):
        self.qtbot, self.state, self._opened = qtbot, state, []

    def open(self, widget, width=400, height=700):
        """Show a widget, such as one panel, as a window until the test ends."""
        self._opened.append(widget)
        follow_theme(widget)
        widget.resize(width, height)
        with self.qtbot.waitExposed(widget):
            widget.show()
        self.settle()
        return widget

    def close(self):
        self.state.jobs.close()
        for widget in self._opened:
            widget.close()
            widget.deleteLater()

    def add(self, name, item):
        """Put an item in the project, and return its entry."""
        entry = self.state.project.add(name, item)
        self.settle()
        return entry

    def until(self, condition, seconds=120):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=seconds * 1000)

    def settle(self, seconds=180):
        """Wait until all jobs have ended and the window has caught up with them."""

        def calm():
            timers = [timer for widget in self._opened for timer in widget.findChildren(QTimer)]
            pending = any(timer.isActive() and timer.isSingleShot() and timer.interval() < 500 for timer in timers)
            return self.state.idle and not pending

        for _ in range(2):
            QApplication.processEvents()
            self.until(calm, seconds)

    def reveal(self, widget):
        """Unfold and scroll to a control."""
        QApplication.processEvents()
        parent = widget.parentWidget()
        while parent is not None:
            if isinstance(parent, Section) and widget is not parent.toggle:
                parent.expand()
            if isinstance(parent, QScrollArea):
                parent.ensureWidgetVisible(widget)
            parent = parent.parentWidget()
        assert widget.isVisible(), f"{widget} is not on screen"
        assert widget.isEnabled(), f"{widget} is disabled"
        return widget

    def click(self, widget, text=None):
        """Click a button, or the button of that text within a widget."""
        if text is not None:
            buttons = [each for each in widget.findChildren(QAbstractButton) if each.isVisible()]
            widget = next(each for each in buttons if text in (each.text().replace("&", ""), each.accessibleName()))
        point = widget.rect().center()
        if widget.inherits("QCheckBox") or widget.inherits("QRadioButton"):
            point.setX(8)
        self.qtbot.mouseClick(self.reveal(widget), Qt.MouseButton.LeftButton, pos=point)

    def type(self, field, *texts):
        """Replace the text of a line edit, or of each one in a field."""
        edits = [field] if isinstance(field, QLineEdit) else self._shown(field, QLineEdit)
        for edit, text in zip(edits, texts, strict=False):
            self.reveal(edit).selectAll()
            self.qtbot.keyClick(edit, Qt.Key.Key_Delete)
            self.qtbot.keyClicks(edit, str(text))

    def choose(self, field, text):
        """Choose the entry that reads ``text``, or else the first that holds it, in a combo box or a field with one."""
        combo = self.reveal(field if isinstance(field, QComboBox) else self._shown(field, QComboBox)[0])
        place = max(combo.findText(text), -1)
        place = combo.findText(text, Qt.MatchFlag.MatchContains) if place < 0 else place
        assert place >= 0, f"{text!r} is not among {[combo.itemText(n) for n in range(combo.count())]}"
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(place, 0))
        self.qtbot.keyClick(combo.view(), Qt.Key.Key_Return)

    def tick(self, field, *texts):
        """Leave just these entries ticked in a field with a list."""
        view = self.reveal(field.list)
        for place in range(view.count()):
            if (view.item(place).text() in texts) != (view.item(place).checkState() == Qt.CheckState.Checked):
                view.setCurrentRow(place)
                self.qtbot.keyClick(view, Qt.Key.Key_Space)

    def run(self, panel, seconds=180):
        """Press a panel's Run button, wait, and return the results by output name."""
        self.settle()
        assert panel.run_button.isEnabled(), panel.reason.text()
        self.click(panel.run_button)
        self.settle(seconds)
        run = self.state.project.runs()[-1]
        assert run.status == "finished", run.error
        return self.state.project.results(run.id)

    def answer_file_dialog(self, *paths):
        """Type these paths into the file dialog that is about to open, and accept it."""

        def answer():
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, QFileDialog):
                QTimer.singleShot(10, answer)
                return
            text = " ".join(f'"{path}"' for path in paths) if len(paths) > 1 else str(paths[0])
            dialog.findChild(QLineEdit, "fileNameEdit").setText(text)
            dialog.accept()

        QTimer.singleShot(0, answer)

    def pixels(self, widget):
        """What the widget shows, as ``(rows, columns, 3)`` bytes."""
        image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]

    def share_of(self, widget, colour, tolerance=6):
        """The share of a widget's pixels that have this colour."""
        distance = np.abs(self.pixels(widget).astype(int) - QColor(colour).getRgb()[:3]).max(axis=-1)
        return float((distance <= tolerance).mean())

    @staticmethod
    def _shown(field: QWidget, kind):
        QApplication.processEvents()
        return [each for each in field.findChildren(kind) if each.isVisibleTo(field)]
