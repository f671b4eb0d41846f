"""A mail gives what a mail program shows."""

from base64 import b64encode

import pytest
from msgforge import Message

from extract.records import Matters
from extract.sources.documents.mail import calendars, reader
from extract.sources.documents.mail.mailbox import mails_in
from extract.sources.reading import ReadOptions
from tests.support.documents import mail, mailbox, pdf
from tests.support.mail import FILES, HTML, PLAIN, parts, records_in

HEADERS = {"From": "Zoë Müller <zoe@acme.example>", "Subject": "Größe", "Date": "Sun, 01 Mar 2026 09:30:00 +0100"}


def labelled(label, body):
    return f"Content-Type: text/plain; charset={label}\n\n".encode() + body


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("options", [{}, {"charset": "iso-8859-1", "cte": "quoted-printable"}, {"cte": "base64"}])
def test_a_mail_is_its_sender_date_subject_and_body(records_of, options):
    message = mail("2 from Café", headers=HEADERS, **options)
    (record,) = records_of("m.eml", bytes(message), keep=["sender", "date"])
    assert record.text == (
        "From: Zoë Müller <zoe@acme.example>\nDate: Sun, 01 Mar 2026 09:30:00 +0100\nSubject: Größe\n\n2 from Café"
    )
    assert record.keep == {"sender": "Zoë Müller <zoe@acme.example>", "date": "2026-03-01 09:30:00+01:00"}


