"""Attachments are read by default, and one that is not read matters as much as it may have held."""

import struct
import zipfile
from base64 import b64decode, b64encode
from binascii import b2a_uu
from random import Random

import pytest
from PIL import Image, ImageDraw, ImageFont

from extract.records import Matters
from extract.sources.documents.mail import reader
from extract.sources.reading import ReadOptions, formats, limits
from tests.support.documents import mail, pdf, saved, word, workbook
from tests.support.mail import BODY, CONTENT, FILES, HTML, HTML_BODY, NAME, PLAIN, msg, parts, records_in, zipped

ALWAYS, IF_LACKING, NEVER = Matters.ALWAYS, Matters.IF_LACKING, Matters.NEVER
CUT_PDF = pdf("Total: 12")[:300]


def with_header_field(archive, offset, value):
    """Change two bytes of the first member's entry in a zip's directory."""
    place = archive.index(b"PK\1\2") + offset
    return archive[:place] + struct.pack("<H", value) + archive[place + 2 :]


def nested(levels):
    return zipped({"in.zip": nested(levels - 1)}) if levels else zipped({"a.txt": "Deep"})


def picture(text, size=(420, 90)):
    image = Image.new("L", size, "white")
    ImageDraw.Draw(image).text((15, 25), text, "black", ImageFont.load_default(30))
    return saved(image.save, "PNG")


def photograph():
    patches = Image.frombytes("RGB", (8, 8), Random(1).randbytes(192))
    return saved(patches.resize((500, 500), Image.Resampling.BICUBIC).save, "JPEG")


def showing(attributes, content):
    """Return a mail whose HTML shows a picture."""
    part = (
        f"Content-Type: image/png\nContent-ID: <a>\nContent-Transfer-Encoding: base64\n\n{b64encode(content).decode()}"
    )
    return parts("related", f'{HTML}<p>Pat</p><img src="cid:a" {attributes}>', part)


def matters(record):
    return {unread.message.partition(": ")[0]: unread.matters for unread in record.unread}


def test_attachments_follow_the_body_under_their_names(texts_of):
    forwarded = mail("Inner", attached={"terms.docm": word("Net 30")}, headers={"Subject": "Terms"})
    signed = b64decode((FILES / "opaque.eml").read_bytes().rpartition(b"base64")[2])
    attached = {
        "Rechnung ü.PDF": pdf("Total: 12"),
        "lines.xlsx": workbook([["sku", "note", "qty"], ["Bolt", None, 4]]),
        "old.eml": forwarded,
        "all.zip": zipped({"2026/": "", "2026/a.csv": "Nut,5", "__MACOSX/2026/._a.csv": "\0", "in.zip": nested(0)}),
        "wide.txt": "Größe".encode("utf-16"),
        "order.xml": '<?xml version="1.0" encoding="ISO-8859-1"?><a>Größe</a>'.encode("latin-1"),
        "noname": word("Net 60"),
        "order.eml.p7m": signed,
        "b.eml.p7m": b64encode(signed),
        "ann.vcf": b"BEGIN:VCARD\nFN:Ann\nPHOTO;ENCODING=b:AAAA\n BBBB\nEND:VCARD\n",
    }
    assert texts_of("m.eml", bytes(mail(attached=attached)))["m.eml"].split("\n\n") == [
        "2 from Acme",
        "--- Attachment: Rechnung ü.PDF ---\nTotal: 12",
        "--- Attachment: lines.xlsx ---\nSheet: Sheet\n| sku | note | qty |\n| Bolt |  | 4 |",
        "--- Attachment: old.eml ---\nSubject: Terms",
        "Inner",
        "--- Attachment: old.eml > terms.docm ---\nNet 30",
        "--- Attachment: all.zip > 2026/a.csv ---\nNut,5",
        "--- Attachment: all.zip > in.zip > a.txt ---\nDeep",
        "--- Attachment: wide.txt ---\nGröße",
        '--- Attachment: order.xml ---\n<?xml version="1.0" encoding="ISO-8859-1"?><a>Größe</a>',
        "--- Attachment: noname ---\nNet 60",
        "--- Attachment: order.eml.p7m > order.eml ---\nThe invoice is attached.",
        "--- Attachment: order.eml.p7m > order.eml > invoice.txt ---\nTotal due 4820.50",
        "--- Attachment: b.eml.p7m > b.eml ---\nThe invoice is attached.",
        "--- Attachment: b.eml.p7m > b.eml > invoice.txt ---\nTotal due 4820.50",
        "--- Attachment: ann.vcf ---\nBEGIN:VCARD\nFN:Ann\nEND:VCARD",
    ]


