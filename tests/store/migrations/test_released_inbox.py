"""An inbox that release 2.0 has read is not sent again under today's defaults and readers."""

import json
import shutil

import pytest

from extract.sources.reading import formats
from tests.store.make_release import WITH_OCR, at_a_fixed_address
from tests.store.migrations import test_released_format
from tests.store.migrations.test_released_format import restore, stored_in
from tests.support import parsing
from tests.support.documents import mail, mailbox, need_ocr

provider, readings, no_workers = test_released_format.provider, parsing.readings, parsing.no_workers
pytestmark = pytest.mark.usefixtures("no_workers")
# The mail that was never sent, and the two of `REST`, whose rejects have to be told apart.
PARSED = [".eml"] * 3
# What release 2.0 took for a mail after each of the two that it cut short. Both have this id.
REST = "cae66941d9efbd404e4d88758ea67670"
SCANS = ["scan.pdf", "scan.png"]
ATTACHED = "--- Attachment: order.pdf ---\n4 from Cedar"


@pytest.fixture
def inbox(own, db_project, provider, monkeypatch):
    restore(db_project, own.parent)
    shutil.copytree(own / "in", db_project.folder / "in")
    held = json.loads((own / "provider.json").read_text(encoding="utf-8"))
    provider.files, provider.batches = held["files"], held["batches"]
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1}
    at_a_fixed_address(db_project, provider, monkeypatch)
    source = WITH_OCR | {"ocr": need_ocr()} if own.parent.name == "inbox-with-ocr" else {}
    db_project.configure(evidence=True, source={"path": "in", "keep": ["to"], **source})
    return db_project


def night(project, *flags):
    """A run, which ends with the earlier release's batch still open."""
    summary = project.run(*flags, exit_code=None)
    assert summary["stop_reason"] == "batch_open", summary
    return summary


def stored(project):
    """The texts, the rows and the reasons of the open rejects."""
    texts = {line["record_id"]: line["text"] for line in project.sql("SELECT * FROM extract_records")}
    return texts, project.rows(), {id: reject["reason"] for id, reject in project.rejects().items()}


def after_the_first_night(project, provider):
    night(project)
    provider.sent()
    return stored(project)


def parse_all_again(project):
    """Lose what is remembered of the files, as a run does when they are away for a night."""
    project.sql("DELETE FROM extract_files")


def move_all(project):
    (project.folder / "in").rename(project.folder / "done")
    (project.folder / "in").mkdir()
    (project.folder / "done").rename(project.folder / "in/done")


@pytest.mark.quick_cases(1)
@stored_in("inbox")
def test_the_first_night_parses_and_sends_only_what_was_never_sent(inbox, provider, readings):
    texts, rows = {line["record_id"]: line["text"] for line in inbox.sql("SELECT * FROM extract_records")}, inbox.rows()
    summary = night(inbox)
    (sent,) = provider.sent()
    assert ("The order unsent" in sent, ATTACHED in sent, readings, summary["stale"]) == (True, True, PARSED, 0)
    assert "Left 3 documents rejected as `unreadable`" in summary["stderr"]
    assert "Attachments are read, and are sent" in summary["stderr"]
    now = stored(inbox)
    assert (now[0], {id: now[1][id] for id in rows}) == (texts | {"unsent.eml": sent}, rows)
    assert now[2] == dict.fromkeys([REST, *SCANS], "unreadable") | {"<clashing@acme>": "duplicate_id"}
    # A reviewer can be shown what the earlier release rejected.
    assert "Kept, " in inbox.cli("show", inbox.file, "scan.png").stdout

    # Spelling out the defaults is no change.
    inbox.configure(source={"attachments": True, "ocr": True, "encoding": "UTF8", "id": "id"})
    assert (night(inbox)["warnings"], provider.sent(), readings) == ([], [], PARSED)
    provider.finish()
    provider.sent()
    assert inbox.run("--batch")["accepted"] == 1
    assert (provider.sent(), stored(inbox)[0]["batched.eml"]) == ([], texts["batched.eml"])


@pytest.mark.exhaustive
@stored_in("inbox", kinds=["sqlite"])
def test_moving_or_parsing_the_files_changes_no_text_row_or_reject(inbox, provider, readings):
    inbox.configure(source={"ocr": False})
    rows = inbox.rows()
    move_all(inbox)
    night(inbox)
    assert ["unsent" in text for text in provider.sent()] == [True]
    before = stored(inbox)
    assert ({id: before[1][id] for id in rows}, len(before[1]), len(before[2])) == (rows, len(rows) + 1, 4)
    assert {*readings} == {".eml", ".txt"}
    parse_all_again(inbox)
    night(inbox)
    assert (stored(inbox), provider.sent()) == (before, [])


