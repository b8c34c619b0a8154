"""Data augmentation: small changes of pose teach a lip reader to forgive an imperfect crop."""

import zlib
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from avsr_lib.arrays import Array
from avsr_lib.clip import Clip

# Standard deviations: degrees, a fraction of the size, and a fraction of the width.
_TURN, _ZOOM, _SHIFT = 1.5, 0.03, 0.014


def augmented(clip: Clip) -> Clip:
    """Return a clip whose mouth images are all turned, scaled and shifted by one small amount.

    The amount depends only on the clip's name.
    """
    turn, zoom, *shift = np.random.default_rng(zlib.crc32(clip.name.encode())).normal(size=4)
    mouths = {}
    for view, images in clip.mouths.items():
        pixels = _SHIFT * images.shape[2] * np.array(shift)
        mouths[view] = warped(images, _TURN * turn, np.exp(_ZOOM * zoom), pixels)
    return replace(clip, mouths=mouths)


def warped(images: Array, degrees: float, zoom: float, shift: ArrayLike) -> Array:
    """Turn and zoom (frames, height, width) about the centre, and shift by (x, y) pixels."""
    height, width = images.shape[1:3]
    warp = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, zoom)
    warp[:, 2] += np.asarray(shift)
    edge = cv2.BORDER_REPLICATE
    return np.stack([cv2.warpAffine(x, warp, (width, height), borderMode=edge) for x in images])
