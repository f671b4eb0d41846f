"""Storing what the backends' monitors find out, and finding the records that have to be redone because of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from extract.backends import Findings
from extract.records import CheckResults
from extract.runner.model_chain import ModelChain
from extract.store.db import Store
from extract.store.tasks import load_checks, save_checks
from extract.store.work import Suspect, answered_from_cut_prompts, answered_since, recent_cut_counts


class Monitoring:
    """Making one gives each monitor the findings of earlier runs."""

    def __init__(self, store: Store, models: ModelChain) -> None:
        self._store = store
        self._monitors = [(backend.settings.name, backend.monitor) for backend in models.backends if backend.monitor]
        self._saved: dict[str, CheckResults] = {}
        spot_checks, cuts = load_checks(store), recent_cut_counts(store)
        for name, monitor in self._monitors:
            monitor.recall(Findings(spot_checks, frozenset(count for model, count in cuts if model == name)))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Open a transaction that also stores the new spot checks. Cut prompts are in the audit trail anyway."""
        with self._store.db.transaction():
            yield
            made = {key: found for _, monitor in self._monitors for key, found in monitor.findings.spot_checks.items()}
            if made != self._saved:
                save_checks(self._store, made)
        self._saved = made

    def untrusted(self) -> Iterator[tuple[Callable[[], list[Suspect]], str]]:
        """Yield each search for records to redo, with the end of a sentence about them."""
        for name, monitor in self._monitors:
            if since := monitor.findings.untrusted_since:
                find = partial(answered_since, self._store, name, since)
                yield find, f"that {name} answered since its last good check"
            if counts := monitor.findings.cut_counts:
                find = partial(answered_from_cut_prompts, self._store, name, counts)
                yield find, f"that {name} answered from a prompt which the server had cut"
