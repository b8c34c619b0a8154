"""Install the wheel in a new environment, resolved afresh, and use it as a reader would.

``lowest`` takes the lowest version that pyproject.toml allows of each direct dependency, on the
oldest supported Python that this machine has. ``newest`` takes the newest of both. Nothing may be
compiled from source. This module needs only the standard library and uv.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from tools.pythons import find_python
from tools.threads import ONE_THREAD

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "data" / "builtin" / "words"

#: The tests that lean hardest on other libraries: files, faces, stored models, workers, downloads.
TESTS = (
    "tests/media",
    "tests/cli/test_inspect.py",
    "tests/recognition/test_stored_models.py",
    "tests/test_parallel.py",
    "tests/corpora/test_downloads.py",
    "tests/pretrained/test_checkpoints.py",
)


class Installation:
    """A virtual environment, and a folder far from the checkout in which to run its programs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        self.environment = {**os.environ, **ONE_THREAD, "AVSR_CACHE": str(folder / "cache")}
        self.environment.pop("PYTHONPATH", None)

    def run(self, *command: str | Path) -> str:
        """Run a command and return its output. If it fails, show all that it said, and exit."""
        start, shown = time.perf_counter(), " ".join(Path(word).name for word in command)
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True)
        output, errors = (text.decode("ascii", "ignore") for text in (done.stdout, done.stderr))
        print(f"{time.perf_counter() - start:4.0f} s  {shown}", flush=True)
        if done.returncode:
            sys.exit(f"{output}{errors}\nFAILED: {shown}")
        return output

    def uv(self, *words: str | Path, python: str = "") -> str:
        """Run uv, with this environment's Python unless another is named."""
        return self.run(
            sys.executable, "-m", "uv", *words, "--python", python or self.folder / "venv"
        )

    def avsr(self, *words: str | Path, expect: str = "") -> str:
        """Run the installed command, and require some text in what it prints."""
        output = self.run(self.programs / "avsr", *words)
        if expect not in output:
            sys.exit(f"{output}\nFAILED: that lacks {expect!r}")
        return output


def install(new: Installation, lowest: bool) -> None:
    """Build the wheel, from the source distribution, and install it."""
    python = find_python(lambda version: -version[1] if lowest else version[1])
    new.uv("venv", "venv", python=python)
    new.uv("build", "--out-dir", "dist", ROOT)
    # The wheel's dependencies count as direct only if pyproject.toml is named beside it.
    wanted = [*new.folder.glob("dist/*.whl"), "-r", ROOT / "pyproject.toml"]
    resolution = "--resolution=lowest-direct" if lowest else "--resolution=highest"
    new.uv("pip", "install", "--only-binary=:all:", resolution, *map(str, wanted))
    versions = [line for line in new.uv("pip", "freeze").splitlines() if "==" in line]
    (new.folder / "versions.txt").write_text("\n".join(versions))
    print(new.run(new.programs / "python", "--version").strip(), *versions, flush=True)


def use(new: Installation) -> None:
    """Follow the README, with nothing installed but the library and what it declares."""
    new.avsr("--help", expect="recognize")
    new.avsr("train", "--help", expect="grid-digits")
    new.avsr("data", "list", expect="builtin (here")
    (row,) = json.loads(new.avsr("evaluate", "builtin-sentences", "--jobs=2", "--json"))
    if row["accuracy"] < 80:
        sys.exit(f"FAILED: the accuracy is {row['accuracy']}")
    for talker, word, take in product(("alto", "mezzo"), ("one", "two", "six"), range(1, 5)):
        (folder := new.folder / "my wörds" / talker / word).mkdir(parents=True, exist_ok=True)
        shutil.copy(SAMPLE / talker / f"{word}-{take}.mp4", folder)
    unseen = SAMPLE / "alto" / "six-5.mp4"
    new.avsr("inspect", "my wörds", "--cropped", "--jobs=1", expect="24 recordings")
    new.avsr("train", "my wörds", "--cropped", "--jobs=1", "-o", "words.avsr")
    new.avsr("recognize", "words.avsr", unseen, "--json", expect='"text": "six"')


def test(new: Installation) -> None:
    """Run some of the tests on the installed copy, with no change to the versions under it."""
    new.uv("pip", "install", "--constraint=versions.txt", "pytest", "scikit-image", "ipython")
    for name in ("tests", "tools"):
        shutil.copytree(ROOT / name, new.folder / name)
    shutil.copy(ROOT / "pyproject.toml", new.folder)
    options = "--override-ini=addopts=--import-mode=importlib -p tools.needs --disable-warnings"
    report = new.run(new.programs / "python", "-m", "pytest", "-q", "--tb=short", options, *TESTS)
    print(report.splitlines()[-1])


def main() -> None:
    """Try each end of the supported range that the command line names."""
    parser = argparse.ArgumentParser(prog="python run.py smoke", description=__doc__)
    parser.add_argument("versions", nargs="+", choices=("lowest", "newest"))
    for versions in parser.parse_args().versions:
        print(f"The {versions} versions", flush=True)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            new = Installation(Path(folder).resolve())
            install(new, lowest=versions == "lowest")
            use(new)
            test(new)


if __name__ == "__main__":
    main()
