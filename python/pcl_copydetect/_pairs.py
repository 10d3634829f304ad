"""One shape against another."""

import json

from numpy.typing import ArrayLike

from . import _core
from ._arguments import Path, check_positive, encoded
from ._report import Report, shown
from ._results import Inspection, Match
from ._shapes import Shape, read


def compare(model: Shape, query: Shape, *, report: Report | None = None) -> Match:
    """Says whether `query` is a copy of `model`, wholly or in part, in any pose and at any size.

    Swapping the two gives the same verdict. The evidence is added to `report`, if there is one.
    """
    model, query = read(model), read(query)
    fields, finding = _core.compare(encoded(model.file), model, encoded(query.file), query)
    if report is not None:
        report._add(query, [(shown(model, "the model"), finding)])
    return Match(fields)


def inspect(
    model: Shape,
    scan: Shape,
    *,
    tolerance: float,
    scale: float = 1,
    intrinsics: ArrayLike | None = None,
    camera: Path | None = None,
    depth_scale: float | None = None,
    report: Report | None = None,
) -> Inspection:
    """Fits a scan rigidly to its model, which must be a mesh, and measures the part's deviations.

    Args:
        scan: One depth frame, a fused cloud or a mesh, in any pose.
        tolerance: The largest deviation that passes, to either side, in the model's units.
        scale: Model units per scan unit: 1000 for a model in millimetres and a scan in metres.
        intrinsics, camera, depth_scale: For a depth PNG, as in `read`.
        report: Gets the evidence.
    """
    check_positive(tolerance=tolerance, scale=scale)
    model, scan = read(model), read(scan, intrinsics=intrinsics, camera=camera, depth_scale=depth_scale)
    measured = _core.Inspection(model, scan, tolerance, scale)
    if report is not None:
        report._add_inspection(model, scan, measured)
    inspection = Inspection(json.loads(measured.json()) | {"model": model.file, "query": scan.file})
    inspection.deviations = measured.deviations()
    return inspection
