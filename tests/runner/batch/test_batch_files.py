"""A batch's files at the provider: an upload that is not ready at once, and results that do not all come."""

from datetime import timedelta

import pytest

from extract.runner.batch import follow
from extract.store.db.types import now
from tests.support.batch_api import BatchProvider, batch_provider
from tests.support.message_batches import MessageBatchProvider
from tests.support.project import Project, orders
from tests.support.wire import Http, error

provider = pytest.fixture(batch_provider)


@pytest.fixture
def project(project):
    # With a pinned mode, no record goes as an ordinary request first.
    project.configure(model={"mode": "tool"})
    project.records(orders(3))
    return project


def process_uploads_as_azure(provider, *statuses):
    """An upload has each status in turn, one for each look at it."""
    handle, left = provider.handle, list(statuses)

    def handled(method, path, headers, content):
        if method == "POST" and path.endswith("/batches") and left != ["processed"]:
            return error(400, "The file is not processed yet")
        is_a_look = method == "GET" and "/files/" in path and not path.endswith("/content")
        if is_a_look:
            del left[: len(left) > 1]
        elif not (method == "POST" and path.endswith("/files")):
            return handle(method, path, headers, content)
        id = path.rpartition("/")[2] if is_a_look else handle(method, path, headers, content).body["id"]
        return Http(200, {"id": id, "status": left[0], "status_details": "Line 1 is too long"})

    provider.handle = handled


def test_a_batch_is_created_only_once_its_upload_is_processed(project, provider):
    process_uploads_as_azure(provider, "pending", "pending", "running", "processed")
    project.run("--batch")
    provider.finish()
    assert (project.run("--batch")["accepted"], len(provider.submitted)) == (3, 1)


@pytest.mark.parametrize(
    ("statuses", "cause"), [(("pending", "error"), "refused: Line 1 is too long"), (("pending",), "still pending")]
)
def test_an_upload_that_is_never_processed_is_reported_and_deleted(project, provider, monkeypatch, statuses, cause):
    if statuses == ("pending",):
        monkeypatch.setattr("extract.backends.batch.openai._LONGEST_PROCESSING", timedelta(0))
    process_uploads_as_azure(provider, *statuses)
    summary = project.run("--batch", exit_code=1)
    assert cause in summary["message"]
    assert (summary["pending"], provider.batches, provider.files) == (3, {}, {})


def spoil_downloads(provider, spoil):
    def intercept(name, act):
        return Http(200, spoil(act().body)) if name == "download" else act()

    provider.intercept = intercept


def first_line(content):
    return content.splitlines(keepends=True)[0]


SPOILS = {
    "one line": first_line,
    "one line three times": lambda content: first_line(content) * 3,
    "a cut last line": lambda content: content[:-20],
    "one line and a page": lambda content: first_line(content) + "<html>\n<p>Timeout</p>\n</html>\n",
}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("spoil", SPOILS)
@pytest.mark.parametrize("kind", [BatchProvider, MessageBatchProvider])
def test_a_short_download_keeps_the_batch_and_buys_nothing_again(tmp_path, request, kind, spoil):
    provider = kind()
    request.addfinalizer(provider.close)
    project = Project(tmp_path, provider.url)
    project.configure(model={"mode": "tool", "api": "chat" if kind is BatchProvider else "messages"})
    project.records(orders(3))
    project.run("--batch")
    provider.finish()
    spoil_downloads(provider, SPOILS[spoil])
    assert "of its 3 results came" in project.run("--batch", exit_code=1)["message"]
    spoil_downloads(provider, str)
    assert (project.run("--batch")["accepted"], len(provider.submitted)) == (3, 1)


def test_a_file_that_stays_short_holds_up_no_other_record_and_is_taken_before_it_expires(
    project, provider, monkeypatch
):
    project.run("--batch")
    provider.finish()
    spoil_downloads(provider, first_line)
    project.records(orders(4))
    project.run("--batch", exit_code=1)
    assert provider.submitted[1:] == [["4 from Acme"]]
    monkeypatch.setattr(follow, "now", lambda: now() + timedelta(days=28))
    assert (project.run("--batch")["accepted"], len(provider.submitted[2])) == (1, 2)
