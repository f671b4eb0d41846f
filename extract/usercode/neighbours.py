"""The modules beside a schema file. Each folder's are kept apart, so that two folders can each have a helpers.py.

A module has its plain name unless another folder has one of that name. Then it is imported into a package that is named
for its folder. The folder's code has an `__import__` of its own that leads there, so this holds in any thread, and for
an import inside a function too.
"""

import builtins
import importlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from inspect import currentframe
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any

from extract.text import digest

_PREFIX = "extract_folder_"
_folders: dict[str, "_Folder"] = {}
# The folder that each top-level name in `sys.modules` comes from.
_owners: dict[str, "_Folder"] = {}
_opening = Lock()


def builtins_for(schema_file: Path) -> dict[str, Any]:
    """Return the builtins that a schema file runs with, whose `__import__` finds the modules beside it."""
    path = os.path.realpath(schema_file.parent)
    with _opening:
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        if path not in _folders:
            _folders[path] = _Folder(path)
        _folders[path].open(schema_file.stem)
    return _folders[path].builtins


def with_plain_names(message: str) -> str:
    return re.sub(rf"{_PREFIX}\w+\.", "", message)


def found_as_usual(name: str) -> ModuleSpec | None:
    """Return where Python would find a top-level module, with no schema's folder in view."""
    finders = (finder for finder in sys.meta_path if finder is not _Finder and hasattr(finder, "find_spec"))
    return next(filter(None, (finder.find_spec(name, None) for finder in finders)), None)


class _Builtins(dict[str, Any]):
    folder: "_Folder"

    def __missing__(self, name: str) -> Any:
        """Find a builtin that was installed later, such as gettext's `_`."""
        return vars(builtins)[name]


class _Folder:
    def __init__(self, path: str) -> None:
        self.path = path
        self.package = f"{_PREFIX}{digest(path)[:12]}"
        self.builtins = _Builtins(vars(builtins), __import__=self._import)
        self.builtins.folder = self
        # Each imported file, as it was then.
        self.sources: dict[str, bytes] = {}
        self._schemas: set[str] = set()
        self._provided: dict[str, bool] = {}
        # While there is one folder, it is on `sys.path`, so that a process which a validator starts finds its modules.
        self._is_on_the_path = not _folders and path not in sys.path
        if self._is_on_the_path:
            sys.path.append(path)
        elif (first := next(iter(_folders.values()), self))._is_on_the_path and first.path in sys.path:
            sys.path.remove(first.path)
            first._is_on_the_path = False

    def open(self, schema: str) -> None:
        """Get ready to import a schema. If a module was edited since its import, all are imported afresh."""
        importlib.invalidate_caches()
        self._schemas.add(schema)
        self._provided = {}
        if not self._is_unchanged():
            self.sources = {}
            _unload(lambda name, owner: owner is self)
        _unload(lambda name, owner: owner is not self and name != owner.package and self._has(name))
        if self.package not in sys.modules:
            spec = ModuleSpec(self.package, None, is_package=True)
            spec.submodule_search_locations = [self.path]
            sys.modules[self.package] = module_from_spec(spec)
        _owners[self.package] = self

    def provides(self, name: str) -> bool:
        """Whether a top-level name means a module of this folder."""
        if name not in (provided := self._provided):
            provided[name] = self._comes_first(name)
        return provided[name]

    def needs_prefix(self, name: str) -> bool:
        """Whether a module that it provides cannot have its plain name."""
        if _owners.get(name) is self:
            return False
        others = (folder for folder in list(_folders.values()) if folder is not self)
        is_taken = name in sys.modules or f"{self.package}.{name}" in sys.modules
        return is_taken or any(folder._has(name) for folder in others)

    def _has(self, name: str) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.path])

    def _is_unchanged(self) -> bool:
        with suppress(OSError):
            return all(Path(file).read_bytes() == source for file, source in list(self.sources.items()))
        return False

    def _comes_first(self, name: str) -> bool:
        """Whether it has the module, and no library does. It does hide a module of another project's folder."""
        if not (own := self._has(name)):
            return False
        if name in _owners:
            return True
        imported = sys.modules.get(name)
        other = getattr(imported, "__spec__", None) if imported else found_as_usual(name)
        if other is None:
            return not imported
        place = next(iter(other.submodule_search_locations or ()), other.origin if other.has_location else None)
        home = place and os.path.realpath(os.path.dirname(place))
        if home == self.path:
            # The calling program's own copy is shared with it. So is a library that is installed in this folder.
            return not (imported or any(Path(self.path).glob("*.dist-info")))
        projects = {*map(os.path.realpath, [".", *sys.path[:1]]), *list(_folders)}
        return home in projects and name not in (*self._schemas, "extract") and bool(own.origin or not other.origin)

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        # C code, such as pickle, passes a list. It then looks for the plain name in `sys.modules`.
        if not level and fromlist != []:
            if self.provides(top) and self.needs_prefix(top):
                module = builtins.__import__(f"{self.package}.{name}", globals, locals, fromlist)
                return module if fromlist else sys.modules[f"{self.package}.{top}"]
            if _owners.get(top, self) is not self:
                # Another folder's module must not answer for one that this folder lacks.
                _unload(lambda owned, _: owned == top)
        return builtins.__import__(name, globals, locals, fromlist, level)


class _Finder:
    """Finds a folder's modules, and gives one its plain name when the folder's own code first asks for it."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _owners and path is None and (folder := _calling_folder()) and folder.provides(name):
            if folder.needs_prefix(name):
                raise ModuleNotFoundError(
                    f"`{name}` is the name of a module beside more than one schema, so only an `import` statement "
                    "finds it. Use one, or give the module another name",
                    name=name,
                )
            _owners[name] = folder
        if not (folder := _owners.get(name.partition(".")[0])):
            return None
        spec = PathFinder.find_spec(name, path or [folder.path])
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = loader = _Loader(name, spec.loader.path)
            loader.folder = folder
        return spec


class _Loader(SourceFileLoader):
    folder: _Folder

    def exec_module(self, module: ModuleType) -> None:
        # It runs from the source, since cached bytecode misses an edit within the same second.
        source = self.folder.sources[self.path] = self.get_data(self.path)
        vars(module)["__builtins__"] = self.folder.builtins
        exec(self.source_to_code(source, self.path), vars(module))


def _unload(is_chosen: Callable[[str, _Folder], object]) -> None:
    """Forget the chosen top-level modules, and those below them. Code that is running keeps the ones that it has."""
    chosen = {name for name, owner in list(_owners.items()) if is_chosen(name, owner)}
    for name in [name for name in list(sys.modules) if name.partition(".")[0] in chosen] if chosen else ():
        # This waits for a thread that is in the middle of importing it.
        with suppress(Exception):
            importlib.import_module(name)
        sys.modules.pop(name, None)
    for name in chosen:
        _owners.pop(name, None)


def _calling_folder() -> _Folder | None:
    frame = currentframe()
    while frame:
        if isinstance(frame.f_builtins, _Builtins):
            return frame.f_builtins.folder
        frame = frame.f_back
    return None
