"""What real endpoints refuse, whatever the model."""

import json
import re
from itertools import pairwise

_NEVER = {"oneOf", "allOf", "not", "if", "patternProperties", "propertyNames", "prefixItems", "uniqueItems"}
_NOT_OPENAI = _NEVER | {"default", "discriminator", "minLength", "maxLength"}
_NOT_ANTHROPIC = _NEVER | {"minimum", "maximum", "exclusiveMinimum", "multipleOf", "minLength", "maxLength", "maxItems"}
_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}


def broken_rule(seen):
    """The message of the 400 that a real endpoint would give, or None."""
    if fault := _role_fault(seen):
        return fault
    if "temperature" in seen.body:
        return "Unsupported parameter: 'temperature'"
    if seen.cap is None:
        return "this endpoint would generate without end"
    if "parallel_tool_calls" in seen.body and not seen.tools:
        return "'parallel_tool_calls' is only allowed when 'tools' are specified"
    if seen.mode == "json_object" and "json" not in json.dumps(seen.turns).lower():
        return "'messages' must contain the word 'json' in some form"
    if seen.calls.keys() != seen.results.keys():
        return "An assistant message with 'tool_calls' must be followed by tool messages responding to each"
    if not all(map(_is_object, seen.calls.values())):
        return "Failed to parse tool call arguments as JSON"
    if any(not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool["name"]) for tool in seen.tools):
        return "Invalid 'tools[0].name': string does not match pattern"
    if seen.strict and (fault := next(_strict_faults(seen.schema, seen.api == "messages"), None)):
        return f"Invalid schema for function: {fault}"
    return None


def _role_fault(seen):
    """As Gemma's and Mistral's templates have it. A call and its results stand within the assistant's turn."""
    kinds = {"function_call": "assistant", "reasoning": "assistant", "function_call_output": "tool"}
    roles = [turn.get("role") or kinds[turn["type"]] for turn in seen.turns]
    roles = [role for role in roles if role not in ("system", "developer")]
    pairs = list(pairwise(roles))
    if ("tool", "user") in pairs:
        return "Unexpected role 'user' after role 'tool'"
    # In Responses, each thing that the assistant says or calls is an item of its own.
    repeated = {("user", "user")} | ({("assistant", "assistant")} if seen.api != "responses" else set())
    if roles[0] != "user" or roles[-1] == "assistant" or repeated.intersection(pairs):
        return "Conversation roles must alternate user/assistant/user/assistant/..."
    return None


def too_much_for(context, seen):
    """vLLM's refusal of a prompt and an output limit that do not fit in one context, or None."""
    if seen.tokens >= context:
        return (
            f"This model's maximum context length is {context} tokens. However, your request has {seen.tokens} "
            "input tokens. Please reduce the length of the input messages."
        )
    if seen.tokens + seen.cap > context:
        return (
            f"'max_tokens' or 'max_completion_tokens' is too large: {seen.cap}. This model's maximum context length "
            f"is {context} tokens and your request has {seen.tokens} input tokens "
            f"({seen.cap} > {context} - {seen.tokens})."
        )
    return None


def _is_object(arguments):
    try:
        return isinstance(json.loads(arguments) if isinstance(arguments, str) else arguments, dict)
    except ValueError:
        return False


def _nodes(schema):
    yield schema
    members = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", ())]
    for member in [*members, *([schema["items"]] if "items" in schema else [])]:
        yield from _nodes(member)


def _strict_faults(schema, anthropic):
    nodes = list(_nodes(schema))
    for node in nodes:
        yield from (f"'{key}' is not permitted" for key in node.keys() & (_NOT_ANTHROPIC if anthropic else _NOT_OPENAI))
        if not node.keys() & {"type", "anyOf", "$ref", "enum"}:
            yield "schema must have a 'type' key"
        if "$ref" in node and len(node) > 1:
            yield "$ref cannot have keywords"
        if node.get("format", "date") not in _FORMATS or re.search(r"\(\?<?[=!]|\\p", node.get("pattern", "")):
            yield "not a valid format or regex"
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            yield "'additionalProperties' is required to be false"
        if not anthropic and set(node.get("required", ())) != set(node.get("properties", ())):
            yield "'required' must include every key in properties"
    if anthropic:
        yield from _anthropic_limits(schema, nodes)


def _anthropic_limits(schema, nodes):
    members = [(key, member, node) for node in nodes for key, member in node.get("properties", {}).items()]
    if sum("anyOf" in member or isinstance(member.get("type"), list) for _, member, _ in members) > 16:
        yield "too many parameters with union types"
    if sum(key not in node.get("required", ()) for key, _, node in members) > 24:
        yield "too many optional parameters"
    if any(f'"#/$defs/{name}"' in json.dumps(body) for name, body in schema.get("$defs", {}).items()):
        yield "recursion is not supported"
