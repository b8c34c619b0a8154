"""The front end that measures the mouth of a tracked 3-D face model."""

from typing import Literal

from avsr_lib.arrays import Array
from avsr_lib.cache.memoise import cached
from avsr_lib.clip import Clip, View
from avsr_lib.errors import AvsrError
from avsr_lib.features.front_end import FrontEnd
from avsr_lib.sequences.deltas import add_deltas
from avsr_lib.sequences.sync import upsample
from avsr_lib.visual.candide import load_candide
from avsr_lib.visual.face_model import FaceModel
from avsr_lib.visual.face_tracking import track_face
from avsr_lib.visual.plain_mesh import plain_face

_MODELS = {"candide": load_candide, "plain": plain_face}


@cached
def _measured_mouth(model: FaceModel, faces: Array, mouths: Array) -> Array:
    return track_face(model, faces, mouths).measures()


class FaceModelFeatures(FrontEnd):
    """Sad and Gómez's Candide-3 features: mouth width, height and the area between the lips.

    A clip gives ``clip.n_rows`` rows, at 100 Hz, in pixels of the registered view. Its video must
    show the whole face, looking at the camera in the first frame.

    Parameters
    ----------
    model
        ``"candide"``, which `avsr_lib.visual.load_candide` reads from your copy whenever the
        features are used, or ``"plain"``, the library's own smaller mesh.
    deltas
        How many orders of time differences to append.
    normalise
        Whether to subtract each clip's means, which carry the size of its talker's mouth.
    """

    streams = "video"
    views: tuple[View, ...] = ("colour", "face")

    def __init__(
        self,
        model: Literal["candide", "plain"] = "candide",
        deltas: int = 0,
        normalise: bool = True,
    ) -> None:
        self.model = model
        self.deltas = deltas
        self.normalise = normalise

    @property
    def needs(self) -> tuple[str, ...]:
        """The folders under ``AVSR_DATA`` that it reads."""
        return ("candide",) if self.model == "candide" else ()

    def describe(self, clip: Clip) -> Array:
        """Return one clip's features, of shape (``clip.n_rows``, features)."""
        if self.model not in _MODELS:
            raise AvsrError(f"the face model must be candide or plain, not {self.model!r}")
        model, faces, mouths = _MODELS[self.model](), clip.lips("face"), clip.lips("colour")
        try:
            measures = _measured_mouth(model, faces, mouths)
        except AvsrError as error:
            raise AvsrError(f"{clip.name}: {error}") from error
        if self.normalise:
            measures = measures - measures.mean(axis=0)
        return add_deltas(upsample(measures, clip.n_rows), self.deltas)
