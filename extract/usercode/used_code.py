"""All of the project's own code that a validator uses, across its modules.

What a module defines counts by its source and not by its value, since a cache or `date.today()` would differ each
night. What has no source of its own, such as a variable of the function around a class, counts by its value.
"""

import ast
import inspect
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import cached_property, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from extract.text import digest
from extract.usercode.project_files import Dotted, Function, Module, ProjectFiles, changed_in, local_names, read_by

_MISSING: Any = object()
_OF_PYDANTIC = ("pydantic", "pydantic_core", "annotated_types")


class UsedCode:
    """Collects what is added to it. `models` names the schema's classes, whose fields are described elsewhere."""

    def __init__(self, files: ProjectFiles, models: Collection[str] = ()) -> None:
        self._files, self._models = files, models
        self.nodes: list[ast.AST] = []
        self._values: list[tuple[str, str]] = []
        self._changed: set[str] = set()
        # By id, with the object, so that the id is not used again.
        self._seen: dict[tuple[int, Dotted], object] = {}

    @property
    def values(self) -> list[str]:
        """The hashes of the values that count. One that the code changes, such as a counter, is state and no rule."""
        return [value for name, value in self._values if name not in self._changed]

    def add(self, used: Any, attributes: Dotted = (), name: str = "", owner: Any = None) -> None:
        """Add a function, a class, a module or data. `owner` is what a method's first parameter stands for."""
        if (written := written_value(used)) is not None:
            self._values.append((name, digest(written)))
        elif self._is_new(used, attributes):
            self._add_object(used, attributes, name, owner)

    def add_declaration(self, model: type, name: str, keywords: Collection[str] = ()) -> bool:
        """Add a class's statements for a name, or only these keywords in them. False if their source is unknown."""
        namespace = vars(sys.modules.get(model.__module__, ModuleType("")))
        if not (module := self._files.of_namespace(namespace)):
            return False
        classes: list[ast.AST] = list(module.statements)
        for part in model.__qualname__.replace("<locals>.", "").split("."):
            inner = (node for holder in classes for node in ast.walk(holder))
            classes = [node for node in inner if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == part]
        members = [member for node in classes for member in _members_named(node, name)]
        for member in members:
            if not keywords:
                self._add_source(member, module)
                continue
            self.nodes += [node for node in ast.walk(member) if isinstance(node, ast.keyword) and node.arg in keywords]
            for used in sorted(read_by(member)):
                self._add_global(module, used)
        return bool(members)

    def _is_new(self, thing: object, attributes: Dotted = ()) -> bool:
        is_new = (id(thing), attributes) not in self._seen
        self._seen[id(thing), attributes] = thing
        return is_new

    def _add_object(self, used: Any, attributes: Dotted, name: str, owner: Any) -> None:
        if isinstance(used, FunctionType):
            self._add_function(used, owner)
        elif isinstance(used, MethodType):
            self.add(used.__func__, owner=used.__self__)
        elif (parts := _parts_of(used)) is not None:
            for part in parts:
                self.add(part, name=name, owner=owner)
        elif isinstance(used, ModuleType):
            is_own = self._files.is_own(getattr(used, "__file__", None) or "<frozen>", used.__name__)
            if is_own and (module := self._files.of_namespace(vars(used))):
                self._add_from(module, attributes)
        elif attributes:
            self._add_attribute(used, attributes)
        elif isinstance(used, type) and self._is_own_class(used):
            self._add_class(used)
        elif self._is_own_class(type(used)):
            self._add_attribute(used, ("__call__",))
        elif callable(used):
            self._add_library_name(used)

    def _add_class(self, kind: type) -> None:
        for name, member in () if kind.__name__ in self._models else sorted(vars(kind).items()):
            if isinstance(member, FunctionType | classmethod | staticmethod) or not name.startswith("_"):
                self._add_attribute(kind, (name,))

    def _add_attribute(self, holder: Any, attributes: Dotted) -> None:
        name, kind = attributes[0], holder if isinstance(holder, type) else type(holder)
        private = getattr(kind, "__private_attributes__", {}).get(name)
        member = private.default if private else inspect.getattr_static(holder, name, _MISSING)
        if inspect.ismemberdescriptor(member) and holder is not kind:
            member = getattr(holder, name, _MISSING)
        declaring = [base for base in kind.__mro__ if name in vars(base) or private]
        is_of_the_instance = holder is not kind and (not declaring or member is not vars(declaring[0]).get(name))
        own = [base for base in declaring if self._is_own_class(base)]
        if member is _MISSING or not (is_of_the_instance or own):
            return
        is_data = not (is_of_the_instance or hasattr(member, "__get__"))
        has_source = is_data and any(self.add_declaration(base, name) for base in own)
        if not has_source or "<locals>" in kind.__qualname__:
            self.add(member, attributes[1:], name, owner=holder)

    def _add_function(self, function: FunctionType, owner: Any) -> None:
        code, closure = function.__code__, dict(_closure_of(function))
        if not self._files.is_own(code.co_filename, function.__globals__.get("__name__", "")):
            self._add_library_name(function)
            # A library's wrapper holds the user's function, as those of `Predicate` and `singledispatch` do.
            for held in (*closure.values(), *getattr(function, "registry", {}).values()):
                if callable(inner := getattr(held, "func", held)) and not isinstance(inner, type):
                    self.add(inner, owner=owner)
            return
        node, module = source_of(function, self._files), self._files.of_namespace(function.__globals__)
        if node is None or module is None:
            self._add_compiled(function, closure, owner)
            return
        self._add_source(node, module, besides=closure.keys())
        first = code.co_varnames[0] if code.co_argcount and owner is not None else None
        for name, *attributes in sorted(read_by(node)):
            if name in closure:
                self.add(closure[name], tuple(attributes), name, owner)
                if isinstance(closure[name], date | time):
                    self._add_variable(name, node, code.co_filename, module)
            elif name == first and attributes and name in ("self", "cls"):
                self.add(owner, tuple(attributes))
            elif name == "super" and owner is not None:
                self._add_overridden(function, owner)
        if "<locals>" in code.co_qualname:
            for default in (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()):
                self.add(default)

    def _add_variable(self, name: str, inner: Function, file: str, module: Module) -> None:
        """Add the statements for a name in the functions around another."""
        for outer in self._files.functions_in(file):
            if isinstance(outer, ast.FunctionDef) and outer.lineno < inner.lineno <= (outer.end_lineno or 0):
                for statement in Module("", outer.body).statements_for(name):
                    self._add_source(statement, module, besides=local_names(outer))

    def _add_overridden(self, method: FunctionType, owner: Any) -> None:
        for base in (owner if isinstance(owner, type) else type(owner)).__mro__:
            if self._is_own_class(base) and method.__name__ in vars(base):
                self.add(vars(base)[method.__name__], owner=owner)

    def _add_compiled(self, function: FunctionType, closure: Mapping[str, Any], owner: Any) -> None:
        """Add a function that has no source, as in `python -c`. Another Python compiles it otherwise."""
        codes = [function.__code__]
        for code in codes:
            codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
            constants = [written_value(constant) for constant in code.co_consts if constant != function.__doc__]
            self._values.append(("", digest(repr([code.co_code, constants, code.co_names]))))
            self.nodes += [ast.Name("type")] * ("type" in code.co_names or "__class__" in code.co_names)
            for name in (*code.co_freevars, *code.co_names):
                used = closure.get(name, function.__globals__.get(name, _MISSING))
                # Without the source, a list that is a rule cannot be told from one that the code adds to.
                if used is not _MISSING and not isinstance(used, list | dict | set):
                    self.add(used, owner=owner)

    def _add_library_name(self, function: Any) -> None:
        """Add a library function's name, unless it is pydantic's, whose names differ between its versions."""
        if (getattr(function, "__module__", None) or "").partition(".")[0] not in _OF_PYDANTIC:
            self._values.append(("", getattr(function, "__name__", type(function).__name__)))

    def _is_own_class(self, kind: type) -> bool:
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        is_standard = kind.__module__.partition(".")[0] in sys.stdlib_module_names
        return not is_standard and self._files.is_own(file, kind.__module__)

    def _add_source(self, node: ast.AST, module: Module, besides: Iterable[str] = ()) -> None:
        if not self._is_new(node):
            return
        self.nodes.append(node)
        self._changed |= {name[-1] for name in changed_in(node)}
        not_global = local_names(node).union(besides)
        imports = [inner for inner in ast.walk(node) if isinstance(inner, ast.Import | ast.ImportFrom)]
        for used in sorted(read_by(node)):
            for statement in imports:
                self._add_import(statement, module, used)
            if used[0] not in not_global:
                self._add_global(module, used)

    def _add_global(self, module: Module, used: Dotted) -> None:
        for statement in module.statements_for(used[0]) if self._is_new(module, used) else ():
            if isinstance(statement, ast.ClassDef) and statement.name in self._models:
                for member in _members_named(statement, used[1]) if used[1:] else ():
                    self._add_source(member, module)
                continue
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                self._add_source(statement, module)
            for inner in () if isinstance(statement, Function | ast.ClassDef) else ast.walk(statement):
                if isinstance(inner, ast.Import | ast.ImportFrom):
                    self._add_import(inner, module, used)

    def _add_import(self, statement: ast.Import | ast.ImportFrom, importer: Module, used: Dotted) -> None:
        for alias in statement.names:
            if alias.name != "*" and (alias.asname or alias.name.partition(".")[0]) != used[0]:
                continue
            if isinstance(statement, ast.Import):
                source, attributes = alias.name if alias.asname else used[0], used[1:]
            else:
                source = "." * statement.level + (statement.module or "")
                attributes = used if alias.name == "*" else (alias.name, *used[1:])
            if module := self._files.imported(source, importer):
                self._add_from(module, attributes)
            elif alias.asname and isinstance(statement, ast.ImportFrom):
                self._values.append(("", alias.name))

    def _add_from(self, module: Module, attributes: Dotted) -> None:
        """Add these attributes of a module. One that is used whole, as by `getattr`, counts whole."""
        for used in [attributes] if attributes else [(name,) for name in module.names]:
            self._add_global(module, used)
            inner = self._files.imported(f".{used[0]}", module) if module.package else None
            if inner and self._is_new(inner, ("", *used)):
                self._add_from(inner, used[1:])


