"""Which channels of a file are signal, and which is the reference stain. Channels count from 1."""

from collections.abc import Sequence
from typing import NamedTuple

from brainseek.errors import InputError
from brainseek.imaging.volume import Header


class Channels(NamedTuple):
    signals: tuple[int, ...]
    reference: int | None


def choose_channels(header: Header, wanted: Sequence[int] | None) -> Channels:
    """The `wanted` channels, or else all but the file's own reference. A flat colour picture is one signal."""
    count, depth = header.shape_czyx[:2]
    numbers = range(1, count + 1)
    if wanted:
        if missing := [number for number in wanted if number not in numbers]:
            raise InputError(
                f"Channel {missing[0]} is wanted, and the file has {count} channel{'s' * (count > 1)}, counted "
                "from 1. Give this image a `channel` metadata field of its own.",
                cause="no-such-channel",
            )
        signals = tuple(dict.fromkeys(wanted))
    elif count == 1 or (header.is_rgb and depth == 1):
        signals = (1,)
    elif header.reference_channel:
        signals = tuple(number for number in numbers if number != header.reference_channel)
    else:
        raise InputError(
            f"The file has {count} channels and does not say which is the signal. Give `--channel N` to "
            "`brainseek collection create`, or give the image a `channel` metadata field. Channels count from 1.",
            cause="which-channel",
        )
    return Channels(signals, None if header.reference_channel in signals else header.reference_channel)
