"""Write the smallest SmolLM2 as a GGUF file, for the llama.cpp server: python -m tests.support.to_gguf OUT"""

import json
import sys

import gguf
import numpy
from gguf.utility import SafetensorsLocal

from extract.backends.embedded.engine import folder_of

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# GGUF's names for the entries of config.json.
COUNTS = {
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "attention.head_count": "num_attention_heads",
    "attention.head_count_kv": "num_key_value_heads",
}


def describe_model(writer, config):
    for key, entry in COUNTS.items():
        writer.add_uint32(f"llama.{key}", config[entry])
    writer.add_float32("llama.rope.freq_base", config["rope_theta"])
    writer.add_float32("llama.attention.layer_norm_rms_epsilon", config["rms_norm_eps"])


def describe_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    by_id = dict(sorted((id, token) for token, id in tokenizer["model"]["vocab"].items()))
    kinds = dict.fromkeys(by_id, gguf.TokenType.NORMAL)
    kinds |= {added["id"]: gguf.TokenType.CONTROL for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(list(by_id.values()))
    writer.add_token_types(list(kinds.values()))
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def with_rotary_pairs_adjacent(weights, head_size):
    """Hugging Face keeps the two halves of each head apart, and llama.cpp alternates them."""
    within_head = numpy.arange(head_size).reshape(2, -1).T.ravel()
    return weights[(numpy.arange(0, len(weights), head_size)[:, None] + within_head).ravel()]


def add_weights(writer, folder, config):
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with SafetensorsLocal(folder / "model.safetensors") as tensors:
        for name, tensor in tensors.items():
            weights = gguf.dequantize(tensor.mmap_bytes(), gguf.GGMLQuantizationType.BF16).reshape(tensor.shape)
            if ".q_proj." in name or ".k_proj." in name:
                weights = with_rotary_pairs_adjacent(weights, config["hidden_size"] // config["num_attention_heads"])
            kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim > 1 else gguf.GGMLQuantizationType.F32
            writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)


def convert(target):
    folder = folder_of(MODEL)
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    describe_model(writer, config)
    describe_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    for write in (writer.write_header_to_file, writer.write_kv_data_to_file, writer.write_tensors_to_file):
        write()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1])
