"""What a run did."""

from dataclasses import asdict, dataclass, field
from typing import Any

from extract.errors import StopReason


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What a run did. However it ended, `read + carried = accepted + rejected + unchanged + skipped + pending`."""

    run_id: str | None = None
    stop_reason: str
    # The cause and the fix, when the run stopped early.
    message: str | None = None
    # Each sentence that was logged as a warning.
    warnings: list[str] = field(default_factory=list)
    read: int = 0
    carried: int = 0
    accepted: int = 0
    rejected: int = 0
    unchanged: int = 0
    skipped: int = 0
    pending: int = 0
    stale: int = 0
    # The stored rows that have a value with no match.
    unmatched: int = 0
    # By table, the rows that were `accepted` and `rejected`. The counts above are of records, apart from those two.
    tables: dict[str, dict[str, int]] = field(default_factory=dict)
    # Under `[kinds]`, the documents that were found to be of no kind.
    other: int = 0
    # Of `accepted`, those that took no request, since the same text had been answered.
    reused: int = 0
    # Of `accepted`, those whose row from an earlier text was replaced.
    replaced: int = 0
    # Of `unchanged`, the rows that `fill` failed on.
    unfilled: int = 0
    # Files and attachments that were not read.
    ignored_files: int = 0
    ignored_attachments: int = 0
    # Records that this run found to have left the source, where `on_missing` is set.
    missing: int = 0
    requests: int = 0
    mode: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    cost_usd: float | None = None
    seconds: float = 0.0
    # By name: `accepted`, `requests`, `input_tokens`, `output_tokens` and `cost_usd`.
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Only from a dry run: `records`, `parts`, `requests`, `input_tokens`, `output_tokens` and `cost_usd`.
    estimate: dict[str, Any] | None = None

    @property
    def exit_code(self) -> int:
        return StopReason(self.stop_reason).exit_code

    def as_dict(self) -> dict[str, Any]:
        """Return the object that `extract run --json` prints."""
        return asdict(self)
