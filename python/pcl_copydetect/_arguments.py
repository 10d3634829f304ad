"""Checks Python's values, and puts them in the form that the extension takes."""

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import Error

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Floats: TypeAlias = NDArray[np.float64]

PATH_TYPES = (str, bytes, os.PathLike)


def encoded(text: Path) -> bytes:
    """The bytes that a command would be given for it."""
    if not isinstance(text, PATH_TYPES):
        raise TypeError(f"names, paths and tags must be text, and {text!r} is not; use str()")
    raw = os.fsencode(text)
    if b"\0" in raw:
        raise Error(f"{text!r}: holds a null character")
    return raw


def encoded_tags(tags: Mapping[str, str]) -> dict[bytes, bytes]:
    return {encoded(key): encoded(value) for key, value in tags.items()}


def numbers(values: ArrayLike, what: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as cause:
        raise Error(f"{what} must be an array with rows of one length") from cause
    if array.dtype.kind not in "fiu":
        raise Error(f"{what} must be real numbers, not {array.dtype}")
    return array


def rows_of_three(values: ArrayLike, what: str) -> NDArray[Any]:
    array = numbers(values, what)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.ndim != 2 or array.shape[1] != 3:
        raise Error(f"{what} must be an N x 3 array, not one of shape {array.shape}")
    return array


def doubles(array: NDArray[Any]) -> Floats:
    return np.require(array, np.float64, ("C", "A"))


def finite(values: ArrayLike, shape: tuple[int, ...], what: str) -> Floats:
    array = numbers(values, what)
    if array.shape != shape or not np.isfinite(array).all():
        raise Error(f"{what} must be {' x '.join(map(str, shape))} finite numbers")
    return doubles(array)


def check_positive(**values: float | None) -> None:
    for name, value in values.items():
        if value is not None and not 0 < value < np.inf:
            raise Error(f"{name} must be positive, not {value}")
