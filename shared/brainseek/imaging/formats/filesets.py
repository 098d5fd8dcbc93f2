"""Which files of a listing are images, and which belong together."""

import importlib
import re
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from brainseek.imaging.formats import blaming_content
from brainseek.imaging.formats.kinds import (
    DICOM,
    NIFTI,
    NRRD,
    SUFFIXES,
    TIFF,
    ZARR,
    ZARR_MARKERS,
    identify,
    is_slice_name,
)

_HIDDEN = re.compile(r"/(\.|~\$|__MACOSX/|@eaDir/|\$RECYCLE\.BIN/|#recycle/)")
_ZARR_FOLDER = re.compile(r".*?\.zarr(?=/)", re.IGNORECASE)
_DETACHED_DATA = (".raw", ".raw.gz", ".raw.bz2", ".gz", ".bz2", ".txt", ".hex", ".img", ".dat")


class FileSet(NamedTuple):
    name: str  # the image's id, and the file or folder to read
    parts: tuple[str, ...]


def find_images(names: Iterable[str]) -> list[FileSet]:
    """The images in a listing of relative POSIX paths, by name. Hidden files and those of no image are passed over.

    An OME-Zarr folder is one image, and so are the DICOM files of one folder below the top.
    """
    listing = dict.fromkeys(names)  # in their order, which is nearly sorted and lies together in memory
    zarr_roots = {folder for name in listing if name.endswith(ZARR_MARKERS) and (folder := name.rpartition("/")[0])}
    stores: dict[str, list[str]] = defaultdict(list)
    slices: dict[str, list[str]] = defaultdict(list)
    images = []
    for name in listing:
        folder, _, base = name.rpartition("/")
        lower = base.lower()
        if store := _zarr_store(name, zarr_roots):
            if not _HIDDEN.search(f"/{folder if base in ZARR_MARKERS else name}"):
                stores[store].append(name)
        elif _HIDDEN.search(f"/{name}"):
            continue
        elif _is_slice(name):
            slices[folder].append(name)
        elif lower.endswith(".nhdr"):
            data = (name[: -len(".nhdr")] + suffix for suffix in _DETACHED_DATA)
            images.append(FileSet(name, (name, *filter(listing.__contains__, data))))
        elif lower.endswith(".hdr"):  # many programs have such files, but NIfTI's comes with an .img
            if pair := [part for suffix in (".img", ".img.gz") if (part := name[: -len(".hdr")] + suffix) in listing]:
                images.append(FileSet(name, (name, pair[0])))
        elif lower.endswith(SUFFIXES) and not lower.endswith(ZARR.suffixes):
            images.append(FileSet(name, (name,)))
    images += [FileSet(store, tuple(sorted(parts))) for store, parts in stores.items()]
    for folder, parts in slices.items():
        if len(parts) > 1:
            images.append(FileSet(folder, tuple(sorted(parts))))
        elif parts[0].lower().endswith(DICOM.suffixes):
            images.append(FileSet(parts[0], (parts[0],)))
    return sorted(images, key=attrgetter("name"))


def stands_alone(name: str) -> bool:
    """Whether `name` is an image whatever else is listed. A slice or a chunk is not: its neighbours belong to it."""
    return not _is_slice(name) and find_images([name]) == [FileSet(name, (name,))]


def named_files(path: Path) -> list[str]:
    """The further files that a header names, relative to its folder. They need not be there yet.

    An OME companion file names more once it is there, so ask again until nothing is new.
    """
    if (kind := identify(path)) not in (NIFTI, NRRD, TIFF):
        return []
    with blaming_content(kind):
        parts = importlib.import_module(f"{__package__}.{kind.module}").parts_of(path)
    return [part.relative_to(path.parent).as_posix() for part in parts]


def _is_slice(name: str) -> bool:
    folder, _, base = name.rpartition("/")
    return bool(folder and is_slice_name(base))


def _zarr_store(name: str, roots: set[str]) -> str | None:
    if ".zarr/" in name.lower() and (match := _ZARR_FOLDER.match(name)):
        return match[0]
    end = name.find("/") if roots else -1
    while end > 0:
        if name[:end] in roots:
            return name[:end]
        end = name.find("/", end + 1)
    return None
