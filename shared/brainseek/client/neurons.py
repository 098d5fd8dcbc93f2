"""From a neuron to lines and crosses."""

from brainseek.client.searches import Searches


class Neurons(Searches):
    pass
