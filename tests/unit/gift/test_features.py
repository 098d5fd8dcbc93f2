import colorsys
import math
from collections import Counter

import numpy as np
import pytest

from brainseek.errors import InputError
from brainseek.imaging.grid import Grid
from brainseek.imaging.scan import Scan
from brainseek.methods.gift import PRESETS, Gift
from brainseek.methods.gift.colour import colour_features
from brainseek.methods.gift.gabor import gabor_strengths
from brainseek.methods.gift.picture import picture_of


def scan_of(pixels, rgb=None):
    return Scan(pixels[None], Grid((1, *pixels.shape), (1.0, 1.0, 1.0)), rgb=None if rgb is None else rgb[:, None])


def palette_index(pixel, preset):
    hue, saturation, value = colorsys.rgb_to_hsv(*pixel)
    ring = min(int(saturation * (preset.saturations + 1)), preset.saturations)
    if ring == 0:
        return min(int(value * preset.greys), preset.greys - 1)
    place = round(hue * preset.hues) % preset.hues, ring - 1, min(int(value * preset.values), preset.values - 1)
    return preset.greys + np.ravel_multi_index(place, preset[:3])


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_colour_features_equal_the_definition(preset):
    rng = np.random.default_rng(0)
    paints = rng.random((300, 3), np.float32)
    paints[:40] = paints[:40, :1]
    paints[:3] = (0, 0, 0), (1, 1, 1), (1, 0, 0)
    chosen = rng.integers(len(paints), size=(256, 256))
    indices = np.array([palette_index(paint.tolist(), preset) for paint in paints])[chosen]
    commonest = []
    for size in 16, 32, 64, 128:
        for y, x in size * np.array(list(np.ndindex(256 // size, 256 // size))):
            counts = Counter(indices[y : y + size, x : x + size].ravel().tolist())
            commonest.append(max(sorted(counts), key=counts.get))

    shares, blocks = colour_features(paints[chosen].transpose(2, 0, 1), preset)
    assert blocks.tolist() == commonest
    assert shares.tolist() == [np.mean(indices == colour) for colour in range(preset.colours)]


@pytest.mark.parametrize("preset", [PRESETS["gift1"], PRESETS["gift7"]])
def test_gabor_strengths_equal_the_definition(preset):
    value = np.random.default_rng(1).random((256, 256), np.float32)
    strengths = gabor_strengths(value, preset).reshape(preset.scales, preset.directions, 16, 16)
    for scale, direction in np.ndindex(preset.scales, preset.directions):
        frequency, angle = 0.375 / 2**scale, math.pi * direction / preset.directions
        sigma = 3 * math.sqrt(2 * math.log(2)) / (2 * math.pi * frequency)
        reach = math.ceil(3 * sigma)
        y, x = np.indices((2 * reach + 1,) * 2) - reach
        wave = np.cos(2 * math.pi * frequency * (x * math.cos(angle) + y * math.sin(angle)))
        kernel = wave * np.exp(-(x * x + y * y) / (2 * sigma**2)) / (2 * math.pi * sigma**2)
        around = np.lib.stride_tricks.sliding_window_view(np.pad(255.0 * value, reach, "symmetric"), kernel.shape)
        for row, column in (0, 0), (7, 2), (15, 14):
            responses = np.einsum("yxij,ij->yx", around[16 * row :, 16 * column :][:16, :16], kernel)
            assert strengths[scale, direction, row, column] == pytest.approx(np.sqrt(np.mean(responses**2)), rel=1e-3)


def test_the_first_preset_has_the_papers_166_colours_and_85000_features():
    method = Gift(None, {"preset": "gift1"})
    model = method.load(method.fit([method.describe(scan_of(np.eye(9)))], [None]))
    assert model.vocabulary.colours == 166
    assert model.vocabulary.is_feature.sum() == 340 * 166 + 12 * 256 * 9


def test_a_deep_image_keeps_its_depth_until_it_is_quantised():
    ramp = np.arange(256 * 256, dtype=np.uint16).reshape(256, 256) // 16
    assert len(np.unique(picture_of(scan_of(ramp), None))) > 4000
    # These 200 values would be 13 in eight bits.
    shares = Gift(None, {"preset": "gift5", "window": (1000, 1200)}).describe(scan_of(ramp))["colour_shares"]
    assert np.count_nonzero(shares) > 150


def test_one_grey_picture_is_the_same_however_it_is_stored():
    pixels = np.random.default_rng(2).integers(256, size=(40, 70), dtype=np.uint8)
    expected = picture_of(scan_of(pixels), None)
    for other in [
        scan_of(pixels.astype(np.uint16) * 257),
        scan_of(pixels.astype(np.int16) * 8 - 1024),
        scan_of(pixels / 255),
        scan_of(pixels, np.stack([pixels] * 3)),
        Scan(pixels[:, None], Grid((40, 1, 70), (1.0, 1.0, 1.0))),
    ]:
        np.testing.assert_allclose(picture_of(other, None), expected, atol=1e-6)


@pytest.mark.parametrize("flaw", [65_535, np.nan, np.inf])
def test_a_bad_pixel_does_not_darken_the_rest(flaw):
    clean = np.random.default_rng(3).random((256, 256)) * 4000
    flawed = clean.copy()
    flawed[0, 0] = flaw
    np.testing.assert_allclose(*(picture_of(scan_of(it), None)[0, 1:] for it in (flawed, clean)), atol=1e-3)


def test_volumes_blank_images_and_closed_windows_are_refused():
    with pytest.raises(InputError, match="2D images"):
        Gift(None).describe(Scan(np.ones((2, 3, 4)), Grid((2, 3, 4), (1.0, 1.0, 1.0))))
    with pytest.raises(InputError, match="one value"):
        Gift(None).describe(scan_of(np.zeros((5, 5))))
    with pytest.raises(ValueError, match="black must be the lower"):
        Gift(None, {"window": (9, 9)})


def test_a_picture_of_one_colour_is_not_blank():
    red = np.zeros((3, 8, 8), np.uint8)
    red[0] = 200
    shares = Gift(None).describe(scan_of(red[0] // 3, red))["colour_shares"]
    assert shares[palette_index((200 / 255, 0, 0), PRESETS["gift3"])] == 1
