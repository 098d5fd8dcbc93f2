"""Metadata from file names, by a pattern such as `{line}-{sex}-*.tif`."""

import re
from functools import lru_cache

from brainseek.errors import InputError
from brainseek.metadata.fields import Value, clean_text, normalise_fields

MAX_PATTERN_LENGTH = 500
_HOLE = re.compile(r"(\{[^{}/]+\}|\*)")


def fields_from_name(pattern: str, name: str) -> dict[str, Value]:
    """The fields in the path `name`, or none where it does not match. A faulty pattern is refused whatever the name.

    `{field}` and `*` each end where the text after them first appears, and never pass a `/`. The pattern is
    matched against as many of the path's last parts as it has itself, in any letter case.
    """
    expression, fields = _compile(pattern)
    tail = "/".join(clean_text(name).split("/")[-pattern.count("/") - 1 :])
    match = expression.fullmatch(tail)
    return normalise_fields(dict(zip(fields, match.groups(), strict=True))) if match else {}


@lru_cache(maxsize=64)
def _compile(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise InputError(f"A name pattern may have up to {MAX_PATTERN_LENGTH} characters.")
    pieces = _HOLE.split(clean_text(pattern))
    texts, holes = pieces[::2], pieces[1::2]
    fields = [hole[1:-1] for hole in holes if hole != "*"]
    if not fields or len(set(fields)) < len(fields) or re.search("[{}]", "".join(texts)):
        raise InputError(f"The pattern {pattern!r} must name each field once, as in {{line}}-{{sex}}-*.tif.")
    if not all(texts[1:-1]):
        raise InputError(f"The pattern {pattern!r} needs some text between its fields, to tell where each ends.")
    # Atomic groups never backtrack, so the time is linear in the name's length.
    steps = [
        f"(?>{'[^/]*?' if hole == '*' else '([^/]+?)'}{re.escape(text)}{'$' * (number == len(holes))})"
        for number, (hole, text) in enumerate(zip(holes, texts[1:], strict=True), 1)
    ]
    return re.compile(re.escape(texts[0]) + "".join(steps), re.IGNORECASE), fields
