"""A row's matches in a reviewer's hands: those that were shown, and which of them a decision chooses or confirms."""

from collections.abc import Mapping
from typing import Any

from extract.grounding import scalars_of
from extract.records import Accepted, FieldPath, JsonObject, Problem, without_positions
from extract.review.tables import Table
from extract.store.db import How
from extract.store.review import ReviewItem
from extract.text import excerpt

# The id of each value's entry, or None for no match, by the value's path. In a list, that has its item's position.
Matches = Mapping[FieldPath, str | None]

_ITEMS_MOVED = (
    "items were removed or moved, so it is not clear which of them a changed match is for. "
    "Undo the matches, and change them once the list is stored"
)


def matches_shown(table: Table, item: ReviewItem) -> Matches:
    """Return the matches that a reviewer is shown, or once the reject is closed, those that its reviewer left."""
    if item.matches_left and item.closed_at:
        translation = table.versions.translation_since(item.closed_at)
        return {translation.path(path): id for path, id in item.matches_left.items()}
    return {tie.path: tie.entry_id for tie in item.ties}


def faults_in_matches(
    table: Table, item: ReviewItem, changed: Matches, shown: JsonObject, verdict: Accepted
) -> list[Problem]:
    """Return why changed matches cannot be stored with an accepted answer. `shown` is that answer before any edit."""
    values, problems = _values(table, item, verdict) if changed else {}, []
    for path, id in changed.items():
        if not _is_in_place(path, shown, verdict.answer):
            problems.append(Problem(_ITEMS_MOVED, path[:1]))
        elif id is not None and path not in values:
            problems.append(Problem("has no value to match. Fill it in, or leave its match empty", path))
        elif id is not None and not table.masters.of(path).get(id):
            problems.append(Problem(f'the master table has no entry "{excerpt(id, 80)}". Choose another', path))
    return list(dict.fromkeys(problems))


def confirmed(
    table: Table, item: ReviewItem, seen: tuple[FieldPath, ...], shown: JsonObject, verdict: Accepted
) -> Matches:
    """Return the matches in the `seen` fields that are no person's yet, and whose values stay as they were shown."""
    from extract.matching.names import are_equal

    values = _values(table, item, verdict)
    return {
        tie.path: tie.entry_id
        for tie in item.ties
        if tie.entry_id and tie.how not in (How.PERSON, How.CONFIRMED) and without_positions(tie.path) in seen
        if are_equal(values.get(tie.path, ""), tie.value) and _is_in_place(tie.path, shown, verdict.answer)
    }


def _values(table: Table, item: ReviewItem, verdict: Accepted) -> dict[FieldPath, str]:
    from extract.matching import mentions_in, values_by_path

    layout = table.brief.schema.layout
    mentions = mentions_in(layout, item.row, values_by_path(layout, verdict.values), verdict.answer)
    return {mention.path: mention.value for mention in mentions}


def _is_in_place(path: FieldPath, shown: JsonObject, answer: JsonObject) -> bool:
    """Return whether a path still leads to the item that it did. Items may be edited, or added at the end."""
    if path == without_positions(path):
        return True
    before, after = (_items(own.get(str(path[0]))) for own in (shown, answer))
    if len(before) != len(after):
        return after[: len(before)] == before
    known = set(before)
    return all(new == old or new not in known for old, new in zip(before, after, strict=True))


def _items(value: Any) -> list[frozenset[str]]:
    return [frozenset(map(str, scalars_of(item))) for item in value] if isinstance(value, list) else []
