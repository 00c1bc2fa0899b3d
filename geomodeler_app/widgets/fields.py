"""Editors for settings. Values are in internal units, whatever units are displayed."""

from collections.abc import Collection, Sequence
from itertools import takewhile
from operator import eq
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from geomodeler_engines.core import Choices, Hints, InputError, Setting, units
from geomodeler_engines.core.uncertain import is_uncertain, parse_choices

from ..state import State
from .basics import Combo, Label, column, row, tip
from .choices import choice_in_words
from .uncertain import SEVERAL, Number, Weights, number_text, read_number, stored_number

AUTOMATIC = "Automatic"
# An entry of so many letters needs no tooltip.
_ALWAYS_FITS = 12


class Field(QWidget):
    """``value`` raises InputError while the entry cannot be read. ``edited`` is for the user's changes alone."""

    edited = Signal()

    def value(self) -> Any:
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def offer(self, name: str, hints: Hints) -> None:
        """Take up what the engine offers for the setting of that name."""

    def mark(self, invalid: bool) -> None:
        for edit in self.findChildren(QLineEdit):
            if bool(edit.property("invalid")) != invalid:
                edit.setProperty("invalid", invalid)
                edit.style().polish(edit)


class NumberField(Field):
    """One number or, if it is ``drawn``, a distribution of it, held in ``unit``; None when empty.

    A value that is not retyped survives any change of units.
    """

    def __init__(
        self, state: State, unit: str = "", *, whole: bool = False, show_unit: bool = True, drawn: bool = False
    ) -> None:
        super().__init__()
        self._state, self._unit, self._whole, self._drawn = state, unit, whole, drawn
        self._value: Number | None = None
        self._automatic: float | None = None
        self._problem = ""
        self.edit = QLineEdit()
        self.edit.setMinimumWidth(36)
        self.edit.textEdited.connect(self._read)
        self._unit_label = Label(role="muted", wrap=False)
        self.setLayout(row(self.edit, self._unit_label, spacing=4))
        self.setFocusProxy(self.edit)
        self._unit_label.setVisible(show_unit and bool(unit))
        state.appearance_changed.connect(self._write)
        self._write()

    def value(self) -> Any:
        if self._problem:
            raise InputError(self._problem)
        return self._value

    def set_value(self, value: Number | str | None) -> None:
        self._value, self._problem = stored_number(value), ""
        self._write()

    def set_automatic(self, value: float | None) -> None:
        """Show in grey the value that an empty field stands for."""
        self._automatic = value
        if value is not None:
            self.edit.setPlaceholderText(self._text(value, 4))

    def _text(self, value: Number, digits: int) -> str:
        if self._whole and isinstance(value, int | float):
            return str(int(value))
        return number_text(value, self._unit, self._shown_unit(), digits)

    def _shown_unit(self) -> str:
        return self._unit if self._whole else units.shown(self._unit, self._state.units)

    def _write(self) -> None:
        self._unit_label.setText(self._shown_unit())
        self.set_automatic(self._automatic)
        if not self._problem:
            # A converted value has no end of digits; seven still hold a coordinate to the foot.
            digits = 10 if self._shown_unit() == self._unit else 7
            self.edit.setText("" if self._value is None else self._text(self._value, digits))
            self.edit.setCursorPosition(0)

    def _read(self, text: str) -> None:
        try:
            self._value, self._problem = self._parse(text) if text.strip() else None, ""
        except InputError as error:
            self._problem = str(error)
        self.edited.emit()

    def _parse(self, text: str) -> Number:
        if is_uncertain(text) and not self._drawn:
            raise InputError("Enter one number here, and no range.")
        number = read_number(text, self._shown_unit(), self._unit)
        if not (self._whole and isinstance(number, float)):
            return number
        if not number.is_integer():
            raise InputError(f"'{text}' is not a whole number.")
        return int(text) if text.strip().isdigit() else int(number)


class NumbersField(Field):
    """A setting of one number, or of a fixed count of named ones."""

    def __init__(self, state: State, setting: Setting, *, drawn: bool = False) -> None:
        super().__init__()
        self._setting = setting
        names = setting.parts or ("",)
        self.parts = [
            NumberField(state, setting.unit, whole=setting.scalar is int, show_unit=n == len(names), drawn=drawn)
            for n in range(1, len(names) + 1)
        ]
        for name, part in zip(names, self.parts, strict=True):
            part.edit.setPlaceholderText(name or (AUTOMATIC if setting.optional else ""))
            part.edit.setAccessibleName(f"{setting.title} {name}".strip())
            part.setToolTip(tip(name and f"{name}. {setting.help}"))
            part.edited.connect(self.edited)
        self.setLayout(row(*self.parts, spacing=4))
        self.setFocusProxy(self.parts[0])

    def value(self) -> Any:
        values = [part.value() for part in self.parts]
        if self._setting.optional and all(value is None for value in values):
            return None
        values = [part._automatic if value is None else value for part, value in zip(self.parts, values, strict=True)]
        if None in values:
            raise InputError(f"Enter {' '.join(self._setting.parts).strip() or 'a number'}.")
        return tuple(values) if self._setting.layout == "fixed" else values[0]

    def set_value(self, value: Any) -> None:
        for part, each in zip(self.parts, self._spread(value), strict=True):
            part.set_value(each)

    def offer(self, name: str, hints: Hints) -> None:
        automatic = hints.automatic.get(name)
        if isinstance(automatic, str):
            self.parts[0].edit.setPlaceholderText(automatic)
            return
        for part, title, each in zip(self.parts, self._setting.parts or ("",), self._spread(automatic), strict=True):
            part.edit.setPlaceholderText(title or (AUTOMATIC if self._setting.optional else ""))
            part.set_automatic(each)

    def _spread(self, value: Any) -> Sequence[Any]:
        return value if isinstance(value, list | tuple) else [value] * len(self.parts)


