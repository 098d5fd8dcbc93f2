"""Anatomical search: images by how much of each neuropil they stain, in a logic where unknown proves nothing."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from brainseek.analysis.expressions import COMPARISONS, And, Expression, Not, Or, Staining
from brainseek.arrays import Array
from brainseek.imaging.anatomy import anatomy
from brainseek.imaging.space import Space


class Verdict(NamedTuple):
    """Per image, whether an expression holds. Where it does `possibly` but not `surely`, the image cannot tell."""

    surely: Array
    possibly: Array


def evaluate(expression: Expression, shares: Array, stochastic: Array, space: Space) -> Verdict:
    """`shares` is (images, regions), from 0 to 1 and NaN where not imaged; `stochastic` is a bool per image."""
    match expression:
        case Staining(regions, comparison, share):
            least, most = staining_bounds(shares, stochastic, space, regions)
            holds = [COMPARISONS[comparison](bound, np.float32(share)) for bound in (least, most)]
            return Verdict(holds[0] & holds[1], holds[0] | holds[1])
        case Not(part):
            surely, possibly = evaluate(part, shares, stochastic, space)
            return Verdict(~possibly, ~surely)
        case And(parts) | Or(parts):
            combine = np.all if isinstance(expression, And) else np.any
            return Verdict(*combine([evaluate(part, shares, stochastic, space) for part in parts], axis=0))


def staining_bounds(
    shares: Array, stochastic: Array, space: Space, regions: tuple[int, ...] = ()
) -> tuple[Array, Array]:
    """The least and the most that each image's line can stain of `regions`, or of the whole brain, by volume.

    What was not imaged may be fully stained, and so may all that a stochastic labelling left dark.
    """
    columns = list(regions) or slice(None)
    chosen, volumes = shares[:, columns], _volumes(space)[columns]
    unknown = np.isnan(chosen)
    least = np.where(unknown, 0, chosen) @ volumes / volumes.sum()
    most = np.where(stochastic, 1, least + unknown @ volumes / volumes.sum())
    return least.astype(np.float32), most.astype(np.float32)


def overall_staining(shares: Array, space: Space) -> Array:
    """The stained share of all that each image shows of the brain, or NaN where it shows nothing."""
    imaged = ~np.isnan(shares) @ _volumes(space)
    return np.nan_to_num(shares) @ _volumes(space) / np.where(imaged > 0, imaged, np.nan)


def sparsest_first(rows: Array, shares: Array, stochastic: Array, space: Space) -> Array:
    """`rows` in order of overall staining. Stochastic images come last, since they understate their lines."""
    return rows[np.lexsort((overall_staining(shares[rows], space), stochastic[rows]))]


@lru_cache(maxsize=12)
def _volumes(space: Space) -> Array:
    return np.bincount(anatomy(space).labels.ravel(), minlength=len(space.regions) + 1)[1:].clip(min=1).astype(float)
