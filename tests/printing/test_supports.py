"""Fins and bumpers, judged from the file by slicing it."""

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold

import fairdice as fd
from fairdice.printing.engrave import engrave
from fairdice.printing.marks import exposed_marks
from fairdice.printing.plating.piece import Setup, prepared
from fairdice.printing.pose import pose_of
from fairdice.printing.printers import printer_named
from fairdice.shapes.mesh.solids import to_manifold


def islands(solid, layer=0.2):
    """The heights at which a patch starts with nothing under it, or within half a line of it."""
    found, below = [], solid.slice(layer / 2)
    assert below.area() > 20
    for z in np.arange(1.5 * layer, solid.bounding_box()[5], layer):
        here = solid.slice(z)
        found += [z for patch in here.decompose() if (patch ^ below.offset(0.2)).is_empty()]
        below = here
    return found


def printed(die, path, **options):
    """The solid in the file, and the blank and its numerals where they stand in it."""
    written = fd.export(die, path, **options)
    placing = prepared(written.engraved, written.setup, in_parts=False).placing
    meshes = written.die.build_mesh(), written.engraved.numerals
    return to_manifold(trimesh.load_mesh(path)), *(to_manifold(mesh).transform(placing) for mesh in meshes)


def grown(numerals, mm):
    ball = np.asarray(Manifold.sphere(mm, 4).to_mesh64().vert_properties)
    figures = (np.asarray(figure.hull().to_mesh64().vert_properties) for figure in numerals.decompose())
    return [Manifold.hull_points((points[:, None] + ball).reshape(-1, 3)) for points in figures]


@pytest.mark.parametrize(
    ("die", "bumpers"),
    [
        ("d4", True),
        ("d20", False),
        ("d6:round=2", False),
        ("prism:sides=5,radius=10,length=15.8", True),
        ("coin:radius=10,length=9", True),
        ("sphere:faces=7,radius=12", False),
    ],
)
def test_nothing_starts_in_the_air_or_touches_a_numeral(die, bumpers, tmp_path):
    solid, blank, numerals = printed(die, tmp_path / "die.stl", fins=True, bumpers=bumpers)
    assert len(solid.decompose()) == 1 and abs(solid.bounding_box()[2]) < 1e-4
    assert blank.bounding_box()[2] > 2 and blank.slice(blank.bounding_box()[2] + 0.05).area() < 5
    assert islands(solid) == []
    added = solid - blank.hull().translate([0, 0, -1e-3]) - blank
    assert max((added ^ figure).volume() for figure in grown(numerals, 0.05)) < 1e-4


def test_bumpers_keep_out_of_the_engraving_that_a_mesh_came_with(tmp_path):
    notch = Manifold.cube([3, 3, 3], True).translate([8, 8, 0])  # across an edge
    mesh = (Manifold.cube([16] * 3, True) - notch).to_mesh64()
    trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts).export(tmp_path / "cut.stl")
    written = fd.export(tmp_path / "cut.stl", tmp_path / "a.stl", blank=True, bumpers=True)
    solid = to_manifold(trimesh.load_mesh(written.path))
    assert solid.volume() > 4120 and (solid ^ notch).volume() < 1e-4


def test_no_numeral_of_a_resin_die_starts_in_the_air(tmp_path):
    solid, below, found = printed("d12", tmp_path / "d12.stl", printer="resin")[0], None, []
    for z in np.arange(3, 14, 0.05):  # the faces that look down
        here = solid.slice(z)
        found += [
            z for p in here.decompose() if below and (p ^ below.offset(0.05)).is_empty() and p.area() > 2e-3
        ]
        below = here
    assert found == []


def test_a_die_with_no_fins_under_it_is_an_island():
    cube = Manifold.cube([5, 5, 5])
    assert islands(cube + cube.translate([0, 0, 6])) == [pytest.approx(6.1)]


