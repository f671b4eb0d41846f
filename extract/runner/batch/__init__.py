"""The Batch API driver: each call collects what has finished, and submits what is pending."""

from extract.backends.base import Backend
from extract.backends.llm.endpoint_backend import EndpointBackend
from extract.errors import ConfigError


def can_batch(backend: Backend) -> bool:
    return isinstance(backend, EndpointBackend) and backend.endpoint.api != "messages"


def require_batches(backend: Backend) -> None:
    if not can_batch(backend):
        what = "is asked in the messages protocol" if isinstance(backend, EndpointBackend) else "is embedded"
        raise ConfigError(
            f"--batch needs OpenAI's Batch API, and {backend.settings.name} {what}. "
            "Run without --batch, or name a model on the chat or responses protocol."
        )
