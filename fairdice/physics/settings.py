"""Declaring a setting of a table or a throw. Flags, TOML, JSON, sweeps and calibration follow from it."""

from collections.abc import Container
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from fairdice.errors import checked_number


@dataclass(frozen=True)
class Prior:
    """How far `calibrate` looks from where it starts."""

    deviation: float  # of the setting's logarithm, or of its log odds
    starts: tuple[float, float] | None = None  # the start is kept within these: a factor cannot move 0
    in_odds: bool = False


@dataclass(frozen=True)
class Setting:
    meaning: str
    most: float  # the least is 0
    unit: str = ""
    prior: Prior | None = None  # without one, it is never calibrated

    def field(self, default: Any = MISSING, *, kw_only: bool = False) -> Any:
        """Its dataclass field. A new one is `kw_only`, with a default that changes no toss."""
        return field(default=default, kw_only=kw_only, metadata={"setting": self})


def declared(owner: Any) -> dict[str, Setting]:
    return {each.name: each.metadata["setting"] for each in fields(owner) if "setting" in each.metadata}


def values_of(owner: Any) -> dict[str, float]:
    return {name: getattr(owner, name) for name in declared(owner)}


def values_not_default(owner: Any) -> dict[str, float]:
    defaults = {each.name: each.default for each in fields(owner)}
    return {name: value for name, value in values_of(owner).items() if value != defaults[name]}


def check_values(owner: Any) -> None:
    """Refuse a value out of range, and make each a float."""
    for name, setting in declared(owner).items():
        value = checked_number(name, getattr(owner, name), 0, setting.most, setting.unit)
        object.__setattr__(owner, name, value)


def in_words(owner: Any, varied: Container[str] = ()) -> str:
    """Such as `roll (height 60 mm, speed 0.6 m/s, spin varies)`."""
    parts = []
    for name, setting in declared(owner).items():
        value = "varies" if name in varied else f"{getattr(owner, name):g} {setting.unit}".rstrip()
        if setting.prior or value != f"0 {setting.unit}":  # no tray goes without saying
            parts.append(f"{name.replace('_', ' ')} {value}")
    return f"{owner.name} ({', '.join(parts)})"
