"""Every variant of the cascade from a single first stage, as a study for an experiment."""

import functools
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, train_test_split

from avsr_lib.arrays import Array
from avsr_lib.cache.memoise import cached
from avsr_lib.cascade.conflicts import conflict_pairs, confusion_counts
from avsr_lib.cascade.decision import pairs_present, second_stage_scores, shortlist, winners
from avsr_lib.cascade.second_stage import SecondStages
from avsr_lib.classifiers.inner_folds import inner_folds
from avsr_lib.classifiers.methods import second_stage_of
from avsr_lib.classifiers.scores import class_scores, take
from avsr_lib.classifiers.search import Search
from avsr_lib.clip import ROW_RATE, Clip
from avsr_lib.conditions.condition import Condition
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.rows import Answers
from avsr_lib.evaluation.study import Answerer, Examples, Study
from avsr_lib.features.front_end import Transformer, rows_of
from avsr_lib.features.scaling import ScaledFeatures
from avsr_lib.lazy import Lazy
from avsr_lib.studies.absent_class_search import WIDE_GRIDS, Choice, Plan, wide_search
from avsr_lib.studies.absent_class_variants import DEFAULT, SECOND_STAGE_GRIDS, Variant
from avsr_lib.systems.word_classifier import WordClassifier
from avsr_lib.systems.words import WordSystem

#: The columns that hold answers.
SCORED = ("plain", "prediction", "control", "ceiling")

_SPEECH_RANGE = 15  # decibels below the loudest frame; chosen on the development talkers
_MARGIN_ROWS = 5


class CascadeVariants(Study):
    """One classifier under any number of variants of the cascade, with a control and a ceiling.

    The default variant is a `WordClassifier`. The others share its first stage, and train second
    stages as they are reached. An experiment's rows gain the ``variant``, the chosen ``settings``,
    the conflict ``pairs``, whether the second stage ``fired``, and four answers: ``plain``, the
    first stage's; ``prediction``, the cascade's; ``control``, that of an ordinary classifier
    retrained on the same candidates; and ``ceiling``, that of a second stage that is right
    whenever it can be.

    Parameters
    ----------
    audio
        The front end for the sound, or None.
    video
        The front end for the lips, or None.
    method
        ``hmm``, ``svm``, ``ada`` or ``rf``, or any scikit-learn classifier.
    variants
        The cascades.
    plan
        A wider search than the library's, for one of the four named classifiers.
    endpoint
        Whether to cut the silence from round each word of sound, before any noise is added.

    Examples
    --------
    >>> from avsr_lib import EigenLipFeatures, Experiment
    >>> study = CascadeVariants(None, EigenLipFeatures(), "svm")
    >>> len(Experiment("builtin", study, talkers=["alto"]).run()[["plain", "control"]]) > 0
    True
    """

    def __init__(
        self,
        audio: Transformer | None,
        video: Transformer | None,
        method: Any,
        variants: Sequence[Variant] = (DEFAULT,),
        plan: Plan | None = None,
        endpoint: bool = False,
    ) -> None:
        system = WordSystem(audio, video, WordClassifier(method))
        settings = {"variants": variants, "plan": plan, "endpoint": endpoint}
        super().__init__(cascade_variants, system, SCORED, settings)


def cascade_variants(
    system: WordSystem,
    train: Examples,
    variants: Sequence[Variant],
    plan: Plan | None,
    endpoint: bool,
) -> Answerer:
    """Train one first stage, and answer with each variant, as `CascadeVariants` describes."""

    def cut(examples: Examples) -> Examples:
        return examples._replace(clips=Lazy(_word_alone, examples.clips)) if endpoint else examples

    stages = Stages(system, cut(train), plan)

    def answer(test: Examples, condition: Condition) -> Answers:
        trial = Trial(stages, cut(test), condition)
        return [stages.columns(variant, trial) for variant in variants]

    return answer


