"""Finding and downloading a model's files."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from extract.config.secrets import strike_from_error
from extract.errors import RunStopped, StopReason
from extract.text import excerpt

log = logging.getLogger("extract")
_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]


def folder_of(name: str, name_setting: str = "`model.name`") -> Path:
    """A folder as it is, or a Hugging Face model, downloaded on first use."""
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
    """The bytes of a model's weights."""
    return sum(file.stat().st_size for file in folder.glob("*.safetensors"))
