"""How running work reports to whoever started it, and learns that it should stop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event

from .ensemble import Draw
from .errors import Cancelled
from .items import Item


@dataclass(frozen=True)
class Progress:
    fraction: float
    message: str = ""


@dataclass(frozen=True)
class Caution:
    message: str


@dataclass(frozen=True)
class Preview:
    """An unfinished result to draw at once; one with the same name replaces it."""

    name: str
    item: Item


@dataclass(frozen=True)
class Checkpoint:
    """An item to store at once, so that it outlives a cancel or a crash."""

    name: str
    item: Item


@dataclass(frozen=True)
class Band:
    """The result is only known within a band, which a study covers by giving this setting an ``uncertain`` value."""

    setting: str
    uncertain: str


News = Progress | Caution | Preview | Checkpoint | Draw | Band


@dataclass(frozen=True)
class Context:
    """``Context()`` ignores all news. ``workers`` is how many threads the work may use.

    When a stopped run goes on, ``kept`` holds its checkpoints. ``scheduler`` is the address of a cluster to use.
    ``shares``, from 0 to 1, are this realization's for what ``Engine.sampled`` names, if the runner draws them.
    """

    listener: Callable[[News], None] = lambda news: None
    cancelled: Event = field(default_factory=Event)
    workers: int = 1
    outputs: frozenset[str] | None = None
    kept: Mapping[str, Item] = field(default_factory=dict)
    scheduler: str = ""
    shares: tuple[float, ...] = ()

    @classmethod
    def collecting(cls) -> tuple["Context", list[str]]:
        """A context, and the list to which its warnings go."""
        warnings: list[str] = []
        return cls(lambda news: warnings.append(news.message) if isinstance(news, Caution) else None), warnings

    def check(self) -> None:
        """Raise Cancelled if the user has asked to stop. Call it several times a second."""
        if self.cancelled.is_set():
            raise Cancelled

    def progress(self, fraction: float, message: str = "") -> None:
        """Report the share done, 0 to 1, and stop if cancelled."""
        self.check()
        self.listener(Progress(fraction, message))

    def warn(self, message: str) -> None:
        self.listener(Caution(message))

    def show(self, name: str, item: Item) -> None:
        self.listener(Preview(name, item))

    def keep(self, name: str, item: Item) -> None:
        self.listener(Checkpoint(name, item))

    def record(self, name: str, value: float | str, unit: str = "") -> None:
        """Say what was drawn for this realization. It is stored with it, and passed on to all that is made from it."""
        self.listener(Draw(name, value if isinstance(value, str) else float(value), unit))

    def band(self, setting: str, uncertain: str) -> None:
        self.listener(Band(setting, uncertain))

    def wants(self, output: str) -> bool:
        """Whether anyone will read this output. An engine may leave out the others."""
        return self.outputs is None or output in self.outputs

    def __reduce__(self) -> tuple[object, ...]:
        # Listeners and events stay behind when work is sent to a cluster.
        return partial(Context, outputs=self.outputs), ()

    def labelling(self, zone: str) -> "Context":
        """A context whose draws are named for a zone, if one is given."""

        def label(news: News) -> None:
            if isinstance(news, Draw) and zone:
                news = replace(news, name=f"{news.name}, {zone}")
            self.listener(news)

        return replace(self, listener=label)

    def part(self, start: float, stop: float) -> "Context":
        """A context for the step that takes the work from ``start`` to ``stop``."""

        def scale(news: News) -> None:
            if isinstance(news, Progress):
                news = Progress(start + news.fraction * (stop - start), news.message)
            self.listener(news)

        return replace(self, listener=scale)
