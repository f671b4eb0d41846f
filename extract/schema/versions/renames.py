"""Giving what was stored under a field's former name today's name.

A field belongs to a model, so it is renamed wherever that model is used: in a list, in two fields, or inside itself.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from extract.records import FieldPath
from extract.schema.layout import TypeNode, TypeUnion

Models = Sequence[TypeNode]


class Rename(NamedTuple):
    # The path of the model that has the field, as it was named then.
    parent: FieldPath
    old: str
    new: str

    @property
    def paths(self) -> tuple[FieldPath, FieldPath]:
        """The old one and the new one."""
        return (*self.parent, self.old), (*self.parent, self.new)


class Renamer:
    """`root` is today's schema, and `renames` are oldest first.

    An answer can have both names. The new one is then a stray key, unless the answer `was_asked_for_new` names.
    With `drops_strays`, the new name is a stray key even where the old one is absent.
    """

    def __init__(
        self, root: TypeNode, renames: Sequence[Rename], *, was_asked_for_new: bool = False, drops_strays: bool = False
    ) -> None:
        self._drops_strays = drops_strays
        self._root = root
        self._was_asked_for_new = was_asked_for_new
        self.renames: list[tuple[Rename, Models]] = []
        # Newest first, since a later rename can change the path of an earlier one.
        for rename in reversed(renames):
            self.renames.insert(0, (rename, models_at(root, self.path(rename.parent))))

    def path(self, path: FieldPath) -> FieldPath:
        renamed: list[str | int] = []
        models: Models = [self._root]
        for step in path:
            if isinstance(step, str):
                step = self._todays(step, models)
                models = _inside(models, step)
            renamed.append(step)
        return tuple(renamed)

    def former_path(self, path: FieldPath) -> FieldPath:
        places = (models_at(self._root, path[:depth]) for depth in range(len(path)))
        return tuple(self._former(str(step), models) for step, models in zip(path, places, strict=True))

    def value(self, value: Any, at: FieldPath = ()) -> Any:
        """An answer, or what today's path `at` holds."""
        return self._renamed(value, models_at(self._root, at)) if self.renames else value

    def former_value(self, value: Any, at: FieldPath = ()) -> Any:
        return self._as_before(value, models_at(self._root, at)) if self.renames else value

    def _as_before(self, value: Any, models: Models) -> Any:
        if isinstance(value, list):
            return [self._as_before(item, models) for item in value]
        if not (isinstance(value, dict) and models):
            return value
        return {self._former(key, models): self._as_before(each, _inside(models, key)) for key, each in value.items()}

    def _renamed(self, value: Any, models: Models) -> Any:
        if isinstance(value, list):
            return [self._renamed(item, models) for item in value]
        if not (isinstance(value, dict) and models):
            return value
        renamed: dict[str, Any] = {}
        for key, member in value.items():
            name = self._todays(key, models)
            if self._drops_strays and self._former(key, models) != key:
                continue
            new_wins = self._was_asked_for_new and value.get(name) not in (None, [])
            if name not in renamed or (name == key) == new_wins:
                renamed[name] = self._renamed(member, _inside(models, name))
        return renamed

    def _todays(self, name: str, models: Models) -> str:
        for rename, owners in self.renames:
            if name == rename.old and any(each in owners for each in models):
                name = rename.new
        return name

    def _former(self, name: str, models: Models) -> str:
        for rename, owners in reversed(self.renames):
            if name == rename.new and any(each in owners for each in models):
                name = rename.old
        return name


def models_at(root: TypeNode, path: FieldPath) -> Models:
    """The objects that a path may hold, directly or in a list."""
    models: Models = [root]
    for step in path:
        models = _inside(models, step) if isinstance(step, str) else models
    return models


def names_at(root: TypeNode, path: FieldPath) -> list[str]:
    return [field.name for model in models_at(root, path) for field in model.fields]


def is_declared(root: TypeNode, path: FieldPath) -> bool:
    """False where a path leads through a key that its model does not have."""
    known = ((step, names_at(root, path[:depth])) for depth, step in enumerate(path) if isinstance(step, str))
    return all(step in names for step, names in known if names)


def _inside(models: Models, key: str) -> Models:
    return _objects_of(each.by_key[key].union if key in each.by_key else each.members for each in models)


def _objects_of(unions: Iterable[TypeUnion | None]) -> Models:
    nodes = [node for union in unions if union for node in union.nodes]
    for node in nodes:
        if node.type == "array":
            items = (each for union in (*node.positions, node.members) if union for each in union.nodes)
            nodes += [each for each in items if each not in nodes]
    return [node for node in nodes if node.type == "object"]
