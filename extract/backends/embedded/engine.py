"""What the embedded model asks of the engine that runs it, and where the engine finds the model's files."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from extract.backends.embedded.prompt import Message
from extract.config.secrets import strike_from_error
from extract.errors import RunStopped, StopReason
from extract.tasks import Usage
from extract.text import excerpt

log = logging.getLogger("extract")
# Weights of at least this many bytes are quantised to 8 bits. Smaller models lose too much accuracy by it, and
# larger ones are too slow without it.
EIGHT_BITS_FROM = 0.5e9
_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]


@dataclass(frozen=True)
class Completion:
    text: str
    is_whole: bool
    usage: Usage


class Engine(Protocol):
    context: int

    def tokens_in(self, text: str) -> int: ...

    def complete(self, messages: list[Message], grammar: str, max_tokens: int) -> Completion:
        """Return the likeliest token at each step, of those that a Lark grammar allows. A refusal is a ValueError."""


def folder_of(name: str, name_setting: str = "`model.name`") -> Path:
    """Return a folder as it is, or a Hugging Face model, downloaded on first use."""
    if Path(name).is_dir():
        return Path(name)
    if name.startswith((".", "~")) or Path(name).is_absolute():
        raise RunStopped(StopReason.PROVIDER, f"There is no model folder {name}. Correct the path in {name_setting}.")
    from huggingface_hub import snapshot_download

    options: dict[str, Any] = {"allow_patterns": _FILES, "ignore_patterns": ["*/*"]}
    # The hub also raises for a download that was cut short, which then resumes below.
    with suppress(Exception):
        cached = Path(snapshot_download(name, local_files_only=True, **options))
        if any(cached.glob("*.safetensors")):
            return cached
    log.info("Downloading %s from Hugging Face. This happens once.", name)
    try:
        return Path(snapshot_download(name, **options))
    except Exception as error:
        raise RunStopped(
            StopReason.PROVIDER,
            f"Cannot download {name}: {excerpt(strike_from_error(str(error)), 200)}\n"
            "Check the name, the network and the free disk space, and run again: the download resumes. "
            f'Or copy the model here and set {name_setting} to "local:<folder>".',
        ) from None


def size_of(folder: Path) -> int:
    """Return the bytes of a model's weights."""
    return sum(file.stat().st_size for file in folder.glob("*.safetensors"))
