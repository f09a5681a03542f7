"""What the widths of some prints say about their printer: a linear model, with normal priors."""

import numpy as np
from scipy.stats import multivariate_normal

from fairdice.errors import InputError
from fairdice.printing.misprints import SURFACES, Misprints, stretches
from fairdice.printing.pose import Pose
from fairdice.printing.printers import PRINTERS, Printer
from fairdice.readers.printer import LARGEST, VERSION
from fairdice.readers.widths import sharing_a_width
from fairdice.shapes.hull import Floats
from fairdice.shapes.size import widths_of
from fairdice.tasks.measure.odds import CALIPERS_MM

# Deviations before any measurement. They are wide, so that a printer that is far out is believed.
_SCALES = {"height_percent": 1.0, "x_against_y_percent": 0.6, "mean_skew_degrees": 0.4}
_SIZE = 0.005  # of the whole die, which changes no odds
_DRIFT = 0.03  # of each of `_SCALES` from print to print: assumed
_LEARNT = 0.6  # an error is written if its deviation falls below this share of what it was
_FACE_FACTORS = np.linspace(-2.5, 2.5, 21)  # `face_mm` is the usual one times 2 to a normal power
_OTHER_SIZE = 0.03


def printer_errors(pose: Pose, printer: Printer, widths: Floats) -> dict[str, float | list[float]]:
    """By their keys in a printer's file, those that the widths (prints, faces) tell of.

    `pose` and `printer` are what the die was written for. A range has the deviation of what is still unknown.
    """
    die, usual = pose.die, PRINTERS[printer.name].errors
    faces = [own[0] for own in sharing_a_width(die)]
    normals, exact, copies = die.normals[faces], widths_of(die)[faces], len(widths)
    if abs(off := np.mean(widths[:, faces] / exact) - 1) > _OTHER_SIZE:
        raise InputError(
            f"These widths are {abs(off):.0%} {'over' if off > 0 else 'under'} this die's, which is too much "
            "for a printer's error. Give the die at the size that was printed, such as d20:size=22."
        )
    prints = Misprints(pose, printer.errors, np.vstack([normals, -normals]), 1, 0)
    _, surfaces, each_face = (np.add(*np.hsplit(bend.rises, 2)) for bend in prints.bends.values())
    scale = stretches(pose)[:, faces] * exact
    ranges = np.array([getattr(usual, name) for name in SURFACES])
    means = np.array([0, 0, 0, *ranges.mean(axis=1), 1, 0])
    priors = np.array([*_SCALES.values(), *np.ptp(ranges, axis=1) / 12**0.5, 0, _SIZE])
    slopes = np.vstack([scale, surfaces, exact])
    misses = (widths[:, faces] - exact - means @ slopes - prints.counter @ scale).ravel()
    slopes = np.tile(slopes * priors[:, None], copies)

    def covariance(face_mm: float) -> Floats:
        noise = face_mm**2 * each_face.T @ each_face + CALIPERS_MM**2 * np.eye(len(faces))
        return slopes.T @ slopes + np.kron(np.eye(copies), noise)

    sizes = usual.face_mm * 2**_FACE_FACTORS
    logs = np.array([multivariate_normal.logpdf(misses, cov=covariance(size)) for size in sizes])
    logs -= _FACE_FACTORS**2 / 2
    face_mm = np.average(sizes**2, weights=np.exp(logs - logs.max())) ** 0.5
    gain = np.linalg.solve(covariance(face_mm), slopes.T).T
    values, left = means + priors * (gain @ misses), (1 - (gain * slopes).sum(axis=1)) ** 0.5
    errors: dict[str, float | list[float]] = {}
    for name, value, prior, share in zip([*_SCALES, *SURFACES], values, priors, left, strict=False):
        deviation = np.hypot(prior * share, _DRIFT * (name in _SCALES))
        if share < _LEARNT and name == "mean_skew_degrees":
            errors |= {name: value, "skew_degrees": deviation}
        elif share < _LEARNT:
            errors[name] = [value - 3**0.5 * deviation, value + 3**0.5 * deviation]
    for name in (name for name in errors if np.abs(errors[name]).max() > LARGEST[name.rpartition("_")[2]]):
        raise InputError(
            f"These widths put {name} beyond what can be corrected. Calibrate the printer first."
        )
    errors["face_mm"] = max(face_mm, usual.face_mm)  # a smaller one is lost in the calipers' own error
    return {name: np.round(value, 3).tolist() for name, value in errors.items()}


def printer_text(printer: Printer, errors: dict[str, float | list[float]], copies: int) -> str:
    heading = (
        f"# From the widths of {copies} print{'s' * (copies > 1)}. What they cannot show is left as assumed."
    )
    lines = [
        f"{name} = {value!r}" for name, value in {"version": VERSION, "kind": printer.name, **errors}.items()
    ]
    return "\n".join([heading, *lines, ""])
