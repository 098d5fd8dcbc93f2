"""A large collection in a stopped BrainSeek's home, without a volume for each image."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sqlalchemy import insert, select

from benchmarks.descriptions import FLIES_PER_LINE, Descriptions
from brainseek.arrays import Arrays, pack, unpack
from brainseek.catalog.collections import lock_collection
from brainseek.catalog.generations import live_generations
from brainseek.catalog.tables import File, FileState, Image, ImageState, Watch
from brainseek.imaging.grid import resample_nearest
from brainseek.imaging.scan import Scan
from brainseek.imaging.signal import Signal
from brainseek.imaging.space import Space
from brainseek.intake.files import identity
from brainseek.methods.mip_pca import MipPca
from brainseek.recipe import Recipe
from brainseek.storage.folder import FolderStore
from brainseek_ingest.describing import describe
from tests.operations.helpers import backend_of

_FILLED = select(Image.id).where(Image.name.like("%/fly%")).order_by(Image.id)
_DRAWN = 60
_ROWS_PER_INSERT = 20_000


def image_name(number: int) -> str:
    return f"{number // 1000:03}/fly{number:06}.nrrd"


class Filler:
    """Each image gets an empty file in the watched folder `place`, so that listings are as long as real ones."""

    def __init__(self, home: Path, collection: str, place: Path) -> None:
        self.backend = backend_of(home)
        self.collection, self.place = collection, place
        with self.backend.catalog.write() as session:
            self.recipe = Recipe(**lock_collection(session, collection).recipe)
            self.count = self.distinct = len(session.scalars(_FILLED).all())
            self.staining = session.scalar(select(Image.staining))
        self.space = self.backend.artifacts.space(self.recipe)

    def describe(self, count: int) -> None:
        """Stores descriptions of their own for `count` images. The model service then fits and encodes them."""
        artifacts, signals = self.backend.artifacts, Descriptions(self.space, count, seed=9)
        described = describe(artifacts, self.recipe, _scan(self.space, signals[0]), "images/first")
        for number, mips in enumerate(_mips(self.space, signals)):
            artifacts.save_description(f"images/{number}", "signal", signals[number])
            artifacts.save_description(f"images/{number}", "mips", mips)
            os.link(*(self.backend.objects.path(f"images/{name}/previews.npz") for name in ("first", number)))
        self.distinct, self.staining = count, described.staining
        self._add_rows(count)

    def multiply(self, times: int) -> None:
        """Adds catalog rows and segments alone. The segments' mapped arrays are links to those that are there."""
        with self.backend.catalog.read() as session:
            originals = np.array(session.scalars(_FILLED).all())
        self._add_rows(self.count * (times - 1))
        with self.backend.catalog.write() as session:
            collection = lock_collection(session, self.collection)
            ids = np.array(session.scalars(_FILLED).all()).reshape(times, -1)
            for generation in live_generations(session, collection.id).values():
                segments = [segment for segment in generation.segments if segment["rows"] > 256]
                copy = partial(self._copy, generation.id, originals, collection.position)
                generation.segments = generation.segments + [copy(s, more) for more in ids[1:] for s in segments]
                generation.position = generation.fitted_position = collection.position
                generation.fitted_size = self.count

    def _copy(self, generation: str, originals: np.ndarray, position: int, segment: dict, ids: np.ndarray) -> dict:
        source = self.backend.objects.path(f"generations/{generation}/{segment['id']}")
        target = Path(shutil.copytree(source, f"{source}-{ids[0]}", copy_function=os.link))
        held = unpack((source / "held.npz").read_bytes())
        held["row_images"] = ids[np.searchsorted(originals, held["row_images"]).clip(max=len(ids) - 1)]
        held["row_versions"][:] = position
        FolderStore(target).put("held.npz", pack(held))
        return {"id": target.name, "rows": segment["rows"], "until": position}

    def _add_rows(self, count: int) -> None:
        store, root = FolderStore(self.place), str(self.place)
        for start in range(self.count, self.count + count, _ROWS_PER_INSERT):
            names = {
                number: image_name(number) for number in range(start, min(start + _ROWS_PER_INSERT, self.count + count))
            }
            for name in names.values():
                (self.place / name).parent.mkdir(exist_ok=True)
                (self.place / name).touch()
            with self.backend.catalog.write() as session:
                collection = lock_collection(session, self.collection)
                watch = session.scalars(select(Watch.id).where(Watch.uri == root)).one()
                file = {"collection_id": collection.id, "watch_id": watch, "root": root, "state": FileState.INDEXED}
                files = [
                    file
                    | {
                        "name": name,
                        "key": name,
                        "identity": identity(name, root, name),
                        "token": store.stat(name).token,
                    }
                    for name in names.values()
                ]
                file_ids = session.scalars(insert(File).returning(File.id, sort_by_parameter_order=True), files).all()
                image = {"collection_id": collection.id, "description_id": collection.description_id, "channel": 1}
                image |= {"state": ImageState.PRESENT, "flags": [], "staining": self.staining, "arrived_at": 0}
                images = [
                    image
                    | dict.fromkeys(("name", "sample", "file_hash", "voxel_hash"), name)
                    | dict.fromkeys(("position", "version", "born"), collection.advance())
                    | {"file_id": file_id, "folder": f"images/{number % self.distinct}", "fields": _metadata(number)}
                    for (number, name), file_id in zip(names.items(), file_ids, strict=True)
                ]
                session.execute(insert(Image), images)
        self.count += count


def _metadata(number: int) -> dict[str, str]:
    return {"line": f"L{number // FLIES_PER_LINE:06}", "sex": ("female", "male")[number % 2]}


def _scan(space: Space, stored: Arrays) -> Scan:
    signal = Signal.from_arrays(stored)
    return Scan(np.ascontiguousarray(resample_nearest(signal.values, signal.grid, space.grid)), space.grid, space)


def _mips(space: Space, signals: Descriptions) -> Iterator[Arrays]:
    """Each line overlays the projections of a few drawn flies, and each of its flies weighs them otherwise."""
    drawn = [MipPca(space).describe(_scan(space, signals[number % len(signals)])) for number in range(_DRAWN)]
    values = np.array([description["values"] for description in drawn])
    for number in range(len(signals)):
        chosen = np.random.default_rng(number // FLIES_PER_LINE).choice(_DRAWN, 3)
        gains = np.random.default_rng([1, number]).uniform(0.5, 1, (3, 1))
        yield {**drawn[0], "values": (values[chosen] * gains).max(axis=0).astype(values.dtype)}
