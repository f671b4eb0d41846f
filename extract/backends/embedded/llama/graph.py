"""The Llama architecture as an ONNX graph, built on load so that a model needs no exported copy.

Inputs: `embedded`, the new tokens; `last` and `length`, their end in the sequence; `wanted`, the places among them to
score; `past.N`, the attention cache. Outputs: `logits`, and `present.N`, the cache with the new tokens.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper

from extract.backends.embedded.engine import EIGHT_BITS_FROM
from extract.backends.embedded.llama.checkpoint import Checkpoint, Floats, widened

_RUNTIME = "com.microsoft"
# MatMulNBits then multiplies in 8-bit integers, where most of the speed comes from.
_INTEGER_ARITHMETIC = 4
# This many weights share a scale, as do the numbers that they are multiplied by.
_BLOCK = 32
_ZERO = 128
# So few rows stay in the processor's cache between the steps below.
_ROWS_AT_ONCE = 128


class Graph:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._model = checkpoint
        self._nodes: list[NodeProto] = []
        # These go to the runtime beside the graph, which cannot hold more than 2 GB.
        self.weights: dict[str, NDArray[Any]] = {}
        self._rotations = self._rotation_tables()
        state = "embedded"
        for layer in range(checkpoint.layers):
            state = self._node("Add", state, self._attention(state, layer))
            state = self._node("Add", state, self._feed_forward(state, layer))
        state = self._normalised(self._node("Gather", state, "wanted", axis=1), "model.norm")
        self._nodes.append(helper.make_node("Identity", [self._projected(state, checkpoint.head)], ["logits"]))

    def serialised(self) -> bytes:
        model, value = self._model, helper.make_tensor_value_info
        cache: list[int | str] = [1, model.key_heads, "capacity", model.head_width]
        inputs = [
            value("embedded", TensorProto.FLOAT, [1, "new", model.width]),
            value("last", TensorProto.INT32, [1]),
            value("length", TensorProto.INT32, []),
            value("wanted", TensorProto.INT64, ["scored"]),
            *(value(f"past.{index}", TensorProto.FLOAT, cache) for index in range(2 * model.layers)),
        ]
        outputs = [
            value("logits", TensorProto.FLOAT, None),
            *(value(f"present.{index}", TensorProto.FLOAT, None) for index in range(2 * model.layers)),
        ]
        graph = helper.make_graph(
            self._nodes, "llama", inputs, outputs, [_stub(*named) for named in self.weights.items()]
        )
        operators = [helper.make_opsetid("", 21), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=10).SerializeToString())

    def _attention(self, state: str, layer: int) -> str:
        name, cache = f"model.layers.{layer}", (2 * layer, 2 * layer + 1)
        state = self._normalised(state, f"{name}.input_layernorm")
        packed = self._projected(state, *(f"{name}.self_attn.{kind}_proj" for kind in "qkv"))
        self._nodes.append(
            helper.make_node(
                "GroupQueryAttention",
                [packed, "", "", *(f"past.{index}" for index in cache), "last", "length", *self._rotations],
                [f"attended.{layer}", *(f"present.{index}" for index in cache)],
                domain=_RUNTIME,
                num_heads=self._model.heads,
                kv_num_heads=self._model.key_heads,
                do_rotary=1,
            )
        )
        return self._projected(f"attended.{layer}", f"{name}.self_attn.o_proj")

    def _feed_forward(self, state: str, layer: int) -> str:
        name = f"model.layers.{layer}"
        state = self._normalised(state, f"{name}.post_attention_layernorm")
        # With an alpha of 1, QuickGelu is SiLU.
        gate = self._node("QuickGelu", self._projected(state, f"{name}.mlp.gate_proj"), domain=_RUNTIME, alpha=1.0)
        gated = self._node("Mul", gate, self._projected(state, f"{name}.mlp.up_proj"))
        return self._projected(gated, f"{name}.mlp.down_proj")

    def _normalised(self, state: str, name: str) -> str:
        scale = self._weight(widened(self._model.weight(name)))
        return self._node("SimplifiedLayerNormalization", state, scale, axis=-1, epsilon=self._model.epsilon)

    def _projected(self, state: str, *names: str) -> str:
        """Return the state times each of the named matrices, side by side."""
        stored = np.concatenate([self._model.weight(name) for name in names])
        if self._model.size < EIGHT_BITS_FROM:
            return self._node("MatMul", state, self._weight(np.ascontiguousarray(widened(stored).T)))
        values, scales = quantised(stored)
        return self._node(
            "MatMulNBits",
            state,
            self._weight(values),
            self._weight(scales),
            domain=_RUNTIME,
            N=stored.shape[0],
            K=stored.shape[1],
            bits=8,
            block_size=_BLOCK,
            accuracy_level=_INTEGER_ARITHMETIC,
        )

    def _rotation_tables(self) -> list[str]:
        model = self._model
        frequencies = model.rope_theta ** -(np.arange(0, model.head_width, 2) / model.head_width)
        angles = np.outer(np.arange(model.context), frequencies)
        return [self._weight(table.astype(np.float32)) for table in (np.cos(angles), np.sin(angles))]

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value.{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _weight(self, array: NDArray[Any]) -> str:
        name = f"weight.{len(self.weights)}"
        self.weights[name] = array
        return name


def _stub(name: str, array: NDArray[Any]) -> TensorProto:
    """Return a tensor's type and shape, with its numbers said to be elsewhere."""
    stub = TensorProto(name=name, data_type=helper.np_dtype_to_tensor_dtype(array.dtype), dims=array.shape)
    stub.data_location = TensorProto.EXTERNAL
    stub.external_data.add(key="location", value=name)
    return stub


def quantised(stored: NDArray[np.generic]) -> tuple[NDArray[np.uint8], Floats]:
    """Return a matrix as its blocks of bytes, and the scale of each block."""
    blocks = stored.reshape(len(stored), -1, _BLOCK)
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
    """Return each block's largest value. Comparing neighbours is much faster than `max` on so short an axis."""
    flat = blocks.ravel()
    while len(flat) > blocks.size // _BLOCK:
        flat = np.maximum(flat[::2], flat[1::2])
    return flat.reshape(blocks.shape[:-1])
