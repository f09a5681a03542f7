"""What each kind of printer can make, and what it gets wrong. These are assumptions, not measurements."""

from dataclasses import dataclass

from fairdice.errors import unknown_name

Range = tuple[float, float]  # each print draws evenly from it


@dataclass(frozen=True)
class Errors:
    """How prints differ from their file. The names are the keys of a printer's TOML file."""

    height_percent: Range  # against the width
    x_against_y_percent: Range
    walls_mm: Range  # outward, in full on a vertical face
    bed_face_mm: Range  # outward
    overhangs_mm: Range  # outward, on faces that look down
    flare_mm: Range  # of the first layer, sideways
    seam_mm: Range  # the blob at each layer's seam
    stub_mm: Range  # what is left of each fin
    layer_mm: float  # layers step a slope, and round the height of a level top
    skew_degrees: float  # of x and y: a standard deviation
    face_mm: float  # of each face at random, outward: a standard deviation
    mean_skew_degrees: float = 0  # by which the angle from x to y is too small


@dataclass(frozen=True)
class Printer:
    """All lengths are in mm."""

    name: str  # its kind: a key of `PRINTERS`
    limited_by: str  # for messages: what a stroke may be too thin for
    min_stroke: float  # a finer groove closes up
    good_stroke: float  # a finer groove draws a warning
    min_depth: float  # of every cut, even after depths are evened
    default_depth: float
    fin_tip: float  # a fin's thickness where it meets the die
    fin_wall: float  # and elsewhere
    bed: tuple[float, float]  # most printers of the kind have at least this much
    errors: Errors
    title: str  # as in "19 in 20 FDM prints"
    file: str = ""  # the name of the file that gave its errors, if any


PRINTERS = {
    "fdm": Printer(
        "fdm",
        "a 0.4 mm nozzle",
        min_stroke=0.25,
        good_stroke=0.4,
        min_depth=0,
        default_depth=0.7,
        fin_tip=0.45,  # one line of plastic
        fin_wall=0.9,
        bed=(180, 180),
        errors=Errors(
            height_percent=(-0.3, 0.7),
            x_against_y_percent=(-0.15, 0.15),
            walls_mm=(-0.05, 0.1),
            bed_face_mm=(-0.1, 0.05),
            overhangs_mm=(0, 0.1),
            flare_mm=(0, 0.15),
            seam_mm=(0.05, 0.15),
            stub_mm=(0, 0.2),
            layer_mm=0.2,
            skew_degrees=0.12,
            face_mm=0.015,
        ),
        title="FDM",
    ),
    "resin": Printer(
        "resin",
        "a resin printer",
        min_stroke=0.1,  # two pixels of a common screen
        good_stroke=0.2,
        min_depth=0.6,  # sanding takes up to 0.3 mm off a face, and paint needs as much again
        default_depth=0.9,
        fin_tip=0.3,
        fin_wall=0.8,
        bed=(143, 89),
        errors=Errors(
            height_percent=(-0.5, 1),
            x_against_y_percent=(-0.1, 0.1),
            walls_mm=(-0.02, 0.05),
            bed_face_mm=(-0.2, 0),
            overhangs_mm=(0, 0.08),
            flare_mm=(0, 0.15),
            seam_mm=(0, 0),
            stub_mm=(0, 0.1),
            layer_mm=0.05,
            skew_degrees=0,
            face_mm=0.01,
        ),
        title="resin",
    ),
}


def printer_named(name: object) -> Printer:
    """The printer of this kind; None is "fdm"."""
    key = "fdm" if name is None else str(name).strip().lower()
    if key not in PRINTERS:
        raise unknown_name("printer", name, PRINTERS)
    return PRINTERS[key]
