"""Langer's method (2014): one PCA per region, on the region's three maximum intensity projections."""

from brainseek.methods.mip_pca.method import MipPca
from brainseek.methods.mip_pca.settings import MipPcaSettings

__all__ = ["MipPca", "MipPcaSettings"]
