"""Dice as STL or 3MF. Each solid is checked before its file replaces anything.

A 3MF has an object for each die, with a part for each colour. No one layout serves every slicer. PrusaSlicer
makes separate objects of components, and finds parts only as ranges of triangles in one mesh. Bambu Studio
and OrcaSlicer read those ranges too, and only then keep an object's settings however the file is imported.
Cura finds parts only as components, and takes the ranges as one solid. Each slicer skips the settings that it
does not know, so a file carries them in all their words.
"""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
from trimesh import Trimesh
from trimesh.exchange.stl import export_stl
from trimesh.util import concatenate

from fairdice.errors import InputError
from fairdice.files import PathLike, check_output, write_atomically
from fairdice.printing.engrave import Engraved
from fairdice.printing.plating.piece import Piece, Setup, prepared
from fairdice.printing.record import entry_for, stl_with_record, three_mf_record
from fairdice.shapes.die import Die
from fairdice.shapes.material import BODY, NUMERALS
from fairdice.shapes.slicing import bambu_settings, cura_settings, slicer_settings

SLICERS = ("prusa", "bambu", "cura")

# PrusaSlicer 3 reads the ranges and settings only of files from an earlier PrusaSlicer (its issue 15694).
_APPLICATION = "PrusaSlicer-2.5.0"
_CURAS_SEAM = {"z_seam_type": "sharpest_corner", "z_seam_corner": "z_seam_corner_inner"}

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_FIXED_FILES = {
    "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>'
    '<Default Extension="config" ContentType="application/xml"/>'
    '<Default Extension="json" ContentType="application/json"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
    '<Relationship Id="model" Target="/3D/3dmodel.model" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>',
}
_MODEL = {
    "unit": "millimeter",
    "xmlns": "http://schemas.microsoft.com/3dmanufacturing/core/2015/02",
    "xmlns:cura": "http://software.ultimaker.com/xml/cura/3mf/2015/10",
}


def check_solid_path(path: PathLike) -> Path:
    """Refuse now, before any long work, a solid that could not be written."""
    return check_output(path, "a die", (".stl", ".3mf"))


def holds_parts(path: Path) -> bool:
    return path.suffix.lower() == ".3mf"


def write_solid(solid: Engraved | Die, path: PathLike, setup: Setup | None = None) -> Path:
    """Write an engraved die, or a Die's blank. A 3MF has a part for a second colour."""
    target, setup = check_solid_path(path), setup or Setup()
    piece = prepared(solid, setup, in_parts=holds_parts(target))
    return write_atomically(target, file_content([piece], target, setup))


def file_content(pieces: Sequence[Piece], path: Path, setup: Setup) -> bytes:
    parts = [part for piece in pieces for part in piece.parts.values()]
    if not all(map(_is_closed, parts)):
        raise InputError(
            f"Did not write {path}: a slicer would not take it as a closed solid. "
            "Try a slightly different size or depth, or another font."
        )
    if holds_parts(path):
        return _three_mf(pieces, setup)
    entries = [entry_for(p.pose, p.placing, fused=setup.bumpers or p.pose.fins) for p in pieces]
    return stl_with_record(export_stl(concatenate(parts)), entries)


