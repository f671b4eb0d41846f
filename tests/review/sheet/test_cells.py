"""What one cell comes to mean: typed by a person, or changed by a spreadsheet."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from tests.support.sheets import Sheet, answering

SCHEMA = """
class Order(BaseModel):
    ok: Literal["ok"]
    text: str | None = None
    whole: int | None = None
    real: float | None = None
    money: Decimal | None = None
    day: date | None = None
    clock: time | None = None
    moment: datetime | None = None
    flag: bool | None = None
    size: Literal["small", "extra_large"] | None = None
    words: list[str] = ["default"]
    counts: list[int] = []
    either: int | str | None = None
    extra: dict[str, Any] = {}
"""
CHRISTMAS = date(2026, 12, 25)
TAKEN = {
    "whole": {"12": 12, " -7 ": -7, "'007": 7, "1 000": 1000, "1.234.567": 1234567, "1,00,000": 100000, "12,0": 12},
    "real": {"12,5": 12.5, "0,434": 0.434, ".5": 0.5, "\u22121.5": -1.5, "1234.567": 1234.567, "1e-5": 1e-5},
    "money": {
        **dict.fromkeys(("1.234,56", "1,234.56", "1\u00a0234,56", "1'234.56"), Decimal("1234.56")),
        "1.2340": Decimal("1.234"),
        "12345678901234567890.123456789": Decimal("12345678901234567890.123456789"),
    },
    "day": {
        **dict.fromkeys(("2026-12-25", "25.12.2026", "12/25/2026", "25/12/2026", "2026/12/25"), CHRISTMAS),
        **dict.fromkeys(("25 Dec 2026", "December 25th, 2026", "25. Dezember 2026", "2026-12-25 00:00:00"), CHRISTMAS),
        "3.4.2026": date(2026, 4, 3),
        "04/04/2026": date(2026, 4, 4),
    },
    "clock": {"14:30": time(14, 30), "2:30:05 PM": time(14, 30, 5), "12 am": time(0)},
    "moment": dict.fromkeys(
        ("2026-12-25T14:30:00Z", "25.12.2026 15:30 +01:00", "12/25/2026 2:30 PM", "25 Dec 2026, 14:30 UTC"),
        datetime(2026, 12, 25, 14, 30, tzinfo=UTC),
    ),
    "flag": {"Yes": True, "no": False, "TRUE": True, "FALSCH": False, "1": True},
    "size": {"SMALL": "small", "Extra large": "extra_large"},
    "words": {"a; b, c": ["a", "b, c"], "a\nb": ["a", "b"], "one": ["one"], '["a, b"]': ["a, b"]},
    "counts": {"1; 2": [1, 2], "[3]": [3]},
    "either": {"7": 7, "007": "007", '"7"': "7", "seven": "seven"},
    "extra": {'{"a": [1.5, null]}': {"a": [1.5, None]}},
    "text": {" Acme ": "Acme", "' Acme ": " Acme ", "'=1": "=1", "'t Hart": "'t Hart", "null": "null", "Why?": "Why?"},
}
REFUSED = {
    "whole": {"1.000": "1000 or 1", "1,250": "write 1250", "12,5": "not a whole number", "1,23E+17": "rounded"},
    "real": {"1.234": "write 1234 or 1.2340", "1,2,3": "not a number", "nan": "not a number", "5%": "no unit"},
    "money": {"$12": "no unit", "1.234.56": "not a number", "1.23457E+17": "rounded", "9" * 2000: "too long"},
    "day": {
        "03/04/2026": "could mean 4 March or 3 April; write 2026-03-04 or 2026-04-03",
        "25.12.26": "which part is the year",
        "30.02.2026": "no day in the calendar",
        "46381": "not a date",
        "2026-12-25 14:30": "not a date",
    },
    "clock": {"25:00": "like 14:30", "14": "like 14:30"},
    "moment": {"03/04/2026 10:00": "could mean"},
    "flag": {"maybe": "neither yes nor no"},
    "size": {"huge": "'small' or 'extra_large'"},
    "words": {"a, b": "one item or several", "[" * 5000: "cannot be read", '["a"': "at its end"},
    "extra": {"a": "needs its brackets"},
    "text": {"#NAME?": "spreadsheet's error", "1,23E+17": "rounded", "MÃ¼ller": "garbled", "????": "lost letters"},
}


def reviewed(project, provider, cases, name="rejects.csv"):
    """One reject for each (field, the model's value, the returned cell), accepted with that cell."""
    project.schema(SCHEMA)
    answers = {f"n{index}": {"ok": "no", field: value} for index, (field, value, _) in enumerate(cases)}
    answering(project, provider, answers)
    sheet = Sheet(project, name)
    for index, (field, _, cell) in enumerate(cases):
        sheet.accept(f"n{index}", ok="ok", **{field: cell(sheet[f"n{index}"][field]) if callable(cell) else cell})
    return sheet


def stored(project, cases):
    rows = project.rows()
    return [rows[f"n{index}"][field] for index, (field, _, _) in enumerate(cases)]


def refusals(told):
    """By the number of the case."""
    return {int(part.split("id n")[1].split(")")[0]): part for part in told.split("Row ")[1:]}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", ["rejects.csv", "rejects.xlsx"])
def test_a_spelling_with_one_meaning_is_taken(project, provider, name):
    cases = [(field, None, cell) for field, spellings in TAKEN.items() for cell in spellings]
    sheet = reviewed(project, provider, cases, name)
    sheet.back()
    assert stored(project, cases) == [TAKEN[field][cell] for field, _, cell in cases]
    assert sheet.send() == f"{len(cases)} already imported.\n"


def test_a_spelling_with_no_meaning_or_two_is_refused_with_the_reason(project, provider):
    cases = [(field, None, cell) for field, spellings in REFUSED.items() for cell in spellings]
    told = refusals(reviewed(project, provider, cases).back(exit_code=3))
    for index, (field, _, cell) in enumerate(cases):
        assert f"  {field}: " in told[index]
        assert REFUSED[field][cell] in told[index]
    assert project.rows() == {}


@pytest.mark.exhaustive
def test_a_workbooks_own_numbers_dates_and_truth_values_are_taken(project, provider):
    typed = {"whole": 1000, "real": 12.5, "day": CHRISTMAS, "clock": time(14, 30), "flag": True}
    cases = [(field, None, value) for field, value in typed.items()]
    reviewed(project, provider, cases, "rejects.xlsx").back()
    assert stored(project, cases) == list(typed.values())


def test_an_emptied_cell_is_no_value(project, provider):
    cases = [("text", "a", ""), ("whole", 1, " "), ("words", ["a"], "")]
    reviewed(project, provider, cases).back()
    assert stored(project, cases) == [None, None, []]


@pytest.mark.exhaustive
def test_a_failed_value_that_is_accepted_is_read_as_if_typed(project, provider):
    cases = [("day", "25.12.2026", str), ("real", "12,5", str), ("size", "Small", str)]
    sheet = reviewed(project, provider, cases)
    sheet.back()
    assert stored(project, cases) == [CHRISTMAS, 12.5, "small"]
    assert sheet.send() == "3 already imported.\n"


@pytest.mark.exhaustive
def test_what_a_spreadsheet_did_to_a_cell_is_no_correction(project, provider):
    cases = [
        ("text", "a\r\nb\rc\n", lambda cell: cell.replace("\n", "\r\n")),
        ("text", "007", "007"),
        ("text", "'007", "'007"),
        ("text", "true", "WAHR"),
        ("text", "Acme", " Acme "),
        ("text", "x" * 50_000, lambda cell: cell[:32_767]),
        ("text", "Łódź", "?ód?"),
        ("text", "Łódź", "Lódz"),
        ("text", "東京 🙂", "?? ??"),
        ("text", "Müller", "MÃ¼ller"),
        ("words", ["Łódź"], str),
        ("real", 1.25, "1,25"),
        ("real", 1.234, "1.234"),
        ("day", "2026-12-25", "25.12.2026"),
        ("flag", True, "TRUE"),
    ]
    reviewed(project, provider, cases).save("cp1252").send("--encoding", "cp1252")
    assert stored(project, cases) == [CHRISTMAS if field == "day" else value for field, value, _ in cases]
    assert project.sql("SELECT DISTINCT path FROM extract_corrections") == [{"path": '["ok"]'}]


def test_an_edit_in_a_damaged_cell_is_refused(project, provider):
    cases = {
        "lost letters": ("text", "Łódź", "Łódź, Polska"),
        "may have lost": ("text", "Lucas", "Łukasz"),
        "cp1252 cannot hold": ("text", "Łódź", "Lódz, Polska"),
        "its end is missing": ("text", "x" * 50_000, lambda cell: cell.replace("x", "y", 1)),
        "leading zeros of 007": ("text", "007", "7"),
        "rounded": ("whole", 123456789012345678, "123456789012346000"),
        "could mean": ("real", 1.25, "1.250"),
    }
    sheet = reviewed(project, provider, list(cases.values())).save("cp1252")
    told = refusals(sheet.send("--encoding", "cp1252", exit_code=3))
    assert [reason for index, reason in enumerate(cases) if reason not in told[index]] == []


def test_the_wrong_code_page_is_noticed(project, provider):
    sheet = reviewed(project, provider, [("text", "Müller", str)]).save("cp1252")
    assert "try --encoding cp1252" in sheet.send("--encoding", "cp850", exit_code=3)
