"""The weighted system on GRID: in noise, with damaged video, and with each idea taken away."""

from dataclasses import replace
from typing import Any

from avsr_lib.conditions.condition import CLEAN, Condition
from avsr_lib.evaluation.conditions import sweep
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.fusion.weighting import fixed_weights
from avsr_lib.studies.tandem import CONDITIONS as PAPER_CONDITIONS

CAR, BABBLE = Condition("recorded-car", -10), Condition("recorded-babble", -10)

#: Training uses no recorded noise, no white noise, and no babble below −10 dB.
NOISY = (*PAPER_CONDITIONS, Condition("recorded-babble", -20), *sweep("white", (-10, 0, 10)))

DAMAGED = tuple(
    replace(sound, video=fault)
    for fault in ("blurred", "frozen", "missing")
    for sound in (CLEAN, CAR, Condition("recorded-babble", 0), BABBLE)
)

#: One model in every condition, and each of its streams alone.
SYSTEMS = {
    "weighted": Experiment("grid", "weighted", "av", conditions=NOISY + DAMAGED),
    "audio": Experiment("grid", "weighted", "audio", conditions=NOISY),
    "video": Experiment(
        "grid",
        "weighted",
        "video",
        conditions=(CLEAN, Condition(video="blurred"), Condition(video="frozen")),
    ),
}

ABLATION_CONDITIONS = (
    CLEAN,
    CAR,
    Condition("recorded-babble", 0),
    BABBLE,
    Condition("recorded-babble", -20),
    Condition("recorded-babble", 0, "frozen"),
)

_WITHOUT: dict[str, dict[str, Any]] = {
    # The best of six fixed weightings on the development sentences, over 13 conditions.
    "fixed weights": {"rule": fixed_weights, "quiet__prior_weight": 0, "noisy__prior_weight": 1},
    "no noisy stream": {"noisy": None},
    "no quiet stream": {"quiet": None},
    "no variance scaling": {"audio__normalise": "mean"},
    "12 cepstra": {"audio__kind": "static"},
}

ABLATIONS = {
    name: Experiment("grid", "weighted", "av", conditions=ABLATION_CONDITIONS, options=options)
    for name, options in _WITHOUT.items()
}

EXPERIMENTS = SYSTEMS | ABLATIONS

SAMPLE = ("weighted",)
