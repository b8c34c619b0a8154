"""Phone models on GRID: beside word models, beside visemes, and on words that they never heard."""

from avsr_lib.conditions.condition import CLEAN, Condition
from avsr_lib.corpora.grid import DIGITS, SLOTS
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.hmm.grammar import Grammar

_BABBLE = (CLEAN, Condition("recorded-babble", 0), Condition("recorded-babble", -10))


def _without(word: str) -> Experiment:
    """Train on no sentence that says a word, but keep it in the grammar and the lexicon."""
    # The sound is clean, so the stream that learns from noise would only cost time.
    options = {"noisy": None, "hmm__lexicon": {word: ""}, "hmm__grammar": Grammar(SLOTS)}
    return Experiment("grid", "phones", "audio", options=options, withheld=(word,))


SYSTEMS = {
    "phones": Experiment("grid", "phones", "av", conditions=_BABBLE),
    "audio": Experiment("grid", "phones", "audio", conditions=_BABBLE),
    "video": Experiment("grid", "phones", "video"),
    "audio, visemes": Experiment("grid", "phones", "audio", options={"hmm__units": "visemes"}),
    "video, visemes": Experiment("grid", "phones", "video", options={"hmm__units": "visemes"}),
}

#: By the digit that was left out of training.
WITHHELD = {digit: _without(digit) for digit in DIGITS}

EXPERIMENTS = SYSTEMS | WITHHELD

SAMPLE = ("nine",)
