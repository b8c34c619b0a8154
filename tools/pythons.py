"""Finding a Python for which every dependency has a wheel. This module runs on Python 3.8+."""

from __future__ import annotations

import json
import os
import platform
import shutil
import struct
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

OLDEST = (3, 11)
#: The newest for which the tests' peers, hmmlearn and PocketSphinx, have wheels.
NEWEST_WITH_PEERS = (3, 13)
#: The newest for which every version in requirements.txt has a wheel.
NEWEST_PINNED = (3, 14)


def describe(command: Sequence[str]) -> dict[str, Any] | None:
    """Ask a Python about itself. None if it cannot be run, or is too old to answer."""
    try:
        done = subprocess.run([*command, "-I", __file__], capture_output=True, timeout=60)
        return json.loads(done.stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None


def fault(about: dict[str, Any]) -> str | None:
    """Say why the dependencies cannot be installed in a Python, or return None if they can."""
    macos = int(about["macos"].partition(".")[0] or 0)
    version = dotted(about["version"])
    faults = {
        f"is version {version}": tuple(about["version"]) < OLDEST,
        "is not the standard 64-bit build of CPython": not about["standard"],
        "is built for Windows on Arm, for which OpenCV has no wheel; the x64 build runs there": (
            about["platform"] == "win-arm64"
        ),
        "is built for Intel Macs, for which numba has no wheel; a Mac needs Apple silicon": (
            macos and about["machine"] == "x86_64"
        ),
        f"runs on macOS {macos}, and PyAV's wheel needs 14 or later": 0 < macos < 14,
        f"lacks ensurepip; on Debian or Ubuntu, install python{version}-venv": (
            not about["ensurepip"]
        ),
    }
    return next((reason for reason, holds in faults.items() if holds), None)


def find_python(preference: Callable[[tuple[int, ...]], Any]) -> str:
    """Return the suitable Python of this machine whose version has the highest preference.

    If there is none, exit with what was found and what to install.
    """
    found = [about for about in map(describe, _candidates()) if about]
    if suitable := [about for about in found if not fault(about)]:
        return max(suitable, key=lambda about: preference(tuple(about["version"])))["executable"]
    refused = "".join({f"\n  {about['executable']} {fault(about)}": None for about in found})
    best = dotted(NEWEST_WITH_PEERS)
    sys.exit(
        f"This needs Python {dotted(OLDEST)} or newer, and none that will do was found.{refused}\n"
        f"Install Python {best} from https://www.python.org/downloads/, or with "
        f"`uv python install {best}`, and run the same command again."
    )


def dotted(version: Sequence[int]) -> str:
    """Return a version as it is written, such as ``3.11``."""
    return ".".join(map(str, version))


def _candidates() -> Iterator[list[str]]:
    yield [sys.executable]
    versions = [dotted((3, minor)) for minor in range(OLDEST[1], NEWEST_PINNED[1] + 10)]
    for name in (*(f"python{version}" for version in versions), "python3", "python"):
        if path := shutil.which(name):
            yield [path]
    if launcher := shutil.which("py"):
        yield from ([launcher, f"-{version}"] for version in versions)
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for version in versions:
        places = [*pyenv.glob(f"versions/{version}.*/bin/python")]
        places += Path.home().glob(f".local/bin/python{version}*")  # where uv puts them
        yield from ([str(path)] for path in sorted(places))


def _about_this_python() -> dict[str, Any]:
    return {
        "executable": sys.executable,
        "version": sys.version_info[:2],
        "standard": sys.implementation.name == "cpython"
        and struct.calcsize("P") == 8
        and not sysconfig.get_config_var("Py_GIL_DISABLED"),
        "platform": sysconfig.get_platform(),
        "machine": platform.machine(),
        "macos": platform.mac_ver()[0],
        "ensurepip": find_spec("ensurepip") is not None,
    }


if __name__ == "__main__":
    print(json.dumps(_about_this_python()))
