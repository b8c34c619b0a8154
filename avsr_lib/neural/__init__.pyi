from .backpropagation import Adam as Adam
from .backpropagation import backward as backward
from .backpropagation import forward as forward
from .backpropagation import initial_layers as initial_layers
from .convolution import convolve as convolve
from .lip_network import LipNetwork as LipNetwork
from .mlp import MLP as MLP
from .mouth_inputs import lip_inputs as lip_inputs
