"""What the reader of every layout yields, and how it reads a written path or time."""

import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from avsr_lib.corpora.files import entries
from avsr_lib.corpora.text import tidy
from avsr_lib.errors import AvsrError
from avsr_lib.media.container import MAX_MINUTES

# No time reaches 1000 s, so a comma can only be a decimal mark.
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*s?", re.I)


class Row(NamedTuple):
    """One utterance, as a layout lists it. The other attributes are those of `Recording`.

    Attributes
    ----------
    place
        Where its owner finds it, such as ``"line 5"``.
    name
        The layout's own identifier. By default, it is named after its file and its times.
    split
        ``"train"``, ``"dev"`` or ``"test"``.
    channel
        Which channel of the file it is on, counted from 0.
    """

    place: str
    path: Path
    text: str
    talker: str | None = None
    split: str | None = None
    name: str | None = None
    audio_path: Path | None = None
    start: float | None = None
    end: float | None = None
    channel: int = 0
    line: int | None = None


class Skipped(NamedTuple):
    """Something that is listed and cannot be used."""

    place: str
    reason: str


Rows = Iterator[Row | Skipped]


class UnusableRowError(AvsrError):
    """One row cannot be used, though the others may be."""


class FileFinder:
    """Finds listed files as Windows and macOS would, whatever their case, accents and slashes.

    Parameters
    ----------
    folders
        Where a relative path may start, in the order in which they are tried.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._names_in = functools.cache(_names_in)

    @classmethod
    def for_recipe(cls, listing: Path) -> "FileFinder":
        """Kaldi's and Lhotse's paths start where the recipe was run, above its data folder."""
        return cls([*listing.resolve().parents[:4], Path.cwd()])

    def find(self, written: str) -> Path:
        """Return the file, or raise `UnusableRowError`."""
        # Windows' "Copy as path" adds quotes.
        plain = written.strip('"').replace("\\", "/")
        for folder in self._folders:
            if (path := self._follow(folder, plain)).exists():
                return path
        is_foreign = PureWindowsPath(plain).drive and not self._folders[0].drive
        advice = " (a path on Windows; give it from the manifest's folder)" if is_foreign else ""
        raise UnusableRowError(f"no such file: {written}{advice}")

    def _follow(self, folder: Path, written: str) -> Path:
        if (folder / written).exists():
            return folder / written
        path = folder
        # A drive or a share is one part, and replaces the folder.
        for part in type(folder)(written).parts:
            if (path / part).exists():
                path /= part
            else:
                alike = self._names_in(path).get(tidy(part).casefold(), [])
                path = alike[0] if len(alike) == 1 else path / part
        return path


def _names_in(folder: Path) -> dict[str, list[Path]]:
    names: dict[str, list[Path]] = {}
    for path in entries(folder):
        names.setdefault(tidy(path.name).casefold(), []).append(path)
    return names


def written_span(start: str, end: str, where: str) -> tuple[float | None, float | None]:
    """Read a start and an end in seconds, such as ``83.5`` or ``1:23.5``. Either may be empty."""
    first, last = _seconds(start, f"{where}: start"), _seconds(end, f"{where}: end")
    if last is not None and last <= (first or 0):
        raise AvsrError(f"{where}: end ({end}) is not after start ({start or 0})")
    return first, last


def _seconds(written: str, where: str) -> float | None:
    if not written:
        return None
    match = _TIME.fullmatch(tidy(written))
    if match is None:
        raise AvsrError(f"{where} is {written!r}; give seconds, such as 83.5, or 1:23.5")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    time = round(3600 * hours + 60 * minutes + seconds, 6)
    if time > 60 * MAX_MINUTES:
        raise AvsrError(
            f"{where} is {written!r}, past the limit of {MAX_MINUTES} minutes a file; "
            "times are in seconds"
        )
    return time
