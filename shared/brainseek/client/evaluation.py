"""Evaluations and exports."""

from brainseek.client.handle import Handle


class Evaluations(Handle):
    pass
