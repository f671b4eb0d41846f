"""An Outlook file, and winmail.dat, give what Outlook shows."""
# ruff: noqa: RUF001

import struct
from base64 import b64decode
from datetime import UTC, datetime

import pytest

from extract.records import Matters
from extract.sources.documents.mail.outlook import msg as reader
from extract.sources.reading import ReadOptions, Unreadable
from tests.support.documents import mail
from tests.support.mail import (
    BODY,
    CLASS,
    CONTENT,
    EPOCH,
    FILES,
    HTML_BODY,
    METHOD,
    NAME,
    RTF,
    SUBJECT,
    Ansi,
    msg,
    packed_rtf,
    records_in,
    winmail,
)
from tests.support.needs import public_data

CODE_PAGE, SENT_AS, LOCALE = 0x3FFD, 0x3FDE, 0x3FF1
APPOINTMENT, TASK, ADDRESS = 0x62002, 0x62003, 0x62004
PAT = 'From: "Pat Example" <pat@example.com>\nDate: Mon, 01 Mar 2027 09:00:00 +0000\n'
SIGNED = b64decode((FILES / "opaque.eml").read_bytes().rpartition(b"base64")[2])
INVOICE = "The invoice is attached.\n\n--- Attachment: invoice.txt ---\nTotal due 4820.50"


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def shown(item):
    return reader.read(msg(item), ReadOptions()).whole.text


def in_winmail(body, item, cut=None):
    return bytes(mail(body, attached={"winmail.dat": winmail(item)[:cut]}))


