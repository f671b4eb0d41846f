"""Guessing the schema behind a fingerprint of release 1.0, which did not store what a fingerprint stands for."""

import json
from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from itertools import combinations, islice

import sqlalchemy as sa

from extract.records import FieldPath, JsonObject
from extract.schema.layout import column_name, type_graph
from extract.schema.versions import UNKNOWN, Definition, Rename, SchemaVersion, definitions_before, paths_in
from extract.store.db import PAGE, Store, ledger, owned, rejects
from extract.text import parse_json

_MOST_GUESSES = 40


def guessed_version(store: Store, fingerprint: str, today: SchemaVersion) -> SchemaVersion:
    """Return a version whose fields are the keys of some stored answers that have a column, or are fields today."""
    names = list(_column_names(store))

    def is_a_field(path: FieldPath) -> bool:
        own = column_name(path)
        return path in today.fields or any(name == own or name.startswith(f"{own}__") for name in names)

    paths = filter(is_a_field, paths_in(_some_answers(store, fingerprint)))
    return SchemaVersion(dict.fromkeys(paths, UNKNOWN), fingerprint, fingerprint)


def are_held_together(store: Store, fingerprint: str, paths: Sequence[FieldPath]) -> bool:
    """Tell whether most answers with the first path have all. A reviewer may have given a few rows a later field."""
    held = [found for answer in _some_answers(store, fingerprint) if paths[0] in (found := {*paths_in([answer])})]
    return 2 * sum(found.issuperset(paths) for found in held) > len(held)


def version_found_by_fingerprint(guessed: SchemaVersion, today: Definition, renames: Sequence[Rename]) -> SchemaVersion:
    """Look for the fingerprint among the schemas that lack some of today's fields. Return `guessed` if none has it."""
    for added in islice(_maybe_added(guessed, today), _MOST_GUESSES):
        before = definitions_before(_without(today, added), renames)
        if any(earlier.fingerprint == guessed.only_fingerprint for earlier, _ in before):
            fields = {path: field for path, field in today.version.fields.items() if path[0] not in added}
            return SchemaVersion(fields, today.version.rest)
    return guessed


def _maybe_added(guessed: SchemaVersion, today: Definition) -> Iterator[Sequence[str]]:
    """Yield the sets of fields that may have been added since, the likeliest first."""
    names = [field.name for field in type_graph(today.document).fields]
    unseen = [name for name in names if (name,) not in guessed.fields]
    yield ()
    # A field that no row holds may also be an optional one that no text had.
    for size in sorted(range(1, len(unseen) + 1), key=lambda size: size != len(unseen)):
        yield from combinations(reversed(unseen), size)
    # A reviewer may have given a new field to a few rows.
    yield from ([*unseen, name] for name in names if name not in unseen)


def _without(today: Definition, names: Collection[str]) -> Definition:
    if not names:
        return today
    document = deepcopy(today.document)
    root = type_graph(document)
    keys = {root.by_key[name].key for name in names}
    root.schema["properties"] = {key: member for key, member in root.schema["properties"].items() if key not in keys}
    examples = [
        (text, gold and {name: value for name, value in gold.items() if name not in names})
        for text, gold in today.examples
    ]
    rules = {path: pieces for path, pieces in today.rules.items() if {*path[:1]}.isdisjoint(names)}
    baseline = {path: rule for path, rule in today.baseline.items() if {*path[:1]}.isdisjoint(names)}
    return Definition(document, today.code.without(names), today.instructions, examples, rules, baseline)


def _some_answers(store: Store, fingerprint: str) -> list[JsonObject]:
    queries = (
        sa.select(table.c.answer).where(store.ours(table), table.c.fingerprint == fingerprint).limit(PAGE)
        for table in (ledger, rejects)
    )
    return [parse_json(answer) for query in queries for answer in store.db.execute(query).scalars() if answer]


def _column_names(store: Store) -> Iterator[str]:
    """Yield the columns of the result tables, with the name of its field before each of a child table."""
    for table in store.db.execute(owned.select().where(store.ours(owned))).all():
        field = table.name.removeprefix(store.table).removeprefix("__")
        yield from (f"{field}__{name}" if field else name for name in json.loads(table.kinds))