class Stages:
    """What the variants share in one fold: the library's cascade, and the second stages so far.

    The first stage's settings are searched on inner folds of the training examples.
    """

    def __init__(self, system: WordSystem, train: Examples, plan: Plan | None = None) -> None:
        self.method, groups = system.classifier.method, train.groups
        self.clips = list(train.clips)
        self.words, self.codes = np.unique(train.texts, return_inverse=True)
        self.sound, self.lips = (
            None if part is None else _fitted(_scaled(part, plan), self.clips)
            for part in (system.audio, system.video)
        )
        self.train_lips = self._lips_of(self.clips)
        method, self.width, self.settings = self.method, None, {}
        if plan is not None:
            choice = self._choice(plan, groups)
            method, self.width, self.settings = choice.method, choice.width, choice.settings
        sequences = self._sequences(self.clips, self.train_lips)
        self.shipped = _KeepingSearch(method, n_pairs=DEFAULT.n_pairs)
        self.shipped.fit(sequences, self.codes, groups)
        self.settings = self.settings | self.shipped.settings_
        self.search, self.cascade = self.shipped.search_, self.shipped.model_
        self.X = self.shipped.form_.transform(sequences)
        self.second_stages: dict[tuple[str, bool], SecondStages] = {}
        sets = map(tuple, self.cascade.candidate_sets_.tolist())
        self._second_stages(self.cascade.second, True).models.update(
            zip(sets, self.cascade.second_, strict=True)
        )
        self.on_whole_corpus: Any = None

    def inputs(self, clips: list[Clip], lips: list[Array] | None, condition: Condition) -> Any:
        """Return clips in the classifier's form. Noise leaves their lip features as they are."""
        altered = list(map(condition, clips))
        if lips is None or condition.video != "intact":
            lips = self._lips_of(altered)
        return self.shipped.form_.transform(self._sequences(altered, lips))

    def _choice(self, plan: Plan, groups: Sequence[str] | None) -> Choice:
        if self.method not in WIDE_GRIDS:
            raise AvsrError(f"a wide search needs one of {', '.join(WIDE_GRIDS)}")
        sequences = self._sequences(self.clips, self.train_lips)
        width = sequences[0].shape[1]
        # The lips come last in a frame, so keeping fewer of their components is cutting it short.
        of_lips = self.train_lips[0].shape[1] if self.train_lips else 0
        widths = dict.fromkeys(
            min(width, width - of_lips + (n or of_lips)) for n in plan.components
        )
        folds = inner_folds(self.codes, groups)
        return wide_search(self.method, plan.forms, [*widths], sequences, self.codes, folds)

    def _second_stages(self, estimator: Any, complementary: bool) -> SecondStages:
        return self.second_stages.setdefault(
            (repr(estimator), complementary),
            SecondStages(estimator, self.X, self.codes, complementary=complementary),
        )

    def _lips_of(self, clips: list[Clip]) -> list[Array] | None:
        mouths = [replace(clip, samples=None, cepstra=None) for clip in clips]
        return self.lips and _described(self.lips, mouths, on_rows=self.sound is not None)

    def _sequences(self, clips: list[Clip], lips: list[Array] | None) -> list[Array]:
        streams = filter(None, [self.sound and self.sound.transform(clips), lips])
        return [np.hstack(parts)[:, : self.width] for parts in zip(*streams, strict=True)]

    def columns(self, variant: Variant, test: "Trial") -> dict[str, Any]:
        """Return one variant's columns."""
        pairs = self._pairs(variant, test)
        candidates, fired = _shortlist_and_trigger(variant, test.scores, pairs)
        second = variant.second_estimator(self.search.estimator)
        if variant.second == "tuned":
            second = self._tuned(second, variant)

        def decided_by(estimator: Any, complementary: bool) -> Array:
            model_for = self._second_stages(estimator, complementary)
            scores = second_stage_scores(test.X, candidates, fired, model_for)
            return self.words[winners(candidates, scores)]

        shipped = variant == DEFAULT
        answers = self.words[self.cascade.predict(test.X)] if shipped else decided_by(second, True)
        within_reach = fired & (candidates == test.codes[:, None]).any(axis=1)
        return {
            "variant": variant.name,
            "settings": json.dumps(self.settings),
            "pairs": ", ".join("-".join(pair) for pair in self.words[pairs]),
            "fired": fired,
            "plain": self.words[candidates[:, 0]],
            "prediction": answers,
            "control": decided_by(second_stage_of(self.search.estimator, 1), False),
            "ceiling": self.words[np.where(within_reach, test.codes, candidates[:, 0])],
        }

    def _pairs(self, variant: Variant, test: "Trial | None") -> Array:
        if test is None or variant.pairs_from == "training":
            return conflict_pairs(
                self.shipped.confusion_, variant.n_pairs, both_ways=variant.both_ways
            )
        if variant.pairs_from == "test":
            truth, answers = test.codes, test.scores.argmax(axis=1)
        elif variant.pairs_from == "corpus":
            truth, answers = self._seventy_thirty(test)
        else:
            truth, answers = self.codes, self.search.predict_out_of_fold(test.training_X)
        confusion = confusion_counts(truth, answers, np.arange(len(self.words)))
        return conflict_pairs(confusion, variant.n_pairs, both_ways=variant.both_ways)

    def _seventy_thirty(self, test: "Trial") -> tuple[Array, Array]:
        """Follow the paper: train on 70% of all the items, and answer for the other 30%."""
        codes = np.concatenate([self.codes, test.codes])
        by_name = np.argsort([clip.name for clip in (*self.clips, *test.clips)])
        seen, unseen = train_test_split(
            by_name, test_size=0.3, random_state=0, stratify=codes[by_name]
        )
        if self.on_whole_corpus is None:
            clean = take([*self.X, *self.inputs(test.clips, None, Condition())], seen)
            self.on_whole_corpus = clone(self.search.estimator).fit(clean, codes[seen])
        heard = take([*test.training_X, *test.X], unseen)
        return codes[unseen], self.on_whole_corpus.predict(heard)

    def _tuned(self, second: Any, variant: Variant) -> Any:
        """Choose the second stage whose whole cascade is most often right on the inner folds.

        Examples are split before they are copied into absent classes, and decisions are scored
        against the original labels.
        """
        X, pairs = self.X, self._pairs(variant, None)
        options = [
            clone(second).set_params(**settings)
            for settings in ParameterGrid(SECOND_STAGE_GRIDS[self.method])
        ]
        right = np.zeros(len(options))
        for (train, held), first in zip(self.search.folds, self.search.models, strict=True):
            inputs = take(X, held)
            candidates, fired = _shortlist_and_trigger(variant, class_scores(first, inputs), pairs)
            for number, option in enumerate(options):
                model_for = SecondStages(option, take(X, train), self.codes[train])
                scores = second_stage_scores(inputs, candidates, fired, model_for)
                right[number] += np.sum(winners(candidates, scores) == self.codes[held])
        return options[int(right.argmax())]


