"""The mouth's width, height and area from a 3-D face model, and from the flat picture."""

from avsr_lib.features.face_model import FaceModelFeatures
from avsr_lib.features.lips import GeometryFeatures
from avsr_lib.studies.registration import new_talkers_digits

_FRONT_ENDS = {
    "Candide-3": FaceModelFeatures(deltas=1),
    "Our own mask": FaceModelFeatures("plain", deltas=1),
    "Flat picture": GeometryFeatures(3, deltas=1),
}

EXPERIMENTS = {name: new_talkers_digits(lips=lips) for name, lips in _FRONT_ENDS.items()}

SAMPLE = ("Candide-3",)
