"""Which mode a model is asked in, learned from its endpoint's replies and never from its name."""

import logging
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from extract.backends.http import Feature, Mode
from extract.config.pipeline import ModelSettings
from extract.errors import ConfigError, RunStopped, StopReason
from extract.logged_warnings import ONCE_IN_A_RUN
from extract.records import JsonObject
from extract.wording import setting

log = logging.LoggerAdapter(logging.getLogger("extract"), ONCE_IN_A_RUN)

_MISSES_TO_MOVE_AT_FIRST = 2
_MISSES_TO_MOVE = 6
_WINDOW = 20
_SILENCES_TO_GIVE_UP = 3
SMALLEST_CAP = 256
_CAP_GROWTH = 4
_NAMED = (Feature.TOOLS, Feature.NAMED_CHOICE)
_REQUIRED = (Feature.TOOLS, Feature.REQUIRED_CHOICE)

Features = frozenset[Feature]


@dataclass(frozen=True, eq=False)
class Rung:
    """One way to ask. Stored conversations hold its name, so a name never changes."""

    name: str
    mode: Mode
    needs: tuple[Feature, ...] = ()

    @property
    def is_forced(self) -> bool:
        return Feature.NAMED_CHOICE in self.needs or Feature.REQUIRED_CHOICE in self.needs

    def is_above(self, other: "Rung") -> bool:
        return _POSITIONS[self] < _POSITIONS[other]


_STRICTEST_FIRST = (
    TOP := Rung("strict named tool", Mode.TOOL, (*_NAMED, Feature.STRICT_TOOL)),
    Rung("named tool", Mode.TOOL, _NAMED),
    Rung("strict required tool", Mode.TOOL, (*_REQUIRED, Feature.STRICT_TOOL)),
    Rung("required tool", Mode.TOOL, _REQUIRED),
    Rung("strict offered tool", Mode.TOOL, (Feature.TOOLS, Feature.STRICT_TOOL)),
    _OFFERED := Rung("offered tool", Mode.TOOL, (Feature.TOOLS,)),
    Rung("strict json_schema", Mode.JSON_SCHEMA, (Feature.JSON_SCHEMA, Feature.STRICT_SCHEMA)),
    Rung("json_schema", Mode.JSON_SCHEMA, (Feature.JSON_SCHEMA,)),
    Rung("json_object", Mode.JSON_OBJECT, (Feature.JSON_OBJECT,)),
    Rung("text", Mode.TEXT),
    Rung("grammar", Mode.GRAMMAR),
)
RUNGS = {rung.name: rung for rung in _STRICTEST_FIRST}
_POSITIONS = {rung: position for position, rung in enumerate(_STRICTEST_FIRST)}
# While look-ups are on offer, no one function can be named.
_FOR_LOOKUPS = [rung for rung in RUNGS.values() if rung.mode is Mode.TOOL and Feature.NAMED_CHOICE not in rung.needs]
_FOR_ANSWERS = [rung for rung in RUNGS.values() if rung.mode is not Mode.TOOL or rung.is_forced]


