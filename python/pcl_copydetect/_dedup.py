"""Groups of duplicates."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from . import _core
from ._arguments import PATH_TYPES, Path, encoded
from ._core import Error
from ._results import Group, Level
from ._shapes import Geometry, Shape, read

Shapes: TypeAlias = Path | Iterable[Shape] | Mapping[Any, Shape]


def dedup(
    shapes: Shapes,
    *,
    against: Shapes | None = None,
    level: Level = "variant",
    related: bool = False,
    catalogue: Path | None = None,
    on_error: Callable[[Error], object] | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> list[Group]:
    """Groups the duplicates among files or shapes. It changes and deletes nothing.

    Args:
        shapes: Files, folders and archives; or a mapping from names to shapes; or a list of shapes, which are named
            "0", "1" and so on, and "against/0" in the other set. Beside arrays, a path must be that of one shape.
        against: A second set. Only groups with members of both are then given.
        level: The loosest that joins a group: "bytes", "geometry" (the same surface, at the same size and hand), or
            "variant" (scaled, mirrored, remeshed or noised).
        related: Modified, cut, supported and deformed versions join a group too.
        catalogue: For files: they are indexed into it, so that a repeat need not read them all again.
        on_error: Called with the `Error` of each input that cannot be used. Without it, the first is raised.
        progress: Called with the steps that are done and their total, for each stage in turn. What it raises cancels
            the call.
    """
    own, other = _listed(shapes), _listed(() if against is None else against)
    if against is not None and not other:
        raise Error("against holds no shapes")
    options = (level, related, encoded(catalogue or ""), on_error is None, progress)
    if all(name is None and isinstance(shape, PATH_TYPES) for name, shape in own + other):
        found = _core.dedup_files([encoded(path) for _, path in own], [encoded(path) for _, path in other], *options)
    else:
        found = _core.dedup_shapes(_named(own, "", on_error), _named(other, "against/", on_error), *options)
    for path, other_path in found["linked"]:
        warnings.warn(f"{path} and {other_path} are one file, which is in both sets", stacklevel=2)
    if on_error is not None:
        for message in found["errors"]:
            on_error(Error(message))
    return [Group(fields) for fields in found["groups"]]


def _listed(shapes: Shapes) -> list[tuple[str | None, Any]]:
    """Each shape, with the name that it was given."""
    if isinstance(shapes, Mapping):
        return [(str(name), shape) for name, shape in shapes.items()]
    return [(None, shape) for shape in ([shapes] if isinstance(shapes, PATH_TYPES) else shapes)]


def _named(
    shapes: list[tuple[str | None, Any]], prefix: str, on_error: Callable[[Error], object] | None
) -> list[tuple[bytes, Geometry]]:
    named = []
    for number, (name, shape) in enumerate(shapes):
        if name is None:
            name = os.fsdecode(shape) if isinstance(shape, PATH_TYPES) else f"{prefix}{number}"
        try:
            named.append((encoded(name), read(shape)))
        except Error as cause:
            error = cause if isinstance(shape, PATH_TYPES) else Error(f"{name}: {cause}")
            if on_error is None:
                raise error from None
            on_error(error)
    return named