KOREAN = {SUBJECT: Ansi("주문".encode("cp949")), BODY: Ansi(b"40")}
READ = {
    "ansi_russian.msg": (None, PAT + "Subject: Счёт за март\n\nПросим оплатить сорок ящиков до пятницы."),
    "ansi_japanese.msg": (None, PAT + "Subject: 注文の件\n\n四十箱を注文します。"),
    "ansi_utf8_label.msg": (None, PAT + "Subject: Bestellung\n\nVierzig Kisten für Müller."),
    "exchange_sender.msg": (None, PAT + "Subject: Order\n\nPlease send 40 crates."),
    "meeting.msg": (
        None,
        PAT + "Subject: Site visit\n\nItem: Meeting request\nStart: Tuesday 2027-04-20 12:00 UTC\n"
        "End: Tuesday 2027-04-20 13:00 UTC\nLocation: Mill Lane depot\n\nPlease bring the drawings.",
    ),
    "signed.msg": (None, PAT + "Subject: Invoice\n\n" + INVOICE),
    "opaque.msg": (msg({CLASS: "IPM.Note.SMIME", "attached": [{NAME: "smime.p7m", CONTENT: SIGNED}]}), INVOICE),
    "names.msg": (
        msg({LOCALE: 1042, "attached": [{NAME: Ansi("송장.txt".encode("cp949")), CONTENT: b"12"}, {CONTENT: KOREAN}]}),
        "--- Attachment: 송장.txt ---\n12\n\n--- Attachment: 주문 ---\nSubject: 주문\n\n40",
    ),
    "winmail.eml": (
        None,
        "From: pat@example.com\nSubject: Invoice\n\nSee the file.\n\n"
        "--- Attachment: invoice.txt ---\nTotal due 4820.50",
    ),
    "winmail with the same body.eml": (
        in_winmail("Now 25 19", {RTF: packed_rtf(r"{\rtf1 Now {\strike 25} 19}")}),
        "Now ~~25~~ 19",
    ),
    "winmail with a meeting and a mail.eml": (
        in_winmail(
            "Come along",
            {
                CLASS: "IPM.Schedule.Meeting.Request",
                (APPOINTMENT, 0x8208): "Depot",
                "attached": [{CONTENT: {SUBJECT: "Plan", "attached": [{NAME: "größe.txt", CONTENT: b"40 m"}]}}],
            },
        ),
        "Come along\n\nItem: Meeting request\nLocation: Depot\n\n--- Attachment: Plan ---\nSubject: Plan\n\n"
        "--- Attachment: Plan > größe.txt ---\n40 m",
    ),
}
NOT_READ = {
    "cut winmail.eml": (in_winmail("Hi", {BODY: "Send 40 crates"}, cut=-9), Matters.ALWAYS, "winmail.dat: It is cut"),
    "link.msg": (msg({BODY: "Hi", "attached": [{NAME: "a.pdf", METHOD: 7}]}), Matters.IF_LACKING, "only a link"),
    "not fetched.msg": (msg({BODY: "Hi", "attached": [{NAME: "a.pdf", METHOD: 1}]}), Matters.ALWAYS, "download"),
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    files = {name: case[0] or (FILES / name).read_bytes() for name, case in (READ | NOT_READ).items()}
    return records_in(tmp_path_factory.mktemp("outlook"), files)


@pytest.mark.parametrize("name", READ)
def test_a_file_gives_what_outlook_shows(records, name):
    assert (records[name].text, records[name].unread) == (READ[name][1], ())


@pytest.mark.parametrize("name", NOT_READ)
def test_what_an_outlook_file_lacks_is_reported(records, name):
    (unread,), (_, matters, cause) = records[name].unread, NOT_READ[name]
    assert (unread.matters, cause in unread.message) == (matters, True)


@pytest.mark.parametrize(
    ("text", "codec", "labels"),
    [
        ("Zażółć", "cp1250", {SENT_AS: 28592}),
        ("Τιμή 5 €", "cp1253", {CODE_PAGE: 1253, LOCALE: 1033, SENT_AS: 20127}),
        ("Счёт", "cp1251", {LOCALE: 1033, SENT_AS: 20866}),
        ("Счёт", "cp1251", {LOCALE: 1049, SENT_AS: 65001}),
        ("Счёт", "utf-8", {LOCALE: 1049, SENT_AS: 65001}),
        ("發票", "cp950", {LOCALE: 1028}),
        ("发票", "gbk", {LOCALE: 2052}),
        ("5 × 7", "cp1252", {LOCALE: 1042, SENT_AS: 28591}),
        ("ใบแจ้ง", "cp874", {SENT_AS: 874}),
        ("“5 €” café", "cp1252", {SENT_AS: 65001}),
        ("“5 €” café", "cp1252", {}),
    ],
)
def test_an_ansi_file_is_decoded_by_its_own_code_page(text, codec, labels):
    assert shown({**labels, SUBJECT: Ansi(text.encode(codec) + b"\0")}) == f"Subject: {text}"


def test_html_is_in_the_charset_that_the_mail_was_sent_in():
    assert shown({SENT_AS: 20866, LOCALE: 1049, HTML_BODY: "<p>Счёт</p>".encode("koi8-r")}) == "Счёт"


def test_exchanges_people_have_their_internet_addresses():
    def person(name, kind):
        return {0x3001: name, 0x3003: f"/O=X/CN={name}", 0x39FE: f"{name.lower()}@example.com", 0x0C15: kind}

    entry = bytes(4) + bytes.fromhex("812b1fa4bea310199d6e00dd010f540200000180")
    entry += "Sales\0SMTP\0sales@example.com\0".encode("utf-16le")
    senders = {0x0C1A: "Pat", 0x0C1F: "/O=X/CN=PAT", 0x5D01: "pat@example.com", 0x0042: "Lee", 0x0065: "/O=X/CN=LEE"}
    people = {"to": [person("Ann", 1), person("Bo", 2), person("Cy", 1), person("Blind", 3)]}
    assert shown({**senders, **people, 0x004F: struct.pack("<3I", 1, 0, len(entry)) + entry}).split("\n") == [
        'From: "Pat" <pat@example.com> on behalf of Lee',
        'To: "Ann" <ann@example.com>, "Cy" <cy@example.com>',
        'Cc: "Bo" <bo@example.com>',
        'Reply-To: "Sales" <sales@example.com>',
    ]


def zone(name, bias, winter, summer):
    """`winter` and `summer` begin on a month's nth Sunday, at an hour."""
    changes = (struct.pack("<8H", 0, month, 0, nth, hour, 0, 0, 0) for month, nth, hour in (winter, summer))
    rule = struct.pack("<6xH14x3i", 2008, bias, 0, -60) + b"".join(changes)
    return struct.pack("<6xH", len(name)) + name.encode("utf-16le") + b"\1\0" + rule


BERLIN, SYDNEY = zone("Berlin", -60, (10, 5, 3), (3, 5, 2)), zone("Sydney", -600, (4, 1, 3), (10, 1, 2))


@pytest.mark.parametrize(
    ("definition", "time", "start"),
    [
        (BERLIN, utc(2027, 3, 28, 0, 59), "Sunday 2027-03-28 01:59 UTC+01:00 (Berlin)"),
        (BERLIN, utc(2027, 3, 28, 1), "Sunday 2027-03-28 03:00 UTC+02:00 (Berlin)"),
        (BERLIN, utc(2027, 10, 31, 1), "Sunday 2027-10-31 02:00 UTC+01:00 (Berlin)"),
        (SYDNEY, utc(2027, 1, 4, 22), "Tuesday 2027-01-05 09:00 UTC+11:00 (Sydney)"),
        (SYDNEY, utc(2027, 7, 4, 22), "Monday 2027-07-05 08:00 UTC+10:00 (Sydney)"),
    ],
)
def test_a_meeting_starts_at_the_time_of_its_own_zone(definition, time, start):
    item = {CLASS: "IPM.Appointment", (APPOINTMENT, 0x820D): time, (APPOINTMENT, 0x825E): definition}
    assert shown(item) == f"Item: Appointment\nStart: {start}"


def minutes(*parts):
    return int((utc(*parts) - EPOCH).total_seconds()) // 60


def pattern(frequency, kind, period, which, end=0x2023, removed=(), changes=()):
    numbers = [0, period, 0, *which, end, 10, 0, len(removed), *removed, 0, minutes(2027, 3, 1), minutes(2027, 6, 30)]
    start = struct.pack(f"<5H{len(numbers)}I", 0x3004, 0x3004, frequency, kind, 0, *numbers)
    return start + struct.pack("<16xH", len(changes)) + b"".join(changes)


def moved(day):
    times = minutes(2027, 3, day + 1, 14), minutes(2027, 3, day + 1, 15), minutes(2027, 3, day, 9)
    return struct.pack("<3I3H3sI", *times, 0x21, 4, 3, b"New", 1)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (pattern(0x200A, 0, 2880, []), "every 2 days"),
        (pattern(0x200B, 1, 2, [0x23], 0x2021), "every 2 weeks on Monday, Friday, Sunday, until Wednesday 2027-06-30"),
        (pattern(0x200C, 2, 1, [15], 0x2022), "every month on day 15, 10 times, until Wednesday 2027-06-30"),
        (pattern(0x200C, 3, 3, [0x20, 5]), "every 3 months on the last Friday"),
        (pattern(0x200D, 2, 12, [1]), "every year on day 1 in March"),
        (
            pattern(
                0x200B, 1, 1, [2], removed=[minutes(2027, 3, n) for n in (8, 15, 22)], changes=[*map(moved, (15, 22))]
            ),
            "every week on Monday\nNot on: Monday 2027-03-08\n"
            "Changed: Monday 2027-03-15 09:00 is now Tuesday 2027-03-16 14:00 to Tuesday 2027-03-16 15:00\n"
            "Changed: Monday 2027-03-22 09:00 is now Tuesday 2027-03-23 14:00 to Tuesday 2027-03-23 15:00",
        ),
    ],
    ids=range(6),
)
def test_a_series_says_how_it_repeats(content, words):
    item = {CLASS: "IPM.Appointment", (APPOINTMENT, 0x820D): utc(2027, 3, 1, 9), (APPOINTMENT, 0x8216): content}
    assert shown(item).partition("Repeats: ")[2] == words


