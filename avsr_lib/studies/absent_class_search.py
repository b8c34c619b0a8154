"""The wide search that stands in for Sad and Gómez's exhaustive one, inside the training data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pywt
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from avsr_lib.arrays import Array, Batch
from avsr_lib.cache.memoise import cached
from avsr_lib.classifiers.forms import SequenceForm, VectorForm
from avsr_lib.classifiers.inner_folds import Split
from avsr_lib.classifiers.methods import METHODS, Method
from avsr_lib.classifiers.search import Grid, search_settings
from avsr_lib.sequences.sync import stretch

_FEWER_TREES = 4  # times, while settings are only being compared


class DetailForm(VectorForm):
    """A `VectorForm` that keeps the coarsest band of detail coefficients too."""

    def _unscaled(self, batch: Batch) -> Array:
        approximation = np.array([stretch(x, self.length) for x in batch], dtype=np.float32)
        for _ in range(self.level):
            approximation, detail = pywt.dwt(approximation, self.wavelet, "symmetric", axis=1)
        return np.hstack([approximation, detail]).reshape(len(batch), -1)


FORMS = {
    "haar": VectorForm(),
    "haar + details": DetailForm(),
    "db2": VectorForm(wavelet="db2"),
    "db4": VectorForm(wavelet="db4"),
    "db4 + details": DetailForm(wavelet="db4"),
}

#: Each starts with the library's first setting, which wins a tie.
WIDE_GRIDS: dict[str, Grid] = {
    "hmm": {"n_states": [8, 5, 3, 11], "n_mixtures": [1, 2, 4]},
    "svm": {"C": [10.0, 1.0, 100.0, 1000.0], "gamma": [0.25, 0.01, 0.05, 1.0, 2.5]},
    "ada": {"relative_depth": [2.5, 1.0, 3.5], "max_features": [4, 16], "learning_rate": [1, 0.3]},
    "rf": {"max_features": [4, 1, 2, 12, 32], "bootstrap": [True, False]},
}


@dataclass(frozen=True)
class Plan:
    """What to choose among: first the forms and components together, then `WIDE_GRIDS`.

    Attributes
    ----------
    forms
        Keys of `FORMS`. An HMM takes the frames themselves.
    components
        How many principal components of wide lip features to keep. ``(None,)`` keeps the
        features themselves.
    """

    forms: tuple[str, ...] = tuple(FORMS)
    components: tuple[int | None, ...] = (96, 24, 48, 192)


@dataclass(frozen=True)
class Choice:
    """What a wide search chose.

    Attributes
    ----------
    method
        The form and the classifier, with nothing left to search.
    width
        How many of each frame's leading values it takes.
    settings
        The choice by name.
    """

    method: Method
    width: int
    settings: dict[str, Any]


@cached
def wide_search(
    name: str,
    forms: Sequence[str],
    widths: Sequence[int],
    sequences: Batch,
    labels: Array,
    folds: list[Split],
) -> Choice:
    """Choose a form and a width at the classifier's usual settings, and then its settings.

    Parameters
    ----------
    name
        A key of `METHODS`.
    forms
        Keys of `FORMS`.
    widths
        How many of each frame's leading values to try.
    sequences
        The n training sequences, of shape (frames, features).
    labels
        Shape (n,).
    folds
        Their inner folds.
    """
    usual = METHODS[name]
    quick = clone(usual.estimator).set_params(**ParameterGrid(usual.grid)[0])
    if hasattr(quick, "n_trees"):
        quick.n_trees //= _FEWER_TREES
    by_name = {"frames": usual.form} if isinstance(usual.form, SequenceForm) else FORMS
    options = [
        (form, width) for form in (forms if by_name is FORMS else by_name) for width in widths
    ]

    def inputs(form: str, width: int) -> Any:
        return clone(by_name[form]).fit_transform([x[:, :width] for x in sequences])

    def accuracy(option: tuple[str, int]) -> float:
        return search_settings(quick, {}, inputs(*option), labels, folds).trials[0]["accuracy"]

    form, width = max(options, key=accuracy) if options[1:] else options[0]
    best = search_settings(quick, WIDE_GRIDS[name], inputs(form, width), labels, folds).settings
    method = Method(by_name[form], clone(usual.estimator).set_params(**best), {})
    return Choice(method, width, {"form": form, "width": width, **best})
