"""What an inbox has paid for, and so what a run may still buy. It shares no code with the product."""

from collections import Counter, defaultdict

from tests.life.inbox.documents import laid_out
from tests.life.inbox.team import INVALID, Dividing, Reading, paper_of


class Bill:
    def __init__(self, model):
        self._model = model
        # By a record's text and the pages that were open, those that a model has judged under today's kinds.
        self._judged = defaultdict(set)
        # Each question about a document whose answer has to serve again, and whether that answer was invalid.
        self._read = {}
        self._matched = set()
        # How often the run that is being checked has asked each question.
        self._times = Counter()

    def change_kinds(self):
        self._judged.clear()

    def disown(self, entry):
        """A retry drops the answers to an entry's text, and to that of its row."""
        papers = entry.document.text.paper, entry.values and paper_of(entry.values)
        self._read = {
            sale: is_invalid
            for sale, is_invalid in self._read.items()
            if not (sale.kind == entry.kind and sale.text.paper in papers)
        }

    def forget(self):
        """The answers to a forgotten record's texts are erased, also those that others have shared."""
        self._judged, self._read, self._matched = defaultdict(set), {}, set()

    def check(self, endpoint, asked, open_pages, *, was_killed):
        """Hold a run's requests against what was due before it. `open_pages` are by record."""
        self._times.clear()
        sold = list(endpoint.sold)
        # A kill loses the answer that was under way. Unless the next run has bought that again, it is the last one.
        repeated = [sale for sale in sold if sold.count(sale) > 1] if was_killed else []
        if repeated:
            sold.remove(repeated[0])
        for at, sale in enumerate(sold, 1):
            is_kept = not was_killed or repeated or at < len(sold)
            if isinstance(sale, Dividing):
                is_needed = self._may_divide(sale, asked, open_pages, is_kept)
            elif isinstance(sale, Reading):
                is_needed = self._may_read(sale, asked, is_kept, endpoint.troubles.get(sale.text.paper[0]) == INVALID)
            else:
                is_needed = self._may_match(sale, is_kept)
            assert is_needed, f"bought needlessly: {sale}, in {endpoint.sold}"
        for sale in endpoint.sold:
            for document in self._documents_in(sale) if isinstance(sale, Reading) else ():
                document.touch()

    def note_division(self, letter, open_pages):
        self._judged[letter, open_pages] |= open_pages

    def _may_divide(self, sale, asked, open_pages, is_kept):
        records = self._model.records
        questions = {(records[id].letter, pages) for id, pages in open_pages.items() if sale.papers.keys() <= pages}
        fitting = [own for own in questions if sale.papers.items() <= _papers_by_page(own[0]).items()]
        is_afresh = asked.refresh and asked.id
        unpaid = [own for own in fitting if is_afresh or not sale.papers.keys() <= self._judged[own]]
        # Two records may begin alike, and then nothing tells whose window it is.
        if len(fitting) == 1 and is_kept:
            self._judged[fitting[0]] |= sale.papers.keys()
        self._model.effects["divided in windows"] += any(len(sale.papers) < len(pages) for _, pages in unpaid)
        self._times[key := frozenset(sale.papers.items())] += 1
        return self._times[key] <= len(unpaid)

    def _documents_in(self, sale):
        documents = self._model.documents.values()
        alike = (one for one in documents if (one.kind, one.text) == (sale.kind, sale.text))
        return [one for one in alike if one.is_there or any(entry.is_kept for entry in one.own_entries)]

    def _may_read(self, sale, asked, is_kept, is_invalid):
        wanting = [one for one in self._documents_in(sale) if self._wants(one, sale, asked)]
        corrected = [one for one in wanting if any(entry.corrections or entry.matches for entry in one.own_entries)]
        if is_kept and wanting and not corrected:
            self._read[sale] = is_invalid
        self._times[sale] += 1
        if sale.is_of_one_item or sale.is_a_fill:
            return self._times[sale] <= sum(len(one.own_entries) or 2 for one in wanting) * 2
        # Twins share a request, unless a person has corrected one of them.
        return self._times[sale] <= len(corrected) + (len(wanting) > len(corrected))

    def _wants(self, document, sale, asked):
        record, entries = document.record, document.own_entries
        is_named = asked.id == document.id or self._model.records.get(asked.id) is record
        if record.missing == "delete" or (asked.id and not is_named):
            return False
        is_stale = document.may_be_unread or any(entry.is_stale for entry in entries)
        if sale.is_a_fill:
            return asked.fill and is_stale
        may_be_unmatched = document.may_be_unmatched and self._model.is_required(document.kind)
        is_rejected = document.may_be_unread or may_be_unmatched or any(entry.reason for entry in entries)
        is_corrected = any(entry.corrections for entry in entries)
        is_unpaid = sale not in self._read or (is_corrected and self._read[sale]) or sale.is_of_one_item
        return (
            (document.may_be_unread and is_unpaid)
            or any(entry.is_retried for entry in entries)
            or (asked.refresh and (is_named or is_stale))
            or (asked.retry_rejected and is_rejected)
        )

    def _may_match(self, sale, is_kept):
        is_new = sale not in self._matched
        if is_kept:
            self._matched.add(sale)
        self._model.effects["match asked"] += 1
        return is_new


def _papers_by_page(letter):
    return {number: text.paper for text, pages in laid_out(letter) for number in pages}
