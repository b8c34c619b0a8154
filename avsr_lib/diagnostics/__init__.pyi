from .curves import noise_curve as noise_curve
from .latex import latex_table as latex_table
from .results import write_report as write_report
