"""What training leaves behind: the parts that recognising, aligning and scoring work with."""

from dataclasses import dataclass

from avsr_lib.arrays import Array
from avsr_lib.endpointing.utterances import UtteranceFinder
from avsr_lib.systems.system import System
from avsr_lib.verification.verifier import Verifier


@dataclass(frozen=True, eq=False, repr=False)
class TrainedParts:
    """The attributes of a `Recognizer`, which describes them and adds the methods."""

    name: str
    system: System
    finder: UtteranceFinder
    vocabulary: tuple[str, ...]
    cropped: bool
    n_recordings: int
    skipped: tuple[tuple[str, str], ...] = ()
    mouths: Array | None = None
    verifier: Verifier | None = None
