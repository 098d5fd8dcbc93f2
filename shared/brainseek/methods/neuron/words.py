"""Loops over 64-bit words, with a bit per image. Their innermost steps are spelt out for LLVM, for its vector units."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from brainseek.arrays import Array

WORD_BITS = 64


@njit(cache=True, nogil=True)
def count_bits(words: Array, mask: Array, counts: Array) -> None:
    """Adds to `counts` how many of the bits in `mask` each row has set."""
    for i in range(len(words)):
        total = np.int64(0)
        for j in range(len(mask)):
            total += _set_bits(words[i, j] & mask[j])  # type: ignore[call-arg]
        counts[i] += total


@njit(cache=True, nogil=True)
def sum_weights(words: Array, rows: Array, weights: Array, groups: Array, count: int) -> Array:
    """(count, bits): for each group of the given rows, the int16 sum of the weights of those that have the bit set."""
    sums = np.zeros((count, WORD_BITS * words.shape[1]), np.int16)
    for i in rows:
        weight, first = weights[i], groups[i] * sums.shape[1]
        for j in range(words.shape[1]):
            _add_where_set(sums, first + WORD_BITS * j, words[i, j], weight)  # type: ignore[call-arg]
    return sums


@intrinsic
def _set_bits(_typing: Any, word: Any) -> Any:
    return types.int64(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


def _add_where_set_code(context: Any, builder: Any, signature: Any, values: Any) -> None:
    sums, at, word, weight = values
    lanes = ir.VectorType(ir.IntType(16), WORD_BITS)
    first = builder.gep(context.make_array(signature.args[0])(context, builder, sums).data, [at])
    place = builder.bitcast(first, lanes.as_pointer())
    single = builder.insert_element(lanes(None), weight, ir.IntType(32)(0))
    weights = builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), WORD_BITS)(None))
    added = builder.select(builder.bitcast(word, ir.VectorType(ir.IntType(1), WORD_BITS)), weights, lanes(None))
    builder.store(builder.add(builder.load(place, align=2), added), place, align=2)


@intrinsic
def _add_where_set(_typing: Any, sums: Any, at: Any, word: Any, weight: Any) -> Any:
    """`sums.flat[at : at + 64] += weight * bits(word)`, as a few vector instructions."""
    return types.void(sums, types.intp, types.uint64, types.int16), _add_where_set_code
