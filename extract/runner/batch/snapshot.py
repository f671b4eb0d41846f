"""A batch's terms and its records' conversations, as the JSON that one call leaves for a later one."""

from dataclasses import asdict, dataclass, field, replace

from pydantic import TypeAdapter

from extract.backends.llm.conversation import Conversation
from extract.backends.prices import Price
from extract.backends.protocols.wire import RequestTemplate
from extract.runner.model_session import Engine
from extract.text import digest, dump_json, parse_json


@dataclass(frozen=True)
class BatchSnapshot:
    """What a batch was asked under. The pipeline may have changed by the time that it is collected."""

    # A hash of all that shapes a request. Under another, a conversation starts again and the mode is settled anew.
    setup: str
    fingerprint: str
    api: str
    # A hash, since the address can hold a secret, and the address as it is safe to print.
    address: str
    shown: str
    price: Price | None
    frames: list[RequestTemplate] = field(default_factory=list)

    @staticmethod
    def of(engine: Engine) -> "BatchSnapshot":
        task, endpoint, price = engine.task, engine.endpoint, engine.meter.price
        assert endpoint
        model = endpoint.settings.model_dump(include={"name", "mode", "max_output_tokens", "extra_body"})
        setup = digest(dump_json([task.fingerprint, list(task.schema.lookups), endpoint.base_url, endpoint.api, model]))
        address = digest(endpoint.base_url)
        return BatchSnapshot(setup, task.fingerprint, endpoint.api, address, endpoint.shown, price and price.in_batch())

    def dump(self) -> str:
        return dump_json(_TERMS.dump_python(self, mode="json"))

    @staticmethod
    def load(stored: str) -> "BatchSnapshot":
        return _TERMS.validate_python(parse_json(stored))


def dump_conversation(state: Conversation) -> str:
    """Without its attempts, which go to the audit trail as they come."""
    return dump_json(asdict(replace(state, attempts=[])))


def load_conversation(stored: str) -> Conversation:
    return _CONVERSATION.validate_python(parse_json(stored))


_TERMS = TypeAdapter(BatchSnapshot)
_CONVERSATION = TypeAdapter(Conversation)
