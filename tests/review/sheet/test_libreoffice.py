"""A rejects file goes through real LibreOffice: opened, typed into and saved, in two locales."""

import shutil
import subprocess
from datetime import date
from decimal import Decimal
from xml.sax.saxutils import escape

import pytest

from tests.support.needs import need
from tests.support.sheets import Sheet, answering

SCHEMA = """
class Item(BaseModel):
    sku: str
    price: Decimal

class Order(BaseModel):
    qty: int
    account: str
    price: Decimal
    weight: float
    due: date
    paid: bool
    note: str
    city: str
    formula: str
    month: str
    serial: int
    word: str
    items: list[Item]
"""
ANSWER = {
    "qty": "many",
    "account": "000381399040",
    "price": "1.250",
    "weight": 0.434,
    "due": "2026-03-04",
    "paid": True,
    "note": 'First line, "quoted";=2+2\r\n- second line\n\n=3+3',
    "city": "Łódź, 東京, Москва 🙂",
    "formula": "=1+1",
    "month": "november 4",
    "serial": 123456789012345678,
    "word": "true",
    "items": [{"sku": "007", "price": "1.250"}],
}
STORED = {name: value for name, value in ANSWER.items() if name != "items"}
STORED |= {"price": Decimal("1.250"), "due": date(2026, 3, 4)}
# The locale's number, the separator that it saves, and how its people type.
LOCALES = {
    "en-US": (1033, ",", {"price": "1,234.56", "weight": "12.5", "due": "12/25/2026", "paid": "FALSE"}),
    "de-DE": (1031, ";", {"price": "1.234,56", "weight": "12,5", "due": "25.12.2026", "paid": "FALSCH"}),
}
TEXTS = {
    "account": "00042",
    "note": "One\nTwo",
    "city": "Київ 大阪",
    "formula": "=A1*2",
    "serial": "987654321098765432",
}
EDITED = STORED | TEXTS | {"price": Decimal("1234.56"), "weight": 12.5, "due": date(2026, 12, 25), "paid": False}
EDITED |= {"serial": 987654321098765432}

MACRO = """
Function Setting(key, given)
    Dim made As New com.sun.star.beans.PropertyValue
    made.Name = key : made.Value = given : Setting = made
End Function

Sub Enter(book, column, row, typed)
    book.CurrentController.select(book.Sheets(0).getCellByPosition(column, row))
    keys = createUnoService("com.sun.star.frame.DispatchHelper")
    keys.executeDispatch(book.CurrentController.Frame, ".uno:EnterString", "", 0, Array(Setting("StringName", typed)))
End Sub

Sub Review
{}
End Sub
"""
# Marked as complete, or the first start would replace the macro with the stock one.
PROFILE = {
    "registrymodifications.xcu": """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
        <item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale"><value>{locale}</value></prop>
        </item><item oor:path="/org.openoffice.Setup/Office"><prop oor:name="ooSetupInstCompleted"><value>true</value>
        </prop></item></oor:items>""",
    "basic/script.xlc": """<library:libraries xmlns:library="http://openoffice.org/2000/library">
        <library:library library:name="Standard" library:link="false"/></library:libraries>""",
    "basic/Standard/script.xlb": """<library:library xmlns:library="http://openoffice.org/2000/library"
        library:name="Standard"><library:element library:name="Reviewer"/></library:library>""",
    "basic/Standard/Reviewer.xba": """<script:module xmlns:script="http://openoffice.org/2000/script"
        script:name="Reviewer" script:language="StarBasic">{macro}</script:module>""",
}


def basic(text):
    return '"' + text.replace('"', '""').replace("\n", '" & Chr(10) & "') + '"'


