import numpy as np
import pytest

from brainseek.errors import InputError
from brainseek.imaging.channels import choose_channels
from brainseek.imaging.volume import Header


def header(channels, depth=5, **more):
    return Header((channels, depth, 6, 7), np.dtype(np.uint8), **more)


@pytest.mark.parametrize(
    ("given", "wanted", "expected"),
    [
        (header(1, reference_channel=1), None, ((1,), None)),
        (header(4, reference_channel=4), None, ((1, 2, 3), 4)),
        (header(4, reference_channel=4), [2], ((2,), 4)),
        (header(2, reference_channel=2), [2], ((2,), None)),
        (header(3, depth=1, is_rgb=True), None, ((1,), None)),
    ],
)
def test_signal_and_reference(given, wanted, expected):
    assert choose_channels(given, wanted) == expected


@pytest.mark.parametrize(("wanted", "message"), [(None, "--channel N"), ([3], "has 2 channels"), ([0], "from 1")])
def test_the_signal_is_never_guessed(wanted, message):
    with pytest.raises(InputError, match=message):
        choose_channels(header(2), wanted)
