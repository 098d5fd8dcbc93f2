import gzip
import json

import numcodecs
import numpy as np
import pytest
import zarr
from zarr.codecs import BloscCodec, Crc32cCodec, GzipCodec, TransposeCodec, ZstdCodec

from brainseek.imaging.formats import read_header, read_volume
from tests.support.writers import save


@pytest.fixture
def path(tmp_path, voxels):
    return save("ome-zarr-0.4", tmp_path, "fly", voxels, (2, 1, 1), names=["Brp", "GFP"])


def change(file, **entries):
    file.write_text(json.dumps(json.loads(file.read_text()) | entries))


def test_origin_units_and_channel_names(path):
    notes = json.loads((path / ".zattrs").read_text())
    scales = notes["multiscales"][0]
    scales["datasets"][0]["coordinateTransformations"].append({"type": "translation", "translation": [0, 0, 1, 2, 3]})
    scales["coordinateTransformations"] = [{"type": "scale", "scale": [1, 1, 500, 500, 500]}]
    for axis in scales["axes"][2:]:
        axis["unit"] = "nanometer"
    change(path / ".zattrs", **notes)
    header = read_header(path)
    assert (header.voxel_size_um_zyx, header.origin_zyx, header.reference_channel) == ((1, 0.5, 0.5), (0.5, 1, 1.5), 1)


def test_shards_in_the_layout_of_bioformats2raw(tmp_path, voxels, refusal):
    zarr.create_group(root := tmp_path / "a.zarr", attributes={"ome": {"bioformats2raw.layout": 3}})
    save("ome-zarr", root, "x", voxels, (1, 1, 1), chunks=(1, 1, 2, 2, 2), shards=(1, 1, 4, 4, 4)).rename(root / "0")
    np.testing.assert_array_equal(read_volume(root).voxels, voxels)
    (root / "1").mkdir()
    assert refusal(root, "not one OME-Zarr image") == "unsupported"


def test_chunks_that_would_read_as_zeros_are_refused(path, refusal):
    change(path / "0/.zarray", dimension_separator="/")
    assert refusal(path, "not named as its metadata says") == "unreadable"
    for chunk in (path / "0").glob("0*"):
        chunk.unlink()
    assert refusal(path, "no chunks") == "missing-part"


def test_a_cut_blosc_chunk_is_refused(path, refusal):
    chunk = path / "0/0.0.0.0.0"
    chunk.write_bytes(chunk.read_bytes()[:-20])
    assert refusal(path) == "truncated"


@pytest.mark.parametrize("codec", ["blosc", "zstd", "gzip", "lz4", "zlib", "bz2"])
def test_a_chunk_that_outgrows_its_size_is_refused(codec, tmp_path, voxels, early_refusal):
    codec = numcodecs.get_codec({"id": codec})
    path = save("ome-zarr-0.4", tmp_path, "fly", voxels, (1, 1, 1), compressors=codec)
    np.testing.assert_array_equal(read_volume(path).voxels, voxels)
    (path / "0/0.0.0.0.0").write_bytes(codec.encode(bytes(2**24)))
    assert early_refusal(path) == "too-large"


def test_a_chunk_that_understates_its_size_is_refused(tmp_path, voxels, early_refusal):
    path = save("ome-zarr-0.4", tmp_path, "fly", voxels, (1, 1, 1), compressors=numcodecs.GZip())
    (path / "0/0.0.0.0.0").write_bytes(gzip.compress(bytes(2**24)) + gzip.compress(b"0"))
    assert early_refusal(path) == "too-large"


@pytest.mark.parametrize("codec", [BloscCodec(), GzipCodec(), ZstdCodec()])
def test_a_chunk_in_a_shard_that_outgrows_its_size_is_refused(codec, tmp_path, voxels, early_refusal):
    def in_one_chunk(name, voxels):
        shape = (1, *voxels.shape)
        return save("ome-zarr", tmp_path, name, voxels, (1, 1, 1), chunks=shape, shards=shape, compressors=codec)

    path = in_one_chunk("fly", voxels)
    np.testing.assert_array_equal(read_volume(path).voxels, voxels)
    (in_one_chunk("large", np.ones((1, 8, 1024, 1024), np.uint16)) / "0/c/0/0/0/0/0").replace(path / "0/c/0/0/0/0/0")
    assert early_refusal(path) == "too-large"


def test_too_many_chunks_are_refused(path, early_refusal):
    change(path / "0/.zarray", shape=[1, 2, 100, 100, 100], chunks=[1] * 5)
    assert early_refusal(path) == "too-large"


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("ome-zarr-0.4", {"compressors": None}),
        ("ome-zarr-0.4", {"filters": [numcodecs.Delta("<u2")], "order": "F"}),
        ("ome-zarr", {"filters": [TransposeCodec(order=(4, 3, 2, 1, 0))], "compressors": [ZstdCodec(), Crc32cCodec()]}),
        ("ome-zarr", {"chunks": (1, 1, 2, 2, 2), "shards": (1, 1, 64, 64, 64), "compressors": None}),
    ],
)
def test_chains_of_codecs(kind, options, tmp_path, voxels):
    np.testing.assert_array_equal(read_volume(save(kind, tmp_path, "fly", voxels, (1, 1, 1), **options)).voxels, voxels)


@pytest.mark.parametrize("codec", ["pickle", "lzma"])
def test_only_known_codecs_are_run(codec, path, refusal):
    change(path / "0/.zarray", compressor={"id": codec})
    assert refusal(path, f"codec.*{codec}") in ("unsupported", "unreadable")


def test_neither_a_level_nor_a_chunk_can_be_outside_the_folder(path, edit, refusal):
    chunk = path / "0/0.0.0.0.0"
    chunk.symlink_to(chunk.rename(path.parent / "other"))
    assert refusal(path) == "outside-folder"
    edit(path / ".zattrs", b'"path": "0"', b'"path": "../other.zarr/0"')
    assert refusal(path, "other.zarr") == "outside-folder"
