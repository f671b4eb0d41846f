"""A goal that the drivers know nothing of: a row whose verdict releases a job about one line of another row."""

import pytest

from extract import Pipeline
from extract.records import Accepted
from extract.runner.model_chain import ModelChain
from extract.runner.trial import extract_all
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal
from extract.store.rows import entries_by_id, rows_in
from extract.store.work import Queue
from extract.tasks import WHOLE_ROW, Goal, Job
from tests.support.batch_api import batch_provider

provider = pytest.fixture(batch_provider)
TEXTS = {"first": "1 from Acme", "second": "Not this line\n2 from Acme"}


class LastLine(Goal):
    name = "last_line"
    variant = None

    def __init__(self, known):
        self._known = known

    def text(self, row):
        return row.input.text.splitlines()[-1]

    async def without_a_request(self, job, by_schema):
        verdict = await by_schema(self._known, job.row)
        return (verdict, "scripted") if isinstance(verdict, Accepted) else None


class Releasing(Goal):
    def __init__(self, job):
        self._job = job

    def follow_ups(self, outcome):
        return [self._job]


@pytest.fixture
def release_second(project, monkeypatch):
    """Each entry is a page of its own, so that `second` is both released and still to be read from the ledger."""
    monkeypatch.setattr("extract.store.db.session.PAGE", 1)
    project.records(TEXTS)
    project.configure(run={"concurrency": 1})

    def starting_with(known):
        def goal_for(queue, entry, row, tasks):
            if row.id != "first":
                return LastLine(known) if tasks.goal == LastLine.name else WHOLE_ROW
            (second,) = rows_in(queue.store, list(entries_by_id(queue.store, ["second"]).values()))
            return Releasing(Job(second, LastLine(known)))

        monkeypatch.setattr(Queue, "goal_for", goal_for)

    return starting_with


@pytest.mark.parametrize(("known_qty", "asked", "qty"), [(7, [], 7), ("many", ["2 from Acme"], 2)])
def test_a_follow_up_joins_the_run_and_is_asked_only_if_its_known_answer_fails(
    project, provider, release_second, known_qty, asked, qty
):
    release_second({"vendor": "Acme", "qty": known_qty})
    assert project.run("--limit", "1")["accepted"] == 2
    assert provider.sent() == ["1 from Acme", *asked]
    assert project.column("qty") == {"first": 1, "second": qty}


def test_a_follow_up_that_is_in_a_batch_is_not_taken_from_the_ledger_again(project, provider, release_second):
    # With no mode pinned, `first` is asked at once, and releases `second` while the batch is being written.
    release_second({})
    project.run("--batch")
    assert provider.submitted == [["2 from Acme"]]
    provider.finish()
    assert project.run("--batch")["stop_reason"] == "finished"
    assert project.column("qty") == {"first": 1, "second": 2}


def test_a_collected_answer_releases_its_follow_up_in_the_same_call(project, provider, release_second):
    release_second({"vendor": "Acme", "qty": 7})
    project.configure(model={"mode": "tool"})
    project.run("--batch", "--limit", "1")
    provider.finish()
    assert project.run("--batch", "--limit", "0")["accepted"] == 2
    assert project.column("qty") == {"first": 1, "second": 7}


def test_a_trial_returns_each_follow_up_with_the_job_that_released_it(project, provider):
    pipeline = Pipeline.load(project.file)
    models = ModelChain(Brief.load(pipeline), pipeline.models, pipeline.run, StopSignal())
    first, second = (Job.of(id, text) for id, text in TEXTS.items())
    first.goal, second.goal = Releasing(second), LastLine({})
    (tried,) = extract_all(models, [first])
    assert [(outcome.job.id, outcome.result.values["qty"]) for outcome in tried.follow_ups] == [("second", 2)]
    assert provider.sent() == ["1 from Acme", "2 from Acme"]
