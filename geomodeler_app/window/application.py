"""The QApplication, and the process-wide settings that keep the window responsive and stable."""

import ctypes
import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, QTimer
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from geomodeler_engines.core import InputError

from ..views.opengl import surface_format
from ..widgets.theme import apply_theme


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


class _TorchLoader:
    """Loads torch's compiled library just before Python would, which holds the interpreter lock for all that time."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> None:
        if name == "torch._C" and path:
            # A call through ctypes lets the window's thread run meanwhile. If it fails, the import says why.
            ctypes.CDLL(None).dlopen(bytes(Path(path[0], "lib", "libtorch.so")), sys.getdlopenflags())


def prepare_application() -> QApplication:
    """Call once, before any widget exists."""
    # torch imports triton at its first optimizer, and triton's copy of LLVM crashes beside that of Mesa's OpenGL.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    if sys.platform == "linux" and _TorchLoader not in sys.meta_path:
        sys.meta_path.insert(0, _TorchLoader)
    # The GUI thread gives up the interpreter lock at every call into Qt, and waits this long to get it back.
    sys.setswitchinterval(0.0002)
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        if not has_display():
            raise InputError("There is no display to open the window on. Set DISPLAY, or use a command: see --help.")
        if sys.platform == "linux" and os.environ.get("DISPLAY"):
            # Floating docks cannot always be dragged on Wayland.
            os.environ.setdefault("QT_QPA_PLATFORM", "xcb;wayland")
        QSurfaceFormat.setDefaultFormat(surface_format())
        application = QApplication(["geomodeler"])
    application.setApplicationName("Geomodeler")
    application.setOrganizationName("Geomodeler")
    application.setDesktopFileName("geomodeler")
    application.setStyle("Fusion")
    apply_theme(application.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    return application


def keep_settings_in(folder: Path) -> None:
    """Read and write layout and preferences there, and leave the user's own alone."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))


class GarbageCollector(QObject):
    """Collects cycles on the GUI thread while it exists.

    Left to itself, Python collects on whichever thread allocates, and a widget or a VTK object freed on a worker
    crashes the process. A full collection also stalls the window once torch is loaded, so what imports leave behind
    is frozen out of it.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._modules = self._turns = 0
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._collect)

    def start(self) -> None:
        gc.disable()
        self._collect()
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        gc.enable()

    def _collect(self) -> None:
        self._turns += 1
        if len(sys.modules) > self._modules + 20:
            self._modules = len(sys.modules)
            gc.freeze()
        elif gc.get_count()[0] > 700 or self._turns % 100 == 0:
            gc.collect(2 if self._turns % 100 == 0 else 1)
