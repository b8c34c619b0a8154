"""From the paper's lip features to the pyramid system, one change at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from sklearn.linear_model import RidgeClassifierCV

from avsr_lib.arrays import Array, Batch
from avsr_lib.cache.memoise import cached
from avsr_lib.classifiers.shrinkage_lda import ShrinkageLDA
from avsr_lib.conditions.condition import Condition
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.rows import Answers
from avsr_lib.evaluation.study import Answerer, Examples, Study
from avsr_lib.features.pyramids import N_PATTERNS, LipPyramid, lip_histograms, sample_of
from avsr_lib.sequences.pyramid import temporal_pyramid
from avsr_lib.systems.pyramid import PyramidSystem
from avsr_lib.systems.system import System
from avsr_lib.visual.lbp import lbp_top

#: The column of each step's answers, and what the step adds to the one before it.
#: ``prediction`` is the pyramid system. The step after it is no part of that system.
STEPS = {
    "average": "Mean LBP-TOP, ridge classifier",
    "slices": "Temporal pyramid",
    "lda": "Shrinkage LDA",
    "scales": "Roots of two-scale LBP-TOP",
    "gradients": "Gradient histograms",
    "centred": "Clip mean reduced",
    "components": "Principal components",
    "prediction": "Random features",
    "adapted": "Talker mean removed",
}


class LipSteps(Study):
    """Read the lips of isolated words after each of `STEPS`, which become an experiment's columns.

    Every clip's histograms are held in memory.
    """

    def __init__(self) -> None:
        super().__init__(lip_steps, PyramidSystem("video"), tuple(STEPS))


def lip_steps(_: System, train: Examples) -> Answerer:
    """Answer after each of `STEPS`. Each is trained as it is tested, which saves memory."""
    if any(" " in text for text in train.texts):
        raise AvsrError("this corpus holds sentences, and these steps read single words")

    def answer(test: Examples, condition: Condition) -> Answers:
        every, n_train = [*train.clips, *map(condition, test.clips)], len(train.clips)
        talkers = np.array([clip.talker or "" for clip in every])
        described = [_descriptions(clip.lips("registered")) for clip in every]
        averages, pyramids, histograms = zip(*described, strict=True)
        steps = chain(
            _fixed_features(np.array(averages), np.array(pyramids), histograms),
            _learnt_features(histograms, talkers, n_train),
        )
        columns = {}
        for name, X in steps:
            ridge = name in ("average", "slices")
            model = RidgeClassifierCV(np.logspace(-3, 2, 11)) if ridge else ShrinkageLDA()
            columns[name] = model.fit(X[:n_train], train.texts).predict(X[n_train:]).tolist()
        return [columns]

    return answer


@cached
def _descriptions(mouths: Array) -> tuple[Array, Array, Array]:
    """Return a clip's mean LBP-TOP, its pyramid, and its histograms, which all folds share."""
    counts = lbp_top(mouths)
    pyramid = temporal_pyramid(counts, LipPyramid().levels)
    return np.sqrt(counts.mean(axis=0)), np.sqrt(pyramid).ravel(), lip_histograms(mouths)


def _fixed_features(
    averages: Array, pyramids: Array, histograms: Batch
) -> Iterator[tuple[str, Array]]:
    """Yield the features of the steps that learn none."""
    yield "average", averages
    yield "slices", pyramids
    yield "lda", pyramids
    yield "scales", _pooled(h[:, :N_PATTERNS] for h in histograms)
    yield "gradients", _pooled(histograms)
    yield "centred", _pooled(map(LipPyramid().centred, histograms))


def _learnt_features(
    histograms: Batch, talkers: Array, n_train: int
) -> Iterator[tuple[str, Array]]:
    """Yield the features of the steps that learn them from one fold's training clips."""
    front = LipPyramid().fit_histograms(histograms[i] for i in sample_of(n_train))
    reduced = [front.reduced(h) for h in histograms]
    yield "components", _pooled(reduced)
    X = np.array([front.pooled(frames) for frames in reduced])
    yield "prediction", X
    for side in np.split(np.arange(len(X)), [n_train]):
        for talker in np.unique(talkers[side]):
            own = side[talkers[side] == talker]
            X[own] -= X[own].mean(axis=0)
    yield "adapted", X


def _pooled(sequences: Iterable[Array]) -> Array:
    return np.array([temporal_pyramid(x, LipPyramid().levels).ravel() for x in sequences])
