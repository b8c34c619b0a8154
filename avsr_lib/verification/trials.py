"""Answers that a system gives to recordings that it was not trained on, clean and degraded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from avsr_lib.clip import Clip
from avsr_lib.conditions.condition import Condition
from avsr_lib.corpora.recording import Recording
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.protocols import Fold, inner_groups
from avsr_lib.evaluation.runner import Tester, run_folds
from avsr_lib.systems.hypothesis import Hypothesis
from avsr_lib.systems.system import System
from avsr_lib.systems.training import clips_for, fit_system
from avsr_lib.verification.quality import has_sound

_PARTS = 4  # a fold holds out one part
_FOLDS = 3
# By task. The share of a corpus that a fold trains on, between a least and a most number:
_TRAINED = {"words": (0.35, 60, 400), "sentences": (0.15, 30, 200)}
_CLEAN = {"words": 120, "sentences": 30}
_DEGRADED = {"words": 70, "sentences": 28}
_REVERSED = {"words": 24, "sentences": 6}
_NOISES = (
    Condition("babble-train", (-10, 0)),
    Condition("car-train", (-15, 5)),
    Condition("babble-train", (0, 15)),
)
_ONE_STREAM = (Condition(video="missing"), Condition(sound="missing"))


class Trial(NamedTuple):
    """One answer. A reversed clip stands in for words that the system does not know."""

    recording: Recording
    kind: Literal["clean", "degraded", "reversed"]
    clip: Clip
    hypothesis: Hypothesis
    is_held_out: bool


def run_trials(system: System, recordings: Sequence[Recording], task: str) -> list[Trial]:
    """Return the answers of copies of a system, each trained on a bounded part of the recordings.

    If no such part is enough to train on, the answers are the system's own, and not held out.
    """
    if trials := _trials(system, list(_folds(recordings, task)), task):
        return trials
    return _trials(system, [Fold("all", (), tuple(_shuffled(recordings)), None)], task)


def _trials(system: System, folds: list[Fold], task: str) -> list[Trial]:
    """Test an equal share of each fold. A recording's turn among them all chooses its faults."""
    folds = [replace(fold, test=fold.test[: _CLEAN[task] // len(folds)]) for fold in folds]
    tested = _shuffled([recording for fold in folds for recording in fold.test])
    turns = {recording.name: turn for turn, recording in enumerate(tested)}

    def train(fold: Fold) -> Tester[list[Trial]]:
        try:
            copy = fit_system(system, fold.train, groups=fold.groups) if fold.train else system
        except (AvsrError, ValueError):
            return lambda *_: []
        return lambda held, versions: [
            Trial(recording, kind, version, copy.decode([version])[0], copy is not system)
            for recording, clip in zip(held, clips_for(system, held), strict=True)
            for kind, version in versions(clip, turns[recording.name])
        ]

    every = partial(_versions, system, task, len(tested))
    found = run_folds(train, folds, {"every version": every}, jobs=1)
    trials = [trial for answers in found for trial in answers["every version"]]
    return sorted(trials, key=lambda trial: turns[trial.recording.name])


def _versions(
    system: System, task: str, n_tested: int, clip: Clip, turn: int
) -> Iterator[tuple[str, Clip]]:
    """Yield a clip as it is and, if its turn is early enough, degraded and reversed."""
    yield "clean", clip
    # With few recordings, each is degraded in two ways.
    for fault in range(turn, min(_DEGRADED[task], 2 * n_tested), n_tested):
        yield from (("degraded", version) for version in _degraded(clip, system, fault))
    if turn < _REVERSED[task]:
        yield "reversed", _reversed(clip)


def in_turns(recordings: Sequence[Recording]) -> list[Recording]:
    """Shuffle recordings, so that however few are taken from the front, every word is there."""
    seen: Counter[str] = Counter()
    turns = []
    for recording in (shuffled := _shuffled(recordings)):
        turns.append(min(seen[word] for word in recording.words))
        seen.update(recording.words)
    return [shuffled[index] for index in np.argsort(turns, kind="stable")]


def _folds(recordings: Sequence[Recording], task: str) -> Iterator[Fold]:
    """Hold out whole talkers, or with one talker a take of each word."""
    ordered = in_turns(recordings)
    talkers = list(dict.fromkeys(recording.talker for recording in ordered))
    if len(talkers) > 1:
        units = [talkers.index(recording.talker) for recording in ordered]
    else:
        seen: Counter[str] = Counter()
        units = []
        for recording in ordered:
            units.append(seen[key := recording.text if task == "words" else ""])
            seen[key] += 1
    n_parts = min(_PARTS, max(units) + 1)
    share, least, most = _TRAINED[task]
    vocabulary = {word for recording in recordings for word in recording.words}
    budget = max(int(np.clip(share * len(ordered), least, most)), 2 * len(vocabulary))
    for part in range(min(_FOLDS, n_parts) if n_parts > 1 else 0):
        pairs = list(zip(ordered, units, strict=True))
        trained = in_turns([item for item, unit in pairs if unit % n_parts != part])
        if part and len(trained) > budget:
            return
        trained, budget = trained[:budget], budget - len(trained)
        known = Counter(word for item in trained for word in item.words)
        held = [item for item, unit in pairs if unit % n_parts == part]
        if held := [item for item in held if all(known[word] for word in item.words)]:
            # A system asks for two examples of each word.
            lone = [item for item in trained if min(known[word] for word in item.words) < 2]
            train = (*trained, *lone)
            yield Fold(str(part), train, tuple(held), inner_groups(train))


def _degraded(clip: Clip, system: System, turn: int) -> list[Clip]:
    """Return the clip with the fault whose turn it is, of those that it can have."""
    faults = list(_NOISES) if has_sound(clip) else []
    if clip.has_video:
        faults.append(Condition(video="blurred"))
    if clip.has_video and has_sound(clip):
        faults += _ONE_STREAM if system.tolerates_missing_stream else [Condition(video="frozen")]
    return [faults[turn % len(faults)].drawn(turn)(clip, seed=7)] if faults else []


def _reversed(clip: Clip) -> Clip:
    samples, cepstra = (None if x is None else x[::-1].copy() for x in (clip.samples, clip.cepstra))
    mouths = {view: images[::-1].copy() for view, images in clip.mouths.items()}
    return replace(clip, samples=samples, cepstra=cepstra, mouths=mouths)


def _shuffled(items: Sequence) -> list:
    return [items[index] for index in np.random.default_rng(0).permutation(len(items))]
