"""A metadata field as the ground truth of an evaluation."""

from brainseek.arrays import Array
from brainseek.evaluation.truth import Entry, Truth
from brainseek.search.columns import ABSENT
from brainseek.search.directory import LINE
from brainseek.search.view import View


def truth_of(view: View, field: str = LINE, among: Array | None = None) -> Truth:
    """Images with the same value of `field` are relevant to each other. `among` says per slot which take part."""
    directory, labels = view.directory, view.directory.field(field)
    counted = view.valid if among is None else view.valid & among[view.slots]

    def entry(slot: int) -> Entry:
        image, code = directory.entries[slot], labels.codes[slot]
        label = None if code == ABSENT else str(labels.values[code])
        return Entry(image.name, label, image.sample, image.voxel_hash, image.fields.get(LINE), bool(image.flags))

    return Truth([entry(slot) if counts else None for slot, counts in zip(view.slots.tolist(), counted, strict=True)])
