"""Weights in 8 bits, laid out as ONNX Runtime's MatMulNBits takes them."""

import numpy as np
from numpy.typing import NDArray

from extract.backends.embedded.llama.checkpoint import Floats, widened

# This many weights share a scale, as do the numbers that they are multiplied by.
BLOCK = 32
_ZERO = 128
# So few rows stay in the processor's cache between the steps below.
_ROWS_AT_ONCE = 128


def quantised(stored: NDArray[np.generic]) -> tuple[NDArray[np.uint8], Floats]:
    """A matrix as its blocks of bytes, and the scale of each block."""
    blocks = stored.reshape(len(stored), -1, BLOCK)
    values, scales = np.empty(blocks.shape, np.uint8), np.empty(blocks.shape[:2], np.float32)
    for start in range(0, len(blocks), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        weights = widened(blocks[rows])
        scales[rows] = np.maximum(_largest(np.abs(weights)) / (_ZERO - 1), np.finfo(np.float32).tiny)
        weights /= scales[rows, :, None]
        # The half makes the cast round to the nearest.
        weights += _ZERO + 0.5
        values[rows] = weights
    return values, scales


def _largest(blocks: Floats) -> Floats:
    """Each block's largest value. Comparing neighbours is several times as fast as `max` over so short an axis."""
    flat = blocks.ravel()
    while len(flat) > blocks.size // BLOCK:
        flat = np.maximum(flat[::2], flat[1::2])
    return flat.reshape(blocks.shape[:-1])
