"""Fitting a stored answer to a schema whose fields have changed since, and finding the fields that it lacks."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from extract.records import Corrections, FieldPath, JsonObject
from extract.schema.layout import TypeNode
from extract.schema.versions.fingerprint import UNKNOWN, SchemaVersion, is_closed, objects_in


def refitted(value: Any, node: TypeNode | None, faulty: Collection[FieldPath] = (), path: FieldPath = ()) -> Any:
    """Return an answer without the fields that were removed since, and with null for the nullable ones that were added.

    `faulty` is where the answer was wrong under the schema that it was made for.
    """
    if node and node.members and isinstance(value, list):
        return [refitted(item, node.members.only, faulty, (*path, index)) for index, item in enumerate(value)]
    if not (node and isinstance(value, dict)) or node.by_key.keys().isdisjoint(value):
        return value
    fitted = {key: member for key, member in value.items() if key in node.by_key or not is_closed(node)}
    for field in node.fields:
        if field.name in fitted:
            fitted[field.name] = refitted(fitted[field.name], field.union.only, faulty, (*path, field.name))
        elif field.required and field.union.nullable and field.key not in fitted and (*path, field.name) not in faulty:
            fitted[field.name] = None
    return fitted


def with_removed_fields(
    fitted: Any, value: Any, node: TypeNode | None, faulty: Collection[FieldPath], path: FieldPath = ()
) -> Any:
    """Put back what `refitted` took out of `value`, unless the answer was wrong to have it."""
    if node and node.members and isinstance(fitted, list) and isinstance(value, list) and len(fitted) == len(value):
        return [
            with_removed_fields(item, value[index], node.members.only, faulty, (*path, index))
            for index, item in enumerate(fitted)
        ]
    if not (node and isinstance(fitted, dict) and isinstance(value, dict)):
        return fitted
    removed = {key: member for key, member in value.items() if key not in node.by_key and (*path, key) not in faulty}
    inner = {
        field.name: with_removed_fields(
            fitted[field.name], value.get(field.name), field.union.only, faulty, (*path, field.name)
        )
        for field in node.fields
        if field.name in fitted
    }
    return fitted | inner | (removed if is_closed(node) else {})


def refitted_corrections(corrections: Corrections, root: TypeNode) -> Corrections:
    """Refit each corrected value, since a person's list is as old as the answer beneath it."""
    return {path: refitted(value, root.union_at(path).only) for path, value in corrections.items()}


def outdated_fields(
    was: SchemaVersion, today: SchemaVersion, root: TypeNode, answer: JsonObject, corrections: Corrections
) -> tuple[FieldPath, ...]:
    """Return the new and changed fields, unless a person has set them or the row lacks the model around them."""

    def among(node: TypeNode, parent: FieldPath, objects: Sequence[JsonObject], all_due: bool) -> Iterator[FieldPath]:
        for field in node.fields:
            if (path := (*parent, field.name)) in corrections or path not in today.fields:
                continue
            if was.only_fingerprint:
                is_due = all_due or not any(field.name in holder for holder in objects)
            else:
                is_due = all_due or was.fields.get(path, UNKNOWN).definition != today.fields[path].definition
            if is_due and not any(corrected[: len(path)] == path for corrected in corrections):
                yield path
            elif field.model and (inner := objects_in(holder.get(field.name) for holder in objects)):
                yield from among(field.model, path, inner, is_due)

    return tuple(among(root, (), [answer], False))


def paths_in(objects: Sequence[JsonObject], parent: FieldPath = ()) -> Iterator[FieldPath]:
    """Yield the path of every key in these answers, at any depth."""
    for key in dict.fromkeys(key for holder in objects for key in holder):
        yield (*parent, key)
        yield from paths_in(objects_in(holder.get(key) for holder in objects), (*parent, key))
