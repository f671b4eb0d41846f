"""A learned model before a fallback: which sure records the fallback answers too, and when that sets it aside."""

import logging
import math
import time
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from scipy.special import bdtr, bdtrc

from extract.backends.base import Findings, Monitor, RunContext
from extract.backends.learned import LONGEST_TEXT
from extract.backends.learned.backend import LearnedBackend
from extract.backends.learned.model import Reading
from extract.config.pipeline import ModelSettings
from extract.errors import ModelUnavailable
from extract.records import Accepted, CheckResults, Problem, Reason, Rejected, Verdict
from extract.schema.validation import agree
from extract.tasks import WHOLE, Task
from extract.text import digest
from extract.wording import command_note

log = logging.getLogger("extract")
USUAL_INTERVAL = 50
# While something looks amiss, checks come sooner, so that few wrong rows are stored before it is clear.
_CLOSE_INTERVAL = 5
_CHECKS_KEPT = 500
# These are p-values: the chance that a model which meets its target would fare so badly in its checks.
_SUSPICIOUS = 0.1
_CLEAR = 1e-4
# The chance that is left that a model had already gone wrong at the checks that are taken for good.
_LUCK = 0.02
_RECORDS_WATCHED = 100
# The p-value for being sure of too few records. It is smaller than `_CLEAR`, since it is tested at every record.
_CLEARLY_FEWER = 1e-7


class SpotChecks:
    """One learned model's spot checks so far. `results` and `times` are as in `CheckResults`."""

    def __init__(self, target: float, expected_share: float, results: str = "", times: Sequence[float] = ()) -> None:
        self._target = target
        self._expected_share = expected_share
        self._was_sure: deque[bool] = deque(maxlen=_RECORDS_WATCHED)
        # How many sure records are taken before the next is checked.
        self._until_next: int | None = None
        self.results = results
        self._judge()
        # Where no times were kept, the rows so far are left alone.
        self.times = tuple(times) or (time.time(),) * (len(results) + 1)

    @property
    def is_set_aside(self) -> bool:
        return self._chance < _CLEAR

    @property
    def is_seldom_sure(self) -> bool:
        """Whether it is sure of far fewer records than expected. That shows new kinds of text long before checks do."""
        sure, seen = sum(self._was_sure), len(self._was_sure)
        return sure < seen * self._expected_share / 3 and bool(bdtr(sure, seen, self._expected_share) < _CLEARLY_FEWER)

    @property
    def interval(self) -> int:
        """One in this many sure records is checked."""
        return 1 if self.is_seldom_sure else _CLOSE_INTERVAL if self._is_suspicious else USUAL_INTERVAL

    def see(self, *, is_sure: bool) -> None:
        self._was_sure.append(is_sure)

    def picks(self, text: str) -> bool:
        """Return whether this sure record is checked. The gaps vary, so that no pattern in the records escapes."""
        if self._until_next is None:
            # The first check can fall anywhere in the interval, so that short runs get their share of checks too.
            self._until_next = int(digest(text), 16) % USUAL_INTERVAL
        if self._until_next >= 2 * self.interval - 1:
            self._until_next = self.interval - 1
        is_picked = self._until_next == 0
        self._until_next = int(digest(text)[:16], 16) % (2 * self.interval - 1) if is_picked else self._until_next - 1
        return is_picked

    def add(self, *, agreed: bool, read_at: float | None = None) -> None:
        """Note a result, in the order that the records were read. A late one cannot undo a setting aside."""
        before, was_set_aside = (self.results, self.times), self.is_set_aside
        read_at = max(read_at or time.time(), self.times[0])
        place = bisect_right(self.times, read_at)
        self.results = f"{self.results[: place - 1]}{agreed:d}{self.results[place - 1 :]}"[-_CHECKS_KEPT:]
        self.times = (*self.times[:place], read_at, *self.times[place:])[-_CHECKS_KEPT - 1 :]
        self._judge()
        if was_set_aside and not self.is_set_aside:
            self.results, self.times = before
            self._judge()

    @property
    def last_good_time(self) -> float:
        """When it read the last record whose check shows that all was still well.

        A model that is wrong only now and then passes some checks by luck, so it then takes several good ones in a row.
        """
        misses, checks = self.worst
        needed = 1 if misses == checks else math.ceil(math.log(_LUCK) / math.log(1 - misses / checks))
        start = self.results.rfind("1" * needed, 0, len(self.results) - checks)
        return self.times[start + 1]

    @property
    def began_to_fail_untimed(self) -> bool:
        """Whether it began to fail under release 2.0, whose checks all have the time of the upgrade."""
        return self.last_good_time == self.times[0] == self.times[1]

    def _judge(self) -> None:
        """Test every run of results up to the latest, so that a slow decline shows as well as a sudden one."""
        misses = np.cumsum([result == "0" for result in reversed(self.results)], dtype=int)
        chances = bdtrc(misses - 1, np.arange(1, len(misses) + 1), 1 - self._target)
        self._chance = float(chances.min(initial=1))
        self._is_suspicious = bool(chances[: 2 * _CLOSE_INTERVAL].min(initial=1) < _SUSPICIOUS)
        # The worst of those runs: its disagreements, and its length.
        self.worst = (int(misses[chances.argmin()]), int(chances.argmin()) + 1) if self.results else (0, 0)


