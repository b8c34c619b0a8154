"""A trained system that can be kept in a file, and put to work on new recordings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from avsr_lib.clip import Clip
from avsr_lib.conditions.condition import CLEAN, Condition
from avsr_lib.corpora.corpus import Corpus
from avsr_lib.corpora.examples import require_examples
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.endpointing.utterances import UtteranceFinder
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.protocols import inner_groups
from avsr_lib.fusion.weighting import Rule
from avsr_lib.recognition.alignment import align_file
from avsr_lib.recognition.known_mouths import remember_mouths
from avsr_lib.recognition.model_file import read_model, write_model
from avsr_lib.recognition.takes import read_take, utterances_of
from avsr_lib.recognition.timed_words import Rejection
from avsr_lib.recognition.trained_parts import TrainedParts
from avsr_lib.recognition.transcript import Transcript
from avsr_lib.systems.hypothesis import Hypothesis
from avsr_lib.systems.registry import DEFAULT_SYSTEM
from avsr_lib.systems.system import require_own_decode
from avsr_lib.systems.training import (
    clips_for,
    fit_system,
    system_for,
    usable_part,
)
from avsr_lib.verification.training import train_verifier
from avsr_lib.verification.verifier import Verdict

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Recognizer(TrainedParts):
    """Train on a corpus, save, load, and recognise files.

    Attributes
    ----------
    name
        The system's name, such as ``"tandem"``.
    system
        The fitted estimator from clips to texts, with its whole front end.
    finder
        Cuts a take into clips for it.
    vocabulary
        The words that it knows, sorted.
    cropped
        Whether it was trained on videos that show only the mouth.
    n_recordings
        How many recordings it was trained on.
    skipped
        After `train`: the name of each recording that was left out, with the reason. This is
        not saved.
    mouths
        The mean mouths of up to 24 training clips, as uint8 (clips, 48, 64), if it reads lips.
        They show a mirrored video for what it is, and place a hand-made crop.
    verifier
        Calibrates the confidences, and rejects what is no known word. A model from a file in
        format 1 has none: it rejects nothing, and its confidences are the system's posteriors.

    Examples
    --------
    >>> from avsr_lib import load_corpus
    >>> model = Recognizer.train("builtin", system="hmm", streams="audio")
    >>> model.recognize(load_corpus("builtin")["alto/seven-1"].path).text
    'seven'
    """

    @classmethod
    def train(
        cls,
        corpus: Corpus | Path | str,
        system: Any = None,
        streams: str | None = None,
        *,
        talkers: Sequence[str] | None = None,
        cropped: bool = False,
        grammar: str | None = None,
        options: Mapping[str, Any] | None = None,
        jobs: int | None = None,
    ) -> "Recognizer":
        """Train on a corpus's train split, or on all of a corpus that has no splits.

        Parameters
        ----------
        corpus
            A folder, a manifest or a name, as `load_corpus` takes; or a loaded corpus.
        system
            A name or any estimator, as in `build_system`. By default ``pyramid`` for words, and
            ``weighted`` for sentences.
        streams
            ``audio``, ``video`` or ``av``. By default, all that there are.
        talkers
            As in `load_corpus`.
        cropped
            As in `load_corpus`.
        grammar
            For sentences, as in `Grammar.parse`. By default it is inferred from the transcripts.
        options
            The system's settings, as in `build_system`, such as ``{"video": MyFrontEnd()}``.
        jobs
            The number of processes that read the recordings, as in `parallel_map`.
        """
        corpus = load_corpus(corpus, talkers=talkers, cropped=cropped).training_part()
        options = {**(options or {}), **({} if grammar is None else {"hmm__grammar": grammar})}
        untrained = system_for(corpus, system, streams, **options)
        require_own_decode(untrained)
        if not untrained.open_vocabulary:
            require_examples(corpus)
        usable = usable_part(corpus, untrained, jobs=jobs)
        recordings = sorted(usable, key=lambda recording: recording.name)
        if not untrained.open_vocabulary:
            require_examples(replace(corpus, skipped=usable.skipped), recordings)
        trained = fit_system(untrained, recordings, groups=inner_groups(recordings))
        name = system if isinstance(system, str | None) else type(system).__name__
        clips = clips_for(trained, recordings)
        return cls(
            name or DEFAULT_SYSTEM[corpus.task],
            trained,
            UtteranceFinder(corpus.task, trained.any_length).fit(clips),
            tuple(sorted({*usable.vocabulary, *trained.added_words})),
            all(recording.cropped for recording in recordings),
            len(recordings),
            tuple(usable.skipped),
            remember_mouths(clips),
            train_verifier(trained, recordings, corpus.task),
        )

    def with_words(self, lexicon: Mapping[str, str | Sequence[str]]) -> "Recognizer":
        """Return a copy of a ``phones`` model that also knows some words. Nothing is retrained.

        Parameters
        ----------
        lexicon
            Words with their pronunciations in ARPAbet, such as ``{"zed": "Z EH D"}``, or from
            `read_lexicon`. A word whose pronunciation is ``""`` is looked up in CMUdict.
        """
        system = self.system.with_words(lexicon)
        vocabulary = tuple(sorted({*self.vocabulary, *system.added_words}))
        return replace(self, system=system, vocabulary=vocabulary)

    def with_rule(self, rule: Rule) -> "Recognizer":
        """Return a copy that weights its streams by another rule. Nothing is retrained.

        The copy keeps the calibration of its confidences, which was fitted under the old rule.
        To fit that too, give the rule to `train`, as ``options={"rule": rule}``.

        Parameters
        ----------
        rule
            A function like `evidence_weights`.
        """
        if "rule" not in self.system.get_params(deep=False):
            raise AvsrError(f"{self.name} has no weighting rule; weighted, hybrid and phones do")
        return replace(self, system=copy(self.system).set_params(rule=rule))

    def save(self, path: Path | str) -> None:
        """Write one file, whole or not at all. Only an earlier model is ever replaced."""
        parts = {key: value for key, value in vars(self).items() if key != "skipped"}
        write_model(Path(path).expanduser(), parts)

    @classmethod
    def load(cls, path: Path | str, parts: Iterable[Any] = ()) -> "Recognizer":
        """Read a file that `save` wrote. Nothing in it is run as code.

        Parameters
        ----------
        path
            The file.
        parts
            Your own classes and functions, if the model has any. The file holds only their names
            and their state, and they are matched by name.
        """
        return read_model(Path(path).expanduser(), cls, parts)

    def recognize(
        self,
        path: Path | str,
        *,
        cropped: bool | None = None,
        accept_all: bool = False,
        alter: Callable[[Clip], Clip] | None = None,
    ) -> Transcript:
        """Find the speech in a sound or video file, and return its words.

        Other sounds, a voice over lips that are still, unknown words and incomplete sentences
        are listed in the transcript's ``rejected``.

        Parameters
        ----------
        path
            The file. It may hold several utterances, with pauses between them.
        cropped
            Whether the video shows only the mouth. By default, it does if the training videos
            did and its first frame shows no face.
        accept_all
            Give the nearest known words for everything that is found, and reject nothing.
        alter
            Applied to the file's signals first, such as a noisy `Condition`.

        Raises
        ------
        AvsrError
            If the file cannot be read, or lacks a stream that the system cannot do without.
        """
        take = read_take(self, Path(path).expanduser(), cropped)
        take = take if alter is None else take._replace(clip=alter(take.clip))
        utterances, rejected, weights = [], [], []
        with threadpool_limits(1):
            for speech, offset, clip in utterances_of(self, take):
                (hypothesis,) = self.system.decode([clip])
                words, reason = self._verdict(clip, hypothesis, accept_all)
                # A word system knows no times, so its word is where the speech was found.
                times = [
                    speech if self.finder.task == "words" else (offset + w.start, offset + w.end)
                    for w in words
                ]
                if reason is not None:
                    rejected.append(Rejection.of(words, speech, reason, hypothesis.stream_weights))
                elif words:
                    pairs = zip(words, times, strict=True)
                    utterances.append(tuple(word.at(*span) for word, span in pairs))
                    weights.append(hypothesis.stream_weights)
        source = take.recording.path, take.recording.span()[1]
        return Transcript(tuple(utterances), tuple(rejected), tuple(weights), *source)

    def align(
        self, path: Path | str, text: str, *, cropped: bool | None = None, accept_all: bool = False
    ) -> Transcript:
        """Find when each word of a known transcript is said: forced alignment.

        Parameters
        ----------
        path
            A sound or video file. It may hold many utterances.
        text
            All that is said, in any order of the model's words; a ``phones`` model takes any word
            that it can pronounce. Capitals and punctuation are ignored. For a model of single
            words, the talker must pause after each.
        cropped
            As in `recognize`.
        accept_all
            Align the words even if the file seems to say something else.

        Raises
        ------
        AvsrError
            If a word is not in the vocabulary, or the transcript does not fit the file.
        """
        return align_file(self, Path(path).expanduser(), text, cropped, accept_all)

    def evaluate(
        self,
        corpus: Corpus | Path | str,
        conditions: Sequence[Condition] = (CLEAN,),
        *,
        protocol: str = "split",
        jobs: int | None = None,
    ) -> "pd.DataFrame":
        """Test on a corpus's test split, or on all of one without splits. Nothing is rejected.

        Parameters
        ----------
        corpus
            A folder, a manifest or a name, as `load_corpus` takes; or a loaded corpus.
        conditions
            The noises and faults to test in, such as ``sweep("babble", [0, None])``.
        protocol
            ``dev`` tests its dev split instead.
        jobs
            The number of processes, as in `parallel_map`.

        Returns
        -------
        pandas.DataFrame
            Rows as from `Experiment.run`, for `score_table`. ``attrs["unknown_words"]`` has
            the words that the model lacks, which count as errors.
        """
        from avsr_lib.recognition.scoring import score_model  # recognising needs no tables

        return score_model(self, load_corpus(corpus), conditions, protocol, jobs)

    def _verdict(self, clip: Clip, hypothesis: Hypothesis, accept_all: bool) -> Verdict:
        if self.verifier is None:
            return Verdict(hypothesis.words, None)
        if not accept_all:
            return self.verifier.judge(clip, hypothesis)
        return Verdict(self.verifier.judge(clip, replace(hypothesis, fragment=None)).words, None)

    def __repr__(self) -> str:
        return (
            f"Recognizer({self.name!r}, streams={self.system.streams!r}, "
            f"vocabulary={len(self.vocabulary)}, recordings={self.n_recordings})"
        )