class Trial:
    """What the variants share in one condition: the test clips, their inputs and first scores."""

    def __init__(self, stages: Stages, test: Examples, condition: Condition) -> None:
        self.clips, self.codes = list(test.clips), np.searchsorted(stages.words, test.texts)
        self.X = stages.inputs(self.clips, None, condition)
        self.scores = class_scores(stages.cascade.first_, self.X)
        self.stages, self.condition = stages, condition

    @functools.cached_property
    def training_X(self) -> Any:
        """The training clips in the same condition, which only show which pairs are confused."""
        stages = self.stages
        return stages.inputs(stages.clips, stages.train_lips, self.condition.for_training())


class _KeepingSearch(WordClassifier):
    """The library's classifier, which also keeps its inner folds' models for the variants."""

    def _search(self, *arguments: Any) -> Search:
        self.search_ = super()._search(*arguments)
        return self.search_


def _scaled(part: Transformer, plan: Plan | None) -> Any:
    if plan is None:
        return WordSystem(part, None, None).features
    return ScaledFeatures(part, max(filter(None, plan.components), default=None))


def _word_alone(clip: Clip) -> Clip:
    """Cut a clip of sound down to its loud frames, and a margin."""
    if clip.samples is None or clip.has_video or clip.clean is not None:
        raise AvsrError(f"{clip.name}: only clean sound with no video can be endpointed")
    hop = clip.rate // ROW_RATE
    power = np.add.reduceat(clip.samples**2, np.arange(0, len(clip.samples), hop))
    (loud,) = np.nonzero(power >= power.max() / 10 ** (_SPEECH_RANGE / 10))
    start, end = loud[0], loud[-1] + 1
    samples = clip.samples[max(0, start - _MARGIN_ROWS) * hop : (end + _MARGIN_ROWS) * hop]
    return replace(clip, samples=samples, duration=len(samples) / clip.rate)


# The four classifiers are four experiments on the same features, which the cache lets them share.
@cached
def _fitted(features: Any, clips: list[Clip]) -> Any:
    return clone(features).fit(clips)


@cached
def _described(features: Any, clips: list[Clip], *, on_rows: bool) -> list[Array]:
    return [rows_of(features, clip) for clip in clips] if on_rows else features.transform(clips)


def _shortlist_and_trigger(variant: Variant, scores: Array, pairs: Array) -> tuple[Array, Array]:
    candidates = shortlist(scores, variant.n_candidates)
    return candidates, np.any(pairs_present(candidates[:, : variant.within], pairs), axis=1)
