"""What registering the mouth buys: the same lip readers on the paper's box and on our crop."""

from typing import Any

from avsr_lib.corpora.grid import LISTED_TALKERS
from avsr_lib.evaluation.experiment import Experiment

VIEWS = ("box", "registered")


def new_talkers_digits(**options: Any) -> Experiment:
    """Read each of nine talkers' digits from the lips, by word HMMs of the other eight."""
    return Experiment(
        "grid-digits",
        "hmm",
        "video",
        "talkers",
        options={**options, "grid": {"n_states": [5], "n_mixtures": [1]}},
        talkers=LISTED_TALKERS,
        listed="grid-talkers/digits",
    )


EXPERIMENTS = {
    **{
        f"sentences-{view}": Experiment("grid", "hmm", "video", options={"video__view": view})
        for view in VIEWS
    },
    # The paper wants normalisation for features that are uniform "across subjects".
    **{f"strangers-{view}": new_talkers_digits(lips="eigenlips", view=view) for view in VIEWS},
}

SAMPLE = ("sentences-registered",)
