"""Is there a die of just seven faces that is fairer on everyday tables than the ball with flats?"""

import numpy as np
from common import start

import fairdice as fd
from fairdice.shapes.builders.planed import planed
from fairdice.shapes.builders.sphere import tuned_sphere


def ring(count, rise, turn=0.0):
    angles = 2 * np.pi * (np.arange(count) + turn) / count
    return np.column_stack(
        [np.sqrt(1 - rise**2) * np.cos(angles), np.sqrt(1 - rise**2) * np.sin(angles), [rise] * count]
    )


def cut_cube(cut, rise):
    """A cube on its corner, with that corner cut off and its top three faces tilted."""
    normals = np.vstack([[0, 0, -1], ring(3, -0.28), ring(3, rise, 0.5)])
    return planed(normals, [cut, *[8] * 6], 40)


def pentagonal_ball(ends):
    """A ball with five flats round its equator, and one at each pole."""
    return planed(np.vstack([[0, 0, 1], [0, 0, -1], ring(5, 0)]), [ends, ends, *[9.75] * 5], 12)


FAMILIES = {
    "prism": (lambda length: fd.prism(5, 10, length), {"length": (13, 19)}),
    "prism, rounded by 4 mm": (lambda length: fd.prism(5, 10, length, round=4), {"length": (13, 19)}),
    "cube with a corner cut": (cut_cube, {"cut": (6.5, 9.5), "rise": (0.45, 0.85)}),
    "pentagonal ball": (pentagonal_ball, {"ends": (9, 11)}),
}


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    tosses, rows = 2000 if experiment.quick else 1_500_000, []
    dice = {"the tuned ball": (tuned_sphere(7, 12), {})}
    for name, (make, bounds) in list(FAMILIES.items())[: 1 if experiment.quick else None]:
        fitted = fd.fit(make, bounds, table="everyday", max_bias=0.9 if experiment.quick else 0.5)
        dice[name] = fitted.die, fitted.parameters
    for name, (die, parameters) in dice.items():
        survey = fd.toss(die, tosses, seed=1).everyday
        figures = (*vars(survey.bias_95).values(), survey.no_face.value)
        shown = ", ".join(f"{key} {value:.2f}" for key, value in parameters.items())
        rows.append((name, tosses, *(round(each, 3) for each in figures), shown))
    experiment.save_table(("family", "tosses", "bias_95", "low", "high", "no_face", "parameters"), rows)


if __name__ == "__main__":
    main()
