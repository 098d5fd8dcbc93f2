"""Giving the rows of a metadata table to the files that they mean."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping

from brainseek.intake.names import stem
from brainseek.metadata.fields import clean_text


def match_rows(rows: Iterable[str], ids: Iterable[str]) -> tuple[Mapping[str, str], list[str]]:
    """Each row's id where it has just one, and warnings about rows that could mean several.

    People write a file's bare name, leave out its suffix, or paste a whole path, so each is tried in turn.
    """
    known, spelt = set(ids), defaultdict(set)
    matches = {row: row for row in rows}
    loose = [row for row in matches if row not in known]
    for name in known if loose else ():
        base = posixpath.basename(plain := _plain(name))
        for spelling in enumerate((plain, stem(plain), base, stem(base))):
            spelt[spelling].add(name)
    warnings = []
    for row in loose:
        steps = _plain(row).split("/")
        tails = ["/".join(steps[start:]) for start in range(len(steps))]
        tries = [*((kind, tails[0]) for kind in range(4)), *((0, tail) for tail in tails[1:])]
        found = next((spelt[attempt] for attempt in tries if attempt in spelt), set())
        if len(found) > 1:
            warnings.append(f"The row for {row!r} could mean {' or '.join(sorted(found)[:3])}. Write the whole id.")
        del matches[row]
        if len(found) == 1 and not found & matches.keys():
            matches[row] = min(found)
    return matches, warnings


def _plain(name: str) -> str:
    return clean_text(name).replace("\\", "/").casefold()
