"""Which images a model learns from."""

from collections import Counter

import numpy as np

from brainseek.evaluation.truth import shuffled
from brainseek.search.directory import LINE, Directory, Entry


def training_images(directory: Directory, description_id: str, limit: int) -> list[Entry]:
    """Unflagged images, one of each line before a second of any. The order of their arrival has no say."""
    entries = [directory.entries[slot] for slot in np.flatnonzero(directory.present)]
    entries = [entry for entry in entries if entry.description_id == description_id]
    sound = [entry for entry in entries if not entry.flags] or entries
    sound.sort(key=lambda entry: shuffled(entry.name))
    seen: Counter[str] = Counter()

    def turn(entry: Entry) -> int:
        line = entry.fields.get(LINE, entry.name)
        seen[line] += 1
        return seen[line]

    return sorted(sound, key=turn)[:limit]
