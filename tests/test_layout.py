"""Rules of the architecture that import-linter cannot hold."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support.needs import ROOT

SOURCES = {
    file.relative_to(ROOT).as_posix(): file.read_text(encoding="utf-8") for file in (ROOT / "extract").rglob("*.py")
}


def plain(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        requirement
        for name, extra in project["optional-dependencies"].items()
        if name != "dev"
        for requirement in extra
    ]
    declared = set(map(plain, project["dependencies"] + extras))
    imported = set()
    for node in (node for source in SOURCES.values() for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            imported.update(name.partition(".")[0] for name in names)
    installed_as = packages_distributions()
    # `compression` is in the standard library from Python 3.14.
    others = imported - sys.stdlib_module_names - {"extract", "compression"}
    assert sorted(name for name in others if declared.isdisjoint(map(plain, installed_as.get(name, [name])))) == []


def test_one_module_changes_a_records_state():
    writers = [name for name, source in SOURCES.items() if re.search(r"\bledger\.(insert|update)\(", source)]
    assert writers == ["extract/store/rows/ledger.py"]


def test_every_file_and_folder_that_the_architecture_names_exists():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = [path.relative_to(ROOT).as_posix() + "/" * path.is_dir() for path in ROOT.glob("[!.]*/**/*")]
    named = set(re.findall(r"`([\w./-]+(?:\.py|\.md|/))`", page))
    assert (
        sorted(name for name in named if not any(f"/{path}".endswith(f"/{name}") for path in ["tests/", *paths])) == []
    )
