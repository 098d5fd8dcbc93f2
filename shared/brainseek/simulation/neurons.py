"""Made-up neurons: a soma, a tract between neuropils, and an arbor in each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from brainseek.arrays import Array
from brainseek.simulation.anatomy import EXTENT_UM, MIDLINE_UM, NEUROPILS, Neuropil

STEP_UM = 4.0
SOMA_RADIUS_UM = 4.0


@dataclass(frozen=True, eq=False)
class Neuron:
    """A tree whose first node is the soma. Every other node comes after its parent."""

    nodes_um: Array  # (n, 3), as (z, y, x)
    parents: Array  # (n,), -1 for the soma

    def mirrored(self) -> Self:
        return type(self)(self.nodes_um * (1, 1, -1) + (0, 0, 2 * MIDLINE_UM), self.parents)

    @property
    def radii_um(self) -> Array:
        """A neurite is the thicker, the more of the tree it carries."""
        carried = np.ones(len(self.parents))
        for node in range(len(self.parents) - 1, 0, -1):
            carried[self.parents[node]] += carried[node]
        return np.append(SOMA_RADIUS_UM, 0.35 * carried[1:] ** 0.2)

    def to_swc(self) -> str:
        rows = [
            f"{node + 1} {int(parent < 0)} {x:.2f} {y:.2f} {z:.2f} {radius:.2f} {parent + 1 or -1}\n"
            for node, ((z, y, x), radius, parent) in enumerate(
                zip(self.nodes_um, self.radii_um, self.parents, strict=True)
            )
        ]
        return "".join(["# A simulated neuron, in micrometres\n", *rows])


def grow_neuron(rng: Generator) -> Neuron:
    """A neuron whose soma lies on the fly's right side."""
    route = _choose_route(rng)
    nodes, parents = [_place_soma(route[0], rng)], [-1]
    fork = 0
    for neuropil in route:
        territory = _choose_territory(neuropil, rng)
        for point in _tract(nodes[fork], territory[0], rng):
            nodes.append(point)
            parents.append(fork)
            fork = len(nodes) - 1
        _branch_out(nodes, parents, territory[1:], rng)
    return Neuron(np.clip(nodes, STEP_UM, np.subtract(EXTENT_UM, STEP_UM)), np.array(parents))


def _choose_route(rng: Generator) -> list[Neuropil]:
    """Two or three neuropils, each likelier the nearer it is to the last."""
    left = [neuropil.mirrored() for neuropil in NEUROPILS if neuropil.paired]
    unvisited = [*NEUROPILS, *left]
    girths = np.array([np.prod(neuropil.radii_um) ** 0.5 for neuropil in NEUROPILS])
    route = [unvisited.pop(rng.choice(len(NEUROPILS), p=girths / girths.sum()))]
    for _ in range(rng.integers(1, 3)):
        distances = np.linalg.norm(np.subtract([n.centre_um for n in unvisited], route[-1].centre_um), axis=1)
        odds = np.exp(-distances / 45)
        route.append(unvisited.pop(rng.choice(len(unvisited), p=odds / odds.sum())))
    return route


def _place_soma(neuropil: Neuropil, rng: Generator) -> Array:
    """Just off the neuropil's surface, on the side that faces out of the brain."""
    outward = _unit(_unit(neuropil.centre_um - np.divide(EXTENT_UM, 2)) + rng.normal(0, 0.5, 3))
    soma = neuropil.centre_um + outward @ neuropil.axes_um + 10 * outward
    soma[2] = min(soma[2], 2 * MIDLINE_UM - soma[2])
    return soma


def _choose_territory(neuropil: Neuropil, rng: Generator) -> Array:
    """Points for an arbor to reach, in one part of the neuropil, from that part's middle outwards."""
    directions = _unit(rng.normal(size=(600, 3)))
    points = neuropil.centre_um + directions * rng.random((600, 1)) ** (1 / 3) @ neuropil.axes_um
    nearest = np.argsort(np.linalg.norm(points - points[0], axis=1))[: rng.integers(120, 420)]
    return points[nearest[:: max(1, round(len(nearest) / np.prod(neuropil.radii_um) ** 0.36))]]


def _tract(start: Array, end: Array, rng: Generator) -> Array:
    """A bent path that leaves out its start."""
    length = np.linalg.norm(end - start)
    along = np.linspace(0, 1, int(length / STEP_UM) + 2)[1:, None]
    bends = sum(np.sin(np.pi * wave * along) * rng.normal(0, 0.1 * length / wave**1.5, 3) for wave in (1, 2, 3))
    return start + along * (end - start) + bends


def _branch_out(nodes: list[Array], parents: list[int], targets: Array, rng: Generator) -> None:
    """From the last node, grow an arbor: each target draws a twig from the arbor's nearest node."""
    root = len(nodes) - 1
    for target in targets:
        distances = np.linalg.norm(np.array(nodes[root:]) - target, axis=1)
        parent = root + int(distances.argmin())
        twig = np.linspace(nodes[parent], target, int(distances.min() / STEP_UM) + 2)[1:]
        for point in twig + rng.normal(0, 0.6, twig.shape):
            nodes.append(point)
            parents.append(parent)
            parent = len(nodes) - 1


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
