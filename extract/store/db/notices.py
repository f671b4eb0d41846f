"""Things that a pipeline's user is told only once, such as that more of the input now leaves the machine."""

import logging

from extract.store.db.session import Store

log = logging.getLogger("extract")


def was_told(store: Store, notice: str) -> bool:
    """Return whether the notice of this name, which is one word, has been given."""
    return notice in (store.root.noted("notices") or "").split()


def tell_once(store: Store, notice: str, message: str) -> None:
    """Give the message as a warning, unless an earlier call has given the notice of this name."""
    told = (store.root.noted("notices") or "").split()
    if notice not in told:
        log.warning(message)
        store.root.note(notices=" ".join([*told, notice]))