def test_fins_meet_the_die_thinly_and_bumpers_stand_proud_of_every_edge(tmp_path):
    solid, blank, _ = printed("d6", tmp_path / "fins.stl", printer="resin")
    at_the_die = (solid - blank) ^ Manifold.hull_points(
        (np.asarray(blank.to_mesh64().vert_properties)[:, None] - [[0, 0, 0.1], [0, 0, 0]]).reshape(-1, 3)
    )
    plan_length = 3 * 16 * (2 / 3) ** 0.5
    assert 0.2 < at_the_die.volume() / 0.1 / plan_length < 0.6
    solid, _, _ = printed("d6", tmp_path / "bumpers.stl", bumpers=True)
    assert solid.bounding_box()[2] == 0
    solid = solid.translate(-np.reshape(solid.bounding_box(), (2, 3)).mean(axis=0))
    assert 16.6 < np.ptp(solid.project().to_polygons()[0], axis=0).min() < 16.81
    for turn in ([0, 0, 0], [90, 0, 0], [0, 90, 0]):  # across the middle, one at each of four edges
        assert len((solid - Manifold.cube([16.01] * 3, True)).rotate(turn).slice(0).decompose()) == 4


def test_supports_count_in_no_figure(tmp_path):
    plain, held = (fd.export("d4", tmp_path / "d4.3mf", fins=on, bumpers=on).die for on in (False, True))
    assert held.mass.volume == plain.mass.volume and (held.mass.inertia == plain.mass.inertia).all()
    assert (held.hull.corners == plain.hull.corners).all()


def test_a_die_with_no_sharp_edge_says_that_it_has_no_bumpers(tmp_path):
    (warning,) = fd.export("d6:round=2", tmp_path / "d6.stl", bumpers=True, blank=True).warnings
    assert "no sharp edges" in warning


@pytest.mark.parametrize(
    ("die", "printer", "asked", "fins", "slopes"),
    [
        ("d4", "fdm", None, False, [1 / 3, 1]),
        ("d4", "resin", None, True, [3**-0.5]),
        ("d6", "fdm", None, False, [0, 1]),
        ("d6", "fdm", "upright", True, [3**-0.5]),
        ("d8", "fdm", None, False, [1 / 3, 1]),
        ("d7", "fdm", None, False, [0]),
        ("d10", "fdm", None, True, [0.669]),
        ("trapezohedron:faces=10,size=30", "fdm", None, True, [0.669]),
        ("d12", "fdm", None, True, [0.188, 0.795]),
        ("d20:round=1", "fdm", None, True, [0.188, 0.795]),
        ("d20", "resin", "flat", False, [1 / 3, 5**0.5 / 3, 1]),
        ("prism:sides=11,radius=10,length=5", "resin", None, False, [0, 1]),
        ("coin:radius=10,length=9", "fdm", "upright", False, [0, 1]),
    ],
)
def test_the_pose_gives_the_faces_the_fewest_slopes(die, printer, asked, fins, slopes):
    die = fd.read_die(die)
    pose = pose_of(die, printer_named(printer), asked)
    assert pose.fins == fins == bool(pose.tops)
    assert np.unique(np.abs(die.normals @ pose.down).round(3)) == pytest.approx(slopes, abs=1e-3)
    assert pose.turn @ pose.down == pytest.approx([0, 0, -1])


@pytest.mark.parametrize("size", [14, 18, 30])
def test_a_dodecahedron_rests_on_its_caps_with_every_mark_hidden(size):
    pose = Setup().pose_of(die := fd.read_die(f"d12:size={size}"))
    assert exposed_marks(pose, Setup().printer.errors, 8, 0) == ([], {})
    piece = prepared(die, Setup(), in_parts=True)
    body, blank = piece.parts["body"], to_manifold(die.build_mesh()).transform(piece.placing)
    stubs = to_manifold(piece.parts["fins"]) ^ to_manifold(body).translate([0, 0, -0.2])
    assert (stubs - blank).is_empty() and stubs.volume() > 0.1
    assert body.center_mass == pytest.approx(piece.placing[:, 3], abs=1e-3) and body.body_count == 1
    assert max(len(to_manifold(body).slice(z).decompose()) for z in np.arange(3.05, 41, 0.1)) == 1
    # Only the poles have moved. A cap that stood out along an edge to one would shift the odds by 3%.
    assert pose.blank.convex_hull.volume == pytest.approx(pose.outside.volume, rel=1e-5)
    gaps = np.linalg.norm(die.hull.corners[:, None] - pose.blank.vertices, axis=2).min(axis=1)
    assert np.sort(gaps) == pytest.approx([0] * 18 + [0.25] * 2, abs=0.005)


