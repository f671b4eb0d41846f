"""The answer that divides a record, and whether it gives each page to exactly one document."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

from extract.config.pipeline import OTHER
from extract.pages import page_range
from extract.planning.dividing.numbering import Division
from extract.planning.dividing.tagged import pages_in
from extract.records import Accepted, JsonObject, Problem, Reason, Rejected, Verdict
from extract.schema.asking import as_list
from extract.text import dump_json, excerpt

DOCUMENTS = "documents"


def judged(given: JsonObject, kinds: Collection[str], text: str, *, has_all_pages: bool) -> Verdict:
    """Validate an answer about the pages of a tagged text. Unless those are all, a document may reach past them."""
    shown, listed = [page.number for page in pages_in(text)], as_list(given.get(DOCUMENTS))
    if not listed and str(given.get("no_match")).lower() == "true" and has_all_pages:
        # That says the same as "other". Of a window it does not, since its pages may continue a document.
        listed = [Division(OTHER, shown[0], shown[-1])._asdict()]
    read = [_division(item, kinds) for item in listed or ()]
    divisions = [division for division in read if isinstance(division, Division)]
    problems = [Problem(found, (DOCUMENTS, at)) for at, found in enumerate(read) if isinstance(found, str)]
    if has_all_pages and any(one.first_page < 1 or one.last_page > shown[-1] for one in divisions):
        problems.append(Problem(f"the record has only {pages_named(shown)}"))
    within = [(kind, shown[bisect_left(shown, first) : bisect_right(shown, last)]) for kind, first, last in divisions]
    if problems := problems or list(_gaps_and_overlaps(within, shown)):
        return Rejected(Reason.INVALID, problems)
    return accepted(Division(kind, *run) for kind, numbers in within for run in _runs(numbers))


def accepted(divisions: Iterable[Division]) -> Accepted:
    answer = {DOCUMENTS: [division._asdict() for division in sorted(divisions, key=lambda one: one.first_page)]}
    return Accepted(answer, answer)


def divisions_in(answer: JsonObject) -> list[Division]:
    """Return the documents of an accepted answer, in order."""
    return [Division(**document) for document in answer[DOCUMENTS]]


def pages_named(numbers: Sequence[int]) -> str:
    """Return "page 3", or "pages 3-5, 8"."""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(page_range(*run) for run in _runs(numbers))}"


def _division(item: object, kinds: Collection[str]) -> Division | str:
    """Return one document of an answer, or what is wrong with it."""
    kind, *pages = (item.get(key) if isinstance(item, dict) else None for key in Division._fields)
    digits = [str(page).strip().removesuffix(".0") for page in pages]
    if not all(page.isdecimal() and len(page) < 10 for page in digits):
        return "give its `kind`, and its `first_page` and `last_page` as whole numbers"
    if (name := next((name for name in kinds if name.casefold() == str(kind).strip().casefold()), None)) is None:
        return f"{excerpt(dump_json(kind), 60)} is no kind; the kinds are {', '.join(kinds)}"
    division = Division(name, int(digits[0]), int(digits[1]))
    return division if division.numbers else "its `last_page` is before its `first_page`"


def _gaps_and_overlaps(documents: Sequence[tuple[str, list[int]]], shown: list[int]) -> Iterator[Problem]:
    times = Counter(number for _, numbers in documents for number in numbers)
    if left_out := [number for number in shown if not times[number]]:
        yield Problem(f'no document has {pages_named(left_out)}; give every page to one, which may be "{OTHER}"')
    if repeated := [number for number in shown if times[number] > 1]:
        yield Problem(f"more than one document has {pages_named(repeated)}; give every page to exactly one")
    for kind, numbers in documents:
        if kind != OTHER and len(_runs(numbers)) > 1:
            yield Problem(f"{pages_named(numbers)} are not one document, since other documents stand between them")


def _runs(numbers: Sequence[int]) -> list[tuple[int, int]]:
    """Return the first and the last of each run of consecutive numbers."""
    runs = (list(run) for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [(run[0][1], run[-1][1]) for run in runs]
