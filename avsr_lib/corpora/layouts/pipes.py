"""The file that a Kaldi or Lhotse recipe pipes through a converter. No command is ever run."""

import re
import shlex
from pathlib import PurePosixPath

from avsr_lib.corpora.files import MEDIA_SUFFIXES
from avsr_lib.corpora.layouts.rows import UnusableRowError

# Each converter, with the options that change only the format. Any other option might cut the
# sound or change its speed, so that the file would not hold what the transcript describes.
_FORMAT_OPTIONS = {
    "cat": r"-",
    "ffmpeg": r"-(f|ar|ac|ab|acodec|c:a|threads|v|loglevel) \w+|-(i|vn|y|nostdin|hide_banner)"
    r"|-map_channel 0\.\d\.(?P<from_zero>\d)|pipe:\d?",
    "flac": r"-[cdfs]+|--(decode|stdout|silent|totally-silent)",
    "lame": r"--(decode|quiet|silent)",
    "mpg123": r"-[qmw]|-r \d+",
    "sox": r"(-[trbce] ?|--(type|rate|bits|channels|encoding)[ =])\w[\w-]*|-[DGRq]|-V\d?|dither"
    r"|rate( -\w)? \w+|channels 1|remix (-|(?P<from_one>\d))",
    "sph2pipe": r"-f \w+|-p|-c (?P<from_one>\d)",
}


def file_in_pipe(command: str) -> tuple[str, int]:
    """Return the one file that a command converts, and the channel that it picks, from 0.

    Raises
    ------
    UnusableRowError
        If the command does, or may do, anything else.

    Examples
    --------
    >>> file_in_pipe("sph2pipe -f wav -p -c 2 calls/a.sph")
    ('calls/a.sph', 1)
    """
    refusal = UnusableRowError(
        f"its sound comes from a command that does more than convert one file ({command.strip()}); "
        "commands are never run, so save its output as a file, and list that"
    )
    files, channel = [], 0
    for stage in command.split("|"):
        try:
            program, *words = shlex.split(stage)
            allowed = _FORMAT_OPTIONS[PurePosixPath(program).name]
        except (ValueError, KeyError):
            raise refusal from None
        files += [word for word in words if PurePosixPath(word).suffix.lower() in MEDIA_SUFFIXES]
        options = "".join(f"{word} " for word in words if word not in files)
        while options:
            if not (option := re.match(f"({allowed}|-) ", options)):
                raise refusal
            options, picked = options[option.end() :], option.groupdict()
            channel += int(picked.get("from_zero") or 0) + int(picked.get("from_one") or 1) - 1
    if len(files) != 1:
        raise refusal
    return files[0], channel
