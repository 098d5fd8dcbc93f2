"""SWC skeletons, read as points along their cable."""

import io
import math
import re

import numpy as np

from brainseek.arrays import Array
from brainseek.errors import InputError, TooLargeError

MAX_BYTES = 64 * 2**20
UNIT_OPTION = '--unit (in the API, "unit")'

_UNITS_UM = {"um": 1.0, "µm": 1.0, "μm": 1.0, "micron": 1.0, "microns": 1.0, "nm": 0.001, "8nm": 0.008}
_STEP_UM = 1.0
_MAX_POINTS = 200_000  # 20 cm of cable; a longer skeleton is sampled more coarsely
_MIN_SPAN_UM = 2.0
_MAX_COORDINATE = 1e12
_FIRST_ROW = re.compile(r"^[ \t]*[^#\s].*", re.MULTILINE)


def read_swc(data: bytes, *, unit: str = "um") -> Array:
    """(n, 3) points (z, y, x) in um, about 1 um apart along every branch.

    `unit` is that of the file's coordinates: "um", "nm", "8nm" for voxels of 8 nm, or a number of micrometres.
    """
    scale_um = _unit_um(unit)
    table = _read_table(data)
    nodes = table[:, [4, 3, 2]]
    if unit == "um" and _are_voxel_indices(nodes):
        raise InputError(
            "This skeleton's coordinates are all whole numbers, so they look like voxels or nanometres. "
            f"Set {UNIT_OPTION} to nm, to 8nm, to the size of a voxel in um, or to 1 if they are micrometres.",
            cause="wrong-unit",
        )
    nodes = nodes * scale_um
    if (span_um := np.ptp(nodes, axis=0).max()) < _MIN_SPAN_UM:
        raise InputError(
            f"This skeleton is only {span_um:.2g} um across. Check {UNIT_OPTION}, which is {unit}.", cause="wrong-unit"
        )
    return _along_cable(nodes, _parent_rows(table[:, 0], table[:, 6]))


def _unit_um(unit: str) -> float:
    name = unit.replace(" ", "").lower()
    try:
        scale_um = _UNITS_UM.get(name) or float(name.removesuffix("um"))
    except ValueError:
        scale_um = math.nan
    if not 0 < scale_um <= 1e6:
        message = f"The unit {unit!r} is unknown. Give um, nm, 8nm, or a number of micrometres such as 0.38."
        raise InputError(message, cause="wrong-unit")
    return scale_um


def _read_table(data: bytes) -> Array:
    if len(data) > MAX_BYTES:
        raise TooLargeError(f"An SWC file may have up to {MAX_BYTES >> 20} MB. Downsample the skeleton.")
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()
    if not (first_row := _FIRST_ROW.search(text)):
        raise InputError("This SWC file has no nodes.", cause="unreadable")
    # Six commas part seven columns. Fewer are decimal commas, which must fail rather than shift the columns.
    if first_row[0].partition("#")[0].count(",") >= 6:
        text = text.replace(",", " ")
    try:
        table = np.loadtxt(io.StringIO(text.replace(";", " ") + "\n"), usecols=range(7), ndmin=2)
    except ValueError as error:
        raise InputError(
            f"This SWC file cannot be read: {str(error)[:200].rstrip('.')}. It must be UTF-8 text in which each line "
            "starts with # or has seven numbers with decimal points: id, type, x, y, z, radius and parent.",
            cause="unreadable",
        ) from error
    if (broken := ~(np.abs(table[:, 2:5]) < _MAX_COORDINATE).all(axis=1)).any():
        raise InputError(f"Node {table[broken][0, 0]:.0f} of this SWC file has no valid position.", cause="unreadable")
    return table


def _are_voxel_indices(nodes: Array) -> bool:
    """A few nodes or a straight line may be whole micrometres typed by hand; a traced arbor never is."""
    return bool((nodes % 1 == 0).all()) and all(len(np.unique(axis)) >= 20 for axis in nodes.T)


def _parent_rows(ids: Array, parents: Array) -> Array:
    """The row of each node's parent. A root is its own, and so is a node whose parent was pruned away."""
    order = np.argsort(ids)
    if (repeated := np.diff(ids[order]) == 0).any():
        raise InputError(
            f"This SWC file has several nodes numbered {ids[order][1:][repeated][0]:.0f}. Give each neuron a file.",
            cause="unreadable",
        )
    rows = order[np.searchsorted(ids[order], parents).clip(max=len(ids) - 1)]
    return np.where(ids[rows] == parents, rows, np.arange(len(ids)))


def _along_cable(nodes: Array, parents: Array) -> Array:
    edges = nodes[parents] - nodes
    lengths = np.linalg.norm(edges, axis=1)
    counts = np.ceil(lengths / max(_STEP_UM, lengths.sum() / _MAX_POINTS)).clip(min=1).astype(np.intp)
    edge = np.repeat(np.arange(len(nodes)), counts)
    steps = np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
    return nodes[edge] + edges[edge] * (steps / counts[edge])[:, None]
