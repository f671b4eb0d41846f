"""The two models that RapidOCR's wheel ships: one finds lines of writing, and the other reads a line.

They are run here, and not through RapidOCR's own pipeline. That pads each line to seven times its height, holds a
whole page in memory at once, drops a line that it cannot read, and downloads a model that it misses.
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

from extract.sources.reading import worker

# Rows of pixels, each blue, green and red.
Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

# The finder takes sides that are multiples of this.
SIDE_STEP = 32
# The reader takes a strip of this height, and gives one guess for each step along it.
STRIP_HEIGHT, STRIP_STEP = 48, 8
_FINDER, _READER = "PP-OCRv6_det_small", "PP-OCRv6_rec_small"

cv2.setNumThreads(0)


def pixels_of(image: Image.Image) -> Pixels:
    return np.asarray(cv2.cvtColor(np.asarray(image), cv2.COLOR_GRAY2BGR if image.mode == "L" else cv2.COLOR_RGB2BGR))


def turned(pixels: Pixels, turn: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(pixels, -turn // 90))


def chances_of_writing(pixels: Pixels) -> Floats:
    """Return how likely each pixel is to be in the core of a line."""
    chances: Floats = _run(_FINDER, pixels)[0]
    return chances


def chances_of_characters(strip: Pixels) -> Floats:
    """Return, for each step along a line, how likely each character of `alphabet` is."""
    return _run(_READER, strip)


@cache
def alphabet() -> list[str]:
    """Return what the reader can give. The first is nothing, and the last is a space."""
    return ["", *_session(_READER).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _run(model: str, pixels: Pixels) -> Floats:
    # The time limit is for a parser that hangs, and must not end a page that is only dense.
    worker.restart_clock()
    session = _session(model)
    scaled = pixels.transpose(2, 0, 1)[np.newaxis].astype(np.float32) / 127.5 - 1
    result: Floats = session.run(None, {session.get_inputs()[0].name: scaled})[0][0]
    return result


@cache
def _session(model: str) -> onnxruntime.InferenceSession:
    path = Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{model}.onnx")))
    if not path.exists():
        raise ImportError(f"RapidOCR lacks its model {model}")
    options = onnxruntime.SessionOptions()
    # There is a worker for each core.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
