"""The Python files of the user's own project, read without running them: which statements give a name its value."""

import ast
import linecache
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, Self, TypeGuard

from extract.usercode.code import definitions_in
from extract.usercode.neighbours import found_as_usual, with_plain_names

# A name with the attributes that are read from it, such as ("helpers", "clean").
Dotted = tuple[str, ...]
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_CHANGING_METHODS = frozenset(
    {"add", "append", "discard", "extend", "insert", "pop", "register", "remove", "setdefault", "update"}
)
_LIBRARY_FOLDERS = frozenset({"site-packages", "dist-packages"})
_NEVER_THE_USERS = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])


@dataclass(eq=False)
class Module:
    # The package that its relative imports start from.
    package: str
    statements: list[ast.stmt]

    def statements_for(self, name: str) -> list[ast.stmt]:
        """Return the statements that bind a name or change its value, in order. A `from ... import *` may bind any."""
        in_main = (statement for block in self._main_blocks for statement in block.statements_for(name))
        found = self._by_name.get(name) or in_main
        return [*self._by_name.get("*", ()), *found]

    @cached_property
    def _main_blocks(self) -> list["Module"]:
        """The blocks that run only in a script. They count only for a name that nothing else defines."""
        return [Module(self.package, node.body) for node in self.statements if _is_main_block(node)]

    @property
    def names(self) -> list[str]:
        return sorted(self._by_name)

    @cached_property
    def _by_name(self) -> dict[str, list[ast.stmt]]:
        functions = {node.name: node for node in self.statements if isinstance(node, ast.FunctionDef)}
        by_name: dict[str, list[ast.stmt]] = {}
        for statement in self.statements:
            if _is_main_block(statement):
                continue
            names = set(_names_set_by(statement))
            # A function that adds to a registry does so where it is called, or used as a decorator.
            for called in _called_by(statement) & functions.keys():
                names |= {changed[0] for changed in changed_in(functions[called])} - local_names(functions[called])
            for name in names:
                by_name.setdefault(name, []).append(statement)
        return by_name


class ProjectFiles:
    """The user's own files. `home` is the schema's folder, and its `package` is theirs even where installed."""

    def __init__(self, home: Path, package: str) -> None:
        self._home, self._package = home, package
        self._trees: dict[str, ast.Module | None] = {}
        self._modules: dict[str, Module | None] = {}
        self._functions: dict[str, list[Function]] = {}

    @classmethod
    def around(cls, model: type) -> Self:
        file = getattr(sys.modules.get(model.__module__), "__file__", None)
        return cls(Path(file or "").parent, model.__module__.partition(".")[0])

    def is_own(self, file: str, module: str) -> bool:
        top = module.partition(".")[0]
        if file.startswith("<frozen") or top in ("pydantic", "pydantic_core"):
            return False
        if top == self._package:
            return True
        path = Path(file)
        return _LIBRARY_FOLDERS.isdisjoint(path.parts) and not any(map(path.is_relative_to, _NEVER_THE_USERS))

    def functions_in(self, file: str) -> list[Function]:
        if file not in self._functions:
            nodes = ast.walk(tree) if (tree := self._tree(file)) else ()
            self._functions[file] = [node for node in nodes if isinstance(node, Function)]
        return self._functions[file]

    def _tree(self, file: str) -> ast.Module | None:
        if file not in self._trees:
            self._trees[file] = None
            with suppress(OSError, SyntaxError, ValueError):
                # A notebook's cell is only in the cache of lines.
                source = Path(file).read_bytes() if Path(file).is_file() else "".join(linecache.getlines(file))
                self._trees[file] = ast.parse(source) if source else None
        return self._trees[file]

    def of_namespace(self, namespace: Mapping[str, Any]) -> Module | None:
        """Return the module that these are the globals of, if its source is known."""
        if "_ih" not in namespace:
            package = with_plain_names(f"{namespace.get('__package__') or ''}.")
            return self._in_file(namespace.get("__file__") or "", package)
        if "_ih" not in self._modules:
            # A notebook's cell can run many times, and only the last run counts.
            statements = list(statements_in_cells(namespace["_ih"]))
            imports = {ast.unparse(node): node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)}
            self._modules["_ih"] = Module("", [*imports.values(), *definitions_in(statements).values()])
        return self._modules["_ih"]

    def imported(self, name: str, importer: Module) -> Module | None:
        """Return the project's module of this name, which may be relative, or None for a library."""
        try:
            top, *below = (name := resolve_name(name, importer.package)).split(".")
        except (ImportError, ValueError):
            return None
        spec = self._top_level(top)
        for part in below:
            places = spec and spec.submodule_search_locations
            spec = PathFinder.find_spec(part, list(places)) if places else None
        if spec is None or not self.is_own(_place_of(spec), name):
            return None
        is_package = spec.submodule_search_locations is not None
        package = name if is_package else name.rpartition(".")[0]
        return self._in_file(spec.origin or "", package) or (Module(package, []) if is_package else None)

    def _top_level(self, name: str) -> ModuleSpec | None:
        """Find a module as a schema file's import does: a library comes before a file beside the schema."""
        usual = found_as_usual(name)
        if usual and not self.is_own(_place_of(usual), name):
            return None
        beside = None if name == self._package else PathFinder.find_spec(name, [str(self._home)])
        return beside or usual or getattr(sys.modules.get(name), "__spec__", None)

    def _in_file(self, file: str, package: str) -> Module | None:
        if file not in self._modules:
            tree = self._tree(file) if file.endswith(".py") else None
            self._modules[file] = Module(package.rstrip("."), tree.body) if tree else None
        return self._modules[file]


