"""One image's metadata, in the one form in which it is stored."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from typing import Any, TypeAlias

from brainseek.errors import InputError, TooLargeError

Value: TypeAlias = str | int | float | bool | None

MAX_FIELDS = 200
MAX_NAME_LENGTH = 200
MAX_VALUE_LENGTH = 10_000
MAX_SIDECAR_BYTES = 2**20

_SEXES = {
    **dict.fromkeys(("m", "male", "males", "♂"), "male"),
    **dict.fromkeys(("f", "female", "females", "♀"), "female"),
}
_INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\u200b\ufeff")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def clean_text(text: str) -> str:
    """Text as it looks: no space around it, and accents in one form, since macOS and Windows store them differently."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return text.rstrip("\0").strip()


def field_name(name: str) -> str:
    return " ".join(clean_text(name).lower().split())


def normalise_fields(fields: Mapping[str, Any]) -> dict[str, Value]:
    """Lower-case names; `sex` as male or female where it is one of them; `line` as text; None for an empty value."""
    if len(fields) > MAX_FIELDS:
        raise TooLargeError(f"The metadata has {len(fields):,} fields, and the limit is {MAX_FIELDS}.")
    normalised: dict[str, Value] = {}
    for given, value in fields.items():
        name = field_name(given)
        if not 0 < len(name) <= MAX_NAME_LENGTH or _UNSTORABLE.search(name):
            raise InputError(f"A field's name must be 1 to {MAX_NAME_LENGTH} characters of text, not {given[:40]!r}.")
        value = _normalise_value(name, value)
        if normalised.setdefault(name, value) != value:
            raise InputError(f"The field {name!r} is given twice, as {normalised[name]!r} and as {value!r}.")
    return normalised


def read_sidecar(data: bytes) -> dict[str, Value]:
    """The fields of a JSON object. A nested object gives dotted names, and a list gives its items with commas."""
    if len(data) > MAX_SIDECAR_BYTES:
        raise TooLargeError(f"The metadata file is larger than {MAX_SIDECAR_BYTES // 2**20} MiB.")
    try:
        fields = json.loads(data, object_pairs_hook=_flatten, parse_float=_Decimal, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The metadata file is not valid JSON: {error}.", cause="bad-metadata") from error
    if not isinstance(fields, dict):
        raise InputError('The metadata file must hold one object, such as {"line": "R31G04"}.', cause="bad-metadata")
    return normalise_fields(fields)


class _Decimal(float):
    """A number that remembers its spelling, since the line 1E05 is valid JSON for 100000.0."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def __str__(self) -> str:
        return self.spelling


def _flatten(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in pairs:
        inner = {f"{name}.{key}": item for key, item in value.items()} if isinstance(value, dict) else {name: value}
        for key, item in inner.items():
            if isinstance(item, list) and any(isinstance(element, list | dict) for element in item):
                item = json.dumps(item, ensure_ascii=False)
            if flat.setdefault(key, item) != item:
                raise ValueError(f"it gives {key!r} twice")
    return flat


def _normalise_value(name: str, value: Any) -> Value:
    if isinstance(value, list | tuple) and all(isinstance(item, str | int | float) for item in value):
        value = ",".join(map(str, value))
    if value is None:
        return None
    if not isinstance(value, str | int | float):
        raise InputError(f"The field {name!r} must be text, a number, true, false or null.")
    if isinstance(value, float) and math.isnan(value):  # an empty cell, in pandas
        return None
    if not isinstance(value, str) and name != "line" and abs(value) < 2**63:
        return float(value) if isinstance(value, float) else value
    text = clean_text(str(value))
    if len(text) > MAX_VALUE_LENGTH:
        raise TooLargeError(f"The field {name!r} has {len(text):,} characters, and the limit is {MAX_VALUE_LENGTH:,}.")
    if _UNSTORABLE.search(text):
        raise InputError(f"The field {name!r} holds a character that is not text.")
    return (_SEXES.get(text.lower(), text) if name == "sex" else text) or None
