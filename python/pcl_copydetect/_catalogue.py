"""A catalogue, and the life of its connection."""

import builtins
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Self, overload

from numpy.typing import ArrayLike

from . import _core
from ._arguments import Path, check_positive, encoded, encoded_tags
from ._core import Error
from ._report import Report, shown_from_catalogue
from ._results import Candidate, Entry, Hit, Hits, Identification
from ._shapes import Geometry, Shape, read

_CANDIDATES_IN_REPORT = 5


class _Connection:
    """An open catalogue, and what has been loaded of it for scans."""

    def __init__(self, file: str | None, create: bool) -> None:
        self.catalogue = _core.Catalogue(None if file is None else encoded(file), create)
        self._identifier: _core.Identifier | None = None
        self._training = threading.Lock()

    def identifier(self, progress: Callable[[int, int], object] | None = None) -> _core.Identifier:
        with self._training:
            identifier = self._identifier = self._identifier or _core.Identifier(self.catalogue, progress)
            return identifier

    def changed(self) -> None:
        # It would follow the change by itself, but only a new one's training can be interrupted.
        self._identifier = None


class Catalogue:
    """Models to search for copies and to identify scans against, in one file that the commands use too.

    Each change is saved at once, whole or not at all. Threads may share a catalogue, and one in a file may be handed
    to other processes, by fork or by pickle. `len`, `in` and iteration go by the models' names.

    Args:
        path: Its file. Without one, it is held in memory.
        create: Whether to create a file that is missing, instead of raising `Error`.
    """

    def __init__(self, path: Path | None = None, *, create: bool = True) -> None:
        self._path = None if path is None else os.path.join(os.getcwd(), os.fsdecode(path))
        if self._path and not os.path.exists(self._path) and _core.holds_catalogue(encoded(self._path)):
            raise Error(f"{self._path}: is in shards; join them with `pcl_copydetect merge` first")
        self._connection: _Connection | None = _Connection(self._path, create)
        _catalogues.add(self)

    @property
    def path(self) -> str | None:
        """The absolute path of its file, if it has one."""
        return self._path

    def add(self, name: Path, shape: Shape, *, tags: Mapping[str, str] | None = None, stock: bool = False) -> None:
        """Adds a model, in place of any of that name.

        Args:
            tags: What you know of it, such as its owner or licence.
            stock: It is a shape that anyone may use, such as a common base, and so evidence against no one.
        """
        connection = self._open()
        connection.catalogue.add(encoded(name), read(shape), encoded_tags(tags or {}), stock)
        connection.changed()

    def remove(self, name: Path) -> bool:
        """Removes a model, and returns whether there was one of that name."""
        connection = self._open()
        if removed := connection.catalogue.remove(encoded(name)):
            connection.changed()
        return removed

    def merge(self, other: "Catalogue") -> None:
        """Adds all models of `other`. A different shape under a name that is taken is added as "name (2)"."""
        connection = self._open()
        connection.catalogue.merge(other._open().catalogue)
        connection.changed()

    def find(self, name: Path) -> Entry | None:
        """What is recorded of a model, if there is one of that name."""
        fields = self._open().catalogue.find(encoded(name))
        return None if fields is None else Entry(fields)

    def list(self) -> builtins.list[Entry]:
        """All models, in order of name."""
        return [Entry(fields) for fields in self._open().catalogue.list()]

    def geometry(self, name: Path) -> Geometry:
        """A model's stored shape, in its file's coordinates."""
        return Geometry(**self._open().catalogue.geometry(encoded(name)), file=os.fsdecode(name))

    def search(
        self,
        query: Shape,
        *,
        top: int = 10,
        except_: Mapping[str, str | Iterable[str]] | None = None,
        report: Report | None = None,
    ) -> Hits:
        """The models that `query` copies, wholly or in part, best first, and then those for which that is inconclusive.

        Args:
            top: The most matches.
            except_: Leaves out the models that have any of these tags, such as the uploader's own. A key may have
                several values.
            report: Gets the evidence.
        """
        check_positive(top=top)
        excepted = [
            (encoded(key), encoded(value))
            for key, values in (except_ or {}).items()
            for value in ([values] if isinstance(values, str) else values)
        ]
        query = read(query)
        fields, findings = self._open_to_judge().catalogue.search(encoded(query.file), query, top, excepted)
        hits = Hits(fields)
        if report is not None:
            report._add(query, self._with_models(hits, findings))
        return hits

    def train(self, progress: Callable[[int, int], object] | None = None) -> None:
        """Prepares the new models for `identify` now, which would otherwise do so at its next call.

        Args:
            progress: Called with the steps that are done and their total. What it raises cancels the training.
        """
        self._open().identifier(progress)

    @overload
    def identify(
        self,
        scan: Shape,
        *,
        scene: Literal[False] = False,
        scale: float | None = None,
        top: int = 10,
        intrinsics: ArrayLike | None = None,
        camera: Path | None = None,
        depth_scale: float | None = None,
        report: Report | None = None,
    ) -> Identification: ...

    @overload
    def identify(
        self,
        scan: Shape,
        *,
        scene: Literal[True],
        scale: float | None = None,
        top: int = 10,
        intrinsics: ArrayLike | None = None,
        camera: Path | None = None,
        depth_scale: float | None = None,
        report: Report | None = None,
    ) -> builtins.list[Identification]: ...

    def identify(
        self,
        scan: Shape,
        *,
        scene: bool = False,
        scale: float | None = None,
        top: int = 10,
        intrinsics: ArrayLike | None = None,
        camera: Path | None = None,
        depth_scale: float | None = None,
        report: Report | None = None,
    ) -> Identification | builtins.list[Identification]:
        """Ranks the models for a depth scan of one object, and gives the pose of the best.

        Args:
            scene: The scan is a whole frame. The answer is then a list with one result an object, largest first.
                With a scale the objects may touch; without, they must stand apart on a plane.
            scale: Model units per scan unit: 1000 for models in millimetres and scans in metres. Give it if you can.
            top: The most models for each object.
            intrinsics, camera, depth_scale: For a depth PNG, as in `read`.
            report: Gets the evidence.
        """
        check_positive(top=top, scale=scale)
        scan = read(scan, intrinsics=intrinsics, camera=camera, depth_scale=depth_scale)
        found = self._open_to_judge().identifier().identify(encoded(scan.file), scan, top, scale, scene)
        objects = []
        for number, (fields, indices, points, findings) in enumerate(found, 1):
            objects.append(identification := Identification(fields))
            if scene:
                identification.indices = indices
            if report is not None:
                best = self._with_models(identification[:_CANDIDATES_IN_REPORT], findings)
                report._add(Geometry(**points, file=scan.file), best, f"Object {number} in {{}}" if scene else "{}")
        if report is not None and not objects:
            report._add(scan, [])
        return objects if scene else objects[0]

    def close(self) -> None:
        """Lets go of the file and the memory. A later call opens it again. A catalogue in memory stays as it is."""
        if self._path is not None:
            self._connection = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._open().catalogue.size()

    def __contains__(self, name: Path) -> bool:
        return self.find(name) is not None

    def __iter__(self) -> Iterator[str]:
        return (entry.model for entry in self.list())

    def __repr__(self) -> str:
        return f"<Catalogue {'in memory' if self._path is None else repr(self._path)}: {len(self)} models>"

    def __getstate__(self) -> dict[str, Any]:
        if self._path is None:
            raise TypeError("a catalogue in memory cannot be pickled; give it a file")
        return {**vars(self), "_connection": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _catalogues.add(self)

    def _with_models(
        self, matches: Sequence[Hit | Candidate], findings: Sequence[_core.Finding]
    ) -> Sequence[tuple[_core.ReportShape, _core.Finding]]:
        return [
            (shown_from_catalogue(self.geometry(match.model), match.tags), finding)
            for match, finding in zip(matches, findings, strict=False)
        ]

    def _open(self) -> _Connection:
        connection = self._connection = self._connection or _Connection(self._path, create=False)
        return connection

    def _open_to_judge(self) -> _Connection:
        connection = self._open()
        if connection.catalogue.empty():
            warnings.warn(f"{self._path or 'the catalogue'}: holds no models to judge against", stacklevel=3)
        return connection


_catalogues: "weakref.WeakSet[Catalogue]" = weakref.WeakSet()


def _close_all() -> None:
    for catalogue in list(_catalogues):
        catalogue.close()


# SQLite forbids carrying a connection across a fork: the child would believe that it held the parent's locks.
os.register_at_fork(before=_close_all)
