"""What is measured of an answer, and of the clip that it was given for."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from avsr_lib.arrays import Array
from avsr_lib.audio.repair import bandwidth
from avsr_lib.clip import Clip
from avsr_lib.endpointing.speech import Span, activity
from avsr_lib.systems.hypothesis import Hypothesis, Word
from avsr_lib.verification.quality import clarity, has_sound, is_live, lip_movement, sharpness
from avsr_lib.verification.templates import WordTemplates

_AS_GOOD = 0.8  # of the training clips' sharpness or bandwidth
_USUAL_FAULT = 0.2  # clean clips vary this much


def log_odds(word: Word) -> float:
    """Return the log-odds of a word's posterior, compressed so that no huge value rules a fit."""
    return float(np.arcsinh(logit(np.clip(word.confidence, 1e-6, 1 - 1e-12))))


class Measures(NamedTuple):
    """The measures of one answer. One that cannot be taken is NaN.

    Attributes
    ----------
    faults
        Shape (4,), each from 0 to 1: how much clarity the sound lacks, whether there is no sound,
        how much sharpness the picture lacks, and whether there is no live picture.
    score
        The system's own.
    margin
        A single word's `log_odds` against its rivals.
    match
        From `WordTemplates`, or from a system whose own score for the sound is one.
    lip_score
        The support that the system finds in the lips alone.
    movement
        Of the lips, during the speech.
    movement_away
        The same, before and after it.
    """

    faults: Array
    score: float
    margin: float = np.nan
    match: float = np.nan
    lip_score: float = np.nan
    movement: float = np.nan
    movement_away: float = np.nan

    @property
    def damage(self) -> float:
        """How degraded the worse stream is, from 0 to 1."""
        return max(0.0, float(self.faults.max()) - _USUAL_FAULT) / (1 - _USUAL_FAULT)


@dataclass(frozen=True, eq=False)
class Reference:
    """What the training clips were like, for new clips to be measured against.

    Attributes
    ----------
    task
        ``"words"`` or ``"sentences"``.
    clarity
        Their median `clarity`: 0 if the system hears no waveform.
    sharpness
        Their median `sharpness`: 0 if it reads no lips.
    bandwidth
        Their median bandwidth, in hertz.
    templates
        If it hears single words: templates at their own rate, then any for a narrower band.
    scores_match
        Whether the system's own score for the sound serves in place of templates.
    """

    task: str
    clarity: float
    sharpness: float
    bandwidth: float = 0.0
    templates: tuple[WordTemplates, ...] = ()
    scores_match: bool = False

    def measure(self, clip: Clip, answer: Hypothesis, without: Collection[int] = ()) -> Measures:
        """Measure an answer of one word or more, ``without`` some of the templates."""
        hears, sees = has_sound(clip), is_live(clip)
        faults = np.zeros(4)
        if self.clarity:
            faults[:2] = max(0, 1 - clarity(clip) / self.clarity), not hears
        if self.sharpness:
            faults[2:] = max(0, 1 - sees * sharpness(clip) / (_AS_GOOD * self.sharpness)), not sees
        score, match = answer.score, np.nan
        margin = log_odds(answer.words[0]) if self.task == "words" else np.nan
        if self.task == "sentences" and answer.stream_scores:
            # Unlike the joint score, this holds when the streams are out of step.
            score = sum(answer.stream_weights[s] * x for s, x in answer.stream_scores.items())
        if self.scores_match and hears:
            match = answer.stream_scores.get("audio", np.nan)
        elif self.templates and hears and clip.samples is not None:
            is_narrow = bandwidth(clip.samples, clip.rate) < _AS_GOOD * self.bandwidth
            match = self.templates[-1 if is_narrow else 0].match(clip, answer.text, without)
        if not sees:
            return Measures(faults, score, margin, match)
        lips = lip_movement(clip, self._speech(clip, answer))
        lip_score = answer.stream_scores.get("video", np.nan)
        return Measures(faults, score, margin, match, lip_score, *lips)

    def _speech(self, clip: Clip, answer: Hypothesis) -> Span:
        if self.task == "words" and (spans := activity(clip, "sound")):
            return spans[0][0], spans[-1][1]
        return answer.words[0].start, answer.words[-1].end
