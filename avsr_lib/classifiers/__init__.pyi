from .cosine_lda import CosineLDA as CosineLDA
from .ensembles import AdaBoost as AdaBoost
from .ensembles import RandomForest as RandomForest
from .forms import VectorForm as VectorForm
from .inner_folds import inner_folds as inner_folds
from .methods import METHODS as METHODS
from .methods import second_stage_of as second_stage_of
from .shrinkage_lda import ShrinkageLDA as ShrinkageLDA
