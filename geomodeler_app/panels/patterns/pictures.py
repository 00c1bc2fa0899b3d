"""Slices of an image as pictures."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from geomodeler_engines.core import Array, FaciesTable, Property

from ...state import State
from ...widgets.colour_maps import Colouring
from ...widgets.plot import Plot

THUMBNAIL_CELLS = 512


class Slice(NamedTuple):
    """``rgba`` ``(rows, columns, 4)``, and the grid axes across and up the picture."""

    rgba: Array
    across: str = "I"
    up: str = "J"


def colouring_of(title: str, values: Array, facies: FaciesTable, unit: str = "") -> Colouring:
    if facies or not np.isfinite(values).any():
        return Colouring(title, facies=facies)
    return Colouring(title, unit, low=float(np.nanmin(values)), high=float(np.nanmax(values)))


def slice_of(image: Property, colouring: Colouring, layer: int) -> Slice:
    """A layer seen from above, or the whole of an image that is a vertical section."""
    nz, ny, nx = image.grid.shape
    if nz > 1 and min(ny, nx) == 1:
        return Slice(colouring.rgba(image.values.reshape(nz, -1)), "I" if ny == 1 else "J", "K")
    return Slice(colouring.rgba(image.values[layer]))


class Picture(Plot):
    """A zoomable slice with square cells. Cell n is centred on n, counted from 1, and layer 1 is at the top."""

    clicked = Signal(int, int)

    def __init__(self, state: State) -> None:
        super().__init__()
        self.image = pg.ImageItem()
        self.addItem(self.image)
        self.setAspectLocked(True)
        self._labels = ("", "")
        self.scene().sigMouseClicked.connect(self._announce_click)
        state.appearance_changed.connect(self._retheme)

    def show_slice(self, picture: Slice, *, titles: tuple[str, str] | None = None) -> None:
        rows, columns = picture.rgba.shape[:2]
        resized = self.image.image is None or self.image.image.shape != picture.rgba.shape
        self.image.setImage(picture.rgba, levels=(0, 255), rect=QRectF(0.5, 0.5, columns, rows))
        self.invertY(picture.up == "K")
        self._labels = titles or (f"{picture.across} [cells]", f"{picture.up} [cells]")
        self.label_axes(*self._labels)
        if resized:
            self.enableAutoRange()

    def _retheme(self) -> None:
        self.restyle()
        self.label_axes(*self._labels)

    def _announce_click(self, event: pg.GraphicsScene) -> None:
        place = self.getViewBox().mapSceneToView(event.scenePos())
        self.clicked.emit(round(place.y()) - 1, round(place.x()) - 1)


class Thumbnails(QWidget):
    """Captioned slices side by side, all at one scale."""

    def __init__(self) -> None:
        super().__init__()
        self.images: dict[str, QImage] = {}
        self.setFixedHeight(150)
        self.hide()

    def set_slices(self, slices: dict[str, Slice]) -> None:
        self.images = {caption: _upright(each) for caption, each in slices.items()}
        self.setVisible(bool(slices))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, 150)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.images:
            return
        line, width = self.fontMetrics().height() + 2, self.width() / len(self.images)
        scale = min(min((width - 8) / i.width(), (self.height() - line) / i.height()) for i in self.images.values())
        with QPainter(self) as painter:
            for place, (caption, image) in enumerate(self.images.items()):
                frame = QRectF(0, 0, image.width() * scale, image.height() * scale)
                frame.moveCenter(QPointF((place + 0.5) * width, (self.height() - line) / 2))
                painter.drawImage(frame, image)
                box = QRectF(place * width, self.height() - line, width, line)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, caption)


def _upright(picture: Slice) -> QImage:
    rgba = picture.rgba if picture.up == "K" else picture.rgba[::-1]
    step = 1 + max(rgba.shape) // (2 * THUMBNAIL_CELLS)
    rgba = np.ascontiguousarray(rgba[::step, ::step])
    return QImage(rgba.tobytes(), rgba.shape[1], rgba.shape[0], QImage.Format.Format_RGBA8888).copy()
