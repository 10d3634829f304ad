"""All that counts as a shape, to one Geometry."""

import os
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import PATH_TYPES, Path, doubles, encoded, finite, numbers, rows_of_three
from ._core import Error


@dataclass(frozen=True, eq=False, repr=False)
class Geometry:
    """A triangle mesh or, without triangles, a point cloud, in its file's own coordinates.

    Make one yourself to say where a scan's sensor stood: ``Geometry(points, viewpoint=np.array([0, 0, 2]))``.
    """

    points: NDArray[Any]
    """N x 3 coordinates."""
    triangles: NDArray[Any] = field(default_factory=lambda: np.empty((0, 3), np.uint32))
    """M x 3 indices into `points`."""
    _: KW_ONLY
    viewpoint: NDArray[Any] | None = None
    """Where the sensor stood, if that is known."""
    file: str = ""
    """Its name in results: the path that it was read from, if any."""
    sha256: str = ""
    """Of that file."""
    objects: Sequence[tuple[str, int]] = ()
    """The file's named objects, each with its first triangle."""
    loose_points: NDArray[Any] = field(default_factory=lambda: np.empty((0, 3)))
    """A cloud that a scene holds beside its mesh."""

    def __repr__(self) -> str:
        name = f" {self.file!r}" if self.file else ""
        return f"<Geometry{name}: {len(self.points) + len(self.loose_points)} points, {len(self.triangles)} triangles>"


class _HasVertices(Protocol):
    @property
    def vertices(self) -> Any: ...


class _HasPoints(Protocol):
    @property
    def points(self) -> Any: ...


class _TrimeshScene(Protocol):
    def to_mesh(self) -> Any: ...


class _Open3dTensors(Protocol):
    def to_legacy(self) -> Any: ...


Shape: TypeAlias = (
    Path
    | Geometry
    | ArrayLike
    | tuple[ArrayLike, ArrayLike]
    | _HasVertices
    | _HasPoints
    | _TrimeshScene
    | _Open3dTensors
)


def read(
    shape: Shape,
    *,
    format: str = "",
    intrinsics: ArrayLike | None = None,
    camera: Path | None = None,
    depth_scale: float | None = None,
) -> Geometry:
    """Reads a mesh or cloud, in the format that its extension names. Any other shape is checked and converted.

    In a file, equal vertices are welded and invalid points dropped. A member of an archive is named as in a folder:
    ``upload.zip/parts/a.stl``. A 16-bit PNG is a depth image, and gives points in metres, with x to the right, y down
    and z ahead.

    Args:
        format: The extension to read a file by, such as ``"stl"``, if its own names no format.
        intrinsics: For a depth image: (fx, fy, cx, cy) in pixels, or the 3 x 3 camera matrix.
        camera: Or a BOP camera file. With neither, one is sought beside the image.
        depth_scale: Millimetres for each step of a pixel's value; by default the camera file's, or 1.
    """
    if not isinstance(shape, PATH_TYPES):
        if intrinsics is not None or camera is not None or depth_scale is not None:
            raise Error("intrinsics, camera and depth_scale are for the path of a depth PNG; give an array as points")
        return _checked(_geometry_of(shape))
    if intrinsics is not None and camera is not None:
        raise Error("give camera or intrinsics, not both")
    pinhole = None if intrinsics is None else _pinhole(intrinsics)
    fields = _core.read(encoded(shape), encoded(format), pinhole, encoded(camera or ""), depth_scale)
    return Geometry(**fields, file=os.fsdecode(shape))


def find_files(*paths: Path, format: str = "", on_error: Callable[[str], object] | None = None) -> list[str]:
    """The paths of the models among these files, folders and archives, such as ``upload.zip/parts/a.stl``.

    Args:
        format: As for `read`. With it, files in folders that have no extension count too.
        on_error: Told of whatever cannot be listed or unpacked. Without it, that raises `Error`.
    """
    found = _core.list_inputs([encoded(path) for path in paths], encoded(format))
    for _, failure in found:
        if failure and on_error is None:
            raise Error(failure)
        if failure and on_error is not None:
            on_error(failure)
    return [path for path, failure in found if not failure]


def _pinhole(intrinsics: ArrayLike) -> list[float]:
    """fx, fy, cx, cy and skew."""
    given = numbers(intrinsics, "intrinsics")
    if given.shape == (4,):
        return [*given.tolist(), 0]
    if given.shape == (3, 3) and [given[1, 0], *given[2]] == [0, 0, 0, 1]:
        return [float(given[place]) for place in ((0, 0), (1, 1), (0, 2), (1, 2), (0, 1))]
    raise Error("intrinsics must be (fx, fy, cx, cy), or a 3 x 3 camera matrix whose last row is (0, 0, 1)")


def _geometry_of(shape: Any) -> Geometry:
    if isinstance(shape, Geometry):
        return shape
    if hasattr(shape, "to_legacy"):
        return _geometry_of(shape.to_legacy())
    if hasattr(shape, "vertices") or hasattr(shape, "points"):
        # trimesh's `triangles` are coordinates, so `faces` comes first.
        faces: Any = shape.faces if hasattr(shape, "faces") else getattr(shape, "triangles", ())
        return Geometry(shape.vertices if hasattr(shape, "vertices") else shape.points, faces)
    if hasattr(shape, "to_mesh"):
        return _geometry_of(shape.to_mesh())
    if isinstance(shape, tuple | list) and len(shape) == 2:
        vertices = numbers(shape[0], "the vertices")
        if vertices.ndim == 2:
            return Geometry(vertices, np.empty(0) if shape[1] is None else shape[1])
    if not isinstance(shape, Sequence) and not hasattr(shape, "__array__"):
        raise TypeError(
            "a shape is a path, an N x 3 array, a (vertices, faces) pair, or a trimesh or Open3D object, "
            f"not {type(shape).__name__}"
        )
    return Geometry(shape)


def _checked(shape: Geometry) -> Geometry:
    points = doubles(rows_of_three(shape.points, "the points"))
    faces = rows_of_three(shape.triangles, "the faces")
    if len(points) == 0:
        raise Error("the shape holds no points")
    # In a cloud, NaN is a pixel that was not measured, and the library passes over it.
    if len(faces) > 0:
        if faces.dtype.kind == "f":
            raise Error(f"the faces must be integers, not {faces.dtype}")
        for index in (faces.min(), faces.max()):
            if not 0 <= index < len(points):
                raise Error(f"a face refers to vertex {index}, but the vertices are 0 to {len(points) - 1}")
        if not np.isfinite(points).all():
            raise Error(f"vertex {np.isfinite(points).all(axis=1).argmin()} has a coordinate that is NaN or infinite")
    return replace(
        shape,
        points=points,
        triangles=np.require(faces, np.uint32, ("C", "A")),
        viewpoint=None if shape.viewpoint is None else finite(shape.viewpoint, (3,), "the viewpoint"),
        loose_points=doubles(rows_of_three(shape.loose_points, "the loose points")),
    )
