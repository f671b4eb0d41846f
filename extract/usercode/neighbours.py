"""The modules beside a schema file. Each folder's are kept apart, so that two folders can each have a helpers.py.

While a process has one folder, they are imported as any others are. From the second folder on, they are imported into
a package that is named for their folder. The folder's code has an `__import__` of its own that leads there, so this
holds in any thread, and for an import inside a function too.
"""

import builtins
import importlib
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from threading import Lock
from types import FrameType, ModuleType
from typing import Any

from extract.text import digest

_PREFIX = "extract_folder_"
_folders: dict[str, "Folder"] = {}
_opening = Lock()


def builtins_for(schema_file: Path) -> dict[str, Any]:
    """What a schema file runs with. If a module beside it was edited since its import, all are imported afresh."""
    path = os.path.realpath(schema_file.parent)
    package = f"{_PREFIX}{digest(path)[:12]}"
    with _opening:
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        if package not in _folders:
            for other in _folders.values():
                other.give_up_plain_names()
            _folders[package] = Folder(path, package, is_alone=not _folders)
        folder = _folders[package]
        folder.schemas.add(schema_file.stem)
        folder.refresh()
    return folder.builtins


def is_users(frame: FrameType) -> bool:
    """Whether a frame runs a schema file, or a module beside one."""
    return isinstance(frame.f_builtins, _Builtins)


def with_plain_names(message: str) -> str:
    return re.sub(rf"{_PREFIX}\w+\.", "", message)


class _Builtins(dict[str, Any]):
    folder: "Folder"

    def __missing__(self, name: str) -> Any:
        """Such as the `_` that gettext installs later."""
        return vars(builtins)[name]


class Folder:
    def __init__(self, path: str, package: str, *, is_alone: bool) -> None:
        self.path = path
        self.package = package
        self.is_alone = is_alone
        # The top-level names under which its modules are in `sys.modules`.
        self.names = {package}
        # So that a process which a validator starts finds them too.
        self._is_added = is_alone and path not in sys.path
        if self._is_added:
            sys.path.append(path)
        self.schemas: set[str] = set()
        # Each imported file, as it was then.
        self.sources: dict[str, bytes] = {}
        self.builtins = _Builtins(vars(builtins), __import__=self._import)
        self.builtins.folder = self
        self._provided: dict[str, bool] = {}

    def refresh(self) -> None:
        importlib.invalidate_caches()
        self._provided = {}
        if not self._is_unchanged():
            self.sources = {}
            _unload(self.names)
        if self.package not in sys.modules:
            spec = ModuleSpec(self.package, None, is_package=True)
            spec.submodule_search_locations = [self.path]
            sys.modules[self.package] = module_from_spec(spec)

    def give_up_plain_names(self) -> None:
        """Code that is running keeps the modules that it has."""
        if self._is_added and self.path in sys.path:
            sys.path.remove(self.path)
        if plain_names := self.names - {self.package}:
            _unload(plain_names)
        self.is_alone, self._is_added, self.names = False, False, {self.package}

    def provides(self, name: str) -> bool:
        """Whether a top-level name means a module of this folder."""
        if (known := self._provided.get(name)) is None:
            known = self._provided[name] = self._comes_first(name)
        return known

    def module(self, name: str) -> ModuleType:
        return importlib.import_module(f"{self.package}.{name}")

    def _takes_the_plain_name(self, name: str) -> bool:
        return self.is_alone and (name in self.names or name not in sys.modules)

    def _is_unchanged(self) -> bool:
        with suppress(OSError):
            return all(Path(file).read_bytes() == source for file, source in list(self.sources.items()))
        return False

    def _comes_first(self, name: str) -> bool:
        """A neighbour called email.py hides no library. It does hide a module of another project's folder."""
        if not (own := PathFinder.find_spec(name, [self.path])):
            return False
        if name in self.names:
            return True
        imported = sys.modules.get(name)
        is_imported = imported is not None and not isinstance(imported, _StandIn)
        other = getattr(imported, "__spec__", None) if is_imported else found_as_usual(name)
        if other is None:
            return not is_imported
        home = _home_of(other)
        if home == self.path:
            # The calling program's own copy is shared with it. So is a library that is installed in this folder.
            return not (is_imported or any(Path(self.path).glob("*.dist-info")))
        projects = {*map(os.path.realpath, [".", *sys.path[:1]]), *(each.path for each in list(_folders.values()))}
        return home in projects and name not in (*self.schemas, "extract") and bool(own.origin or not other.origin)

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        # C code, such as pickle, passes a list. It then looks for the plain name in `sys.modules`.
        if level or fromlist == []:
            return builtins.__import__(name, globals, locals, fromlist, level)
        if self.provides(top) and not self._takes_the_plain_name(top):
            module = builtins.__import__(f"{self.package}.{name}", globals, locals, fromlist)
            return module if fromlist else self.module(top)
        if isinstance(sys.modules.get(top), _StandIn):
            raise ModuleNotFoundError(f"No module named {top!r}", name=top)
        return builtins.__import__(name, globals, locals, fromlist)


