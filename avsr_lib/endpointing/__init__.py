"""Voice activity detection and endpointing: finding where the speech is, by ear and by eye."""

from avsr_lib.endpointing.conditioning import conditioned
from avsr_lib.endpointing.lips import MOVING, movement
from avsr_lib.endpointing.sound import find_speech
from avsr_lib.endpointing.utterances import LONGEST_UTTERANCE

__all__ = ["LONGEST_UTTERANCE", "MOVING", "conditioned", "find_speech", "movement"]
