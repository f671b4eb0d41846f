"""Evidence is the right place or none. In each text, [brackets] mark the place that is expected."""

import re
from decimal import Decimal

import pytest

from extract.grounding.evidence import chosen_places
from extract.schema.layout.column_kinds import Kind
from extract.schema.layout.table_layout import Column

PARTIES = (
    "This Agreement is between Alder Inc., a Delaware corporation at 12 Main Street, New York, New York 10001, and "
    "Birch LLC, organized under the laws of the State of New York, with offices in Dover, Delaware.\n\n"
    "Neither party shall disclose anything, except as required by law. Meetings are held in New York.\n\n"
)


def check(field, value, marked, **hints):
    text, place = re.sub(r"[\[\]]", "", marked), re.search(r"\[.*\]", marked)
    columns = {(field,): Column(field, (field,), Kind.TEXT, **hints)}
    expected = place and (place.start(), place.end() - 2)
    assert chosen_places({(field,): value}, text, None, columns).get((field,)) == expected


@pytest.mark.parametrize(
    ("field", "value", "marked"),
    [
        ("priority", "high", "The lift at 12 High Street is stuck"),
        ("priority", "High", "Priority repair: 12 HIGH ST"),
        ("priority", "high", "Our shop in High Wycombe has high ceilings, and prices are high."),
        ("priority", "high", "12 High Street. This is [high] priority."),
        ("priority", "high", "Risk: high\nUrgency: [High]"),
        ("priority", "high", "A [High] Priority call"),
        ("priority", "high", "Lift stuck\n[HIGH]\n"),
        ("priority", "urgent", "It is not urgent"),
        ("priority", "urgent", "An [urgent] request"),
        ("paid_by", "cash", "Johnny Cash, 2 tickets"),
        ("paid_by", "cash", "Johnny Cash gave us [cash]"),
        ("currency", "EUR", "Total Due [EUR] 5"),
    ],
)
def test_a_choice_is_not_quoted_from_a_name_or_by_chance(field, value, marked):
    check(field, value, marked, is_choice=True)


@pytest.mark.parametrize(
    ("value", "marked"),
    [
        (-20, "20 boxes"),
        (-20, "10-20 boxes"),
        (-20, "a refund of 20 boxes"),
        (20, "it was -20 outside"),
        (250, "Total 1 250,00"),
        (-20, "20 boxes at [-20] degrees"),
        (Decimal(-20), "20 boxes, Balance [(20.00)]"),
        (Decimal(-20), "20 boxes, [20.00 CR]"),
        (Decimal(-20), "20 boxes, [-$20.00]"),
        ("-20.00", "20 boxes, [-20.00]"),
        (Decimal(-20), "20 boxes. Discount: $[20.00]"),
        (Decimal(20), "Discount [-20.00]"),
        (250, "qty 1 [250.00]"),
    ],
)
def test_a_number_is_quoted_only_whole_and_with_its_sign(value, marked):
    check("amount", value, marked)


@pytest.mark.parametrize(
    ("value", "clause"),
    [
        ("New York", "9. This Agreement is governed by the laws of the State of [New York]. Notices go to New York."),
        ("Delaware", "Governing Law. The laws of [Delaware] apply, and the courts of Delaware decide."),
        ("Delaware", "It shall be construed under [Delaware] law."),
        ("Delaware", "It is governed by the laws of the state where Alder Inc. is incorporated."),
        ("Delaware", "The courts of Delaware have jurisdiction by law. The laws of [Delaware] govern this Agreement."),
        ("New York", ""),
    ],
)
@pytest.mark.parametrize(
    ("field", "description"), [("jurisdiction", ""), ("governing_law", ""), ("state", "Whose laws govern it")]
)
def test_a_jurisdiction_is_quoted_from_its_own_clause(field, description, value, clause):
    check(field, value, PARTIES + clause, description=description)


def test_a_contracts_fields_that_are_not_about_the_law_keep_their_places():
    check("state_of_incorporation", "Delaware", PARTIES.replace("a Delaware", "a [Delaware]"))
    check("street", "Main", PARTIES.replace("Main", "[Main]"))


def test_the_words_of_a_description_choose_between_places():
    text = "Wir sitzen in Bonn und danken. Die Lieferung geht am Montag nach [Bonn]."
    check("ort", "Bonn", text, description="Ziel der Lieferung")


def test_a_small_number_that_a_long_text_has_often_needs_its_fields_words():
    clauses = "See part 2 of the annex. " * 150
    check("notice_weeks", 2, clauses)
    check("notice_weeks", 2, clauses + "Either side may leave after [two] weeks.")


def test_evidence_quotes_no_street_for_a_priority_and_no_count_for_a_debit(project, provider):
    project.schema("""
        class Order(BaseModel):
            vendor: str
            priority: Literal["high", "low"]
            balance: int
            state: str = Field(description="The governing law")
    """)
    project.configure(evidence=True)
    text = "Acme, 3 High Street, Dover, Delaware 19901, sent 20 boxes. This is governed by the laws of Delaware."
    project.records({"a": text})
    provider.replies({"vendor": "Acme", "priority": "high", "balance": -20, "state": "Delaware"})
    project.run()
    places = {row["field"]: row["starts_at"] for row in project.table("orders_evidence")}
    assert places == {"vendor": 0, "state": text.rindex("Delaware")}
