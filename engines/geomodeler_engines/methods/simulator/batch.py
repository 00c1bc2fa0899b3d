"""The cases that are exported or run together, and the deck of each."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...core import Context, InputError, ReservoirModel
from ..flood import Completion, complete_wells
from .case import Case, as_case, assembled_case, build_case, check_ranked, chosen_realizations, completed
from .deck import GenericDeck, ready_to_simulate, require_whole
from .generic_fluids import reservoir_pressure
from .scheduled_wells import usual_injectors
from .schedules import Targets, flood_schedule
from .settings import OF_GENERIC_DECKS, CaseInputs, CaseSettings, Flood
from .solvent import Solvent, from_results
from .template import OwnDeck, Templates
from .transplanting import assembly_of
from .upscaling import before_flow, coarsened_by_flow

CaseDeck = GenericDeck | OwnDeck


class Variant(NamedTuple):
    """A case under one flood. ``mmp`` is that of a gas flood, and None for any other."""

    name: str
    realization: int
    mmp: float | None = None

    @property
    def flood(self) -> str:
        return "Waterflood" if self.mmp is None else f"WAG at {self.mmp:g} MPa"


def chosen_flood(inputs: CaseInputs, settings: CaseSettings) -> Flood:
    """A model goes back into its deck, unless something is asked for that only a generic deck can give."""
    if settings.flood is not None:
        return settings.flood
    if settings.mmp:
        return "wag"
    if inputs.template is not None:
        return "template"
    if inputs.model is None or inputs.grid is not None or _generic_settings(settings):
        return "water"
    model = inputs.model[0]
    other_units = settings.units == "field" and model.deck is not None and model.deck.units != "FIELD"
    return "template" if _has_whole_deck(model) and not other_units else "water"


def _has_whole_deck(model: ReservoirModel) -> bool:
    """Some decks stop after their grid. One of which a part could not be read may still run."""
    return model.deck is not None and bool(model.schedule or model.deck.missing)


def _generic_settings(settings: CaseSettings) -> list[str]:
    """The titles of those that are changed, and that a template has no use for."""
    changed = (each for each in settings.declared() if getattr(settings, each.name) != each.default)
    return [each.title for each in changed if each.name in OF_GENERIC_DECKS]


@dataclass(eq=False)
class Batch:
    """All generic decks of a batch inject at one rate and for one time, the middle case's, so that they compare."""

    inputs: CaseInputs
    settings: CaseSettings
    flood: Flood
    chosen: list[tuple[str, int]]
    targets: Targets | None = None
    _injectors: tuple[str, ...] = ()
    _middle: tuple[Case, list[Completion], list[str]] | None = None
    _templates: Templates = field(default_factory=Templates)

    @classmethod
    def of(cls, inputs: CaseInputs, settings: CaseSettings, context: Context) -> "Batch":
        flood = chosen_flood(inputs, settings)
        if flood == "wag":
            settings = from_results(inputs.mmp_results, settings, context)
        if flood == "template" and (unused := _generic_settings(settings)):
            raise InputError(
                f"{unused[0]} is for the generic floods, since a template keeps its own cells, wells and fluids. "
                "Leave it unset, or choose such a flood (--flood water)."
            )
        return cls(inputs, settings, flood, chosen_realizations(inputs, settings, context))

    def variants(self, *, with_water: bool = False) -> list[Variant]:
        """``with_water`` puts a waterflood before each case's gas floods."""
        mmps = [*[None] * with_water, *dict.fromkeys(self.settings.mmp)] if self.flood == "wag" else [None]
        return [Variant(name, number, mmp) for name, number in self.chosen for mmp in mmps]

    def title(self, variant: Variant, among: list[Variant]) -> str:
        """What tells it from the others."""
        if len(among) == len(self.chosen):
            return variant.name
        return variant.flood if len(self.chosen) == 1 else f"{variant.name}, {variant.flood}"

    def case(self, variant: Variant) -> Case:
        """Before any coarsening."""
        if self.flood == "template":
            return assembled_case(variant.name, variant.realization, self.inputs, self.settings)
        if self._middle is not None and (variant.name, variant.realization) == self.chosen[len(self.chosen) // 2]:
            return self._middle[0]
        return build_case(variant.name, variant.realization, self.inputs, self.settings)

    def plan(self, context: Context) -> None:
        """Do once what all decks share, before any is asked for."""
        middle = self.case(Variant(*self.chosen[len(self.chosen) // 2]))
        check_ranked(self.inputs, self.settings, self.chosen, context)
        if self.flood == "template":
            self._templates.of(middle, context)
            return
        require_whole(middle, self.settings)
        if middle.deck is not None and middle.schedule is not None:
            lacking = ", ".join(("well controls", *middle.deck.unread))
            context.warn(f"A generic flood takes the deck's rock and fluids, but not its {lacking}.")
        self._injectors = self.settings.injectors or usual_injectors(middle, middle.wells, self.inputs.cases)
        quiet, warnings = Context.collecting()
        wells = complete_wells(middle, self._injectors, replace(quiet, cancelled=context.cancelled))
        self._middle = middle, wells, warnings
        self.targets = Targets.of(middle, wells, reservoir_pressure(middle, self.settings), self.settings)

    def deck(self, variant: Variant, context: Context) -> CaseDeck:
        fine, settings = self.case(variant), self.settings
        for caution in assembly_of(self.inputs, settings).cautions(fine):
            context.warn(caution)
        if self.flood == "template":
            return OwnDeck(fine, self._templates)
        assert self.targets is not None
        pressure = reservoir_pressure(fine, settings)
        solvent = None if variant.mmp is None else Solvent.of(variant.mmp, pressure, settings)
        case, model = ready_to_simulate(fine, pressure, before_flow(settings), context, solvent)
        schedule = flood_schedule(case, self._wells(case, context), self.targets, pressure, settings, solvent)
        return coarsened_by_flow(GenericDeck(case, model, schedule, settings, solvent), pressure, context)

    def _wells(self, case: Case, context: Context) -> list[Completion]:
        if self._middle is None or case is not self._middle[0]:
            return complete_wells(case, self._injectors, context)
        _, wells, warnings = self._middle
        for warning in warnings:
            context.warn(warning)
        return wells


def deck_of(model: ReservoirModel, number: int, templates: Templates, context: Context) -> CaseDeck:
    """The deck that a model came from; or a generic one with its schedule, or else with a waterflood of its wells."""
    settings = CaseSettings()
    case = as_case(replace(model, name=f"Realization {number}"), number, settings)
    if model.deck is not None and _has_whole_deck(model):
        return OwnDeck(case, templates)
    case = completed(case, settings)
    require_whole(case, settings)
    pressure = reservoir_pressure(case, settings)
    _, ready = ready_to_simulate(case, pressure, settings, context)
    if (schedule := model.schedule) is None:
        wells = complete_wells(case, (), context)
        schedule = flood_schedule(case, wells, Targets.of(case, wells, pressure, settings), pressure, settings)
    return GenericDeck(case, ready, schedule, settings)
