"""Both papers' audio features, on the 100 Hz clock that the lip features share."""

import warnings
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from avsr_lib.arrays import Array
from avsr_lib.audio.mfcc import WINDOW, band_edges, cepstra, log_mel_and_energy, too_short
from avsr_lib.audio.repair import bandwidth, fill_digital_silence, fill_high_bands
from avsr_lib.audio.resample import resample
from avsr_lib.clip import ROW_RATE, Clip, View
from avsr_lib.errors import AvsrError, MissingStreamError
from avsr_lib.features.front_end import FrontEnd
from avsr_lib.sequences.deltas import add_deltas
from avsr_lib.sequences.sync import stretch

ENERGY = 12  #: The column of the log energy among the ``"39"`` features.

# For each kind: the cepstra computed, the static columns kept, and the order of deltas.
_KINDS = {"39": (12, 13, 2), "33": (12, 11, 2), "static": (12, 13, 0), "all": (22, 23, 0)}
_LEAST_DEVIATION = 1e-2  # keeps a silent clip's rounding errors from being blown up
_CLIPS_FOR_STATISTICS = 40
_NARROW = 0.8  # of the training bandwidth; codecs shave off less than this leaves


class NarrowBandWarning(UserWarning):
    """A recording lacks high frequencies that the model was trained with."""


class AudioFeatures(FrontEnd):
    """Turn clips into sequences of MFCCs, each of shape (``clip.n_rows``, features).

    Row ``i`` is centred on ``(i + 0.5) / 100`` seconds. Sound at another rate is resampled.
    Digital silence is given the clip's own background, and counts towards no mean. High bands
    that a clip lacks are predicted from the rest, with a `NarrowBandWarning`.

    Parameters
    ----------
    kind
        ``"39"``: c1 to c12 and log energy, with two orders of deltas (Karabalkan and Erdoğan).
        ``"33"``: c1 to c11, with two orders of deltas (Sad and Gómez).
        ``"static"``: c1 to c12 and log energy alone.
        ``"all"``: c1 to c22 and log energy, which keeps all the detail of the 23 bands.
    normalise
        ``"mean"`` subtracts the clip's mean, which removes the gain and the microphone's colour.
        ``"energy"`` subtracts the loudest frame's log energy, which removes the gain alone.
        ``"variance"`` subtracts the mean and scales each feature to unit variance, which also
        undoes the narrowing that noise causes. None does none of these.

    Attributes
    ----------
    rate_
        The lowest sample rate among the training clips, or None if they held only cepstra.
    bandwidth_
        Their median bandwidth in hertz.
    band_mean_
        The mean of their log mel powers, of shape (23,).
    band_covariance_
        The covariance of those, of shape (23, 23).
    """

    views: tuple[View, ...] = ()
    streams = "audio"

    def __init__(
        self,
        kind: Literal["39", "33", "static", "all"] = "39",
        normalise: Literal["mean", "variance", "energy"] | None = "mean",
    ) -> None:
        self.kind = kind
        self.normalise = normalise

    def fit(self, clips: Sequence[Clip], y: object = None) -> Self:
        """Learn the rate and the band of the training clips."""
        if str(self.kind) not in _KINDS:
            raise AvsrError(f"kind must be one of {', '.join(_KINDS)}, not {self.kind!r}")
        if self.normalise not in ("mean", "variance", "energy", None):
            raise AvsrError(
                f"normalise must be 'mean', 'variance', 'energy' or None, not {self.normalise!r}"
            )
        rates = {i: clip.rate for i, clip in enumerate(clips) if clip.samples is not None}
        self.rate_ = min(rates.values(), default=None)
        if self.rate_ is not None:
            widths, bands = [], []
            for i in list(rates)[:: 1 + len(rates) // _CLIPS_FOR_STATISTICS]:
                clip = clips[i]
                samples = _at_full_scale(clip, self.rate_)[0]
                widths.append(bandwidth(samples, self.rate_))
                clip_bands, energy, recorded = _analyse(samples, self.rate_, clip.n_rows)
                bands.append(clip_bands[recorded] - energy.max())
            frames = np.concatenate(bands)
            self.bandwidth_ = float(np.median(widths))
            self.band_mean_ = frames.mean(axis=0)
            self.band_covariance_ = np.cov(frames, rowvar=False, bias=True)
        return self

    def describe(self, clip: Clip) -> Array:
        """Return one clip's features, as float32 of shape (``clip.n_rows``, features)."""
        check_is_fitted(self)
        if clip.samples is not None:
            static, recorded = self._from_samples(clip)
        elif clip.cepstra is not None:
            static = stretch(clip.cepstra, clip.n_rows).astype(np.float32)
            recorded = np.ones(clip.n_rows, bool)
        else:
            raise MissingStreamError(f"{clip.name}: has no sound")
        if self.normalise in ("mean", "variance"):
            static -= static[recorded].mean(axis=0)
        if self.normalise == "variance":
            static /= np.maximum(static[recorded].std(axis=0), _LEAST_DEVIATION)
        elif self.normalise == "energy":
            static[:, -1] -= static[:, -1].max()
        _, n_columns, order = _KINDS[str(self.kind)]
        return add_deltas(static[:, :n_columns], order)

    def _from_samples(self, clip: Clip) -> tuple[Array, Array]:
        if self.rate_ is None:
            raise AvsrError(
                f"{clip.name}: the model learnt from a corpus's own cepstra, so it cannot use sound"
            )
        samples, peak = _at_full_scale(clip, self.rate_)
        bands, energy, recorded = _analyse(samples, self.rate_, clip.n_rows)
        highest = min(clip.rate / 2, bandwidth(samples, self.rate_))
        if highest < _NARROW * self.bandwidth_:
            warnings.warn(
                f"{clip.name}: the sound stops near {highest / 1000:.1f} kHz, but the model learnt "
                f"from sound up to {self.bandwidth_ / 1000:.1f} kHz, so it may make more errors",
                NarrowBandWarning,
                stacklevel=2,
            )
            n_heard = int(np.sum(band_edges(self.rate_)[2:] <= highest))
            mean = self.band_mean_ + energy.max()
            fill_high_bands(bands, n_heard, mean, self.band_covariance_)
        return cepstra(bands, energy + 2 * np.log(peak), _KINDS[str(self.kind)][0]), recorded


def _at_full_scale(clip: Clip, rate: int) -> tuple[Array, float]:
    """Scale the sound to a peak of 1, so that the floor under the logarithm follows the gain."""
    assert clip.samples is not None
    if len(clip.samples) < round(WINDOW * clip.rate):
        raise AvsrError(f"{clip.name}: {too_short(len(clip.samples), clip.rate)}")
    peak = float(np.abs(clip.samples).max()) or 1.0
    if not np.isfinite(peak):
        raise AvsrError(f"{clip.name}: the sound holds samples that are not finite numbers")
    return resample(clip.samples / peak, clip.rate, rate), peak


def _analyse(samples: Array, rate: int, n_rows: int) -> tuple[Array, Array, Array]:
    """Return log mel powers, log energies and which rows are as recorded, for centred frames."""
    width = round(WINDOW * rate)
    before = round((width - rate / ROW_RATE) / 2)
    needed = -(-(n_rows - 1) * rate // ROW_RATE) + width
    after = max(0, needed - before - len(samples))
    padded = np.pad(samples, (before, after), mode="reflect")[:needed]
    bands, energy = log_mel_and_energy(padded, rate, remove_dc=True)
    return bands, energy, fill_digital_silence(bands, energy)
