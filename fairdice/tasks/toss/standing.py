"""How a tossed die would stand on the printer's bed."""

from dataclasses import replace
from typing import Any

import numpy as np

from fairdice.printing.pose import Pose, is_sharp_isohedron, pose_of
from fairdice.printing.printers import Errors, Printer
from fairdice.shapes.die import Die
from fairdice.shapes.hull import LEVEL, Floats
from fairdice.tasks.options.printing import checked_pose

_DOWN = np.array([0, 0, -1.0])


def standing(die: Die, printer: Printer, asked: str | None) -> tuple[Pose, Floats, str]:
    """A mesh stands as in its file, unless a pose is `asked`, and any other die as `export` stands it.

    Also the direction to the bed in the frame of `die`, and a sentence. The pose may be of the die `meant`.
    """
    own, turn, why = die, np.eye(3), "as `export` would write it"
    if die.meant:
        own, record = die.meant
        own, turn = replace(own.relabelled(die.labels), weights=die.weights), np.array(record["turn"])
    if asked or not die.is_mesh or die.material.is_sparse:
        pose = pose_of(own, printer, checked_pose(asked))
        if printer.name == "fdm" and is_sharp_isohedron(own) and not die.material.is_sparse:
            pose = replace(pose, guarded=True)  # a blank stands for the engraved die
    elif die.meant:
        errors: dict[str, Any] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in record["errors"].items()
        }
        pose = Pose(own, _DOWN @ turn, guarded=True, errors=Errors(**errors), **record["pose"])
        why = "as in its file"
    else:
        below = max((flat.normal for flat in die.flats), key=_DOWN.dot)
        pose = Pose(die, below, False) if below @ _DOWN > LEVEL else Pose(die, _DOWN, True)
        why = "as in its file"
    way = "on fins" if pose.fins else "on a face" if pose.name == "flat" else "on its tip"
    return pose, turn @ pose.down, f"It is judged {way}, {why}."