MANY = "".join(f"word{number} " for number in range(50))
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
    **{
        f"a plain part that lacks {what}": (parts("alternative", PLAIN + MANY + plain, HTML + MANY + page), MANY + text)
        for what, plain, page, text in [
            ("one word", "do ship", "do not ship", "do not ship"),
            ("a power", "10 6", "10<sup>6</sup>", "10^6"),
            ("a tick", "Yes No", "&#9746; Yes No", "☒ Yes No"),
            ("a minus", "5", "-5", "-5"),
        ]
    },
    "a page of pictures with a word of its own": (
        parts("alternative", PLAIN + MANY, HTML + "<img src=x>Cancelled"),
        f"Cancelled\n\n{MANY.strip()}",
    ),
    "signed in its own lines": (
        PLAIN + "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nOne\n- -5\n"
        "-----BEGIN PGP SIGNATURE-----\n\niQEz\n-----END PGP SIGNATURE-----\n",
        "One\n-5",
    ),
    "iso-2022-jp": (labelled("iso-2022-jp", b"\x1b$BCm-!|bJ8\x1b(I1\x1b(B5"), "注①髙文ｱ5"),
    "euc-jp": (labelled("euc-jp", b"\xad\xea\xc3\xed"), "㈱注"),
    "a plain part that cannot show what is struck out": (
        parts("alternative", PLAIN + "Now 25 19", HTML + "Now <s>25</s> 19"),
        "Now ~~25~~ 19",
    ),
    "a plain part that says what the HTML hides": (
        parts("alternative", PLAIN + "2 from Acme or Elm", HTML + "<img src=x>2 from Acme <i hidden>or Elm</i>"),
        "2 from Acme",
    ),
    "a plain part with one more number": (
        parts("alternative", PLAIN + "Total 12. Corrected total 9999.", HTML + "Total 12."),
        "Total 12.",
    ),
    "a plain part for HTML that is a picture from the web": (
        parts("alternative", PLAIN + "2 from Acme", HTML + "<img src=https://example.com/a.png>Acme"),
        "2 from Acme",
    ),
    "a picture that the HTML hides": (
        parts("related", HTML + "One<img hidden src=cid:a>", "Content-Type: image/png\nContent-ID: <a>\n\nx"),
        "One",
    ),
    "a version for a watch": (parts("alternative", "Content-Type: text/watch-html\n\nHi", HTML + "One"), "One"),
    "a mail that is signed as a whole": (
        (FILES / "opaque.eml").read_bytes(),
        "From: Pat <pat@example.com>\nSubject: Invoice\n\nThe invoice is attached.\n\n"
        "--- Attachment: invoice.txt ---\nTotal due 4820.50",
    ),
    "a report with the start of a mail": (
        parts(
            "report",
            PLAIN + "Not delivered",
            "Content-Type: message/delivery-status\n\nAction: failed\n\nStatus: 5.1.1",
            "Content-Type: message/rfc822\n\nSubject: Order\nContent-Type: multipart/mixed; boundary=c\n",
        ),
        "Not delivered\n\nAction: failed\n\nStatus: 5.1.1\n\nSubject: Order",
    ),
    "a subject in the body's charset": (b"Subject: 5 \x80\n" + labelled("cp1252", b"x"), "Subject: 5 €\n\nx"),
    "an empty plain part": (parts("alternative", PLAIN, HTML + "2 from Acme"), "2 from Acme"),
    "HTML with its pictures": (
        parts(
            "alternative",
            PLAIN,
            parts(
                "related",
                HTML + "2 from Acme<img src=cid:a>",
                "Content-ID: <a>\nContent-Type: image/png\n\nx",
                boundary="c",
            ),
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
    "a Japanese subject": ("Subject: =?ISO-2022-JP?B?GyRCQ20tIUo4GyhC?=\n\nx", "Subject: 注①文\n\nx"),
    "a stranger's headers": ("From: <<\nDate: soon\n\nOne", "From: <<\nDate: soon\n\nOne"),
}


def test_the_body_is_what_a_mail_program_shows(tmp_path):
    records = records_in(tmp_path, {f"{name}.eml": content for name, (content, _) in BODIES.items()})
    assert {id: record.text for id, record in records.items()} == {
        f"{name}.eml": shown for name, (_, shown) in BODIES.items()
    }
    assert [id for id, record in records.items() if record.unread] == ["text around an inline file.eml"]


@pytest.mark.exhaustive
def test_a_mail_that_does_not_decode_is_a_reject_and_the_rest_go_on(project, provider):
    bad = {
        "wide.eml": ("Subject: x\n\n1 from Elm".encode("utf-16"), "UTF-16"),
        "label.eml": (labelled("utf-8", b"1 from Elm \xff"), "says that it is utf-8 text"),
        "header.eml": (b"Content-Type: text/plain; name*\n\n1 from Elm", "headers is broken"),
        "secret.eml": (b"Content-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nabc", "encrypted"),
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
    (record,) = records_of("m.msg", message.as_bytes(), keep=["subject", "sender"])
    assert record.text.endswith("Subject: Größe\n\n2 from Café\n\n--- Attachment: invoice.pdf ---\nTotal: 12")
    assert "zoe@acme.example" in record.keep["sender"]


def test_a_part_of_the_body_that_does_not_decode_costs_only_itself():
    document = reader.read(parts("mixed", PLAIN + "One", PLAIN + "© Lists").encode("cp1252"), ReadOptions())
    assert (document.body.text, [unread.matters for unread in document.unread]) == ("One", [Matters.ALWAYS])


def test_recipients_and_the_address_for_replies_are_shown_and_can_be_kept(records_of):
    head = "Subject: Order\nCc: bo@x.example\nReply-To: Ann <ann@x.example>\nCc: cy@x.example\nTo: me@x.example\n"
    (record,) = records_of("m.eml", f"{head}From: noreply@x.example\n\nHi\n", keep=["to", "cc", "reply_to"])
    assert record.text == (
        "From: noreply@x.example\nTo: me@x.example\nCc: bo@x.example, cy@x.example\nReply-To: Ann <ann@x.example>\n"
        "Subject: Order\n\nHi"
    )
    assert record.keep == {"to": "me@x.example", "cc": "bo@x.example, cy@x.example", "reply_to": "Ann <ann@x.example>"}


def split(tmp_path, content):
    (path := tmp_path / "in.mbox").write_bytes(content)
    return [(found.content, found.cut_off) for found in mails_in(path)]


@pytest.mark.parametrize(
    "lines",
    [
        b"From 9:30 the depot is open.\nNote: bring 40 crates.",
        b"From 9:30\nTo: 17:00",
        b"From Monday\nDate: 3 March\nFrom: Leeds",
        b"From Monday 1 March 9:30 we are closed\nSubject: to change",
        b"From Mon Mar  1 09:00:00 2027\nNote: new prices",
    ],
)
def test_a_mailbox_is_not_cut_at_a_line_of_a_body(tmp_path, lines):
    first, second = b"Subject: 1\n\nHours:\n\n" + lines + b"\n", b"Subject: 2\n\nHi\n"
    assert split(tmp_path, mailbox(first, second)) == [(first, None), (second, None)]


@pytest.mark.parametrize(
    "line",
    [
        b"From - Mon Mar 01 09:00:00 2027",
        b"From 1789@xxx Mon Mar 01 09:00:00 +0000 2027",
        b"From pat at example.com  Mon Mar  1 09:00 CET 2027",
        b"From pat@example.com Mon, 1 Mar 2027 09:00:00 +0100",
        b"From pat@example.com 2027-03-01T09:00:00Z",
        b"From pat@example.com",
        b"From ",
    ],
)
def test_a_mailbox_is_cut_at_each_programs_line_between_mails(tmp_path, line):
    assert split(tmp_path, (line + b"\nSubject: 1\n\nHi\n\n") * 2) == [(b"Subject: 1\n\nHi\n", None)] * 2


def test_a_mail_that_is_cut_off_gives_no_row(project):
    whole = bytes(mail("1 from Acme", attached={"a.txt": b"Net 30. " * 40}))
    project.write("in/cut.eml", whole[:-200])
    project.write("in/hours.mbox", (FILES / "from_time.mbox").read_bytes())
    project.write("in/cut.mbox", mailbox(mail(), mail("3 from Acme, and", headers={"Message-ID": "<3@x>"}))[:-4])
    project.configure(source={"path": "in"})
    assert project.run(exit_code=None)["read"] == 5
    cut = {id: reject["reason"] for id, reject in project.rejects().items() if "cut off" in reject["problems"]}
    assert cut == {"cut.eml": "incomplete", "<3@x>": "incomplete"}
    assert "bring 40 crates" in project.cli("show", project.file, "<m4@example.com>").stdout


LONG = "Bitte schicken Sie vierzig Kisten für Müller nach Köln, " * 4
BASE64, QUOTED = (bytes(mail(LONG, cte=encoding)).decode() for encoding in ("base64", "quoted-printable"))
MIXED, PAGE = parts("mixed", PLAIN + "One", PLAIN + "Two"), "<html><body><p>One</p><p>Two</p></body></html>"


def first_lines(text, count):
    return "".join(text.splitlines(keepends=True)[:count])


CUT = {
    "in a part": MIXED[:-9],
    "between two parts": first_lines(MIXED, 6),
    "before its first part has begun": first_lines(MIXED, 4)[:-5],
    "after the line that starts its second part": first_lines(MIXED, 7),
    "in the HTML version": parts("alternative", PLAIN + "One Two", HTML + PAGE)[:-26],
    "in a character": parts("mixed", "Content-Type: text/plain; charset=utf-8\n\n5 €").encode()[:-8],
    "in its headers": "From: pat@example.com\nSubject: Ord",
    "in a page": HTML + PAGE[:-20],
    "at the end of a line of a page": HTML + "<html><body>\n" + "<p>One</p>\n" * 3,
    "in a page that is one div": HTML + "<div>\n<div>One</div>\n",
    "at the end of a line of base64": first_lines(BASE64, 6),
    **{f"in base64, {count}": first_lines(BASE64, 7)[:-count] for count in (10, 11, 12, 13)},
    "at a soft line break": first_lines(QUOTED, 6),
    "after a soft line break": first_lines(QUOTED, 7)[:-40],
    "after a server had it": "Received: from a.example\n\nSend 40 cra",
    "in an escape": QUOTED[: QUOTED.rindex("=C3") + 2],
    "short of its length": "Content-Length: 500\n\nOne\n",
}
SLOPPY = {
    "no last line end": "Subject: x\n\nOne",
    "no body": "Subject: x\n",
    "a last line that starts a part": MIXED[:-3] + "\n",
    "an indented last line": MIXED.replace("--b--", " --b--"),
    "no end to its inner parts": parts("mixed", parts("alternative", PLAIN + "One", boundary="c")[:-7]),
    "no end after a whole page": parts("alternative", PLAIN + "One Two", HTML + PAGE)[:-6],
    "half a signature": parts("signed", PLAIN + "One", "Content-Type: application/pgp-signature\n\nabc")[:-8],
    "whole base64": BASE64.rstrip(),
    "base64 with no padding": "Content-Transfer-Encoding: base64\n\nT25lcw\n",
    "a last soft line break": "Content-Transfer-Encoding: quoted-printable\n\nOne=\n",
    "tags that are left open": HTML + "<html><body><p>One",
    "a script's page with no end": HTML + "<html><body><p>One</p>\n",
}


@pytest.mark.parametrize("name", CUT | SLOPPY)
def test_a_cut_is_told_from_a_careless_end(name):
    content = (CUT | SLOPPY)[name]
    document = reader.read(content.encode() if isinstance(content, str) else content, ReadOptions())
    assert [(one.matters, "cut off" in one.message) for one in document.unread] == [(Matters.ALWAYS, True)] * (
        name in CUT
    )


INVITATION = """BEGIN:VCALENDAR
METHOD:REQUEST
BEGIN:VEVENT
SUMMARY:Site visit
DTSTART;TZID=W. Europe Standard Time:20270420T140000
DURATION:PT1H30M
RRULE:FREQ=MONTHLY;BYDAY=3TU;UNTIL=20271231T225900Z
EXDATE;TZID=Europe/Berlin:20270817T140000
LOCATION:Mill Lane\\, Leeds
ORGANIZER;CN=Pat:mailto:pat@example.com
ATTENDEE;CN=Ann;PARTSTAT=ACCEPTED:mailto:ann@exa
 mple.com
ATTENDEE;ROLE=OPT-PARTICIPANT:mailto:bo@example.com
DESCRIPTION:Bring the drawings.
BEGIN:VALARM
DESCRIPTION:Reminder
END:VALARM
END:VEVENT
END:VCALENDAR
"""
MEETING = """Item: Meeting request
Title: Site visit
Start: Tuesday 2027-04-20 14:00 UTC+02:00 (W. Europe Standard Time)
End: Tuesday 2027-04-20 15:30 UTC+02:00 (W. Europe Standard Time)
Repeats: every month on the third Tuesday, until Friday 2027-12-31 23:59 UTC+01:00
Not on: Tuesday 2027-08-17 14:00 UTC+02:00
Location: Mill Lane, Leeds
Organizer: Pat <pat@example.com>
Required attendees: Ann <ann@example.com> (accepted)
Optional attendees: bo@example.com

Bring the drawings."""


def test_an_invitation_is_shown_once_with_its_time_place_and_people(tmp_path):
    versions = parts(
        "alternative", PLAIN + "Bring the drawings.", f"Content-Type: text/calendar\n\n{INVITATION}", boundary="c"
    )
    days = b"DTSTART;VALUE=DATE:20270301\nDTEND;VALUE=DATE:20270303"
    holiday = b"BEGIN:VCALENDAR\nBEGIN:VEVENT\n%b\nEND:VEVENT\nEND:VCALENDAR" % days
    files = {
        "both.eml": parts("mixed", versions, f"Content-Disposition: attachment; filename=invite.ics\n\n{INVITATION}"),
        "file.eml": mail("Hi", attached={"a.ics": INVITATION.encode(), "b.ics": holiday}),
        "sloppy.eml": mail("Hi", attached={"a.ics": holiday.replace(b"20270301", b"1 March")}),
    }
    records = records_in(tmp_path, files)
    assert records["both.eml"].text == MEETING
    assert records["file.eml"].text == (
        f"Hi\n\n--- Attachment: a.ics ---\n{MEETING}\n\n--- Attachment: b.ics ---\n"
        "Item: Appointment\nStart: Monday 2027-03-01, all day\nEnd: Tuesday 2027-03-02, all day"
    )
    assert "DTSTART;VALUE=DATE:1 March" in records["sloppy.eml"].text


def test_each_invitation_has_its_own_zone_though_the_names_are_the_same():
    for hours in ("+05", "-03"):
        rule = f"BEGIN:STANDARD\nDTSTART:16010101T000000\nTZOFFSETFROM:{hours}00\nTZOFFSETTO:{hours}00\nEND:STANDARD"
        zone = f"BEGIN:VTIMEZONE\nTZID:Customized\n{rule}\nEND:VTIMEZONE"
        event = "BEGIN:VEVENT\nDTSTART;TZID=Customized:20270301T090000\nEND:VEVENT"
        document = calendars.read(f"BEGIN:VCALENDAR\n{zone}\n{event}\nEND:VCALENDAR".encode(), ReadOptions())
        assert f"09:00 UTC{hours}:00" in document.body.text
