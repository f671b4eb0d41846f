"""Small models of the Llama architecture, such as SmolLM2, in ONNX Runtime."""

import os

# Unless this is set before it is imported, ONNX Runtime sends usage events to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
