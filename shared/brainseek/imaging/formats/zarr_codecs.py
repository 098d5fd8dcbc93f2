"""Zarr's codecs unpack a chunk whatever its size. These take their place, and stop where the chunk should end."""

import asyncio
import bz2
import gzip
import io
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import imagecodecs
import numcodecs
import zarr
from zarr.abc.codec import ArrayArrayCodec, BytesBytesCodec
from zarr.codecs import ShardingCodec

from brainseek.errors import InputError
from brainseek.imaging.formats import body
from brainseek.imaging.formats.zarr_chunks import chunk_bytes

# Zarr may name any codec of numcodecs, and one of those is pickle. So only these and the compressors below are run.
_FILTERS = ("bytes", "crc32c", "delta", "shuffle")
_BLOSC_HEADER_BYTES = 16


def with_bounded_codecs(array: Any) -> Any:
    """The same array, which raises where a chunk would unpack to more than its shape has room for."""
    metadata, size = array.metadata, chunk_bytes(array, array.chunks)
    if metadata.zarr_format == 2:
        codecs = [_bounded_v2(codec, size) for codec in (*array.filters, *array.compressors)]
        metadata = replace(metadata, filters=codecs[:-1] or None, compressor=codecs[-1] if codecs else None)
    else:
        metadata = replace(metadata, codecs=[_bounded_v3(codec, array, size) for codec in metadata.codecs])
    return zarr.Array(zarr.AsyncArray(metadata, array.store_path))


def _bounded_v2(codec: Any, size: int) -> Any:
    return _Version2Codec(codec.codec_id, size) if _is_compressor(codec.codec_id) else codec


def _bounded_v3(codec: Any, array: Any, size: int) -> Any:
    if isinstance(codec, ShardingCodec):
        inner_size = chunk_bytes(array, codec.chunk_shape)
        return replace(codec, codecs=tuple(_bounded_v3(inner, array, inner_size) for inner in codec.codecs))
    name = codec.to_dict()["name"].removeprefix("numcodecs.")
    return codec if isinstance(codec, ArrayArrayCodec) or not _is_compressor(name) else _Version3Codec(name, size)


def _is_compressor(name: str) -> bool:
    if name not in (*_DECOMPRESSORS, *_FILTERS):
        raise InputError(f"The Zarr codec {name} is not supported. Save it with zstd.", cause="unsupported")
    return name in _DECOMPRESSORS


@dataclass
class _Version2Codec(numcodecs.abc.Codec):  # type: ignore[misc]
    codec_id = "bounded"
    name: str
    size: int

    def decode(self, buf: Any, out: None = None) -> Any:
        return _unpack(self.name, buf.data, self.size)

    def encode(self, buf: Any) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class _Version3Codec(BytesBytesCodec):
    is_fixed_size = False
    name: str
    size: int

    async def _decode_single(self, chunk_data: Any, chunk_spec: Any) -> Any:
        data = await asyncio.to_thread(_unpack, self.name, chunk_data.as_numpy_array().data, self.size)
        return chunk_spec.prototype.buffer.from_bytes(data)

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: Any) -> int:
        raise NotImplementedError


def _unpack(compressor: str, packed: memoryview, size: int) -> Any:
    room = size + size // 16 + 1024  # the codec before this one may have added a checksum or a header
    data = _DECOMPRESSORS[compressor](packed, room)
    if data is None or len(data) >= room:
        raise body.outgrown(size)
    return data


def _blosc(packed: memoryview, room: int) -> bytes | None:
    """Blosc reads as many bytes as a chunk says it has."""
    if len(packed) < (announced := max(_BLOSC_HEADER_BYTES, int.from_bytes(packed[12:16], "little"))):
        raise body.truncated(len(packed), announced)
    return numcodecs.Blosc().decode(packed) if int.from_bytes(packed[4:8], "little") < room else None


def _lz4(packed: memoryview, room: int) -> bytes | None:
    return numcodecs.LZ4().decode(packed) if int.from_bytes(packed[:4], "little") < room else None


def _zlib(packed: memoryview, room: int) -> bytes | None:
    stream = zlib.decompressobj()
    data = stream.decompress(packed, room)
    if len(data) < room and not stream.eof:
        raise EOFError("a chunk is cut off")
    return data


def _zstd(packed: memoryview, room: int) -> bytes | bytearray | None:
    try:
        return imagecodecs.zstd_decode(packed, out=room)  # type: ignore[arg-type]  # any buffer will do
    except imagecodecs.ZstdError as error:
        if "too small" in str(error):
            return None
        raise


# Each unpacks at most `room` bytes. It gives None, or fills the room, where there are more.
_DECOMPRESSORS: dict[str, Callable[[memoryview, int], Any]] = {
    "blosc": _blosc,
    "bz2": lambda packed, room: bz2.BZ2File(io.BytesIO(packed)).read(room),
    "gzip": lambda packed, room: gzip.GzipFile(fileobj=io.BytesIO(packed)).read(room),
    "lz4": _lz4,
    "zlib": _zlib,
    "zstd": _zstd,
}
