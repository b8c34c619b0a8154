"""Any scikit-learn estimator from clips to texts, as a system."""

import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, clone
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import all_estimators
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from avsr_lib.arrays import Array
from avsr_lib.classifiers.scores import class_scores
from avsr_lib.clip import Clip, View
from avsr_lib.errors import AvsrError
from avsr_lib.features.front_end import FrontEnd, first_step, views_of
from avsr_lib.systems.hypothesis import Hypothesis, Word
from avsr_lib.systems.system import System, word_hypothesis


class EstimatorSystem(System):
    """Gives a `Pipeline`, a `GridSearchCV` or any estimator of clips the rest of the protocol.

    Parameters
    ----------
    estimator
        It has ``fit(clips, texts)`` and ``predict(clips)``.
    streams
        ``"audio"``, ``"video"`` or ``"av"``: what it reads.
    """

    streams = "av"

    def __init__(self, estimator: Any, streams: str = "av") -> None:
        self.estimator = estimator
        self.streams = streams

    @property
    def views(self) -> tuple[View, ...]:
        """The views of the mouth that its clips must be loaded with."""
        return () if self.streams == "audio" else views_of(self.estimator)

    @property
    def trains_on_sound(self) -> bool:
        """Whether its training clips should be loaded with their sound."""
        return getattr(first_step(self.estimator), "trains_on_sound", self.streams != "video")

    @property
    def any_length(self) -> bool:
        """Whether, once trained, it takes an utterance of any number of words."""
        return getattr(self._best, "any_length", False)

    def fit(self, clips: Sequence[Clip], texts: Any, groups: ArrayLike | None = None) -> Self:
        """Train a copy of the estimator, which gets the (n,) ``groups`` if it can use them."""
        self.estimator_ = clone(self.estimator, safe=False)
        name = None if groups is None else _groups_parameter(self.estimator_)
        try:
            self.estimator_.fit(clips, np.asarray(texts), **({name: groups} if name else {}))
        except ValueError as error:
            if isinstance(error, AvsrError) or not _lacks_a_form(self.estimator):
                raise
            raise AvsrError(
                "the pipeline failed. If its front end gives a sequence for each clip, put "
                f"VectorForm() after it, since scikit-learn takes vectors. The error was: {error}"
            ) from error
        return self

    def predict(self, clips: Sequence[Clip]) -> Array:
        """Return the recognised texts, of shape (clips,)."""
        return np.asarray(self.estimator_.predict(clips))

    def decode(self, clips: Sequence[Clip]) -> list[Hypothesis]:
        """Return each clip's words. An estimator gives no times, so they share the clip evenly."""
        if isinstance(best := self._best, System):
            return best.decode(clips)
        words = np.asarray(getattr(best, "classes_", [""]))
        if all(len(str(word).split()) == 1 for word in words):
            scores = class_scores(best, clips, log=True)
            return [word_hypothesis(c, words, row) for c, row in zip(clips, scores, strict=True)]
        return list(map(_evenly_timed, clips, self.predict(clips)))

    @property
    def _best(self) -> Any:
        return getattr(self.estimator_, "best_estimator_", self.estimator_)


def reads_clips(estimator: Any) -> bool:
    """Return whether an estimator starts from clips, rather than from sequences or vectors.

    A classifier, whoever wrote it, takes vectors unless it has ``views`` or ``streams``.
    """
    step = first_step(estimator)
    if hasattr(step, "views") or hasattr(step, "streams"):
        return True
    if isinstance(step, ClassifierMixin) or hasattr(step, "takes_sequences"):
        return False
    return not _takes_vectors(step)


def _takes_vectors(step: Any) -> bool:
    """Return whether a step is one of scikit-learn's, other than those that take any input."""
    is_general = isinstance(step, FunctionTransformer | FeatureUnion)
    return not is_general and isinstance(step, _scikit_learns_estimators())


@functools.cache
def _scikit_learns_estimators() -> tuple[type, ...]:
    return tuple(kind for _, kind in all_estimators())


def _lacks_a_form(estimator: Any) -> bool:
    """Return whether a pipeline hands a front end's output straight to scikit-learn."""
    match [step for _, step in getattr(getattr(estimator, "estimator", estimator), "steps", ())]:
        case [FrontEnd(), second, *_]:
            return _takes_vectors(first_step(second))
    return False


def _groups_parameter(estimator: Any) -> str | None:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (inner := _groups_parameter(last)) and f"{name}__{inner}"
    splitter = get_routing_for_object(getattr(estimator, "cv", None))
    splits_by_group = splitter.consumes("split", ["groups"])
    return "groups" if splits_by_group or has_fit_parameter(estimator, "groups") else None


def _evenly_timed(clip: Clip, text: str) -> Hypothesis:
    words = str(text).split()
    edges = np.linspace(0, clip.duration, len(words) + 1).tolist()
    return Hypothesis(tuple(map(Word, words, edges, edges[1:])), 0.0)
