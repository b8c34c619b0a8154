"""Cutting a clip out of a file's cached sound and mouth images."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from avsr_lib.arrays import Array
from avsr_lib.cache.memoise import cached
from avsr_lib.clip import VIDEO_RATE, Clip, View
from avsr_lib.errors import AvsrError, MissingStreamError
from avsr_lib.extraction.mouths import MouthReader, mouth_view
from avsr_lib.media.decode import Audio
from avsr_lib.media.timeline import MAX_MISMATCH, Source, Timeline, sound, timeline

# Past this many seconds, each excerpt gets a cache entry, so reading one does not load the file's.
_LONG_FILE = 20.0


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a file, in seconds on its clock, that starts on a tick of the 25 fps clock."""

    source: Source
    separate_sound: Source | None
    whole: Timeline
    start: float
    end: float

    @classmethod
    def of(
        cls, path: Path, audio_path: Path | None, start: float | None, end: float | None
    ) -> "Excerpt":
        """Fit the times asked for to what the file holds, widening them to whole video frames."""
        source = Source.of(path)
        separate_sound = Source.of(audio_path) if audio_path else None
        whole = timeline(source, separate_sound)
        first = whole.start if start is None else max(start, whole.start)
        last = whole.end if end is None else end
        if whole.cut_short and first >= whole.end:
            raise AvsrError(f"{path}: {whole.cut_short}")
        if whole.cut_short:
            last = min(last, whole.end)
        if first >= min(last, whole.end) or last > whole.end + MAX_MISMATCH:
            raise AvsrError(
                f"{path}: {start or 0:.2f} to {last:.2f} s is not within the recording, "
                f"which runs from {whole.start:.2f} to {whole.end:.2f} s"
            )
        if whole.has_video:
            ticks = [round((time - whole.start) * VIDEO_RATE, 6) for time in (first, last)]
            first = whole.start + math.floor(ticks[0]) / VIDEO_RATE
            last = whole.start + math.ceil(ticks[1]) / VIDEO_RATE
        return cls(source, separate_sound, whole, first, min(last, whole.end))

    @property
    def is_part_of_long_file(self) -> bool:
        """Whether it is worth caching apart from its file."""
        whole = self.whole
        is_part = (self.start, self.end) != (whole.start, whole.end)
        return is_part and whole.end - whole.start > _LONG_FILE


def cut_clip(
    excerpt: Excerpt, name: str, *, audio: bool, views: Sequence[View], cropped: bool
) -> Clip:
    """Return those of the streams asked for that an excerpt has. It must have at least one."""
    whole, apart = excerpt.whole, excerpt.is_part_of_long_file
    if (audio or views) and not (audio and whole.has_audio or views and whole.has_video):
        raise MissingStreamError(f"{excerpt.source.path}: has no {'sound' if audio else 'video'}")
    samples, rate, mouths, filled = None, Clip.rate, {}, None
    if audio and whole.has_audio:
        source = excerpt.separate_sound or excerpt.source
        samples, rate = _sound_excerpt(excerpt) if apart else _cut_sound(excerpt, sound(source))
    if whole.has_video:
        reader = MouthReader(excerpt.source, whole, cropped, views)
        for view in views:
            mouths[view], filled = (
                _mouth_excerpt(excerpt, reader, view)
                if apart
                else _cut_mouths(excerpt, *mouth_view(reader, view))
            )
        if filled is not None and filled.all():
            raise AvsrError(
                f"{excerpt.source.path}: no face is seen from {excerpt.start:.2f} to "
                f"{excerpt.end:.2f} s"
            )
    duration = round(excerpt.end - excerpt.start, 9)
    return Clip(name, duration, samples, rate, mouths, filled=filled)


def _cut_sound(excerpt: Excerpt, audio: Audio) -> tuple[Array, int]:
    first = round((excerpt.start - audio.start) * audio.rate)
    length = round((excerpt.end - excerpt.start) * audio.rate)
    return audio.samples[first : first + length].copy(), audio.rate


def _cut_mouths(excerpt: Excerpt, images: Array, filled: Array) -> tuple[Array, Array]:
    first = min(round((excerpt.start - excerpt.whole.start) * VIDEO_RATE), len(images) - 1)
    length = excerpt.whole._replace(start=excerpt.start, end=excerpt.end).n_frames
    return images[first : first + length].copy(), filled[first : first + length].copy()


@cached
def _sound_excerpt(excerpt: Excerpt) -> tuple[Array, int]:
    return _cut_sound(excerpt, _latest_sound(excerpt.separate_sound or excerpt.source))


@cached
def _mouth_excerpt(excerpt: Excerpt, reader: MouthReader, view: View) -> tuple[Array, Array]:
    views = _latest_mouths(reader.source, reader.span, reader.cropped, reader.views)
    return _cut_mouths(excerpt, *views[view])


# A long file's excerpts are cut one after another, so the latest file is kept in memory.
_latest_sound = functools.lru_cache(maxsize=1)(sound)


@functools.lru_cache(maxsize=1)
def _latest_mouths(
    source: Source, span: Timeline, cropped: bool, views: tuple[View, ...]
) -> dict[View, tuple[Array, Array]]:
    reader = MouthReader(source, span, cropped, views)
    return {view: mouth_view(reader, view) for view in views}
