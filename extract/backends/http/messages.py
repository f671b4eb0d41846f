"""Anthropic Messages."""

from typing import Any

from extract.backends.http.decoding import count, finish_of, replayed, string, with_ids
from extract.backends.http.wire import Call, Feature, Mode, Reply, Request, RequestTemplate, Round, Tool, in_base64
from extract.page_images import PageImage
from extract.records import JsonObject
from extract.tasks import Usage

PATH = "/v1/messages"
FEATURES = frozenset(Feature) - {
    Feature.JSON_OBJECT,
    Feature.SEVERAL_CALLS,
    Feature.MAX_TOKENS,
    Feature.MAX_COMPLETION_TOKENS,
    Feature.STORE,
    Feature.REASONING_ECHO,
}


def encode(request: Request) -> JsonObject:
    template = request.template
    system: JsonObject = {"type": "text", "text": template.system}
    if Feature.CACHE_MARK in template.features:
        # The prefix runs tools, system, messages, so this one mark covers all that is fixed.
        system["cache_control"] = {"type": "ephemeral"}
    messages: list[JsonObject] = []
    for turn in request.turns:
        if isinstance(turn, Round):
            messages += _round(turn)
        elif messages:
            # Some gateways insist that roles alternate.
            messages[-1]["content"].append(_part(turn))
        else:
            messages.append({"role": "user", "content": request.opening(_part, turn)})
    return {"max_tokens": template.max_output_tokens, **_mode(template), "system": [system], "messages": messages}


def _part(piece: str | PageImage) -> JsonObject:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    return {"type": "image", "source": {"type": "base64", "media_type": piece.media_type, "data": in_base64(piece)}}


def _mode(template: RequestTemplate) -> JsonObject:
    if template.mode is Mode.JSON_SCHEMA:
        return {"output_config": {"format": {"type": "json_schema", "schema": template.answer.parameters}}}
    if template.mode is not Mode.TOOL:
        return {}
    choice: JsonObject = {"type": "auto"}
    if Feature.NAMED_CHOICE in template.features:
        choice = {"type": "tool", "name": template.answer.name}
    elif Feature.REQUIRED_CHOICE in template.features:
        choice = {"type": "any"}
    return {"tools": [_tool(tool) for tool in (template.answer, *template.lookups)], "tool_choice": choice}


def _tool(tool: Tool) -> JsonObject:
    described = {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
    return described | ({"strict": True} if tool.strict else {})


def _round(turn: Round) -> list[JsonObject]:
    calls = replayed(turn.calls)
    blocks = []
    for block in turn.message:
        if block.get("type") == "tool_use":
            call, arguments = next(calls)
            blocks.append(block | {"id": call.id, "input": arguments})
        elif block.get("type") != "text" or block.get("text"):
            blocks.append(block)
    results = [
        {"type": "tool_result", "tool_use_id": call.id, "content": result}
        for call, result in zip(turn.calls, turn.results, strict=True)
    ]
    return [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]


def decode(body: JsonObject) -> Reply | None:
    blocks = body.get("content")
    finish = finish_of(body.get("stop_reason"))
    if not isinstance(blocks, list) or finish is None:
        return None
    text = "".join(string(block.get("text")) for block in blocks if block.get("type") == "text")
    if finish == "refused":
        details = body.get("stop_details") or {}
        text = string(details.get("explanation")) or string(details.get("category")) or text
    calls = [
        Call(string(block.get("id")), string(block.get("name")), block.get("input", ""))
        for block in blocks
        if block.get("type") == "tool_use"
    ]
    usage = body.get("usage")
    speed = string(usage.get("speed")) if isinstance(usage, dict) else ""
    return Reply(text, with_ids(calls), finish, _usage(usage), blocks, service_tier=speed)


def _usage(usage: Any) -> Usage | None:
    cached, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    if not (total := count(usage, "input_tokens") + cached + written):
        return None
    thinking = count(usage, "output_tokens_details", "thinking_tokens")
    return Usage(total, count(usage, "output_tokens"), cached, written, thinking)
