"""The scripted provider with Anthropic's Message Batches. A batch runs when the test says so."""

import json
import random
import re
from datetime import UTC, datetime, timedelta
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from anthropic.types.messages import (
    BatchCreateParams,
    BatchListParams,
    DeletedMessageBatch,
    MessageBatch,
    MessageBatchIndividualResponse,
)
from pydantic import ConfigDict, TypeAdapter

from tests.support.batch_api import ApiCall
from tests.support.provider import Provider
from tests.support.wire import Http, Seen, consumed

_CREATE = TypeAdapter(list[BatchCreateParams], config=ConfigDict(arbitrary_types_allowed=True))
_LIST = TypeAdapter(BatchListParams)
_OUTCOMES = ("succeeded", "errored", "canceled", "expired")


def refusal(status, kind, message):
    return Http(status, {"type": "error", "error": {"type": kind, "message": message}})


class MessageBatchProvider(Provider):
    """`intercept(name, act)` stands in for each call to the API; `act()` does it and gives its response.

    `fate(seen)` gives "expired", "canceled" or a `refusal` for a request, or None to let the script answer it.
    """

    def __init__(self):
        self.batches = {}
        # By batch id.
        self.inputs = {}
        self.results = {}
        self.calls = []
        # The texts asked about at full price, and in each batch. And the size of each batch's body.
        self.ordinary = []
        self.submitted = []
        self.sizes = []
        self.intercept = lambda name, act: act()
        self.fate = lambda seen: None
        self.page_size = 1000
        self._numbers = count(1)
        self._random = random.Random(0)
        super().__init__()

    def let_pass(self, **time):
        self.clock_ahead += timedelta(**time).total_seconds()

    def finish(self, *ids):
        """Run these batches, or every open one."""
        for id in ids or [id for id in self.batches if id not in self.results]:
            self.results[id] = results = [self._run(request) for request in self.inputs[id]]
            kinds = [each["result"]["type"] for each in results]
            counts = {"processing": 0} | {kind: kinds.count(kind) for kind in _OUTCOMES}
            # Nothing is served there, so a client that follows it fails.
            url = f"{self.url}/elsewhere/{id}"
            self.batches[id].update(processing_status="ended", request_counts=counts, results_url=url)

    def add_another_jobs(self, size, age=timedelta(0)):
        """A batch such as another pipeline of the same workspace would make. Returns its id."""
        message = {"role": "user", "content": "<record>\n999 from Stranger\n</record>"}
        params = {"model": "scripted", "max_tokens": 100, "messages": [message]}
        return self._add([{"custom_id": f"{'0' * 24}-{line}", "params": params} for line in range(size)], age)["id"]

    def handle(self, method, path, headers, content):
        url = urlsplit(path)
        if not (found := re.fullmatch(r"/v1/messages/batches(?:/(\w+)(/results)?)?", url.path)):
            if method == "POST":
                self.ordinary.append(Seen(path, headers, json.loads(content)).record)
            return super().handle(method, path, headers, content)
        if id := found[1]:
            name, argument = "download" if found[2] else "delete" if method == "DELETE" else "retrieve", id
        else:
            name, argument = ("create", content) if method == "POST" else ("list", dict(parse_qsl(url.query)))
        self.calls.append(ApiCall(name, path, headers))
        if "anthropic-version" not in headers:
            return self._broken("each call names a version")
        if self.key and headers.get("x-api-key") != self.key:
            return refusal(401, "authentication_error", f"invalid x-api-key: {headers.get('x-api-key')}")
        if id and id not in self.batches:
            return refusal(404, "not_found_error", f"No such batch: {id}")
        return self.intercept(name, lambda: getattr(self, f"_{name}")(argument))

    def _run(self, request):
        seen = Seen("/v1/messages", {"authorization": f"Bearer {self.key}"}, request["params"])
        reply = self.fate(seen) or self.complete(seen)
        if isinstance(reply, str):
            result = {"type": reply}
        elif reply.status == 200:
            result = {"type": "succeeded", "message": reply.body}
        else:
            # The scripted provider's own refusals are in OpenAI's envelope.
            own = refusal(400, "invalid_request_error", reply.body["error"]["message"])
            result = {"type": "errored", "error": reply.body if "type" in reply.body else own.body}
        line = {"custom_id": request["custom_id"], "result": result}
        MessageBatchIndividualResponse.model_validate(line)
        return line

    def _add(self, requests, age=timedelta(0)):
        created = datetime.now(UTC) + timedelta(seconds=self.clock_ahead) - age
        batch = {"id": f"msgbatch_{next(self._numbers)}", "type": "message_batch", "processing_status": "in_progress"}
        batch |= {"created_at": created.isoformat(), "expires_at": (created + timedelta(days=1)).isoformat()}
        batch["request_counts"] = {"processing": len(requests)} | dict.fromkeys(_OUTCOMES, 0)
        self.batches[batch["id"]], self.inputs[batch["id"]] = batch, requests
        return batch

    def _create(self, content):
        asked = json.loads(content)
        # Validation drops a key that the SDK's type does not have.
        if consumed(_CREATE.validate_python([asked])) != [asked]:
            return self._broken("a batch and its requests have only the documented keys")
        requests = asked["requests"]
        ids = {each["custom_id"] for each in requests if re.fullmatch("[a-zA-Z0-9_-]{1,64}", each["custom_id"])}
        if len(ids) != len(requests) or not requests:
            return self._broken("a batch has requests, each with a well-formed custom_id of its own")
        self.submitted.append([Seen("/v1/messages", {}, each["params"]).record for each in requests])
        self.sizes.append(len(content))
        return self._retrieve(self._add(requests)["id"])

    def _retrieve(self, id):
        MessageBatch.model_validate(self.batches[id])
        return Http(200, self.batches[id])

    def _download(self, id):
        """In another order each time."""
        if id not in self.results:
            return self._broken("only a batch that has ended has results")
        lines = [json.dumps(each, ensure_ascii=False) + "\n" for each in self.results[id]]
        self._random.shuffle(lines)
        return Http(200, "".join(lines), {"content-type": "application/binary"})

    def _delete(self, id):
        if id not in self.results:
            return self._broken("only a batch that has ended can be deleted")
        del self.batches[id]
        return Http(200, DeletedMessageBatch(id=id, message_batch_id=id, type="message_batch_deleted").to_dict())

    def _list(self, query):
        asked = _LIST.validate_python(query)
        if not 1 <= (limit := asked.get("limit", 20)) <= 1000:
            return self._broken("a page has from 1 to 1,000 batches")
        ids = sorted(self.batches, key=lambda id: self.batches[id]["created_at"], reverse=True)
        ids = ids[ids.index(asked["after_id"]) + 1 :] if "after_id" in asked else ids
        shown = ids[: min(limit, self.page_size)]
        page = {"data": [self._retrieve(id).body for id in shown], "has_more": len(ids) > len(shown)}
        return Http(200, page | {"first_id": shown[0] if shown else None, "last_id": shown[-1] if shown else None})

    def _broken(self, rule):
        self.broken_rules.append(rule)
        return refusal(400, "invalid_request_error", rule)


def message_batch_provider():
    """The body of a `provider` fixture."""
    scripted = MessageBatchProvider()
    yield scripted
    scripted.close()
    assert not scripted.broken_rules
