"""An upload is one file. What consists of several travels as NAME.tar, which holds NAME and what lies beside it."""

import shutil
import tarfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.formats.filesets import named_files
from brainseek.imaging.formats.kinds import identify
from brainseek.intake.names import check_id

SUFFIX = ".tar"
MAX_MEMBERS = 200_000
_HEADERS = (".nhdr", ".hdr", ".tif", ".tiff", ".btf")  # formats that may name further files


def members_of(path: Path) -> list[str]:
    """The files that make up `path`, relative to its parent."""
    if path.is_dir():
        identify(path)  # so that a folder of other things is refused before it is sent
        return [path.name]
    members = {path.name}
    if path.name.lower().endswith(_HEADERS):
        with suppress(InputError):  # the server will say what is wrong with it
            members |= {name for name in named_files(path) if (path.parent / name).is_file()}
    return sorted(members)


def write_bundle(target: IO[bytes], folder: Path, members: Iterable[str]) -> None:
    with tarfile.open(fileobj=target, mode="w", dereference=True) as bundle:
        for member in members:
            bundle.add(folder / member, member)


def receive(filename: str, content: IO[bytes], folder: Path) -> Path:
    """Saves an upload into `folder`, and gives the path of the file or folder that it stands for."""
    name = check_id(PurePosixPath(filename.replace("\\", "/")).name)
    if len(name.encode()) > 255:
        raise InputError("The file's name is longer than 255 bytes. Rename it.", cause="bad-id")
    folder.mkdir(exist_ok=True)
    if not name.endswith(SUFFIX):
        with (folder / name).open("wb") as saved:
            shutil.copyfileobj(content, saved, 1 << 20)
        return folder / name
    _unpack(name, content, folder)
    main = folder / check_id(name.removesuffix(SUFFIX))
    if not main.exists():
        raise InputError(f"{name} must hold a file or folder called {main.name}.", cause="unreadable")
    return main


def _unpack(name: str, content: IO[bytes], folder: Path) -> None:
    try:
        # No compression, links or sparse files, so a bundle cannot unpack to more than was uploaded.
        with tarfile.open(fileobj=content, mode="r:") as bundle:
            for count, member in enumerate(bundle):
                if count == MAX_MEMBERS:
                    raise TooLargeError(f"{name} holds more than {MAX_MEMBERS:,} files.")
                if member.isreg() and not member.issparse():
                    bundle.extract(member, folder, filter="data")
    except (tarfile.TarError, NotADirectoryError, IsADirectoryError, FileExistsError) as error:
        raise InputError(f"{name} is not a whole, uncompressed tar file: {error}.", cause="unreadable") from error
