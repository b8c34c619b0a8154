"""The cache's files: checked when they are read, and removed when they are old or too many."""

import hashlib
import math
import multiprocessing
import os
import re
import time
import warnings
from contextlib import suppress
from pathlib import Path

from avsr_lib.errors import AvsrError
from avsr_lib.library_source import source_fingerprint
from avsr_lib.paths import atomic_path, cache_folder

DEFAULT_GIGABYTES = 5.0  #: The most that the cache holds, unless ``AVSR_CACHE_GB`` says otherwise.
KEEP_DAYS = 30  #: An entry that has not been used for this long is removed.

_DAY = 86_400
_CHECKSUM = 32  # bytes
_BLOCK = 4096  # bytes; the tally grows by one byte for each block that any process writes
_HEADROOM = 0.1  # of the limit: what trimming frees, and so what may be written before the next
# The folder may hold a user's files too, so only names of these forms are ever removed.
_OWN_NAME = re.compile(r"[0-9a-f]{32,64}\.pickle|\.[0-9a-f]{32}\.partial")
_IN_MEMORY = 500_000_000  # bytes

# Training reads each clip many times, so what cannot be written is held for this process.
_unwritten: dict[Path, bytes] = {}
_said: set[str] = set()


class CacheWarning(UserWarning):
    """Work cannot be kept for next time. Its results are not affected."""


def size_limit() -> int:
    """Return the most bytes that the cache may hold."""
    text = os.environ.get("AVSR_CACHE_GB") or DEFAULT_GIGABYTES
    with suppress(ValueError, OverflowError):
        if (limit := round(float(text) * 1e9)) >= 0:
            return limit
    raise AvsrError(f"AVSR_CACHE_GB is {text!r}; give a number of gigabytes, such as 20")


def entry_path(kind: str, key: str) -> Path:
    """Return where the entry for a key is kept, for this version of the library."""
    # The version is added here, by the process that does the work. A worker may have been
    # started after an edit, and so run other code than the parent that made the key.
    name = hashlib.sha256(f"{key} {source_fingerprint()}".encode()).hexdigest()
    return cache_folder() / kind / name[:2] / f"{name}.pickle"


def read_entry(path: Path) -> bytes | memoryview | None:
    """Return an entry's content, or None if it is missing, unreadable or damaged."""
    try:
        whole = memoryview(path.read_bytes())
    except OSError:
        return _unwritten.get(path)
    if whole[:_CHECKSUM] != _checksum(path, whole[_CHECKSUM:]):
        return _unwritten.get(path)
    with suppress(OSError):
        os.utime(path)
    return whole[_CHECKSUM:]


def write_entry(path: Path, content: bytes) -> None:
    """Keep an entry if that can be done, and stay within the limits."""
    limit = size_limit()
    try:
        with atomic_path(path) as partial:
            partial.write_bytes(_checksum(path, content) + content)
        _account_for(len(content), limit)
    except OSError as error:
        # Windows will not replace a file that another worker is reading. That one is as good.
        if read_entry(path) is None:
            _say_unwritable(error)
            if len(content) + sum(map(len, _unwritten.values())) <= _IN_MEMORY:
                _unwritten[path] = content


def check_writable() -> None:
    """Warn if the cache can take no more. Workers say nothing, so their parent calls this."""
    try:
        with atomic_path(probe := entry_path("probe", "0" * 64)) as partial:
            partial.write_bytes(bytes(1_000_000))
        probe.unlink(missing_ok=True)
    except OSError as error:
        _say_unwritable(error)


def cache_size() -> int:
    """Return the bytes that the cache's entries take up."""
    return sum(size for _, size, _ in _entries())


def clear_cache() -> int:
    """Remove every entry, with the sounds and mouths that they hold, and return the bytes freed."""
    _unwritten.clear()
    entries = _entries()
    for _, _, path in entries:
        path.unlink(missing_ok=True)
    return sum(size for _, size, _ in entries)


def _checksum(path: Path, content: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(content)
    return digest.digest()


def warn_once(message: str) -> None:
    """Give a `CacheWarning`, unless it has been given or this process is a worker."""
    if message not in _said and multiprocessing.current_process().name == "MainProcess":
        _said.add(message)
        warnings.warn(message, CacheWarning, 2)


def _say_unwritable(error: OSError) -> None:
    warn_once(
        f"the cache in {cache_folder()} cannot be written ({error.strerror}), so this work will "
        "not be kept; AVSR_CACHE can name another folder"
    )


def _account_for(size: int, limit: int) -> None:
    tally, trimmed = cache_folder() / ".written", cache_folder() / ".trimmed"
    with tally.open("ab") as file:
        file.write(bytes(math.ceil((size + _CHECKSUM) / _BLOCK)))
        written = file.tell() * _BLOCK
    is_recent = trimmed.exists() and time.time() - trimmed.stat().st_mtime < _DAY
    if written > _HEADROOM * limit or not is_recent:
        tally.write_bytes(b"")
        trimmed.touch()
        _trim((1 - _HEADROOM) * limit)


def _trim(room: float) -> None:
    oldest = time.time() - KEEP_DAYS * _DAY
    for used, size, path in sorted(_entries(), reverse=True):
        room -= size
        is_being_written = path.suffix == ".partial" and time.time() - used < _DAY
        if (room < 0 or used < oldest) and not is_being_written:
            with suppress(OSError):
                path.unlink()


def _entries() -> list[tuple[float, int, Path]]:
    """Return the time of last use, the size and the path of each entry."""
    found = []
    for path in cache_folder().glob("*/[0-9a-f][0-9a-f]/*"):
        if _OWN_NAME.fullmatch(path.name):
            with suppress(OSError):  # another process may have removed it
                found.append(((status := path.stat()).st_mtime, status.st_size, path))
    return found