def statements_in_cells(cells: Iterable[str]) -> Iterator[ast.stmt]:
    """Yield the statements of the cells that IPython has run, which it keeps with their magics made Python."""
    for cell in list(cells):
        with suppress(SyntaxError, ValueError):
            yield from ast.parse(cell).body


def read_by(node: ast.AST) -> set[Dotted]:
    """Return the names that a piece of code reads, each with its longest run of attributes."""
    if (name := _dotted(node)) is not None:
        return {name} if isinstance(getattr(node, "ctx", None), ast.Load) else {name[:-1]} - {()}
    return {name for inner in ast.iter_child_nodes(node) for name in read_by(inner)}


def local_names(node: ast.AST) -> set[str]:
    """Return the parameters and variables of the functions and comprehensions in a piece of code."""
    scopes = [inner for inner in ast.walk(node) if isinstance(inner, Function | ast.comprehension)]
    inside = [inner for scope in scopes for inner in ast.walk(scope)]
    names = {inner.arg for inner in inside if isinstance(inner, ast.arg)}
    names |= {inner.id for inner in inside if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store)}
    return names - {name for inner in inside if isinstance(inner, ast.Global) for name in inner.names}


def changed_in(node: ast.AST) -> set[Dotted]:
    """Return what a piece of code changes in place or binds anew, apart from plain variables."""
    return {name for inner in ast.walk(node) if (name := _changed_by(inner))}


def _changed_by(node: ast.AST) -> Dotted | None:
    if isinstance(node, ast.Global | ast.Nonlocal):
        return (node.names[0],)
    if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
        while isinstance(node, ast.Subscript):
            node = node.value
        return _dotted(node)
    return _dotted(node.value) if isinstance(node, ast.Attribute) and node.attr in _CHANGING_METHODS else None


def _dotted(node: ast.AST) -> Dotted | None:
    if isinstance(node, ast.Attribute):
        return (*holder, node.attr) if (holder := _dotted(node.value)) else None
    return (node.id,) if isinstance(node, ast.Name) else None


def _is_main_block(node: ast.AST) -> TypeGuard[ast.If]:
    return isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)


def _at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a statement and all in it that runs in the module's own scope."""
    yield node
    if isinstance(node, Function | ast.ClassDef):
        inner: Iterable[ast.AST] = getattr(node, "decorator_list", ())
    else:
        inner = () if isinstance(node, ast.comprehension) else ast.iter_child_nodes(node)
    for member in inner:
        yield from _at_top_level(member)


def _names_set_by(statement: ast.stmt) -> Iterator[str]:
    for node in _at_top_level(statement):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif changed := _changed_by(node):
            yield changed[0]


def _called_by(statement: ast.stmt) -> set[str]:
    """Return the functions that a statement calls only for their effect, or decorates with."""
    calls = [statement.value] if isinstance(statement, ast.Expr) else getattr(statement, "decorator_list", [])
    called = (call.func if isinstance(call, ast.Call) else call for call in calls)
    return {node.id for node in called if isinstance(node, ast.Name)}


def _place_of(spec: ModuleSpec) -> str:
    place = spec.origin if spec.has_location else next(iter(spec.submodule_search_locations or ()), None)
    return place or "<frozen>"
