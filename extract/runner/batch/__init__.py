"""The Batch API driver: each call collects what has finished, and submits what is pending."""

from extract.backends.base import Backend
from extract.backends.chat.endpoint_backend import EndpointBackend
from extract.errors import ConfigError


def can_batch(backend: Backend) -> bool:
    return isinstance(backend, EndpointBackend)


def require_batches(backend: Backend) -> None:
    if not can_batch(backend):
        raise ConfigError(
            f"--batch needs a provider's batch API, and {backend.settings.name} is embedded. "
            "Run without --batch, or name a model at an endpoint."
        )
