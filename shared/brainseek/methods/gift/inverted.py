"""The inverted file of a segment: for each block feature, the rows that have it."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from brainseek.arrays import Array, Arrays
from brainseek.methods.gift.features import Vocabulary

_LISTS_AHEAD = 4
_LINE_BYTES = 64  # of the cache


def invert(codes: Array, vocabulary: Vocabulary) -> Arrays:
    """Of (rows, slots). Feature f is in the rows `postings[starts[f] : starts[f + 1]]`."""
    by_slot = np.ascontiguousarray(codes.T)
    numbers = by_slot + vocabulary.slot_starts[:-1, None].astype(np.int32)
    order = np.argsort(by_slot, axis=1, kind="stable")
    kept = vocabulary.is_feature[np.take_along_axis(numbers, order, axis=1)]
    lengths = np.bincount(numbers.ravel(), minlength=len(vocabulary.is_feature)) * vocabulary.is_feature
    return {
        "starts": np.concatenate([[0], np.cumsum(lengths)]).astype(np.uint32),
        "postings": order[kept].astype(np.uint16),
    }


@njit(cache=True, nogil=True)
def add_postings(starts: Array, postings: Array, features: Array, weights: Array, scores: Array) -> None:
    """Adds each feature's weight to the rows that have it. A segment's scores stay in the fastest cache."""
    address = np.intp(postings.ctypes.data)
    for i, feature in enumerate(features):
        # The lists are too short for the processor to see them coming, and waiting for them would take most time.
        coming = features[min(i + _LISTS_AHEAD, len(features) - 1)]
        for byte in range(starts[coming] * postings.itemsize, starts[coming + 1] * postings.itemsize, _LINE_BYTES):
            _prefetch(address + byte)  # type: ignore[call-arg]  # Numba supplies the context
        weight = weights[i]
        for posting in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
            scores[postings[posting]] += weight


@njit(cache=True, nogil=True)
def add_intersections(histograms: Array, wanted: Array, weights: Array, scores: Array) -> None:
    """Adds each bin's weight times the lesser of the wanted share and the row's. `histograms` is (bins, rows)."""
    for i, weight in enumerate(weights):
        if weight:
            shares, share = histograms[i], wanted[i]
            for row in range(len(scores)):
                scores[row] += weight * min(share, shares[row])


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer())
        options = [ir.IntType(32)(option) for option in (0, 2, 1)]  # to be read, soon, as data
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, *(option.type for option in options)])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind), [pointer, *options])

    return types.void(types.intp), generate
