"""How a die's labels are cut into it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from fairdice.errors import InputError, checked_number, unknown_name

MARKS = ("dot", "bar", "none")
MIN_DEPTH_MM = 0.05
_VERSION = 1


@dataclass(frozen=True)
class Lettering:
    """Settings for engraving. The labels themselves belong to the die."""

    font: str | None = None  # a TTF or OTF file, or an installed font's name; default: DejaVu Sans Bold
    depth: float | None = None  # mm; default: 0.7, or less on a small die
    even: bool = True  # vary each label's depth so that the centre of mass stays put
    mark: str | None = None  # on 6 and 9; default: a dot, where they could be confused
    pips: bool = False
    symbols: Mapping[str, str] = field(default_factory=dict)  # label → the SVG file that stands for it

    def __post_init__(self) -> None:
        if self.depth is not None:
            checked_number("depth", self.depth, MIN_DEPTH_MM, 1000, "mm")
        if self.mark is not None and self.mark not in MARKS:
            raise unknown_name("mark", self.mark, MARKS)

    def to_record(self) -> dict[str, Any]:
        """Plain data, for `Die.lettering`."""
        return {"version": _VERSION, **asdict(self)}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Lettering":
        if record.get("version") != _VERSION:
            raise InputError(
                f"The saved die's lettering is version {str(record.get('version'))[:20]}, but this fairdice "
                f"reads version {_VERSION}. Upgrade fairdice, or design the die again."
            )
        settings = {name: record[name] for name in cls.__dataclass_fields__ if name in record}
        symbols = settings.get("symbols", {})
        texts = [settings.get("font") or "", *symbols.values()] if isinstance(symbols, dict) else [None]
        if not all(isinstance(text, str) for text in texts):
            raise InputError("The saved die's font and symbols must be file names. Design the die again.")
        return cls(**settings)
