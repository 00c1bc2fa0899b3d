"""The contract between an engine and the runner, the forms and the command line."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, Generic, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from .context import Context
from .facies import FaciesTable
from .items import KINDS, Items
from .property import Ensemble
from .settings import EnsembleSettings, Settings, split_optional

InputsT = TypeVar("InputsT")
SettingsT = TypeVar("SettingsT", bound=Settings)
PreparedT = TypeVar("PreparedT")


def source(
    help: str, default: Any = MISSING, *, title: str = "", role: str = "", prefer: str = "", advanced: bool = False
) -> Any:
    """Declare a field of an engine's inputs, a frozen keyword-only dataclass.

    Its type is an item class, ``Item | None`` (with ``default=None``) or ``tuple[Item, ...]`` (optional with
    ``default=()``). ``role`` limits the items on offer, and one whose name holds ``prefer`` is chosen at first.
    """
    details = {"help": help, "title": title, "role": role, "prefer": prefer, "advanced": advanced}
    return field(default=default, metadata=details)


@dataclass(frozen=True)
class Source:
    """One declared input. A property input also takes one realization, and an ensemble input a lone property."""

    name: str
    title: str
    help: str
    kind: str
    role: str = ""
    prefer: str = ""
    advanced: bool = False
    optional: bool = False
    many: bool = False

    def accepts(self, kind: str, role: str) -> bool:
        if self.kind in ("property", "ensemble"):
            return kind in ("property", "ensemble") and role in (
                (self.role,) if self.role else ("facies", "continuous")
            )
        return kind == self.kind and (not self.role or role in ("", self.role))


@dataclass(frozen=True)
class Output:
    """A result; without a ``title`` it goes by its own name. ``option`` writes it to a file on the command line."""

    name: str
    title: str
    option: str = ""


class Engine(ABC, Generic[InputsT, SettingsT, PreparedT]):
    """A stateless method: ``prepare`` once, ``realize`` each realization on any worker, then ``summarise``.

    Results are items keyed by output name. One with an undeclared key, such as a result per well, is titled by its key.
    The first output is the one that the window shows.
    """

    title: ClassVar[str]
    inputs_type: ClassVar[type]
    settings_type: ClassVar[type[Settings]]
    outputs: ClassVar[tuple[Output, ...]]

    @classmethod
    def sources(cls) -> list[Source]:
        hints = get_type_hints(cls.inputs_type)
        declared = []
        for each in fields(cls.inputs_type):
            annotation, _ = split_optional(hints[each.name])
            if many := get_origin(annotation) is tuple:
                annotation = get_args(annotation)[0]
            details = {**each.metadata, "title": each.metadata["title"] or each.name.replace("_", " ").capitalize()}
            kind = KINDS[get_origin(annotation) or annotation]
            declared.append(Source(each.name, kind=kind, optional=each.default is not MISSING, many=many, **details))
        return declared

    def numbers(self, inputs: InputsT, settings: SettingsT) -> Sequence[int] | None:
        """The realizations to make, whose outputs become ensembles; None for an engine with one plain result."""
        return range(1, settings.realizations + 1) if isinstance(settings, EnsembleSettings) else None

    def hints(self, inputs: InputsT, settings: SettingsT) -> "Hints":
        """What the form should offer for these inputs. Runs off the GUI thread at each edit, so keep it quick."""
        return Hints()

    @abstractmethod
    def prepare(self, inputs: InputsT, settings: SettingsT, rng: np.random.Generator, context: Context) -> PreparedT:
        """Check the inputs, train and index. The result is shared by threads and pickled for a cluster."""

    @abstractmethod
    def realize(self, prepared: PreparedT, number: int, rng: np.random.Generator, context: Context) -> Items:
        """One realization. ``rng`` depends on the run's seed and ``number`` alone."""

    def realization_bytes(self, prepared: PreparedT) -> int:
        """The memory that making one realization takes, so that no more are made at once than fit."""
        return 0

    def summarise(self, prepared: PreparedT, results: Mapping[str, Ensemble[Any]], context: Context) -> Items:
        """Scores and whatever else belongs to the whole run."""
        return {}


@dataclass(frozen=True)
class Hints:
    """By setting name: the ``choices`` of a text field and the ``automatic`` value of one left at None.

    ``facies`` are the rows of per-facies settings, ``unused`` the settings and inputs to hide, and ``cautions`` are
    shown above the Run button.
    """

    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    automatic: Mapping[str, Any] = field(default_factory=dict)
    facies: FaciesTable = ()
    unused: frozenset[str] = frozenset()
    cautions: tuple[str, ...] = ()


AnyEngine = Engine[Any, Any, Any]
