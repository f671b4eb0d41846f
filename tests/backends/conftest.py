from importlib.util import find_spec

import pytest


@pytest.fixture(scope="module")
def one_thread():
    """For models that are loaded from here on. Each core has a worker already, and an engine's idle threads spin."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAYON_NUM_THREADS", "1")
        if find_spec("onnxruntime") and find_spec("onnx"):
            patch.setattr("extract.backends.embedded.llama.network.core_limit", lambda: 1)
        yield
