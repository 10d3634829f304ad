"""Copy detection and scan-to-CAD retrieval for 3D models and point clouds.

>>> import pcl_copydetect as cd
>>> match = cd.compare("original.stl", "upload.obj")
>>> match.verdict, match.transform.shape
('copy', (4, 4))

A shape is a path, an N x 3 array, a (vertices, faces) pair, a `Geometry`, or a trimesh or Open3D object. Results have
the fields of the command's JSON as attributes. Input that cannot be used raises `Error`. All calls release the GIL.
"""

import os as _os

from . import _core
from ._catalogue import Catalogue
from ._core import Error
from ._cpd import Registration, cpd
from ._pairs import compare, inspect
from ._results import (
    Candidate,
    Defect,
    Difference,
    Entry,
    Hit,
    Hits,
    Identification,
    Inspection,
    Match,
    Region,
    Result,
)
from ._shapes import Geometry, Shape, read

__all__ = [
    "Candidate",
    "Catalogue",
    "Defect",
    "Difference",
    "Entry",
    "Error",
    "Geometry",
    "Hit",
    "Hits",
    "Identification",
    "Inspection",
    "Match",
    "Region",
    "Registration",
    "Result",
    "Shape",
    "compare",
    "cpd",
    "inspect",
    "read",
]
__version__: str = _core.version

# A forked child would wait forever for OpenMP threads that it does not have. Both sides start new ones as needed.
_os.register_at_fork(before=_core.end_threads)
