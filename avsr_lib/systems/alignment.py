"""Frame labels for training: the forced alignment of clean sound with its transcript."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from avsr_lib.arrays import Array, Batch
from avsr_lib.cache.memoise import cached
from avsr_lib.clip import Clip
from avsr_lib.corpora.faults import is_muted
from avsr_lib.errors import AvsrError
from avsr_lib.features.audio import ENERGY, AudioFeatures
from avsr_lib.features.front_end import rows_of
from avsr_lib.hmm.decoder import Alignment, Segment
from avsr_lib.hmm.model_set import Topology
from avsr_lib.hmm.sentence import SentenceHMM
from avsr_lib.lazy import Lazy
from avsr_lib.spool import spooled

Targets = Literal["word", "third", "state"]


@dataclass(frozen=True, eq=False)
class TrainingAlignment:
    """Where the words and states of each training utterance lie.

    Attributes
    ----------
    topology
        The states of the models that made the alignment.
    paths
        One for each utterance.
    """

    topology: Topology
    paths: list[Alignment]

    @property
    def segments(self) -> list[tuple[Segment, ...]]:
        """Each utterance's words and silences."""
        return [path.segments for path in self.paths]

    def labels(self, targets: Targets) -> list[Array]:
        """Return an integer class for each frame of each utterance.

        Parameters
        ----------
        targets
            ``"word"``: a class for each word, and one for silence and pauses. ``"state"``: one
            for each HMM state. ``"third"``: each word's states in three groups.
        """
        word, starts = self.topology.word_of_state, self.topology.starts
        state = np.arange(len(word))
        third = 3 * word + 3 * (state - starts[word]) // np.diff(starts)[word]
        classes = {"word": word, "third": third, "state": state}
        if targets not in classes:
            raise AvsrError(f"targets must be one of {', '.join(classes)}, not {targets!r}")
        return [classes[targets][path.states] for path in self.paths]


def align_training_clips(
    clips: Sequence[Clip], texts: Sequence[str], lips: Batch | None = None
) -> TrainingAlignment:
    """Train word HMMs from a flat start, and align each clip with its transcript.

    Parameters
    ----------
    clips
        Clean training clips.
    texts
        Their transcripts.
    lips
        Their lip features, of shape (rows, features), which are aligned in place of the sound
        unless every clip has sound.
    """
    if lips is None or all(clip.has_audio and not is_muted(clip) for clip in clips):
        return align_features(clips, texts, spooled_mfccs(clips), is_sound=True)
    return align_features(clips, texts, lips, is_sound=False)


def spooled_mfccs(clips: Sequence[Clip]) -> Batch:
    """Return the 39 audio features of each clip, of shape (rows, 39), for alignment."""
    return spooled(map(partial(rows_of, AudioFeatures("39").fit(clips)), clips))


def without_noise(clips: Sequence[Clip]) -> Sequence[Clip]:
    """Return training clips as they were before any noise was added to them."""
    return Lazy(lambda clip: clip.clean or clip, clips)


def align_features(
    clips: Sequence[Clip], texts: Sequence[str], batch: Batch, *, is_sound: bool
) -> TrainingAlignment:
    """Do as `align_training_clips` does, with features that are already at hand.

    Parameters
    ----------
    clips
        Clean training clips.
    texts
        Their transcripts.
    batch
        Their features, of shape (rows, features).
    is_sound
        Whether those are the 39 audio features, whose energy then guides the flat start.
    """
    alignment = _alignment(batch, list(map(str, texts)), is_sound)
    for index, path in enumerate(alignment.paths):
        if not path.segments:
            clip = clips[index]
            raise AvsrError(f"{clip.name}: {clip.duration:.2f} s is too short for {texts[index]!r}")
    return alignment


@cached
def _alignment(batch: Batch, texts: list[str], with_energy: bool) -> TrainingAlignment:
    activity = [x[:, ENERGY].copy() for x in batch] if with_energy else None
    model = SentenceHMM().fit(batch, texts, activity=activity)
    return TrainingAlignment(model.models_.topology, model.align(batch, texts))
