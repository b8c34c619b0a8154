"""Karabalkan and Erdoğan's tandem as they published it, on their own task of ten-digit strings."""

from dataclasses import replace
from functools import partial
from typing import Any

from avsr_lib.conditions.condition import CLEAN, Condition
from avsr_lib.corpora.grid import LISTED_TALKERS
from avsr_lib.evaluation.conditions import sweep
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.fusion.classifier_bank import ClassifierBank
from avsr_lib.fusion.exact_svms import ExactSVMs
from avsr_lib.studies.tandem import LOUDER_SNRS, SNRS, SYSTEMS

CAR, BABBLE = "recorded-car", "recorded-babble"
CONDITIONS = (*sweep(CAR, (*LOUDER_SNRS, *SNRS)), *sweep(BABBLE, (-10, 0, 10)), CLEAN)

#: Where the systems differ: from a car that audio barely notices to one that defeats it.
LOUD_SNRS = (-20, -15, -10, -5)
_FEW = (*sweep(CAR, LOUD_SNRS), Condition(BABBLE, 0), CLEAN)
_LOUD = sweep(CAR, LOUD_SNRS)


def as_published(C: float = 0.01, gamma: float = 0.3) -> dict[str, Any]:
    """Return the options that give the system ``tandem`` the paper's banks.

    They are exact SVMs with a hinge loss, on every frame, and each later stage learns from the
    margins of those same frames. The paper gives no kernel or settings. The defaults were the best
    of seven pairs on the development strings, clean and in noise.
    """
    bank = ClassifierBank(ExactSVMs(C, gamma), frames_per_class=None)
    return {"fusion__bank": bank, "fusion__n_folds": 1}


_known = partial(Experiment, "grid-strings", conditions=CONDITIONS)
_new = partial(
    Experiment,
    "grid-listed-strings",
    protocol="talkers",
    conditions=CONDITIONS,
    talkers=LISTED_TALKERS,
)


def _table(trial: Any) -> dict[str, Experiment]:
    baselines = {name: trial(*system) for name, system in SYSTEMS.items()}
    return baselines | {"published": trial("tandem", "av", options=as_published())}


#: The table for the known talker, and for each of nine talkers held out in turn.
KNOWN, NEW = _table(_known), _table(_new)

#: The published bank of each stream, with no fusing.
SINGLE_BANKS = {
    f"published-{stream}": _known("tandem", stream, conditions=_FEW, options=as_published())
    for stream in ("audio", "video")
} | {
    "published-audio/new": _new(
        "tandem", "audio", conditions=sweep(CAR, (-10, None)), options=as_published()
    )
}

#: Trained in the test's noise, at the level that leaves our audio about as weak as the paper's.
MATCHED = {
    f"{name}/matched": replace(
        KNOWN[name], conditions=(Condition(CAR, -15),), training=Condition(f"{CAR}-train", -15)
    )
    for name in ("lda39", "published")
}

_CAPPED = as_published() | {"fusion__bank__frames_per_class": 600}
_SQUARED = _CAPPED | {"fusion__bank__estimator__loss": "squared_hinge"}
_RETUNED = _SQUARED | {"fusion__bank__estimator__C": 0.1, "fusion__bank__estimator__gamma": 1.0}
_step = partial(_known, "tandem", "av", conditions=_LOUD)

#: From the published tandem towards ours. Each keeps the changes before it, and ours is the last
#: of them with out-of-fold margins.
STEPS = {
    "capped": _step(options=_CAPPED),
    "squared": _step(options=_SQUARED),
    "retuned": _step(options=_RETUNED),
    "landmarks": _step(options={"fusion__n_folds": 1}),
}

#: Without subtracting each utterance's mean, which the paper does not mention.
UNNORMALISED = {
    f"{name}/unnormalised": replace(
        KNOWN[name],
        conditions=_LOUD,
        options={**KNOWN[name].options, "audio__normalise": None, "video__normalise": False},
    )
    for name in ("concatenation", "lda39", "published")
}


# Exact SVMs can afford only a sixth of the training sentences.
_on_sentences = partial(Experiment, "grid", conditions=sweep(CAR, (-15, None)), train_size=100)

#: The same comparison on unbroken speech, in case the strings' joins favour one system. Both
#: tandems have the C and gamma that were chosen for ours on the development sentences.
SENTENCES = {
    f"{name}/sentences": _on_sentences(*SYSTEMS[name]) for name in ("audio", "lda39", "tandem")
} | {"published/sentences": _on_sentences("tandem", "av", options=as_published(C=0.1, gamma=1.0))}

EXPERIMENTS = (
    KNOWN
    | {f"{name}/new": experiment for name, experiment in NEW.items()}
    | SINGLE_BANKS
    | STEPS
    | UNNORMALISED
    | SENTENCES
    | MATCHED
)

SAMPLE = ("published",)
