"""Giving what was stored under a field's former name today's name, and recognising the schema from before.

A field belongs to a model, so it is renamed wherever that model is used: in a list, in two fields, or inside itself.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

from extract.records import FieldPath, JsonObject
from extract.schema.layout import TypeNode, models_inside, type_graph
from extract.schema.versions.fingerprint import Definition, SchemaVersion
from extract.usercode import Rules, SchemaCode

Models = Sequence[TypeNode]
_MOST_UNDONE = 8
# Where a field's name can stand in code: in quotes or after a dot, as any word, and inside a validator's name.
_MENTIONS = (r"""(?<=["'.])({})\b""", r"\b({})\b", "({})")


class Rename(NamedTuple):
    # The path of the model that has the field, as it was named then.
    parent: FieldPath
    old: str
    new: str

    @property
    def paths(self) -> tuple[FieldPath, FieldPath]:
        """The field's old path and its new one."""
        return (*self.parent, self.old), (*self.parent, self.new)

    def inside(self, field: str) -> "Rename":
        """Return the same rename for a schema that has this one's model in a field."""
        return self._replace(parent=(field, *self.parent))


class Renamer:
    """Translates paths and answers to the names of today's schema, `root`, and back. `renames` are oldest first.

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
            self.renames.insert(0, (rename, root.models_at(self.path(rename.parent))))

    def path(self, path: FieldPath) -> FieldPath:
        renamed: list[str | int] = []
        models: Models = [self._root]
        for step in path:
            if isinstance(step, str):
                step = self._todays(step, models)
                models = models_inside(models, step)
            renamed.append(step)
        return tuple(renamed)

    def former_path(self, path: FieldPath) -> FieldPath:
        places = (self._root.models_at(path[:depth]) for depth in range(len(path)))
        return tuple(self._former(str(step), models) for step, models in zip(path, places, strict=True))

    def value(self, value: Any, at: FieldPath = ()) -> Any:
        """Return an answer, or what today's path `at` holds, with today's names."""
        return self._renamed(value, self._root.models_at(at)) if self.renames else value

    def former_value(self, value: Any, at: FieldPath = ()) -> Any:
        return self._as_before(value, self._root.models_at(at)) if self.renames else value

    def _as_before(self, value: Any, models: Models) -> Any:
        if isinstance(value, list):
            return [self._as_before(item, models) for item in value]
        if not (isinstance(value, dict) and models):
            return value
        members = {key: self._as_before(member, models_inside(models, key)) for key, member in value.items()}
        return {self._former(key, models): member for key, member in members.items()}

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
                renamed[name] = self._renamed(member, models_inside(models, name))
        return renamed

    def _todays(self, name: str, models: Models) -> str:
        for rename, owners in self.renames:
            if name == rename.old and any(model in owners for model in models):
                name = rename.new
        return name

    def _former(self, name: str, models: Models) -> str:
        for rename, owners in reversed(self.renames):
            if name == rename.new and any(model in owners for model in models):
                name = rename.old
        return name


def recognised(version: SchemaVersion, today: Definition, renames: Sequence[Rename]) -> SchemaVersion:
    """Return `version`, which has today's names, with today's hashes where only these renames made it differ."""
    fields, rest = dict(version.fields), version.rest
    for earlier, renamer in definitions_before(today, renames):
        rest = today.version.rest if rest == earlier.version.rest else rest
        for path in fields.keys() & today.version.fields.keys():
            if fields[path] == earlier.version.fields.get(renamer.former_path(path)):
                fields[path] = today.version.fields[path]
    return SchemaVersion(fields, rest)


def definitions_before(today: Definition, renames: Sequence[Rename]) -> Iterator[tuple[Definition, Renamer]]:
    """Yield a definition as it is, and as it may have been before the last rename, the last two, and so on."""
    for count in range(min(len(renames), _MOST_UNDONE) + 1):
        undone, document = renames[len(renames) - count :], deepcopy(today.document)
        former: dict[str, str] = {}
        for rename, models in reversed(Renamer(type_graph(document), undone).renames):
            former = {new: rename.old if old == rename.new else old for new, old in former.items()}
            former.setdefault(rename.new, rename.old)
            for model in models:
                _undo(rename, model.schema)
        renamer = Renamer(today.shape, undone)
        examples = [(text, renamer.former_value(gold)) for text, gold in today.examples]
        # The baseline can have been taken after the field got its new name.
        baseline = {path: rule for path, rule in today.baseline.items() if path in today.changed_rules}
        changed = {renamer.former_path(path): rule for path, rule in today.rules.items() if path in today.changed_rules}
        for code, rules in _code_before(today.code, changed, former):
            yield Definition(document, code, today.instructions, examples, rules, baseline), renamer


def _undo(rename: Rename, model: JsonObject) -> None:
    properties = model.get("properties", {})
    for key, member in list(properties.items()):
        if isinstance(member, dict) and member.get("x-name") == rename.new:
            member["x-name"] = rename.old
        elif key == rename.new and not (isinstance(member, dict) and "x-name" in member):
            properties[rename.old] = properties.pop(key)
            model["required"] = [rename.old if name == key else name for name in model.get("required", ())]


def _code_before(today: SchemaCode, rules: Rules, former: Mapping[str, str]) -> Iterator[tuple[SchemaCode, Rules]]:
    """Yield the ways that a schema's code and these rules may have read when fields had their former names."""
    yield today, rules
    if not (former and (today.module or rules)):
        return
    names = "|".join(map(re.escape, sorted(former, key=len, reverse=True)))
    for mention in _MENTIONS:
        undone = partial(re.sub, mention.format(names), lambda found: former[found[1]])
        with suppress(SyntaxError):
            code = SchemaCode(today.module and ast.parse(undone(ast.unparse(today.module))), today.root)
            # Some names stand in only one of the two.
            yield code, rules
            if rules:
                earlier = {path: list(map(undone, pieces)) for path, pieces in rules.items()}
                yield from ((either, earlier) for either in (code, today))
