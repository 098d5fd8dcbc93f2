"""The choices that the thesis explores. The defaults are its best."""

from itertools import product
from typing import Literal, Self

from pydantic import Field

from brainseek.methods.base import MethodSettings


class MipPcaSettings(MethodSettings):
    variance: float = Field(0.7, gt=0, le=1, description="The share of a region's variance that is kept")
    distance: Literal["euclidean", "mahalanobis"] = "euclidean"
    first_eigenvector: bool = Field(True, description="Whether the first eigenvector, mostly brightness, counts")
    size_weights: bool = Field(True, description="Whether a region counts by its share of the voxels")

    @classmethod
    def of_the_thesis(cls) -> list[Self]:
        """All 48."""
        choices = product((0.6, 0.65, 0.7, 0.75, 0.8, 0.85), ("euclidean", "mahalanobis"), (True, False), (True, False))
        return [cls.model_validate(dict(zip(cls.model_fields, choice, strict=True))) for choice in choices]