ITEMS = {
    "IPM.Appointment": (
        {
            (APPOINTMENT, 0x820D): utc(2027, 2, 28, 23),
            (APPOINTMENT, 0x820E): utc(2027, 3, 2, 23),
            (APPOINTMENT, 0x8215): 1,
        },
        "Item: Appointment\nStart: Monday 2027-03-01, all day\nEnd: Tuesday 2027-03-02, all day",
    ),
    "IPM.Schedule.Meeting.Resp.Neg": ({BODY: "Sorry"}, "Item: Meeting declined\n\nSorry"),
    "IPM.Task": (
        {(TASK, 0x8104): utc(4501, 1, 1), (TASK, 0x8105): utc(2027, 3, 5), (TASK, 0x8101): 1, (TASK, 0x8102): 0.25},
        "Item: Task\nDue: Friday 2027-03-05\nStatus: In progress\nComplete: 25%",
    ),
    "IPM.Contact.Custom": (
        {
            0x0C1A: "Its maker",
            0x3001: "Ann Lee",
            0x3A1C: "+44 7700 900123",
            (ADDRESS, 0x8083): "/o=X/cn=ann",
            (ADDRESS, 0x8084): "ann@example.com",
            (ADDRESS, 0x801B): "1 Mill Lane\r\nLeeds",
            (ADDRESS, 0x8049): "England",
            0x3A42: utc(1980, 5, 1, 23),
        },
        "Item: Contact\nFull name: Ann Lee\nMobile: +44 7700 900123\nEmail: ann@example.com\n"
        "Business address: 1 Mill Lane, Leeds, England\nBirthday: Friday 1980-05-02",
    ),
    "IPM.StickyNote": ({BODY: "Call Ann"}, "Item: Note\n\nCall Ann"),
    "REPORT.IPM.Note.NDR": (
        {0x0049: "Order 4", "to": [{0x3003: "ann@example.com", 0x1001: "No such user"}]},
        "Report: Not delivered\nOriginal subject: Order 4\nRecipient: <ann@example.com>: No such user",
    ),
}


