"""A recording's mouth images on the 25 fps clock, cached one view at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.cache.memoise import cached
from avsr_lib.clip import VIDEO_RATE, View
from avsr_lib.media.decode import iter_frames
from avsr_lib.media.frame import Frame
from avsr_lib.media.timeline import Source, Timeline, on_clock
from avsr_lib.visual.region import NoFaceError, extract_mouths, lone_talker

CROP_SIZE = (64, 48)  #: The (width, height) to which an already cropped video is scaled.

# A picture that stands in for one further away than this many seconds is marked as filled.
_STALE = 0.2
_SHORT = 6  # seconds; a longer video would cost too much to read twice


class MouthReader:
    """Cuts all the views wanted from a file together, and only if the cache lacks one.

    Parameters
    ----------
    source
        The video.
    span
        The stretch to cover.
    cropped
        Whether the picture is already a mouth, rather than a face.
    views
        The views that will be asked for.
    """

    def __init__(
        self, source: Source, span: Timeline, cropped: bool, views: Sequence[View]
    ) -> None:
        self.source, self.span, self.cropped, self.views = source, span, cropped, tuple(views)

    @property
    def cache_key(self) -> str:
        """What the cache knows it by, which leaves out the other views that were wanted."""
        return f"{self.source.stamp} {self.span.start} {self.span.n_frames} {self.cropped}"

    @cached_property
    def extracted(self) -> tuple[dict[View, Array], Array]:
        """The images of each view, and for each frame whether a neighbour stands in for it."""
        if self.cropped:
            return _whole_frames(self._frames(), self.views), self._stale
        try:
            is_short = self.span.n_frames <= _SHORT * VIDEO_RATE
            track = lone_talker(self._frames(), self.views) if is_short else None
            track = track or extract_mouths(self._frames(), self.views)
        except NoFaceError as error:
            raise NoFaceError(f"{self.source.path}: {error}") from error
        return track.mouths, track.filled | self._stale

    def _frames(self) -> Iterator[Frame]:
        """Decode the file afresh, and yield the frame of each tick, with the tick as its time."""
        span = self.span
        self._stale = np.zeros(span.n_frames, bool)
        ticks = on_clock(iter_frames(self.source.path), span.start, span.n_frames)
        for index, (tick, frame) in enumerate(ticks):
            self._stale[index] = abs(frame.time - tick) > _STALE
            yield replace(frame, time=tick)


@cached
def mouth_view(reader: MouthReader, view: View) -> tuple[Array, Array]:
    """Return one view's uint8 images (frames, 48, 64[, 3]) and the filled marks (frames,)."""
    images, filled = reader.extracted
    return images[view], filled


def _whole_frames(frames: Iterable[Frame], views: Sequence[View]) -> dict[View, Array]:
    images: dict[View, list[Array]] = {view: [] for view in views}
    for frame in frames:
        for view, found in images.items():
            image = frame.rgb() if view == "colour" else frame.grey()
            method = cv2.INTER_AREA if image.shape[1] > CROP_SIZE[0] else cv2.INTER_LINEAR
            found.append(cv2.resize(image, CROP_SIZE, interpolation=method))
    return {view: np.stack(found) for view, found in images.items()}
