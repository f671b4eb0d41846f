"""OpenAI Responses."""

from typing import Any

from extract.backends.http.decoding import count, finish_of, replayed, string, with_ids
from extract.backends.http.wire import Call, Feature, Finish, Mode, Reply, Request, RequestTemplate, Round, data_url
from extract.page_images import PageImage
from extract.records import JsonObject
from extract.tasks import Usage
from extract.text import dump_json

PATH = "/responses"
FEATURES = frozenset(Feature) - {Feature.MAX_TOKENS, Feature.MAX_COMPLETION_TOKENS, Feature.REASONING_ECHO}


def encode(request: Request) -> JsonObject:
    template = request.template
    body: JsonObject = {"max_output_tokens": template.max_output_tokens}
    if Feature.STORE in template.features:
        body["store"] = False
    system: Any = template.system
    if Feature.CACHE_MARK in template.features:
        body["prompt_cache_options"] = {"mode": "explicit"}
        system = [{"type": "input_text", "text": system, "prompt_cache_breakpoint": {"mode": "explicit"}}]
    # An input message, because `instructions` takes no cache mark and its "JSON" does not count.
    messages = [{"role": "system", "content": system}, *request.messages(_round, _part)]
    return body | _mode(template) | {"input": messages}


def _part(piece: str | PageImage) -> JsonObject:
    if isinstance(piece, str):
        return {"type": "input_text", "text": piece}
    return {"type": "input_image", "image_url": data_url(piece), "detail": "high"}


def _mode(template: RequestTemplate) -> JsonObject:
    answer = template.answer
    if template.mode is Mode.JSON_SCHEMA:
        described = {"name": answer.name, "schema": answer.parameters, "strict": answer.strict}
        return {"text": {"format": {"type": "json_schema", **described}}}
    if template.mode is Mode.JSON_OBJECT:
        return {"text": {"format": {"type": "json_object"}}}
    if template.mode is not Mode.TOOL:
        return {}
    # `strict` is always given: left out, Responses tries to make the tool strict.
    keys: JsonObject = {"tools": [{"type": "function", **vars(tool)} for tool in (answer, *template.lookups)]}
    if Feature.NAMED_CHOICE in template.features:
        keys["tool_choice"] = {"type": "function", "name": answer.name}
    elif Feature.REQUIRED_CHOICE in template.features:
        keys["tool_choice"] = "required"
    if Feature.SEVERAL_CALLS in template.features:
        keys["parallel_tool_calls"] = True
    return keys


def _round(turn: Round) -> list[JsonObject]:
    calls = replayed(turn.calls)
    items = []
    for item in turn.message:
        if item.get("type") == "function_call":
            call, arguments = next(calls)
            items.append(item | {"call_id": call.id, "arguments": dump_json(arguments)})
        else:
            items.append(item)
    return items + [
        {"type": "function_call_output", "call_id": call.id, "output": result}
        for call, result in zip(turn.calls, turn.results, strict=True)
    ]


def decode(body: JsonObject) -> Reply | None:
    status, output = body.get("status") or "completed", body.get("output")
    if status not in ("completed", "incomplete") or body.get("error") or not isinstance(output, list):
        return None
    finish: Finish = "stop"
    if status == "incomplete":
        finish = "refused" if finish_of((body.get("incomplete_details") or {}).get("reason")) == "refused" else "length"
    parts = [part for item in output if item.get("type") == "message" for part in item.get("content") or ()]
    text = "".join(string(part.get("text")) for part in parts if part.get("type") == "output_text")
    if refusals := [string(part.get("refusal")) for part in parts if part.get("type") == "refusal"]:
        text, finish = " ".join(refusals), "refused"
    calls = [
        Call(string(item.get("call_id")), string(item.get("name")), item.get("arguments") or "")
        for item in output
        if item.get("type") == "function_call"
    ]
    return Reply(text, with_ids(calls), finish, _usage(body.get("usage")), output, string(body.get("service_tier")))


def _usage(usage: Any) -> Usage | None:
    if not count(usage, "input_tokens"):
        return None
    return Usage(
        input=count(usage, "input_tokens"),
        output=count(usage, "output_tokens"),
        cached=count(usage, "input_tokens_details", "cached_tokens"),
        cache_written=count(usage, "input_tokens_details", "cache_write_tokens"),
        reasoning=count(usage, "output_tokens_details", "reasoning_tokens"),
    )
