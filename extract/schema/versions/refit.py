"""Fitting a stored answer to a schema whose fields have changed since."""

from collections.abc import Collection
from typing import Any

from extract.records import Corrections, FieldPath
from extract.schema.layout import TypeNode, union_at
from extract.schema.versions.fingerprint import is_closed


def refitted(value: Any, node: TypeNode | None, faulty: Collection[FieldPath] = (), path: FieldPath = ()) -> Any:
    """A field that has since been removed, or added as nullable, is no fault of the answer.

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
    """A person's list is as old as the answer beneath it."""
    return {path: refitted(value, union_at(root, path).only) for path, value in corrections.items()}
