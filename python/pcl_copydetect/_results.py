"""The library's JSON as objects. The classes only declare its fields; one that the JSON leaves out has a default."""

import copy
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arguments import Floats

Level: TypeAlias = Literal["bytes", "geometry", "variant", "related"]

_ARRAY_SHAPES = {
    "transform": (4, 4),
    "pose": (4, 4),
    "alternatives": (-1, 4, 4),
    "centre": (3,),
    "normal": (3,),
    "stretch": (3,),
}


class Result:
    """An answer, with the fields of the command's JSON as attributes. It can be pickled."""

    _lists: ClassVar[dict[str, type["Result"]]] = {}
    _shown: ClassVar[tuple[str, ...]] = ()

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        for name, value in fields.items():
            if name in self._lists:
                value = [self._lists[name](item) for item in value]
            elif name in _ARRAY_SHAPES:
                value = np.array(value, np.float64).reshape(_ARRAY_SHAPES[name])
            setattr(self, name, value)

    def to_dict(self) -> dict[str, Any]:
        """The fields as in the JSON, in plain lists and dicts, for `json.dumps` or a data frame."""
        return copy.deepcopy(self._fields)

    def __repr__(self) -> str:
        shown = (f"{name}={_brief(value)}" for name in self._shown if (value := getattr(self, name)) is not None)
        return f"{type(self).__name__}({', '.join(shown)})"


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"({', '.join(map(_brief, value.tolist()))})"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)


class Region(Result):
    """A piece of surface that both shapes have, and that one transform lays on itself."""

    _shown = ("query_coverage", "model_coverage", "query_part", "model_part")

    transform: Floats
    """4 x 4, from the query's coordinates to the model's."""
    query_coverage: float
    model_coverage: float
    query_part: str | None = None
    """The object that it lies in, if the file names it."""
    model_part: str | None = None


class Match(Result):
    """A verdict on a query against a model, with its evidence."""

    _lists = {"regions": Region}
    _shown = ("model", "query", "score", "summary")

    model: str
    """Its path or name; empty for an array. So is `query`."""
    query: str
    verdict: Literal["copy", "partial", "inconclusive", "different"]
    summary: str
    """The match in one sentence."""
    score: float
    """From 0 to 1; above a half for `copy` and `partial`."""
    relation: Literal["same", "contains", "piece", "overlap"] | None = None
    """Only if it is flagged."""
    chance: float
    """How often two unrelated models agree this well."""
    regions: list[Region]
    """Largest first; empty unless it is flagged."""
    query_coverage: float
    """The share of the query's surface that lies within `tolerance` of the model."""
    model_coverage: float
    residual: float
    """The median distance on the shared surface, in the smaller shape's radius. So is `tolerance`."""
    tolerance: float
    transform: Floats
    """4 x 4, from the query's coordinates to the model's, for the largest region."""
    scale: float
    """The query's size over the model's."""
    stretch: Floats
    """Factors along three axes, whose product is 1."""
    mirrored: bool
    deformed: bool
    """It fits only after bending, posing or sculpting."""
    changes: list[str]
    """What was done to the model, in words."""

    @property
    def flagged(self) -> bool:
        """The verdict is `copy` or `partial`."""
        return self.verdict in ("copy", "partial")


class Hit(Match):
    """A match against one of a catalogue's models."""

    tags: dict[str, str]


class Hits(Result, list[Hit]):
    """The list of a query's `matches`, best first."""

    _lists = {"matches": Hit}
    _shown = ("query", "matches")

    query: str
    matches: list[Hit]

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.extend(self.matches)


class Entry(Result):
    """A model in a catalogue."""

    _shown = ("model", "points", "triangles", "tags", "stock")

    model: str
    points: int
    triangles: int
    sha256: str
    """Of its file; empty if it came from none."""
    file: str
    """The path that the command `index` read it from, if any."""
    tags: dict[str, str]
    stock: bool


class Difference(Result):
    """A place where a scan and a model differ by more than the noise, in the model's coordinates and units."""

    _shown = ("kind", "centre", "area")

    kind: Literal["extra", "missing"]
    centre: Floats
    area: float


