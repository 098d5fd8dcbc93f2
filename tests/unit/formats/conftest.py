import tracemalloc

import numpy as np
import pytest

from brainseek.errors import InputError
from brainseek.imaging.formats import read_volume


@pytest.fixture
def voxels():
    """Two channels of 5 x 6 x 7 voxels, all different."""
    return np.arange(2 * 5 * 6 * 7, dtype=np.uint16).reshape(2, 5, 6, 7)


@pytest.fixture
def refusal():
    """The cause for which a file is refused, once its message has matched."""

    def cause_of(path, message=None):
        with pytest.raises(InputError, match=message) as caught:
            read_volume(path)
        return caught.value.cause

    return cause_of


@pytest.fixture
def early_refusal(refusal):
    """Likewise, for a file that must be refused before it has taken 4 MiB."""

    def cause_of(path):
        refusal(path)  # loads the libraries
        tracemalloc.start()
        try:
            cause = refusal(path)
            assert tracemalloc.get_traced_memory()[1] < 2**22
        finally:
            tracemalloc.stop()
        return cause

    return cause_of


@pytest.fixture
def edit():
    def replace(path, old, new):
        data = path.read_bytes()
        assert old in data
        path.write_bytes(data.replace(old, new, 1))
        return path

    return replace
