from collections import Counter

import pytest

from brainseek.errors import InputError
from brainseek.evaluation.truth import Entry, Truth


def test_other_channels_copies_and_images_without_a_label_are_neither_right_nor_wrong():
    truth = Truth(
        [
            Entry("a#1", "x", sample="a", voxel_hash="1"),
            Entry("a#2", "x", sample="a"),
            Entry("copy of a#1", "x", voxel_hash="1"),
            None,
            Entry("unknown", None),
            Entry("replicate", "x"),
            Entry("stranger", "y"),
        ]
    )
    assert truth.candidates(0).nonzero()[0].tolist() == [5, 6]
    assert truth.relevant(0).nonzero()[0].tolist() == [5]
    assert truth.unlabelled == 1


@pytest.mark.parametrize(
    "entries",
    [
        [],
        [Entry("a", None), Entry("b", None)],
        [Entry("a", "x"), Entry("b", "x")],
        [Entry("a", "x"), Entry("b", "y")],
        [Entry("a#1", "x", sample="a"), Entry("a#2", "x", sample="a"), Entry("b", "y")],
    ],
    ids=["no images", "no labels", "one label", "no replicates", "channels alone"],
)
def test_without_something_to_find_the_message_says_what_it_takes(entries):
    with pytest.raises(InputError, match="two values, one of which two samples share"):
        Truth(entries).required_queries(10)


def test_the_sampled_queries_do_not_depend_on_the_order_of_rows():
    entries = [Entry(f"fly{row}", f"line{row // 2}") for row in range(200)]
    first, second = Truth(entries), Truth([None, *reversed(entries)])
    names = [first.entries[row].name for row in first.queries(20)]
    assert names == [second.entries[row].name for row in second.queries(20)]
    assert max(first.queries(20)) > 100


@pytest.mark.parametrize(("labels", "each"), [(250, 4), (2, 50)])
def test_an_excerpt_keeps_replicates_together_and_large_classes_even(labels, each):
    truth = Truth([Entry(f"fly{row}", str(row % labels)) for row in range(1000)])
    counts = Counter(truth.entries[row].label for row in truth.excerpt(100))
    assert list(counts.values()) == [each] * (100 // each)
