"""Second stages that know something that the first does not, and the controls that go with them."""

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import KernelPCA

from avsr_lib.arrays import Array
from avsr_lib.cascade.conflicts import conflict_pairs
from avsr_lib.cascade.decision import (
    pairs_present,
    rescored,
    second_stage_scores,
    shortlist,
    winners,
)
from avsr_lib.cascade.second_stage import SecondStages
from avsr_lib.classifiers.methods import METHODS
from avsr_lib.classifiers.search import search_settings
from avsr_lib.classifiers.shrinkage_lda import ShrinkageLDA
from avsr_lib.conditions.condition import Condition
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.evaluation.rows import Answers
from avsr_lib.evaluation.study import Answerer, Examples, Study
from avsr_lib.features.pyramids import LipPyramid, SoundPyramid
from avsr_lib.studies.absent_class_cascades import SCORED, Stages, Trial
from avsr_lib.studies.absent_class_search import WIDE_GRIDS, Plan
from avsr_lib.studies.absent_class_variants import DEFAULT
from avsr_lib.systems.words import WordSystem

#: What a second stage may read, with the shrinkage that `PyramidSystem` uses for that stream.
SOURCES = {
    "same features": (None, 0.05),
    "richer lip features": (LipPyramid(), 0.05),
    "sound": (SoundPyramid(), 0.3),
}


def new_information(system: WordSystem, train: Examples, plan: Plan | None) -> Answerer:
    """Give a lip reader's cascade a second stage that is a `ShrinkageLDA` on each of `SOURCES`.

    The rows are those of `CascadeVariants`, with a source as the ``variant``, and these answers.

    ``prediction``
        The cascade's. The second stage has learnt every word, and rescores the candidates.
    ``absent``
        The same, with a complementary model of the source for each set of candidates.
    ``always``
        The same as ``prediction``, firing on every item.
    ``control``
        No cascade: the first stage's SVM, given the source beside its own features.
    ``alone``
        No cascade: the second stage by itself.

    Parameters
    ----------
    system
        An SVM of both streams. Without its sound, it is the first stage.
    train
        The training examples.
    plan
        As in `CascadeVariants`.
    """
    first = Stages(system.set_params(audio=None), train, plan)
    front_ends = {
        name: clone(front_end).fit(first.clips)
        for name, (front_end, _) in SOURCES.items()
        if front_end is not None
    }

    def answer(examples: Examples, condition: Condition) -> Answers:
        test = Trial(first, examples, condition)
        candidates = shortlist(test.scores, DEFAULT.n_candidates)
        pairs = conflict_pairs(first.shipped.confusion_, DEFAULT.n_pairs)
        fired = np.asarray(pairs_present(candidates, pairs).any(axis=1))
        shared, found = first.columns(DEFAULT, test), []
        for name, (_, shrinkage) in SOURCES.items():
            known, new = first.X, test.X
            if front_end := front_ends.get(name):
                known = front_end.transform(first.clips)
                new = front_end.transform(list(map(condition, test.clips)))
            scores = ShrinkageLDA(shrinkage).fit(known, first.codes).decision_function(new)
            model_for = SecondStages(ShrinkageLDA(shrinkage), known, first.codes)
            codes = {
                "prediction": rescored(candidates, fired, scores),
                "absent": winners(
                    candidates, second_stage_scores(new, candidates, fired, model_for)
                ),
                "always": rescored(candidates, np.ones_like(fired), scores),
                "control": _joined(first, known, new, test.X),
                "alone": scores.argmax(axis=1),
            }
            found.append(shared | {"variant": name} | {k: first.words[v] for k, v in codes.items()})
        return found

    return answer


def _joined(first: Stages, known: Array, new: Array, own_new: Array) -> Array:
    """Search and train an SVM on the first stage's vectors and a source's, equally scaled."""
    spread = np.sqrt(known.var(axis=0).sum())
    # Coordinates in the training vectors' span keep their distances, in far fewer numbers.
    span = KernelPCA(kernel="linear")
    X = span.fit_transform(np.hstack([first.X, known / spread]) / 2**0.5)
    svm, folds = METHODS["svm"].estimator, first.search.folds
    best = search_settings(svm, WIDE_GRIDS["svm"], X, first.codes, folds).estimator
    joined = span.transform(np.hstack([own_new, new / spread]) / 2**0.5)
    return clone(best).fit(X, first.codes).predict(joined)


_STUDY = Study(new_information, "svm", (*SCORED, "absent", "always", "alone"), {"plan": Plan()})

NEW_INFORMATION = Experiment("avletters", _STUDY, "av", "repetitions")

EXPERIMENTS = {"new information": NEW_INFORMATION}
