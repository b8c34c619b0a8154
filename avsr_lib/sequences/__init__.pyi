from .deltas import deltas as deltas
from .deltas import splice as splice
from .pyramid import temporal_pyramid as temporal_pyramid
from .sync import stretch as stretch
from .sync import upsample as upsample
from .warping import dtw_distance as dtw_distance
from .wavelet import WaveletForm as WaveletForm