@pytest.mark.parametrize("die", ["d10", "d20"])
def test_caps_hide_the_marks_and_change_neither_the_hull_nor_the_balance(die):
    die = fd.read_die(die)
    piece = prepared(die, Setup(), in_parts=True)
    body, blank = piece.parts["body"], to_manifold(die.build_mesh()).transform(piece.placing)
    assert body.convex_hull.volume == pytest.approx(blank.volume()) and body.body_count == 1
    assert body.center_mass == pytest.approx(piece.placing[:, 3], abs=1e-3)
    # What is left of the fins when they snap 0.2 mm below the die sticks out only at its tip.
    stubs = (to_manifold(piece.parts["fins"]) ^ to_manifold(body).translate([0, 0, -0.2])) - blank
    assert 0 < stubs.volume() < 0.2 and stubs.bounding_box()[5] < body.bounds[0, 2] + 1.2
    # No layer has a second loop, whose seam would lie on a cap.
    assert max(len(to_manifold(body).slice(z).decompose()) for z in np.arange(3.05, 29, 0.1)) == 1
    bumped = prepared(die, Setup(bumpers=True), in_parts=True).parts["body"]
    assert bumped.volume == pytest.approx(die.mass.volume)


def test_a_capped_die_is_as_wide_on_every_face_once_it_has_a_printers_mean_errors():
    piece = prepared(fd.read_die("d20"), Setup(), in_parts=True)
    hull = piece.parts["body"].convex_hull
    normals = hull.face_normals[hull.area_faces > 5]
    widths = np.ptp(hull.vertices @ normals.T, axis=0)
    up = np.abs(normals[:, 2])
    added = (
        (0.2 + 0.05) * up + 2 * 0.025 * np.sqrt(1 - up**2) + 0.002 * 20 * up**2
    )  # steps, overhang, walls, height
    assert np.ptp(widths + added) < 0.005 and np.abs(widths - 20).max() < 0.3


def test_on_a_face_the_first_layer_leaves_room_for_its_flare(tmp_path):
    solid = to_manifold(trimesh.load_mesh(fd.export("d6", tmp_path / "d6.stl").path))
    first, wall, last = (
        np.ptp(np.reshape(solid.slice(z).bounds(), (2, 2)), axis=0) for z in (0.1, 0.7, 15.9)
    )
    assert (first < 16 - 2 * 0.15).all() and wall == pytest.approx(16)
    # On average its flare adds 0.075 mm to each side, and its overhang 0.05 mm.
    assert first + 2 * (0.075 + 0.05) == pytest.approx(last, abs=0.03)


@pytest.mark.parametrize("name", ["d4", "d6", "d8"])
def test_on_a_face_a_die_allows_for_layers_and_overhangs_and_has_grooves_for_its_seams(name):
    die = engrave(fd.read_die(name)).die
    pose = pose_of(die, printer_named("fdm"))
    downward = die.normals @ pose.down
    added = (0.1 * np.abs(downward) + 0.05 * downward.clip(0)) * (np.abs(downward) < 0.999)
    heights = (pose.solid.vertices @ die.normals.T).max(axis=0)
    assert heights + added == pytest.approx(die.hull.reach(die.normals, np.zeros(3)), abs=1e-4)
    blank = pose.with_guards(to_manifold(die.build_mesh())).transform(pose.placing)
    layers = [blank.slice(z) for z in np.linspace(0.05, 0.9, 12) * blank.bounding_box()[5]]
    assert min(layer.hull().area() - layer.area() for layer in layers) > 0.05


@pytest.mark.parametrize("name", ["d4", "d8"])
def test_numerals_on_a_steep_face_leave_no_loop_of_their_own_in_any_layer(name, tmp_path):
    solid = to_manifold(trimesh.load_mesh(fd.export(name, tmp_path / "die.stl").path))
    assert {len(solid.slice(z).to_polygons()) for z in np.arange(1.5, 13, 0.2)} == {1}


def test_a_turned_mesh_stands_as_its_shape_does(tmp_path):
    mesh = fd.read_die("d20").build_mesh()
    mesh.apply_transform(trimesh.transformations.rotation_matrix(1, [1, 2, 3], [40, 0, 0]))
    mesh.export(tmp_path / "turned.stl")
    die = fd.read_die(tmp_path / "turned.stl")
    pose = pose_of(die, printer_named("fdm"))
    assert pose.fins and np.abs(die.normals @ pose.down).max() == pytest.approx(0.795, abs=1e-3)
