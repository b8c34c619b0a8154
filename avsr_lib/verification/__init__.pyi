from .calibration import logistic_fit as logistic_fit
from .verifier import Verifier as Verifier
