"""Small models that are trained on a pipeline's own rows, and the backend that answers with one."""

import os
from importlib.util import find_spec

# Unless this is set before it is imported, ONNX Runtime sends usage events to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# A longer text is neither learned from nor answered.
LONGEST_TEXT = 100_000
# The first entry of a model's file, which is a zip.
MODEL_ENTRY = "model.json"


def is_installed() -> bool:
    """Whether the `learn` extra is installed."""
    return all(map(find_spec, ("huggingface_hub", "numpy", "onnxruntime", "scipy", "threadpoolctl", "tokenizers")))
