"""One bad file costs one record, and what is not read is reported."""

import json
import os
import resource
import signal
import struct
import subprocess
import sys
import zipfile
import zlib
from io import BytesIO
from pathlib import Path

import pytest
import xlsxwriter

from extract.sources.reading import limits
from extract.sources.tables import delimited
from tests.support.documents import backdated, mail, mailbox, pdf, with_part, word
from tests.support.mail import zipped
from tests.support.project import wait_until
from tests.support.sheets import Sheet

# Python's mail parser takes minutes over this header.
HANGS = b"Content-Type: text/plain; " + b"a=b;" * 300_000 + b"\n\n1 from Elm"


def under_2_gb(project, **variables):
    """A run's exit code and summary, with each of its processes capped."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30,) * 2)

    process = project.start(preexec_fn=cap, env=os.environ | variables)
    summary, stderr = process.communicate()
    assert "Traceback" not in stderr
    return process.returncode, json.loads(summary)


def docx_of_10_gb():
    """The same packed block over and over, since packing that much would take a minute."""
    packer, blocks = zlib.compressobj(wbits=-15), 1_000
    block = packer.compress(bytes(10_000_000)) + packer.flush(zlib.Z_FULL_FLUSH)
    with zipfile.ZipFile(file := BytesIO(word("1 from Elm")), "a") as archive:
        archive.writestr("word/footnotes.xml", block * blocks + packer.flush())
        member = archive.getinfo("word/footnotes.xml")
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, 10_000_000 * blocks
    content = bytearray(file.getvalue())
    struct.pack_into("<H", content, member.header_offset + 8, zipfile.ZIP_DEFLATED)
    return bytes(content)


@pytest.mark.exhaustive
def test_every_good_file_is_a_row_and_each_bad_one_a_reject(project):
    good = {"a.pdf": pdf("2 from Acme"), "m.docx": word("2 from Acme"), "z.eml": bytes(mail()), "z.html": "2 from Acme"}
    bad = {
        "cut.pdf": (pdf("1 from Elm", "More")[:-200], "It is cut off"),
        "locked.pdf": (pdf("1 from Elm", encrypt="secret"), "It is encrypted"),
        "login.pdf": ("<html>Please sign in", "It is not a PDF"),
        "blank.pdf": (pdf(""), "It holds no text"),
        "long.pdf": (pdf(*["x"] * (limits.PAGES + 1)), "2,001 pages"),
        "bomb.docx": (docx_of_10_gb(), "unpacks to over"),
        "cut.docx": (word("1 from Elm")[:-200], "It is cut off"),
        "half.docx": (with_part(word("1 from Elm"), "word/document.xml", lambda xml: xml[:-50]), "It is damaged"),
        "hangs.eml": (HANGS, "It took over 5 s"),
        "empty.eml": (b"", "It is empty"),
        "plain.msg": (bytes(mail()), "not an Outlook message"),
        "plain.mbox": (bytes(mail()), "no mailbox"),
        "mac.mbox": (b"From zoe\rSubject: x\r\r1 from Elm\r", "CR alone"),
    }
    for name, content in (good | {name: content for name, (content, _) in bad.items()}).items():
        project.write(f"in/{name}", content)
    os.mkfifo(project.folder / "in/pipe.txt")
    os.truncate(project.write("in/large.pdf", "%PDF-"), 3_000_000_000)
    causes = {name: cause for name, (_, cause) in bad.items()} | {"pipe.txt": "pipe", "large.pdf": "100,000,000 bytes"}
    project.configure(source={"path": "in"})
    exit_code, summary = under_2_gb(project, EXTRACT_READ_TIMEOUT="5")
    assert (exit_code, summary["accepted"]) == (0, len(good)), summary
    assert project.rows().keys() == good.keys()
    rejects = project.rejects()
    assert {id: reject["reason"] for id, reject in rejects.items()} == dict.fromkeys(causes, "unreadable")
    assert {id: reject["problems"] for id, reject in rejects.items() if causes[id] not in reject["problems"]} == {}


def workers_of(process):
    children = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for listing in children for pid in listing.read_text().split()]


def busy_worker(process):
    """Once it has had a second of CPU, and so is at work on its file."""

    def busy():
        ticks = {pid: int(Path(f"/proc/{pid}/stat").read_text().split()[13]) for pid in workers_of(process)}
        return [pid for pid, used in ticks.items() if used > os.sysconf("SC_CLK_TCK")]

    wait_until(busy)
    return busy()[0]


@pytest.mark.kills
@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_a_parser_that_crashes_costs_its_file_and_ctrl_c_ends_one_that_hangs(project):
    project.write("in/a.eml", HANGS)
    project.write("in/b.eml", bytes(mail()))
    project.configure(source={"path": "in"})
    worker = busy_worker(process := project.start())
    process.send_signal(signal.SIGINT)
    assert json.loads(process.communicate()[0])["stop_reason"] == "interrupted"
    assert not Path(f"/proc/{worker}").exists()

    os.kill(busy_worker(process := project.start()), signal.SIGSEGV)
    assert json.loads(process.communicate()[0])["accepted"] == 1
    assert "It crashed its reader" in project.rejects()["a.eml"]["problems"]


def test_a_bad_document_is_rejected_once_and_read_again_when_it_changes(db_project):
    project = db_project
    backdated(project.write("in/a.pdf", pdf("2 from Acme")[:-200]))
    project.configure(source={"path": "in"})
    assert [project.run(exit_code=None)["rejected"] for _ in range(2)] == [1, 0]
    project.write("in/a.pdf", pdf("2 from Acme"))
    assert project.run()["accepted"] == 1
    assert not project.rejects()


@pytest.mark.exhaustive
def test_a_file_that_goes_bad_keeps_its_row_and_costs_nothing_once_mended(project):
    project.configure(source={"path": "in"})
    for content in (pdf("2 from Acme"), b"", pdf("2 from Acme")):
        project.write("in/a.pdf", content)
        project.run(exit_code=None)
        assert project.column("qty") == {"a.pdf": 2}
        assert bool(project.rejects()) == project.column("_stale")["a.pdf"] == (not content)
    assert sum(run["requests"] for run in project.status()["runs"]) == 1


@pytest.mark.exhaustive
def test_a_reviewer_can_type_in_what_could_not_be_read(project, provider):
    for name in ("a", "b"):
        backdated(project.write(f"in/{name}.pdf", pdf(name, encrypt="secret")))
    project.configure(source={"path": "in"})
    project.run(exit_code=None)
    sheet = Sheet(project).accept("a.pdf", vendor="Acme", qty="2")
    assert "It is encrypted" in sheet["a.pdf"]["_problem"]
    sheet["b.pdf"]["_action"] = "retry"
    sheet.back()
    for flags in ((), ("--refresh",), ("--retry-rejected",)):
        project.run(*flags, exit_code=None)
        assert project.column("qty") == {"a.pdf": 2}
        assert list(project.rejects()) == ["b.pdf"]
    assert not provider.requests


@pytest.mark.exhaustive
def test_a_file_that_ran_out_of_time_is_read_again_on_request(project, monkeypatch):
    backdated(project.write("in/a.pdf", pdf(*["2 from Acme"] * 20)))
    project.configure(source={"path": "in"})
    monkeypatch.setenv("EXTRACT_READ_TIMEOUT", "0.0001")
    assert project.run(exit_code=None)["rejected"] == 1
    monkeypatch.delenv("EXTRACT_READ_TIMEOUT")
    assert project.run()["unchanged"] == 1
    assert project.run("--retry-rejected")["accepted"] == 1


def test_a_bad_table_stops_the_run_unless_it_is_to_be_skipped(project, provider):
    backdated(project.write("in/a.csv", 'id,text\nx,1 from Elm\ny,"never closed\n'))
    backdated(project.write("in/b.csv", "id,text\nb,2 from Acme\n"))
    project.configure(source={"path": "in"})
    project.run(exit_code=2)
    project.configure(source={"on_bad_file": "skip"})
    for _ in range(2):
        summary = project.run(exit_code=3)
        assert (summary["stop_reason"], summary["read"], summary["ignored_files"]) == ("bad_files", 1, 1)
        assert "a.csv line 3" in summary["message"]
    assert provider.sent() == ["2 from Acme"]


def test_a_skipped_table_does_not_bring_back_an_earlier_files_text(project):
    backdated(project.write("in/1.csv", "id,text\na,1 from Acme\n"))
    project.write("in/2.csv", "id,text\na,2 from Acme\n")
    project.configure(source={"path": "in", "on_duplicate": "last", "on_bad_file": "skip"})
    project.run()
    project.write("in/2.csv", 'id,text\na,"2 from')
    assert project.run(exit_code=3)["requests"] == 0
    assert project.column("qty") == {"a": 2}


def test_nothing_is_taken_from_a_file_that_changes_while_it_is_read(project, monkeypatch):
    whole = "id,text\nb,3 from Birch\na,25 from Acme\n"
    project.write("input.csv", "id,text\na,25 from Acme\n")
    project.run()
    project.write("input.csv", whole[:-4])
    records = delimited.records

    def while_the_writer_goes_on(file):
        yield from records(file)
        project.write("input.csv", whole)

    with monkeypatch.context() as patch:
        patch.setattr(delimited, "records", while_the_writer_goes_on)
        summary = project.run()
    assert (summary["read"], summary["ignored_files"], summary["requests"]) == (0, 1, 0)
    assert "changed while it was read" in summary["stderr"]
    assert project.run()["requests"] == 1
    assert project.column("vendor") == {"a": "Acme", "b": "Birch"}


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("cell", "exit_code"),
    [('<c t="n" r="XFD1048576"><v>1</v></c>', 2), ('<c r="C{row}" t="s"><v>0</v></c>', 0)],
    ids=["a far cell", "a long text that every row shares"],
)
def test_a_small_workbook_cannot_fill_memory(project, cell, exit_code):
    rows = "".join(f'<row r="{row}">{cell.format(row=row)}</row>' for row in range(3, 40_000)).encode()
    with xlsxwriter.Workbook(file := BytesIO()) as start:
        sheet = start.add_worksheet()
        sheet.write(0, 0, "title" * 6_000)
        sheet.write_row(1, 0, ["id", "text", "unused"])
    book = file.getvalue()
    last = b'<row r="40000"><c r="A40000"><v>1</v></c><c r="B40000" t="str"><v>2 from Acme</v></c></row></sheetData>'
    project.write(
        "in.xlsx", with_part(book, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"</sheetData>", rows + last))
    )
    project.configure(source={"path": "in.xlsx"})
    found, summary = under_2_gb(project)
    assert (found, summary["accepted"]) == (exit_code, 0 if exit_code else 1), summary


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "liteparse", None)


def test_without_the_extra_documents_are_counted_and_the_install_line_is_shown(project, no_extra):
    for name in ("a.pdf", "b.docx", "c.html", "d.mbox", "e.png", "stray.zip"):
        project.write(f"in/{name}", "x")
    project.configure(source={"path": "in"})
    summary = project.run(exit_code=3)
    assert (summary["stop_reason"], summary["ignored_files"]) == ("bad_files", 6)
    assert "pip install" in summary["message"]
    assert "'liteparse" in summary["message"]

    project.write("in/m.eml", bytes(mail("<p>2 from Acme", "html", attached={"a.pdf": pdf("x")})))
    project.write("in/n.eml", bytes(mail(attached={"logo.png": b"\x89PNG\r\n", "a.zip": zipped({"a.txt": "Net 30"})})))
    summary = project.run()
    assert (summary["accepted"], summary["ignored_files"], summary["ignored_attachments"]) == (1, 6, 1)
    reject = project.rejects()["m.eml"]
    assert (reject["reason"], "'liteparse" in reject["problems"]) == ("incomplete", True)
    assert "'liteparse" in summary["stderr"]
    assert "'liteparse" in project.run("--input", "in/a.pdf", exit_code=2)["message"]


def test_a_stray_file_alone_is_no_failure(project):
    project.write("in/stray.zip", "x")
    assert "Left out 1 file." in project.cli("run", project.file, "--input", "in").stdout


@pytest.mark.exhaustive
def test_an_id_past_ascii_is_found_in_any_locale(project):
    project.write("in/größe.txt", "2 from Acme")
    project.configure(source={"path": "in"})
    project.run()
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert json.loads(project.start(env=env).communicate()[0])["unchanged"] == 1
    command = [sys.executable, "-m", "extract", "show", project.file, "größe.txt"]
    assert b"2 from Acme" in subprocess.run(command, env=env, capture_output=True, check=True).stdout


@pytest.mark.exhaustive
@pytest.mark.parametrize(("name", "id"), [("a.mbox", None), ("a.eml", "message_id")])
def test_a_mended_file_closes_its_reject_though_its_mail_has_another_id(db_project, name, id):
    project, good = db_project, mail(headers={"Message-ID": "<1@acme.example>"})
    project.write(f"in/{name}", b"\0\0junk")
    project.configure(source={"path": "in", "id": id})
    project.run(exit_code=None)
    sheet = Sheet(project).accept(name, vendor="Elm", qty="1")
    project.write(f"in/{name}", bytes(good) if id else mailbox(good))
    project.run()
    sheet.back(exit_code=None)
    assert (list(project.rows()), project.rejects()) == (["<1@acme.example>"], {})


def test_an_unreadable_mail_has_the_id_that_its_headers_give(records_of):
    content = b"Message-ID: <1@acme.example>\nContent-Type: text/plain; charset=utf-8\n\n\xff"
    (record,) = records_of("a.eml", content, id="message_id")
    assert (record.id, bool(record.unreadable)) == ("<1@acme.example>", True)


def test_a_file_that_is_out_of_reach_for_a_night_has_not_changed(project):
    project.write("in/b.txt", "2 from Acme")
    (project.folder / "in/a.txt").symlink_to(backdated(project.write("share/a.txt", "1 from Acme")))
    project.configure(source={"path": "in"})
    project.run()
    (project.folder / "share").rename("away")
    assert "a.txt: It cannot be opened" in project.run()["stderr"]
    (project.folder / "away").rename("share")
    assert [project.run()[key] for key in ("requests", "stale")] == [0, 0]
    assert project.sql("SELECT * FROM extract_rejects") == []
