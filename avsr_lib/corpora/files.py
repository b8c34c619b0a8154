"""Finding and opening a corpus's files, and passing over what operating systems leave there."""

import gzip
import json
import math
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from avsr_lib.errors import AvsrError

AUDIO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in "aac aif aiff amr au caf flac m4a mka mp3 oga ogg opus sph wav weba wma".split()  # noqa: SIM905
)
VIDEO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in "3gp avi dv flv m2ts m4v mkv mov mp4 mpeg mpg mts ogv ts vob webm wmv".split()  # noqa: SIM905
)
MEDIA_SUFFIXES = AUDIO_SUFFIXES | VIDEO_SUFFIXES

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"})

_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "icon\r"}


def is_litter(name: str) -> bool:
    """Say whether a file or folder name is hidden, or is an operating system's own."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def other_kind(path: Path) -> str | None:
    """Say what a file given as a manifest really is, and what to do; None if it may be one."""
    with path.open("rb") as file:
        head = file.read(4096)
    suffix, is_zip = path.suffix.lower(), head.startswith(b"PK\3\4")
    wanted = "a corpus is a folder or a CSV manifest"
    if is_zip and b"avsr-model" in head:
        return f"is a trained model, for avsr recognize; {wanted}"
    if suffix in (".doc", ".docx", ".odt", ".pdf", ".rtf"):
        return f"is a document; {wanted}"
    is_workbook = is_zip and (
        b"[Content_Types]" in head or b"xl/" in head or b"spreadsheet" in head
    )
    if (
        is_workbook
        or head.startswith(b"\xd0\xcf\x11\xe0")
        or is_zip
        and suffix in WORKBOOK_SUFFIXES
    ):
        return 'is a spreadsheet\'s workbook; save the sheet as "CSV UTF-8", and give that file'
    if is_zip or suffix in (".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz"):
        return "is an archive; unpack it, and give the folder or its manifest"
    return f"is one recording; {wanted}" if suffix in MEDIA_SUFFIXES else None


def exact_name(path: Path, folder: Path) -> str:
    """Return a file's path from a folder, as it is spelt on disk. Unprintable parts are escaped."""
    path, folder = path.absolute(), folder.absolute()
    name = (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], name)


def natural_order(name: str) -> list[str | int]:
    """Return a sort key that puts ``take2`` before ``take10``, on every file system."""
    parts = re.split(r"([0-9]+)", unicodedata.normalize("NFC", name))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def entries(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """List a folder in natural order, without litter. A missing folder is empty.

    Parameters
    ----------
    folder
        Where to look.
    suffixes
        Keep only names that end in one of these, in any case.
    """
    found = (
        [path for path in folder.iterdir() if not is_litter(path.name)] if folder.is_dir() else []
    )
    if suffixes is not None:
        found = [path for path in found if path.suffix.lower() in suffixes]
    return sorted(found, key=lambda path: (natural_order(path.name), path.name))


def walk(folder: Path, depth: float, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files down to some depth, as `entries` lists them. A link back up is passed by."""
    above = (*above, folder.resolve())
    for path in entries(folder):
        if not path.is_dir():
            yield path
        elif depth > 1 and path.resolve() not in above:
            yield from walk(path, depth - 1, above)


def media_files(folder: Path | str) -> list[Path]:
    """List the sound and video files in a folder and its subfolders, in natural order.

    Raises
    ------
    AvsrError
        If there are none.
    """
    files = walk(Path(folder).expanduser(), math.inf)
    if not (found := [path for path in files if path.suffix.lower() in MEDIA_SUFFIXES]):
        raise AvsrError(f"{folder}: holds no sound or video files")
    return found


class Media(NamedTuple):
    """Files that differ only in their extension, such as ``1.mp4`` and ``1.wav``.

    Attributes
    ----------
    path
        The first video, or else the first sound file.
    audio_path
        The first sound file beside a video, which is that video's sound.
    spares
        Any others.
    """

    path: Path
    audio_path: Path | None
    spares: list[Path]

    @property
    def files(self) -> list[Path]:
        """All of them."""
        return list(filter(None, (self.path, self.audio_path, *self.spares)))


def media_by_stem(files: Iterable[Path]) -> dict[Path, Media]:
    """Group the sound and video files among some files, by their `stem_of`."""
    groups: dict[Path, list[Path]] = {}
    for path in files:
        if path.suffix.lower() in MEDIA_SUFFIXES:
            groups.setdefault(stem_of(path), []).append(path)
    found = {}
    for stem, paths in groups.items():
        videos = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
        sounds = [path for path in paths if path not in videos]
        separate_sound = sounds[0] if videos and sounds else None
        found[stem] = Media((videos or sounds)[0], separate_sound, videos[1:] + sounds[1:])
    return found


def stem_of(path: Path) -> Path:
    """Return a path without its extension, and with its name's accents composed."""
    return path.parent / unicodedata.normalize("NFC", path.stem)


def read_text(path: Path, advice: str = "save it again in that encoding") -> str:
    """Return the text of a user's UTF-8 file, which is unpacked if its name ends in ``.gz``."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError as error:
        raise AvsrError(f"{path}: must be UTF-8 text; {advice}") from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise AvsrError(f"{path}: cannot be read ({cause})") from error


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line number and the object of each line of a JSON Lines file."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            item = json.loads(line.strip() or "{}")
        except ValueError:
            item = None
        if not isinstance(item, dict):
            raise AvsrError(f"{path}, line {number}: is not one whole JSON object")
        if item:
            yield number, item
