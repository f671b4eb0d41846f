"""A model in mistralrs, within a bounded amount of memory."""

import ctypes
import json
import math
import os
import platform
import sys
import time
from pathlib import Path
from typing import Any

from extract.backends.embedded.engine import EIGHT_BITS_FROM, Completion, size_of
from extract.backends.embedded.prompt import Message
from extract.errors import RunStopped, StopReason
from extract.tasks import Usage
from extract.text import excerpt

# Weights of at least this many bytes are quantised to 4 bits.
_FOUR_BITS_FROM = 2e9
# mistralrs keeps the attention cache of every request, and on a CPU never evicts one. Without the cache, each record
# would pay for the whole prompt again. So it stays on, and the model is loaded afresh when it has grown this large.
_MOST_CACHE_BYTES = 4e9
_TOKENS_PER_CACHE_BLOCK = 512


class MistralrsEngine:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._runner = _load(folder)
        config = json.loads((folder / "config.json").read_bytes())
        self.context: int = config.get("max_position_embeddings", 4096)
        self._block_bytes = _TOKENS_PER_CACHE_BLOCK * _cache_bytes_per_token(config)
        self._cache_bytes = 0

    def tokens_in(self, text: str) -> int:
        return len(self._runner.tokenize_text(text, False, None))

    def complete(self, messages: list[Message], grammar: str, max_tokens: int) -> Completion:
        from mistralrs import ChatCompletionRequest

        if self._cache_bytes >= _MOST_CACHE_BYTES:
            self._reload()
        completion = self._runner.send_chat_completion_request(
            ChatCompletionRequest(
                model="default",
                messages=messages,
                max_tokens=max_tokens,
                temperature=0.0,
                grammar_type="lark",
                grammar=grammar,
            )
        )
        self._cache_bytes += math.ceil(completion.usage.total_tokens / _TOKENS_PER_CACHE_BLOCK) * self._block_bytes
        choice, usage = completion.choices[0], Usage(completion.usage.prompt_tokens, completion.usage.completion_tokens)
        return Completion(choice.message.content or "", choice.finish_reason == "stop", usage)

    def _reload(self) -> None:
        del self._runner
        # The engine frees its memory on a thread of its own, and glibc keeps what is freed until it is asked.
        time.sleep(1)
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
        self._runner, self._cache_bytes = _load(self._folder), 0


def _cache_bytes_per_token(config: dict[str, Any]) -> int:
    """Count a key and a value for each head of each layer, in 16-bit numbers. The defaults are those of a 7B model."""
    heads = config.get("num_attention_heads", 32)
    width = config.get("head_dim") or config.get("hidden_size", 4096) // heads
    return int(2 * 2 * config.get("num_hidden_layers", 32) * (config.get("num_key_value_heads") or heads) * width)


def _load(folder: Path) -> Any:
    """Return a mistralrs runner, quantised on load to suit the model's size."""
    os.environ.setdefault("RUST_LOG", "off")
    from mistralrs import ModelDType, Runner, Which

    size = size_of(folder)
    quantised = "Q4K" if size >= _FOUR_BITS_FROM else "Q8_0" if size >= EIGHT_BITS_FROM else None
    # Its loader draws progress bars straight onto the terminal.
    sys.stderr.flush()
    terminal = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        which: Any = Which.Plain(model_id=str(folder), dtype=ModelDType.F16 if quantised == "Q4K" else ModelDType.Auto)
        return Runner(which=which, in_situ_quant=quantised)
    except Exception as error:
        raise RunStopped(
            StopReason.PROVIDER,
            f"Cannot load the model in {folder}: {excerpt(str(error), 200)}\n"
            "Name an instruction-tuned model with config.json, tokenizer.json and safetensors weights.",
        ) from None
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)
