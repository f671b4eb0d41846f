"""All that a fingerprint is made from, and what it was before fields were renamed or added."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from extract.records import FieldPath, JsonObject
from extract.schema.layout import MAX_COLUMNS, Field, TypeNode, type_graph
from extract.schema.versions.fingerprint import declaration_of, described, fingerprint, hash_of, is_closed, rules_of
from extract.schema.versions.renames import Rename, Renamer
from extract.schema.versions.version import FieldVersion, SchemaVersion, objects_in
from extract.usercode import Rules, SchemaCode, meaning_of

_MOST_RENAMES_UNDONE = 8
# A hash of each field's rules, as they were when a database from before rules counted was upgraded.
Baseline = Mapping[FieldPath, str]
# The models around a field, each with its class's name.
_Trail = tuple[tuple[TypeNode, str], ...]


@dataclass(frozen=True, eq=False)
class Definition:
    document: JsonObject
    code: SchemaCode
    instructions: str
    # Each text with its answer, by field name.
    examples: Sequence[tuple[str, JsonObject | None]]
    rules: Rules
    baseline: Baseline

    @cached_property
    def rule_hashes(self) -> dict[FieldPath, str]:
        return {path: hash_of(meaning_of(pieces)) for path, pieces in self.rules.items()}

    @cached_property
    def _changed_rules(self) -> dict[FieldPath, str | None]:
        """Only rules that differ from the baseline count, so an upgrade changes no fingerprint and no version."""
        today, paths = self.rule_hashes, sorted({*self.rules, *self.baseline})
        return {path: today.get(path) for path in paths if today.get(path) != self.baseline.get(path)}

    @cached_property
    def _shape(self) -> TypeNode:
        return type_graph(self.document)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(
            self._shape, self.code.whole, self.instructions, self.examples, [*self._changed_rules.items()]
        )

    @cached_property
    def version(self) -> SchemaVersion:
        root, fields = self._shape, dict[FieldPath, FieldVersion]()
        self._add_fields(fields, (), ((root, self.code.root),), [gold for _, gold in self.examples if gold is not None])
        texts = [(text, gold is None) for text, gold in self.examples]
        own = [rules_of(root), is_closed(root), self.code.of_model(self.code.root, [self.code.root])]
        rest = hash_of([own, self.instructions.split(), texts])
        for path, rule in self._changed_rules.items():
            holder = next((path[:size] for size in range(len(path), 0, -1) if path[:size] in fields), ())
            if rule is None and holder != path:
                continue
            if holder:
                definition = hash_of([fields[holder].definition, path[len(holder) :], rule])
                fields[holder] = fields[holder]._replace(definition=definition)
            else:
                rest = hash_of([rest, path, rule])
        return SchemaVersion(fields, rest)

    def _add_fields(
        self, fields: dict[FieldPath, FieldVersion], parent: FieldPath, trail: _Trail, golds: list[JsonObject]
    ) -> None:
        node, class_name = trail[-1]
        for field in sorted(node.fields, key=lambda each: each.name):
            path, values, model = (*parent, field.name), [gold.get(field.name) for gold in golds], field.model
            if model is None or model in dict(trail) or len(fields) > MAX_COLUMNS:
                code = self.code.of_field(class_name, field.name, dict(trail).values())
                own = [declaration_of(field, node), described(field.union, {}), code]
                fields[path] = FieldVersion(hash_of(own), hash_of(values))
                continue
            inner = (*trail, (model, str(model.schema.get("title"))))
            sizes = [len(objects_in([each])) for each in values]
            fields[path] = FieldVersion(hash_of(self._around_its_fields(field, inner)), hash_of(sizes))
            self._add_fields(fields, path, inner, objects_in(values))

    def _around_its_fields(self, field: Field, trail: _Trail) -> list[Any]:
        """The definition of a field that holds the last model of the trail, without that model's fields."""
        (node, class_name), (model, model_name), classes = *trail[-2:], dict(trail).values()
        required, description, default = declaration_of(field, node)
        holder = field.union.nodes[0]
        types = [field.union.nullable, field.union.verbatim, holder.type, rules_of(holder), rules_of(model)]
        code = [self.code.of_field(class_name, field.name, classes), self.code.of_model(model_name, classes)]
        return [required, description, bool(default), types, is_closed(model), code]

    def recognised(self, version: SchemaVersion, renames: Sequence[Rename]) -> SchemaVersion:
        """Return `version`, which has today's names, with today's hashes where only these renames made it differ."""
        today = self.version
        fields, rest = dict(version.fields), version.rest
        for each, renamer in self.before(renames):
            rest = today.rest if rest == each.version.rest else rest
            for path in fields.keys() & today.fields.keys():
                if fields[path] == each.version.fields.get(renamer.former_path(path)):
                    fields[path] = today.fields[path]
        return SchemaVersion(fields, rest)

    def before(self, renames: Sequence[Rename]) -> Iterator[tuple["Definition", Renamer]]:
        """As it is, and as it may have been before the last of these renames, the last two, and so on."""
        for count in range(min(len(renames), _MOST_RENAMES_UNDONE) + 1):
            undone, document = renames[len(renames) - count :], deepcopy(self.document)
            former: dict[str, str] = {}
            for rename, models in reversed(Renamer(type_graph(document), undone).renames):
                former = {new: rename.old if old == rename.new else old for new, old in former.items()}
                former.setdefault(rename.new, rename.old)
                for model in models:
                    _undo(rename, model.schema)
            renamer = Renamer(self._shape, undone)
            examples = [(text, renamer.former_value(gold)) for text, gold in self.examples]
            # The baseline can have been taken after the field got its new name.
            baseline = {path: rule for path, rule in self.baseline.items() if path in self._changed_rules}
            changed = {
                renamer.former_path(path): self.rules[path] for path in self.rules if path in self._changed_rules
            }
            for code, rules in self.code.before_renaming(former, changed):
                yield Definition(document, code, self.instructions, examples, rules, baseline), renamer


def _undo(rename: Rename, model: JsonObject) -> None:
    properties = model.get("properties", {})
    for key, member in list(properties.items()):
        if isinstance(member, dict) and member.get("x-name") == rename.new:
            member["x-name"] = rename.old
        elif key == rename.new and not (isinstance(member, dict) and "x-name" in member):
            properties[rename.old] = properties.pop(key)
            model["required"] = [rename.old if each == key else each for each in model.get("required", ())]
