"""Digests that stand for files and values in the cache."""

import functools
import hashlib
import inspect
import pickle
from collections.abc import Callable, Mapping, Sequence, Set
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from avsr_lib.library_source import is_known_code, runs_as_written


class _UnknownCode(Exception):
    pass


def file_stamp(path: Path) -> str:
    """Return a digest of a file's content, to stand for the file in a cache key."""
    status = path.stat()
    return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@functools.lru_cache(maxsize=200_000)
def _digest(path: Path, *_status: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def key_of(value: Any) -> str | None:
    """Return a digest of a value, or None if the library's source does not say what its code does.

    A reader's own class or function has no key: it may call any helper, or read any global or
    file, so nothing can show that it is unchanged. Nor has library code that the reader has edited
    or patched since this process began. An object with a ``cache_key`` attribute is known by
    that, in place of its other attributes.

    Parameters
    ----------
    value
        Arrays, containers, estimators, and the library's own objects and functions.
    """
    digest, modules = hashlib.sha256(), set[str]()
    try:
        _feed(value, digest.update, modules)
    except (_UnknownCode, RecursionError):
        return None
    return digest.hexdigest() if runs_as_written(modules) else None


def _feed(value: Any, add: Callable[[Any], None], modules: set[str]) -> None:
    """Pass all that a value holds to ``add``, and collect the modules that define its code."""
    if type(value) in (type(None), bool, int, float, complex, str, bytes, range):
        add(f"{value!r},".encode())
        return
    is_code = inspect.isclass(value) or inspect.isfunction(value) or isinstance(value, np.ufunc)
    code = value if is_code else type(value)
    name = getattr(code, "__qualname__", code.__name__)
    if not is_known_code(code) or "<" in name:  # a closure's name does not say what it holds
        raise _UnknownCode
    modules.add(module := getattr(code, "__module__", "numpy"))
    add(f"{module}.{name}(".encode())
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        add(f"{value.dtype.str}{value.shape}".encode() + value.tobytes())
    elif not is_code:
        for part in _parts(value):
            _feed(part, add, modules)
    add(b")")


def _parts(value: Any) -> Any:
    if hasattr(value, "cache_key"):
        return [value.cache_key]
    if isinstance(value, PurePath):
        return [str(value)]
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, Set):
        return sorted(value, key=repr)
    if isinstance(value, Sequence | np.ndarray):
        return value
    try:
        recipe = value.__reduce_ex__(4)  # how pickle would make it again, from all its state
    except (TypeError, pickle.PicklingError):
        raise _UnknownCode from None
    if isinstance(recipe, str):  # only a name
        raise _UnknownCode
    return recipe
