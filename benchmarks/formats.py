"""The time that a full-size volume takes to read in each format, beside the usual library's."""

import argparse
import io
import tempfile
import zlib
from functools import partial
from pathlib import Path

import av
import h5py
import nibabel
import nrrd
import numpy as np
import pydicom
import tifffile
import zarr

from benchmarks.atlas import JFRC2_VOXEL_UM
from benchmarks.timing import compare, peak_bytes
from brainseek.arrays import Array
from brainseek.imaging.formats import read_volume
from brainseek.simulation import Screen, simulated_space
from tests.support.writers import save


def with_zlib(path: Path) -> Array:
    return np.frombuffer(zlib.decompress(path.read_bytes().partition(b"\n@1\n")[2]), np.uint8)


def with_av(path: Path) -> Array:
    with h5py.File(path) as store, av.open(io.BytesIO(store["Channels/Channel_0"][()].tobytes())) as video:
        video.streams.video[0].thread_count = 1
        return np.stack([frame.to_ndarray(format="gray") for frame in video.decode(video=0)])


def with_pydicom(folder: Path) -> Array:
    files = sorted(map(pydicom.dcmread, folder.iterdir()), key=lambda file: file.ImagePositionPatient[2])
    return np.stack([file.pixel_array for file in files])


PEERS = {
    "nrrd": {"pynrrd": lambda path: nrrd.read(str(path), index_order="C")},
    "nrrd-raw": {"pynrrd": lambda path: nrrd.read(str(path), index_order="C")},
    "imagej": {"tifffile": partial(tifffile.imread, maxworkers=1)},
    "ome-tiff": {"tifffile": partial(tifffile.imread, maxworkers=1)},
    "nifti": {"nibabel": lambda path: np.asarray(nibabel.load(path).dataobj)},
    "amira": {"zlib": with_zlib},
    "amira-rle": {},
    "h5j": {"h5py and av": with_av},
    "v3draw": {"NumPy": partial(np.fromfile, dtype=np.uint8, offset=43)},
    "v3dpbd": {},
    "ome-zarr": {"zarr": lambda path: zarr.open_array(path / "0", mode="r")[...]},
    "dicom": {"pydicom": with_pydicom},
}
# The writers' defaults are for tests: short runs, and lossless video.
OPTIONS = {"amira-rle": {"run": 127}, "v3dpbd": {"run": 32}, "h5j": {"quality": "crf=15"}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(PEERS), help=f"any of {', '.join(PEERS)}")
    kinds = parser.parse_args().formats
    space = simulated_space(JFRC2_VOXEL_UM)
    voxels = Screen(space).fly(0, 0)
    print(f"A simulated fly: {space.grid}, {voxels.dtype}, {voxels.nbytes / 1e6:.0f} MB\n")
    for kind in kinds:
        with tempfile.TemporaryDirectory() as folder:
            path = save(kind, Path(folder), "fly", voxels, space.grid.voxel_um, **OPTIONS.get(kind, {}))
            size = sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file())
            readers = {"BrainSeek": read_volume, **PEERS[kind]}
            volumes = peak_bytes(partial(read_volume, path)) / voxels.nbytes
            title = f"{kind}: {size / 1e6:.0f} MB on disk; at most {volumes:.2f} volumes in memory"
            compare(title, {name: partial(read, path) for name, read in readers.items()}, rounds=3)


if __name__ == "__main__":
    main()
