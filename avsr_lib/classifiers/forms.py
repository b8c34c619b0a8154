"""The form in which each kind of classifier takes a sequence."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from avsr_lib.arrays import Array, Batch
from avsr_lib.sequences.sync import stretch
from avsr_lib.sequences.wavelet import WaveletForm


class VectorForm(TransformerMixin, BaseEstimator):
    """The wavelet fixed-length form, centred and scaled to a total variance of 1.

    One range of SVM settings then suits any features. The defaults give each feature's mean in
    each quarter of the word.

    Parameters
    ----------
    length
        As in `WaveletForm`.
    wavelet
        As in `WaveletForm`.
    level
        As in `WaveletForm`.
    per_feature
        Make the mean variance 1 instead, which suits the default settings of most classifiers.
    """

    takes_sequences = True

    def __init__(
        self, length: int = 32, wavelet: str = "haar", level: int = 3, per_feature: bool = False
    ) -> None:
        self.length = length
        self.wavelet = wavelet
        self.level = level
        self.per_feature = per_feature

    def fit(self, batch: Batch, y: object = None) -> Self:
        """Learn the mean and the spread of training sequences of shape (frames, features)."""
        vectors = self._unscaled(batch)
        self.mean_ = vectors.mean(axis=0)
        variances = vectors.var(axis=0)
        variance = variances.mean() if self.per_feature else variances.sum()
        self.spread_ = float(np.sqrt(variance)) or 1.0
        return self

    def transform(self, batch: Batch) -> Array:
        """Return float32 of shape (sequences, coefficients * features)."""
        return (self._unscaled(batch) - self.mean_) / self.spread_

    def _unscaled(self, batch: Batch) -> Array:
        return WaveletForm(self.length, self.wavelet, self.level).transform(batch)


class SequenceForm(TransformerMixin, BaseEstimator):
    """Sequences as they are, except that short ones are stretched to fit through an HMM.

    Parameters
    ----------
    shortest
        The fewest frames in a result. A letter cut from a sentence can be three video frames.
    """

    takes_sequences = True

    def __init__(self, shortest: int = 12) -> None:
        self.shortest = shortest

    def fit(self, batch: Batch, y: object = None) -> Self:
        """Do nothing: the form depends on the setting alone."""
        return self

    def transform(self, batch: Batch) -> list[Array]:
        """Return sequences of shape (frames, features), with at least ``shortest`` frames."""
        return [x if len(x) >= self.shortest else stretch(x, self.shortest) for x in batch]
