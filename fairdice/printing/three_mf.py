"""3MF files: one object, with a part for each colour."""

import io
import zipfile
from collections.abc import Mapping

from trimesh import Trimesh

_COLOURS = ("#F2EDE1", "#1F3A5F")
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


def three_mf_bytes(parts: Mapping[str, Trimesh]) -> bytes:
    """The same parts give the same bytes: nothing in the archive holds a date or a random name."""
    entries = {
        "[Content_Types].xml": _CONTENT_TYPES,
        "_rels/.rels": _RELATIONSHIPS,
        "3D/3dmodel.model": _model(parts),
        "Metadata/Slic3r_PE_model.config": _slicer_parts(parts),
    }
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0  # otherwise it records the platform
            archive.writestr(entry, _XML + text, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _model(parts: Mapping[str, Trimesh]) -> str:
    """All parts share one mesh, because PrusaSlicer makes separate objects of components."""
    materials, vertices, triangles = [], list[str](), list[str]()
    for index, (name, mesh) in enumerate(parts.items()):
        materials.append(f'<base name="{name}" displaycolor="{_COLOURS[index]}"/>')
        colour = f' pid="1" p1="{index}"' if index else ""
        faces = (mesh.faces + len(vertices)).tolist()
        triangles += [f'<triangle v1="{a}" v2="{b}" v3="{c}"{colour}/>' for a, b, c in faces]
        vertices += [f'<vertex x="{x:.9g}" y="{y:.9g}" z="{z:.9g}"/>' for x, y, z in mesh.vertices.tolist()]
    return "\n".join(
        [
            '<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">',
            f'<resources><basematerials id="1">{"".join(materials)}</basematerials>',
            '<object id="2" name="die" type="model" pid="1" pindex="0"><mesh><vertices>',
            *vertices,
            "</vertices><triangles>",
            *triangles,
            "</triangles></mesh></object></resources>",
            # No transform: PrusaSlicer 2.5 would move only the first part by it.
            '<build><item objectid="2"/></build>',
            "</model>",
        ]
    )


def _slicer_parts(parts: Mapping[str, Trimesh]) -> str:
    """PrusaSlicer ignores 3MF materials, and reads each part's range of triangles from here."""
    volumes, first = [], 0
    for extruder, (name, mesh) in enumerate(parts.items(), start=1):
        volumes.append(
            f'<volume firstid="{first}" lastid="{first + len(mesh.faces) - 1}">'
            f'<metadata type="volume" key="name" value="{name}"/>'
            '<metadata type="volume" key="volume_type" value="ModelPart"/>'
            f'<metadata type="volume" key="extruder" value="{extruder}"/></volume>'
        )
        first += len(mesh.faces)
    return (
        '<config><object id="2" instances_count="1"><metadata type="object" key="name" value="die"/>'
        '<metadata type="object" key="fill_density" value="100%"/>'  # fairness assumes a uniform solid
        '<metadata type="object" key="fill_pattern" value="rectilinear"/>'
        f"{''.join(volumes)}</object></config>"
    )
