"""The fixed part of a request, built once for each rung."""

from extract.backends.embedded import prompt as local_prompt
from extract.backends.llm.mode_ladder import RUNGS, ModeLadder
from extract.backends.llm.prompt import system_prompt
from extract.backends.protocols.wire import Feature, Mode, RequestTemplate, Tool
from extract.schema.dialects import LOOSE, Dialect, answer_schema, in_dialect, obstacles
from extract.schema.task import Task
from extract.text import dump_json

_EXTRAS = {Feature.CACHE_MARK, Feature.STORE, Feature.REASONING_ECHO}
_LONGEST_DESCRIPTION = 1024


class RequestTemplates:
    """`caps` names the output limit's parameter, the preferred spelling first."""

    def __init__(self, task: Task, dialect: Dialect, caps: tuple[Feature, ...]) -> None:
        self._task = task
        self._dialect = dialect
        self._caps = caps
        self._built: dict[object, RequestTemplate] = {}

    def template(self, ladder: ModeLadder, rung: int, *, gathering: bool) -> RequestTemplate:
        key = (ladder.usable, ladder.cap, rung, gathering)
        if key not in self._built:
            self._built[key] = self._build(ladder, rung, gathering)
        return self._built[key]

    def _build(self, ladder: ModeLadder, rung: int, gathering: bool) -> RequestTemplate:
        schema, mode = self._task.schema, RUNGS[rung].mode
        features = {*RUNGS[rung].needs, *(_EXTRAS & ladder.usable)}
        features.update([cap for cap in self._caps if cap in ladder.usable][:1])
        if mode is Mode.TOOL and not gathering:
            features |= {Feature.ONE_CALL} & ladder.usable
        strict = bool(features & {Feature.STRICT_TOOL, Feature.STRICT_SCHEMA})
        description = schema.description[:_LONGEST_DESCRIPTION] or "Record what was extracted."
        answer = Tool(schema.name, description, answer_schema(schema, self._dialect if strict else LOOSE), strict)
        # Under a named choice the look-ups stay listed, which keeps the cached prefix. Our own validation
        # checks their arguments, so they spend none of a provider's allowance of strict schemas.
        offered = schema.lookups.values() if gathering or Feature.NAMED_CHOICE in features else ()
        lookups = tuple(
            Tool(each.name, each.description[:_LONGEST_DESCRIPTION], in_dialect(each.parameters, LOOSE), strict=False)
            for each in offered
        )
        system = local_prompt.system_prompt(self._task) if mode is Mode.GRAMMAR else system_prompt(self._task, mode)
        tools = (answer, *lookups) if mode is Mode.TOOL else ()
        size = len(system) + sum(len(tool.description + dump_json(tool.parameters)) for tool in tools)
        return RequestTemplate(mode, system, answer, lookups, frozenset(features), ladder.cap, size)


def beyond_the_schema(task: Task, dialect: Dialect, *, always_strict: bool) -> set[Feature]:
    """The features that this schema rules out. With `always_strict`, json_schema has no looser form."""
    if not obstacles(task.schema.document, dialect):
        return set()
    return {Feature.STRICT_TOOL, Feature.STRICT_SCHEMA, *([Feature.JSON_SCHEMA] if always_strict else [])}
