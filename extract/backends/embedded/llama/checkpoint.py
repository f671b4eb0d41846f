"""A model's dimensions and weights, read from its folder."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from extract.backends.embedded.engine import size_of

Floats = NDArray[np.float32]
# A larger model needs 4 bits to fit in an ordinary machine's memory, and mistralrs has those.
_MOST_BYTES = 4e9
# Any of these changes the arithmetic, and the graph has none of them.
_VARIANTS = ("attention_bias", "mlp_bias", "quantization_config", "rope_interleaved", "rope_scaling", "sliding_window")
# numpy has no bfloat16, so it is read as its bits.
_TYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        rope = config.get("rope_parameters") or {}
        if (
            config.get("architectures") != ["LlamaForCausalLM"]
            or config.get("hidden_act", "silu") != "silu"
            or rope.get("rope_type", "default") != "default"
            or any(map(config.get, _VARIANTS))
        ):
            raise ValueError("it is not of the plain Llama architecture")
        self.size = size_of(folder)
        if self.size > _MOST_BYTES:
            raise ValueError(f"its weights are over {_MOST_BYTES / 1e9:g} GB")
        self.context: int = config["max_position_embeddings"]
        self.vocabulary: int = config["vocab_size"]
        self.layers: int = config["num_hidden_layers"]
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.key_heads: int = config.get("num_key_value_heads") or self.heads
        self.head_width: int = config.get("head_dim") or self.width // self.heads
        self.epsilon: float = config["rms_norm_eps"]
        self.rope_theta: float = rope.get("rope_theta") or config.get("rope_theta", 10_000)
        self.embedding = "model.embed_tokens"
        self.head = self.embedding if config.get("tie_word_embeddings") else "lm_head"
        self._files = {name: place for file in folder.glob("*.safetensors") for name, place in _places(file).items()}

    def weight(self, name: str) -> NDArray[np.generic]:
        """Return a tensor as it is stored, mapped from the file and not yet read."""
        file, kind, offset, shape = self._files[f"{name}.weight"]
        return np.asarray(np.memmap(file, _TYPES[kind], "r", offset, shape))


def widened(stored: NDArray[np.generic]) -> Floats:
    if stored.dtype == np.uint16:
        # A bfloat16 is the upper half of a float32.
        bits: NDArray[np.uint32] = np.left_shift(stored, 16, dtype=np.uint32)
        return bits.view(np.float32)
    return stored.astype(np.float32)


def _places(file: Path) -> dict[str, tuple[Path, str, int, tuple[int, ...]]]:
    """Return where each tensor is. A safetensors file is the length of a JSON header, the header, and the tensors."""
    with file.open("rb") as stream:
        header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
        start = stream.tell()
    header.pop("__metadata__", None)
    return {
        name: (file, tensor["dtype"], start + tensor["data_offsets"][0], tuple(tensor["shape"]))
        for name, tensor in header.items()
    }
