"""Whether an answer is whole, given what of its record could not be read."""

from collections.abc import Sequence
from typing import Any

from extract.records import Accepted, Matters, Problem, Reason, Rejected, Unread, Verdict
from extract.schema.layout import TypeNode

# A reject for one of these reasons becomes `incomplete`. Any other has a cause of its own, and keeps its reason.
_MAY_BE_DUE_TO_UNREAD = (Reason.NO_MATCH, Reason.INVALID, Reason.VALIDATOR_ERROR)
_MOST_NAMED = 10


def in_view_of_unread(verdict: Verdict, unread: Sequence[Unread], shape: TypeNode, *, saw_pages: bool) -> Verdict:
    """Return the verdict, or a reject if something unread matters. That keeps the answer, for a reviewer to accept."""
    lacks = isinstance(verdict, Rejected) or _lacks_something(verdict.answer, shape)
    applies = {
        Matters.ALWAYS: True,
        Matters.UNLESS_SEEN: not saw_pages,
        Matters.IF_LACKING: lacks,
        Matters.IF_LACKING_AND_UNSEEN: lacks and not saw_pages,
        Matters.NEVER: False,
    }
    if not (problems := problems_of([piece for piece in unread if applies[piece.matters]])):
        return verdict
    if isinstance(verdict, Accepted):
        return Rejected(Reason.INCOMPLETE, problems, verdict.answer)
    reason = Reason.INCOMPLETE if verdict.reason in _MAY_BE_DUE_TO_UNREAD else verdict.reason
    return Rejected(reason, [*problems, *verdict.problems], verdict.answer)


def problems_of(unread: Sequence[Unread]) -> list[Problem]:
    problems = [Problem(f"Not read: {piece.message}") for piece in unread[:_MOST_NAMED]]
    if more := len(unread[_MOST_NAMED:]):
        problems.append(Problem(f"`extract show` names {more:,} more."))
    return problems


def _lacks_something(value: Any, node: TypeNode | None) -> bool:
    """Return whether a value is empty, or any field in it is empty or left out."""
    if node and node.fields and isinstance(value, dict):
        return any(_lacks_something(value.get(field.name), field.union.only) for field in node.fields)
    if node and node.members and isinstance(value, list) and value:
        return any(_lacks_something(item, node.members.only) for item in value)
    return value in (None, "", [], {})
