"""OpenAI Chat Completions, as OpenAI and its many imitators speak it."""

from typing import Any

from extract.backends.http.decoding import count, finish_of, replayed, string, with_ids
from extract.backends.http.wire import Call, Feature, Mode, Reply, Request, RequestTemplate, Round, Tool, data_url
from extract.page_images import PageImage
from extract.records import JsonObject
from extract.tasks import Usage
from extract.text import dump_json

PATH = "/chat/completions"
FEATURES = frozenset(Feature) - {Feature.STORE}


def encode(request: Request) -> JsonObject:
    template, features = request.template, request.template.features
    body: JsonObject = {}
    system: Any = template.system
    if Feature.CACHE_MARK in features:
        # Left to itself, OpenAI puts the mark after the record, pays to write it, and never reads it.
        body["prompt_cache_options"] = {"mode": "explicit"}
        system = [{"type": "text", "text": system, "prompt_cache_breakpoint": {"mode": "explicit"}}]
    for cap in (Feature.MAX_TOKENS, Feature.MAX_COMPLETION_TOKENS):
        if cap in features:
            body[cap.value] = template.max_output_tokens
    messages = [{"role": "system", "content": system}, *request.messages(lambda turn: _round(turn, template), _part)]
    return body | _mode(template) | {"messages": messages}


def _part(piece: str | PageImage) -> JsonObject:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    return {"type": "image_url", "image_url": {"url": data_url(piece)}}


def _mode(template: RequestTemplate) -> JsonObject:
    answer = template.answer
    if template.mode is Mode.JSON_SCHEMA:
        described = {"name": answer.name, "schema": answer.parameters, "strict": answer.strict}
        return {"response_format": {"type": "json_schema", "json_schema": described}}
    if template.mode is Mode.JSON_OBJECT:
        return {"response_format": {"type": "json_object"}}
    if template.mode is not Mode.TOOL:
        return {}
    keys: JsonObject = {"tools": [_tool(tool) for tool in (answer, *template.lookups)]}
    if Feature.NAMED_CHOICE in template.features:
        keys["tool_choice"] = {"type": "function", "function": {"name": answer.name}}
    elif Feature.REQUIRED_CHOICE in template.features:
        keys["tool_choice"] = "required"
    if Feature.SEVERAL_CALLS in template.features:
        keys["parallel_tool_calls"] = True
    return keys


def _tool(tool: Tool) -> JsonObject:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function | ({"strict": True} if tool.strict else {})}


def _round(turn: Round, template: RequestTemplate) -> list[JsonObject]:
    message = {key: value for key, value in turn.message.items() if value not in (None, [])}
    if Feature.REASONING_ECHO not in template.features:
        message = {"content": message.get("content")}
    calls = [
        # The rest of the call may hold a thought signature, which Gemini wants back unchanged.
        {key: value for key, value in sent.items() if key != "index"}
        | {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": dump_json(arguments)}}
        for sent, (call, arguments) in zip(turn.message["tool_calls"], replayed(turn.calls), strict=True)
    ]
    results = [
        {"role": "tool", "tool_call_id": call.id, "content": result}
        for call, result in zip(turn.calls, turn.results, strict=True)
    ]
    return [{"content": None, **message, "role": "assistant", "tool_calls": calls}, *results]


def decode(body: JsonObject) -> Reply | None:
    if not body.get("choices"):
        # OpenRouter at times nests the completion.
        return decode(body["provider"]) if isinstance(body.get("provider"), dict) else None
    choice = body["choices"][0]
    message, by_gateway = choice.get("message") or {}, choice.get("provider_specific_fields")
    # Gateways turn a reason that OpenAI lacks into "stop", and most keep the real one beside it.
    native = (holder.get("native_finish_reason") for holder in (choice, by_gateway) if isinstance(holder, dict))
    finish = finish_of(choice.get("finish_reason"), *native)
    if choice.get("error") or finish is None or (not message and finish == "stop"):
        return None
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(string(part.get("text")) for part in content if part.get("type") == "text")
    elif isinstance(content, dict):
        content = dump_json(content)
    if message.get("refusal"):
        content, finish = message["refusal"], "refused"
    calls = [
        Call(string(call.get("id")), string(call["function"].get("name")), call["function"].get("arguments") or "")
        for call in message.get("tool_calls") or ()
    ]
    if calls and choice.get("finish_reason") == finish == "stop" and _is_claude_behind_litellm(message):
        finish = "discard"
    usage, tier = _usage(body.get("usage")), string(body.get("service_tier"))
    return Reply(string(content), with_ids(calls), finish, usage, message, tier)


def _is_claude_behind_litellm(message: JsonObject) -> bool:
    """Return whether it is Claude's through LiteLLM. There a call that ends with "stop" has lost its real reason."""
    added = message.get("provider_specific_fields")
    return isinstance(added, dict) and added.keys() >= {"citations", "thinking_blocks"}


def _usage(usage: Any) -> Usage | None:
    if not (prompt := count(usage, "prompt_tokens")):
        return None
    completion = count(usage, "completion_tokens")
    # Gemini and xAI count thinking only in the total.
    unlisted = max(0, count(usage, "total_tokens") - prompt - completion)
    return Usage(
        input=prompt,
        output=completion + unlisted,
        cached=count(usage, "prompt_tokens_details", "cached_tokens")
        or count(usage, "prompt_cache_hit_tokens")
        or count(usage, "num_cached_tokens"),
        cache_written=count(usage, "prompt_tokens_details", "cache_write_tokens"),
        reasoning=count(usage, "completion_tokens_details", "reasoning_tokens") or unlisted,
    )
