"""Work spread over cores through joblib, with a progress bar on a terminal."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

import joblib
from joblib.parallel import LokyBackend, get_active_backend
from rich.console import Console
from rich.progress import track

from avsr_lib.cache.entries import check_writable

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    description: str,
    jobs: int | None = None,
) -> Iterator[Result]:
    """Apply a function to each item, and yield the results in the items' order.

    Parameters
    ----------
    function
        What to do with one item.
    items
        The work.
    description
        The label of the progress bar, which appears only if standard error is a terminal.
    jobs
        The number of processes: 1 for this one alone, or -1 for all cores. By default
        `joblib.parallel_config` decides, which is how the command line sends the same work to
        all cores or to a cluster.
    """
    local = isinstance(get_active_backend()[0], LokyBackend)
    # A cluster ignores the number of jobs, so staying in this process must be asked for by name.
    backend = "sequential" if jobs == 1 and not local else None
    watch = {"initializer": _end_with, "initargs": (os.getpid(),)} if local else {}
    # One item is not worth starting a process for, but a cluster may have the memory for it.
    jobs = 1 if local and len(items) < 2 else jobs
    run = joblib.Parallel(n_jobs=jobs, backend=backend, return_as="generator", **watch)
    # A large argument would be stored on one Dask worker, and lost with it. A call is sent again.
    results = run(joblib.delayed(partial(function, item))() for item in items)
    console = Console(stderr=True, force_jupyter=False)
    if console.file.isatty():
        results = track(results, description, len(items), console=console, transient=True)
    yield from results
    if joblib.effective_n_jobs(jobs) > 1:
        check_writable()


def _end_with(parent: int) -> None:
    """Make this worker end when its parent does. One that is killed cannot tell it to."""

    def watch() -> None:
        if sys.platform == "win32":
            import _winapi

            with suppress(OSError):  # it has gone already
                handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
                _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        else:
            while os.getppid() == parent:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
