"""The columns of a rejects file."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from extract.records import FieldPath, JsonObject, overlap
from extract.schema.layout import Column, Field, Kind, TypeNode, layout_of
from extract.schema.versions import Rename, Renamer
from extract.sources.reading import folded

KEY, ACTION, ID, TEXT = "_review", "_action", "_id", "_text"
FIXED = (KEY, ACTION, ID, "_reason", "_problem", TEXT)


class Action(StrEnum):
    ACCEPT = "accept"
    RETRY = "retry"
    DISMISS = "dismiss"


@dataclass(frozen=True, kw_only=True)
class FieldColumn(Column):
    # The nested models that lead to the field, and then the field.
    trail: tuple[Field, ...]
    # What it was called before each rename, oldest first. None where its name was then another field's.
    earlier_names: tuple[str | None, ...] = ()

    @property
    def former_names(self) -> list[str]:
        """The other names that it has had, the latest first."""
        return [name for name in dict.fromkeys(reversed(self.earlier_names)) if name and name != self.name]

    @property
    def field(self) -> Field:
        return self.trail[-1]

    def is_touched_by(self, path: FieldPath) -> bool:
        """Whether `path` is this field, a part of it, or a model around it."""
        return bool(path) and overlap(path, self.path)


def field_columns(root: TypeNode, renames: Sequence[Rename] = ()) -> list[FieldColumn]:
    """One for each field that a model answers, in the schema's order. A child table is one cell of JSON."""
    layout = layout_of(root)
    kinds = {column.path: column.kind for column in layout.columns}
    kinds |= {(child.field,): Kind.JSON for child in layout.children}
    order = {field.name: index for index, field in enumerate(root.fields)}
    renamers = [Renamer(root, renames[first:]) for first in range(len(renames))]
    columns = []
    for path in sorted(kinds, key=lambda path: order[path[0]]):
        earlier = ((renamer, renamer.former_path(path)) for renamer in renamers)
        names = tuple(_name_of(former) if renamer.path(former) == path else None for renamer, former in earlier)
        columns.append(FieldColumn(_name_of(path), path, kinds[path], trail=_trail(root, path), earlier_names=names))
    return columns


def heading_of(path: FieldPath) -> str:
    return "__".join(map(str, path))


def under_heading(answer: JsonObject, heading: str) -> object:
    """The value that a column had, whose field may have left the schema."""
    value: object = answer
    for step in [heading] if heading in answer else heading.split("__"):
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _name_of(path: FieldPath) -> str:
    name = heading_of(path)
    return f"{name} (field)" if folded(name) in map(folded, FIXED) else name


def _trail(node: TypeNode, path: tuple[str, ...]) -> tuple[Field, ...]:
    field = next(each for each in node.fields if each.name == path[0])
    return (field, *_trail(field.union.nodes[0], path[1:])) if path[1:] else (field,)