@pytest.mark.exhaustive
@stored_in("inbox", kinds=["sqlite"])
def test_installing_the_extras_new_packages_after_the_first_night_sends_no_stored_record(inbox, provider, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(formats, "has_documents_extra", lambda: False)
        inbox.run("--limit", "0", exit_code=None)
    night(inbox)
    assert [ATTACHED in text and "unsent" in text for text in provider.sent()] == [True]


@pytest.mark.program
@stored_in("inbox-with-ocr")
def test_what_was_read_with_ocr_and_attachments_is_not_read_or_sent_again(inbox, provider, readings):
    night(inbox)
    assert (["unsent" in text for text in provider.sent()], readings) == ([True], PARSED)
    before = stored(inbox)
    assert ATTACHED in before[0]["attached.eml"]
    parse_all_again(inbox)
    night(inbox)
    assert (stored(inbox), provider.sent()) == (before, [])


@pytest.mark.exhaustive
@stored_in("inbox", kinds=["sqlite"])
def test_only_a_setting_that_bears_on_a_record_sends_it_again(inbox, provider):
    def sent_with(**source):
        inbox.configure(source=source)
        night(inbox)
        return sorted(text.partition("The order ")[2].split()[0] for text in provider.sent())

    after_the_first_night(inbox, provider)
    assert sent_with(ocr=False, encoding="cp1252", attachments=["*.pdf"]) == []
    assert sent_with(attachments=False) == ["unsent"]
    assert sorted(stored(inbox)[2]) == ["<clashing@acme>", REST, *SCANS]
    # The answer to the first text of `unsent` is still there.
    assert sent_with(attachments=True) == ["attached", "batched", "boxed"]


@pytest.mark.exhaustive
@stored_in("inbox", kinds=["sqlite"])
def test_a_setting_that_is_changed_with_the_upgrade_has_its_effect(inbox, provider):
    inbox.configure(source={"text": "subject", "keep": ["to", "sender"], "ocr": False})
    inbox.run(exit_code=None)
    assert "plain" in provider.sent()
    assert inbox.column("sender")["plain.eml"] == "zoe@acme.example"


@pytest.mark.exhaustive
@stored_in("inbox", kinds=["sqlite"])
def test_the_unreadable_scans_are_read_when_the_rejects_are_retried(inbox, provider):
    before, _, _ = after_the_first_night(inbox, provider)
    inbox.configure(model={"images": "off"})
    night(inbox, "--retry-rejected")
    texts, rows, _ = stored(inbox)
    assert (texts, {*SCANS} <= {*rows}) == (before | {"scan.pdf": "6 from Elm", "scan.png": "3 from Birch"}, True)


@pytest.mark.exhaustive
@stored_in("inbox", kinds=["sqlite"])
def test_a_refresh_applies_todays_reading(inbox):
    inbox.configure(source={"ocr": False})
    inbox.run("--refresh", exit_code=None)
    texts, _, _ = stored(inbox)
    assert (ATTACHED in texts["attached.eml"], texts["<cut@acme>"].endswith("ring twice.")) == (True, True)


@pytest.mark.exhaustive
@stored_in("inbox", kinds=["sqlite"])
def test_no_piece_of_a_mail_that_was_cut_leaves_the_source_until_that_mail_is_refreshed(inbox, provider):
    inbox.configure(source={"on_missing": "delete", "ocr": False})
    assert night(inbox)["missing"] == 0
    box = inbox.folder / "in/unescaped.mbox"
    inbox.write("in/renamed.mbox", box.read_bytes() + mailbox(mail("The order later")))
    box.unlink()
    provider.sent()
    assert (night(inbox)["missing"], ["later" in text for text in provider.sent()]) == (0, [True])
    night(inbox, "--refresh", "--id", "<cut@acme>")
    assert [text.endswith("ring twice.") for text in provider.sent()] == [True]
    ids = stored(inbox)[0].keys()
    assert (night(inbox, "--refresh")["missing"], stored(inbox)[0].keys()) == (1, ids)


@pytest.mark.exhaustive
@stored_in("inbox", kinds=["sqlite"])
def test_a_new_copy_of_a_stored_mail_is_no_clash(inbox, provider):
    before = after_the_first_night(inbox, provider)
    headers = {"From": "zoe@acme.example", "Cc": "al@acme.example", "Subject": "copied", "Message-ID": "<copied@acme>"}
    inbox.write("in/later.mbox", mailbox(mail("The order copied", headers=headers | {"X-Label": "later"})))
    night(inbox)
    assert (stored(inbox), provider.sent()) == (before, [])
