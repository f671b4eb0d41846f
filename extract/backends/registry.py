"""Which backend a model's name stands for."""

from pkgutil import resolve_name

from extract.backends.base import Backend, RunContext
from extract.config.pipeline import LEARNED_PREFIX, LOCAL_PREFIX, ModelSettings

# By the start of the name. The first that fits wins, and only that one is imported.
_BACKENDS = {
    LOCAL_PREFIX: "extract.backends.embedded.backend:EmbeddedBackend",
    LEARNED_PREFIX: "extract.backends.learned:learned_backend",
    "": "extract.backends.chat.endpoint_backend:EndpointBackend",
}


def backend_for(settings: ModelSettings, run: RunContext) -> Backend:
    reference = next(path for prefix, path in _BACKENDS.items() if settings.name.startswith(prefix))
    backend: Backend = resolve_name(reference)(settings, run)
    return backend
