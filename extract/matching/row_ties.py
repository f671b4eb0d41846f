"""Making and storing the ties of whole rows, from people's choices, equal names and the answers that are known."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extract.matching.asked import answers_to
from extract.matching.choices import Choice, Choices, chosen_for
from extract.matching.masters import Masters
from extract.matching.mentions import Mention
from extract.matching.question import Question
from extract.matching.tying import answered, first_look, is_sure_to_stay, meanwhile, tied
from extract.store.db import How, Store
from extract.store.rows import Tie, replace_ties, ties_of


class Renewed(NamedTuple):
    ties: dict[str, list[Tie]]
    # The rows of which a reviewer would now be shown other matches or candidates.
    changed: set[str]


class RowTies:
    def __init__(self, store: Store, masters: Masters) -> None:
        self._store, self._masters = store, masters
        self._choices = Choices(store, masters)

    def renew(self, mentions: dict[str, list[Mention]], *, asks_again: bool) -> Renewed:
        """Store the ties of one page of rows, given each one's values by its id, and store their new questions.

        With `asks_again`, a question that had failed before a row came to wait for it is asked once more.
        """
        store, ids, new = self._store, list(mentions), dict[str, Question]()
        for own in mentions.values():
            if own and own[0].row.new_matches:
                self._choices.record(own)
        old, chosen = ties_of(store, ids, in_use=False), chosen_for(store, ids)
        looks = {id: list(self._first_looks(mentions[id], chosen[id], old[id], new)) for id in ids}
        asked = {question for id in ids for question in _awaited(looks[id])}
        afresh = {question for id in ids if asks_again for question in _awaited(looks[id]) - _awaited(old[id])}
        answers = answers_to(store, asked, new, afresh)

        def concluded(tie: Tie) -> Tie:
            is_answered = tie.how is How.WAITING and tie.question in answers
            return answered(tie, answers[tie.question or ""], self._masters) if is_answered else tie

        ties = {id: list(map(concluded, looks[id])) for id in ids}
        replace_ties(store, {id: ties[id] for id in ids if ties[id] != old[id]})
        return Renewed(ties, {id for id in ids if _as_shown(ties[id]) != _as_shown(old[id])})

    def maybe_outdated(self, ids: Sequence[str]) -> list[str]:
        """Return the rows that a change to a master table may bear on, which is seen without reading them."""
        ties, chosen = ties_of(self._store, ids, in_use=False), chosen_for(self._store, ids)
        return [id for id in ids if id in chosen or not all(is_sure_to_stay(tie, self._masters) for tie in ties[id])]

    def _first_looks(
        self, mentions: Sequence[Mention], choices: Sequence[Choice], old: Sequence[Tie], new: dict[str, Question]
    ) -> Iterator[Tie]:
        """Yield the ties of one row's values, and add their questions to `new`."""
        masters, by_people = self._masters, self._choices.applying(choices, mentions, old)
        at_its_path, with_its_value = {tie.path: tie for tie in old}, defaultdict[str, dict[object, Tie]](dict)
        for tie in old:
            with_its_value[tie.value][tie.question] = tie
        for mention in mentions:
            before = at_its_path.get(mention.path)
            before = before if before and before.value == mention.value else None
            if mention.path in by_people:
                # The question stays, for the candidates that a reviewer is shown.
                tie = Tie(mention.path, mention.value, How.PERSON, question=before.question if before else None)
                yield tied(tie, *by_people[mention.path], masters)
                continue
            earlier = with_its_value[mention.value].values()
            tie, question = first_look(mention, masters, self._choices.favoured_for(mention), earlier, before)
            if question:
                new.setdefault(question.id, question)
            yield meanwhile(tie, before, masters) if before else tie


def _awaited(ties: Sequence[Tie]) -> set[str]:
    return {tie.question for tie in ties if tie.how is How.WAITING and tie.question}


def _as_shown(ties: Sequence[Tie]) -> list[tuple[object, ...]]:
    """Return what a reviewer sees of a row's ties. A rename changes none of it."""
    return [(tie.value, tie.entry, bool(tie.problem), tie.entry_id or (tie.how, tie.question)) for tie in ties]
