"""Locating a slab in a volume."""

from brainseek.client.handle import Handle


class Locating(Handle):
    pass
