"""What a model remembers of its training mouths, and making a new take's mouth look like them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.clip import Clip, View
from avsr_lib.corpora.recording import Recording
from avsr_lib.errors import AvsrError
from avsr_lib.recognition.retracking import frames_of
from avsr_lib.recognition.trained_parts import TrainedParts
from avsr_lib.visual.eigenlips import EigenLips
from avsr_lib.visual.likeness import WHOLE, is_mirrored, locate_mouth, mean_mouth
from avsr_lib.visual.pose import cut
from avsr_lib.visual.tracking import MOUTH_SHAPE

_MOST_MOUTHS = 24
_MOST_FRAMES = 250  # of a hand-made crop, to place it by


class CropError(AvsrError):
    """A video that was cropped by hand cannot be cut as a model's training faces were."""


def remember_mouths(clips: Sequence[Clip]) -> Array | None:
    """Return the mean mouths of a few training clips, as uint8 (clips, 48, 64), or None."""
    chosen = (clips[i] for i in np.unique(np.linspace(0, len(clips) - 1, _MOST_MOUTHS, dtype=int)))
    means = [_mean_of(clip) for clip in chosen if clip.has_video]
    means = [mean for mean in means if mean.shape == MOUTH_SHAPE]
    return np.round(means).astype(np.uint8) if means else None


def known_mouths(model: TrainedParts) -> Array | None:
    """Return what a model remembers or, for one saved with no such memory, its mean lip."""
    if model.mouths is not None:
        return model.mouths
    means = [lips.mean_ for lips in _eigenlips_in(model.system) if lips.mean_.shape == MOUTH_SHAPE]
    return np.array(means[:1]) if means else None


def _eigenlips_in(part: object) -> Iterator[EigenLips]:
    if isinstance(part, EigenLips):
        yield part
    elif isinstance(part, list | tuple):
        for item in part:
            yield from _eigenlips_in(item)
    elif hasattr(part, "get_params"):
        yield from _eigenlips_in(list(vars(part).values()))


def needs_flipping(take: Clip, known: Array | None) -> bool:
    """Say whether a take is a mirror image of the training videos, as a selfie often is."""
    return known is not None and take.has_video and is_mirrored(_mean_of(take), known)


def flipped(clip: Clip) -> Clip:
    """Return a clip with left and right exchanged in its mouth images."""
    return replace(clip, mouths={view: m[:, :, ::-1].copy() for view, m in clip.mouths.items()})


def recropped(recording: Recording, take: Clip, known: Array | None) -> Clip:
    """Cut from a hand-made crop the part that a model would have cut from the whole face.

    Raises
    ------
    CropError
        If that part cannot be found in it.
    """
    pose = None if known is None else locate_mouth(_mean_picture(recording), known)
    if pose is None:
        lack = (
            "it keeps no mouth to match a crop to"
            if known is None
            else "this crop does not show a mouth like theirs, from nose to chin"
        )
        raise CropError(
            f"{recording.path}: the model learnt from whole faces, and {lack} "
            "(give it the whole face, without --cropped)"
        )
    n_frames = len(next(iter(take.mouths.values())))
    mouths: dict[View, list[Array]] = {view: [] for view in take.mouths}
    for frame in islice(frames_of(recording), n_frames):
        for view, images in mouths.items():
            images.append(cut(frame.rgb() if view == "colour" else frame.grey(), pose, WHOLE))
    return replace(take, mouths={view: np.array(images) for view, images in mouths.items()})


def _mean_picture(recording: Recording) -> Array:
    opening = (frame.grey() for frame in islice(frames_of(recording), _MOST_FRAMES))
    total, count = next(opening).astype(np.float32), 1
    for image in opening:
        if image.shape == total.shape:
            total, count = total + image, count + 1
    return total / count


def _mean_of(clip: Clip) -> Array:
    return mean_mouth(next(iter(clip.mouths.values())))
