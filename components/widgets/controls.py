"""What a user can move. Each control knows its component, and how its value reads as text."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import dash_mantine_components as dmc
from dash import html

from components.elements import aria, data
from components.selects import options
from core.errors import InputError

Identity = dict[str, str]
_DASH = re.compile("[\N{MINUS SIGN}\N{HYPHEN}-\N{EM DASH}]")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")


@dataclass(frozen=True)
class Control(ABC):
    """A new kind of control gives `default`, `read` and `component`."""

    name: str
    label: str
    _: KW_ONLY
    default: Any
    help: str = ""
    more: bool = False
    """Whether it is folded away under "More"."""

    held_in = "value"
    """The property of the component that holds the value: `value` or `checked`."""

    @abstractmethod
    def read(self, text: str) -> Any:
        """The value that a text stands for. Raises ValueError, in words, if there is none."""

    @abstractmethod
    def component(self, identity: Identity, value: Any) -> Any:
        """What is shown. One component in it has `identity` as its id and holds the value."""

    def plain(self, value: Any) -> Any:
        """The value as the component holds it: a number, a text, a flag or a list."""
        return value

    def checked(self, text: str) -> Any:
        try:
            return self.read(text)
        except ValueError as error:
            raise InputError(f"{self.label} cannot be “{text[:60]}”: {error}.") from None

    def write(self, value: Any) -> str:
        return as_text(self.plain(value))

    def shown(self, value: Any) -> str:
        """The value as a caption gives it."""
        return self.write(value)


def as_text(value: Any) -> str:
    """A plain value as the address holds it. `assets/widgets.js` writes the same."""
    if isinstance(value, list | tuple):
        return ",".join(map(as_text, value))
    if isinstance(value, bool):
        return str(int(value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError("only numbers will do") from None


def typed_numbers(text: str, counts: bool) -> tuple[float, ...]:
    """Spaces and semicolons part numbers. A comma does only where it cannot belong to one."""
    words = [word.strip(",") for word in re.split(r"[\s;%]+", _DASH.sub("-", text))]
    words = [word for word in words if word]
    whole = counts and all(word.isdigit() or _THOUSANDS.fullmatch(word) for word in words)
    numbers: list[str] = []
    for word in words:
        first, *later = re.split("[.,]", word)
        # Alone, 120,340,200 is three counts, which 1,000,000 cannot be.
        listing = len(words) == 1 and len(later) > 1 and all(part[:1] != "0" for part in later)
        if whole and not listing:
            numbers.append("".join([first, *later]))
        elif word.count(",") == len(later) == 1 and not (counts and len(later[0]) > 2):
            numbers.append(word.replace(",", "."))
        elif counts and len(words) > 1 and _THOUSANDS.fullmatch(word):
            numbers.append(word.replace(",", ""))
        else:
            numbers += filter(None, word.split(","))
    return tuple(map(_number, numbers))


@dataclass(frozen=True)
class Mark:
    """A coloured dot that ties a control to a curve."""

    key: str
    label: str
    colour: str

    def component(self) -> html.Span:
        return html.Span(
            className="mark",
            style={"background": self.colour},
            title=self.label,
            role="img",
            **aria(label=f"affects {self.label}"),
            **data(part=self.key),
        )


@dataclass(frozen=True, kw_only=True)
class Slider(Control):
    low: float
    high: float
    step: float
    symbol: str = ""
    unit: str = ""
    limits: tuple[float, float] | None = None
    """How far an address may take the value. The slider then grows to hold it."""
    marks: tuple[Mark, ...] = ()

    def read(self, text: str) -> float:
        """A whole number if the step is an int."""
        low, high = self.limits or (self.low, self.high)
        value = _number(text)
        if not low <= value <= high:
            raise ValueError(f"it must be between {low:g} and {high:g}")
        return round(value) if isinstance(self.step, int) else value

    def shown(self, value: float) -> str:
        return f"{value:g}{self.unit}".replace("-", "−")

    def component(self, identity: Identity, value: float) -> list[Any]:
        decimals = len(f"{self.step:f}".rstrip("0").partition(".")[2])
        symbol = [html.Var(self.symbol)] if self.symbol else []
        heading = [
            html.Span([self.label, *symbol], className="control-label", title=self.help),
            html.Span([mark.component() for mark in self.marks], className="marks"),
            html.Span(className="readout", **data(decimals=decimals, unit=self.unit)),
        ]
        slider = dmc.Slider(
            id=identity,
            value=value,
            min=self.low if value >= self.low else self._on_step(math.floor, value),
            max=self.high if value <= self.high else self._on_step(math.ceil, value),
            step=self.step,
            precision=decimals,
            updatemode="drag",
            label=None,
            thumbLabel=f"{self.label} {self.symbol}".strip(),
            thumbSize=18,
            size="sm",
        )
        return [html.Div(heading, className="control-heading"), slider]

    def _on_step(self, outward: Any, value: float) -> float:
        low, high = self.limits or (self.low, self.high)
        return float(min(max(round(outward(value / self.step) * self.step, 10), low), high))


@dataclass(frozen=True, kw_only=True)
class Switch(Control):
    default: bool = False
    held_in = "checked"

    def read(self, text: str) -> bool:
        if text not in ("0", "1"):
            raise ValueError("it must be true or false")
        return text == "1"

    def shown(self, value: bool) -> str:
        return "yes" if value else "no"

    def component(self, identity: Identity, value: bool) -> dmc.Switch:
        return dmc.Switch(id=identity, checked=value, label=self.label, description=self.help)


@dataclass(frozen=True, kw_only=True)
class Choice(Control):
    """One of several options, given as {value: label}."""

    options: Mapping[str, str]

    def read(self, text: str) -> str:
        if text not in self.options:
            raise ValueError(f"it must be one of {', '.join(self.options)}")
        return text

    def shown(self, value: str) -> str:
        return self.options.get(value, value)

    def component(self, identity: Identity, value: str) -> list[Any]:
        offered = options(self.options)
        common = {"id": identity, "value": value, "data": offered, **aria(label=self.label)}
        fits_in_a_row = sum(len(label) + 4 for label in self.options.values()) <= 42
        return [
            html.Div(self.label, className="control-label", title=self.help),
            dmc.SegmentedControl(fullWidth=True, size="xs", **common)
            if fits_in_a_row
            else dmc.Select(allowDeselect=False, **common),
        ]


@dataclass(frozen=True, kw_only=True)
class Toggles(Control):
    """Any of several options, given as {value: label}. The value is a tuple in their order."""

    options: Mapping[str, str]
    colours: Mapping[str, str] = field(default_factory=dict)

    def read(self, text: str) -> tuple[str, ...]:
        chosen = set(filter(None, text.split(",")))
        if not chosen <= self.options.keys():
            raise ValueError(f"it must be a list drawn from {', '.join(self.options)}")
        return tuple(key for key in self.options if key in chosen)

    def shown(self, value: tuple[str, ...]) -> str:
        return ", ".join(self.options[key] for key in value)

    def component(self, identity: Identity, value: tuple[str, ...]) -> html.Div:
        chips = [
            dmc.Chip(
                label,
                value=key,
                size="xs",
                variant="outline",
                className="toggle",
                style={"--toggle": self.colours.get(key, "var(--accent)")},
            )
            for key, label in self.options.items()
        ]
        group = dmc.ChipGroup(chips, id=identity, value=list(value), multiple=True)
        return html.Div(group, className="toggles", role="group", **aria(label=self.label))


@dataclass(frozen=True, kw_only=True)
class Numbers(Control):
    """A typed list of numbers, such as cut points. The value is a tuple, perhaps empty."""

    default: tuple[float, ...] = ()
    low: float
    high: float
    most: int
    placeholder: str = ""
    counts: bool = False
    """Whether they may be counts, so that 1,200 is over a thousand."""

    def read(self, text: str) -> tuple[float, ...]:
        numbers = typed_numbers(text, self.counts)
        if len(numbers) > self.most or not all(self.low <= n <= self.high for n in numbers):
            raise ValueError(
                f"it must be at most {self.most} numbers between {self.low:g} and {self.high:g}"
            )
        return numbers

    def plain(self, value: tuple[float, ...]) -> str:
        return ", ".join(map(as_text, value))

    def component(self, identity: Identity, value: tuple[float, ...]) -> dmc.TextInput:
        return dmc.TextInput(
            id=identity,
            value=self.plain(value),
            label=self.label,
            description=self.help,
            placeholder=self.placeholder,
            debounce=True,
        )


@dataclass(frozen=True, kw_only=True)
class Memory(Control):
    """A text that only presets set, such as the view that was pinned."""

    default: str = ""
    pattern: str = ".{1,1000}"

    def read(self, text: str) -> str:
        if text and not re.fullmatch(self.pattern, text):
            raise ValueError("only the widget’s own buttons can set it")
        return text

    def shown(self, value: str) -> str:
        return value.replace("&", ", ").replace("=", " = ")

    def component(self, identity: Identity, value: str) -> None:
        return None
