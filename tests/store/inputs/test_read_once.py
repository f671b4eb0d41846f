"""An unchanged file is not opened, and a record whose raw content is unchanged is not paid for again."""

import os

import pytest

from extract.pages import Content
from extract.sources.documents import plain
from extract.sources.folders.folder import is_settled
from extract.sources.reading.document import Document
from tests.support.documents import backdated, mail, pdf, workbook
from tests.support.project import wait_until
from tests.support.sheets import Sheet

FILES = {"a.csv": "id,text\na,{} from Acme\nblank,\n", "a.txt": "{} from Acme"}


def edit_in_the_same_time(path, content):
    """As when an archive with fixed times is unpacked over the file."""
    before = path.stat()
    path.write_text(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("name", FILES)
def test_an_untouched_file_is_not_opened(db_project, monkeypatch, name):
    project = db_project
    backdated(project.write(f"in/{name}", FILES[name].format(2)))
    project.configure(source={"path": "in"})
    monkeypatch.setattr("extract.sources.folders.local.is_settled", lambda time: True)
    first = project.run()
    monkeypatch.delattr("extract.sources.read.Source._records")
    monkeypatch.delattr("hashlib.file_digest")
    second = project.run()
    assert (second["read"], second["skipped"], second["unchanged"]) == (first["read"], first["skipped"], 1)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", FILES)
def test_an_edit_that_keeps_a_files_size_and_time_is_noticed(project, name):
    path = backdated(project.write(f"in/{name}", FILES[name].format(2)))
    project.configure(source={"path": "in"})
    wait_until(lambda: is_settled(path.stat().st_ctime_ns))
    project.run()
    edit_in_the_same_time(path, FILES[name].format(3))
    wait_until(lambda: is_settled(path.stat().st_ctime_ns))
    project.run()
    assert list(project.column("qty").values()) == [3]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", FILES)
def test_a_file_whose_time_cannot_yet_show_a_second_write_is_opened_again(project, monkeypatch, name):
    path = project.write(f"in/{name}", FILES[name].format(2))
    project.configure(source={"path": "in"})
    with monkeypatch.context() as patch:
        patch.setattr("time.time_ns", lambda: path.stat().st_mtime_ns)
        project.run()
    edit_in_the_same_time(path, FILES[name].format(3))
    project.run()
    assert list(project.column("qty").values()) == [3]


def test_other_settings_read_a_file_again(project):
    backdated(project.write("input.csv", "id,text,body,team\na,2 from Acme,3 from Acme,red\n"))
    project.run()
    project.configure(source={"keep": ["team"]})
    assert (project.run()["requests"], project.column("team")) == (0, {"a": "red"})
    project.configure(source={"text": "body"})
    project.run()
    assert project.column("qty") == {"a": 3}


@pytest.mark.exhaustive
def test_a_new_reader_sends_nothing_and_reopens_no_correction(db_project, provider, monkeypatch):
    project = db_project
    for name in ("a", "b"):
        project.write(f"in/{name}.txt", "2 from Acme")
    project.configure(source={"path": "in"})
    project.run()
    Sheet(project, "fix.csv", "--id", "a.txt").accept("a.txt", qty="7").back()
    monkeypatch.setattr(plain, "read", lambda content, options: Document(Content("3 from Acme")))
    for name in ("a", "b"):
        backdated(project.folder / f"in/{name}.txt")
    # Another setting has the files parsed again.
    project.configure(source={"keep": ["subject"]})
    assert (project.run()["unchanged"], project.rejects()) == (2, {})
    project.run("--refresh", "--id", "b.txt")
    assert provider.sent() == ["2 from Acme", "3 from Acme"]
    assert project.column("qty") == {"a.txt": 7, "b.txt": 3}


@pytest.mark.exhaustive
def test_a_document_that_is_saved_again_with_the_same_text_is_not_sent(project):
    project.configure(source={"path": "a.pdf"})
    for compression, requests in ((0, 1), (1, 0)):
        project.write("a.pdf", pdf("2 from Acme", pageCompression=compression))
        assert project.run()["requests"] == requests


@pytest.mark.exhaustive
def test_an_unchanged_table_still_clashes_with_a_new_one_and_wins_when_that_is_gone(project):
    backdated(project.write("in/1.csv", "id,text\na,1 from Acme\n"))
    project.configure(source={"path": "in"})
    project.run()
    later = backdated(project.write("in/2.csv", "id,text\na,2 from Acme\n"))
    project.run(exit_code=None)
    assert project.rejects()["a"]["reason"] == "duplicate_id"
    project.configure(source={"on_duplicate": "last"})
    project.run()
    assert project.column("qty") == {"a": 2}
    later.unlink()
    project.run()
    assert project.column("qty") == {"a": 1}


def test_a_dry_run_and_a_run_that_stops_leave_no_record_unread(project):
    backdated(project.write("input.csv", "id,text\n" + "".join(f"r{n},{n} from Acme\n" for n in range(1, 4))))
    project.run("--dry-run")
    assert project.run("--limit", "1")["pending"] == 2
    assert project.run()["accepted"] == 2


@pytest.mark.exhaustive
def test_forget_leaves_no_trace_among_the_known_files(db_project):
    project = db_project
    backdated(project.write("in/zoe-muller.txt", "2 from Acme"))
    backdated(project.write("in/t.csv", "id,text\nyara-said,3 from Acme\nb,4 from Acme\n"))
    project.configure(source={"path": "in"})
    project.run()
    project.cli("forget", project.file, "zoe-muller.txt", "yara-said")
    for flags in ((), ("--refresh",), ()):
        summary = project.run(*flags)
        assert (summary["read"], summary["skipped"]) == (3, 2)
        assert "zoe-muller" not in project.dump()
        assert "yara-said" not in project.dump()


@pytest.mark.exhaustive
def test_below_the_source_folder_an_id_is_the_same_however_the_file_is_reached(project):
    for day in (1, 2):
        project.write(f"in/day{day}/invoice.txt", f"{day} from Acme")
    (project.folder / "link").symlink_to("in/day2")
    project.configure(source={"path": "in"})
    reached = ("in/day1", "in/day2/invoice.txt", "in/*/*.txt", "link", "in/day1/../day2", "in")
    assert [project.run("--input", path)["requests"] for path in reached] == [1, 1, 0, 0, 0, 0]
    assert project.column("qty") == {"day1/invoice.txt": 1, "day2/invoice.txt": 2}


@pytest.mark.exhaustive
def test_a_changed_row_is_noticed_in_an_old_workbook_with_merged_cells(project):
    header = ["id", "text", "team"]
    project.configure(source={"keep": ["team"]})
    backdated(project.write("jan.xlsx", workbook([header, ["a", "1 from Acme", "red"], ["b", "2 from Acme", "blue"]])))
    later = workbook([header, ["a", "1 from Acme", "red"], ["b", "9 from Acme", None]], merged=["C2:C3"])
    backdated(project.write("feb.xlsx", later))
    for name in ("jan.xlsx", "feb.xlsx"):
        project.run("--input", name)
    assert (project.column("qty")["b"], project.column("team")["b"]) == (9, "red")


@pytest.mark.exhaustive
def test_a_change_of_format_alone_sends_nothing(project):
    project.configure(source={"path": "a.xlsx", "text": ["text", "code"]})
    requests = []
    for formats in ({"C2": "00000"}, {}, {}):
        project.write("a.xlsx", workbook([["id", "text", "code"], ["a", "2 from Acme", 42]], formats))
        requests.append(project.run(exit_code=None)["requests"])
    assert requests[1:] == [0, 0]


@pytest.mark.exhaustive
def test_a_documents_kept_values_follow_its_name_and_the_settings(project):
    project.configure(source={"path": "in", "id": "message_id", "keep": ["id", "body"]})
    path = project.write("in/new.eml", bytes(mail(attached={"a.txt": b"Net 30"}, headers={"Message-ID": "<1@a>"})))
    project.run()
    path.rename("in/done.eml")
    assert (project.run()["requests"], project.column("id")) == (0, {"<1@a>": "done.eml"})
    project.configure(source={"attachments": True})
    project.run()
    assert project.column("body")["<1@a>"].endswith("Net 30")


def test_what_is_known_of_other_inputs_lapses(project):
    for day in (1, 2, 3):
        project.run("--input", backdated(project.write(f"day{day}.csv", "id,text\na,2 from Acme\n")))
        project.sql("UPDATE extract_files SET read_at = read_at - 4 * 86400")
    assert len(project.sql("SELECT * FROM extract_files")) == 2


def test_a_night_with_the_same_files_compares_no_record(db_project, monkeypatch):
    project = db_project
    project.records({"gone": "1 from Acme", "a": "2 from Acme"})
    project.run("--limit", "0")
    project.records({"a": "2 from Acme", "blank": " ", "b": "3 from Acme"})
    project.run("--limit", "0")
    # Written anew with the same bytes, as by a nightly export.
    project.records({"a": "2 from Acme", "blank": " ", "b": "3 from Acme"})
    monkeypatch.delattr("extract.store.inputs.sync.Sync.run")
    monkeypatch.delattr("extract.sources.read.Source._records")
    counts = ("read", "carried", "accepted", "unchanged", "skipped")
    assert [[night[key] for key in counts] for night in (project.run(), project.run())] == [
        [3, 1, 3, 0, 1],
        [3, 0, 0, 2, 1],
    ]


@pytest.mark.exhaustive
def test_the_same_files_are_compared_again_after_anything_else_has_changed_the_ledger(project):
    project.records({"a": "2 from Acme", "b": "3 from Acme"})
    backdated(project.folder / "input.csv")
    project.run()
    project.run("--input", project.write("other.csv", "id,text\na,9 from Acme\n"))
    project.run()
    assert project.column("qty") == {"a": 2, "b": 3}
    project.cli("forget", project.file, "b")
    summary = project.run()
    assert (summary["unchanged"], summary["skipped"]) == (1, 1)
