from types import SimpleNamespace

import numpy as np
import pytest

from brainseek.evaluation.truth import Entry, Truth
from brainseek.imaging.scan import Scan
from brainseek.methods.base import Matrix
from brainseek.methods.mip_pca import MipPca
from brainseek.simulation import Screen, simulated_space


@pytest.fixture(scope="package")
def screen():
    """Twenty lines of two flies, at gains that differ enough for some searches to fail."""
    space = simulated_space(5.0)
    flies, method, rng = Screen(space, seed=3), MipPca(space), np.random.default_rng(0)
    volumes = [(flies.fly(row // 2, row % 2) * rng.uniform(0.2, 1)).astype(np.uint8) for row in range(40)]
    scans = [Scan(voxels, space.grid, space) for voxels in volumes]
    descriptions = [method.describe(scan) for scan in scans]
    entries = [Entry(f"fly{row}", f"line{row // 2}", line=f"line{row // 2}") for row in range(40)]
    model = method.load(method.fit(descriptions, [entry.line for entry in entries]))
    matrix = Matrix([model.encode(descriptions[:15]), model.encode(descriptions[15:])], [15, 25])
    return SimpleNamespace(
        scans=scans,
        method=method,
        descriptions=descriptions,
        entries=entries,
        truth=Truth(entries),
        model=model,
        matrix=matrix,
    )