ONE = zipped({"a.txt": "Net 30"}, zipfile.ZIP_STORED)
# By its name: an attachment, and the path, weight and cause of what is not read.
NOT_READ = {
    "cut.pdf": (CUT_PDF, "cut.pdf", ALWAYS, "cut off"),
    "locked.pdf": (pdf("x", encrypt="secret"), "locked.pdf", ALWAYS, "password"),
    "scan.png": (picture("Total")[:500], "scan.png", ALWAYS, "cut off"),
    "scan.jpg": (b"Not found", "scan.jpg", ALWAYS, "damaged"),
    "order.pdf.gpg": (b"\x85\x01", "order.pdf.gpg", ALWAYS, "encrypted"),
    "plan.dwg": (b"AC1032", "plan.dwg", IF_LACKING, "not read"),
    "talk.pptx": (zipped({"ppt/presentation.xml": "<a/>"}), "talk.pptx", IF_LACKING, "not read"),
    "cut.zip": (ONE[:40], "cut.zip", ALWAYS, "cut off"),
    "changed.zip": (ONE.replace(b"30", b"60"), "changed.zip > a.txt", ALWAYS, "damaged"),
    "locked.zip": (with_header_field(ONE, 8, 1), "locked.zip > a.txt", ALWAYS, "encrypted"),
    "method.zip": (with_header_field(ONE, 10, 9), "method.zip > a.txt", ALWAYS, "method"),
    "bomb.zip": (with_header_field(ONE, 26, 0x1000), "bomb.zip", ALWAYS, "unpacks to over 50,000,000 bytes"),
    "empty.pdf": (b"", "empty.pdf", ALWAYS, "It is empty"),
    "many.zip": (zipped({f"{n}.txt": "x" for n in range(101)}), "many.zip", ALWAYS, "over 100 files"),
    "deep.zip": (nested(2), "deep.zip > in.zip > in.zip > a.txt", ALWAYS, "over 3 levels"),
    "old.eml": (bytes(mail(attached={"a.txt": b"x" * 200}))[:-100], "old.eml", ALWAYS, "The mail's end"),
}
NOT_MISSED = {
    "smime.p7s": b"0\x82",
    "signature.asc": b"-----BEGIN PGP SIGNATURE-----\n",
    "empty.txt": b"",
    "ATT00001.htm": b"<html><body><br></body></html>",
    "image001.png": saved(Image.radial_gradient("L").save, "PNG"),
    "ann.vcf": b"BEGIN:VCARD\nFN:Zo\xeb\nEND:VCARD\n",
    "logo.svg": b"<svg/>" * 2_000,
    "logo.png": picture("Acme")[:500],
    "spacer.gif": saved(Image.new("P", (1, 1)).save, "GIF"),
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    attached = {name: case[0] for name, case in NOT_READ.items()} | NOT_MISSED
    files = {f"{name}.eml": mail(attached={name: content}) for name, content in attached.items()}
    return records_in(tmp_path_factory.mktemp("attached"), files)


@pytest.mark.parametrize("name", NOT_READ)
def test_an_attachment_that_is_not_read_is_named_with_the_cause(records, name):
    record, (_, path, weight, cause) = records[f"{name}.eml"], NOT_READ[name]
    assert matters(record) == {path: weight}
    assert cause in record.unread[0].message


@pytest.mark.parametrize("name", NOT_MISSED)
def test_a_logo_a_signature_or_an_empty_text_never_counts(records, name):
    assert (records[f"{name}.eml"].text, records[f"{name}.eml"].unread) == ("2 from Acme", ())


@pytest.mark.exhaustive
def test_a_photograph_matters_only_to_an_answer_that_lacks_something_and_a_portrait_or_icon_never(tmp_path):
    files = {
        "attached.eml": mail(attached={"a.jpg": photograph()}),
        "large.eml": showing('width=90 style="width:100%"', photograph()),
        "portrait.eml": showing('style="width:90px"', photograph()),
        "icon.eml": showing("width=24 height=24", picture("Acme")),
        "line.eml": showing("width=420 height=90", picture("Total due 4820.50")),
    }
    assert {id: (record.text.split()[-1], matters(record)) for id, record in records_in(tmp_path, files).items()} == {
        "attached.eml": ("[Picture]", {"a.jpg": Matters.IF_LACKING_AND_UNSEEN}),
        "large.eml": ("[Picture]", {}),
        "portrait.eml": ("Pat", {}),
        "icon.eml": ("Pat", {}),
        "line.eml": ("4820.50", {}),
    }
    assert not records_in(tmp_path, {}, ocr=False)["portrait.eml"].unread


@pytest.mark.parametrize(("size", "weight"), [("width=180 height=54", NEVER), ("width=600 height=400", IF_LACKING)])
def test_without_the_extra_a_logo_is_told_by_the_size_that_it_is_shown_in(monkeypatch, size, weight):
    monkeypatch.setattr(formats, "has_documents_extra", lambda: False)
    document = reader.read(showing(size, photograph()).encode(), ReadOptions())
    assert ([unread.matters for unread in document.unread], document.attachments) == ([weight], [])


def test_an_attached_page_needs_no_extra(monkeypatch, tmp_path):
    monkeypatch.setattr(formats, "has_documents_extra", lambda: False)
    record = records_in(tmp_path, {"m.eml": mail(attached={"ATT00001.htm": b"<p>Net 30"})})["m.eml"]
    assert (record.text.split("\n")[-1], record.unread) == ("Net 30", ())


def test_a_file_that_a_script_uuencoded_is_an_attachment(tmp_path):
    full_line, prose = "Bolt,40 " * 5 + "Nut,5", "begin 100 more\n\nTWO"
    whole = f"Subject: x\n\nOne\nbegin 644 a.csv\n{b2a_uu(full_line.encode()).decode()}`\nend\n{prose}\n"
    records = records_in(tmp_path, {"whole.eml": whole, "cut.eml": whole.partition("`")[0]})
    assert records["whole.eml"].text == f"Subject: x\n\nOne\n\n{prose}\n\n--- Attachment: a.csv ---\n{full_line}"
    assert matters(records["cut.eml"]) == {"a.csv": ALWAYS}


def test_an_attachment_that_a_delivery_report_shortens_is_no_damaged_document(tmp_path):
    returned = bytes(mail(attached={"a.pdf": pdf("Total: 12")})).decode()[:1_000]
    report = parts("report", PLAIN + "Not delivered", f"Content-Type: message/rfc822\n\n{returned}")
    assert matters(records_in(tmp_path, {"m.eml": report})["m.eml"]) == {"a.pdf": IF_LACKING}


def test_the_limits_hold_for_all_of_a_records_zip_files_together(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_DOCUMENT_BYTES", 2_000)
    attached = {name: zipped({"a.txt": "x" * 1_000}) for name in ("1.zip", "2.zip")}
    assert matters(records_in(tmp_path, {"m.eml": mail(attached=attached)})["m.eml"]) == {"2.zip > a.txt": ALWAYS}


def test_a_damaged_attachment_leaves_no_row_and_another_format_only_if_the_answer_lacks_something(project, provider):
    project.write("in/damaged.eml", bytes(mail("1 from Acme", attached={"order.zip": ONE[:40]})))
    project.write("in/lacking.eml", bytes(mail("2 from Acme", attached={"order.dwg": b"AC1032"})))
    project.write("in/whole.eml", bytes(mail("3 from Acme", attached={"plan.dwg": b"AC1032"})))
    project.configure(source={"path": "in"})
    project.schema("class Order(BaseModel):\n    vendor: str\n    qty: int | None = None")
    provider.script = lambda seen: {"vendor": "Acme", "qty": None if "2 from" in seen.record else 3}
    assert [(night["requests"], night["ignored_attachments"]) for night in (project.run(), project.run())] == [
        (3, 3),
        (0, 3),
    ]
    assert project.column("qty") == {"whole.eml": 3}
    rejects = project.rejects()
    assert {id: reject["reason"] for id, reject in rejects.items()} == dict.fromkeys(
        ("damaged.eml", "lacking.eml"), "incomplete"
    )
    assert "order.zip: It is cut off" in rejects["damaged.eml"]["problems"]
    assert "plan.dwg: Files of its kind are not read" in project.cli("show", project.file, "whole.eml").stdout


def test_globs_ignore_case_and_reach_inside_zip_files_and_forwarded_mail(tmp_path):
    attached = {
        "A.TXT": b"One",
        "cut.pdf": CUT_PDF,
        "some.zip": zipped({"in/b.txt": "Two", "c.csv": "No"}),
        "orders.zip": zipped({"d.csv": "Three"}),
        "old.eml": mail("No", attached={"e.txt": b"Four"}),
        "cut.zip": ONE[:40],
    }
    record = records_in(tmp_path, {"m.eml": mail(attached=attached)}, attachments=["*.txt", "order*"])["m.eml"]
    assert record.text.split("\n")[3::3] == ["One", "Two", "Three", "Four"]
    assert matters(record) == {"cut.pdf": NEVER, "some.zip > c.csv": NEVER, "old.eml": NEVER, "cut.zip": IF_LACKING}


@pytest.mark.exhaustive
def test_turning_attachments_on_pays_only_for_mail_that_gains_text(project, provider):
    project.write("in/bare.eml", bytes(mail("1 from Acme", attached={"empty.txt": b"\n"})))
    project.write("in/full.eml", bytes(mail(attached={"a.txt": b"Net 30"})))
    project.configure(source={"path": "in", "attachments": False})
    summary = project.run()
    assert (summary["accepted"], summary["ignored_attachments"]) == (2, 2)
    assert "a.txt: To read attachments, take" in project.cli("show", project.file, "full.eml").stdout
    project.configure(source={"attachments": None})
    project.run()
    assert provider.sent()[2:] == ["2 from Acme\n\n--- Attachment: a.txt ---\nNet 30"]


def test_a_mail_that_is_only_an_unread_attachment_is_a_reject(project):
    project.write("in/m.eml", bytes(mail("", attached={"a.txt": b"2 from Acme"}, headers={"Subject": "Order"})))
    project.configure(source={"path": "in", "text": "body", "attachments": False})
    assert project.run(exit_code=None)["ignored_attachments"] == 1
    assert "attachments = false" in project.rejects()["m.eml"]["problems"]


@pytest.mark.exhaustive
def test_a_forgotten_mails_attachments_are_neither_counted_nor_named(project):
    project.write("in/zoe.eml", bytes(mail(attached={"passport.bin": b"x"})))
    project.configure(source={"path": "in"})
    project.run()
    project.cli("forget", project.file, "zoe.eml")
    summary = project.run("--refresh")
    assert (summary["ignored_attachments"], "passport" in summary["stderr"]) == (0, False)


@pytest.mark.exhaustive
def test_a_picture_is_read_where_the_mail_shows_it(tmp_path):
    total = picture("Total due 4820.50")
    part = (
        f"Content-Type: image/png\nContent-ID: <t@x>\nContent-Transfer-Encoding: base64\n\n{b64encode(total).decode()}"
    )
    page = '<p>Before</p><p><img src="cid:t@x"></p><p>After</p>'
    files = {
        "html.eml": parts("alternative", PLAIN + "Before After", parts("related", HTML + page, part, boundary="c")),
        "inline.eml": parts("mixed", PLAIN + "Before", part, PLAIN + "After"),
        "outlook.msg": msg(
            {BODY: "Before After", HTML_BODY: page, "attached": [{NAME: "a", CONTENT: total, 0x3712: "t@x"}]}
        ),
        "attached.eml": mail(attached={"all.zip": zipped({"a.png": total})}),
    }
    records = records_in(tmp_path, files)
    for name, record in records.items():
        (pictured,) = [page for page in record.pages if page.picture]
        assert (pictured.text, record.files[pictured.picture.file], record.unread) == ("Total due 4820.50", total, ())
        assert name == "attached.eml" or record.text.split() == ["Before", "Total", "due", "4820.50", "After"]
    record = records_in(tmp_path, {}, attachments=False)["html.eml"]
    assert (record.text.split(), matters(record)) == (["Before", "After"], {"unnamed.png": NEVER})
