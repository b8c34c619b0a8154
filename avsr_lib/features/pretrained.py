"""A frozen Whisper encoder as a front end, and one vector for a clip from any front end."""

import functools
import hashlib
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from avsr_lib.arrays import Array
from avsr_lib.audio.repair import bandwidth
from avsr_lib.audio.resample import resample
from avsr_lib.cache.keys import file_stamp
from avsr_lib.clip import Clip, View
from avsr_lib.errors import AvsrError, MissingStreamError
from avsr_lib.features.audio import NarrowBandWarning
from avsr_lib.features.front_end import FrontEnd, Transformer, fitted, sequence_of
from avsr_lib.features.pyramids import sample_of
from avsr_lib.pretrained.checkpoints import CHECKPOINTS, CONFIG, WEIGHTS, checkpoint_folder
from avsr_lib.pretrained.whisper import FRAME_RATE, RATE, WhisperEncoder

_PEAK = 0.5  # of full scale
_SHORTEST, _TAIL = 1.5, 0.1  # seconds: silence is added up to the first, and at least the second
_NARROW = 0.7  # of the training clips' bandwidth
_LOUDNESS_POWER = 0.3
_FAINTEST = 1e-6  # of the loudest frame's power

# Folds and calibration meet the same sounds again, and a frozen encoder would say the same.
_POOLED: WeakKeyDictionary[WhisperEncoder, dict[tuple, Array]] = WeakKeyDictionary()
_MOST_POOLED = 10_000