def source_of(function: FunctionType, files: ProjectFiles) -> Function | None:
    code = function.__code__
    nodes = [node for node in files.functions_in(code.co_filename) if getattr(node, "name", "<lambda>") == code.co_name]
    # Several lambdas can share a line, so the columns of its instructions tell which it is.
    places = [(line, column) for line, _, column, end in code.co_positions() if line and column is not None and end]

    def distance(node: Function) -> tuple[int, int, int]:
        first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        body = node.body if isinstance(node, ast.Lambda) else node
        start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
        outside = sum(not start <= place < end for place in places)
        return abs(first_line - code.co_firstlineno), outside, -node.col_offset

    return min(nodes, key=distance, default=None)


def written_value(value: Any) -> str | None:
    """Return plain data as text that is the same in every process. Anything else, and a date, gives None."""
    if isinstance(value, Enum):
        return written_value(value.value)
    if isinstance(value, re.Pattern):
        return repr((value.pattern, value.flags))
    if value is None or isinstance(value, str | bytes | int | float | Decimal | range | timedelta):
        return repr(value)
    if not isinstance(value, dict | list | tuple | set | frozenset):
        return None
    try:
        members = [written_value(member) for member in (value.items() if isinstance(value, dict) else value)]
    except RecursionError:
        return None
    if None in members:
        return None
    return repr(members if isinstance(value, list | tuple) else sorted(map(str, members)))


def _parts_of(used: Any) -> Iterable[Any] | None:
    """Return what a container or a wrapper holds, or None for anything else."""
    if isinstance(used, partial):
        return used.func, *used.args, *used.keywords.values()
    if isinstance(used, property | cached_property):
        return [used.fget if isinstance(used, property) else used.func]
    if isinstance(used, classmethod | staticmethod):
        return [used.__func__]
    if isinstance(used, dict | list | tuple):
        return list(used.values() if isinstance(used, dict) else used)
    # A wrapper such as `functools.cache` keeps its function here.
    wrapped = inspect.getattr_static(used, "__wrapped__", None)
    return None if wrapped is None else [wrapped]


def _closure_of(function: FunctionType) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        # A cell is empty until its variable is assigned.
        with suppress(ValueError):
            yield name, cell.cell_contents


def _members_named(holder: ast.AST, name: str) -> list[ast.stmt]:
    return Module("", holder.body).statements_for(name) if isinstance(holder, ast.ClassDef) else []
