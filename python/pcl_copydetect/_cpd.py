"""Coherent Point Drift."""

import time
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Floats, check_positive, finite
from ._core import Error
from ._results import Result
from ._shapes import Shape, read

CpdModel: TypeAlias = Literal["rigid", "affine", "nonrigid"]


class Registration(Result):
    """Where Coherent Point Drift takes the source."""

    _shown = ("model", "stop", "iterations", "scale", "sigma")

    model: CpdModel
    transform: Floats
    """4 x 4, from source to target. For the non-rigid model it is only the start: use `apply`."""
    scale: float
    sigma: float
    """The Gaussians' standard deviation, in the target's units."""
    iterations: int
    seconds: float
    stop: str
    """Why it ended."""

    def __init__(self, fields: dict[str, Any], warp: tuple[Floats, float, Floats]) -> None:
        super().__init__(fields)
        self._warp = warp

    def apply(self, shape: Shape) -> Floats:
        """The moved points of a shape in the source's coordinates, as an N x 3 array."""
        return _core.apply_cpd(read(shape).points, self._fields["transform"], *self._warp)


def cpd(
    source: Shape,
    target: Shape,
    *,
    model: CpdModel = "rigid",
    outliers: float = 0.1,
    scale: float | tuple[float, float] | None = None,
    guess: ArrayLike | None = None,
    iterations: int = 300,
    beta: float = 2,
    lambda_: float = 2,
) -> Registration:
    """Moves the points of `source` onto those of `target` by Coherent Point Drift.

    It finds poses within about 60 degrees of its start; `compare` finds any.

    Args:
        model: "rigid" includes a scale, and copes with clouds that overlap only in part.
        outliers: The share of the target that is expected to be outliers, from 0 to below 1.
        scale: For the rigid model: a fixed scale from source to target, or the least and the greatest.
        guess: A 4 x 4 transform to start from.
        iterations: The most iterations.
        beta: For the non-rigid model: how far a displacement reaches, in the source's radius.
        lambda_: For the non-rigid model: the weight of smoothness.
    """
    if model not in _core.CpdModel.__members__:
        raise Error(f"model must be rigid, affine or nonrigid, not {model!r}")
    least = greatest = 0.0
    if scale is not None:
        least, greatest = finite((scale, scale) if np.ndim(scale) == 0 else scale, (2,), "the scale's bounds")
        check_positive(scale=greatest)
    start = None if guess is None else finite(guess, (4, 4), "guess").ravel().tolist()
    if start is not None and not np.allclose(start[12:], (0, 0, 0, 1)):
        raise Error("the last row of guess must be (0, 0, 0, 1)")
    clouds = read(source).points, read(target).points
    began = time.perf_counter()
    fields, warp = _core.cpd(
        *clouds, _core.CpdModel.__members__[model], outliers, least, greatest, start, iterations, beta, lambda_
    )
    return Registration({"model": model, **fields, "seconds": time.perf_counter() - began}, warp)