def _three_mf(pieces: Sequence[Piece], setup: Setup) -> bytes:
    """The same pieces give the same bytes: nothing in the archive holds a date or a random name."""
    texts = _FIXED_FILES | {"3D/3dmodel.model": _model(pieces, setup)}
    if setup.slicer != "cura":
        objects = (_ranges(number, piece) for number, piece in enumerate(pieces, start=2))
        texts["Metadata/Slic3r_PE_model.config"] = _tag("config", *objects)
    files = {name: f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'.encode() for name, text in texts.items()}
    files |= three_mf_record(files, [entry_for(piece.pose, piece.placing) for piece in pieces])
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0  # otherwise it records the platform
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _is_closed(part: Trimesh) -> bool:
    """As a slicer takes it: in single precision, with equal points merged."""
    merged = Trimesh(part.vertices.astype(np.float32), part.faces)
    return len(merged.vertices) == len(part.vertices) and bool(merged.is_volume)


def _model(pieces: Sequence[Piece], setup: Setup) -> str:
    paints = zip((BODY, NUMERALS), (setup.colours[0], setup.colours[-1]), strict=True)
    resources = [_tag("basematerials", *(_tag("base", name=n, displaycolor=c) for n, c in paints), id=1)]

    def added(name: str, *content: str, **paint: int) -> int:
        resources.append(_tag("object", *content, id=len(resources) + 1, name=name, type="model", **paint))
        return len(resources)

    built = []
    for piece in pieces:
        if setup.slicer != "cura":
            built.append(added(piece.name, _for_cura(piece), _mesh(piece.parts), pid=1, pindex=0))
            continue
        links = []
        for name, mesh in piece.parts.items():
            colour = int(name == NUMERALS)
            number = added(
                name, _for_cura(piece, extruder_nr=colour), _mesh({"": mesh}), pid=1, pindex=colour
            )
            links.append(_tag("component", objectid=number))
        built.append(added(piece.name, _tag("components", *links)))
    application = _tag("metadata", "fairdice" if setup.slicer == "cura" else _APPLICATION, name="Application")
    about = _tag("metadata", "Written by fairdice.", name="Description")
    # No transforms: PrusaSlicer 2.5 would move only an object's first part by one.
    build = _tag("build", *(_tag("item", objectid=number) for number in built))
    return _tag("model", application, about, _tag("resources", *resources), build, **_MODEL)


def _mesh(parts: Mapping[str, Trimesh]) -> str:
    vertices, triangles = list[str](), list[str]()
    for name, mesh in parts.items():
        colour, faces = ' pid="1" p1="1"' * (name == NUMERALS), (mesh.faces + len(vertices)).tolist()
        triangles += [f'<triangle v1="{a}" v2="{b}" v3="{c}"{colour}/>\n' for a, b, c in faces]
        vertices += [f'<vertex x="{x:.9g}" y="{y:.9g}" z="{z:.9g}"/>\n' for x, y, z in mesh.vertices.tolist()]
    return _tag("mesh", _tag("vertices", *vertices), _tag("triangles", *triangles))


def _ranges(number: int, piece: Piece) -> str:
    """With the settings under which the print is the die that was judged, for PrusaSlicer and Bambu."""

    def listed(owner: str, **values: object) -> str:
        return "".join(_tag("metadata", type=owner, key=key, value=value) for key, value in values.items())

    material, volumes, first = piece.pose.die.material, [], 0
    settings = slicer_settings(material) | {"seam_position": "aligned"} | bambu_settings(material)
    if piece.pose.name == "upright" and not piece.pose.fins:  # it stands on a small tip
        settings |= {"brim_type": "outer_only", "brim_width": "3"}
    for name, mesh in piece.parts.items():
        own = listed("volume", name=name, volume_type="ModelPart", extruder=1 + (name == NUMERALS))
        volumes.append(_tag("volume", own, firstid=first, lastid=first + len(mesh.faces) - 1))
        first += len(mesh.faces)
    own = listed("object", name=piece.name, **settings)
    return _tag("object", own, *volumes, id=number, instances_count=1)


def _for_cura(piece: Piece, **own: object) -> str:
    settings = {**own, **cura_settings(piece.pose.die.material), **_CURAS_SEAM}
    return _tag("metadatagroup", *(_tag("metadata", str(v), name=f"cura:{k}") for k, v in settings.items()))


def _tag(tag: str, *content: str, **attributes: object) -> str:
    """An element. Its attributes lose the characters that XML cannot hold."""
    values = (re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", " ", str(value)) for value in attributes.values())
    start = " ".join([tag, *map("{}={}".format, attributes, map(quoteattr, values))])
    return f"<{start}>{''.join(content)}</{tag}>\n" if content else f"<{start}/>\n"