class ModeLadder:
    """What the run knows about one endpoint. `usable` starts as all that is worth trying, and only shrinks.

    `without` are the features that one request's schema rules out.
    """

    def __init__(self, usable: Iterable[Feature], pinned: Mode | None, settings: ModelSettings) -> None:
        self.usable = frozenset(usable)
        self.cap = settings.max_output_tokens
        self._highest_cap = settings.highest_output_limit
        # In tokens, once the endpoint has said that it counts the prompt and the output limit against it.
        self.context: int | None = None
        # Until a reply has honoured the mode, requests go one at a time.
        self.is_settled = False
        self.tools_proven = False
        self._pinned = pinned
        self._section = settings.section
        # The highest rung that the run still tries.
        self._floor = TOP
        self._silences = 0
        self._recent: deque[bool] = deque(maxlen=_WINDOW)
        self._allowed = [
            rung for rung in _FOR_ANSWERS if rung.mode is pinned or (not pinned and rung.mode is not Mode.GRAMMAR)
        ]
        self._known: dict[object, list[Rung]] = {}
        # A message about a fallback names it, or it would read as if it were about the first model.
        self._endpoint = "The endpoint" if settings.section == "model" else f"The endpoint of {settings.name}"
        if not self.rungs():
            raise ConfigError(f'This endpoint and schema cannot use mode "{pinned}". {self._unpin}')

    @property
    def mode(self) -> Mode:
        return self.rungs()[0].mode

    @property
    def position(self) -> object:
        """A value that changes when the run steps down, or drops a parameter."""
        return self._floor, self.usable, self.cap

    def rungs(self, without: Features = frozenset(), *, for_lookups: bool = False) -> list[Rung]:
        """Return the rungs that are still worth trying, strictest first."""
        key = (self.usable, self._floor, without, for_lookups)
        if key not in self._known:
            allowed = _FOR_LOOKUPS if for_lookups else self._allowed
            usable = [rung for rung in allowed if self.usable.issuperset(rung.needs)]
            usable = [rung for rung in usable if without.isdisjoint(rung.needs)] or usable
            if not for_lookups and self._lacks_all_but_text(usable, without):
                usable.insert(0, _OFFERED)
            self._known[key] = [rung for rung in usable if for_lookups or not rung.is_above(self._floor)] or usable[-1:]
        return self._known[key]

    def _lacks_all_but_text(self, usable: list[Rung], without: Features) -> bool:
        """Return whether a tool that is not forced is all that is left above plain text.

        That is so for the Claude models that refuse forcing, with a schema that their strict mode cannot take.
        """
        features = self.usable - without
        is_too_complex = Feature.TOOLS in features and Feature.STRICT_SCHEMA not in features
        return is_too_complex and not self._pinned and usable[0].mode is Mode.TEXT

    def refuse(self, feature: Feature, message: str, *, for_lookups: bool) -> None:
        """Stop using a feature. Raises RunStopped, and learns nothing, if the run cannot do without it."""
        if feature not in self.usable:
            return
        if for_lookups and feature is Feature.TOOLS:
            raise _no_tools(f"{self._endpoint} refuses tools ({message})")
        if all(feature in rung.needs for rung in self.rungs()):
            cause = f'{self._endpoint} refuses the pinned mode "{self._pinned}" ({message}).'
            raise RunStopped(StopReason.PROVIDER, f"{cause} {self._unpin}")
        before = self.mode
        self.usable -= {feature}
        if self.mode is not before:
            self._recent.clear()
            log.info(
                "%s refuses %s, so this run uses %s mode. %s", self._endpoint, feature.value, self.mode.value, message
            )

    def shrink_cap(self, tried: int, message: str) -> None:
        if tried <= SMALLEST_CAP:
            advice = f"Set {setting(self._section, 'max_output_tokens')} to what the model allows."
            raise RunStopped(StopReason.PROVIDER, f"{message}\n{advice}")
        self._highest_cap = min(self._highest_cap, tried // 2)
        if tried // 2 < self.cap:
            self.cap = tried // 2
            log.info("%s refuses an output limit of %d tokens, so this run uses %d.", self._endpoint, tried, self.cap)

    def raise_cap(self, too_low: int) -> None:
        if (higher := min(_CAP_GROWTH * too_low, self._highest_cap)) > self.cap:
            self.cap = higher
            log.info(
                "A reply needed over %d tokens, so this run allows %d. For a fixed limit, set `%s.max_output_tokens`.",
                too_low,
                higher,
                self._section,
            )

    def move_to(self, rung: Rung, message: str) -> None:
        """Step the run down to this rung. Those above it are refused, and the error does not say which feature is."""
        before, self._floor = self.mode, rung
        self._recent.clear()
        if self.mode is not before:
            log.info(
                "%s refuses %s mode, so this run uses %s. %s", self._endpoint, before.value, self.mode.value, message
            )

    def honoured(self, rung: Rung, without: Features) -> None:
        if rung is self.rungs(without)[0]:
            self.is_settled = True
            self._recent.append(False)

    def missed(self, rung: Rung, moved_to: Rung, without: Features) -> None:
        """Note that one record had to leave `rung`. Only several such records move the run."""
        if rung is not self.rungs(without)[0]:
            return
        self._recent.append(True)
        if sum(self._recent) >= (_MISSES_TO_MOVE if self.is_settled else _MISSES_TO_MOVE_AT_FIRST):
            self._floor = moved_to
            self._recent.clear()
            if self.mode is not rung.mode:
                log.info(
                    "%s does not honour %s mode, so this run uses %s.", self._endpoint, rung.mode.value, self.mode.value
                )

    def tools_called(self) -> None:
        self.tools_proven = self.is_settled = True

    def tools_ignored(self) -> None:
        """Count a reply with no call. A server can drop `tools` in silence, and answers then lack look-ups."""
        self._silences += 1
        if self._silences >= _SILENCES_TO_GIVE_UP:
            raise _no_tools(f"The model called no function in {self._silences} replies")

    def dump(self) -> JsonObject:
        learned = {"usable": sorted(self.usable), "cap": self.cap, "floor": self._floor.name}
        return learned | {"settled": self.is_settled, "tools_proven": self.tools_proven}

    def load(self, learned: JsonObject) -> None:
        self.usable, self.cap = frozenset(map(Feature, learned["usable"])), min(learned["cap"], self._highest_cap)
        self._floor, self.is_settled, self.tools_proven = (
            RUNGS[learned["floor"]],
            learned["settled"],
            learned["tools_proven"],
        )

    def go_on_from(self, earlier: "ModeLadder") -> None:
        """Skip what the endpoint has refused for another schema. The mode is still tried out with this one."""
        if earlier.is_settled and not self._pinned:
            self.usable, self._floor = self.usable & earlier.usable, earlier._floor

    @property
    def _unpin(self) -> str:
        return f'Set {setting(self._section, "mode")} to "auto".'


def _no_tools(cause: str) -> RunStopped:
    return RunStopped(
        StopReason.PROVIDER,
        f"{cause}, and the schema's look-ups need a model with tools. "
        'Name one that has them (on OpenAI, with api = "responses"), or remove the look-ups.',
    )
