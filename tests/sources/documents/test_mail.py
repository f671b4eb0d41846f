"""A mail gives what a mail program shows."""

from base64 import b64encode

import pytest
from msgforge import Message

from tests.support.documents import mail, mailbox, pdf, word, workbook

HEADERS = {"From": "Zoë Müller <zoe@acme.example>", "Subject": "Größe", "Date": "Sun, 01 Mar 2026 09:30:00 +0100"}
PLAIN, HTML = "Content-Type: text/plain\n\n", "Content-Type: text/html\n\n"


def parts(kind, *contents, boundary="b"):
    inner = "".join(f"--{boundary}\n{content}\n" for content in contents)
    return f"Content-Type: multipart/{kind}; boundary={boundary}\n\n{inner}--{boundary}--\n"


def labelled(label, body):
    return f"Content-Type: text/plain; charset={label}\n\n".encode() + body


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("options", [{}, {"charset": "iso-8859-1", "cte": "quoted-printable"}, {"cte": "base64"}])
def test_a_mail_is_its_sender_date_subject_and_body(records_of, options):
    message = mail("2 from Café", attached={"terms.txt": b"Not this"}, headers=HEADERS, **options)
    (record,) = records_of("m.eml", bytes(message), keep=["sender", "date"])
    assert record.text == (
        "From: Zoë Müller <zoe@acme.example>\nDate: Sun, 01 Mar 2026 09:30:00 +0100\nSubject: Größe\n\n2 from Café"
    )
    assert record.keep == {"sender": "Zoë Müller <zoe@acme.example>", "date": "2026-03-01 09:30:00+01:00"}


BODIES = {
    "text around an inline file": (
        parts("mixed", PLAIN + "One", "Content-Type: application/pdf\nContent-Disposition: inline\n\n%", PLAIN + "Two"),
        "One\n\nTwo",
    ),
    "an unquoted boundary": (parts("mixed", PLAIN + "One", boundary="----=_Part_1"), "One"),
    "an inline mail": (
        parts("mixed", PLAIN + "FYI", "Content-Type: message/rfc822\n\nSubject: Order\n\n2 from Acme"),
        "FYI\n\nSubject: Order\n\n2 from Acme",
    ),
    "an inline mail in base64": (
        parts(
            "mixed",
            "Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
            + b64encode(b"Subject: Order\n\n2 from Acme").decode(),
        ),
        "Subject: Order\n\n2 from Acme",
    ),
    "a plain part that points to the HTML": (
        parts("alternative", PLAIN + "Please view this mail in an HTML client.", HTML + "<p>Bolts from Acme</p>"),
        "Bolts from Acme",
    ),
    "a plain part with another number": (
        parts("alternative", PLAIN + "We order 2 boxes from Acme", HTML + "We order 3 boxes from Acme"),
        "We order 3 boxes from Acme",
    ),
    "a plain part that says the same": (
        parts("alternative", PLAIN + "2 from *Acme*", HTML + "2 from <b>Acme</b>"),
        "2 from *Acme*",
    ),
    "a plain part that cannot show what is struck out": (
        parts("alternative", PLAIN + "Now 25 19", HTML + "Now <s>25</s> 19"),
        "Now ~~25~~ 19",
    ),
    "a subject in the body's charset": (b"Subject: 5 \x80\n" + labelled("cp1252", b"x"), "Subject: 5 €\n\nx"),
    "an empty plain part": (parts("alternative", PLAIN, HTML + "2 from Acme"), "2 from Acme"),
    "HTML with its pictures": (
        parts(
            "alternative", PLAIN, parts("related", HTML + "2 from Acme", "Content-Type: image/png\n\nx", boundary="c")
        ),
        "2 from Acme",
    ),
    "a signature": (parts("signed", PLAIN + "One", "Content-Type: application/pgp-signature\n\nabc"), "One"),
    "a word that was folded": ("Content-Type: text/plain; format=flowed; delsp=yes\n\nAB-1234 \n5678", "AB-12345678"),
    "folded and quoted lines": (
        "Content-Type: text/plain; format=flowed\n\n> 2 from \n> Acme\nYes, \nplease\n-- \nZoe",
        "> 2 from Acme\nYes, please\n-- \nZoe",
    ),
    "a space after the encoding": ("Content-Transfer-Encoding: Base64 \n\nT25l", "One"),
    "gb2312": (labelled("gb2312", "王喆".encode("gbk")), "王喆"),
    "shift_jis": (labelled("shift_jis", "注文①".encode("cp932")), "注文①"),
    "windows-874": (labelled("windows-874", "ใบแจ้ง".encode("cp874")), "ใบแจ้ง"),
    "ks_c_5601-1987": (labelled("ks_c_5601-1987", "똠방".encode("cp949")), "똠방"),
    "iso-8859-1": (labelled("iso-8859-1", "“5 €”".encode("cp1252")), "“5 €”"),
    "us-ascii": (labelled("us-ascii", "Café".encode()), "Café"),
    "a subject's charset": (f"Subject: =?gb2312?B?{b64encode('喆'.encode('gbk')).decode()}?=\n\nx", "Subject: 喆\n\nx"),
    "a stranger's headers": ("From: <<\nDate: soon\n\nOne", "From: <<\nDate: soon\n\nOne"),
}


