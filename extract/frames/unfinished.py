"""The stores of calls that have no database. One whose call was stopped is kept, so that the same call can go on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Condition

from extract.stop_signal import StopSignal
from extract.store.db import Store, store_in_memory

# Each holds all the texts of its call.
_MOST_KEPT = 8


@dataclass(eq=False)
class Held:
    """The holder sets `is_kept` to say whether the store outlasts the call."""

    key: str
    store: Store
    stop_signal: StopSignal
    is_kept: bool


_changed = Condition()
_in_use: list[Held] = []
# Oldest first.
_kept: dict[str, Store] = {}


@contextmanager
def store_for(key: str, table: str, stop_signal: StopSignal) -> Iterator[Held]:
    """`key` is the same for calls that ask the same of the same texts."""
    with _changed:
        # After a second Ctrl-C, the call before may still be winding down.
        _changed.wait_for(lambda: not any(other.key == key and other.stop_signal.is_urgent for other in _in_use))
        earlier = _kept.pop(key, None)
        _in_use.append(held := Held(key, earlier or store_in_memory(table), stop_signal, is_kept=earlier is not None))
    try:
        yield held
    finally:
        with _changed:
            _in_use.remove(held)
            if not (held.is_kept and _kept.setdefault(key, held.store) is held.store):
                held.store.db.close()
            if len(_kept) > _MOST_KEPT:
                _kept.pop(next(iter(_kept))).db.close()
            _changed.notify_all()