class _StandIn(ModuleType):
    """A neighbour under its plain name, for pickle and `importlib.import_module`. Each folder sees its own in it."""

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """For `vars`, `dir` and `from helpers import *`."""
        folder = _calling_folder()
        is_its = folder and folder.provides(self.__name__.partition(".")[0])
        return vars(folder.module(self.__name__)) if folder and is_its else {}

    def __getattr__(self, name: str) -> Any:
        if not (folder := _calling_folder()) or not folder.provides(self.__name__.partition(".")[0]):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(folder.module(self.__name__), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__") or isinstance(value, _StandIn) or not (folder := _calling_folder()):
            super().__setattr__(name, value)
        else:
            setattr(folder.module(self.__name__), name, value)


class _Finder:
    """Finds a folder's modules, and loads their stand-ins."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in _folders:
            return _spec_in(_folders[top], name, path)
        folder = next(iter(list(_folders.values())), None)
        if folder and folder.is_alone:
            is_its = top in folder.names or (name == top and _calling_folder() and folder.provides(top))
            if not is_its:
                return None
            folder.names.add(top)
            return _spec_in(folder, name, path or [folder.path])
        if (folder := _calling_folder()) and folder.provides(top):
            folder.module(name)
            return ModuleSpec(name, cls)  # type: ignore[arg-type]
        return None

    @staticmethod
    def create_module(spec: ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        return


class _Loader(SourceFileLoader):
    folder: Folder

    def exec_module(self, module: ModuleType) -> None:
        # From the source, since cached bytecode misses an edit within the same second.
        source = self.folder.sources[self.path] = self.get_data(self.path)
        vars(module)["__builtins__"] = self.folder.builtins
        exec(self.source_to_code(source, self.path), vars(module))


def _spec_in(folder: Folder, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    spec = PathFinder.find_spec(name, path)
    if spec and isinstance(spec.loader, SourceFileLoader):
        spec.loader = loader = _Loader(name, spec.loader.path)
        loader.folder = folder
    return spec


def _unload(top_names: set[str]) -> None:
    for name in [each for each in list(sys.modules) if each.partition(".")[0] in top_names]:
        # This waits for a thread that is in the middle of importing it.
        with suppress(Exception):
            importlib.import_module(name)
        sys.modules.pop(name, None)


def _calling_folder() -> Folder | None:
    frame: FrameType | None = sys._getframe()
    while frame and not isinstance(frame.f_builtins, _Builtins):
        frame = frame.f_back
    return frame.f_builtins.folder if frame and isinstance(frame.f_builtins, _Builtins) else None


def found_as_usual(name: str) -> ModuleSpec | None:
    """Where Python would find a top-level module, with no schema's folder in view."""
    finders = (each for each in sys.meta_path if each is not _Finder and hasattr(each, "find_spec"))
    return next(filter(None, (each.find_spec(name, None) for each in finders)), None)


def _home_of(spec: ModuleSpec) -> str | None:
    """The folder that a module or a package is in."""
    place = next(iter(spec.submodule_search_locations or ()), spec.origin if spec.has_location else None)
    return place and os.path.realpath(os.path.dirname(place))
