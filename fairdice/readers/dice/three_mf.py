"""3MF files, as modelling programs and slicers write them.

PrusaSlicer keeps an object's parts in one mesh, and lists their triangles and roles in a file of its own.
Bambu Studio and OrcaSlicer keep each part as a component, often in another model file, and list roles too.
PrusaSlicer 3 does the same, and lists the roles as JSON.
Cura marks an object that is not printed in its metadata.
"""

import io
import json
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote
from xml.parsers import expat

import numpy as np

from fairdice.errors import InputError
from fairdice.shapes.hull import Floats
from fairdice.shapes.material import Material
from fairdice.shapes.mesh.die import check_triangle_count
from fairdice.shapes.mesh.parts import Part
from fairdice.shapes.slicing import listed_settings, material_of
from fairdice.shapes.surface import compacted

MAX_UNPACKED_BYTES = 60_000_000
MAX_PLACED_PARTS = 5000
MM_PER_UNIT = {"micron": 0.001, "millimeter": 1, "centimeter": 10, "inch": 25.4, "foot": 304.8, "meter": 1000}

_MAX_NESTING = 50
_USUAL_MODEL = "3d/3dmodel.model"
_SLICER_FILES = ("metadata/slic3r_pe_model.config", "metadata/model_settings.config")
_PRUSA_3 = "metadata/prusaslicer3_project.json"
_PROJECT_SETTINGS = re.compile(
    rf"metadata/(slic3r_pe|project_settings)\.config|{_PRUSA_3}|cura/.*\.inst\.cfg"
)
_SOLID = {"ModelPart", "normal_part", "model", "surface"}
_NEGATIVE = {"NegativeVolume", "negative_part"}
_CURA_ROLES = {f"{role}_mesh" for role in ("anti_overhang", "support", "infill", "cutting")}
_HARMLESS = ("production", "material", "slice", "trianglesets")  # extensions that add no shape
# The extensions that make a shape of something other than triangles.
_NOT_TRIANGLES = {"beam": "a beam lattice", "booleanshape": "a Boolean shape", "displacementmesh": "a relief"}

Attributes = dict[str, str]
OnText = Callable[[str], None] | None  # takes the text of an element, if that is wanted


@dataclass(frozen=True)
class Project:
    items: list[list[Part]]  # what is printed of each item on the bed
    unit: str
    left_out: int  # modifiers, blockers and the like
    materials: list[Material]  # of each item, by the slicer's settings
    is_uneven: bool  # whether a part or a modifier has an infill of its own


@dataclass
class _Object:
    attributes: Attributes
    vertices: list[str] = field(default_factory=list)
    triangles: list[str] = field(default_factory=list)
    children: list[Attributes] = field(default_factory=list)
    settings: dict[str, list[str]] = field(default_factory=dict)  # Cura's, each as pieces of text
    made_of: str = ""  # if not of triangles alone


@dataclass
class _Model:
    unit: str = "millimeter"
    objects: dict[str, _Object] = field(default_factory=dict)
    items: list[Attributes] = field(default_factory=list)


