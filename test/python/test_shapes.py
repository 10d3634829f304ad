import hashlib
import os
import pickle
import shutil
import zipfile
from types import SimpleNamespace

import numpy as np
import pcl_copydetect as cd
import pytest
from PIL import Image

POINTS = np.array([[0, 0, 0], [4, 0, 0], [0, 5, 0], [0, 0, 6]])
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])


def stored(shape):
    """What reached the library: each triangle's corners, or each point, in sorted order."""
    catalogue = cd.Catalogue()
    catalogue.add("shape", shape)
    back = catalogue.geometry("shape")
    places = back.points.round(2)
    return sorted(map(sorted, places[back.triangles].tolist())) or sorted(places.tolist())


def assert_is_tetrahedron(shape):
    assert stored(shape) == sorted(map(sorted, POINTS[FACES].tolist()))


def test_a_file_gives_its_arrays_objects_and_hash(tmp_path):
    file = tmp_path / "two.obj"
    file.write_text("o lid\nv 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\no base\nv 0 0 3\nf 1 2 4\n")
    mesh = cd.read(file)
    assert mesh.points.tolist() == [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]]
    assert mesh.triangles.tolist() == [[0, 1, 2], [0, 1, 3]]
    assert mesh.objects == [("lid", 0), ("base", 1)]
    assert mesh.sha256 == hashlib.sha256(file.read_bytes()).hexdigest()
    assert repr(mesh) == f"<Geometry '{file}': 4 points, 2 triangles>"
    assert pickle.loads(pickle.dumps(mesh)).points.tolist() == mesh.points.tolist()


def test_arrays_outlive_their_geometry(models, stone):
    column = cd.read(models / "stone-1.ply").points[:, 1]
    others = [cd.read(models / "stone-2.ply") for _ in range(3)]
    assert others and np.array_equal(column, stone.points[:, 1])


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "g", "i1", "u2", ">i4", "i8", "u8"])
def test_any_number_type_is_taken(dtype):
    assert_is_tetrahedron((POINTS.astype(dtype), FACES.astype(dtype if np.dtype(dtype).kind != "f" else "u4")))


def unaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        unaligned,
        lambda array: np.repeat(array, 2, axis=1)[:, ::2],
        lambda array: array[::-1].copy()[::-1],
        np.ndarray.tolist,
    ],
)
def test_any_layout_is_taken(layout):
    assert_is_tetrahedron((layout(POINTS.astype(float)), layout(FACES.astype(np.uint32))))


def test_objects_of_other_libraries_are_taken_by_their_attributes():
    trimesh = SimpleNamespace(vertices=POINTS, faces=FACES, triangles=POINTS[FACES])
    open3d = SimpleNamespace(vertices=POINTS, triangles=FACES)
    for mesh in (trimesh, open3d, SimpleNamespace(to_mesh=lambda: trimesh), SimpleNamespace(to_legacy=lambda: open3d)):
        assert_is_tetrahedron(mesh)
    for cloud in (
        POINTS,
        (POINTS, None),
        (POINTS, []),
        SimpleNamespace(vertices=POINTS),
        SimpleNamespace(points=POINTS),
    ):
        assert cd.read(cloud).points.tolist() == POINTS.tolist() and len(cd.read(cloud).triangles) == 0


def test_trimesh_itself():
    trimesh = pytest.importorskip("trimesh")
    mesh = trimesh.Trimesh(POINTS, FACES)
    assert_is_tetrahedron(mesh)
    assert_is_tetrahedron(trimesh.Scene([mesh]))
    assert cd.read(trimesh.PointCloud(POINTS)).points.tolist() == POINTS.tolist()


def test_open3d_itself():
    open3d = pytest.importorskip("open3d")
    points = open3d.utility.Vector3dVector(POINTS)
    mesh = open3d.geometry.TriangleMesh(points, open3d.utility.Vector3iVector(FACES))
    assert_is_tetrahedron(mesh)
    assert_is_tetrahedron(open3d.t.geometry.TriangleMesh.from_legacy(mesh))
    assert cd.read(open3d.geometry.PointCloud(points)).points.tolist() == POINTS.tolist()


