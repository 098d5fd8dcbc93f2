"""Kovalev's method: the 3D texture of a volume, as the shares of its sorts of voxel pairs."""

from brainseek.methods.cooccurrence.method import Cooccurrence
from brainseek.methods.cooccurrence.settings import CooccurrenceSettings

__all__ = ["Cooccurrence", "CooccurrenceSettings"]
