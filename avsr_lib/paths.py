"""Where corpora, the cache and the project's own data live, and how files are written."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from avsr_lib.errors import AvsrError

__all__ = ["corpora_folder", "project_data"]


def corpora_folder() -> Path:
    """Return the folder that holds corpora: ``AVSR_DATA``, or the platform's data folder."""
    return Path(os.environ.get("AVSR_DATA") or platformdirs.user_data_dir("avsr")).expanduser()


def cache_folder() -> Path:
    """Return the cache's folder: ``AVSR_CACHE``, or the platform's cache folder."""
    return Path(os.environ.get("AVSR_CACHE") or platformdirs.user_cache_dir("avsr")).expanduser()


def project_data() -> Path:
    """Return the project's ``data`` folder: the built-in corpus, splits and stored results."""
    package = Path(__file__).parent
    # A wheel carries the folder inside the package; a checkout has it alongside.
    return package / "_data" if (package / "_data").is_dir() else package.parent / "data"


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces ``target`` only if the block succeeds.

    Parameters
    ----------
    target
        The file to write. Its folder is created if need be.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new hidden folder inside ``parent``, and remove it afterwards.

    On Windows, `tempfile` takes a refusal for a clash of names, and tries two billion others.
    """
    folder = parent / f".partial-{uuid.uuid4().hex}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_text(target: Path, text: str) -> None:
    """Write a UTF-8 file, whole or not at all. A failure names the file, not its temporary."""
    try:
        with atomic_path(target) as partial:
            partial.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise AvsrError(f"{target}: cannot be written ({error.strerror})") from error
