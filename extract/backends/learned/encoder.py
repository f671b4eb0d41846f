"""A frozen text encoder. Its vectors tell a model what words it has never seen are like."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import file_digest

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from extract.backends.cores import core_limit
from extract.backends.learned.linear import Floats
from extract.errors import ModelUnavailable
from extract.secrets import strike_from_error
from extract.text import excerpt

log = logging.getLogger("extract")
NAME = "Xenova/all-MiniLM-L6-v2"
SIZE = 384
# The tokens that it reads at once, and that one word may have.
_WINDOW = 254
_TOKENS_OF_A_WORD = 12
_FATAL_ONLY = 4


class Encoder:
    """Making one raises ModelUnavailable."""

    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        options.intra_op_num_threads = core_limit() or 0
        # Waiting threads would otherwise keep a core busy between two texts.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            weights, tokenizer = _file("onnx/model.onnx"), Tokenizer.from_file(_file("tokenizer.json")).compile()
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except Exception as error:
            cause = excerpt(strike_from_error(str(error)), 200).rstrip(".")
            raise ModelUnavailable(f"the encoder {NAME} cannot be loaded from Hugging Face ({cause})") from None
        with open(weights, "rb") as file:
            self.checksum = file_digest(file, "sha256").hexdigest()
        self._first, self._last = tokenizer.encode("", padding=None).ids

        @lru_cache(maxsize=50_000)
        def tokens_of(word: str) -> list[int]:
            tokens = tokenizer.encode(word, add_special_tokens=False, padding=None, truncation=None).ids
            return tokens[:_TOKENS_OF_A_WORD] or [self._last]

        self._tokens_of = tokens_of

    def encode(self, words: Sequence[str], *, each_word: bool) -> tuple[Floats, Floats | None]:
        """The vector of the text's beginning, and if asked for, each word's difference from the words around it."""
        windows: list[list[list[int]]] = [[]]
        room = _WINDOW
        for tokens in map(self._tokens_of, words):
            if len(tokens) > room:
                if not each_word:
                    break
                windows.append([])
                room = _WINDOW
            windows[-1].append(tokens)
            room -= len(tokens)
        means, of_words = zip(*map(self._encode, windows), strict=True)
        return means[0][None] / np.linalg.norm(means[0]), np.concatenate(of_words) if each_word else None

    def _encode(self, window: Sequence[list[int]]) -> tuple[Floats, Floats]:
        ids = np.array([[self._first, *(token for word in window for token in word), self._last]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, inputs)[0][0]
        mean, sizes = states.mean(axis=0), np.array([len(word) for word in window], int)
        of_words = np.add.reduceat(states[1:-1], np.cumsum(sizes) - sizes) / sizes[:, None] if window else states[:0]
        # Half precision halves what training holds in memory, and is exact enough.
        return mean, (of_words - mean).astype(np.float16)


def _file(name: str) -> str:
    with suppress(OSError):
        return str(hf_hub_download(NAME, name, local_files_only=True))
    log.info("Downloading %s of %s from Hugging Face. This happens once.", name, NAME)
    return str(hf_hub_download(NAME, name))
