"""3MF files: an object for each die, with a part for each colour.

No one layout serves every slicer. PrusaSlicer makes separate objects of components, and finds parts
only as ranges of triangles in one mesh. Cura finds them only as components. Bambu Studio and
OrcaSlicer read either.
"""

import io
import re
import zipfile
from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

import numpy as np
from trimesh import Trimesh

from fairdice.printing.plating.piece import Piece, Setup
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import Ints
from fairdice.shapes.slicing import slicer_settings

# Who prints each kind of file with its numerals.
SLICERS = {
    "prusa": "PrusaSlicer",
    "bambu": "Bambu Studio and OrcaSlicer",
    "cura": "Cura",
}

# PrusaSlicer's name for a setting → Bambu Studio's and Cura's, where they have one for a single object.
_SETTING_NAMES = {
    "fill_density": ("sparse_infill_density", "infill_sparse_density"),
    "layer_height": ("layer_height", None),
    "perimeters": ("wall_loops", "wall_line_count"),
    "top_solid_layers": ("top_shell_layers", "top_layers"),
    "bottom_solid_layers": ("bottom_shell_layers", None),
    "top_solid_min_thickness": ("top_shell_thickness", None),
    "bottom_solid_min_thickness": ("bottom_shell_thickness", None),
    "perimeter_extrusion_width": ("inner_wall_line_width", None),
    "external_perimeter_extrusion_width": ("outer_wall_line_width", None),
    "solid_infill_below_area": ("minimum_sparse_infill_area", None),
}

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_CONTENT_TYPES = (
    f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>'
    '<Default Extension="config" ContentType="application/xml"/>'
    "</Types>"
)
_RELATIONSHIPS = (
    f'<Relationships xmlns="{_PACKAGE}/relationships">'
    '<Relationship Id="model" Target="/3D/3dmodel.model" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>'
    "</Relationships>"
)
_NAMESPACES = (
    'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" '
    'xmlns:cura="http://software.ultimaker.com/xml/cura/3mf/2015/10"'
)
_MATERIALS = (
    '<basematerials id="1"><base name="body" displaycolor="{}"/>'
    '<base name="numerals" displaycolor="{}"/></basematerials>'
)


