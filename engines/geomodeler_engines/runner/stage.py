"""A run as the runner sees it: an engine, its loaded inputs and its settings, any of which may be uncertain."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core import (
    AnyEngine,
    Choices,
    Draw,
    Ensemble,
    Property,
    ReservoirModel,
    Setting,
    Settings,
    Source,
    Surface,
)
from ..core.ensemble import About
from ..core.settings import Place
from ..core.uncertain import Uncertain
from ..methods.catalog import find_engine
from .binding import listed_items
from .realizing import Streams

_ABOUT_KINDS: dict[str, About] = {"grid": "structure", "reservoir model": "model"}


@dataclass(frozen=True, eq=False)
class Variable:
    """One uncertain value of a step. ``declared`` is the setting or the input that it belongs to."""

    step: str
    place: Place
    title: str
    declared: Setting | Source
    uncertain: Uncertain

    @property
    def key(self) -> str:
        """Its name in a recipe: the step, the setting and, of several values, which one."""
        name, part = self.place
        words = [name] if part is None else [name, str(part + 1) if isinstance(part, int) else part]
        return f"{self.step}/{' '.join(words)}"

    def at(self, share: float) -> float:
        """The value of a distribution at that share of its draws. Of a range of whole numbers, each is as likely."""
        setting, distribution = self.declared, self.uncertain
        assert isinstance(setting, Setting)
        assert not isinstance(distribution, Choices)
        if setting.scalar is not int:
            return distribution.within(share, setting.minimum, setting.maximum)
        if distribution.kind == "uniform":
            least, most = map(round, distribution.parameters)
            return least + int(share * (most - least + 1))
        return round(distribution.within(share, setting.minimum, setting.maximum))

    def draw(self, value: Any) -> Draw:
        if isinstance(self.declared, Source):
            return Draw(self.title, value.name, step=self.step, about=_ABOUT_KINDS.get(self.declared.kind, ""))
        shown = value if isinstance(value, str) else float(value)
        return Draw(self.title, shown, self.declared.unit, self.step, self.declared.about)


@dataclass(frozen=True, eq=False)
class Stage:
    """``inputs`` are lists, by input name, of items, Links, and Choices among Options."""

    name: str
    engine: AnyEngine
    inputs: Mapping[str, list[Any]]
    settings: Settings
    streams: Streams

    @classmethod
    def of(
        cls, engine: str, inputs: Mapping[str, Any], settings: Settings | Mapping[str, Any], seed: int, name: str = ""
    ) -> "Stage":
        method = find_engine(engine)
        parsed = settings if isinstance(settings, Settings) else method.settings_type.parse(settings)
        zone = getattr(parsed, "zone", None) or ""
        name = name or (f"{method.title}, {zone}" if zone else method.title)
        return cls(name, method, listed_items(method, inputs), parsed, Streams(seed, engine, zone))

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {source.name: source for source in self.engine.sources()}

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        variables = [
            Variable(self.name, place, self._title(place), self._declared[place.name], uncertain)
            for place, uncertain in self.settings.uncertain_values.items()
        ]
        for name, listed in sorted(self.inputs.items()):
            source, several = self.sources[name], len(listed) > 1
            for part, each in enumerate(listed):
                if isinstance(each, Choices):
                    title = f"{source.title} {part + 1}" if several else source.title
                    variables.append(Variable(self.name, Place(name, part if several else None), title, source, each))
        return tuple(variables)

    @cached_property
    def sampled(self) -> dict[str, str]:
        """The titles of the engine's own draws that take part in the hypercube, by their keys."""
        return {f"{self.name}/{name}": name.capitalize() for name in self.engine.sampled(self.settings)}

    def candidates(self) -> Iterator[tuple[Source, Any]]:
        """Each item or link that a realization may take, with its input."""
        for name, listed in self.inputs.items():
            for each in listed:
                for item in [option.item for option in each.options] if isinstance(each, Choices) else [each]:
                    yield self.sources[name], item

    def for_sampling(self) -> np.random.Generator:
        """Runs of one engine whose results may meet draw independently: one after another, or each for its own log."""
        records = (item.record(item.numbers[0]) for _, item in self.candidates() if isinstance(item, Ensemble) and item)
        earlier = sum(draw.step == self.name for record in records for draw in record.draws)
        return self.streams.for_sampling("+" * earlier + (getattr(self.settings, "variable", None) or ""))

    @property
    def varies(self) -> bool:
        """Whether its realizations differ in their settings, or in an input of one item."""
        in_turn = (item for source, item in self.candidates() if not (source.ensemble or source.once))
        return bool(self.variables) or any(isinstance(item, Ensemble) and len(item) > 1 for item in in_turn)

    def inputs_with(self, values: Mapping[Variable, Any]) -> dict[str, list[Any]]:
        """The inputs with these options taken, and the likeliest of any other choices."""
        inputs = {name: list(listed) for name, listed in self.inputs.items()}
        for variable in self.variables:
            if isinstance(variable.declared, Source):
                name, part = variable.place
                inputs[name][int(part or 0)] = values.get(variable, variable.uncertain.typical).item
        return inputs

    def settings_with(self, values: Mapping[Variable, Any], count: int) -> Settings:
        """Plain settings with these values, for an ensemble of ``count`` realizations."""
        drawn = {variable.place: value for variable, value in values.items() if isinstance(variable.declared, Setting)}
        return self.settings.with_values(drawn | {Place("realizations"): count})

    @cached_property
    def held(self) -> tuple[Draw, ...]:
        """The single items and the numbers that every realization shares, leaving out settings at their defaults."""
        held = [
            Draw(self.sources[name].title, item.name, step=self.name)
            for name, listed in sorted(self.inputs.items())
            for item in listed
            if isinstance(item, Property | Surface | ReservoirModel)
        ]
        for place, value in self.settings.by_place().items():
            setting = self._declared[place.name]
            untouched = getattr(self.settings, place.name) == setting.default
            if isinstance(value, float) and not untouched and place not in self.settings.uncertain_values:
                held.append(Draw(self._title(place), value, setting.unit, self.name, setting.about))
        return tuple(held)

    @cached_property
    def _declared(self) -> dict[str, Setting]:
        return {each.name: each for each in self.settings.declared()}

    def _title(self, place: Place) -> str:
        setting = self._declared[place.name]
        if isinstance(place.part, str):
            return f"{setting.title}, {'code ' * place.part.isdecimal()}{place.part}"
        if place.part is None or len(getattr(self.settings, setting.name)) == 1:
            return setting.title
        named = setting.parts[place.part] if setting.parts else ""
        return f"{setting.title}, {named}" if named else f"{setting.title} {place.part + 1}"


def titles_by_key(stages: Collection[Stage]) -> dict[str, str]:
    """All that the hypercube of these steps draws, in the order of its columns."""
    typed = {each.key: f"{each.title} ({stage.name})" for stage in stages for each in stage.variables}
    return typed | {key: f"{title} ({stage.name})" for stage in stages for key, title in stage.sampled.items()}
