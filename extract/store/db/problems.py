"""An answer's problems as a column holds them."""

import json
from collections.abc import Sequence

from extract.config.secrets import strike
from extract.records import Problem
from extract.text import dump_json, storable


def dump_problems(problems: Sequence[Problem]) -> str:
    def stored(problem: Problem) -> dict[str, object]:
        path = [storable(step) if isinstance(step, str) else step for step in problem.path]
        message = storable(strike(problem.message))
        return {"path": path, "message": message} | ({"span": problem.span} if problem.span else {})

    return dump_json(list(map(stored, problems)))


def load_problems(stored: str) -> list[Problem]:
    return [
        Problem(each["message"], tuple(each["path"]), tuple(each["span"]) if "span" in each else None)
        for each in json.loads(stored)
    ]
