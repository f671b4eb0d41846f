"""Choosing the engine for a model."""

import logging
from pathlib import Path

from extract.backends.embedded.engine import Engine
from extract.backends.embedded.mistralrs_engine import MistralrsEngine
from extract.text import excerpt

log = logging.getLogger("extract")


def load_model(folder: Path) -> Engine:
    """ONNX Runtime is several times as fast on a CPU, and mistralrs runs many more kinds of model."""
    try:
        from extract.backends.embedded.llama.engine import LlamaEngine

        return LlamaEngine(folder)
    except Exception as error:
        # If the model itself is at fault, mistralrs goes on to say so.
        log.info("Using mistralrs, since ONNX Runtime cannot run this model: %s", excerpt(str(error), 200))
    return MistralrsEngine(folder)
