"""Regular expressions that are compiled when first used. This package has over a hundred, and a run needs few."""

import re
from typing import Any, cast


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast(re.Pattern[str], _LazyPattern(source, flags))


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        # The method is kept, so that later calls cost what a compiled pattern's do.
        setattr(self, name, method := getattr(re.compile(self.pattern, self._flags), name))
        return method
