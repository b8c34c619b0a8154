"""Whether a word's sound and pictures reached the studio whole, and if not, why."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.clip import VIDEO_RATE, Clip
from avsr_lib.sequences.runs import runs

#: What a tick brought from the camera. A page that has fallen behind skips its pictures.
PictureStatus = Literal["new", "repeated", "skipped", "scrambled"]

_BUSY = "because the computer was too busy (close other programs)"
_PICTURE_FAULTS: dict[PictureStatus, str] = {
    "repeated": "the camera froze or gave too few pictures (more light may speed it up)",
    "skipped": f"pictures were lost, {_BUSY}",
    "scrambled": (
        "the browser scrambles the camera's pictures to prevent fingerprinting "
        "(allow this page to read canvas data)"
    ),
}

_LAG_TICKS = 10  # so many ticks are very seldom all late
_LAG_JITTER = 0.015  # seconds
_SHORTEST_GAP = Clip.rate // 200  # samples
_AUDIBLE = 0.03  # of the word's peak
_LONGEST_FREEZE = VIDEO_RATE // 5  # ticks
_NOISE = 20  # grey levels between neighbouring pixels; a grainy camera gives under 10


def sound_fault(samples: Array, lags: Sequence[float]) -> str | None:
    """Say how much of a word's sound was lost, if any was.

    Parameters
    ----------
    samples
        Shape (samples,), at 16 kHz: the word, with the pauses round it.
    lags
        For each of its ticks, the seconds by which the sound so far is behind the clock.
    """
    lost = _dropped_seconds(lags) + _blank_seconds(samples)
    return f"{lost:.2f} s of sound was lost, {_BUSY}" if lost else None


def picture_fault(statuses: Sequence[PictureStatus]) -> str | None:
    """Name the main cause, if the pictures during a word are too few to show the lips move."""
    is_missing = np.array(statuses) != "new"
    if is_missing.mean() <= 0.5 and not runs(is_missing, shortest=_LONGEST_FREEZE):
        return None
    causes = Counter(status for status in statuses if status != "new")
    return _PICTURE_FAULTS[causes.most_common(1)[0][0]]


def is_scrambled(grey: Array) -> bool:
    """Say whether a uint8 picture (height, width) is noise, in which no pixel is like the next."""
    return bool(np.abs(np.diff(grey[::8].astype(int))).mean() > _NOISE)


def _dropped_seconds(lags: Sequence[float]) -> float:
    """Return how much sound the browser threw away.

    Sound that is only late catches up with the clock again. Sound that was dropped never does.
    """
    growth = min(lags[-_LAG_TICKS:]) - min(lags[:_LAG_TICKS])
    return growth if growth > _LAG_JITTER else 0.0


def _blank_seconds(samples: Array) -> float:
    """Return how long the zeros last that the browser put in while the microphone was late.

    A microphone that mutes its own pauses gives zeros too, but not between two loud sounds.
    """
    is_audible = np.abs(samples) > _AUDIBLE * np.abs(samples).max()
    gaps = [
        end - start
        for start, end in runs(samples == 0, shortest=_SHORTEST_GAP)
        if is_audible[:start][-_SHORTEST_GAP:].any() and is_audible[end:][:_SHORTEST_GAP].any()
    ]
    return sum(gaps) / Clip.rate