def steps(sheet, keys, saved, locale):
    """Open the file, type `keys` into it, and save it under another name."""
    number, separator, _ = LOCALES[locale]

    def settings(path, separator):
        if path.suffix == ".xlsx":
            return 'Array(Setting("FilterName", "Calc MS Excel 2007 XML"))'
        options = f"{ord(separator)},34,76,1,,{number},false,true,true"
        return f'Array(Setting("FilterName", "Text - txt - csv (StarCalc)"), Setting("FilterOptions", "{options}"))'

    yield f'book = StarDesktop.loadComponentFromURL("{sheet.path.as_uri()}", "_blank", 0, {settings(sheet.path, ",")})'
    for id, cells in keys.items():
        for name, typed in cells.items():
            yield f"Enter(book, {sheet.header.index(name)}, {sheet.rows.index(sheet[id]) + 1}, {basic(typed)})"
    yield f'book.storeToURL("{saved.as_uri()}", {settings(saved, separator)})'
    yield "book.close(True)"


def in_libreoffice(folder, locale, lines):
    program = need(shutil.which("soffice"), "LibreOffice")
    command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--norestore"]
    for name, content in PROFILE.items():
        path = folder / "profile/user" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content.format(locale=locale, macro=escape(MACRO.format("\n".join(lines)))), encoding="utf-8")
    subprocess.run([*command, "macro:///Standard.Reviewer.Review"], check=True, timeout=180, capture_output=True)


def keys_for(trip, locale):
    """What a reviewer types, going by the guide."""
    spelled, texts = LOCALES[locale][2], TEXTS
    if trip.startswith("csv"):
        # CSV cells have no type, so the spreadsheet would convert these, and shorten a local date's year.
        texts = {name: f"'{text}" if name in ("account", "formula", "serial") else text for name, text in TEXTS.items()}
        spelled = spelled | {"due": "2026-12-25"}
    return {
        f"{trip} kept": {"_action": "accept", "qty": "3"},
        f"{trip} edited": {"_action": "Accept ", "qty": "4", **spelled, **texts},
        f"{trip} unclear": {"_action": "accept", "qty": "1.000" if locale == "de-DE" else "1,000"},
    }


@pytest.mark.program
@pytest.mark.parametrize("locale", LOCALES)
def test_every_value_comes_back_right_from_libreoffice(project, provider, locale):
    trips = {f"{out}-{back}": (out, back) for out in ("csv", "xlsx") for back in ("csv", "xlsx")}
    project.schema(SCHEMA)
    answering(project, provider, {id: ANSWER for trip in trips for id in keys_for(trip, locale)})
    sheets = {out: Sheet(project, f"rejects.{out}") for out in ("csv", "xlsx")}
    saved = {trip: project.folder / f"{trip}.{back}" for trip, (_, back) in trips.items()}
    in_libreoffice(
        project.folder,
        locale,
        [
            line
            for trip, (out, _) in trips.items()
            for line in steps(sheets[out], keys_for(trip, locale), saved[trip], locale)
        ],
    )

    if locale == "de-DE":
        assert "FALSCH" in saved["csv-csv"].read_text(encoding="utf-8"), "the locale did not take effect"
    for trip, (out, _) in trips.items():
        # In a CSV file's cell the spreadsheet has read the thousand itself, in the reviewer's own locale.
        is_clear = out == "csv"
        told = project.cli("rejects", "import", project.file, saved[trip], exit_code=0 if is_clear else 3).stdout
        rows = project.rows()
        assert {name: rows[f"{trip} kept"][name] for name in STORED} == STORED | {"qty": 3}, trip
        assert {name: rows[f"{trip} edited"][name] for name in EDITED} == EDITED | {"qty": 4}, trip
        assert rows[f"{trip} unclear"]["qty"] == 1000 if is_clear else "could mean 1000 or 1" in told, trip
        corrected = project.sql("SELECT path FROM extract_corrections WHERE row_id = :id", id=f"{trip} kept")
        assert corrected == [{"path": '["qty"]'}], trip
    assert {(item["sku"], item["price"]) for item in project.table("orders__items")} == {("007", Decimal("1.250"))}
