"""The scores of a pipeline with `[kinds]`: of its dividing, and of each table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from extract.commands.evaluate.inbox_labels import InboxLabel
from extract.commands.evaluate.labels import Label
from extract.commands.evaluate.scores import (
    MISSES_SHOWN,
    WORST,
    Score,
    Scores,
    reject_rate,
    score_table,
    scored,
    worst_misses,
)
from extract.config.pipeline import OTHER
from extract.config.secrets import strike
from extract.planning.dividing import Division, page_count
from extract.records import JsonObject, Reason, Rejected
from extract.runner.trial import Tried
from extract.schema.asking import Brief
from extract.text import counted, excerpt


class DividingScores:
    """A document is right if its kind and its pages are. How pages of no kind are parted does not count."""

    def __init__(self, kinds: Sequence[str]) -> None:
        self.kinds = {kind: Score() for kind in kinds}
        self.records = 0
        self.rejects = Counter[Reason]()
        # By the labelled kind and the given one, which is None where the dividing was rejected.
        self._pages = Counter[tuple[str, str | None]]()
        self._misses: list[JsonObject] = []

    def add(self, label: InboxLabel, record: Tried) -> None:
        expected, given = list(label.documents), list(_documents_of(record))
        reject = record.result if isinstance(record.result, Rejected) else None
        self.records += 1
        self.rejects.update([reject.reason] if reject else [])
        for division in {*expected, *given}:
            is_expected, is_given = division in label.documents, division in given
            self.kinds[division.kind] += Score(is_expected, is_given, is_expected and is_given)
        labelled, found = ({page: one.kind for one in side for page in one.numbers} for side in (expected, given))
        for page in range(1, page_count(label.input) + 1):
            self._pages[labelled.get(page, OTHER), found.get(page, OTHER) if record.follow_ups else None] += 1
        if expected != given or not record.follow_ups:
            self._misses.append(
                {
                    "id": label.input.id,
                    "reason": reject and reject.reason,
                    "problems": [strike(str(problem)) for problem in reject.problems] if reject else [],
                    "expected": [{"kind": one.kind, "pages": one.pages} for one in expected if one not in given],
                    "given": [{"kind": one.kind, "pages": one.pages} for one in given if one not in expected],
                }
            )

    @property
    def overall(self) -> Score:
        return sum(self.kinds.values(), Score())

    def as_dict(self) -> JsonObject:
        mistaken = [(*kinds, pages) for kinds, pages in self._pages.most_common() if kinds[0] != kinds[1]]
        worst = sorted(self._misses, key=lambda miss: -len(miss["expected"] + miss["given"]))
        return self.overall.as_dict() | {
            "kinds": {kind: score.as_dict() for kind, score in self.kinds.items()},
            "pages": self._pages.total(),
            "pages_right": self._pages.total() - sum(pages for *_, pages in mistaken),
            "records_right": self.records - len(self._misses),
            "mistaken": [dict(zip(("expected", "given", "pages"), one, strict=True)) for one in mistaken],
            "worst": worst[:WORST],
        }

    def misses(self) -> list[str]:
        return list(map(_missed, self.as_dict()["worst"][:MISSES_SHOWN]))

    def report(self) -> str:
        told = self.as_dict()
        lines = [
            "The dividing, in documents with the right kind and pages",
            score_table("kind", self.kinds, self.overall),
            f"  Right: the kind of {told['pages_right']:,} of {counted(told['pages'], 'page')}, "
            f"and all the documents of {told['records_right']:,} of {counted(self.records, 'record')}.",
        ]
        for one in told["mistaken"]:
            became = f"Taken for {one['given']}" if one["given"] else "Not divided"
            lines.append(f"  {became}: {counted(one['pages'], 'page')} of {one['expected']}.")
        return "\n".join(lines)


class PairedDocument(NamedTuple):
    """One whose values are scored. A missed one has no `document`, and an extra one's label has no rows."""

    kind: str
    label: Label
    document: Tried | None


def paired_documents(labels: Sequence[InboxLabel], records: Sequence[Tried]) -> list[PairedDocument]:
    """Pair the documents of one kind that share the most pages. Labels with no values at all give no pair."""
    pairs: list[tuple[str, Label | None, Tried | None]] = []
    for label, record in zip(labels, records, strict=True):
        expected, given = dict(label.documents), _documents_of(record)
        on_page = {(one.kind, page): one for one in given for page in one.numbers}
        shared = Counter((one, on_page.get((one.kind, page))) for one in expected for page in one.numbers)
        for (one, other), _ in shared.most_common():
            if one in expected and other in given:
                pairs.append((one.kind, expected.pop(one), given.pop(other)))
        pairs += [(one.kind, values, None) for one, values in expected.items()]
        pairs += [(one.kind, Label(extra.row.input), extra) for one, extra in given.items()]
    has_values = any(values for label in labels for values in label.documents.values())
    return [PairedDocument(kind, values, document) for kind, values, document in pairs if values and has_values]


class InboxScores:
    """In the overall score, a document's kind and pages count as one more of its values."""

    def __init__(
        self,
        briefs: Mapping[str, Brief],
        labels: Sequence[InboxLabel],
        records: Sequence[Tried],
        pairs: Sequence[PairedDocument],
    ) -> None:
        self.records = len(labels)
        self._dividing = DividingScores(list(briefs))
        self._tables = {kind: Scores(brief) for kind, brief in briefs.items()}
        for label, record in zip(labels, records, strict=True):
            self._dividing.add(label, record)
        for kind, values, document in pairs:
            self._tables[kind].add(values, document)
        tables = self._tables.values()
        self.overall = sum((scores.overall for scores in tables), self._dividing.overall)
        self._rejects = sum((scores.rejects for scores in tables), self._dividing.rejects)
        attempted = sum(scores.attempted for scores in tables) + self._dividing.rejects.total()
        self._reject_rate = reject_rate(self._rejects, attempted)

    def as_dict(self) -> JsonObject:
        return self.overall.as_dict() | {
            "dividing": self._dividing.as_dict(),
            "tables": {kind: scores.as_dict() for kind, scores in self._tables.items()},
            "records": self.records,
            "rejects": dict(self._rejects),
            "reject_rate": self._reject_rate,
        }

    def report(self) -> str:
        tables = {kind: scores for kind, scores in self._tables.items() if scores.records}
        misses = [*self._dividing.misses(), *(miss for scores in tables.values() for miss in scores.misses())]
        parts = {"(dividing)": self._dividing.overall} | {kind: scores.overall for kind, scores in tables.items()}
        return "\n\n".join(
            [
                *worst_misses(misses),
                self._dividing.report(),
                *(f"`{kind}`\n{score_table('field', own.fields, own.overall)}" for kind, own in tables.items()),
                *[f"Together\n{score_table('', parts, self.overall)}"] * bool(tables),
                scored(self.records, self._rejects, self._reject_rate),
            ]
        )


def _documents_of(record: Tried) -> dict[Division, Tried]:
    """Return those that have a kind, in order."""
    return {one.division: one for one in record.follow_ups if one.division and one.division.kind != OTHER}


def _missed(miss: JsonObject) -> str:
    problems = excerpt("; ".join(miss["problems"]), 200)
    why = f"rejected as {miss['reason']} ({problems})" if miss["reason"] else "divided wrongly"
    lines = [f"{excerpt(miss['id'], 80)}: {why}"]
    for side in ("expected", "given"):
        documents = ", ".join(f"{one['kind']} {one['pages']}" for one in miss[side])
        lines.append(f"  {side:<8}  {excerpt(documents, 200) or '-'}")
    return "\n".join(lines)