class FlagField(Field):
    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.box = QCheckBox()
        self.box.setAccessibleName(setting.title)
        self.box.clicked.connect(self.edited)
        self.setLayout(row(self.box))
        self.setFocusProxy(self.box)

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: bool) -> None:
        self.box.setChecked(value)


class ChoiceField(Field):
    """One of a list of names, kept by name. A text setting for which the engine offers no list is typed instead.

    One that is ``drawn`` also takes several names with weights.
    """

    def __init__(self, setting: Setting, *, drawn: bool = False) -> None:
        super().__init__()
        self._setting, self._drawn = setting, drawn and len(setting.choices) > 1
        self._value: Any = None
        self._choices: Sequence[Any] | None = (True, False) if setting.scalar is bool else setting.choices or None
        self._automatic = AUTOMATIC
        self.combo, self.edit, self.weights = Combo(), QLineEdit(), Weights()
        self.combo.activated.connect(self._choose)
        self.weights.edited.connect(self.edited)
        self.edit.textEdited.connect(lambda text: self._take(text.strip() or (None if setting.optional else "")))
        self.setLayout(column(row(self.combo, self.edit), self.weights, spacing=4))

    def value(self) -> Any:
        return self._value if self.weights.isHidden() else self.weights.value()

    def set_value(self, value: Any) -> None:
        if self._drawn and isinstance(value, str) and is_uncertain(value):
            value = parse_choices(value)
        self._value = value.typical if isinstance(value, Choices) else value
        self.weights.set_value(value if isinstance(value, Choices) else None)
        self._fill()

    def offer(self, name: str, hints: Hints) -> None:
        before = (self._choices, self._automatic)
        if name in hints.choices:
            self._choices = tuple(hints.choices[name])
        automatic = hints.automatic.get(name)
        self._automatic = AUTOMATIC if automatic in (None, "") else f"{AUTOMATIC} ({self._title(automatic)})"
        if before != (self._choices, self._automatic):
            self._fill()

    def _title(self, choice: Any) -> str:
        return choice_in_words(self._setting, choice)

    def _fill(self) -> None:
        typed = self._choices is None
        self.edit.setVisible(typed)
        self.combo.setVisible(not typed)
        self.setFocusProxy(self.edit if typed else self.combo)
        self.edit.setPlaceholderText(self._automatic if self._setting.optional else "")
        self.edit.setText(str(self._value or ""))
        choices = list(dict.fromkeys([*[None][: self._setting.optional], *(self._choices or ()), self._value]))
        self.combo.clear()
        for choice in choices:
            self.combo.addItem(self._automatic if choice is None else self._title(choice), choice)
        if self._drawn:
            self.combo.addItem(SEVERAL)
            self.weights.offer({choice: self._title(choice) for choice in self._setting.choices})
        self.combo.setCurrentIndex(choices.index(self._value) if self.weights.isHidden() else len(choices))

    def _choose(self) -> None:
        if self._drawn and self.combo.currentIndex() == self.combo.count() - 1:
            self.weights.begin_with(self._value)
            self.edited.emit()
        else:
            self.weights.set_value(None)
            self._take(self.combo.currentData())

    def _take(self, value: Any) -> None:
        self._value = value
        self.edited.emit()


class CheckList(QListWidget):
    """Entries to tick, as tall as they need up to ``rows``."""

    edited = Signal()

    def __init__(self, rows: int = 5) -> None:
        super().__init__()
        self._rows = rows
        # The key, title and tick of each.
        self._entries: list[tuple[Any, str, bool]] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setUniformItemSizes(True)
        self.setMinimumWidth(60)
        self.setIconSize(QSize(12, 12))
        self.itemChanged.connect(self._take_tick)

    def fill(self, titles: dict[Any, str], ticked: Collection[Any]) -> None:
        position, height = self.verticalScrollBar().value(), self.fontMetrics().height() + 5
        self._replace([(key, title, key in ticked) for key, title in titles.items()], QSize(20, height))
        self.setFixedHeight(height * max(1, min(len(titles), self._rows)) + 6)
        first = next((place for place, key in enumerate(titles) if key in ticked), 0)
        # A list whose ticks are all out of sight reads as empty.
        hidden = not any(tick for _, _, tick in self._entries[position : position + self._rows])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(first if hidden and ticked else position)

    def ticked(self) -> list[Any]:
        return [key for key, _, tick in self._entries if tick]

    def _replace(self, entries: list[tuple[Any, str, bool]], size: QSize) -> None:
        """From the first that differs, since a long list mostly grows at its end."""
        kept = sum(takewhile(bool, map(eq, entries, self._entries)))
        self.model().removeRows(kept, self.count() - kept)
        self._entries, states = entries, (Qt.CheckState.Unchecked, Qt.CheckState.Checked)
        for _, title, tick in entries[kept:]:
            item = QListWidgetItem(title)
            if len(title) > _ALWAYS_FITS:
                item.setToolTip(tip(title))
            item.setSizeHint(size)
            item.setCheckState(states[tick])
            self.addItem(item)

    def _take_tick(self, item: QListWidgetItem) -> None:
        key, title, _ = self._entries[place := self.row(item)]
        self._entries[place] = key, title, item.checkState() == Qt.CheckState.Checked
        self.edited.emit()
