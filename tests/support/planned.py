"""Taking one text through the planner with a scripted model, and no server or database."""

import json
from dataclasses import dataclass, field

from extract.backends.chat.reading import room_after_a_cut_off
from extract.planning.part_size import PartSize
from extract.planning.parts import InParts
from extract.planning.planner import Planner
from extract.records import Accepted, Problem, Reason, Rejected
from extract.schema.loaders.load import load_schema
from extract.tasks import WHOLE, Answer, Job
from tests.support.project import IMPORTS


def schema_of(code):
    return load_schema("order.py", (IMPORTS + code).encode())


@dataclass
class Planned:
    """`read` gives the answer to a text. `longest` is the limit of a prompt, and `most_items` that of an answer."""

    schema: object
    read: object
    longest: int = 10**9
    most_items: int = 10**9
    split: object = "auto"
    sent: list = field(default_factory=list)

    def settle(self, text):
        """Returns the verdict."""
        size, job, answers = PartSize(self.split), Job.of("a", text), []
        planner = Planner(self.schema, {"model": size})
        while isinstance(step := planner.plan(job, answers), list | InParts):
            if isinstance(step, InParts):
                answers.append(Answer("model", WHOLE, self.schema.validate(step.merged.answer, text), ""))
                continue
            for item in step:
                verdict = self._verdict(item)
                answers.append(Answer("model", item.scope, verdict, ""))
                if not item.scope.stretches:
                    size.learn(item.text, verdict, is_part=bool(item.scope.part))
                if isinstance(verdict, Rejected):
                    break
        return step.verdict

    def _verdict(self, item):
        self.sent.append(item.text)
        if len(item.text) > self.longest:
            return Rejected(Reason.TOO_LONG, [Problem("too long")])
        answer = self.read(item.text)
        lists = {name: value for name, value in answer.items() if isinstance(value, list)}
        if any(len(items) > self.most_items for items in lists.values()):
            said = json.dumps({name: items[: self.most_items] for name, items in lists.items()})
            room = room_after_a_cut_off(item.text, said, len(said) // 4) if item.can_split else None
            return Rejected(Reason.TRUNCATED, [Problem("cut off")], room=room)
        return Accepted(answer, answer)
