"""The scripted provider's own reading and writing of the three protocols. It shares no code with the product."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

_ids = count(1)
TOKENS_OF_AN_IMAGE = 1500


@dataclass
class Says:
    """A model's reply. `calls` are (name, arguments); arguments that are a str go out as they are."""

    text: str | None = None
    calls: list = field(default_factory=list)
    finish: str = "stop"  # or "length" or "refusal"
    prompt_tokens: int | None = None
    output_tokens: int = 20
    reasoning: str | None = None


@dataclass
class Http:
    """A raw response. A body that is not a str goes out as JSON."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def error(status, message, headers=None, **fields):
    return Http(status, {"error": {"message": message, **fields}}, headers or {})


def consumed(value):
    """The SDKs type lists as Iterable, which pydantic checks only as they are read."""
    if isinstance(value, dict):
        return {key: consumed(member) for key, member in value.items()}
    return [consumed(member) for member in value] if isinstance(value, list | Iterator) else value


class Seen:
    """One request, whichever protocol it came in."""

    def __init__(self, path, headers, body):
        self.path, self.headers, self.body = path, headers, body
        self.api = {"completions": "chat"}.get(last := path.partition("?")[0].rpartition("/")[2], last)
        self.turns = body.get("input") or body["messages"]
        self.user_texts = [text for turn in self.turns if turn.get("role") == "user" for text in _texts(turn)]
        system = [{"content": body.get("system")}, *(turn for turn in self.turns if turn.get("role") == "system")]
        self.system = "\n".join(text for turn in system for text in _texts(turn))
        # The texts of a request that several records share, by key.
        self.shared = dict(re.findall(r'<record key="(\w+)">(.*?)</record>', self.user_texts[0], re.DOTALL))
        found = re.match(r"<(record[-\w]*)>\n(.*?)\n</\1>(.*)", self.user_texts[0], re.DOTALL)
        if found:
            self.shared = {}
        else:
            found = [None, None, " | ".join(self.shared.values()) or self.user_texts[0], ""]
        self.known = [json.loads(each) for each in re.findall("<known>(.*?)</known>", self.user_texts[0])]
        self.record = found[2]
        # All that the user says after the record's own message, be that in the same message or in later ones.
        later = [
            *re.split(r"\n\n(?=Your last|It cannot|No function|There are no|<lookups)", found[3])[1:],
            *self.user_texts[1:],
        ]
        self.re_ask = "\n\n".join(later) or None
        # Each image's bytes. It counts as so many tokens, whatever its size.
        self.images = [content for item in self._items() if (content := _image(item))]
        sent = re.sub(r'[\w+/=]{200,}"', '"', json.dumps(body)) if self.images else json.dumps(body, ensure_ascii=False)
        self.tokens = len(sent) // 4 + sent.count("\\t") + TOKENS_OF_AN_IMAGE * len(self.images)
        self.tools = [tool.get("function", tool) for tool in body.get("tools", ())]
        choice = body.get("tool_choice") or "auto"
        kind = choice if isinstance(choice, str) else choice["type"]
        self.choice = {"function": "named", "tool": "named", "any": "required"}.get(kind, kind)
        wanted = body.get("response_format") or body.get("text", {}).get("format")
        self.format = wanted or body.get("output_config", {}).get("format") or {"type": "text"}
        self.mode = "tool" if self.tools else self.format["type"]
        self.cap = next((body[key] for key in body if re.fullmatch("max_.*tokens", key)), None)
        # How many earlier requests were about this record. The provider sets it.
        self.nth = 0

    @property
    def schema(self):
        """The JSON Schema that the answer is held to, or None."""
        if self.tools:
            return self.tools[0].get("parameters") or self.tools[0]["input_schema"]
        return self.format.get("json_schema", self.format).get("schema")

    @property
    def strict(self):
        if self.tools:
            return bool(self.tools[0].get("strict"))
        described = self.format.get("json_schema", self.format)
        return self.mode == "json_schema" and (self.api == "messages" or bool(described.get("strict")))

    def _items(self):
        for turn in self.turns:
            yield turn
            yield from turn.get("tool_calls") or ()
            yield from turn["content"] if isinstance(turn.get("content"), list) else ()

    @property
    def calls(self):
        """The replayed calls' arguments, by id."""
        kinds = ("function", "function_call", "tool_use")
        calls = (item for item in self._items() if item.get("type") in kinds)
        return {c.get("call_id") or c["id"]: c.get("function", c).get("arguments", c.get("input")) for c in calls}

    @property
    def results(self):
        """The look-up results, parsed, by call id."""
        found = {}
        for item in self._items():
            if item.get("role") == "tool" or item.get("type") in ("function_call_output", "tool_result"):
                id = item.get("tool_call_id") or item.get("call_id") or item["tool_use_id"]
                found[id] = json.loads(item.get("output") or item["content"])
        return found


