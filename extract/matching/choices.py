"""The matches that people chose. Each is a correction, which belongs to a value of its row and not to a position."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from extract.matching.context import clues_for
from extract.matching.master import Entry, Master
from extract.matching.masters import Masters
from extract.matching.mentions import Mention
from extract.matching.names import are_equal, key_of
from extract.records import FieldPath
from extract.similar import words_of
from extract.store.db import How, Store, corrections, now
from extract.store.rows import Tie, path_of, ties_of
from extract.text import digest, dump_json, parse_json

_IS_A_CHOICE = corrections.c.matched.is_not(None) & corrections.c.current


class Choice(NamedTuple):
    # That of its line among the corrections.
    number: int
    field: FieldPath
    # None if the person found that the value has no match.
    entry_id: str | None
    text_hash: str
    # The entry's texts, if no other had them. They find it again in a master table that was numbered anew.
    texts: list[str]
    value: str
    # Whether its row had the value only once.
    is_alone: bool
    # Hashes of its item's other values, and its `Mention.turn` among the items that had those too.
    item: list[str]
    turn: list[int]
    # The entry's words that stood beside the value, such as its city.
    grounds: list[str]
    # Whether the person only accepted the match that the value had.
    is_a_confirmation: bool


def chosen_for(store: Store, ids: Sequence[str]) -> dict[str, list[Choice]]:
    """Return what people have chosen for one page of rows, oldest first."""
    query = corrections.select().where(store.ours(corrections), _IS_A_CHOICE, corrections.c.row_id.in_(ids))
    found = defaultdict(list)
    for line in store.db.execute(query.order_by(corrections.c.id)):
        found[line.row_id].append(_choice(line))
    return found


def _choice(line: Any) -> Choice:
    return Choice(line.id, path_of(line), parse_json(line.value), line.text_hash, **parse_json(line.matched))


class Choices:
    def __init__(self, store: Store, masters: Masters) -> None:
        self._store, self._masters = store, masters

    def record(self, mentions: Sequence[Mention]) -> None:
        """Store the `new_matches` of these mentions' row. Each takes the place of an earlier choice for its value."""
        store, row = self._store, mentions[0].row
        earlier = chosen_for(store, [row.id])[row.id]
        as_they_stood = {(tie.path, tie.entry_id) for tie in ties_of(store, [row.id])[row.id] if tie.entry_id}
        for mention in mentions:
            if mention.path not in (new_matches := row.new_matches or {}):
                continue
            replaced = [choice.number for choice in earlier if _mention_meant(choice, mentions) is mention]
            store.update(corrections, corrections.c.id.in_(replaced), current=False)
            id, item = new_matches[mention.path], _values_of_its_item(mention)
            with_the_value = _with_the_value(mention.field, mention.value, mentions)
            alike = _with_these_values(item, with_the_value)
            master = self._masters.of(mention.path)
            entry = master.get(id) if id else None
            matched = {
                "texts": entry.texts if entry and _with_the_texts(entry.texts, master) == [entry] else [],
                "value": mention.value,
                "is_alone": len(with_the_value) == 1,
                "item": sorted(item),
                "turn": [[other.path for other in alike].index(mention.path), len(alike)],
                "grounds": sorted(_grounds(entry, mention)) if entry else [],
                "is_a_confirmation": (mention.path, id) in as_they_stood,
            }
            about = {"row_id": row.id, "path": dump_json(mention.field), "text_hash": row.input.hash}
            line = {"value": dump_json(id), "matched": dump_json(matched), "current": True, "made_at": now()}
            store.add(corrections, [about | line])
        vars(self).pop("_favourites", None)

    def applying(
        self, choices: Sequence[Choice], mentions: Sequence[Mention], old: Sequence[Tie]
    ) -> dict[FieldPath, tuple[How, Entry | None]]:
        """Return what a person has settled on for each of a row's values that has a choice which still holds."""
        found: dict[FieldPath, tuple[How, Entry | None]] = {}
        for choice in choices:
            if (mention := _mention_meant(choice, mentions)) is None:
                continue
            if choice.entry_id is None:
                found[mention.path] = How.PERSON, None
            elif entry := _entry_chosen(choice, self._masters.of(mention.path)):
                if _only_has_its_id(entry, choice, old):
                    continue
                # A new text may have the same name in another city.
                is_the_same_text = choice.text_hash == mention.row.input.hash
                if is_the_same_text or set(choice.grounds) <= set(clues_for(mention).split()):
                    found[mention.path] = How.CONFIRMED if choice.is_a_confirmation else How.PERSON, entry
        return found

    def favoured_for(self, mention: Mention) -> Entry | None:
        """Return the entry that a person has last chosen for a like value, in any row."""
        choice = self._favourites.get((mention.field, key_of(mention.value))) if self._favourites else None
        return _entry_chosen(choice, self._masters.of(mention.path)) if choice else None

    @cached_property
    def _favourites(self) -> dict[tuple[FieldPath, str], Choice]:
        query = corrections.select().where(self._store.ours(corrections), _IS_A_CHOICE).order_by(corrections.c.id)
        choices = (choice for choice in map(_choice, self._store.db.execute(query)) if not choice.is_a_confirmation)
        return {(choice.field, key_of(choice.value)): choice for choice in choices if choice.entry_id}


def _entry_chosen(choice: Choice, master: Master) -> Entry | None:
    """Return a choice's entry as it is today: under a new id if its texts have moved there, and else under its own."""
    entry = master.get(choice.entry_id or "")
    if not choice.texts or (entry and list(entry.texts) == choice.texts):
        return entry
    # If several have those texts by now, its id may be another's and there is no telling which is meant.
    moved = _with_the_texts(choice.texts, master)
    return None if moved[1:] else next(iter(moved), entry)


def _only_has_its_id(entry: Entry, choice: Choice, old: Sequence[Tie]) -> bool:
    """Whether an entry with other texts has taken an id that the choice had lost, and so is no renamed entry."""
    if not choice.texts or list(entry.texts) == choice.texts:
        return False
    before = [tie for tie in old if are_equal(tie.value, choice.value)]
    return bool(before) and not any(
        tie.entry_id == entry.id and tie.how in (How.PERSON, How.CONFIRMED) for tie in before
    )


def _with_the_texts(texts: Sequence[str], master: Master) -> list[Entry]:
    return [entry for entry in master.equal_to(texts[0]) if entry.texts == tuple(texts)]


def _mention_meant(choice: Choice, mentions: Sequence[Mention]) -> Mention | None:
    """Return the value that a choice was made for, unless the row no longer has it or it cannot be told from others."""
    alike, (turn, turns) = _with_the_value(choice.field, choice.value, mentions), choice.turn
    if not (choice.is_alone and len(alike) == 1):
        alike = _with_these_values(set(choice.item), alike)
    return alike[turn] if len(alike) == turns else None


def _with_the_value(field: FieldPath, value: str, mentions: Sequence[Mention]) -> list[Mention]:
    return [mention for mention in mentions if mention.field == field and are_equal(mention.value, value)]


def _with_these_values(item: set[str], mentions: Sequence[Mention]) -> list[Mention]:
    return [mention for mention in mentions if item <= _values_of_its_item(mention)]


def _values_of_its_item(mention: Mention) -> set[str]:
    values = (value for path, value in mention.of_the_item.items() if path != mention.path)
    return {digest(str(value))[:8] for value in values if isinstance(value, str | int)}


def _grounds(entry: Entry, mention: Mention) -> set[str]:
    return set(words_of(entry.shown)).intersection(clues_for(mention).split()).difference(words_of(mention.value))
