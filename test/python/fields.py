"""Results against the commands' JSON."""

import typing

import numpy as np
import pcl_copydetect as cd


def assert_carries(result, line, but=()):
    """Every field is an attribute of that value, and is declared; and all that is declared is there."""
    declared = typing.get_type_hints(type(result))
    assert all(hasattr(result, name) for name in declared)
    for name, expected in line.items():
        if name in but:
            continue
        assert name in declared or name == "pass", f"{type(result).__name__} does not declare {name}"
        value = getattr(result, name)
        if isinstance(value, np.ndarray):
            assert value.ravel().tolist() == np.ravel(expected).tolist(), name
        elif isinstance(value, list) and value and isinstance(value[0], cd.Result):
            for item, fields in zip(value, expected, strict=True):
                assert_carries(item, fields)
        else:
            assert value == expected, name
