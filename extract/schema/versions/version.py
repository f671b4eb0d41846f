"""What a fingerprint stands for, field by field. Two of these tell which fields a stored row has to be filled with."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from extract.records import Corrections, FieldPath, JsonObject
from extract.schema.layout import TypeNode


class FieldVersion(NamedTuple):
    # Hashes of its own definition, and of its values in the worked examples.
    definition: str
    examples: str


UNKNOWN = FieldVersion("", "")


@dataclass(frozen=True)
class SchemaVersion:
    """A nested model's fields have entries of their own. Their paths have no list positions."""

    fields: dict[FieldPath, FieldVersion]
    # A hash of all that belongs to no field, such as the instructions.
    rest: str
    # Set if the version is a guess at what this fingerprint stands for. Then `fields` has those that some rows hold.
    only_fingerprint: str | None = None

    def dump(self) -> str:
        fields = [[path, *each] for path, each in sorted(self.fields.items())]
        return json.dumps({"fields": fields, "rest": self.rest, "only_fingerprint": self.only_fingerprint})

    @classmethod
    def load(cls, stored: str) -> Self:
        found = json.loads(stored)
        fields = {tuple(path): FieldVersion(*hashes) for path, *hashes in found["fields"]}
        return cls(fields, found["rest"], found["only_fingerprint"])

    def filled(self, today: "SchemaVersion") -> "SchemaVersion":
        """That of a row once it has today's fields."""
        fields = {}
        for path, now in today.fields.items():
            was = self.fields.get(path, UNKNOWN)
            fields[path] = was if was.definition == now.definition else now
        return SchemaVersion(fields, self.rest)

    def lacking_in(self, other: "SchemaVersion") -> list[FieldPath]:
        """Its outermost fields that the other does not have."""
        lacking = {path for path in self.fields if path not in other.fields}
        return [path for path in self.fields if path in lacking and path[:-1] not in lacking]


def fields_to_fill(
    was: SchemaVersion, today: SchemaVersion, root: TypeNode, answer: JsonObject, corrections: Corrections
) -> tuple[FieldPath, ...]:
    """Those that are new or have changed, unless a person has set them or the row lacks the model around them."""

    def among(node: TypeNode, parent: FieldPath, objects: Sequence[JsonObject], all_due: bool) -> Iterator[FieldPath]:
        for field in node.fields:
            if (path := (*parent, field.name)) in corrections or path not in today.fields:
                continue
            if was.only_fingerprint:
                is_due = all_due or not any(field.name in each for each in objects)
            else:
                is_due = all_due or was.fields.get(path, UNKNOWN).definition != today.fields[path].definition
            if is_due and not any(each[: len(path)] == path for each in corrections):
                yield path
            elif field.model and (inner := objects_in(each.get(field.name) for each in objects)):
                yield from among(field.model, path, inner, is_due)

    return tuple(among(root, (), [answer], False))


def objects_in(values: Iterable[Any]) -> list[JsonObject]:
    """Those values, and items of those values, that are objects."""
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, dict)]


def paths_in(objects: Sequence[JsonObject], parent: FieldPath = ()) -> Iterator[FieldPath]:
    """Of every key in these answers, at any depth."""
    for key in dict.fromkeys(key for each in objects for key in each):
        yield (*parent, key)
        yield from paths_in(objects_in(each.get(key) for each in objects), (*parent, key))
