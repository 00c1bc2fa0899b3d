"""Fields for a well's head and datum."""

from geomodeler_engines.core import Hints, Settings, setting

from ..state import State
from .form import SettingsForm

Head = tuple[float, float]


class Position(Settings):
    head: Head | None = setting(None, "Where the well starts on the map.", unit="m", parts="East North")
    datum: float | None = setting(
        None, "Height of MD 0, such as the kelly bushing, above sea level.", unit="m", ge=-12_000, le=9000
    )


class PositionForm(SettingsForm[Position]):
    def __init__(self, state: State) -> None:
        super().__init__(state, Position)

    def set_position(self, head: Head | None, datum: float | None) -> None:
        self.blockSignals(True)
        self.set_values({"head": head, "datum": datum})
        self.blockSignals(False)

    def suggest(self, head: Head | None, datum: float | None) -> None:
        """Show in grey what empty fields stand for."""
        self.offer(Hints(automatic={"head": head, "datum": datum}))

    def position(self) -> tuple[Head | None, float | None]:
        """The head and datum in m, or an InputError about the field that is wrong."""
        position = self.settings()
        return position.head, position.datum
