"""How a run ends when its provider fails: the reason, the cause and the fix."""

from typing import NamedTuple

from extract.backends.http import Adjust, Failure
from extract.errors import RunStopped, StopReason
from extract.records import Reason
from extract.wording import setting

_ADVICE = {
    StopReason.AUTH: "{key_advice}",
    StopReason.QUOTA: "Add credit or raise the spending limit, then run again.",
    StopReason.PROVIDER: "Check {name}, {api} and {base_url} (most end in /v1).",
    Adjust.ONLY_IN_BATCHES: "If this is a batch deployment, it takes no ordinary request, so its mode cannot be tried "
    "out. Pin one, such as {pinned}, and run with --batch. Otherwise check {name}.",
}
_NOT_THE_RECORDS = "It refuses a test request too, so the records that are left stay pending."
_OF_THE_PROMPT = {
    Reason.TOO_LONG: "Shorten the schema, instructions or examples, or use a model with a larger context.",
    Reason.REFUSED: "Look for the cause in the schema, instructions or examples.",
}


class StopMessages(NamedTuple):
    """One model's messages. `where` is its address, and `section` is its section of the pipeline file."""

    where: str
    section: str
    key_advice: str
    is_pinned: bool

    def of(self, failure: Failure) -> RunStopped:
        remedy, cause = failure.remedy, f"{self.where} answered {failure.message}"
        if isinstance(remedy, StopReason) or remedy is Adjust.ONLY_IN_BATCHES:
            names = {key: setting(self.section, key) for key in ("name", "api", "base_url")}
            pinned = setting(self.section, 'mode = "tool"')
            advice = _ADVICE[remedy].format(key_advice=self.key_advice, pinned=pinned, **names)
            return RunStopped(remedy if isinstance(remedy, StopReason) else StopReason.PROVIDER, f"{cause}\n{advice}")
        unpin = f' If it is the mode that it refuses, set {setting(self.section, "mode")} to "auto".' * self.is_pinned
        advice = _OF_THE_PROMPT.get(remedy, "") if isinstance(remedy, Reason) else ""
        advice = advice or f"Mend what it names, or run again when it is back.{unpin}"
        return RunStopped(StopReason.PROVIDER, f"{cause}\n{_NOT_THE_RECORDS} {advice}")

    def unreachable(self, failure: Failure) -> RunStopped:
        advice = f"Check {setting(self.section, 'base_url')}, and that the server is running."
        return RunStopped(StopReason.PROVIDER, f"Cannot reach {self.where}: {failure.message}\n{advice}")

    def silent(self, failure: Failure, seconds: float) -> RunStopped:
        told = f", and asks for a wait of {failure.retry_after:.0f} s" if failure.retry_after else ""
        cause = f"{self.where} has given no answer for {seconds:.0f} s{told}: {failure.message}"
        return RunStopped(StopReason.PROVIDER, f"{cause}\nRun again when it is back.")


def left_unanswered(records: int, last_failure: str) -> RunStopped:
    """Return the stop of a run that got through its work, but for some records on which the provider failed."""
    return RunStopped(
        StopReason.PROVIDER,
        f"The provider failed on {records:,} of the records: {last_failure}\n"
        "They stay pending, and the next run tries them again.",
    )
