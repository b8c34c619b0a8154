"""An empty virtual environment, in which the pages' own ``pip install`` lines install things."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from avsr_lib.errors import AvsrError
from tools.book.chapters import ROOT
from tools.pythons import find_python
from tools.smoke.terminal import Terminal
from tools.threads import ONE_THREAD

_NOT_THE_READERS = ("AVSR_", "PYTHON", "JUPYTER_", "VIRTUAL_ENV", "HF_HUB_CACHE")


class Installation:
    """A new reader's computer: one Python, the project's source, and no corpus, model or cache.

    Parameters
    ----------
    folder
        An empty folder, far from the checkout.
    lowest
        Take the oldest Python here, and hold each direct dependency to its lowest version.
    """

    def __init__(self, folder: Path, lowest: bool) -> None:
        self.folder, self.lowest = folder, lowest
        self.programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        self.environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(_NOT_THE_READERS)},
            **ONE_THREAD,
            **{name: str(folder / name) for name in ("AVSR_DATA", "AVSR_CACHE", "HF_HOME")},
            "PYTHONUNBUFFERED": "1",
            "PYTHONIOENCODING": "utf-8",
            "PIP_ONLY_BINARY": ":all:",  # a reader may have no compiler
            "PIP_COMPILE": "0",  # most modules are never imported
            "BROWSER": f'"{Path(sys.executable).as_posix()}" -c pass %s',  # opens no window
            "JUPYTER_CONFIG_DIR": str(folder),
        }
        (folder / "jupyter_server_config.py").write_text("c.ServerApp.allow_root = True")
        python = find_python(lambda version: -version[1] if lowest else version[1])
        self.run(python, "-m", "venv", "venv")
        # From the source distribution, so that a file which it lacks is missed.
        self.run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, at=ROOT)
        shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "source", filter="data")
        self.project = next((folder / "source").iterdir())
        if lowest:
            compile_pins = (sys.executable, "-m", "uv", "pip", "compile", ROOT / "pyproject.toml")
            how = ("--resolution=lowest-direct", "--only-binary=:all:", "--python", python)
            self.run(*compile_pins, *how, "-o", "lowest.txt")
            self.environment["PIP_CONSTRAINT"] = (folder / "lowest.txt").as_uri()

    def run(self, *command: str | Path, at: Path | None = None) -> str:
        """Run a command that is not a page's, and return what it printed."""
        with Terminal(self.folder, self.environment) as terminal:
            return terminal.run(command, at)

    def pip(self, *words: str) -> str:
        """Run the environment's pip."""
        return self.run(self.program("pip"), "--disable-pip-version-check", *words)

    def program(self, name: str) -> str:
        """Return an installed program. Nothing else on this machine's PATH counts."""
        if not (path := shutil.which(name, path=self.programs)):
            raise AvsrError(f"{name}: no page has told the reader to install this")
        return path

    def packages(self) -> dict[str, str]:
        """Return the version of each installed package."""
        lines = self.pip("list", "--format=freeze").splitlines()
        return dict(line.split("==") for line in lines if "==" in line)

    @contextmanager
    def for_now(self) -> Iterator[None]:
        """Afterwards remove whatever has been installed, so that no other page can lean on it."""
        before = self.packages()
        try:
            yield
        finally:
            if added := self.packages().keys() - before.keys():
                self.pip("uninstall", "--yes", *added)