class WhisperFeatures(FrontEnd):
    """The frames of a frozen `WhisperEncoder`, at 50 a second: 384 features for Whisper-tiny.

    Parameters
    ----------
    weights
        A name or a folder, as in `checkpoint_folder`. Only `fit` reads it.

    Attributes
    ----------
    encoder_
        The `WhisperEncoder`.
    rate_
        The lowest sample rate in training. No sound is heard with a wider band than it holds.
    bandwidth_
        The training clips' median bandwidth, in hertz.
    """

    views: tuple[View, ...] = ()
    streams = "audio"

    def __init__(self, weights: str | Path = "whisper-tiny") -> None:
        self.weights = str(weights)

    @property
    def cache_key(self) -> tuple:
        """What the cache knows it by, which changes with the content of a folder of weights."""
        return sorted(vars(self).items()), weights_stamp(self.weights)

    def fit(self, X: Sequence[Clip], y: object = None) -> Self:
        """Read the weights, and learn the sample rate and the band of the training clips."""
        self.rate_ = min(map(_rate, X), default=RATE)
        widths = [_bandwidth(X[index]) for index in sample_of(len(X))]
        self.bandwidth_ = min(float(np.median(widths or RATE)), self.rate_ / 2)
        folder = checkpoint_folder(self.weights)
        self.encoder_ = _shared_encoder(folder, weights_stamp(folder))
        return self

    def describe(self, clip: Clip) -> Array:
        """Return one clip's features, of shape (frames, features). Its gain does not matter."""
        check_is_fitted(self)
        rate = min(_rate(clip), self.rate_)
        assert clip.samples is not None
        sound = resample(resample(clip.samples - clip.samples.mean(), clip.rate, rate), rate, RATE)
        sound *= _PEAK / (np.abs(sound).max() or 1)
        silence = max(round(_TAIL * RATE), round(_SHORTEST * RATE) - len(sound))
        return self.encoder_(np.pad(sound, (0, silence)))[: -(-len(sound) * FRAME_RATE // RATE)]

    def warn_if_narrow(self, clip: Clip) -> None:
        """Warn if a clip lacks the high frequencies that training had, as over a telephone."""
        if (highest := _bandwidth(clip)) < _NARROW * self.bandwidth_:
            text = f"the sound stops near {highest / 1000:.1f} kHz, and the training sound went"
            text += f" up to {self.bandwidth_ / 1000:.1f} kHz, so expect more errors"
            warnings.warn(f"{clip.name}: {text}", NarrowBandWarning, stacklevel=2)


def statistics_pooling(frames: Array, weights: Array) -> Array:
    """Return the weighted mean of some frames, followed by their weighted standard deviation.

    Parameters
    ----------
    frames
        Shape (frames, features).
    weights
        Shape (frames,), not negative. Their scale does not matter.

    Returns
    -------
    Array
        Shape (2 * features,).

    Examples
    --------
    >>> statistics_pooling(np.array([[1.0], [3.0], [9.0]]), np.array([1, 1, 0]))
    array([2., 1.])
    """
    shares = weights / weights.sum()
    mean = shares @ frames
    return np.concatenate([mean, np.sqrt(shares @ (frames - mean) ** 2)])


class SoundEmbedding(TransformerMixin, BaseEstimator):
    """Describe each clip by the `statistics_pooling` of its frames, with loud ones counting most.

    A frame 20 dB under the loudest counts a quarter as much, so pauses matter little.

    Parameters
    ----------
    features
        The front end, such as `WhisperFeatures`.
    """

    def __init__(self, features: Transformer) -> None:
        self.features = features

    def fit(self, clips: Sequence[Clip], y: object = None) -> Self:
        """Fit the front end."""
        self.features_ = fitted(self.features, clips, y)
        return self

    def transform(self, clips: Sequence[Clip]) -> Array:
        """Return float32 of shape (clips, 2 * features)."""
        check_is_fitted(self)
        describe = self._remembered if type(self.features_) is WhisperFeatures else self._pooled
        return np.array([describe(clip) for clip in clips], np.float32)

    def _remembered(self, clip: Clip) -> Array:
        known = _POOLED.setdefault(self.features_.encoder_, {})
        if len(known) >= _MOST_POOLED:
            known.clear()
        digest = hashlib.sha256(np.asarray(clip.samples, np.float32).tobytes()).digest()
        if (key := (_rate(clip), self.features_.rate_, digest)) not in known:
            known[key] = self._pooled(clip).astype(np.float32)
        return known[key]

    def _pooled(self, clip: Clip) -> Array:
        frames = sequence_of(self.features_, clip)
        power = np.ones(len(frames))
        if clip.samples is not None and len(clip.samples) >= len(frames) and np.ptp(clip.samples):
            parts = np.array_split(clip.samples.astype(float), len(frames))
            power = np.array([part.var() for part in parts])
        return statistics_pooling(
            frames, (power + (_FAINTEST * power.max() or 1)) ** _LOUDNESS_POWER
        )


def weights_stamp(weights: str | Path) -> str:
    """Return what stands for some weights in a cache: a revision, or a digest of its files."""
    if checkpoint := CHECKPOINTS.get(str(weights)):
        # As with a recording, a result is not reused where what it was made from is missing.
        return f"{checkpoint.revision}, {'present' if checkpoint.present else 'absent'}"
    files = (Path(weights).expanduser() / name for name in (CONFIG, WEIGHTS))
    return " ".join(file_stamp(file) for file in files if file.is_file())


@functools.lru_cache(maxsize=1)
def _shared_encoder(folder: Path, _stamp: str) -> WhisperEncoder:
    return WhisperEncoder.load(folder)


def _bandwidth(clip: Clip) -> float:
    assert clip.samples is not None
    return bandwidth(clip.samples, clip.rate)


def _rate(clip: Clip) -> int:
    """Return a clip's sample rate, if it has a sound that Whisper can hear."""
    if clip.samples is None or not len(clip.samples):
        lack = "has cepstra, and Whisper needs the waveform" if clip.has_audio else "has no sound"
        raise MissingStreamError(f"{clip.name}: {lack}")
    if not np.isfinite(clip.samples).all():
        raise AvsrError(f"{clip.name}: the sound holds samples that are not finite numbers")
    return clip.rate
