"""Compiling with numba, whose machine code is kept wherever it can be."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from avsr_lib.cache.entries import warn_once

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Return `numba.njit` with its cache, or without if there is no folder to keep it in."""

    def decorate(function: Function) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:
            warn_once(
                "compiled code cannot be kept, so each run starts slowly; "
                "NUMBA_CACHE_DIR can name a folder for it"
            )
            return numba.njit(**options)(function)

    return decorate