def three_mf_bytes(pieces: Sequence[Piece], setup: Setup) -> bytes:
    """The same pieces give the same bytes: nothing in the archive holds a date or a random name."""
    entries = {
        "[Content_Types].xml": _CONTENT_TYPES,
        "_rels/.rels": _RELATIONSHIPS,
        **(_as_ranges if setup.slicer == "prusa" else _as_components)(pieces, setup.colours),
    }
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0  # otherwise it records the platform
            archive.writestr(entry, _XML + text, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def meshes_in(content: bytes) -> list[tuple[Floats, Ints]]:
    """The vertices and triangles of each mesh in a file of ours. It streams: a plate's tree is huge."""
    meshes: list[tuple[array, array]] = []

    def start(tag: str, values: dict[str, str]) -> None:
        if tag == "triangle":
            meshes[-1][1].extend((int(values["v1"]), int(values["v2"]), int(values["v3"])))
        elif tag == "vertex":
            meshes[-1][0].extend((float(values["x"]), float(values["y"]), float(values["z"])))
        elif tag == "mesh":
            meshes.append((array("f"), array("q")))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open("3D/3dmodel.model") as model:
        parser.ParseFile(model)
    return [
        (np.reshape(points, (-1, 3)).astype(float), np.reshape(faces, (-1, 3))) for points, faces in meshes
    ]


def _as_ranges(pieces: Sequence[Piece], colours: Sequence[str]) -> dict[str, str]:
    objects, settings, built = [], [], range(2, len(pieces) + 2)
    for number, piece in zip(built, pieces, strict=True):
        opening = f'<object id="{number}" name={_quoted(piece.name)} type="model" pid="1" pindex="0">'
        objects += [opening, *_mesh(piece.parts), "</object>"]
        own = {"name": piece.name, **_infill(piece, "prusa")}
        settings += [f'<object id="{number}" instances_count="1">', _settings(own, "object")]
        first = 0
        for name, mesh in piece.parts.items():
            own = {"name": name, "volume_type": "ModelPart", "extruder": _colour(name) + 1}
            span = f'firstid="{first}" lastid="{first + len(mesh.faces) - 1}"'
            settings.append(f"<volume {span}>{_settings(own, 'volume')}</volume>")
            first += len(mesh.faces)
        settings.append("</object>")
    return {
        # Bambu Studio and OrcaSlicer read the ranges only if the application's name holds "PrusaSlicer".
        "3D/3dmodel.model": _model("fairdice, for PrusaSlicer", colours, objects, built),
        "Metadata/Slic3r_PE_model.config": "\n".join(["<config>", *settings, "</config>"]),
    }


def _as_components(pieces: Sequence[Piece], colours: Sequence[str]) -> dict[str, str]:
    objects, settings, built, ids = [], [], [], count(2)
    for piece in pieces:
        parts = {name: next(ids) for name in piece.parts}
        built.append(next(ids))
        own = {"name": piece.name, "extruder": 1, **_infill(piece, "bambu")}
        settings += [f'<object id="{built[-1]}">', _settings(own)]
        for name, number in parts.items():
            colour = _colour(name)
            cura = {"extruder_nr": colour, **_infill(piece, "cura")}
            objects += [
                f'<object id="{number}" name={_quoted(name)} type="model" pid="1" pindex="{colour}">',
                "<metadatagroup>",
                *(f'<metadata name="cura:{key}">{value}</metadata>' for key, value in cura.items()),
                "</metadatagroup>",
                *_mesh({name: piece.parts[name]}),
                "</object>",
            ]
            own = {"name": name, "extruder": colour + 1}
            settings.append(f'<part id="{number}" subtype="normal_part">{_settings(own)}</part>')
        objects += [
            f'<object id="{built[-1]}" name={_quoted(piece.name)} type="model"><components>',
            *(f'<component objectid="{number}"/>' for number in parts.values()),
            "</components></object>",
        ]
        settings.append("</object>")
    return {
        "3D/3dmodel.model": _model("fairdice", colours, objects, built),
        "Metadata/model_settings.config": "\n".join(["<config>", *settings, "</config>"]),
    }


def _model(application: str, colours: Sequence[str], objects: list[str], built: Sequence[int]) -> str:
    return "\n".join(
        [
            f'<model unit="millimeter" {_NAMESPACES}>',
            f'<metadata name="Application">{application}</metadata>',
            f"<resources>{_MATERIALS.format(*colours)}",
            *objects,
            "</resources><build>",
            # No transforms: PrusaSlicer 2.5 would move only an object's first part by one.
            *(f'<item objectid="{number}"/>' for number in built),
            "</build></model>",
        ]
    )


def _mesh(parts: Mapping[str, Trimesh]) -> Iterator[str]:
    yield "<mesh><vertices>"
    for mesh in parts.values():
        yield "\n".join(
            f'<vertex x="{x:.9g}" y="{y:.9g}" z="{z:.9g}"/>' for x, y, z in mesh.vertices.tolist()
        )
    yield "</vertices><triangles>"
    first = 0
    for name, mesh in parts.items():
        colour = ' pid="1" p1="1"' if _colour(name) and len(parts) > 1 else ""
        faces = (mesh.faces + first).tolist()
        yield "\n".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"{colour}/>' for a, b, c in faces)
        first += len(mesh.vertices)
    yield "</triangles></mesh>"


def _colour(part: str) -> int:
    """Its material and extruder, from 0."""
    return int(part == "numerals")


def _infill(piece: Piece, slicer: str) -> dict[str, object]:
    """The settings under which the print has the mass that was judged, in this slicer's words."""
    settings = slicer_settings(piece.die.material)
    if slicer == "prusa":
        return dict(settings)
    words = {key: names[slicer == "cura"] for key, names in _SETTING_NAMES.items() if key in settings}
    own: dict[str, object] = {word: settings[key] for key, word in words.items() if word}
    if slicer == "cura":
        if "top_layers" in own:  # Cura would take no thickness beside a count
            own["bottom_layers"] = own["top_layers"]
        return own | {"infill_sparse_density": settings["fill_density"].removesuffix("%")}
    return own | {"sparse_infill_pattern": "zig-zag"}  # its default pattern cannot be solid


def _settings(values: Mapping[str, object], owner: str = "") -> str:
    kind = f' type="{owner}"' if owner else ""
    return "".join(f'<metadata{kind} key="{key}" value={_quoted(value)}/>' for key, value in values.items())


def _quoted(value: object) -> str:
    """As an attribute, without the characters that XML cannot hold."""
    return quoteattr(re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", " ", str(value)))
