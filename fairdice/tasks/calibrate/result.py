"""What `calibrate` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairdice.files import PathLike, write_atomically
from fairdice.fit.calibration.likelihood import GibbsFit
from fairdice.physics.conditions import UNITS, Table, Throw
from fairdice.physics.settings import values_of
from fairdice.readers.conditions import table_to_toml
from fairdice.report.document import Document, Grid
from fairdice.stats.observed import rms_error
from fairdice.tasks.calibrate.comparison import Comparison, points


@dataclass(frozen=True)
class Setting:
    """A fitted setting, and the range that holds 90% of its posterior."""

    name: str
    value: float
    low: float
    high: float
    pinned: bool  # the data narrowed it to under half of the range assumed beforehand


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Calibration(Comparison):
    """A fitted `table` with its `throw`, and its errors as fractions: 0.01 is one point.

    Its `predictions` are `fitted` and, on the table that the other dice give, `left_out`.
    """

    gibbs: GibbsFit
    settings: Sequence[Setting]
    file: Path | None = None

    @property
    def table(self) -> Table:
        return self._plan.table

    @property
    def throw(self) -> Throw:
        return self._plan.throw

    @property
    def loo_rms(self) -> float | None:
        return rms_error(self.dice, self.predictions["left_out"]) if len(self.dice) > 1 else None

    @property
    def explained(self) -> bool:
        """Whether the table explains the rolls that it was fitted to. If not, no die is called fair on it."""
        return not self.table.misfit

    def save(self, path: PathLike) -> Path:
        """Write the table file that `table=` and `--table` take."""
        comments = [f"Calibrated by fairdice on {self._study.name}.", *self._errors()]
        return write_atomically(path, table_to_toml(self.table, self.throw, comments))

    def to_json(self) -> dict[str, Any]:
        fitted, left_out = (shares and rms_error(self.dice, shares) for shares in self.gibbs[1:])
        return {
            **self._json(*self.predictions),
            "explained": self.explained,
            "loo_rms": self.loo_rms,
            **values_of(self.table),
            "settings": [vars(setting) for setting in self.settings],
            "gibbs": {"beta": self.gibbs.beta, "rms": fitted, "loo_rms": left_out or None},
            "file": self.file and str(self.file),
        }

    def document(self, full: bool = False) -> Document:
        rows = [
            (
                each.name.replace("_", " ") + f" ({UNITS.get(each.name)})" * (each.name in UNITS),
                f"{each.value:g}",
                " to ".join(
                    f"{end:.2g}" if each.high < 100 else f"{end:.0f}" for end in (each.low, each.high)
                ),
                "yes" if each.pinned else "no",
            )
            for each in self.settings
        ]
        headline, *errors = filter(None, [self.table.misfit_warning, *self._errors()])
        saved = f"Saved as {self.file}. Use it with --table {self.file}" * bool(self.file)
        grids = Grid(["setting", "fitted", "90% range", "pinned down"], rows), self._grid(*self.predictions)
        return Document(
            f"A table for {self._study.name}",
            headline,
            [*errors, saved, *grids, *self._said()],
        )

    def _errors(self) -> list[str]:
        fit = f"The fitted table misses the real tosses by {points(self.rms)} points RMS"
        left_out = "One die leaves none to predict, so there is no leave-one-out error."
        if self.loo_rms is not None:
            left_out = (
                f"A die left out of the fit is predicted to {points(self.loo_rms)} points RMS (by the Gibbs "
                f"model, fitted the same way: {points(rms_error(self.dice, self.gibbs.left_out))})."
            )
        return [f"{fit}; counting alone would give {points(self.noise_rms)}.", left_out]
