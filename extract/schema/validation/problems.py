"""Problems that stay short enough to read, in a re-ask and in a reviewer's cell."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from heapq import nlargest
from typing import Any

from extract.records import Problem
from extract.schema.layout import TypeNode
from extract.text import dump_json, excerpt

_LONGEST_PROBLEM = 500
_LONGEST_LIST = 200
_LONGEST_VALUE = 60
_NEAREST = 5


def shortened(problem: Problem) -> Problem:
    """Cut the middle out of a long problem. The end is kept, since it often states the rule."""
    if len(message := problem.message) <= _LONGEST_PROBLEM:
        return problem
    end = _LONGEST_PROBLEM // 4
    return replace(problem, message=f"{message[: _LONGEST_PROBLEM - end - 3]} … {message[-end:]}")


def wrong_choice(given: Any, nodes: Sequence[TypeNode]) -> str | None:
    """Say that a value is none of these types' choices. Return None if it is one, or if they have none."""
    given = _plain(given)
    pairs = ((_plain(one), node.name_of(one)) for node in nodes for one in node.choices or () if one is not None)
    choices = {repr(choice): (choice, name) for choice, name in pairs}
    if not choices or repr(given) in choices:
        return None
    if len(choices) <= _NEAREST or sum(len(key + name) + 2 for key, (_, name) in choices.items()) <= _LONGEST_LIST:
        return f"should be {_listed(list(choices.values()), 'or')}"
    nearest = nlargest(_NEAREST, choices.values(), key=lambda choice: _likeness(given, *choice))
    shown = excerpt(dump_json(given), _LONGEST_VALUE)
    return f"{shown} is not one of the {len(choices):,} choices; the nearest are {_listed(nearest, 'and')}"


def _plain(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal | float) else value


def _listed(choices: Sequence[tuple[Any, str]], last_word: str) -> str:
    *first, last = (excerpt(repr(value), _LONGEST_VALUE) + (name and f" ({name})") for value, name in choices)
    return f"{', '.join(first)} {last_word} {last}" if first else last


def _likeness(given: Any, choice: Any, name: str) -> Decimal | float:
    if isinstance(given, int | float) and isinstance(choice, int | float):
        return -abs(Decimal(given) - Decimal(choice))
    # By shared pairs of letters, which is quick, and finds the same words in another order.
    pairs = _letter_pairs(str(given)[:_LONGEST_LIST])
    return max(len(pairs & other) / len(pairs | other) for other in map(_letter_pairs, (str(choice), name)))


@lru_cache(maxsize=4096)
def _letter_pairs(text: str) -> frozenset[str]:
    spaced = f" {text.casefold().replace('_', ' ').replace('-', ' ')} "
    return frozenset(spaced[start : start + 2] for start in range(len(spaced) - 1))
