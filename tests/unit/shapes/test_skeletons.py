import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.skeletons import MAX_BYTES, read_swc

FORK = "# a fork\n1 1 10.5 20 30 1 -1\n2 0 14.5 20 30 1 1\n3 0 14.5 23 30 1 2\n4 0 14.5 20 32 1 2\n"


def as_set(points):
    return set(map(tuple, points.round(6).tolist()))


def test_points_follow_every_branch_in_zyx_order():
    trunk = {(30, 20, x + 0.5) for x in range(10, 15)}
    twigs = {(30, 21, 14.5), (30, 22, 14.5), (30, 23, 14.5), (31, 20, 14.5), (32, 20, 14.5)}
    assert as_set(read_swc(FORK.encode())) == trunk | twigs


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + FORK,
        FORK.replace("\n", "\r\n"),
        FORK.replace("\n", "\r"),
        FORK.replace(" ", "\t"),
        FORK.replace(" ", ","),
        FORK.replace(" ", ";"),
        FORK.replace("\n", " 7 # more\n\n"),
        "\n".join(reversed(FORK.splitlines())),
    ],
    ids=["bom", "crlf", "cr", "tabs", "commas", "semicolons", "more columns", "children first"],
)
def test_the_way_a_file_was_saved_changes_nothing(text):
    assert as_set(read_swc(text.encode())) == as_set(read_swc(FORK.encode()))


@pytest.mark.parametrize(("unit", "per_um"), [("nm", 1000), ("8 nm", 125), ("0.5", 2), ("0.25um", 4), ("µm", 1)])
def test_units(unit, per_um):
    text = f"1 0 0 0 {per_um} 1 -1\n2 0 {3 * per_um} 0 {per_um} 1 1\n"
    assert as_set(read_swc(text.encode(), unit=unit)) == {(1, 0, x) for x in range(4)}


def test_a_node_whose_parent_was_pruned_away_starts_a_fragment():
    assert as_set(read_swc(b"1 0 0 0 0 1 -1\n7 0 50 0 0 1 6\n")) == {(0, 0, 0), (0, 0, 50)}


def test_an_arbor_in_whole_numbers_needs_its_unit():
    nodes = np.random.default_rng(0).integers(0, 300, (60, 3))
    text = "".join(f"{i + 1} 0 {x} {y} {z} 1 {i or -1}\n" for i, (x, y, z) in enumerate(nodes)).encode()
    with pytest.raises(InputError, match=r"look like voxels.*--unit"):
        read_swc(text)
    assert read_swc(text, unit="1").max() == pytest.approx(nodes.max())


@pytest.mark.parametrize(
    ("text", "unit", "message"),
    [
        ("# nothing\n\n", "um", "no nodes"),
        ("1 0 1 2\n", "um", "seven numbers"),
        (FORK.replace(".", ","), "um", "decimal points"),
        (FORK + "4 0 1 2 3 1 2\n", "um", "several nodes numbered 4"),
        (FORK + "5 0 nan 2 3 1 2\n", "um", "Node 5"),
        (FORK, "nm", "only 0.004 um across"),
        (FORK, "furlong", "unknown"),
        (FORK, "-1", "unknown"),
    ],
)
def test_mistakes_are_named(text, unit, message):
    with pytest.raises(InputError, match=message):
        read_swc(text.encode(), unit=unit)


def test_size_is_bounded():
    assert len(read_swc(b"1 0 0 0 0 1 -1\n2 0 9e11 0 0 1 1\n")) < 250_000
    with pytest.raises(TooLargeError):
        read_swc(bytes(MAX_BYTES + 1))


@given(st.integers(0, len(FORK)), st.binary(max_size=6))
def test_a_damaged_file_is_read_or_refused(place, junk):
    try:
        points = read_swc(FORK.encode()[:place] + junk + FORK.encode()[place:])
    except InputError:
        return
    assert np.isfinite(points).all()
