"""Neural units and networks (Mitchell, 4; Li Hang, 2), and one learner designed from scratch."""

from conceptlab.linear.links import sigmoid
from conceptlab.neural.backpropagation import backprop
from conceptlab.neural.delta import delta_rule
from conceptlab.neural.network import Network
from conceptlab.neural.noughts import noughts_and_crosses
from conceptlab.neural.perceptrons import perceptron
from conceptlab.neural.pictures import sigmoid_curve

__all__ = [
    "Network",
    "backprop",
    "delta_rule",
    "noughts_and_crosses",
    "perceptron",
    "sigmoid",
    "sigmoid_curve",
]
