"""The fixed part of a request, built once for each rung and schema."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from extract.backends.chat.mode_ladder import Features, Rung
from extract.backends.http.wire import Feature, Mode, RequestTemplate, Tool
from extract.schema.asking import LOOSE, Brief, Dialect, answer_schema, in_dialect, obstacles
from extract.text import dump_json

_EXTRAS = {Feature.CACHE_MARK, Feature.STORE, Feature.REASONING_ECHO}
_LONGEST_DESCRIPTION = 1024


class Form(NamedTuple):
    """All that a request's fixed part is made from."""

    brief: Brief
    rung: Rung
    usable: Features
    cap: int
    for_lookups: bool


class RequestTemplates:
    """`caps` names the output limit's parameter, the preferred spelling first.

    With `always_strict`, the protocol's json_schema mode has no looser form.
    """

    def __init__(
        self,
        system_prompt: Callable[[Brief, Mode], str],
        dialect: Dialect = LOOSE,
        caps: tuple[Feature, ...] = (),
        *,
        always_strict: bool = False,
    ) -> None:
        self._system_prompt = system_prompt
        self._dialect = dialect
        self._caps = caps
        self._always_strict = always_strict
        self.template = lru_cache(maxsize=256)(self._template)
        self.ruled_out = lru_cache(maxsize=64)(self._ruled_out)

    def _ruled_out(self, brief: Brief) -> Features:
        """The features that this task's schema cannot be sent with."""
        if not obstacles(brief.schema.document, self._dialect):
            return frozenset()
        return frozenset({Feature.STRICT_TOOL, Feature.STRICT_SCHEMA, *[Feature.JSON_SCHEMA] * self._always_strict})

    def _template(self, form: Form) -> RequestTemplate:
        brief, rung, usable, cap, for_lookups = form
        schema, mode = brief.schema, rung.mode
        features = {*rung.needs, *(_EXTRAS & usable)}
        features.update([each for each in self._caps if each in usable][:1])
        if mode is Mode.TOOL and not for_lookups:
            features |= {Feature.SEVERAL_CALLS} & usable
        strict = bool(features & {Feature.STRICT_TOOL, Feature.STRICT_SCHEMA})
        strict |= self._always_strict and mode is Mode.JSON_SCHEMA
        description = schema.description[:_LONGEST_DESCRIPTION] or "Record what was extracted."
        answer = Tool(schema.name, description, answer_schema(schema, self._dialect if strict else LOOSE), strict)
        # Under a named choice the look-ups stay listed, which keeps the cached prefix. Our own validation
        # checks their arguments, so they spend none of a provider's allowance of strict schemas.
        offered = schema.lookups.values() if for_lookups or Feature.NAMED_CHOICE in features else ()
        lookups = tuple(
            Tool(each.name, each.description[:_LONGEST_DESCRIPTION], in_dialect(each.parameters, LOOSE), strict=False)
            for each in offered
        )
        system = self._system_prompt(brief, mode)
        tools = (answer, *lookups) if mode is Mode.TOOL else ()
        size = len(system) + sum(len(tool.description + dump_json(tool.parameters)) for tool in tools)
        return RequestTemplate(mode, system, answer, lookups, frozenset(features), cap, size)
