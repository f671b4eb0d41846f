"""Whether a record's request has failed for its images, and the verdict that then has it planned anew with fewer.

Such a failure is no outage, no wrong address and no reason to change the mode, so the failure policy never hears of it.
"""

from dataclasses import replace

from extract.backends.base import Backend
from extract.backends.chat import prompt_cuts
from extract.backends.chat.chat_backend import ChatRetryState, Step
from extract.backends.chat.sight import note_refusal
from extract.backends.http import Adjust, Failure, Reply, Request
from extract.records import Problem, Reason, Rejected


def are_to_blame(failure: Failure, state: ChatRetryState) -> bool | None:
    """Return whether fewer or smaller images are the cure, or None if only an answer to another request can show it."""
    if not state.request.images:
        return False
    if failure.remedy is Reason.TOO_LONG:
        return _outweigh_the_text(state)
    if failure.remedy in (Adjust.NO_IMAGES, Adjust.FEWER_IMAGES):
        return True
    return None if failure.is_unexplained else False


def after_a_refusal(backend: Backend, failure: Failure, request: Request) -> Rejected:
    """Return the verdict on a request whose images are to blame, and note what the error says of other requests."""
    if failure.remedy is Adjust.NO_IMAGES:
        note_refusal(backend, failure)
    elif failure.most_images:
        backend.sight.most = min(backend.sight.most, failure.most_images)
    return _verdict(request, f"The provider refused its images: {failure.message.rstrip('.')}.", failure.most_images)


def instead_of_splitting(step: Step, failure: Failure, state: ChatRetryState) -> Step:
    """Return the failure policy's step, unless that is to split the text where the images have used up the context."""
    if isinstance(step, Rejected) and step.reason is Reason.TOO_LONG and _outweigh_the_text(state):
        return _verdict(state.request, f"The provider has no room for its images: {failure.message.rstrip('.')}.")
    return step


def after_a_cut(backend: Backend, reply: Reply, state: ChatRetryState) -> Rejected | None:
    """Return the verdict on a reply to a prompt that was cut, or None if its text is to blame."""
    request = state.request
    if not _outweigh_the_text(state, tokens_of_each=prompt_cuts.OLLAMAS_IMAGE):
        return None
    verdict = _verdict(request, prompt_cuts.cause_with_images(request, reply))
    # Each cut is paid for, so other records are spared it.
    backend.sight.most = min(backend.sight.most, verdict.most_together or 1)
    return verdict


def _outweigh_the_text(state: ChatRetryState, tokens_of_each: int = 0) -> bool:
    request = state.request
    of_the_text = replace(request, images=(), template=replace(request.template, size=0)).estimated_tokens
    of_the_images = sum(tokens_of_each or image.tokens for image in request.images)
    return bool(of_the_images) and (of_the_images >= of_the_text or not state.task.can_split)


def _verdict(request: Request, cause: str, most: int | None = None) -> Rejected:
    sent = len(request.images)
    most = most if most and most < sent else (sent + 1) // 2
    return Rejected(Reason.IMAGES_REFUSED, [Problem(cause)], most_together=most)