class SpotCheckedBackend(LearnedBackend, Monitor):
    """Takes the records that it is sure of, and passes on the rest. A spot check is passed on with its answer in it."""

    def __init__(self, settings: ModelSettings, run: RunContext) -> None:
        super().__init__(settings, run)
        if self._facts.threshold is None:
            raise ModelUnavailable(f"it is never sure enough for its target of {self._facts.target:g}")
        self._is_in_use = False
        self._why_no_encoder: str | None = None
        self._has_told_of_new_texts = False
        self.monitor = self
        self.recall(Findings())

    def would_pass_on(self, task: Task) -> bool:
        share = 0 if self._checks.is_set_aside else self._facts.share * (1 - 1 / self._checks.interval)
        return bool(self._without_reading(task)) or int(task.job.row.input.hash[:4], 16) >= share * 16**4

    @property
    def findings(self) -> Findings:
        checks = self._checks
        made = {self._id: CheckResults(checks.results, checks.times)} if self._is_in_use or checks.results else {}
        if not checks.is_set_aside:
            return Findings(made, why_unused=self._why_no_encoder)
        since = datetime.fromtimestamp(checks.last_good_time, UTC)
        return Findings(made, untrusted_since=since, why_unused="it has failed its checks")

    def recall(self, earlier: Findings) -> None:
        stored = earlier.spot_checks.get(self._id, CheckResults())
        self._checks = SpotChecks(self._facts.target, self._facts.share, *stored)
        self._tell_if_set_aside()

    def compare(self, own: Verdict, final: Verdict) -> None:
        check = own.answer if isinstance(own, Rejected) and own.is_for_a_spot_check else None
        # The file may have been learned anew while the record waited in a batch.
        if not check or check.get("model") != self._id:
            return
        mine = None if check["answer"] is None else Accepted(check["answer"], check["values"])
        was_set_aside, read_at = self._checks.is_set_aside, float(check.get("read_at", 0))
        if isinstance(final, Accepted) or final.reason is Reason.NO_MATCH:
            theirs = final if isinstance(final, Accepted) else None
            self._checks.add(agreed=agree(theirs, mine, self.run.brief.schema.shape), read_at=read_at)
        elif final.reason in (Reason.INVALID, Reason.SEVERAL):
            self._checks.add(agreed=False, read_at=read_at)
        if not was_set_aside:
            self._tell_if_set_aside()

    async def open(self) -> None:
        self._is_in_use = True
        if not self._checks.is_set_aside:
            await super().open()

    def _lacks_its_encoder(self, cause: str, message: str) -> None:
        log.warning("%s\nEvery record goes to the fallback.", message)
        self._why_no_encoder = cause

    def _without_reading(self, task: Task) -> Rejected | None:
        # Asked again, it would only repeat itself. A spot check of another learned model has to go to the teacher.
        is_beyond_it = task.scope.subject != WHOLE or len(task.text) > LONGEST_TEXT
        is_not_its_own = task.job.is_asked_again or task.is_spot_check or is_beyond_it
        return Rejected(Reason.PASSED_ON, []) if is_not_its_own or self.findings.why_unused else None

    async def _verdict(self, task: Task, reading: Reading) -> Verdict:
        least = self._facts.threshold or 1
        self._checks.see(is_sure=reading.confidence >= least)
        self._tell_if_seldom_sure()
        if reading.confidence < least:
            return Rejected(Reason.PASSED_ON, [Problem(f"It takes a record only from a confidence of {least:.3f}.")])
        verdict = await super()._verdict(task, reading)
        if isinstance(verdict, Rejected) and verdict.reason is not Reason.NO_MATCH:
            return Rejected(Reason.PASSED_ON, verdict.problems)
        if not self._checks.picks(task.text):
            return verdict
        check = {"model": self._id, "answer": verdict.answer, "values": getattr(verdict, "values", None)}
        check["read_at"] = time.time()
        return Rejected(Reason.PASSED_ON, [Problem("It was sure, and this record was picked as a check.")], check)

    def _tell_if_set_aside(self) -> None:
        if self._checks.is_set_aside:
            misses, checks = self._checks.worst
            log.warning(
                f"{self.settings.name} is set aside: the fallback disagreed with {misses:,} of its last {checks:,} "
                f"checks, and its target is {self._facts.target:g}. Every record now goes to the fallback.\n"
                f"Once the table has rows of the new kind, learn again: {self.settings.learn_command}"
            )
        if self._checks.is_set_aside and self._checks.began_to_fail_untimed:
            log.warning(
                f"The last rows that {self.settings.name} made before the upgrade may be wrong. They stay, since "
                "release 2.0 did not note when it was checked. They have its name in `_model`. Redo them with: "
                f"extract run PIPELINE --refresh --id ID --id ID ...{command_note()}"
            )

    def _tell_if_seldom_sure(self) -> None:
        if self._checks.is_seldom_sure and not self._has_told_of_new_texts:
            self._has_told_of_new_texts = True
            log.warning(
                f"{self.settings.name} is sure of far fewer records than the {self._facts.share:.0%} that it took when "
                "it was learned, so the texts may have changed. While that lasts, the fallback checks them all.\n"
                f"After this run, learn again: {self.settings.learn_command}"
            )
