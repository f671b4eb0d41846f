"""Which of a bucket's keys a folder or a glob covers. The rules are those of a local disk."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from extract.sources.folders.folder import NOT_INPUT
from extract.sources.folders.paths import with_ending_in_any_case

# S3's console and Hadoop keep an empty object for each folder.
_FOLDER_MARKERS = ("/", "_$folder$")


def common_start(pattern: Sequence[str]) -> str:
    """What every name that it covers starts with. An ending is no part of that, since it may be in any case."""
    return re.split(r"[*?\[.]", pattern[0], maxsplit=1)[0] if pattern else ""


def covers(pattern: Sequence[str], name: str) -> bool:
    """Both are below the same folder. With no pattern, all that is not hidden is covered."""
    steps = name.split("/")
    if not name or name.endswith(_FOLDER_MARKERS) or is_hidden(steps[-1]):
        return False
    return _matches([*pattern[:-1], *map(with_ending_in_any_case, pattern[-1:])], steps, "**" not in pattern)


def _matches(pattern: list[str], steps: list[str], takes_folders: bool) -> bool:
    if not (pattern and steps):
        return not pattern and (not steps or (takes_folders and not any(map(is_hidden, steps))))
    is_seen = not is_hidden(steps[0]) or pattern[0].startswith(NOT_INPUT)
    if pattern[0] != "**":
        return is_seen and fnmatchcase(steps[0], pattern[0]) and _matches(pattern[1:], steps[1:], takes_folders)
    if len(pattern) == 1:
        return not any(map(is_hidden, steps))
    return _matches(pattern[1:], steps, takes_folders) or (is_seen and _matches(pattern, steps[1:], takes_folders))


def is_hidden(step: str) -> bool:
    # In a key these are names like any other, as after an upload of ./a.pdf.
    return step.startswith(NOT_INPUT) and step not in (".", "..")