@pytest.mark.parametrize(
    "shape, message",
    [
        (POINTS.T, r"N x 3 array, not one of shape \(3, 4\)"),
        (POINTS.ravel(), "N x 3"),
        (POINTS[FACES], "N x 3"),
        ([[0, 0, 0], [1, 0, 0], [0, 1]], "rows of one length|real numbers"),
        (POINTS.astype(complex), "real numbers"),
        (POINTS.astype(str), "real numbers"),
        ([], "no points"),
        ((POINTS, [[0, 1, 2, 3]]), "faces must be an N x 3"),
        ((POINTS, FACES + 0.5), "integers"),
        ((POINTS, FACES - 1), "vertex -1, but the vertices are 0 to 3"),
        ((POINTS, FACES + 1), "vertex 4, but"),
        ((POINTS, FACES + 2**32), "vertex 4294967296, but"),
        ((POINTS * [[1], [1], [np.nan], [1]], FACES), "vertex 2 .* NaN"),
        ((POINTS, [[0, 0, 1]]), "collapsed"),
        (np.full((99, 3), np.nan), "finite"),
        (np.ones((99, 3)), "extent|coincide"),
        (cd.Geometry(POINTS, viewpoint=[0, 0]), "viewpoint"),
        ("missing.stl", "missing.stl"),
        ("a.stl\0.txt", "null"),
    ],
)
@pytest.mark.filterwarnings("ignore:Creating an ndarray from ragged")
def test_a_bad_shape_is_named_for_what_it_is(shape, message, stone):
    with pytest.raises(cd.Error, match=message):
        cd.compare(stone, shape)


@pytest.mark.parametrize("shape", [None, 3, {"vertices": POINTS}, object()])
def test_what_is_no_shape_is_a_type_error(shape):
    with pytest.raises(TypeError, match="a shape is a path"):
        cd.read(shape)


@pytest.mark.parametrize(
    "cloud", [np.full((99, 3), np.nan), np.full((99, 3), np.inf), np.zeros((99, 3)), np.ones((1, 3))]
)
def test_no_call_takes_a_cloud_without_extent(cloud, stone, cell):
    catalogue = cd.Catalogue(cell / "parts.db")
    for call in (
        lambda: cd.Catalogue().add("cloud", cloud),
        lambda: catalogue.search(cloud),
        lambda: catalogue.identify(cloud),
        lambda: cd.inspect(stone, cloud, tolerance=1),
        lambda: cd.cpd(stone, cloud),
    ):
        with pytest.raises(cd.Error):
            call()


def test_unmeasured_pixels_in_a_cloud_are_passed_over(stone):
    holed = np.insert(stone.points, [0, 7, 7], np.nan, axis=0)
    assert cd.compare(stone, holed).to_dict() == cd.compare(stone, stone.points).to_dict()


def test_a_depth_image_is_unprojected(tmp_path):
    file = tmp_path / "depth.png"
    Image.fromarray(np.array([[0, 1000], [2000, 0]], np.uint16)).save(file)
    (tmp_path / "lens.json").write_text('{"fx": 10, "fy": 20, "cx": 0.5, "cy": 0.25, "depth_scale": 2}')
    expected = [[2 * 0.5 / 10, 2 * -0.25 / 20, 2], [4 * -0.5 / 10, 4 * 0.75 / 20, 4]]
    for camera in (
        {"intrinsics": (10, 20, 0.5, 0.25), "depth_scale": 2},
        {"intrinsics": [[10, 0, 0.5], [0, 20, 0.25], [0, 0, 1]], "depth_scale": 2},
        {"camera": tmp_path / "lens.json"},
    ):
        frame = cd.read(file, **camera)
        np.testing.assert_allclose(frame.points, expected)
        assert frame.viewpoint.tolist() == [0, 0, 0]
    with pytest.raises(cd.Error, match="last row"):
        cd.read(file, intrinsics=[[10, 0, 0], [0, 20, 0], [0.5, 0.25, 1]])
    with pytest.raises(cd.Error, match="depth PNG"):
        cd.read(POINTS, depth_scale=2)


def test_names_need_not_be_utf8(models, tmp_path):
    raw = os.fsencode(tmp_path) + b"/caf\xe9.ply"
    name = os.fsdecode(raw)
    with pytest.raises(cd.Error) as error:
        cd.read(raw)
    assert name in str(error.value)
    shutil.copy(models / "stone-1.ply", name)
    catalogue = cd.Catalogue(name + ".db")
    catalogue.add(name, raw)
    assert list(catalogue) == [name] and os.path.exists(raw + b".db")
    (hit,) = catalogue.search(name)
    assert (hit.model, hit.query) == (name, name)
    assert catalogue.remove(hit.model)


def test_files_are_found_in_archives_and_read_without_an_extension(tmp_path):
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in POINTS) + "".join(f"f {a} {b} {c}\n" for a, b, c in FACES + 1)
    (tmp_path / "5f2a").write_text(text)
    with zipfile.ZipFile(tmp_path / "upload.zip", "w") as archive:
        archive.writestr("parts/a.obj", text)
        archive.writestr("licence.txt", "All rights reserved.")
    assert cd.find_files(tmp_path / "upload.zip") == [str(tmp_path / "upload.zip/parts/a.obj")]
    assert_is_tetrahedron(cd.read(tmp_path / "5f2a", format="obj"))
    with pytest.raises(cd.Error, match="gone.zip"):
        cd.find_files(tmp_path / "gone.zip")
    failures = []
    assert cd.find_files(tmp_path / "gone.zip", on_error=failures.append) == [] and len(failures) == 1
