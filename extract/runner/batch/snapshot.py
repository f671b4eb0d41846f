"""What a batch was asked under, as the JSON that one call leaves for a later one."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from extract.backends.chat.endpoint_backend import EndpointBackend
from extract.backends.http.wire import RequestTemplate
from extract.backends.prices import Price
from extract.text import digest, dump_json, parse_json


@dataclass(frozen=True)
class BatchSnapshot:
    """The pipeline may have changed by the time that the batch is collected."""

    # A hash of all that shapes a request. Under another, a conversation starts again and the mode is settled anew.
    setup: str
    fingerprint: str
    api: str
    # A hash, since the address can hold a secret, and the address as it is safe to print.
    address: str
    shown: str
    price: Price | None
    # The model's label, where that is not its name.
    label: str | None = None
    templates: list[RequestTemplate] = field(default_factory=list)
    version: int = 2

    @staticmethod
    def of(backend: EndpointBackend, label: str) -> "BatchSnapshot":
        brief, endpoint, price = backend.run.brief, backend.endpoint, backend.price
        model = endpoint.settings.model_dump(include={"name", "mode", "max_output_tokens", "extra_body"})
        setup = digest(
            dump_json([brief.fingerprint, list(brief.schema.lookups), endpoint.base_url, endpoint.api, model])
        )
        address, batch_price = digest(endpoint.base_url), price.in_batch() if price else None
        return BatchSnapshot(setup, brief.fingerprint, endpoint.api, address, endpoint.shown, batch_price, label)

    def dump(self) -> str:
        return dump_json(_SNAPSHOT.dump_python(self, mode="json"))

    @staticmethod
    def load(stored: str) -> "BatchSnapshot":
        return _SNAPSHOT.validate_python(parse_json(stored))


_SNAPSHOT = TypeAdapter(BatchSnapshot)
