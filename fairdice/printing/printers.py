"""What each kind of printer can make, and what it gets wrong. These are assumptions, not measurements."""

from dataclasses import dataclass, replace

from fairdice.errors import unknown_name

_SANDED_FACE_MM = 0.03  # a standard deviation

Range = tuple[float, float]  # each print draws evenly from it


@dataclass(frozen=True)
class Errors:
    """How prints differ from their file; by default, on FDM. The names are the keys of a printer's file."""

    height_percent: Range = (-0.3, 0.7)  # against the width
    x_against_y_percent: Range = (-0.15, 0.15)
    walls_mm: Range = (-0.05, 0.1)  # outward, in full on a vertical face
    bed_face_mm: Range = (-0.1, 0.05)  # outward
    overhangs_mm: Range = (0, 0.1)  # outward, on faces that look down
    flare_mm: Range = (0, 0.15)  # of the first layer, sideways
    seam_mm: Range = (0.05, 0.15)  # the blob at each layer's seam
    stub_mm: Range = (0, 0.2)  # what is left of each fin
    layer_mm: float = 0.2  # layers step a slope, and round the height of a level top
    skew_degrees: float = 0.12  # of x and y: a standard deviation
    face_mm: float = 0.015  # of each face at random, outward: a standard deviation
    mean_skew_degrees: float = 0  # by which the angle from x to y is too small

    def sanded(self) -> "Errors":
        """Sanding takes off the printer's marks, but no two faces lose as much."""
        face_mm = max(self.face_mm, _SANDED_FACE_MM)
        return replace(self, flare_mm=(0, 0), seam_mm=(0, 0), stub_mm=(0, 0), face_mm=face_mm)


@dataclass(frozen=True)
class Printer:
    """By default, an FDM printer. All lengths are in mm."""

    name: str = "fdm"  # its kind: a key of `PRINTERS`
    title: str = "FDM"  # as in "19 in 20 FDM prints"
    limited_by: str = "a 0.4 mm nozzle"  # for messages: what a stroke may be too thin for
    min_stroke: float = 0.25  # a finer groove closes up
    good_stroke: float = 0.4  # a finer groove draws a warning
    min_depth: float = 0  # of every cut, even after depths are evened
    default_depth: float = 0.7
    fin_tip: float = 0.45  # a fin's thickness where it meets the die: one line of plastic
    fin_wall: float = 0.9  # and elsewhere
    sink: float = 0.4  # of a die's faces below its caps: more than a seam's blob, or a sagging fin's stub
    bed: tuple[float, float] = (180, 180)  # most printers of the kind have at least this much
    errors: Errors = Errors()
    file: str = ""  # the name of the file that gave its errors, if any


PRINTERS = {
    "fdm": Printer(),
    "resin": Printer(
        name="resin",
        title="resin",
        limited_by="a resin printer",
        min_stroke=0.1,  # two pixels of a common screen
        good_stroke=0.2,
        min_depth=0.6,  # sanding takes up to 0.3 mm off a face, and paint needs as much again
        default_depth=0.9,
        fin_tip=0.3,
        fin_wall=0.8,
        sink=0.2,
        bed=(143, 89),
        errors=Errors(
            height_percent=(-0.5, 1),
            x_against_y_percent=(-0.1, 0.1),
            walls_mm=(-0.02, 0.05),
            bed_face_mm=(-0.2, 0),
            overhangs_mm=(0, 0.08),
            seam_mm=(0, 0),
            stub_mm=(0, 0.1),
            layer_mm=0.05,
            skew_degrees=0,
            face_mm=0.01,
        ),
    ),
}


def printer_named(name: object) -> Printer:
    """The printer of this kind; None is "fdm"."""
    key = "fdm" if name is None else str(name).strip().lower()
    if key not in PRINTERS:
        raise unknown_name("printer", name, PRINTERS)
    return PRINTERS[key]