def test_the_body_is_what_a_mail_program_shows(project, texts_of):
    for name, (content, _) in BODIES.items():
        project.write(f"in/{name}.eml", content)
    assert texts_of("in") == {f"{name}.eml": shown for name, (_, shown) in BODIES.items()}


@pytest.mark.exhaustive
def test_a_mail_that_does_not_decode_is_a_reject_and_the_rest_go_on(project, provider):
    bad = {
        "wide.eml": ("Subject: x\n\n1 from Elm".encode("utf-16"), "UTF-16"),
        "label.eml": (labelled("utf-8", b"1 from Elm \xff"), "says that it is utf-8 text"),
        "header.eml": (b"Content-Type: text/plain; name*\n\n1 from Elm", "headers is broken"),
        "secret.eml": (b"Content-Type: application/pkcs7-mime\n\nabc", "encrypted"),
        "old.txt": ("1 from Café".encode("cp1252"), "`source.encoding`"),
    }
    for name, (content, _) in bad.items():
        project.write(f"in/{name}", content)
    project.write("in/z.eml", bytes(mail()))
    project.run("--input", "in")
    assert provider.sent() == ["2 from Acme"]
    rejects = project.rejects()
    for name, (_, cause) in bad.items():
        assert rejects[name]["reason"] == "unreadable"
        assert cause in rejects[name]["problems"]


def test_a_mailbox_has_a_record_for_each_mail_and_only_new_ones_are_sent(project, provider):
    mails = [mail(f"{number} from Acme", headers={"Message-ID": f"<{number}@acme.example>"}) for number in (1, 2, 3)]
    nameless = b"Subject: x\n\n4 from Acme\n>From here on\n\nFrom now on\nPrice: 3\n"
    deleted = b"X-Mozilla-Status: 0009\n\n9 from Elm\n"
    project.configure(source={"path": "in.mbox"})
    project.write("in.mbox", mailbox(mails[0], b"Content-Type: text/plain; name*\n\nx\n", nameless, deleted, mails[1]))
    assert project.run()["read"] == 4
    assert "Subject: x\n\n4 from Acme\nFrom here on\n\nFrom now on\nPrice: 3" in provider.sent()
    assert "in.mbox mail 2" in str(project.rejects())
    project.write("in.mbox", mailbox(b"Status: RO\n" + nameless, *mails))
    assert project.run()["requests"] == 1
    assert {id: qty for id, qty in project.column("qty").items() if qty < 4} == {
        f"<{number}@acme.example>": number for number in (1, 2, 3)
    }


