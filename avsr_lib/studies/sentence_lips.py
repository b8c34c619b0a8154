"""Reading GRID's sentences from the lips alone: from the paper's system to ours, step by step."""

from typing import Any

from avsr_lib.evaluation.experiment import Experiment

# Each step of our system, with the options that undo it.
_STEPS: dict[str, dict[str, Any]] = {
    "spliced frames and LDA": {},
    "100 eigen-lips": {"video__n_components": 30},
    "four Gaussians a state": {"lips__n_mixtures": 1},
    "data augmentation": {"lips__copies": ()},
}


def _up_to(step: str) -> Experiment:
    later = list(_STEPS.values())[list(_STEPS).index(step) + 1 :]
    undone = {name: value for options in later for name, value in options.items()}
    return Experiment("grid", "weighted", "video", options=undone)


#: Each adds one change to the one before. The last is the default lip reader.
EXPERIMENTS = {
    "the paper's eigen-lips and HMMs": Experiment("grid", "hmm", "video"),
    "registered crops": Experiment("grid", "hmm", "video", options={"video__view": "registered"}),
    **{step: _up_to(step) for step in _STEPS},
}
