"""Downloading the public atlas of a well-known template."""

import http.client
import urllib.request
from pathlib import Path

from brainseek.errors import InputError, UnavailableError
from brainseek.imaging.atlases.known import KNOWN_SPACES, OWN_LABELS, known_space

_TIMEOUT_S = 60
_MOST_BYTES = 64 * 2**20


def fetch_atlas(name: str, folder: Path, *, base_url: str | None = None) -> tuple[Path, Path]:
    """Downloads a public atlas into `folder`, and returns its labels and its names. `base_url` names a mirror."""
    space = known_space(name)
    if space is None:
        names = ", ".join(known.name for known in KNOWN_SPACES)
        raise InputError(f"{name!r} is not a well-known space ({names}). {OWN_LABELS}", cause="no-atlas")
    if space.download is None:
        raise InputError(f"There is no atlas to fetch for {space.name}. {space.advice}", cause="no-atlas")
    files = (space.download.labels, space.download.names)
    urls = [f"{(base_url or space.download.base_url).rstrip('/')}/{file}" for file in files]
    try:
        contents = [_get(url) for url in urls]
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise UnavailableError(
            f"The atlas for {space.name} could not be fetched ({error}). "
            f"Download {urls[0]} and {urls[1]}, and give them as --atlas and --names."
        ) from error
    folder.mkdir(parents=True, exist_ok=True)
    labels, table = (folder / Path(file).name for file in files)
    for path, content in zip((labels, table), contents, strict=True):
        path.write_bytes(content)
    return labels, table


def _get(url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response:
        content = response.read(_MOST_BYTES)
        if response.length or response.read(1):
            raise ValueError("the answer was cut short, or is far too long")
    return content