def test_outlooks_files_are_read_as_mail_is(records_of):
    message = Message(subject="Größe", html_body="<p>2 from <b>Café</b></p>", sender="zoe@acme.example")
    message.attach_bytes("invoice.pdf", pdf("Total: 12"))
    (record,) = records_of("m.msg", message.as_bytes(), attachments=True, keep=["subject", "sender"])
    assert record.text.endswith("Subject: Größe\n\n2 from Café\n\n--- Attachment: invoice.pdf ---\nTotal: 12")
    assert "zoe@acme.example" in record.keep["sender"]


def test_attachments_follow_the_body_under_their_names(texts_of):
    forwarded = mail("Inner", attached={"terms.docx": word("Net 30")}, headers={"Subject": "Terms"})
    attached = {
        "Rechnung ü.PDF": pdf("Total: 12"),
        "lines.xlsx": workbook([["sku", "note", "qty"], ["Bolt", None, 4]]),
        "lines.csv": b"sku,qty\nNut,5\n",
        "old.eml": forwarded,
    }
    assert texts_of("m.eml", bytes(mail(attached=attached)), attachments=True)["m.eml"].split("\n\n") == [
        "2 from Acme",
        "--- Attachment: Rechnung ü.PDF ---\nTotal: 12",
        "--- Attachment: lines.xlsx ---\nSheet: Sheet\n| sku | note | qty |\n| Bolt |  | 4 |",
        "--- Attachment: lines.csv ---\nsku,qty\nNut,5",
        "--- Attachment: old.eml ---\nSubject: Terms",
        "Inner",
        "--- Attachment: old.eml > terms.docx ---\nNet 30",
    ]


@pytest.mark.exhaustive
def test_an_attachment_that_is_not_read_is_counted_and_named(project):
    deep = mail("Level 4")
    for level in (3, 2, 1):
        deep = mail(f"Level {level}", attached={f"{level + 1}.eml": deep})
    attached = {"cut.pdf": pdf("x")[:300], "files.zip": b"PK", "good.pdf": pdf("Total: 12"), "1.eml": deep}
    project.write("in/m.eml", bytes(mail(attached=attached)))
    project.configure(source={"path": "in"})
    assert project.run()["ignored_attachments"] == 4
    assert "good.pdf: To read attachments, set attachments = true" in project.cli("show", project.file, "m.eml").stdout

    project.configure(source={"attachments": True})
    assert [(night["requests"], night["ignored_attachments"]) for night in (project.run(), project.run())] == [
        (1, 3),
        (0, 3),
    ]
    shown = project.cli("show", project.file, "m.eml").stdout
    for said in (
        "Total: 12",
        "Level 3",
        "cut.pdf: It is cut off",
        "files.zip: Files of its kind",
        "over 3 levels deep",
    ):
        assert said in shown
    assert "Level 4" not in shown


@pytest.mark.exhaustive
def test_turning_attachments_on_pays_only_for_mail_that_gains_text(project, provider):
    project.write("in/bare.eml", bytes(mail("1 from Acme", attached={"files.zip": b"PK"})))
    project.write("in/full.eml", bytes(mail(attached={"a.txt": b"Net 30"})))
    project.configure(source={"path": "in"})
    project.run()
    project.configure(source={"attachments": True})
    project.run()
    assert provider.sent()[2:] == ["2 from Acme\n\n--- Attachment: a.txt ---\nNet 30"]


def test_a_mail_that_is_only_an_unread_attachment_is_a_reject(project):
    project.write("in/m.eml", bytes(mail("", attached={"a.pdf": pdf("2 from Acme")}, headers=HEADERS)))
    project.configure(source={"path": "in", "text": "body"})
    assert project.run(exit_code=None)["ignored_attachments"] == 1
    assert "attachments = true" in project.rejects()["m.eml"]["problems"]


@pytest.mark.exhaustive
def test_a_forgotten_mails_attachments_are_neither_counted_nor_named(project):
    project.write("in/zoe.eml", bytes(mail(attached={"passport.bin": b"x"})))
    project.configure(source={"path": "in"})
    project.run()
    project.cli("forget", project.file, "zoe.eml")
    summary = project.run("--refresh")
    assert (summary["ignored_attachments"], "passport" in summary["stderr"]) == (0, False)
