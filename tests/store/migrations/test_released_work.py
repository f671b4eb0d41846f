"""Work that a release left open goes on where it was. `stop_with_every_kind_of_work_open` tells what was left."""

import pytest

from tests.store.make_release import AT_WORK, AT_WORK_KEYS, AT_WORK_LINES, read_what_is_asked
from tests.store.migrations import test_released_format
from tests.store.migrations.test_released_format import stored_in
from tests.support.long_orders import stored_lines
from tests.support.tickets import fields_of
from tests.support.wire import error

provider = test_released_format.provider
in_a_batch = test_released_format.in_a_batch
LAST_PART_OF_ONLINE = "Order from Acme\n[…]\nItem online-18 x 1\nItem online-19 x 1\nTotal: 20"


@pytest.fixture
def at_work(in_a_batch, provider):
    in_a_batch.configure(**AT_WORK_KEYS)
    provider.script = read_what_is_asked
    return in_a_batch


def texts_in(requests):
    return sorted(text for seen in requests for text in seen.shared.values() or [seen.record])


def assert_that_every_row_is_right(project):
    assert project.column("note") == dict.fromkeys(AT_WORK, "read") | {"unfilled": None}
    assert {id: stored_lines(project, id) for id in AT_WORK} == AT_WORK_LINES
    assert [id for id, is_stale in project.column("_stale").items() if is_stale] == ["unfilled"]
    assert (project.rejects(), project.status()["batches"]) == ({}, [])


def finish_the_work_in_batches(project, provider):
    """Collect the open batch and one more. Return the requests that were not in the release's own batch."""
    provider.finish()
    provider.sent()
    summary = project.run("--batch", "--fill")
    assert [summary[key] for key in ("accepted", "pending", "stop_reason")] == [5, 5, "batch_open"]
    provider.finish()
    assert project.run("--batch", "--fill")["stop_reason"] == "finished"
    return provider.requests


@pytest.mark.quick_cases(1)
@stored_in("at-work")
def test_batches_finish_the_open_work_and_ask_for_nothing_that_was_answered(at_work, provider):
    requests = finish_the_work_in_batches(at_work, provider)
    unanswered = [AT_WORK[id] for id in ("between", "failed", "retried", "retried-row")]
    assert texts_in(requests) == sorted([*unanswered, LAST_PART_OF_ONLINE])
    (resumed,) = (seen for seen in requests if seen.re_ask)
    assert (resumed.record, "do not add up" in resumed.re_ask) == (AT_WORK["between"], True)
    assert (provider.ordinary, provider.files) == ([], {})
    assert_that_every_row_is_right(at_work)


@pytest.mark.quick_cases(1)
@stored_in("at-work")
def test_an_online_run_finishes_the_half_read_text_and_leaves_the_open_batch_its_records(at_work, provider):
    at_work.configure(model={"records_per_request": 1})
    ids = ("failed", "online", "retried", "retried-row", "batched", "filling", "shared-1", "shared-2", "unfilled")
    summary = at_work.run(*(word for id in ids for word in ("--id", id)))
    # A record that has failed before goes last.
    assert provider.sent() == [AT_WORK["retried"], AT_WORK["retried-row"], LAST_PART_OF_ONLINE, AT_WORK["failed"]]
    assert summary["accepted"] == 4
    provider.finish()
    provider.sent()
    at_work.run("--batch", "--limit", "0")
    at_work.run()
    assert provider.sent() == [AT_WORK["between"]]
    assert_that_every_row_is_right(at_work)


@pytest.mark.exhaustive
@stored_in("at-work")
def test_a_dry_run_and_a_run_with_no_room_send_nothing_and_count_the_open_work(at_work, provider):
    before = at_work.dump()
    at_work.run("--dry-run")
    assert at_work.dump() == before
    summary = at_work.run("--limit", "0")
    assert [summary[key] for key in ("read", "unchanged", "pending", "stop_reason")] == [13, 3, 10, "batch_open"]
    assert provider.requests == provider.calls == []
    assert [batch["requests"] for batch in at_work.status()["batches"]] == [3]


@pytest.mark.exhaustive
@stored_in("at-work")
def test_a_failed_fill_is_asked_again_only_by_name(at_work, provider):
    at_work.run("--fill", "--id", "unfilled")
    assert [(seen.record, fields_of(seen)) for seen in provider.requests] == [(AT_WORK["unfilled"], ["note"])]
    assert at_work.column("note")["unfilled"] == "read"


@pytest.mark.exhaustive
@stored_in("at-work")
def test_the_run_in_which_a_record_failed_counts_towards_its_reject(at_work, provider):
    at_work.configure(model={"records_per_request": 1})
    provider.script = lambda seen: error(500, "Broken") if "failed" in seen.record else read_what_is_asked(seen)
    at_work.run("--id", "retried", "--id", "failed", exit_code=None)
    assert at_work.rejects() == {}
    at_work.run("--id", "retried-row", "--id", "failed", exit_code=None)
    assert list(at_work.rejects()) == ["failed"]
