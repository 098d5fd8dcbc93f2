"""How alike the two sides of a brain are, and letting each stand in for the other."""

import numpy as np
from numba import njit

from brainseek.arrays import Array
from brainseek.methods.pattern.cells import Cells


def symmetry(cells: Cells, values: Array, probe: Array, energies: Array) -> Array:
    """For each region, the cosine between its neuropil's staining and the mirror image of that."""
    products = _mirror_products(values, probe, cells.mirrors, cells.bounds, np.flatnonzero(energies))
    return cells.with_partner(products) / (cells.with_partner(energies) + 1)


def with_mirror(cells: Cells, values: Array, own: Array, mirrored: Array) -> Array:
    """Each cell's value times its region's factor in `own`, plus its mirror cell's times that in `mirrored`."""
    return _with_mirror(values, cells.mirrors, cells.bounds, own.astype(np.float32), mirrored.astype(np.float32))


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _mirror_products(values: Array, probe: Array, mirrors: Array, bounds: Array, regions: Array) -> Array:
    products = np.zeros(len(bounds) - 1, np.float32)
    for region in regions:
        own, twins, total = values[bounds[region] : bounds[region + 1]], mirrors[bounds[region] :], np.float32(0)
        for cell in range(len(own)):
            total += own[cell] * _at(probe, twins[cell])
        products[region] = total
    return products


@njit(cache=True, nogil=True)
def _with_mirror(values: Array, mirrors: Array, bounds: Array, own: Array, mirrored: Array) -> Array:
    both = np.zeros(len(values), np.float32)
    for region in np.flatnonzero(own):
        cells = slice(bounds[region], bounds[region + 1])
        sums, plain, twins, first, second = both[cells], values[cells], mirrors[cells], own[region], mirrored[region]
        for cell in range(len(sums)):
            sums[cell] = first * plain[cell] + second * _at(values, twins[cell])
    return both


@njit(cache=True, nogil=True)
def _at(values: Array, cell: int) -> np.float32:
    """0 for the number that stands for all outside the regions."""
    return values[cell] if cell < len(values) else np.float32(0)