class Candidate(Result):
    """A model that a scan may show. The fields from `pose` on are None unless it was fitted, as the first always is."""

    _lists = {"differences": Difference}
    _shown = ("model", "score", "verified", "fit")

    model: str
    score: float
    """From 0 to 1, falling with the rank."""
    verified: bool
    """The scan is of this very model, and not only of one like it."""
    tags: dict[str, str]
    indistinguishable: Sequence[str] = ()
    """Other models that this view cannot tell from it."""
    pose: Floats | None = None
    """Rigid 4 x 4, into the scan's coordinates, from the model's once they are divided by the scale."""
    alternatives: Floats | None = None
    """K x 4 x 4: the other poses that fit as well."""
    transform: Floats | None = None
    """4 x 4, from the scan's coordinates to the model's, with the scale."""
    fit: float | None = None
    explained: float | None = None
    """The share of the scan that lies on the model."""
    missing: float | None = None
    """The share of the model's near side that is not in the scan."""
    residual: float | None = None
    chance: float | None = None
    """How often a look-alike agrees this well."""
    differences: list[Difference] | None = None


class Identification(Result, list[Candidate]):
    """The list of one scanned object's `matches`, best first."""

    _lists = {"matches": Candidate}
    _shown = ("query", "points", "centre", "summary")

    query: str
    matches: list[Candidate]
    summary: str
    points: int
    centre: Floats
    indices: NDArray[np.int32] | None = None
    """For an object in a whole frame, its rows in the frame's points."""

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.extend(self.matches)


class Defect(Result):
    """A connected patch that is out of tolerance, in the model's coordinates and units."""

    _shown = ("deviation", "area", "centre")

    centre: Floats
    normal: Floats
    area: float
    deviation: float
    """The largest in it; positive for excess material."""


class Inspection(Result):
    """A scanned part against its model. Lengths are in the model's units, and positive for excess material."""

    _lists = {"defects": Defect}
    _shown = ("model", "query", "summary")

    model: str
    query: str
    summary: str
    fits: bool
    """The scan is of this model, at this scale."""
    tolerance: float
    scale: float
    transform: Floats
    """4 x 4, from the scan's coordinates to the model's."""
    mean: float
    rms: float
    p95: float
    max: float
    defects: list[Defect]
    """Largest deviation first."""
    seen: float
    """The share of the model's surface that the scan shows. Nothing is known of the rest."""
    noise: float
    resolution: float
    """The least deviation that can be a defect."""
    points: int
    strays: int
    size: float | None = None
    """The part's size over the model's, if it fits clearly better when it is resized."""
    deviations: NDArray[np.float32]
    """One for each of the scan's points; NaN where nothing was measured."""

    @property
    def passed(self) -> bool:
        """The field `pass`, which is a keyword: the scan fits, and there is no defect."""
        return bool(self._fields["pass"])


class Member(Result):
    """One file or shape of a group of duplicates."""

    _shown = ("file", "keep")

    file: str
    """Its path or name."""
    size: int
    """In bytes; 0 for a shape in memory."""
    modified: str | None = None
    """When its file last changed, in ISO 8601."""
    sha256: str
    against: bool
    """It is of the set `against`."""
    geometry_set: int
    """Members with the same number are `geometry` or `bytes` to each other."""
    keep: bool
    """False if another member can stand in for it without loss."""
    replaced_by: str | None = None
    """That member."""
    reason: str
    """Why it is kept or not."""


class Duplicate(Match):
    """A member's match against its group's first."""

    level: Level


class Group(Result):
    """Files or shapes that are duplicates of the first."""

    _lists = {"members": Member, "matches": Duplicate}
    _shown = ("level", "files")

    files: list[str]
    """The first is the one most like the others, and not necessarily the original."""
    level: Level
    """The loosest level of its matches."""
    saving: int
    """The bytes of the members that need not be kept."""
    members: list[Member]
    matches: list[Duplicate]
    """Of each further member against the first."""