def read_three_mf(data: bytes) -> Project:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return _Package(archive).project()


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._entries = {_key(entry.filename): entry for entry in archive.infolist()}
        self._models: dict[str, _Model] = {}
        self._unpacked = self._placed = self._triangles = self._left_out = 0
        self._settings = self._slicer_settings()

    def project(self) -> Project:
        root = self._root()
        model = self._model(root)
        printed = [item for item in model.items if item.get("printable", "1") not in ("0", "false")]
        owners = [self._settings.get(item["objectid"], [{}]) for item in printed]
        items = [
            list(self._parts(root, item, np.eye(4), own[1:], own[0], 0))
            for item, own in zip(printed, owners, strict=True)
        ]
        shared, materials = self._project_settings(), []
        for item, own in zip(printed, owners, strict=True):
            cura = model.objects.get(item["objectid"], _Object({})).settings
            only_part = own[1] if len(own) == 2 else {}
            materials.append(material_of(only_part, own[0], {k: "".join(v) for k, v in cura.items()}, shared))
        is_uneven = any(
            material_of(part, own[0], shared).infill != material.infill
            for own, material in zip(owners, materials, strict=True)
            for part in own[1:]
        )
        return Project(items, model.unit, self._left_out, materials, is_uneven)

    def _project_settings(self) -> Attributes:
        """Those of any object that has none of its own."""
        text = ""
        for file in filter(_PROJECT_SETTINGS.fullmatch, self._entries):
            content = self._read(file).decode(errors="replace")
            text += json.dumps(json.loads(content).get("config_containers")) if file == _PRUSA_3 else content
        return listed_settings(text)

    def _parts(
        self,
        file: str,
        link: Attributes,
        above: Floats,
        listed: list[Attributes],
        said: Attributes,
        depth: int,
    ) -> Iterator[Part]:
        """What an item or a component places. The slicer `listed` its parts, and `said` this of itself."""
        self._placed += 1
        if self._placed > MAX_PLACED_PARTS or depth > _MAX_NESTING:
            raise InputError(
                f"it places over {MAX_PLACED_PARTS:,} parts, the limit. Export the die as one body."
            )
        file = _key(link["path"]) if "path" in link else file
        found, matrix = self._model(file).objects[link["objectid"]], above @ _matrix(link.get("transform"))
        own = {"name": found.attributes.get("name") or said.get("name", ""), **found.attributes}
        own |= said if "subtype" in said else {}
        if found.made_of:
            raise InputError(f"it holds {found.made_of}, which is not read. Export it as a plain mesh.")
        if any("true" in "".join(found.settings.get(role, ())).lower() for role in _CURA_ROLES):
            own["subtype"] = "modifier_part"
        in_step = [part.get("id") for part in listed] == [child["objectid"] for child in found.children]
        for index, child in enumerate(found.children):
            matches = [listed[index]] if in_step else [p for p in listed if p.get("id") == child["objectid"]]
            inherited: Attributes = {key: own[key] for key in ("name", "subtype") if key in own}
            yield from self._parts(file, child, matrix, [], matches[0] if matches else inherited, depth + 1)
        if found.triangles:
            yield from self._meshes(found, matrix, [part for part in listed if "firstid" in part], own)

    def _meshes(
        self, found: _Object, matrix: Floats, volumes: list[Attributes], own: Attributes
    ) -> Iterator[Part]:
        self._triangles += len(found.triangles) // 3
        check_triangle_count(self._triangles)
        if any("," in number for number in found.vertices[:300]):
            raise InputError("its numbers have decimal commas, which 3MF forbids. Export it as STL.")
        vertices = np.array(found.vertices, dtype=float).reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
        triangles = np.array(found.triangles, dtype=np.int64).reshape(-1, 3)
        if triangles.min() < 0:
            raise IndexError
        triangles = triangles[:, :: -1 if np.linalg.det(matrix) < 0 else 1]
        for volume in volumes or [{}]:
            role = volume.get("volume_type") or own.get("subtype") or own.get("type", "model")
            if role not in _SOLID | _NEGATIVE or volume.get("modifier") == "1":
                self._left_out += 1
                continue
            chosen = triangles[int(volume.get("firstid", 0)) : int(volume.get("lastid", len(triangles))) + 1]
            yield Part(volume.get("name") or own["name"], *compacted(vertices, chosen), role in _NEGATIVE)

    def _root(self) -> str:
        targets: list[str] = []
        if "_rels/.rels" in self._entries:
            self._parse("_rels/.rels", lambda _, link: targets.append(_key(link.get("Target", ""))))
        named = [name for name in (*targets, _USUAL_MODEL, *self._entries) if name.endswith(".model")]
        return next(name for name in named if name in self._entries)

    def _model(self, file: str) -> _Model:
        if file in self._models:
            return self._models[file]
        if file not in self._entries:
            raise InputError(f"it refers to {file[:80]!r}, which is not in it. Save the project again.")
        model, current = _Model(), _Object({})

        def start(tag: str, given: Attributes) -> OnText:
            nonlocal current
            if tag == "triangle":
                current.triangles += given["v1"], given["v2"], given["v3"]
            elif tag == "vertex" and current.attributes:  # outside an object, it is of a ready-made slice
                current.vertices += given["x"], given["y"], given["z"]
            elif tag == "metadata" and given.get("name", "").startswith("cura:"):
                return current.settings.setdefault(given["name"].removeprefix("cura:"), []).append
            elif tag in _NOT_TRIANGLES:
                current.made_of = _NOT_TRIANGLES[tag]
            elif tag in ("build", "slicestack"):
                current = _Object({})
            elif tag == "object":
                current = model.objects[given["id"]] = _Object(given)
            elif tag in ("component", "item"):
                link = {name.rpartition(":")[2]: value for name, value in given.items()}
                (model.items if tag == "item" else current.children).append(link)
            elif tag == "model":
                model.unit = given.get("unit", model.unit)
                _check_extensions(given)
            return None

        self._parse(file, start)
        return self._models.setdefault(file, model)

    def _slicer_settings(self) -> dict[str, list[Attributes]]:
        """For each object's id: its own settings, and then those of each of its parts."""
        objects: dict[str, list[Attributes]] = {}
        current: list[Attributes] = [{}]

        def start(tag: str, given: Attributes) -> None:
            nonlocal current
            if tag == "object":
                current = objects[given["id"]] = [{}]
            elif tag in ("volume", "part"):
                current.append(given)
            elif tag == "metadata" and "key" in given:
                current[0 if given.get("type") == "object" else -1][given["key"]] = given.get("value", "")
            elif tag in ("plate", "assemble"):
                current = [{}]

        prusa: dict[str, list[Attributes]] = {}
        for file in _SLICER_FILES:
            if file in self._entries:
                prusa, objects = objects, {}
                self._parse(file, start)
        if _PRUSA_3 in self._entries:
            for each in json.loads(self._read(_PRUSA_3)).get("objects", ()):
                roles = [
                    {**volume.get("volume_settings", {}), "id": str(volume["id"]), "subtype": volume["type"]}
                    for volume in each.get("volumes", ())
                ]
                objects[str(each["id"])] = [each.get("object_settings", {}), *roles]
        # A file made for both kinds of slicer describes an object twice: take the one that has its parts.
        return prusa | {key: own for key, own in objects.items() if len(own) > 1 or key not in prusa}

    def _read(self, file: str) -> bytes:
        self._unpacked += self._entries[file].file_size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise InputError(
                f"it unpacks to {self._unpacked / 1e6:.1f} MB, over the limit of "
                f"{MAX_UNPACKED_BYTES / 1e6:g} MB. Simplify it, or export STL."
            )
        return self._archive.read(self._entries[file])

    def _parse(self, file: str, start: Callable[[str, Attributes], OnText]) -> None:
        parser = expat.ParserCreate()

        def element(tag: str, given: Attributes) -> None:
            parser.CharacterDataHandler = start(tag.rpartition(":")[2], given)

        parser.StartElementHandler = element
        parser.EntityDeclHandler = _refuse_entity
        try:
            parser.Parse(self._read(file).lstrip(), True)
        except expat.ExpatError as error:
            raise InputError(f"its {file[:80]} is not sound XML ({error}). Export it again.") from error


def _check_extensions(model: Attributes) -> None:
    for prefix in model.get("requiredextensions", "").split():
        name = model.get(f"xmlns:{prefix}", prefix)
        if not any(f"/{word}/" in name for word in _HARMLESS):
            raise InputError(f"it needs the extension {name[:100]}, which is not read. Export it as STL.")


def _refuse_entity(*_: object) -> None:
    raise ValueError("3MF allows no entities, which can grow without bound.")


def _key(name: str) -> str:
    """An entry's name, however a link or an archiver spells it."""
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()


def _matrix(text: str | None) -> Floats:
    matrix = np.eye(4)
    if text:
        matrix[:3] = np.array(text.split(), dtype=float).reshape(4, 3).T
    return matrix
