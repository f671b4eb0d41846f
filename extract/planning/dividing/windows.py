"""Dividing a long record in windows of whole pages, each of which begins with the last page of the one before."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from extract.config.pipeline import OTHER
from extract.grounding import GAP
from extract.planning.dividing.answers import accepted, divisions_in
from extract.planning.dividing.numbering import Division, numbering_of
from extract.planning.dividing.tagged import TaggedPage, pages_in
from extract.planning.dividing.window_size import FEWEST_PAGES, SHORTEST_WINDOW, Extent, WindowSize
from extract.planning.excerpts import Excerpt
from extract.planning.parts import MAX_QUESTIONS, task_about
from extract.planning.showing import Showing
from extract.records import Accepted, Part, Problem, Reason, Rejected, Span, Verdict
from extract.tasks import Answer, Job, Scope, Task


class Windows:
    """One model's answers to a job, oldest first, and what they leave to ask.

    Whether a page begins a document is for the window that has the page before it too.
    """

    def __init__(self, job: Job, model: str, size: WindowSize, answers: Sequence[Answer]) -> None:
        self._job, self._model, self._size, self._answers = job, model, size, answers
        self._pages = pages_in(job.text)
        # By a page's number: the document that it was judged to be in, and that which a window begins with there.
        self._judged: dict[int, Division] = {}
        self._carried_on: dict[int, Division] = {}
        self._failures: list[tuple[Scope, Extent, Rejected]] = []
        for answer in answers:
            if isinstance(answer.verdict, Accepted):
                self._take(divisions_in(answer.verdict.answer))
            else:
                self._failures.append((answer.scope, Extent.of(Excerpt(job.text, answer.scope).text), answer.verdict))

    def _take(self, divisions: list[Division]) -> None:
        overlap = divisions[0].first_page
        self._carried_on[overlap] = divisions[0]
        for division in divisions:
            for number in division.numbers:
                if number != overlap or number == self._pages[0].number:
                    self._judged.setdefault(number, division)

    def next_step(self) -> list[Task] | Verdict:
        """Return the windows that are still to be asked about, or the verdict on the record."""
        runs = groupby(range(len(self._pages)), lambda at: self._pages[at].number in self._judged)
        if not (gaps := [list(run) for is_judged, run in runs if not is_judged]):
            return accepted(self._joined())
        for scope, extent, verdict in self._failures:
            if not extent.is_worth_shrinking(verdict):
                return _about(scope, verdict)
        most_images, images = self._images()
        scopes = [scope for gap in gaps for scope in self._cover(gap[0], gap[-1], most_images, images)]
        if repeated := next((failure for failure in self._failures if failure[0] in scopes), None):
            return _about(repeated[0], repeated[2])
        if len(self._answers) + len(scopes) > MAX_QUESTIONS:
            message = f"Its {len(self._pages):,} pages need more than {MAX_QUESTIONS:,} questions, the limit."
            return Rejected(Reason.TOO_LONG, [Problem(f"{message} Use a model that takes more at once, or split it.")])
        tasks = [task_about(self._job, self._model, scope) for scope in scopes]
        # One goes ahead alone, so that a wrong size costs one request and not one for each window.
        was_just_refused = bool(self._answers) and isinstance(self._answers[-1].verdict, Rejected)
        is_a_trial = was_just_refused or (self._size.refusals and self._size.is_trial(tasks[0].text))
        return tasks[:1] if is_a_trial and not self._size.all_at_once else tasks

    def _joined(self) -> list[Division]:
        documents: list[Division] = []
        for number, *_ in self._pages:
            judged = self._judged[number]
            if documents and judged.first_page < number == documents[-1].last_page + 1:
                documents[-1] = documents[-1]._replace(last_page=number)
            else:
                # A document's first page may not show its kind, and the next window has more of it.
                kind = self._carried_on.get(number, judged).kind if judged.kind == OTHER else judged.kind
                documents.append(Division(kind, number, number))
        return documents

    def _images(self) -> tuple[int, Counter[int]]:
        """Return how many images a request holds, and how many each page has, by its number."""
        showing, numbering = Showing(self._job, self._model, self._size.sight), numbering_of(self._job.row.input)
        return showing.most, Counter(numbering.number_at(image.span[0]) for image in showing.images)

    def _cover(self, first: int, last: int, most_images: int, images: Counter[int]) -> Iterator[Scope]:
        """Yield windows that judge the pages at these positions, and all between."""
        while first <= last:
            window = self._pages[max(first - 1, 0) : first + 1]
            shown = sum(images[page.number] for page in window)
            while (first := first + 1) <= last:
                window.append(self._pages[first])
                shown += images[window[-1].number]
                if shown > most_images or (len(window) > FEWEST_PAGES and _length(window) > self._room_for(window)):
                    window.pop()
                    break
            start, end = window[0].span[0], window[-1].span[1]
            left_out = _middles(window, max(self._room_for(window), SHORTEST_WINDOW))
            yield Scope(Part(start, start, end), pages=(window[0].number, window[-1].number), left_out=left_out)

    def _room_for(self, window: Sequence[TaggedPage]) -> float:
        """Return the run's limit, or less if these pages were themselves refused within that."""
        room = self._size.most_characters(len(window))
        for scope, extent, verdict in self._failures:
            has_them = not scope.pages or (scope.pages[0] < window[-1].number and window[0].number < scope.pages[1])
            if has_them and self._size.allows(too_much := extent.ruled_out_by(verdict)):
                room = min(room, too_much.characters // 2)
        return room


def _length(window: Sequence[TaggedPage]) -> int:
    return window[-1].span[1] - window[0].span[0]


def _middles(window: Sequence[TaggedPage], room: float) -> tuple[Span, ...]:
    """Return what has to be left out of a window's pages for it to fit. A page's ends show most of what it is."""
    if _length(window) <= room:
        return ()
    inner = sorted((page.inner for page in window), key=lambda span: span[1] - span[0])
    left, middles = int(room) - _length(window) + sum(end - start for start, end in inner), []
    for done, (start, end) in enumerate(inner):
        share = min(left // (len(inner) - done), end - start)
        left -= share
        if share < end - start:
            kept = max(share - len(GAP), 0)
            middles.append((start + kept - kept // 3, end - kept // 3))
    return tuple(sorted(middles))


def _about(scope: Scope, verdict: Rejected) -> Rejected:
    where = f"On pages {scope.pages[0]} to {scope.pages[1]}: " if scope.pages else ""
    return Rejected(verdict.reason, [Problem(f"{where}{problem}") for problem in verdict.problems])
