"""An experiment: one system on one corpus, under one protocol, in any number of conditions."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from avsr_lib.audio.noise_sources import noise_source
from avsr_lib.corpora.corpus import Corpus
from avsr_lib.corpora.examples import require_examples
from avsr_lib.corpora.registry import folders_needed, load_corpus
from avsr_lib.corpora.splits import stored_list
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.conditions import CLEAN, Condition
from avsr_lib.evaluation.metrics import resampling_unit
from avsr_lib.evaluation.protocols import Fold, folds, holds_out_talkers
from avsr_lib.evaluation.settings import described
from avsr_lib.evaluation.tasks import answers_by_fold
from avsr_lib.systems.system import System
from avsr_lib.systems.training import system_for, usable_part

_CONDITIONS_IN_A_SAMPLE = 2


@dataclass(frozen=True)
class Experiment:
    """Train a system in each fold of a protocol, and test it in each condition.

    Trained systems and their answers are cached, so an interrupted run resumes. A system that
    holds code of your own is trained afresh every time, in this process.

    Attributes
    ----------
    corpus
        A corpus's name, the path of a folder or manifest, or a `Corpus`.
    system
        A name or any estimator, as in `build_system`. By default, the best system.
    streams
        ``audio``, ``video`` or ``av``. By default, all that the corpus has and the system reads.
    protocol
        As in `folds`.
    conditions
        The rooms, noises and faults to test in.
    options
        The system's settings, as in `build_system`.
    training
        The condition of the training clips. Where a noise has a ``-train`` form, that is used.
    talkers
        As in `load_corpus`.
    cropped
        As in `load_corpus`.
    per_talker
        Use only this many recordings of each talker, drawn with a fixed seed.
    listed
        Use only the recordings in this `stored_list`, so that a fuller copy gives the same results.
    held_out
        Run only the fold of this name, such as repetition ``"3"``.

    Examples
    --------
    >>> from avsr_lib import accuracy, sweep
    >>> noisy = sweep("white", [0, None])
    >>> rows = Experiment("builtin", "hmm", "audio", conditions=noisy, talkers=["alto"]).run()
    >>> accuracy(rows[rows.snr.isna()]).value
    100.0
    """

    corpus: str | Path | Corpus
    system: Any = None
    streams: str | None = None
    protocol: str = "split"
    conditions: Sequence[Condition] = (CLEAN,)
    options: Mapping[str, Any] = field(default_factory=dict)
    training: Condition = CLEAN
    talkers: Sequence[str] | None = None
    cropped: bool = False
    per_talker: int | None = None
    listed: str | None = None
    held_out: str | None = None

    @property
    def needs(self) -> tuple[str, ...]:
        """The folders under ``AVSR_DATA`` that it reads."""
        parts = (*self.conditions, self.training, *self.options.values())
        # A part may also need an extra or a pretrained model, which is not a folder's name.
        recorded = (n for part in parts for n in getattr(part, "needs", ()) if isinstance(n, str))
        return tuple(dict.fromkeys((*folders_needed(str(self.corpus), self.talkers), *recorded)))

    def settings(self) -> dict[str, Any]:
        """Return the definition in JSON's types, without what is left at its default."""
        default = Experiment("")
        named = ("corpus", "system", "streams", "protocol")
        return {
            name: described(getattr(self, name))
            for name in (item.name for item in fields(self))
            if name in named or getattr(self, name) != getattr(default, name)
        }

    def thinned(self) -> "Experiment":
        """Return the same experiment in a seeded choice of two of its conditions."""
        rng = np.random.default_rng(zlib.crc32(repr(self.settings()).encode()))
        chosen = rng.permutation(len(self.conditions))[:_CONDITIONS_IN_A_SAMPLE]
        return replace(self, conditions=tuple(self.conditions[i] for i in chosen))

    def load(self) -> Corpus:
        """Return the recordings that it uses."""
        corpus = load_corpus(self.corpus, talkers=self.talkers, cropped=self.cropped)
        if self.listed is not None:
            names = set(stored_list(self.listed))
            corpus = replace(corpus, recordings=[r for r in corpus if r.name in names], splits={})
        if self.per_talker is None:
            return corpus
        shuffled = sorted(corpus, key=lambda recording: zlib.crc32(recording.name.encode()))
        shares = ([r for r in shuffled if r.talker == talker] for talker in corpus.talkers)
        kept = [recording for share in shares for recording in share[: self.per_talker]]
        # A user's test split stays held out.
        return (
            corpus.keeping(kept) if corpus.layout else replace(corpus, recordings=kept, splits={})
        )

    def run(self, jobs: int | None = None) -> pd.DataFrame:
        """Run the experiment.

        Parameters
        ----------
        jobs
            The number of processes, as in `parallel_map`. It does not change the results.

        Returns
        -------
        pandas.DataFrame
            A row for each test item in each condition: ``item``, ``talker``, ``fold``,
            ``noise``, ``snr``, ``video``, ``truth``, ``prediction``, and ``new_talker``, which
            says that the protocol holds out talkers; and ``room``, if any is used. In ``attrs``,
            ``skipped`` lists each unusable recording with the reason, and ``unit`` says what
            an interval should resample.
        """
        corpus = self.load()
        system = system_for(corpus, self.system, self.streams, **self.options)
        distinct = list(dict.fromkeys(c.seen_by(system.streams) for c in self.conditions))
        training = self.training.seen_by(system.streams).for_training()
        # Refuse a wrong protocol or noise now: reading the recordings can take many minutes.
        self._folds(corpus, system)
        for condition in (*distinct, training):
            for file in (*condition.noise_files[:1], *condition.room_files):
                noise_source(file)
        corpus = usable_part(corpus, system, jobs=jobs)
        splits = self._folds(corpus, system)
        found = answers_by_fold(system, splits, training, distinct, jobs)
        tables = [
            item_rows(fold, condition).assign(**columns)
            for condition in dict.fromkeys(self.conditions)
            for fold, answers in zip(splits, found, strict=True)
            for columns in answers[condition.seen_by(system.streams)]
        ]
        rows = pd.concat(tables, ignore_index=True).assign(new_talker=holds_out_talkers(splits))
        rows.attrs.update(skipped=tuple(corpus.skipped), unit=resampling_unit(rows))
        return rows

    def _folds(self, corpus: Corpus, system: System) -> list[Fold]:
        every = folds(corpus, self.protocol)
        chosen = [fold for fold in every if self.held_out in (None, fold.name)]
        if not chosen:
            names = ", ".join(fold.name for fold in every)
            raise AvsrError(f"{corpus.name}: there is no fold {self.held_out}; they are {names}")
        for fold in chosen:
            if not fold.train or not fold.test:
                raise AvsrError(
                    f"{corpus.name}: fold {fold.name} has nothing to train or to test on"
                )
        if not system.open_vocabulary:
            require_examples(corpus, {fold.name: fold.train for fold in chosen})
        return chosen


def run_experiments(experiments: Mapping[str, Experiment], jobs: int | None = None) -> pd.DataFrame:
    """Run experiments, and return their rows in one table, with a column ``experiment``.

    Parameters
    ----------
    experiments
        By name.
    jobs
        The number of processes, as in `Experiment.run`.
    """
    runs = [item.run(jobs).assign(experiment=name) for name, item in experiments.items()]
    rows = pd.concat(runs, ignore_index=True)
    skipped = dict.fromkeys(item for run in runs for item in run.attrs["skipped"])
    rows.attrs = {"skipped": tuple(skipped), "unit": resampling_unit(rows)}
    return rows


def item_rows(fold: Fold, condition: Condition) -> pd.DataFrame:
    """Return a row for each test item, still without its answer."""
    return pd.DataFrame(
        {
            "item": [recording.name for recording in fold.test],
            "talker": [recording.talker for recording in fold.test],
            "fold": fold.name,
            "noise": condition.noise,
            "snr": np.nan if condition.snr is None else condition.snr,
            "video": condition.video,
            **({"room": condition.room} if condition.room else {}),
            "truth": [recording.text for recording in fold.test],
        }
    )
