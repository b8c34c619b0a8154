"""What a front end is, and how systems use any object that behaves as one."""

import inspect
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, Protocol, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import Tags

from avsr_lib.arrays import Array
from avsr_lib.clip import MOUTH_VIEWS, Clip, View
from avsr_lib.errors import AvsrError
from avsr_lib.sequences.sync import stretch, upsample

_CLIPS_CHECKED = 8


class Transformer(Protocol):
    """All that a system needs of a front end. ``fit`` and ``views`` are optional."""

    def transform(self, clips: Sequence[Clip], /) -> Any:
        """Return a sequence of shape (frames, features) for each clip."""


class FrontEnd(TransformerMixin, BaseEstimator):
    """A transformer from clips to sequences. To make your own, write `describe`.

    A sequence may have a row for each video frame, for each 10 ms, or at any other steady rate
    that spans the clip: a system puts it on its own clock. Override `fit` to learn from the
    training clips. Any other object with a ``transform`` that does the same is a front end too.

    Attributes
    ----------
    views
        The views that it reads. By default all three of the mouth, so naming fewer is quicker.

    Examples
    --------
    >>> from avsr_lib import load_corpus
    >>> class Brightness(FrontEnd):
    ...     def describe(self, clip):
    ...         return clip.lips("registered").mean(axis=2)
    >>> clip = load_corpus("builtin")[0].clip(views=["registered"])
    >>> Brightness().transform([clip])[0].shape[1]
    48
    """

    @property
    def views(self) -> tuple[View, ...]:
        """The views that a clip must be loaded with."""
        return MOUTH_VIEWS

    @property
    def needs(self) -> tuple[str, ...]:
        """The folders under ``AVSR_DATA`` that it reads."""
        return ()

    def describe(self, clip: Clip) -> Array:
        """Return one clip's features, of shape (frames, features)."""
        raise NotImplementedError(f"{type(self).__name__} needs a method describe(self, clip)")

    def fit(self, X: Sequence[Clip], y: object = None) -> Self:
        """Learn from training clips and their texts. By default there is nothing to learn."""
        return self

    def transform(self, X: Iterable[Clip]) -> list[Array]:
        """Return a float32 sequence of shape (frames, features) for each clip."""
        sequences = []
        for clip in X:
            if (features := self.describe(clip)) is None:
                raise AvsrError(f"{type(self).__name__}.describe returned nothing")
            sequences.append(np.asarray(features, np.float32))
        return sequences

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments, from which scikit-learn makes copies."""
        try:
            return super().get_params(deep)
        except AttributeError as error:
            raise AvsrError(
                f"{type(self).__name__}.__init__ must keep each argument under its own name: "
                f"self.{error.name} = {error.name}"
            ) from error

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = type(self).fit is not FrontEnd.fit
        return tags


def first_step(estimator: Any) -> Any:
    """Return the part of a pipeline, or of a search round one, that first meets the input."""
    if isinstance(estimator, Pipeline):
        return first_step(estimator.steps[0][1])
    inner = getattr(estimator, "estimator", None)
    return estimator if inner is None or hasattr(estimator, "views") else first_step(inner)


def views_of(*front_ends: Any) -> tuple[View, ...]:
    """Return the views that front ends read. One that does not say gets those of the mouth."""
    views: list[Any] = []
    for step in map(first_step, front_ends):
        if inspect.isclass(step):
            raise AvsrError(f"a front end must be an object: write {step.__name__}()")
        if isinstance(step, FeatureUnion):
            views += views_of(*(part for _, part in step.transformer_list))
        elif step is not None:
            named: Any = getattr(step, "views", MOUTH_VIEWS)
            views += [named] if isinstance(named, str) else named
    return tuple(dict.fromkeys(views))


def fitted(front_end: Any, clips: Sequence[Clip], texts: Any = None) -> Any:
    """Return a copy of a front end that has learnt from the training clips. None stays None."""
    if front_end is None:
        return None
    if not hasattr(front_end, "transform"):
        raise AvsrError(f"{front_end!r} is no front end: it needs a method transform(clips)")
    views_of(front_end)  # refuses a class
    copy = clone(front_end, safe=False)
    if hasattr(copy, "fit"):
        takes_texts = len(inspect.signature(copy.fit).parameters) > 1
        copy.fit(clips, texts) if takes_texts else copy.fit(clips)
    _require_one_width(copy, islice(clips, _CLIPS_CHECKED))
    return copy


def _require_one_width(front_end: Transformer, clips: Iterable[Clip]) -> None:
    """Catch features with time last, which are wider for the longest clip than for the shortest."""
    by_length = sorted(clips, key=lambda clip: clip.duration)
    extremes = by_length[:1] + by_length[-1:]
    widths = sorted({sequence_of(front_end, clip).shape[1] for clip in extremes})
    if len(widths) > 1:
        raise AvsrError(
            f"{type(front_end).__name__} gave {widths[0]} features for one clip and {widths[-1]} "
            "for another; time goes first, as in (frames, features), or (frames, 1) for one feature"
        )


def sequence_of(front_end: Transformer, clip: Clip) -> Array:
    """Return a fitted front end's features for a clip, as float32 of shape (frames, features)."""
    found, name = front_end.transform([clip]), type(front_end).__name__
    if found is None or len(found) != 1:
        raise AvsrError(f"{name}.transform must return a list with one sequence for each clip")
    # One vector for a whole clip is a sequence of one frame.
    sequence = np.atleast_2d(np.asarray(found[0], np.float32))
    if sequence.ndim != 2 or not sequence.size:
        raise AvsrError(f"{clip.name}: {name} gave shape {sequence.shape}, not (frames, features)")
    if not np.isfinite(sequence).all():
        raise AvsrError(f"{clip.name}: {name} gave values that are not finite numbers")
    return sequence


def rows_of(front_end: Transformer, clip: Clip) -> Array:
    """Return `sequence_of` on the 100 Hz clock, of shape (``clip.n_rows``, features)."""
    sequence = sequence_of(front_end, clip)
    if len(sequence) == clip.n_rows:
        return sequence
    if any(len(sequence) == len(images) for images in clip.mouths.values()):
        return upsample(sequence, clip.n_rows)
    return stretch(sequence, clip.n_rows)
