"""What a project knows of its items and runs without loading them."""

import os
import time
from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["waiting", "running", "finished", "cancelled", "failed", "interrupted"]


def new_id() -> str:
    """A unique name that sorts by time of creation."""
    return f"{time.time_ns():016x}{os.urandom(2).hex()}"


@dataclass(frozen=True)
class Entry:
    """An item's label. ``run`` and ``output`` say what made it, and ``problem`` why it may not load."""

    id: str
    name: str
    kind: str
    role: str = ""
    description: str = ""
    revision: int = 1
    run: str = ""
    output: str = ""
    numbers: tuple[int, ...] = ()
    problem: str = ""


@dataclass(frozen=True)
class Ref:
    """An item, or realization ``number`` of an ensemble.

    A run records the ``revision`` that it read, and the ``count`` of realizations that it found.
    """

    id: str
    number: int | None = None
    revision: int = 0
    count: int = 0


@dataclass(frozen=True)
class Run:
    """A recipe, which never changes and is enough to repeat the work, and how far it got.

    A rerun names the run whose results it ``replaces``.
    """

    id: str
    name: str
    engine: str
    inputs: dict[str, tuple[Ref, ...]]
    settings: dict[str, Any]
    seed: int
    replaces: str = ""
    status: Status = "waiting"
    warnings: tuple[str, ...] = field(default=())
    error: str = ""
    seconds: float = 0.0
