"""A frozen text encoder. Its vectors tell a model what words it has never seen are like."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import file_digest

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from extract.backends.learned.linear import Floats
from extract.config.limits import core_limit
from extract.config.secrets import strike_from_error
from extract.errors import ModelUnavailable
from extract.text import excerpt

log = logging.getLogger("extract")
NAME = "Xenova/all-MiniLM-L6-v2"
SIZE = 384
# The tokens that it reads at once, and that one word may have.
_WINDOW = 254
_TOKENS_OF_A_WORD = 12
_WORDS_AT_ONCE = 64
_WORDS_REMEMBERED = 50_000
_FATAL_ONLY = 4


class Encoder:
    """Turns words into vectors. Making one raises ModelUnavailable if the encoder cannot be loaded."""

    def __init__(self, *, may_download: bool = True) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        options.intra_op_num_threads = core_limit() or 0
        # Waiting threads would otherwise keep a core busy between two texts.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            weights, vocabulary = (_file(name, may_download) for name in ("onnx/model.onnx", "tokenizer.json"))
            tokenizer = Tokenizer.from_file(vocabulary).compile()
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except Exception as error:
            cause = excerpt(strike_from_error(str(error)), 200).rstrip(".")
            raise ModelUnavailable(f"the encoder {NAME} cannot be loaded from Hugging Face ({cause})") from None
        with open(weights, "rb") as file:
            self.checksum = file_digest(file, "sha256").hexdigest()
        self._first, self._last = tokenizer.encode("", padding=None).ids

        @lru_cache(maxsize=_WORDS_REMEMBERED)
        def tokens_of(word: str) -> list[int]:
            tokens = tokenizer.encode(word, add_special_tokens=False, padding=None, truncation=None).ids
            return tokens[:_TOKENS_OF_A_WORD] or [self._last]

        self._tokens_of = tokens_of
        self._alone: dict[str, Floats] = {}

    def encode(self, words: Sequence[str], *, each_word: bool) -> tuple[Floats, Floats | None]:
        """Return the vector of the text's beginning as one row, and if asked for, a row for each word."""
        windows = [[self._tokens_of(word) for word in window] for window in self._windows(words, all_of_them=each_word)]
        states = [self._states([[token for word in window for token in word]])[0] for window in windows]
        of_text = states[0].mean(axis=0, keepdims=True)
        if not each_word:
            return of_text / np.linalg.norm(of_text), None
        in_context = np.concatenate(list(map(_by_word, windows, states)))
        # Half precision halves what training holds in memory, and is exact enough.
        return of_text / np.linalg.norm(of_text), (in_context + self._by_themselves(words)).astype(np.float16)

    def _windows(self, words: Sequence[str], *, all_of_them: bool) -> Iterator[Sequence[str]]:
        start, room = 0, _WINDOW
        for index, word in enumerate(words):
            if (room := room - len(self._tokens_of(word))) < 0:
                yield words[start:index]
                if not all_of_them:
                    return
                start, room = index, _WINDOW - len(self._tokens_of(word))
        yield words[start:]

    def _by_themselves(self, words: Sequence[str]) -> Floats:
        """Return each word's vector with no context, which tells a city from a dish better. Zeros for no word."""
        if len(self._alone) > _WORDS_REMEMBERED:
            self._alone.clear()
        by_length = defaultdict(list)
        for word in dict.fromkeys(word.lower() for word in words if word.isalpha()):
            if word not in self._alone:
                by_length[len(self._tokens_of(word))].append(word)
        for alike in by_length.values():
            for start in range(0, len(alike), _WORDS_AT_ONCE):
                some = alike[start : start + _WORDS_AT_ONCE]
                vectors = self._states(list(map(self._tokens_of, some))).mean(axis=1).astype(np.float16)
                self._alone.update(zip(some, vectors, strict=True))
        nothing = np.zeros(SIZE, np.float16)
        return np.array([self._alone.get(word.lower(), nothing) for word in words])

    def _states(self, rows: Sequence[Sequence[int]]) -> Floats:
        """Return a vector for each token of rows of equal length, and for the two marks at each row's ends."""
        ids = np.array([[self._first, *row, self._last] for row in rows], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Floats = self._session.run(None, inputs)[0]
        return states


def _by_word(window: Sequence[Sequence[int]], states: Floats) -> Floats:
    """Return each word's mean, less half of what all the words share."""
    sizes = np.array([len(word) for word in window])
    means: Floats = np.add.reduceat(states[1:-1], np.cumsum(sizes) - sizes) / sizes[:, None] - states.mean(axis=0) / 2
    return means


def _file(name: str, may_download: bool) -> str:
    try:
        return str(hf_hub_download(NAME, name, local_files_only=True))
    except OSError:
        if not may_download:
            raise
    log.info("Downloading %s of %s from Hugging Face. This happens once.", name, NAME)
    return str(hf_hub_download(NAME, name))
