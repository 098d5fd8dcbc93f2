"""Reads damaged copies of images, and prints each outcome that is neither voxels nor a reason.

For a longer search: python -m tests.unit.formats.damage ROUNDS SEED SCRATCH_FOLDER [IMAGE...]
"""

import faulthandler
import random
import re
import resource
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from brainseek.errors import InputError
from brainseek.imaging.formats import read_volume
from brainseek.imaging.geometry import conform, own_grid
from tests.support.writers import WRITERS, save

MOST_SECONDS = 20
MOST_NEW_BYTES = 2**30
NUMBERS = (b"0", b"-1", b"1", b"7", b"65535", b"4294967297", b"1e99", b"nan", b"")


def samples(folder):
    voxels = np.random.default_rng(0).poisson(0.5, (1, 5, 12, 14)).cumsum(axis=3).astype(np.uint16)
    for name in ("flat.png", "flat.jpg"):
        Image.fromarray(voxels[0, 0].astype(np.uint8)).save(folder / name)
        yield folder / name
    for kind in WRITERS:
        yield save(kind, folder, kind, voxels, (2.0, 1.5, 1.5))


def corrupted(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3])):
        at = rng.randrange(min(len(data), rng.choice([64, 512, len(data)])) or 1)
        numbers = list(re.finditer(rb"\d+", data[:2000]))
        match rng.randrange(5):
            case 0:
                data[at : at + 1] = rng.randbytes(1)
            case 1:
                data[at : at + 2] = rng.choice([b"\0\0", b"\xff\xff", b"\xff\x7f", b"\0\x40"])
            case 2:
                data[at : at + rng.randrange(9)] = rng.randbytes(rng.randrange(9))
            case 3 if numbers:
                data[slice(*rng.choice(numbers).span())] = rng.choice(NUMBERS)
            case _:
                data[at : at + 4] = rng.randbytes(4)
    return data


def faults(image, rounds, rng):
    """A file that is cut short must not give other voxels. Other damage may, where the format has no checksum."""
    volume = read_volume(image)
    parts = sorted(part for part in image.rglob("*") if part.is_file()) if image.is_dir() else [image]
    for number in range(rounds):
        part, is_cut = rng.choice(parts), number % 3 == 0
        whole = part.read_bytes()
        part.write_bytes(whole[: rng.randrange(len(whole))] if is_cut else corrupted(whole, rng))
        faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
        try:
            found = read_volume(image)
            if is_cut and not np.array_equal(found.voxels, volume.voxels):
                yield f"other voxels from the first {part.stat().st_size} of {len(whole)} bytes of {part.name}"
            conform(found, 1, own_grid(volume.header))
        except InputError:
            pass
        except Exception as error:
            yield f"{error!r} in round {number}"
        part.write_bytes(whole)
    faulthandler.cancel_dump_traceback_later()


def cap_memory():
    """Linux alone enforces the cap."""
    if sys.platform == "linux":
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + MOST_NEW_BYTES, resource.getrlimit(resource.RLIMIT_AS)[1]))


if __name__ == "__main__":
    rounds, seed, scratch, *given = sys.argv[1:]
    images = list(map(Path, given) if given else samples(Path(scratch)))
    for image in images:
        read_volume(image)  # loads the libraries
    cap_memory()
    for image in images:
        for fault in faults(image, int(rounds), random.Random(f"{seed}{image.name}")):
            print(image.name, fault, flush=True)
    print(len(images), "images were damaged")
