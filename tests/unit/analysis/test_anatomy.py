import numpy as np
import pytest

from brainseek.analysis.anatomy import evaluate, sparsest_first
from brainseek.analysis.expressions import parse

UNIMAGED = np.nan


def shares_of(space, *images):
    shares = np.zeros((len(images), len(space.regions)), np.float32)
    for row, image in zip(shares, images, strict=True):
        for name, share in image.items():
            row[list(space.select([name]))] = share
    return shares


@pytest.mark.parametrize(
    ("text", "image", "stochastic", "verdict"),
    [
        ("AL >= 10%", {"AL": 0.1}, False, "yes"),
        ("AL > 10%", {"AL": 0.1}, False, "no"),
        ("AL > 6%", {"AL_R": 0.1}, False, "no"),
        ("AL_R > 6% and not EB > 1%", {"AL_R": 0.1}, False, "yes"),
        ("EB > 1% or FB > 1%", {"FB": 0.5}, False, "yes"),
        ("EB < 1%", {"EB": UNIMAGED}, False, "unknown"),
        ("not EB > 1%", {"EB": UNIMAGED}, False, "unknown"),
        ("AL > 4%", {"AL_R": 0.1, "AL_L": UNIMAGED}, False, "yes"),
        ("AL > 90%", {"AL_R": 0.1, "AL_L": UNIMAGED}, False, "no"),
        ("EB > 1% or FB > 1%", {"EB": UNIMAGED, "FB": 0.5}, False, "yes"),
        ("EB > 1% and FB > 1%", {"EB": UNIMAGED}, False, "no"),
        ("EB > 1%", {"EB": 0.2}, True, "yes"),
        ("EB < 1%", {}, True, "unknown"),
        ("not EB > 1%", {}, True, "unknown"),
    ],
)
def test_only_what_an_image_shows_is_sure(space, text, image, stochastic, verdict):
    surely, possibly = evaluate(parse(text, space), shares_of(space, image), np.array([stochastic]), space)
    assert (surely[0], possibly[0]) == (verdict == "yes", verdict != "no")


def test_a_stochastic_or_cropped_image_does_not_pass_for_sparse(space):
    shares = shares_of(space, {"AL": 0.5}, {"AL": 0.01}, {"AL": 0.1}, {"AL": 0.1, "OL": UNIMAGED})
    order = sparsest_first(np.arange(4), shares, np.array([False, True, False, False]), space)
    assert order.tolist() == [2, 3, 0, 1]
