"""The library's own threads."""

import contextlib
import os
from collections.abc import Iterator

from . import _core
from ._arguments import check_positive


@contextlib.contextmanager
def thread_limit(threads: int) -> Iterator[None]:
    """Within the `with` block, this thread's calls use at most that many threads. No result depends on it."""
    check_positive(threads=threads)
    limit = _core.ThreadLimit(threads)
    try:
        yield
    finally:
        del limit


# A forked child would wait forever for OpenMP threads that it does not have. Both sides start new ones as needed.
os.register_at_fork(before=_core.end_threads)
