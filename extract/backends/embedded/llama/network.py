"""Running the graph: tokens go into an attention cache, and scores for the next token come out."""

from collections.abc import Sequence

import numpy as np
import onnxruntime

from extract.backends.embedded.llama.checkpoint import Checkpoint, Floats, widened
from extract.backends.embedded.llama.graph import Graph
from extract.config.limits import core_limit

# Attention takes memory for each pair of a new token and an earlier one, so a long text is read in pieces.
_TOKENS_AT_ONCE = 256
_CACHE_STEP = 256
_FATAL_ONLY = 4


class Cache:
    """Each layer's keys and values for the first `length` tokens. Lowering `length` forgets the others."""

    def __init__(self, model: Checkpoint) -> None:
        self.length = 0
        self.buffers = [np.zeros((1, model.key_heads, 0, model.head_width), np.float32)] * (2 * model.layers)

    @property
    def size(self) -> int:
        return sum(buffer.nbytes for buffer in self.buffers)

    def make_room(self, tokens: int) -> None:
        if (lacking := self.length + tokens - self.buffers[0].shape[2]) > 0:
            for index, buffer in enumerate(self.buffers):
                self.buffers[index] = np.pad(buffer, [(0, 0), (0, 0), (0, lacking + _CACHE_STEP), (0, 0)])


class Network:
    def __init__(self, model: Checkpoint) -> None:
        self._embedding = model.weight(model.embedding)
        graph = Graph(model)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        options.intra_op_num_threads = core_limit() or 0
        # The graph is made of the fused operators already.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in graph.weights.values()]
        # The session takes a copy, so the arrays are freed once it has loaded.
        options.add_external_initializers(list(graph.weights), values)
        self._session = onnxruntime.InferenceSession(graph.serialised(), options, providers=["CPUExecutionProvider"])

    def read(self, cache: Cache, tokens: Sequence[int]) -> None:
        cache.make_room(len(tokens))
        for start in range(0, len(tokens), _TOKENS_AT_ONCE):
            self.scores(cache, tokens[start : start + _TOKENS_AT_ONCE], 1)

    def scores(self, cache: Cache, tokens: Sequence[int], wanted: int) -> Floats:
        """Read the tokens in one pass. For each of the last `wanted`, return the scores of the next token."""
        cache.make_room(len(tokens))
        length = cache.length + len(tokens)
        inputs = {
            "embedded": widened(self._embedding[list(tokens)])[None],
            "last": np.array([length - 1], np.int32),
            "length": np.array(length, np.int32),
            "wanted": np.arange(len(tokens) - wanted, len(tokens), dtype=np.int64),
        }
        binding = self._session.io_binding()
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        binding.bind_output("logits")
        for index, buffer in enumerate(cache.buffers):
            # With one buffer as both, the runtime adds to the cache in place.
            shared = onnxruntime.OrtValue.ortvalue_from_numpy(buffer)
            binding.bind_ortvalue_input(f"past.{index}", shared)
            binding.bind_ortvalue_output(f"present.{index}", shared)
        self._session.run_with_iobinding(binding)
        cache.length = length
        return np.array(binding.get_outputs()[0].numpy()[0])
