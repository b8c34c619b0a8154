"""Training a verifier, from nothing but the recordings that its system was trained on."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from avsr_lib.arrays import Array
from avsr_lib.audio.repair import bandwidth
from avsr_lib.clip import Clip
from avsr_lib.corpora.recording import Recording
from avsr_lib.systems.hypothesis import Hypothesis
from avsr_lib.systems.system import System
from avsr_lib.systems.training import clips_for
from avsr_lib.verification.calibration import ScoreNorm, logistic_fit, lower_bound
from avsr_lib.verification.measures import Measures, Reference
from avsr_lib.verification.quality import TELEPHONE_RATE, clarity, has_sound, sharpness
from avsr_lib.verification.speech_detector import SpeechDetector
from avsr_lib.verification.templates import WordTemplates
from avsr_lib.verification.trials import Trial, in_turns, run_trials
from avsr_lib.verification.verifier import Verifier

_LOSS = {"words": 0.04, "sentences": 0.002}  # the share of right answers that may score too low
_TEMPLATES, _MOST_TEMPLATES = 24, 600  # of each word, and in all
_SAMPLE = 25  # clips that show what is usual
_MOSTLY = 0.6  # of its words; a sentence with a slip in it should be accepted too
_WAY_TO_REVERSED = 0.5
_LEAST_GAIN = 40.0  # nats
_UNKNOWN_SHARE = 0.05  # of what a confidence is calibrated on
_PRIOR = (0.0, 1.0, 0.5, 0.0)  # for `Verifier.coef`


class _Answer(NamedTuple):
    kind: str
    hypothesis: Hypothesis
    found: Measures
    marks: list[bool]  # whether each word is right
    is_held_out: bool


def train_verifier(system: System, recordings: Sequence[Recording], task: str) -> Verifier:
    """Calibrate a `Verifier` for any trained system. The work is bounded, however large the corpus.

    Parameters
    ----------
    system
        Copies of it are trained on parts of the recordings, and tried on the others.
    recordings
        What it was trained on.
    task
        ``"words"`` or ``"sentences"``.
    """
    # Training has already said all that there is to say about these recordings.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        reference, sounds = _reference(system, recordings, task)
        detector = SpeechDetector().fit(list(sounds.values())) if sounds else None
        one_talker = len({recording.talker for recording in recordings}) == 1
        answers = [
            _measured(trial, reference, list(sounds), one_talker)
            for trial in run_trials(system, recordings, task)
            if trial.hypothesis.words
        ]
    right = [answer for answer in answers if np.mean(answer.marks) > _MOSTLY]
    unknown = [answer.found for answer in answers if answer.kind == "reversed"]
    gains = [part.gain for answer in right if (part := answer.hypothesis.fragment)]
    norms = _norms([answer.found for answer in right], unknown, task)
    verifier = Verifier(reference, detector, norms, 0, max([_LEAST_GAIN, *gains]), np.array(_PRIOR))
    clean = [verifier.goodness(answer.found) for answer in right if answer.kind == "clean"]
    # Takes from one sitting are more alike than later speech will be, so the threshold also
    # goes at least halfway towards the stand-ins for unknown words.
    towards = _WAY_TO_REVERSED * np.median([*map(verifier.goodness, unknown)] or 0)
    threshold = float(min(lower_bound(np.array(clean), _LOSS[task]), towards, -1))
    return replace(verifier, threshold=threshold, coef=_platt_scaling(verifier, answers))


def _reference(
    system: System, recordings: Sequence[Recording], task: str
) -> tuple[Reference, dict[Recording, Clip]]:
    """Describe the training clips. Also return the sounds that are examples, in their order."""
    ordered = in_turns(recordings)
    sample = list(clips_for(system, ordered[:_SAMPLE]))
    clear, sharp = (float(np.median([*map(of, sample)])) for of in (clarity, sharpness))
    if not clear:
        return Reference(task, clear, sharp), {}
    n_words = len({word for recording in recordings for word in recording.words})
    most = min(_TEMPLATES * n_words, max(_MOST_TEMPLATES, 2 * n_words))
    chosen = ordered[: most if task == "words" else _SAMPLE]
    sounds = {item: clip for item in chosen if has_sound(clip := item.clip(True, ()))}
    widths = [bandwidth(clip.samples, clip.rate) for clip in sample if clip.samples is not None]
    rates = dict.fromkeys([min(clip.rate for clip in sounds.values()), TELEPHONE_RATE])
    scores_match = system.scores_match
    templates = tuple(
        WordTemplates(rate).fit(list(sounds.values()), [item.text for item in sounds])
        for rate in (rates if task == "words" and not scores_match else ())
    )
    return Reference(task, clear, sharp, float(np.median(widths)), templates, scores_match), sounds


def _measured(
    trial: Trial, reference: Reference, examples: list[Recording], one_talker: bool
) -> _Answer:
    own = trial.recording
    seen = [
        place
        for place, example in enumerate(examples)
        if (example.name == own.name if one_talker else example.talker == own.talker)
    ]
    found = reference.measure(trial.clip, trial.hypothesis, seen)
    if not trial.is_held_out:
        found = found._replace(score=np.nan, margin=np.nan, lip_score=np.nan)
        found = found._replace(match=np.nan) if reference.scores_match else found
    heard = [word.text for word in trial.hypothesis.words]
    said = () if trial.kind == "reversed" else own.words
    blocks = SequenceMatcher(None, heard, said, autojunk=False).get_matching_blocks()
    marks = [any(a <= place < a + n for a, _, n in blocks) for place in range(len(heard))]
    return _Answer(trial.kind, trial.hypothesis, found, marks, trial.is_held_out)


def _norms(right: list[Measures], unknown: list[Measures], task: str) -> dict[str, ScoreNorm]:
    faults = np.array([found.faults for found in right])
    norms = {
        name: norm
        for name in ("score", "margin", "match", "lip_score", "movement")
        if (norm := ScoreNorm.of(np.array([getattr(x, name) for x in right], float), faults))
    }
    if norm := norms.get("margin"):
        # Log-odds have a scale of their own, and may hardly vary among right answers.
        norms["margin"] = replace(norm, spread=1.0)
    # A score that is as high for reversed speech tells nothing. Nor does a word's negative one,
    # which is a log-likelihood that grows with its length, or else the margin over again.
    if norm := norms.get("score"):
        drop = -np.median([norm.z(found.score, found.faults) for found in unknown] or 0)
        if drop < 0.5 or (task == "words" and norm.coef[0] < 0):
            del norms["score"]
    return norms


def _platt_scaling(verifier: Verifier, answers: list[_Answer]) -> Array:
    rows = [
        (verifier.features(word, answer.found), is_right, answer.kind == "reversed")
        for answer in answers
        for word, is_right in zip(answer.hypothesis.words, answer.marks, strict=True)
        if answer.is_held_out
    ]
    if not rows:
        return verifier.coef
    features, right, is_unknown = map(np.array, zip(*rows, strict=True))
    weights = np.where(is_unknown, _UNKNOWN_SHARE / max(is_unknown.mean(), _UNKNOWN_SHARE), 1)
    return logistic_fit(features, right, weights, verifier.coef)
