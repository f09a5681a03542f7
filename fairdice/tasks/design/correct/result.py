"""A corrected die, and what is said of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairdice.report.blocks import biases
from fairdice.report.document import Block, Section
from fairdice.runs.measurement import Measurement
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.mass import cone_moments
from fairdice.shapes.surface import hull_triangles
from fairdice.stats.intervals import Estimate
from fairdice.tasks.design.correct.change import Change
from fairdice.tasks.design.result import Design
from fairdice.tasks.toss import phrases
from fairdice.tasks.toss.naming import result_names
from fairdice.tasks.toss.plot import views_of

_LOPSIDED = 0.001  # of the die's size: a centre of mass this far out is a bias of about 1%


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Corrected(Design):
    """A design that started from the user's own die."""

    untuned: Measurement  # that die's tosses
    change: Change
    between_ends: Estimate | None  # mm, on a prism or a coin

    @property
    def ends_apart(self) -> Estimate | None:
        return self.between_ends

    @property
    def headline(self) -> str:
        change = self.change
        means = " and ".join(
            ["a stretch"] * bool(change.stretches) + ["a sealed cavity"] * bool(change.cavity)
        )
        done = f"It was corrected by {means}." if means else "It was left unchanged."
        return " ".join([super().headline, done, *phrases.assumed(self.untuned)])

    def to_json(self) -> dict[str, Any]:
        cavity = self.change.cavity
        return {
            **super().to_json(),
            "stretch": [{"axis": np.round(a, 6).tolist(), "factor": f} for a, f in self.change.stretches],
            "cavity": cavity and {"volume_mm3": cavity.volume, "from_centre_mm": cavity.centre.tolist()},
            "notes": list(self.untuned.die.notes),
        }

    def _facts(self) -> list[tuple[str, str]]:
        start, stretches = self.untuned.die, []
        for axis, factor in self.change.stretches:
            was = start.hull.reach(np.array([axis, -axis]), start.mass.centre).sum()
            stretches.append(
                f"{factor - 1:+z.2%} along {_direction(axis)}, from {was:.2f} to {was * factor:.2f} mm"
            )
        facts = [("Stretch", "; ".join(stretches))] * bool(stretches)
        if cavity := self.change.cavity:
            shape = (
                f"a ball {np.cbrt(6 * cavity.volume / np.pi):.1f} mm wide" if cavity.is_ball else "a hollow"
            )
            distance = np.linalg.norm(cavity.centre)
            way = _direction(cavity.centre / distance)
            place = f"{distance:.1f} mm from the old centre of mass, towards {way}"
            facts.append(("Cavity", f"{shape}, of {cavity.volume:.3g} mm³, {place}"))
        before = f"{phrases.worst_bias(self.untuned)} on {self.untuned.conditions.where}"
        return [*facts, ("Worst bias before", before)]

    def _summary(self) -> list[str]:
        return [*super()._summary(), "" if self.fit.fair or self.fit.doubts else self._obstacle()]

    def _printing(self) -> list[str]:
        return [*super()._printing(), *self._cautions()]

    def _advice(self) -> list[str]:
        return [*self._cautions(), *super()._advice()]

    def _evidence(self) -> list[Block]:
        shown = self.die.relabelled(result_names(self.die))
        return [
            *(
                Section(f"{when}, on {m.conditions.name}", [biases(m.relabelled(shown).bias, self.max_bias)])
                for when, tossed in (("Before", self.untuned), ("After", self.check))
                for m in tossed.each
            ),
            Section("Which result is which", [views_of(self.check).block()]),
        ]

    def _cautions(self) -> list[str]:
        parts = (
            "There is no STL, which could not keep its parts apart. An insert must match its stretched part."
        )
        cavity = (
            "The cavity must stay empty: turn supports off inside it. A resin printer would leave it full of "
            "liquid, so print it in two halves there, or use an FDM printer."
        )
        return [parts] * (len(self.die.parts) > 1) + [cavity] * bool(self.change.cavity)

    def _obstacle(self) -> str:
        offset, is_unsure = _off_centre(self.die), self.fit.grade == "undecided"
        cause = f"Its centre of mass is {offset:.2g} mm from the middle of its shape"
        is_lopsided = offset > _LOPSIDED * np.cbrt(self.die.mass.volume)
        if is_lopsided and self.die.material.is_sparse:
            return f"{cause}, which no stretch can mend. Print it solid, and allow --cavity."
        if is_lopsided and not self.spec.request.cavity:
            return f"{cause}, which no stretch can mend. --cavity allows a sealed cavity that moves it."
        if is_unsure:
            return "A smaller --max-bias tosses more, and may settle it."
        if is_lopsided:
            return f"{cause}, and no cavity that fits inside it does better."
        if len(self.check.scenarios) > 1:
            return "No one stretch suits all these tables: correct it for one, or design a die anew."
        return "Its faces differ in ways that no stretch can even: design a die anew."


def _off_centre(die: Die) -> float:
    """In mm, from the centre of its hull filled evenly."""
    points = np.asarray(die.build_mesh().vertices)
    return float(np.linalg.norm(die.mass.centre - cone_moments(points[hull_triangles(points)]).mass().centre))


def _direction(axis: Floats) -> str:
    main = np.abs(axis).argmax()
    if abs(axis[main]) > 0.999:
        return f"{'-' * bool(axis[main] < 0)}{'xyz'[main]}"
    return f"({', '.join(f'{part:z.2f}' for part in axis)})"
