"""The validators in a schema file, as data that no comment, layout or version of Python changes."""

import ast
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy, deepcopy
from functools import cached_property
from typing import Any

from extract.records import FieldPath

# Pieces of Python that stand for a field's rules, by its path. The root model's path is empty.
Rules = Mapping[FieldPath, Sequence[str]]

_OF_A_FIELD = ("field_validator", "field_serializer")


class SchemaCode:
    """The code of a schema file, whose root model is called `root`. A JSON Schema has no `module`."""

    def __init__(self, module: ast.Module | None, root: str) -> None:
        self.module = module
        self.root = root

    @cached_property
    def whole(self) -> str:
        """The validators that the root model reaches in its file, without look-ups."""
        return json.dumps(self._reached([self.root], ())) if self.module else ""

    def of_field(self, model: str, field: str, besides: Collection[str]) -> list[str]:
        """Return the code that validates one field, apart from that of the models that `besides` names."""
        return self._of([member for member in self._members(model) if field in _fields_of(member)], besides)

    def of_model(self, model: str, besides: Collection[str]) -> list[str]:
        """Return the code of a model that belongs to no single field."""
        keywords = [keyword for class_def in self._classes(model) for keyword in class_def.keywords]
        return self._of([*keywords, *(member for member in self._members(model) if not _fields_of(member))], besides)

    def without(self, fields: Collection[str]) -> "SchemaCode":
        """Return the code as it may have been before these fields of the root model were added."""
        earlier = SchemaCode(deepcopy(self.module), self.root)
        for model in earlier._classes(self.root):
            left = [member for member in model.body if not (own := _fields_of(member)) or own - {*fields}]
            model.body = left or [ast.Pass()]
        return earlier

    def covers(self, node: ast.AST) -> bool:
        """Whether `whole` has this code."""
        return json.dumps(json.dumps(_tree(node)))[1:-1] in self.whole

    @cached_property
    def _definitions(self) -> dict[str, ast.stmt]:
        return definitions_in(self.module.body if self.module else ())

    def _classes(self, model: str) -> list[ast.ClassDef]:
        """Return a model and those of its bases that are in the file."""
        names, classes = [model], []
        for name in names:
            if isinstance(found := self._definitions.get(name), ast.ClassDef):
                classes.append(found)
                names += [base for base in _names_in(found.bases) if base not in names]
        return classes

    def _members(self, model: str) -> list[ast.stmt]:
        return [member for class_def in self._classes(model) for member in class_def.body]

    def _of(self, members: list[Any], besides: Collection[str]) -> list[str]:
        own = [json.dumps(_tree(_nameless(logic))) for member in members for logic in _logic_in(member)]
        models = {class_def.name for name in besides for class_def in self._classes(name)}
        return sorted(own) + self._reached(_names_in(members), models)

    def _reached(self, names: Iterable[str], besides: Collection[str]) -> list[str]:
        left = {name: node for name, node in self._definitions.items() if name not in besides}
        waiting, code = list(names), list[ast.AST]()
        while waiting:
            if (definition := left.pop(waiting.pop(), None)) is None:
                continue
            waiting += _names_in([definition])
            if isinstance(definition, ast.ClassDef):
                code += [*definition.keywords, *(logic for member in definition.body for logic in _logic_in(member))]
            else:
                code.append(definition)
        return sorted(json.dumps(_tree(piece)) for piece in code)


NO_CODE = SchemaCode(None, "")


def as_a_rule(node: ast.AST) -> str:
    """Return code without what changes no result: its parameters' types, and the name of a field's validator."""
    node = deepcopy(_nameless(node))
    for inner in ast.walk(node):
        if isinstance(inner, ast.arg):
            inner.annotation = None
        elif isinstance(inner, ast.FunctionDef):
            inner.name, inner.returns = inner.name or "_", None
    return ast.unparse(node)


def meaning_of(pieces: Iterable[str]) -> list[Any]:
    """Return pieces of code as data that no comment, layout or version of Python changes."""

    def meaning(piece: str) -> Any:
        try:
            # A piece that is only a string is a note, and no docstring.
            return _tree(ast.parse(piece).body) or piece
        except SyntaxError:
            # A field's former name can be a keyword.
            return piece

    return list(map(meaning, pieces))


def definitions_in(statements: Iterable[ast.stmt]) -> dict[str, ast.stmt]:
    """Return the last statement that defines each name."""
    definitions: dict[str, ast.stmt] = {}
    for statement in statements:
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            definitions[statement.name] = statement
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            definitions |= {target.id: statement for target in targets if isinstance(target, ast.Name)}
    return definitions


def _names_in(trees: Iterable[ast.AST]) -> Iterator[str]:
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value[:1].isupper():
            yield node.value


def _logic_in(member: ast.AST) -> list[ast.AST]:
    """Return the code in a member of a class. The JSON Schema has a field, apart from its annotation's validators."""
    if isinstance(member, ast.FunctionDef | ast.Assign | ast.keyword):
        return [member]
    calls = (node for node in ast.walk(member) if isinstance(node, ast.Call))
    return [call for call in calls if ast.unparse(call.func).endswith("Validator")]


def _field_decorators(member: ast.AST) -> list[ast.Call]:
    decorators = member.decorator_list if isinstance(member, ast.FunctionDef) else []
    return [node for node in decorators if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(_OF_A_FIELD)]


def _fields_of(member: ast.AST) -> set[str]:
    """Return the fields that a member of a class declares or validates: none if it concerns the whole class."""
    if isinstance(member, ast.AnnAssign) and isinstance(member.target, ast.Name):
        return {member.target.id}
    named = [argument for decorator in _field_decorators(member) for argument in decorator.args]
    fields = {str(name.value) if isinstance(name, ast.Constant) else "*" for name in named}
    return set() if "*" in fields else fields


def _nameless(member: ast.AST) -> ast.AST:
    """Return a field's validator without its name and its fields, since neither changes what it does."""
    if not (isinstance(member, ast.FunctionDef) and _fields_of(member)):
        return member
    nameless, naming = copy(member), _field_decorators(member)
    nameless.name = ""
    nameless.decorator_list = [
        ast.Call(node.func, [], node.keywords) if isinstance(node, ast.Call) and node in naming else node
        for node in member.decorator_list
    ]
    return nameless


def _tree(node: Any) -> Any:
    # `ast.dump` differs between Python versions, in fields that are empty.
    if isinstance(node, list):
        is_docstring = [isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant) for child in node]
        return [_tree(child) for child, skip in zip(node, is_docstring, strict=True) if not skip]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = {name: _tree(value) for name, value in ast.iter_fields(node) if value not in (None, [])}
    return [type(node).__name__, fields]
