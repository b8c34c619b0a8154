from .absent_class import cascade_trial as cascade_trial
from .absent_class import trials_on as trials_on
from .absent_class_cascades import CascadeVariants as CascadeVariants
from .absent_class_variants import Variant as Variant
from .lip_reading_steps import LipSteps as LipSteps
