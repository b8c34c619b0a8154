"""The model file: a zip archive of JSON and plain arrays, with a format version.

``model.json`` holds the format's name and version, and the model as `Encoder` writes it. Each
array is ``arrays/NAME.npy``. scikit-learn's own objects, if any, are in ``machines.skops``.
"""

import functools
import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.errors import AvsrError
from avsr_lib.paths import atomic_path, scratch_folder
from avsr_lib.recognition.migrations import migrated
from avsr_lib.recognition.plain_data import Decoder, Encoder
from avsr_lib.recognition.sklearn_parts import dump_machines, load_machines

FORMAT = "avsr-model"
VERSION = 3  #: The format that is written, and the newest that is read.

Model = TypeVar("Model")

_DESCRIPTION = "model.json"
_MACHINES = "machines.skops"
# The description is the first member and is not compressed, so a file declares itself in its
# first bytes, even when its end has been lost.
_SIGNATURE = json.dumps({"format": FORMAT})[:-1].encode()
# Trained arrays hardly compress, so a file that unpacks to far more than its size is no model.
_MOST_INFLATION = 40
_SMALL = 20_000_000  # bytes
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
    AttributeError,
    ImportError,
    MemoryError,
)


def check_writable(path: Path) -> None:
    """Raise `AvsrError` unless a model can be written here without destroying something else."""
    try:
        if path.is_dir():
            raise AvsrError(f"{path}: is a folder; name a file, such as {path / 'model.avsr'}")
        if path.exists() and not (path.is_file() and _is_model(path)):
            raise AvsrError(f"{path}: exists, and is not a model; choose another name")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        with scratch_folder(folder):
            pass
    except OSError as error:
        raise AvsrError(f"{path}: cannot be written ({error.strerror})") from error


def write_model(path: Path, parts: Mapping[str, Any]) -> None:
    """Write a model's parts, by name, to a file that appears whole or not at all."""
    check_writable(path)
    encode = Encoder()
    model = {name: encode(part) for name, part in parts.items()}
    description = json.dumps({"format": FORMAT, "version": VERSION, "model": model})
    machines = dump_machines(encode.machines) if encode.machines else None
    try:
        with atomic_path(path.resolve()) as partial, zipfile.ZipFile(partial, "w") as archive:
            # A bare `ZipInfo` carries no date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(_DESCRIPTION), description)
            for name, array in encode.arrays.items():
                np.save(content := io.BytesIO(), array, allow_pickle=False)
                _add(archive, f"arrays/{name}.npy", content.getvalue())
            if machines:
                _add(archive, _MACHINES, machines)
    except OSError as error:
        raise AvsrError(f"{path}: cannot be written ({error.strerror})") from error


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    # A member that shrinks too well would look like damage when it is read.
    shrinks = len(content) < _MOST_INFLATION / 2 * len(zlib.compress(content))
    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED * shrinks)


def read_model(path: Path, build: Callable[..., Model], own: Iterable[Any] = ()) -> Model:
    """Read a model's parts, and pass them by name to ``build``.

    Parameters
    ----------
    path
        The file.
    build
        Makes the model from its parts.
    own
        The user's own classes and functions that it holds.

    Raises
    ------
    AvsrError
        If the file is missing, damaged, of another kind, or from a newer format.
    """
    try:
        is_model = _is_model(path)
    except OSError as error:
        raise AvsrError(f"{path}: cannot be read ({error.strerror})") from error
    if not is_model:
        raise AvsrError(f"{path}: is not a model; avsr train makes one")
    try:
        with zipfile.ZipFile(path) as archive:
            handed = tuple(own) if isinstance(own, Iterable) else (own,)
            return build(**_parts(archive, path.stat().st_size, handed))
    except AvsrError as error:
        raise AvsrError(f"{path}: {error}") from error
    except _DAMAGE as error:
        raise AvsrError(
            f"{path}: the model is damaged; copy it again, or train it again"
        ) from error


def _is_model(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(200)
    return opening.startswith(b"PK") and _SIGNATURE in opening


def _parts(archive: zipfile.ZipFile, size: int, own: tuple[Any, ...]) -> dict[str, Any]:
    _check_inflation(archive, size)
    description = json.loads(_member(archive, _DESCRIPTION))
    if description["version"] > VERSION:
        raise AvsrError(
            f"is in model format {description['version']}, but this version of avsr reads up to "
            f"format {VERSION}; upgrade it"
        )

    machines = []
    if _MACHINES in archive.namelist():
        content = _member(archive, _MACHINES)
        _check_inflation(zipfile.ZipFile(io.BytesIO(content)), size)
        machines = load_machines(content)
    decode = Decoder(functools.cache(functools.partial(_array, archive)), machines, own)
    model = migrated(description["model"], description["version"], decode)
    return {name: decode(part) for name, part in model.items()}


def _check_inflation(archive: zipfile.ZipFile, size: int) -> None:
    if sum(member.file_size for member in archive.infolist()) > _SMALL + _MOST_INFLATION * size:
        raise ValueError("no model shrinks this much")


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    # Asking for no more than the size that was checked keeps a false one from being inflated.
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size + 1)


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    content = io.BytesIO(_member(archive, f"arrays/{name}.npy"))
    np.lib.format.read_magic(content)
    shape, _, dtype = np.lib.format.read_array_header_1_0(content)
    if math.prod(shape) * dtype.itemsize != len(content.getbuffer()) - content.tell():
        raise ValueError("the header does not describe what follows it")
    content.seek(0)
    return np.lib.format.read_array(content, allow_pickle=False)
