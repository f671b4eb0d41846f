"""What a validator or a serializer hides stays out of the evidence table, its exports and the report."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from extract.grounding import is_shown_by
from extract.schema.loaders.load import load_schema

CARD = "4111 2222 3333 1111"
TEXT = f"Acme paid by {CARD} from Germany"
IMPORTS = "from pydantic import AfterValidator, BeforeValidator, PlainSerializer\n"
MASKS = {
    "validator": "card: Annotated[str, AfterValidator(lambda v: '****' + v[-4:])]",
    "serializer": "card: Annotated[str, PlainSerializer(lambda v: '****' + v[-4:])]",
    "dropped": "card: Annotated[str | None, AfterValidator(lambda v: None)]",
    "excluded": "card: str = Field(exclude=True)",
    "model": "card: str\n    @model_validator(mode='after')\n    def mask(self):\n"
    "        self.card = 'x'\n        return self",
}


def order_with(card):
    return f"{IMPORTS}class Order(BaseModel):\n    vendor: str\n    qty: int = Field(1, gt=0)\n    {card}\n"


def given_out(project):
    project.cli("report", project.file, "-o", "report.html")
    project.cli("export", project.file, "--table", "orders_evidence", "-o", "evidence.csv")
    return [(project.folder / name).read_text() for name in ("report.html", "evidence.csv")]


@pytest.mark.parametrize(
    ("given", "stored", "field", "is_shown"),
    [
        (CARD, "****1111", "card", False),
        (CARD, "1111", "card", False),
        ("0000", "****", "pin", False),
        ("ann@x.example", "a***@x.example", "email", False),
        ("Ann Lee", "AL", "who", False),
        ("Ann Lee", "Ann", "who", False),
        ("Smith", "SM", "who", False),
        ("Smith", "XXX", "who", False),
        ("Smith", "PT", "surname", False),
        ("Kowalski", "ABC", "witness", False),
        ("Ann Lee", "AL", "country_manager", False),
        ("Smith", "[removed]", "who", False),
        ("1234", "03ac674216f3e15c1234ee1a5e255f06", "pin", False),
        (52340, 50000, "salary", False),
        ("1985-04-12", date(1985, 1, 1), "born", False),
        ("2026-05-03T10:00:00", datetime(2026, 5, 3, tzinfo=UTC), "at", False),
        ("Germany", "DE", "origin", True),
        ("France", "FR", "country", True),
        ("020 7946 0958", "+442079460958", "phone", True),
        (Decimal("19.90"), 1990, "cents", True),
        ("1.250,50 EUR", Decimal("1250.5"), "total", True),
        ("3rd May 26", date(2026, 5, 3), "due", True),
        ("2026-05-03T14:30:00+02:00", datetime(2026, 5, 3, 12, 30, tzinfo=UTC), "at", True),
    ],
)
def test_a_change_is_a_mask_unless_it_loses_nothing(given, stored, field, is_shown):
    assert is_shown_by(given, stored, field) is is_shown


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("card", MASKS.values(), ids=MASKS)
def test_a_hidden_value_is_in_no_evidence_export_or_report(project, provider, card):
    project.schema(order_with(card))
    project.configure(evidence=True, run={"max_attempts": 1})
    project.records({"row": TEXT, "reject": f"No boxes: {TEXT}"})
    provider.script = lambda seen: {"vendor": "Acme", "card": CARD, "qty": int(seen.record == TEXT)}
    project.run()
    assert [row["quote"] for row in project.table("orders_evidence")] == ["Acme"]
    for file in given_out(project):
        assert "Acme" in file
        assert "2222" not in file


@pytest.mark.parametrize(
    ("card", "may_hide"),
    [
        *((card, True) for card in MASKS.values()),
        ("card: Annotated[str, AfterValidator(str.upper), Field(pattern='^4'), Verbatim]", False),
        ("card: Annotated[str, BeforeValidator(lambda v: v.strip().title())]", False),
        ("@model_validator(mode='after')\n    def check(self):\n        assert self.qty\n        return self", False),
    ],
)
def test_only_a_schema_that_changes_values_may_hide_one(project, card, may_hide):
    project.schema(order_with(card))
    assert load_schema(str(project.folder / "order.py")).may_hide() is may_hide


def test_the_report_shows_no_reject_of_a_masking_schema_before_there_is_a_row(project, provider):
    project.schema(order_with(MASKS["validator"]))
    project.configure(evidence=True, run={"max_attempts": 1})
    project.records({"reject": TEXT})
    provider.replies({"vendor": "Acme", "card": CARD, "qty": 0})
    project.run(exit_code=None)
    assert "2222" not in given_out(project)[0]


def test_the_report_keeps_the_text_where_validators_lose_nothing(project, provider):
    project.schema(order_with("country: Annotated[str, AfterValidator({'Germany': 'DE'}.get)]"))
    project.configure(evidence=True)
    project.records({"row": TEXT})
    provider.replies({"vendor": "Acme", "country": "Germany", "stray": "paid"})
    project.run()
    assert f"paid by {CARD} from" in given_out(project)[0]


def test_a_masked_quote_that_release_2_stored_is_not_given_out_and_the_next_run_deletes_it(db_project, provider):
    project = db_project
    project.schema(order_with(MASKS["validator"]))
    project.configure(evidence=True)
    project.records({"row": TEXT})
    provider.replies({"vendor": "Acme", "card": CARD})
    project.run()
    progress = json.loads(project.sql("SELECT evidence FROM extract_pipelines")[0]["evidence"])
    as_released = json.dumps({key: progress[key] for key in ("fields", "done_to")})
    project.sql("UPDATE extract_pipelines SET evidence = :progress", progress=as_released)
    project.sql("DELETE FROM orders_evidence WHERE field = 'card'")
    project.sql("INSERT INTO orders_evidence VALUES ('row', 'card', 13, 32, NULL, :card, NULL, NULL)", card=CARD)

    for file in given_out(project):
        assert "Acme" in file
        assert "2222" not in file
    assert f'<- "{CARD}"' not in project.cli("show", project.file, "row").stdout
    assert project.run()["requests"] == 0
    assert [row["quote"] for row in project.table("orders_evidence")] == ["Acme"]


def test_the_report_has_no_text_where_the_model_itself_masks(project, provider):
    project.schema(order_with("card: str"))
    project.configure(evidence=True, instructions="Give only the last four digits of the card.")
    project.records({"a": TEXT})
    provider.replies({"vendor": "Acme", "card": "****1111"})
    project.run()
    assert [CARD in page for page in given_out(project)] == [False, False]
