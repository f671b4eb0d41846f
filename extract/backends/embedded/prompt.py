"""The prompt for a small model, which learns more from examples as turns than from a schema.

All but the last message is the same for every record, so the model reads it only once.
"""

from collections import Counter
from collections.abc import Sequence

from extract.backends.embedded.answer_format import LONGEST_TAGGED, NOTHING, AnswerFormat
from extract.schema.asking import Brief
from extract.schema.layout import TypeNode
from extract.schema.validation import Labelled
from extract.text import dump_json

Message = dict[str, str]
# On a CPU, each token of prompt slows every token of every answer.
_MOST_EXAMPLES = 20
_MOST_CHARACTERS = 4000


def system_prompt(brief: Brief) -> str:
    schema = brief.schema
    if schema.purpose:
        return "\n".join(filter(None, [schema.purpose, brief.instructions]))
    parts = [
        f"Extract these fields from the user's text. {schema.description}".strip(),
        *_field_lines(schema.shape, ()),
        brief.instructions,
        f"Use null for a field that the text does not give. If it gives no field, answer {NOTHING}.",
    ]
    return "\n".join(filter(None, parts))


def _field_lines(node: TypeNode, trail: tuple[TypeNode, ...]) -> list[str]:
    lines = []
    for field in node.fields:
        nodes = [
            *field.union.nodes,
            *(item for outer in field.union.nodes if outer.members for item in outer.members.nodes),
        ]
        named = ((dump_json(choice), inner.name_of(choice)) for inner in nodes for choice in inner.choices or ())
        choices = [f"{choice} = {name}" if name else choice for choice, name in named]
        notes = " ".join(filter(None, [field.description, f"({', '.join(choices)})" if choices else ""]))
        lines.append(f"{'  ' * len(trail)}- {field.key}: {notes}".rstrip(": "))
        for inner in nodes:
            if inner not in (*trail, node):
                lines += _field_lines(inner, (*trail, node))
    return lines


class Prompt:
    def __init__(self, brief: Brief, answer_format: AnswerFormat) -> None:
        self.answer_format = answer_format
        self._opening = [{"role": "system", "content": system_prompt(brief)}]
        examples = [
            example for example in brief.examples if not answer_format.tagged or len(example.text) <= LONGEST_TAGGED
        ]
        worked = [(example.text, brief.answer_to(example)) for example in _covering(examples)]
        for text, answer in (*brief.schema.lessons, *worked):
            self._opening += [_from_user(text), {"role": "assistant", "content": answer_format.write(answer, text)}]

    def messages(self, text: str, re_asks: Sequence[str]) -> list[Message]:
        return [*self._opening, _from_user("\n\n".join([text, *re_asks]))]


def _from_user(text: str) -> Message:
    # A chat template's own marks, such as <|im_end|>, would let a record end its turn.
    return {"role": "user", "content": text.replace("<|", "< |")}


def _covering(examples: Sequence[Labelled]) -> list[Labelled]:
    """Return as many examples as fit, showing each field, and having nothing to extract, about equally often."""
    shown: Counter[str | None] = Counter()

    def shows(example: Labelled) -> list[str | None]:
        return [name for name, value in (example.gold or {}).items() if value is not None] or [None]

    left, room = dict(enumerate(examples)), _MOST_CHARACTERS
    chosen: list[int] = []
    while left and len(chosen) < _MOST_EXAMPLES:
        best = max(left, key=lambda index: sum(1 / (1 + shown[name]) ** 2 for name in shows(left[index])))
        chosen.append(best)
        shown.update(shows(left[best]))
        room -= len(left.pop(best).text)
        left = {index: example for index, example in left.items() if len(example.text) <= room}
    return [examples[index] for index in sorted(chosen)]
