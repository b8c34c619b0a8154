"""Whether a sound at a prompt is speech, before there is any model of the talker."""

import functools
import threading

from avsr_lib.arrays import Array
from avsr_lib.audio.voicing import voicing
from avsr_lib.clip import Clip
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.verification.speech_detector import SpeechDetector

# The least score of the detector. A sneeze scores like a poor word, but has no voiced vowel.
_LEAST_IF_VOICED, _LEAST_IF_UNVOICED = 0.45, 0.6
_VOWEL = 6  # frames of 10 ms

_fitting = threading.Lock()


def sounds_like_speech(samples: Array) -> bool:
    """Say whether 16 kHz sound of shape (samples,) is speech, and not a sneeze or a knock."""
    clip = Clip("live", len(samples) / Clip.rate, samples)
    is_voiced = voicing(samples, Clip.rate).voiced.sum() >= _VOWEL
    score = speech_detector().decision_function([clip])[0]
    return bool(score >= (_LEAST_IF_VOICED if is_voiced else _LEAST_IF_UNVOICED))


def speech_detector() -> SpeechDetector:
    """Return a detector that has learnt the built-in voices. The first call takes seconds."""
    with _fitting:
        return _fitted_detector()


@functools.cache
def _fitted_detector() -> SpeechDetector:
    return SpeechDetector().fit([take.clip(views=()) for take in load_corpus("builtin")])
