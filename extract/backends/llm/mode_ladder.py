"""Which mode a run uses, learned from the endpoint's replies and never from a model's name."""

import logging
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from extract.backends.protocols.wire import Feature, Mode
from extract.errors import ConfigError, RunStopped, StopReason

log = logging.getLogger("extract")

_MISSES_TO_MOVE_AT_FIRST = 2
_MISSES_TO_MOVE = 6
_WINDOW = 20
_SILENCES_TO_GIVE_UP = 3
_SMALLEST_CAP = 256
_NAMED = (Feature.TOOLS, Feature.NAMED_CHOICE)
_REQUIRED = (Feature.TOOLS, Feature.REQUIRED_CHOICE)


@dataclass(frozen=True)
class Rung:
    mode: Mode
    needs: tuple[Feature, ...] = ()

    @property
    def is_forced(self) -> bool:
        return Feature.NAMED_CHOICE in self.needs or Feature.REQUIRED_CHOICE in self.needs


# Strictest first. A record's place on the ladder is an index into this.
RUNGS = (
    Rung(Mode.TOOL, (*_NAMED, Feature.STRICT_TOOL)),
    Rung(Mode.TOOL, _NAMED),
    Rung(Mode.TOOL, (*_REQUIRED, Feature.STRICT_TOOL)),
    Rung(Mode.TOOL, _REQUIRED),
    Rung(Mode.TOOL, (Feature.TOOLS, Feature.STRICT_TOOL)),
    Rung(Mode.TOOL, (Feature.TOOLS,)),
    Rung(Mode.JSON_SCHEMA, (Feature.JSON_SCHEMA, Feature.STRICT_SCHEMA)),
    Rung(Mode.JSON_SCHEMA, (Feature.JSON_SCHEMA,)),
    Rung(Mode.JSON_OBJECT, (Feature.JSON_OBJECT,)),
    Rung(Mode.TEXT),
    Rung(Mode.GRAMMAR),
)
# While look-ups are on offer, no one function can be named.
_GATHERING = (2, 3, 4, 5)
_ANSWERING = (0, 1, 2, 3, 6, 7, 8, 9)


class ModeLadder:
    """What the run knows about its endpoint. `usable` starts as all that is worth trying, and only shrinks."""

    def __init__(self, usable: Iterable[Feature], pinned: Mode | None, cap: int) -> None:
        self.usable = frozenset(usable)
        self.pinned = pinned
        self.cap = cap
        # The highest rung that the run still tries.
        self.floor = 0
        # Until a reply has honoured the run's mode, drivers send one request at a time.
        self.settled = False
        self.tools_proven = False
        self._silences = 0
        self._recent: deque[bool] = deque(maxlen=_WINDOW)
        self._rungs = [i for i, rung in enumerate(RUNGS) if rung.mode is pinned and i not in (4, 5)] or _ANSWERING
        if self.rung(0, gathering=False) is None:
            raise ConfigError(f'This endpoint and schema cannot use mode "{pinned}". Set `model.mode` to "auto".')

    @property
    def mode(self) -> Mode:
        return RUNGS[self.rung(0, gathering=False) or 0].mode

    def rung(self, floor: int, *, gathering: bool) -> int | None:
        """The highest usable rung for a record that has come down as far as `floor`."""
        candidates, floor = (_GATHERING, floor) if gathering else (self._rungs, max(floor, self.floor))
        return next((i for i in candidates if i >= floor and self.usable.issuperset(RUNGS[i].needs)), None)

    def below(self, rung: int) -> int | None:
        """The next mode down. An endpoint that ignores one way of forcing is not tried with another."""
        other_mode = next((i for i in range(rung, len(RUNGS)) if RUNGS[i].mode is not RUNGS[rung].mode), len(RUNGS))
        return self.rung(other_mode, gathering=False)

    def refuse(self, feature: Feature, message: str, *, gathering: bool) -> None:
        if feature not in self.usable:
            return
        before = self.mode
        self.usable -= {feature}
        if gathering and Feature.TOOLS not in self.usable:
            raise _no_tools(f"The endpoint refuses tools ({message})")
        if self.rung(0, gathering=False) is None:
            raise RunStopped(
                StopReason.PROVIDER,
                f'The endpoint refuses the pinned mode "{self.pinned}" ({message}). Set `model.mode` to "auto".',
            )
        if self.mode is not before:
            self._recent.clear()
            log.info("The endpoint refuses %s, so this run uses %s mode. %s", feature.value, self.mode.value, message)

    def shrink_cap(self, tried: int, message: str) -> None:
        if tried <= _SMALLEST_CAP:
            raise RunStopped(StopReason.PROVIDER, f"{message}\nSet `model.max_output_tokens` to what the model allows.")
        if tried == self.cap:
            self.cap = tried // 2
            log.info("The endpoint refuses an output limit of %d tokens, so this run uses %d.", tried, self.cap)

    def honoured(self, rung: int) -> None:
        if rung == self.rung(0, gathering=False):
            self.settled = True
            self._recent.append(False)

    def missed(self, rung: int, moved_to: int) -> None:
        """One record had to leave `rung`. Only several such records move the run."""
        if rung != self.rung(0, gathering=False):
            return
        self._recent.append(True)
        if sum(self._recent) >= (_MISSES_TO_MOVE if self.settled else _MISSES_TO_MOVE_AT_FIRST):
            self.floor = moved_to
            self._recent.clear()
            if self.mode is not RUNGS[rung].mode:
                log.info(
                    "The endpoint does not honour %s mode, so this run uses %s.",
                    RUNGS[rung].mode.value,
                    self.mode.value,
                )

    def tools_called(self) -> None:
        self.tools_proven = self.settled = True

    def tools_ignored(self) -> None:
        """A server can drop `tools` in silence, and its answers would then lack their look-ups."""
        self._silences += 1
        if self._silences >= _SILENCES_TO_GIVE_UP:
            raise _no_tools(f"The model called no function in {self._silences} replies")


def _no_tools(cause: str) -> RunStopped:
    return RunStopped(
        StopReason.PROVIDER,
        f"{cause}, and the schema's look-ups need a model with tools. "
        'Name one that has them (on OpenAI, with api = "responses"), or remove the look-ups.',
    )
