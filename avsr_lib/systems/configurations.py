"""Three ways to set up a `WeightedSystem`. Each setting was chosen on GRID's development list."""

from avsr_lib.conditions.condition import Condition
from avsr_lib.features.audio import AudioFeatures
from avsr_lib.features.lips import EigenLipFeatures
from avsr_lib.fusion.network_stream import NetworkStream
from avsr_lib.fusion.stream_model import StreamModel
from avsr_lib.hmm.phones import PhoneHMM
from avsr_lib.hmm.sentence import SentenceHMM
from avsr_lib.neural.lip_network import LipNetwork
from avsr_lib.neural.mlp import MLP
from avsr_lib.systems.stream import Stream
from avsr_lib.systems.weighted import WeightedSystem

IN_NOISE = (
    Condition("car-train", (-15, 10)),
    Condition("babble-train", (0, 20)),
    Condition("babble-train", (-10, 5)),
)
IN_A_ROOM = Condition(room="simulated-train")
UNDER_SPEECH = Condition("own-speech", (-3, 8))

#: What a stream learns from, beside clean sound, if it is to bear noise.
NOISY_COPIES = (*IN_NOISE, IN_A_ROOM, UNDER_SPEECH)


def weighted_system(streams: str) -> WeightedSystem:
    """Build the default for sentences: word HMMs under two streams of sound and one of lips.

    Parameters
    ----------
    streams
        ``audio``, ``video`` or ``av``.
    """
    quiet = StreamModel(tuple(range(-4, 5)))
    noisy = StreamModel(tuple(range(-8, 9, 2)))
    lips = StreamModel(tuple(range(-12, 13, 4)), n_components=60, variance_prior=100.0)
    return WeightedSystem(
        [
            Stream("quiet", "audio", quiet, prior_weight=4.0),
            Stream("noisy", "audio", noisy, copies=NOISY_COPIES, prior_weight=2.0),
            # Frames of lips repeat each other more than frames of sound do, so each is worth less.
            Stream("lips", "video", lips, copies=(Condition(video="moved"),), prior_weight=1.0),
        ],
        SentenceHMM(
            frames_per_state=2.2, max_states=16, n_mixtures=2, n_rounds=0, word_penalty=30.0
        ),
        audio=AudioFeatures("all", "variance") if streams != "video" else None,
        video=EigenLipFeatures(100, "registered", deltas=0) if streams != "audio" else None,
    )


def hybrid_system(streams: str) -> WeightedSystem:
    """Build `weighted_system` with two more streams: a network that listens, and one that looks."""
    system = weighted_system(streams)
    network = MLP((256, 256), n_epochs=3, batch_size=512, learning_rate=3e-3, input_noise=0.3)
    listening = NetworkStream(network, tuple(range(-12, 13, 2)))
    networks = [
        Stream("sound_network", "audio", listening, copies=NOISY_COPIES, prior_weight=2.0),
        # The lip network needs no copies, since it alters its examples anew in every epoch.
        Stream("lip_network", "video", LipNetwork(), prior_weight=2.0),
    ]
    return system.set_params(
        stream_list=[*system.stream_list, *networks],
        noisy__prior_weight=1.0,
        lips__prior_weight=0.5,
    )


def phone_system(streams: str) -> WeightedSystem:
    """Build `weighted_system` on the states of phones, so that it can be told new words."""
    system = weighted_system(streams)
    # A phone's state is heard in many words, so it has more frames, and more to describe.
    mixtures = {f"{stream.name}__n_mixtures": 16 for stream in system.stream_list}
    return system.set_params(hmm=PhoneHMM(n_mixtures=2), **mixtures)
