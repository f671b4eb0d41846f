"""Messages as a model's tokens, by its own chat template."""

import json
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from llguidance import LLTokenizer

from extract.backends.embedded.prompt import Message


class ChatTemplate:
    def __init__(self, folder: Path, vocabulary: int) -> None:
        config = json.loads((folder / "tokenizer_config.json").read_bytes())
        file = folder / "chat_template.jinja"
        source = file.read_text("utf-8") if file.exists() else config.get("chat_template")
        if not isinstance(source, str):
            raise ValueError("it has no single chat template")
        special = {name: _content(config.get(name)) for name in ("bos_token", "eos_token", "pad_token", "unk_token")}
        # The template is a download, so it gets no access to Python.
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        self._template = jinja.from_string(source, {**special, "raise_exception": _refuse})
        definition = (folder / "tokenizer.json").read_text("utf-8")
        parsed = json.loads(definition)
        # The other kinds add a space to the start of a text, which llguidance leaves out.
        if (parsed.get("decoder") or {}).get("type") != "ByteLevel":
            raise ValueError("its tokenizer is not byte-level")
        ends = {each["id"] for each in parsed["added_tokens"] if each["content"] == special["eos_token"]}
        self.tokenizer = LLTokenizer(definition, n_vocab=vocabulary, eos_token=sorted(ends | _end_tokens(folder)))
        # A template that needs more than is given here fails now, while another engine can still take the model.
        self.tokens([{"role": "system", "content": "a"}, {"role": "user", "content": "b"}])

    def tokens(self, messages: list[Message], *, to_answer: bool = True) -> list[int]:
        try:
            text = self._template.render(messages=messages, add_generation_prompt=to_answer)
        except TemplateError as error:
            raise ValueError(f"the chat template failed: {error}") from None
        return self.tokenizer.tokenize_str(text, parse_special=True)


def _content(token: Any) -> str:
    return str(token["content"] if isinstance(token, dict) else token or "")


def _end_tokens(folder: Path) -> set[int]:
    file = folder / "generation_config.json"
    ends = json.loads(file.read_bytes()).get("eos_token_id") if file.exists() else None
    return {ends} if isinstance(ends, int) else set(ends or ())


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
