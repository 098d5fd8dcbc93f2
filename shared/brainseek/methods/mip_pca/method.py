"""The method's entry point."""

from collections.abc import Sequence

from brainseek.arrays import Arrays
from brainseek.imaging.scan import Scan
from brainseek.methods.base import Method
from brainseek.methods.mip_pca.description import layout_of
from brainseek.methods.mip_pca.model import MipPcaModel
from brainseek.methods.mip_pca.settings import MipPcaSettings
from brainseek.methods.mip_pca.training import Training


class MipPca(Method[MipPcaSettings]):
    name = "mip-pca"
    description = "mips"
    settings_type = MipPcaSettings
    supports = frozenset({"regions", "differ_elsewhere", "examples"})

    def describe(self, scan: Scan) -> Arrays:
        assert self.space is not None
        return layout_of(self.space).describe(scan.voxels)

    def fit(self, descriptions: Sequence[Arrays], lines: Sequence[str | None]) -> Arrays:
        return self.train(descriptions, lines).fitted(self.settings)

    def train(self, descriptions: Sequence[Arrays], lines: Sequence[str | None]) -> Training:
        """The costly part of `fit`, which serves every setting."""
        assert self.space is not None
        return Training.learn(layout_of(self.space), descriptions, lines)

    def load(self, fitted: Arrays) -> MipPcaModel:
        assert self.space is not None
        return MipPcaModel(self.space, fitted)