def _texts(turn):
    content = turn.get("content") or []
    return [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]


def _image(part):
    if part.get("type") == "image":
        assert part["source"].keys() == {"type", "media_type", "data"}
        kind, data = part["source"]["media_type"], part["source"]["data"]
    elif part.get("type") in ("image_url", "input_image"):
        url = part["image_url"]["url"] if part["type"] == "image_url" else part["detail"] and part["image_url"]
        kind, data = re.fullmatch("data:(.+);base64,(.+)", url).groups()
    else:
        return None
    content = b64decode(data, validate=True)
    assert content.startswith({"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8"}[kind])
    return content


def render(seen, says):
    tokens = says.prompt_tokens or seen.tokens
    calls = [(f"call_{next(_ids)}", name, arguments) for name, arguments in says.calls]
    reply = {"chat": _chat, "responses": _responses, "messages": _messages}[seen.api](says, calls, tokens)
    # A gateway in front of this provider needs these.
    return reply | {"id": "reply_1", "model": seen.body.get("model"), "created_at": 0}


def _encoded(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _chat(says, calls, tokens):
    refused = says.finish == "refusal"
    message = {"role": "assistant", "content": None, "refusal" if refused else "content": says.text}
    message["tool_calls"] = [
        {"id": id, "type": "function", "function": {"name": name, "arguments": _encoded(arguments)}}
        for id, name, arguments in calls
    ] or None
    if says.reasoning:
        message["reasoning_content"] = says.reasoning
    finish = "length" if says.finish == "length" else "tool_calls" if calls else "stop"
    usage = {"prompt_tokens": tokens, "completion_tokens": says.output_tokens}
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage}


def _responses(says, calls, tokens):
    output = []
    if says.reasoning:
        output.append({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": says.reasoning})
    if says.text is not None:
        part = {"type": "output_text", "text": says.text, "annotations": []}
        part = {"type": "refusal", "refusal": says.text} if says.finish == "refusal" else part
        output.append({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]})
    output += [
        {"type": "function_call", "call_id": id, "name": name, "arguments": _encoded(arguments)}
        for id, name, arguments in calls
    ]
    cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    status = cut if says.finish == "length" else {"status": "completed"}
    usage = {"input_tokens": tokens, "output_tokens": says.output_tokens}
    return {**status, "error": None, "output": output, "usage": usage}


def _messages(says, calls, tokens):
    blocks = [{"type": "thinking", "thinking": says.reasoning, "signature": "c2ln"}] if says.reasoning else []
    blocks += [] if says.text is None else [{"type": "text", "text": says.text}]
    blocks += [{"type": "tool_use", "id": id, "name": name, "input": arguments} for id, name, arguments in calls]
    stop = {"length": "max_tokens", "refusal": "refusal"}.get(says.finish, "tool_use" if calls else "end_turn")
    usage = {"input_tokens": tokens, "output_tokens": says.output_tokens}
    return {"type": "message", "role": "assistant", "content": blocks, "stop_reason": stop, "usage": usage}
