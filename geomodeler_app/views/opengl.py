"""Whether this display can draw in 3D, and how much it can draw in one frame."""

import logging
from functools import cache
from typing import NamedTuple

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

_GL_RENDERER = 0x1F01
_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "software", "basic render", "svga3d")


class Renderer(NamedTuple):
    """Budgets are in quads: ``moving`` while the picture changes or jobs run, ``still`` otherwise."""

    name: str
    moving: int
    still: int


def surface_format() -> QSurfaceFormat:
    """What VTK needs. It must be the default before any window exists."""
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface.setVersion(3, 2)
    # Waiting for the screen's refresh would hold up the event loop.
    surface.setSwapInterval(0)
    return surface


@cache
def find_renderer() -> Renderer | None:
    """None without OpenGL 3.2, which VTK needs."""
    if QGuiApplication.platformName() in ("offscreen", "minimal"):
        return None
    context, surface = QOpenGLContext(), QOffscreenSurface()
    usable = context.create() and context.format().version() >= (3, 2)
    if usable:
        surface.create()
    if not usable or not context.makeCurrent(surface):
        logging.getLogger(__name__).warning("OpenGL 3.2 is not available, so there is no 3D view.")
        return None
    name = str(context.functions().glGetString(_GL_RENDERER))
    context.doneCurrent()
    software = any(word in name.casefold() for word in _SOFTWARE)
    return Renderer(name, 24_000, 150_000) if software else Renderer(name, 400_000, 3_000_000)
