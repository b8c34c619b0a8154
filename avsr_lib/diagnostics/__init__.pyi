from .curves import noise_curve as noise_curve
from .health import Health as Health
from .health import examine as examine
from .health import examine_all as examine_all
from .inspection import Inspection as Inspection
from .latex import latex_table as latex_table
from .results import write_report as write_report
