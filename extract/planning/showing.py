"""Which of a job's pages one model is shown as images, and how large, given what it has refused so far."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

from extract.page_images import PageImage, Sight, images_of
from extract.records import Matters, Part, Problem, Reason, Rejected, Span, united
from extract.tasks import WHOLE, Answer, Job, Scope
from extract.text import PICTURE_MARK

# A page that is refused by itself is tried at each of these shares of its usual size. Then its text goes alone.
_SCALES = (1, 0.7, 0.5)
# A reply with one of these shows that the model has read its request, though it gave no values.
_HAS_READ = (Reason.NO_MATCH, Reason.SEVERAL, Reason.INVALID)


class Showing:
    """One job's images for one model. A model that has not been tested yet is taken to see."""

    def __init__(self, job: Job, model: str, sight: Sight) -> None:
        self._job, self._model, self._sight = job, model, sight
        pages = job.row.input.pages
        refusals = [answer for answer in job.answers if answer.model == model and refuses_images(answer)]
        limits = (answer.verdict.most_together for answer in refusals if isinstance(answer.verdict, Rejected))
        self.most = min([sight.most, *filter(None, limits)])
        self._last_refusal = refusals[-1].verdict if refusals else None
        times = Counter(answer.scope.images[0] for answer in refusals if len(answer.scope.images) == 1)
        self._passage = job.goal.passage(job.row)
        # Under "always", a task that has images is what stops the run for a model that cannot see.
        wanted = images_of(pages, sight.setting) if sight.may_see or sight.setting == "always" else []
        self._wanted = _within(wanted, asked) if (asked := job.goal.asks_about(job.row, WHOLE)) else wanted
        self.images = [
            image.scaled(_SCALES[times[image.span]]) for image in self._wanted if times[image.span] < len(_SCALES)
        ]
        # What stands between two pages, such as an attachment's name, goes with the second.
        self._cut_before = {later.start: earlier.end for earlier, later in pairwise(pages)}

    @property
    def needs_parts(self) -> bool:
        """Whether the record has more images than one request holds."""
        return len(self.images) > self.most and not self._passage

    def images_for(self, scope: Scope) -> list[PageImage]:
        """Return the images for a question, as far as one request holds them. A choice is made from the text."""
        if scope.choices:
            return []
        if self._passage:
            # An item's own lines come last.
            return self.images[-self.most :]
        spans = self._job.goal.asks_about(self._job.row, scope)
        images = _within(self.images, spans) if spans else self.images
        # A window's first page has gone with the window before it.
        return images[-self.most :] if scope.pages else images[: self.most]

    def images_at(self, spans: Sequence[Span]) -> list[PageImage]:
        """Return the images that a stored scope names."""
        return [image for image in self.images if image.span in spans]

    def in_whole_pages(self, part: Part) -> Part:
        """Shorten a part to as many images as a request holds, and to whole pages unless one is too long by itself."""
        if self._passage:
            return part
        # A model gives all that it sees, so two parts that share a page could each give all of its items.
        start = max([part.start, *(image.span[1] for image in self.images if image.span[1] <= part.new_from)])
        own = _within(self.images, [(part.new_from, part.end)])
        left_out = own[self.most :] or [image for image in own if image.span[1] > part.end]
        cut = self._cut_before.get(left_out[0].span[0], left_out[0].span[0]) if left_out else part.end
        return Part(start, part.new_from, cut if cut > part.new_from else part.end)

    def obstacle(self, *, can_split: bool, another_may_see: bool) -> Rejected | None:
        """Return a reject if the record needs images that this model would not get, so that no request is wasted."""
        job, sight = self._job, self._sight
        refused = f" {self._last_refusal.message}" if isinstance(self._last_refusal, Rejected) else ""
        if sight.setting == "always" and (len(self.images) < len(self._wanted) or (self.needs_parts and not can_split)):
            cause = refused or f" It has more than {self.most}, and `split` is off."
            return _incomplete(f"Not all of its pages can go to {self._model} as images.{cause}", sight)
        if self.images:
            return None
        if is_only_pictures(job.text):
            unseen = '`images` is "off"' if sight.setting == "off" else sight.cause
            cause = f"was not shown that.{refused}" if sight.may_see else f"cannot see that: {unseen}."
            return _incomplete(f"It holds only a picture, and {self._model} {cause}", sight)
        if another_may_see and any(unread.matters is Matters.UNLESS_SEEN for unread in job.row.input.unread):
            return _incomplete(f"Some of it could not be read, and {self._model} cannot see it.", sight)
        return None


def is_only_pictures(text: str) -> bool:
    return PICTURE_MARK in text and not text.replace(PICTURE_MARK, "").strip()


def refuses_images(answer: Answer) -> bool:
    return isinstance(answer.verdict, Rejected) and answer.verdict.reason is Reason.IMAGES_REFUSED


def seen_in(answers: Iterable[Answer]) -> tuple[Span, ...]:
    """Return the pages that a model saw when it gave these answers."""
    read = (
        answer.scope.images
        for answer in answers
        if not isinstance(verdict := answer.verdict, Rejected) or verdict.answer or verdict.reason in _HAS_READ
    )
    return united(*chain.from_iterable(read))


def _within(images: Sequence[PageImage], spans: Sequence[Span]) -> list[PageImage]:
    return [image for image in images if any(start < image.span[1] and image.span[0] < end for start, end in spans)]


def _incomplete(cause: str, sight: Sight) -> Rejected:
    fix = 'Set `images` to "auto"' if sight.setting != "auto" else "Name a model that sees, or add one as a fallback"
    return Rejected(Reason.INCOMPLETE, [Problem(f"{cause} {fix}.")])
