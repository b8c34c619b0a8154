"""Does a network that was trained on GRID's mouths help the pyramid system to read AVLetters?"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.cache.memoise import cached
from avsr_lib.classifiers.shrinkage_lda import ShrinkageLDA
from avsr_lib.clip import Clip
from avsr_lib.conditions.condition import Condition
from avsr_lib.corpora.registry import DATASETS, load_corpus
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.evaluation.rows import Answers
from avsr_lib.evaluation.study import Answerer, Examples, Study
from avsr_lib.extras import NEURAL
from avsr_lib.features.pyramids import LipPyramid, lip_histograms, sample_of
from avsr_lib.neural.backpropagation import Layers
from avsr_lib.neural.convolution import LipLayers, image_maps
from avsr_lib.neural.mouth_inputs import lip_inputs, word_inputs
from avsr_lib.sequences.pyramid import temporal_pyramid
from avsr_lib.systems.configurations import hybrid_system
from avsr_lib.systems.pyramid import PyramidSystem
from avsr_lib.systems.training import fit_system
from avsr_lib.visual.augmentation import warped

# Whether a copy is mirrored, its zoom, and its shift downwards in pixels.
_COPIES = ((False, 1.0, 0), (True, 1.0, 0), (False, 1.1, 2), (True, 0.9, -2))
_FROZEN_DEPTH = 2
_EPOCHS = 25  # of fine-tuning
_COLUMNS = ("pyramid", "network", "prediction")


def fine_tuning(pyramid: PyramidSystem, train: Examples, weight: float) -> Answerer:
    """Join the pyramid system with the whole network, trained further on the words."""
    layers, mouths = grid_layers(), [clip.lips("registered") for clip in train.clips]
    from avsr_lib.neural.fine_tuning import fine_tuned

    words, labels = np.unique(train.texts, return_inverse=True)
    tuned = fine_tuned(layers, mouths, labels, _EPOCHS)
    pyramid.fit(train.clips, train.texts)

    def scores(clips: Sequence[Clip]) -> list[Array]:
        inputs = (word_inputs(clip.lips("registered")) for clip in clips)
        logits = [[*map(tuned.logits, (x, x[:, :, ::-1]))] for x in inputs]
        return [pyramid.decision_function(clips), np.mean(logits, axis=(1, 2))]

    return _alone_and_together(scores, words, weight)


def frozen_layers(_: PyramidSystem, train: Examples, weight: float) -> Answerer:
    """Join pyramids of histograms and of the network's first layers, on four copies of a clip."""
    spatial, labels = grid_layers().spatial[:_FROZEN_DEPTH], np.repeat(train.texts, len(_COPIES))
    sample = (train.clips[index].lips("registered") for index in sample_of(len(train.clips)))
    front = LipPyramid().fit_histograms(map(lip_histograms, sample))

    def pyramids(clip: Clip) -> tuple[Array, Array]:
        histograms, maps = _copies(clip.lips("registered"), spatial)
        reduced = (front.reduced(each.astype(np.float32)) for each in histograms)
        return np.array([front.pooled(frames) for frames in reduced]), maps

    vectors = (np.vstack(X) for X in zip(*map(pyramids, train.clips), strict=True))
    classifiers = [ShrinkageLDA().fit(X, labels) for X in vectors]

    def scores(clips: Sequence[Clip]) -> list[Array]:
        pairs = zip(classifiers, zip(*map(pyramids, clips), strict=True), strict=True)
        return [lda.decision_function(np.mean(X, axis=1)) for lda, X in pairs]

    return _alone_and_together(scores, classifiers[0].classes_, weight)


def _alone_and_together(
    scores: Callable[[Sequence[Clip]], list[Array]], words: Array, weight: float
) -> Answerer:
    """Answer by the pyramid's scores, the network's, and their sum with the network's weighted."""

    def answer(test: Examples, condition: Condition) -> Answers:
        pyramid, network = scores(list(map(condition, test.clips)))
        columns = zip(_COLUMNS, (pyramid, network, pyramid + weight * network), strict=True)
        return [{name: words[x.argmax(axis=1)].tolist() for name, x in columns}]

    return answer


def grid_layers() -> LipLayers:
    """Return the lip network that ``hybrid`` learns from GRID's training list."""
    return _grid_layers(load_corpus("grid").fingerprint())


@cached
def _grid_layers(fingerprint: str) -> LipLayers:
    """The corpus's fingerprint is an argument so that it is part of the cache's key."""
    system: Any = fit_system(hybrid_system("video"), load_corpus("grid").split("train"))
    return system.stream_models_["lip_network"].layers_


@cached
def _copies(mouths: Array, spatial: Layers) -> tuple[list[Array], Array]:
    """Return each copy's histograms and its pyramid of the network's maps, which folds share."""
    histograms, pyramids = [], []
    for is_mirrored, zoom, down in _COPIES:
        copy = warped(mouths[:, :, ::-1].copy() if is_mirrored else mouths, 0, zoom, (0, down))
        histograms.append(lip_histograms(copy).astype(np.float16))
        maps = image_maps(lip_inputs(copy), spatial)
        pyramids.append(np.sqrt(temporal_pyramid(maps, LipPyramid().levels)).ravel())
    return histograms, np.array(pyramids, np.float32)


def _study(function: Callable[..., Answerer], weight: float) -> Study:
    return Study(function, "pyramid", _COLUMNS, {"weight": weight}, (NEURAL, DATASETS["grid"]))


FINE_TUNED, FROZEN = _study(fine_tuning, 0.05), _study(frozen_layers, 0.5)

#: Each protocol has the recipe that did best for it in inner folds of takes 1 and 2. Fine-tuning
#: was tried on known talkers alone.
EXPERIMENTS = {
    "take 3": Experiment("avletters", FINE_TUNED, "video", "repetitions", held_out="3"),
    "talkers": Experiment("avletters", FROZEN, "video", "talkers"),
}
