"""The evidence page."""

import html
import os
from collections.abc import Mapping, Sequence

from . import _core
from ._arguments import Path, encoded, encoded_tags
from ._core import Error
from ._shapes import Geometry


class Report:
    """Collects findings for one HTML page that needs nothing else, and holds their shapes meanwhile.

    Give it as `report` to any calls of `compare`, `search` and `identify`, or to one of `inspect`. A notebook shows it.

    Args:
        title: The page's heading. An inspection has its own.
        note: A case note, shown at the top.
        embed_meshes: Adds the shapes themselves, to be turned in 3D. Whoever gets the page then has a usable copy of
            them. Without, it holds only pictures.
    """

    def __init__(self, title: str = "Comparison of 3D models", *, note: str = "", embed_meshes: bool = False) -> None:
        self.title, self.note, self.embed_meshes = title, note, embed_meshes
        self._items: list[tuple[bytes, _core.ReportShape | None, _core.ReportShape, _core.Finding | None]] = []
        self._inspections: list[tuple[_core.ReportShape, _core.ReportShape, _core.Inspection]] = []

    def write(self, file: Path) -> None:
        """Saves the page. A file that is there is replaced only once the new one is complete."""
        # A slip would otherwise put the page in place of a model.
        if not os.fsdecode(file).lower().endswith((".html", ".htm")):
            raise Error(f"{os.fsdecode(file)}: a report needs a name that ends in .html")
        _core.replace_file(encoded(file), self._page())

    def html(self) -> str:
        """The page."""
        return self._page().decode(errors="replace")

    def __repr__(self) -> str:
        return f"<Report {self.title!r}: {len(self._items) + len(self._inspections)} findings>"

    def _repr_html_(self) -> str:
        frame = '<iframe sandbox="allow-scripts" style="width: 100%; height: 80vh; border: 0" srcdoc="{}"></iframe>'
        return frame.format(html.escape(self.html()))

    def _page(self) -> bytes:
        options = encoded(self.note), self.embed_meshes
        if self._inspections:
            if self._items or len(self._inspections) > 1:
                raise Error("an inspection needs a report of its own")
            return _core.inspection_page(*self._inspections[0], *options)
        if not self._items:
            raise Error("the report holds no findings; give it to a call as `report` first")
        return _core.report_page(encoded(self.title), self._items, *options)

    def _add(
        self, query: Geometry, findings: Sequence[tuple[_core.ReportShape, _core.Finding]], heading: str = "{}"
    ) -> None:
        """A query with each of its models, or alone if it has none."""
        name = query.file or f"query {len(self._items) + 1}"
        title, shape = encoded(heading.format(name)), shown(query, name)
        self._items += [(title, model, shape, finding) for model, finding in findings] or [(title, None, shape, None)]

    def _add_inspection(self, model: Geometry, scan: Geometry, inspection: _core.Inspection) -> None:
        self._inspections.append((shown(model, "the model"), shown(scan, "the scan"), inspection))


def shown(shape: Geometry, if_unnamed: str) -> _core.ReportShape:
    return _core.ReportShape(encoded(shape.file or if_unnamed), shape, {}, False)


def shown_from_catalogue(model: Geometry, tags: Mapping[str, str]) -> _core.ReportShape:
    # An id is shown whole, but an absolute path would give away the server's folders.
    return _core.ReportShape(encoded(model.file), model, encoded_tags(tags), not os.path.isabs(model.file))
