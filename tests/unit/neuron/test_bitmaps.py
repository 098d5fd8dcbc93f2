import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from brainseek.methods.base import Matrix
from brainseek.methods.neuron.bitmaps import BitmapWriter, Excerpt, whole_images

CELLS = 30


def segment_of(images):
    writer = BitmapWriter(CELLS, len(images))
    for number, image in enumerate(images):
        writer.mark(number, np.flatnonzero(image).repeat(2))
    return {"bits": writer.finish()}


@given(st.lists(st.integers(1, 70), min_size=1, max_size=4), st.integers(0, 99))
def test_bitmaps_agree_with_plain_arrays(sizes, seed):
    rng = np.random.default_rng(seed)
    images = rng.random((sum(sizes), CELLS)) < 0.4
    matrix = Matrix([segment_of(part) for part in np.split(images, np.cumsum(sizes)[:-1])], sizes)
    rows, mirrored_rows = rng.integers(CELLS, size=(2, 11))
    excerpt, sides = (
        Excerpt(matrix, "bits", rows, mirrored_rows),
        np.vstack([images[:, rows], images[:, mirrored_rows]]),
    )
    some = rng.permutation(len(sides))[:9]
    weights, groups = rng.integers(-2000, 2000, 11), rng.integers(3, size=11)

    assert np.array_equal(whole_images(matrix, "bits", some % len(images)), images[some % len(images)])
    assert np.array_equal(excerpt.of_sides(some), sides[some])
    assert np.array_equal(excerpt.count(np.isin(np.arange(len(sides)), some)), sides[some].sum(axis=0))
    for group in range(3):
        sums = excerpt.joined(piece[group] for piece in excerpt.sums(weights, groups, 3))
        assert np.array_equal(sums, sides @ (weights * (groups == group)))
