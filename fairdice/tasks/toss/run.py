"""Estimating how often each face comes down."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fairdice.files import write_atomically
from fairdice.readers.dice.text import read_die
from fairdice.report.document import check_report_path
from fairdice.report.figures import check_plot_path, save_figure
from fairdice.runs.job import Batch
from fairdice.runs.measurement import Measurement
from fairdice.runs.survey import Survey, survey
from fairdice.shapes.catalogue import describe
from fairdice.shapes.made_of import grams
from fairdice.stats.intervals import wilson
from fairdice.tasks.options.limits import (
    DEFAULT_TOSSES,
    checked_tosses,
)
from fairdice.tasks.options.shared import Reading
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.request import public_call
from fairdice.tasks.toss.naming import named
from fairdice.tasks.toss.request import TossRequest
from fairdice.tasks.toss.text import plot_footnote, toss_page, toss_text

if TYPE_CHECKING:
    from pandas import DataFrame

_MORE_FOR_A_RANGE = 4  # times the usual tosses


@dataclass(frozen=True)
class FaceShare:
    """How often one face was on the table, out of all tosses, with Wilson's 95% interval."""

    face: int
    label: str
    kind: str
    normal: tuple[float, ...]
    count: int
    p: float
    low: float
    high: float
    range: tuple[float, float] | None  # under the middle 95% of everyday conditions, if they were tossed


@dataclass(frozen=True, eq=False)
class Tossed(Measurement):
    seconds: float  # tossing alone
    fair_by_symmetry: bool
    _simulation: Simulation
    everyday: Survey | None = None  # for `table="everyday"`; the tally is then over all its conditions

    @property
    def tosses(self) -> int:
        return self.tally.tosses

    @property
    def unsettled(self) -> int:
        return self.tally.unsettled

    @property
    def faces(self) -> tuple[FaceShare, ...]:
        return tuple(
            FaceShare(
                index,
                face.label,
                face.kind,
                tuple((face.normal + 0.0).tolist()),
                count,
                share.value,
                share.low,
                share.high,
                self.everyday.range_of([index]) if self.everyday else None,
            )
            for index, (face, count) in enumerate(zip(self.die.faces, self.tally.counts, strict=True))
            for share in [wilson(count, self.tosses)]
        )

    def to_frame(self) -> "DataFrame":
        import pandas as pd

        frame = pd.DataFrame(map(_face_record, self.faces))
        frame.attrs.update(self._simulation.to_json(), tosses=self.tosses, unsettled=self.unsettled)
        return frame

    def to_json(self) -> dict[str, Any]:
        worst = self.bias.worst if self.tally.settled else None
        return {
            "die": describe(self.die),
            "tosses": self.tosses,
            "unsettled": self.unsettled,
            "on_round": self.tally.on_round,
            "seconds": self.seconds,
            "faces": [
                {key: list(value) if isinstance(value, tuple) else value for key, value in record.items()}
                for record in map(_face_record, self.faces)
            ],
            "worst_bias": worst and worst.value,
            "worst_bias_interval": worst and [worst.low, worst.high],
            "fair_by_symmetry": self.fair_by_symmetry,
            **({"everyday": self.everyday.to_json()} if self.everyday else {}),
            "centre_mm": (self.die.mass.centre.round(6) + 0.0).tolist(),
            "mass_g": grams(self.die),
            "material": self.die.material.to_json(),
            "labels_known": self.die.is_named,
            "notes": list(self.die.notes),
            **self._simulation.to_json(),
        }

    def __str__(self) -> str:
        return toss_text(self, self.fair_by_symmetry, self.everyday)


@public_call(TossRequest)
def toss(request: TossRequest) -> Tossed:
    """Toss a die in simulation, and count how often each result comes up.

    Returns:
        The tosses. `faces` has each face's count, share and 95% interval, `bias.worst` is the worst
        bias, and `to_frame()` has a row for each face.

    Example:
        >>> tossed = fd.toss("d6", 1000)
        >>> len(tossed.faces), tossed.fair_by_symmetry
        (6, True)
    """
    simulation = Simulation.of(request, ranges=True)
    tosses, report, plot, labels = request.tosses, request.report, request.plot, request.labels
    count = checked_tosses(
        tosses, DEFAULT_TOSSES[simulation.engine] * (_MORE_FOR_A_RANGE if simulation.everyday else 1)
    )
    page_path = None if report is None else check_report_path(report)
    plot_path = None if plot is None else check_plot_path(plot)
    solid = read_die(request.die, **request.given(Reading))
    solid = solid if labels is None else named(solid, labels)
    if page_path or plot_path:
        from fairdice.tasks.toss.plot import check_drawable, views_figure, views_of
    if plot_path:
        check_drawable(solid)
    with simulation.runner() as runner:
        job = simulation.job(solid)
        surveyed = survey(runner, job, count, simulation.everyday) if simulation.everyday else None
        tally = surveyed.tally if surveyed else runner.toss([Batch(job, count)])[0]
    conditions = simulation.table, simulation.throw, simulation.engine, simulation.seed
    result = Tossed(
        solid, *conditions, tally, runner.seconds, simulation.keeps_symmetry(solid), simulation, surveyed
    )
    if not (page_path or plot_path):
        return result
    views = views_of(result)
    if plot_path:
        save_figure(views_figure(views, plot_footnote(result, surveyed)), plot_path)
    if page_path:
        from fairdice.report.html.render import render

        command = request.words()
        page = toss_page(result, result.fair_by_symmetry, views.solid, views.block(), command, surveyed)
        write_atomically(page_path, render(page))
    return result


def _face_record(face: FaceShare) -> dict[str, Any]:
    return {key: value for key, value in vars(face).items() if value is not None}