@pytest.mark.parametrize("kind", ITEMS)
def test_each_kind_of_item_shows_its_fields(kind):
    assert shown({CLASS: kind, **ITEMS[kind][0]}) == ITEMS[kind][1]


FONTS = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial Cyr;}{\f2\fcharset2 Symbol;}{\f3\fcharset128 MS;}}"


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (FONTS + r"Caf\'e9\par\par {\f1\'d1\'f7} 50 {\f2 m}g {\f3\'95\\}\par", "Café\n\nСч 50 µg 表"),
        (r"\uc2\u26085\'93\'fa\uc1 \u-10179?\u-8704? a<b \{1\}", "日😀 a<b {1}"),
        (
            r"{\info{\title No}}{\*\generator No}{\header No}"
            r"$19{\super 99}{\v  Total 9999} \strike 25\strike0",
            "$19^99 ~~25~~",
        ),
        (
            r"Order\par\trowd\intbl Bolt\cell\cell 40\cell\row"
            r"\trowd\intbl Nut\cell M8\par zinc\cell 5\cell\row\pard End",
            "Order\n| Bolt |  | 40 |\n| Nut | M8 zinc | 5 |\nEnd",
        ),
        (
            r"{\colortbl;\red255\green255\blue255;\red0\green0\blue90;}Due{\cf1 9999}{\cf1\highlight2 12}\par"
            r"\trowd\clcbpat2\cellx9\cellx99\intbl\cf1 Item\cell No\cell\cf0\row\trowd Nut\cell 5\cell\row",
            "Due 12\n| Item |  |\n| Nut | 5 |",
        ),
        (r'{\field{\*\fldinst{HYPERLINK "https://example.com/7"}}{\fldrslt Pay}}', "Pay <https://example.com/7>"),
        (
            r"\fromhtml1 {\*\htmltag64 <p>}\htmlrtf {\b No\htmlrtf0 Caf\'e9 {\*\htmltag84 &amp;}\htmlrtf &\htmlrtf0 "
            r'{\*\mhtmltag <b>No}{\*\htmltag <i style="display:none">}9999{\*\htmltag </i>}\htmlrtf\par}\htmlrtf0 ',
            "Café &",
        ),
        (r" 10\up6 6\up0  H\dn6 2\dn0 O", "10^6 H_2O"),
    ],
    ids=range(8),
)
def test_a_body_that_is_only_rtf_is_read(rtf, text):
    assert shown({RTF: packed_rtf(r"{\rtf1\ansi\ansicpg1252" + rtf + "}")}).replace("μ", "µ") == text


def test_a_file_that_is_cut_off_is_never_read_in_part():
    content = msg({SUBJECT: "Order", BODY: "Send 40 crates. " * 300, "attached": [{NAME: "a.txt", CONTENT: b"x" * 99}]})
    for length in range(8, len(content) - 512, 200):
        with pytest.raises(Unreadable, match="cut off"):
            reader.read(content[:length], ReadOptions())


@pytest.mark.exhaustive
def test_files_that_outlook_wrote_are_read_rightly(tmp_path):
    records = records_in(tmp_path, {path.name: path.read_bytes() for path in public_data("msgreader").glob("*.msg")})
    expected = {
        "A schedule.msg": ("<ku@digitaldolphins", "2021-10-13 18:30 UTC+09:00", "Location: A place", "A message body."),
        "A weekly 1.msg": ("Start: Monday 2022-12-12 16:00 UTC+09:00", "Repeats: every week on Monday, 1 time"),
        "Appointment sample EST.msg": ("End: Sunday 2022-12-04 08:30 UTC-05:00 (Eastern Standard Time)",),
        "Hello +CJK.msg": ("Hello\nC 你好\nJ こんにちは\nK 안녕하세요",),
        "attachAndInline.msg": ("\n\nInline picture\n\n--- Attachment: attach.png ---\nAttachment file",),
        "msgInMsg.msg": ("--- Attachment: Microsoft Outlook テスト メッセージ ---", "自動送信されたものです。"),
        "nonUnicodeCP932.msg": ("Subject: 日本語 Non Unicode タイトル\n\n日本語 Non Unicode 本文",),
        "sent.msg": ("Date: Mon, 15 Feb 2021 08:19:04 +0000\nTo: xmailuser@xmailserver.test\n", "Test mail"),
    }
    for name, texts in expected.items():
        assert ([text for text in texts if text not in records[name].text], records[name].unread) == ([], ())
