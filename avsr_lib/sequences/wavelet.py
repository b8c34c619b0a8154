"""The wavelet fixed-length form, for classifiers that cannot take sequences."""

import functools
from typing import Self

import numpy as np
import pywt
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from avsr_lib.arrays import Array, Batch
from avsr_lib.errors import AvsrError
from avsr_lib.sequences.sync import stretch


class WaveletForm(TransformerMixin, BaseEstimator):
    """Describe each sequence by the coarse course of each of its features.

    A sequence is stretched to ``length`` frames, and only the approximation coefficients of its
    wavelet decomposition over time are kept. Nothing is learnt.

    Parameters
    ----------
    length
        The common number of frames.
    wavelet
        A discrete wavelet of PyWavelets. The sequence is mirrored beyond its ends.
    level
        How many times the time resolution is halved.

    Examples
    --------
    >>> WaveletForm(wavelet="haar").transform([np.ones((20, 3)), np.ones((50, 3))]).shape
    (2, 12)
    """

    takes_sequences = True

    def __init__(self, length: int = 32, wavelet: str = "db2", level: int = 3) -> None:
        self.length = length
        self.wavelet = wavelet
        self.level = level

    def fit(self, batch: Batch, y: object = None) -> Self:
        """Do nothing: the form depends on the settings alone."""
        return self

    def transform(self, batch: Batch) -> Array:
        """Return float32 of shape (sequences, coefficients * features), earliest first."""
        if self.length < 1 or self.level < 0:
            raise AvsrError(f"no wavelet form has length {self.length} and level {self.level}")
        forms = [_analysis(len(x), self.length, self.wavelet, self.level) @ x for x in batch]
        return np.array([form.ravel() for form in forms], dtype=np.float32)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


@functools.lru_cache(maxsize=1024)
def _analysis(n_frames: int, length: int, wavelet: str, level: int) -> Array:
    """Both steps are linear, so one (coefficients, frames) matrix does them for any features."""
    matrix = stretch(np.eye(n_frames, dtype=np.float32), length)
    for _ in range(level):
        matrix = pywt.dwt(matrix, wavelet, mode="symmetric", axis=0)[0]
    return matrix
