"""Small models that are trained on a pipeline's own rows, and the backends that answer with one.

This file and `features.py` load without the `learn` extra. The others need it.
"""

import os
from importlib.util import find_spec

from extract.backends.base import Backend, RunContext
from extract.config.pipeline import ModelSettings
from extract.errors import ModelUnavailable, missing_extra

# Unless this is set before it is imported, ONNX Runtime sends usage events to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# A longer text is neither learned from nor answered.
LONGEST_TEXT = 100_000
# The first entry of a model's file, which is a zip.
MODEL_ENTRY = "model.json"


def is_installed() -> bool:
    """Return whether the `learn` extra is installed."""
    return all(map(find_spec, ("huggingface_hub", "numpy", "onnxruntime", "scipy", "threadpoolctl", "tokenizers")))


def learned_backend(settings: ModelSettings, run: RunContext) -> Backend:
    """Return the backend of a learned model. Raises ModelUnavailable if its file cannot serve."""
    if not settings.learned_file.exists():
        raise ModelUnavailable(f"{settings.learned_file} is not there yet")
    if not is_installed():
        raise missing_extra(f"The model `{settings.name}`", "learn")
    from extract.backends.learned.backend import LearnedBackend
    from extract.backends.learned.spot_checks import SpotCheckedBackend

    return (SpotCheckedBackend if run.has_next_model else LearnedBackend)(settings, run)
