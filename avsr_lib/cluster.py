"""Sending the library's parallel work to a Dask cluster, which is an optional extra."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib

from avsr_lib.errors import AvsrError
from avsr_lib.library_source import source_fingerprint
from avsr_lib.paths import cache_folder, scratch_folder

_PATIENCE = 10  # seconds to wait for the scheduler, and again for its first worker


@contextmanager
def dask_cluster(address: str, files: Sequence[Path] = ()) -> Iterator[None]:
    """Run every `parallel_map` inside the block on a Dask cluster.

    Parameters
    ----------
    address
        The scheduler's address, such as ``"tcp://head-node:8786"``.
    files
        Files that each worker must find under the same path, such as one of the corpus.

    Raises
    ------
    AvsrError
        If Dask is not installed, the scheduler does not answer or is lost, or a worker has
        another version of the library, another cache, or no sight of a file.
    """
    try:
        import distributed
    except ImportError:
        raise AvsrError(
            'a cluster needs Dask, which is not installed: pip install "dask[distributed]"'
        ) from None
    try:
        client = distributed.Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise AvsrError(f"{address}: no Dask scheduler answers there") from error
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        _check_workers(client, address, files)
        try:
            yield
        except distributed.KilledWorker as error:
            raise AvsrError(
                f"{address}: one task ended several workers in turn; they may need more memory"
            ) from error
        except CancelledError as error:
            raise AvsrError(
                f"{address}: the scheduler was lost; run this again, and it will resume"
            ) from error


def _check_workers(client: Any, address: str, files: Sequence[Path]) -> None:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError as error:
        raise AvsrError(f"{address}: this cluster has no workers") from error
    cache_folder().mkdir(parents=True, exist_ok=True)
    with scratch_folder(cache_folder()) as marker:
        expected = source_fingerprint(), marker.name, list(files)
        try:
            faults = client.run(_fault, *expected)
        except ImportError as error:
            raise AvsrError(f"{address}: a worker lacks this installation: {error}") from error
    for worker, fault in faults.items():
        if fault:
            raise AvsrError(f"{address}: the worker at {worker} {fault}")


def _fault(source: str, marker: str, files: Sequence[Path]) -> str | None:
    if source_fingerprint() != source:
        return "has another version of the library or of Python; install the same, and restart it"
    if not (cache_folder() / marker).is_dir():
        return f"has a cache of its own, {cache_folder()}; set AVSR_CACHE to one shared folder"
    return next((f"cannot see {file}" for file in files if not file.is_file()), None)
