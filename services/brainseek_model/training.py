"""Which images a model learns from."""

from collections import defaultdict
from itertools import zip_longest

import numpy as np

from brainseek.evaluation.truth import shuffled
from brainseek.search.directory import LINE, Directory, Entry

_PAIRS = 24


def training_images(directory: Directory, description_id: str, limit: int) -> list[Entry]:
    """Unflagged images, one of each line before a second of any. The order of their arrival has no say."""
    entries = [directory.entries[slot] for slot in np.flatnonzero(directory.present)]
    entries = [entry for entry in entries if entry.description_id == description_id]
    sound = [entry for entry in entries if not entry.flags] or entries
    sound.sort(key=lambda entry: shuffled(entry.name))
    by_line = defaultdict(list)
    for entry in sound:
        by_line[entry.fields.get(LINE, entry.name)].append(entry)
    turns = [[*filter(None, turn)] for turn in zip_longest(*by_line.values())]
    if len(turns) > 1 and len(turns[0]) > limit - _PAIRS > _PAIRS:  # a method needs some, to tell what replicates score
        pairs = [flies for flies in by_line.values() if len(flies) > 1][:_PAIRS]
        turns.insert(0, [entry for flies in pairs for entry in flies[:2]])
    return list({entry.id: entry for turn in turns for entry in turn}.values())[:limit]
