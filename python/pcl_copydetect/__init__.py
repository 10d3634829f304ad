"""Copy detection and scan-to-CAD retrieval for 3D models and point clouds.

>>> import pcl_copydetect as cd
>>> match = cd.compare("original.stl", "upload.obj")
>>> match.verdict, match.transform.shape
('copy', (4, 4))

A shape is a path, an N x 3 array, a (vertices, faces) pair, a `Geometry`, or a trimesh or Open3D object. Results have
the fields of the command's JSON as attributes. Input that cannot be used raises `Error`. All calls release the GIL.
"""

from . import _core
from ._catalogue import Catalogue
from ._core import Error
from ._cpd import Registration, cpd
from ._dedup import dedup
from ._pairs import compare, inspect
from ._report import Report
from ._results import (
    Candidate,
    Defect,
    Difference,
    Duplicate,
    Entry,
    Group,
    Hit,
    Hits,
    Identification,
    Inspection,
    Match,
    Member,
    Region,
    Result,
)
from ._shapes import Geometry, Shape, find_files, read
from ._threads import thread_limit

__all__ = [
    "Candidate",
    "Catalogue",
    "Defect",
    "Difference",
    "Duplicate",
    "Entry",
    "Error",
    "Geometry",
    "Group",
    "Hit",
    "Hits",
    "Identification",
    "Inspection",
    "Match",
    "Member",
    "Region",
    "Registration",
    "Report",
    "Result",
    "Shape",
    "compare",
    "cpd",
    "dedup",
    "find_files",
    "inspect",
    "read",
    "thread_limit",
]
__version__: str = _core.version
