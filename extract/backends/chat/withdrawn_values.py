"""Noticing a re-ask that has talked a model out of what it read in an image.

`Verbatim` refuses writing that OCR could not read. A model that then leaves it out would give a valid row without it.
"""

from extract.grounding import scalars_of
from extract.records import Accepted, JsonObject, Matters, Problem, Reason, Rejected, Verdict
from extract.tasks import Task
from extract.text import ILLEGIBLE_MARK, PICTURE_MARK

_EXCUSED_BY_SIGHT = (Matters.UNLESS_SEEN, Matters.IF_LACKING_AND_UNSEEN)
_WITHDRAWN = Problem(
    "The page has writing that OCR could not read. The model saw it and gave these values, and left some out when it "
    "was asked to correct them. Compare them with the page, and accept or correct them."
)


def verdict_on(task: Task, earlier: Rejected, verdict: Verdict) -> Rejected | None:
    """Return a reject with the earlier answer, if a re-ask was settled by leaving out what only an image may show."""
    if not (task.images and task.scope.is_whole):
        return None
    unread = task.job.row.input.unread
    has_unread_writing = ILLEGIBLE_MARK in task.text or any(piece.matters in _EXCUSED_BY_SIGHT for piece in unread)
    is_settled = isinstance(verdict, Accepted) or verdict.reason is Reason.NO_MATCH
    if has_unread_writing and is_settled and _values_in(verdict.answer) < _values_in(earlier.answer):
        return Rejected(Reason.INCOMPLETE, [_WITHDRAWN, *earlier.problems], earlier.answer)
    return None


def _values_in(answer: JsonObject | None) -> int:
    return sum(value not in ("", ILLEGIBLE_MARK, PICTURE_MARK) for value in scalars_of(answer))
