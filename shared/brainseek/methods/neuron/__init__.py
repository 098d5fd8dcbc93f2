"""Neuron search: which images contain this shape?"""

from brainseek.methods.neuron.method import CONVINCING_SCORE, Neuron, NeuronModel

__all__ = ["CONVINCING_SCORE", "Neuron", "NeuronModel"]
