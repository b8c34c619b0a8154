"""The pyramid system on isolated words, for "Better lip reading"."""

from avsr_lib.conditions.condition import CLEAN, Condition
from avsr_lib.evaluation.conditions import sweep
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.studies.classifiers import RECORDINGS_PER_TALKER
from avsr_lib.studies.lip_reading_steps import LipSteps

PROTOCOLS = ("repetitions", "talkers")

_BABBLE = sweep("recorded-babble", (-10, -5, 0, 5, 10, 20, None))
_FAULTS = tuple(Condition(video=fault) for fault in ("blurred", "frozen", "missing"))

EXPERIMENTS: dict[str, Experiment] = {
    **{
        f"steps-{protocol}": Experiment("avletters", LipSteps(), "video", protocol)
        for protocol in PROTOCOLS
    },
    # The lips alone are the steps' column "prediction".
    **{
        f"{streams}-{protocol}": Experiment("avletters", "pyramid", streams, protocol)
        for streams in ("audio", "av")
        for protocol in PROTOCOLS
    },
    **{
        f"{words}-{streams}": Experiment(
            f"grid-{words}", "pyramid", streams, conditions=(*conditions, *faults)
        )
        for words, conditions in [("letters", _BABBLE), ("digits", (_BABBLE[0], CLEAN))]
        for streams, faults in [("audio", ()), ("video", ()), ("av", _FAULTS)]
    },
    "letters-av-trained-clean": Experiment(
        "grid-letters", "pyramid", "av", conditions=_BABBLE, options={"train_in_noise": False}
    ),
    "fsdd-split": Experiment("fsdd", "pyramid", "audio"),
    "fsdd-talkers": Experiment(
        "fsdd", "pyramid", "audio", "talkers", per_talker=RECORDINGS_PER_TALKER
    ),
}

SAMPLE = ("steps-repetitions", "letters-av")
