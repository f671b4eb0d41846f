"""`Verbatim` takes a number with its sign and its thousands, and leaves columns, ranges and bullets alone."""

import pytest

from extract.grounding.locate import TextIndex

# Each text, with the numbers that it has and those that are only a piece of one.
NUMBERS = [
    *((f"Total 1{gap}250,00 EUR", "1250", "250 1") for gap in " \u00a0\u2007\u2009\u202f'\u2019."),
    *((f"CHF 1{gap}250.00", "1250", "250 1") for gap in " \u00a0\u202f'\u2019`,"),
    ("1 250,00", "1250", "250 1"),
    ("We sold 1 250 chairs", "1250", "250 1"),
    ("12 345 678,90", "12345678.9", "12 345 12345 678.9 345678.9"),
    ("2 050.00", "2050", "50 2"),
    ("Rs. 12,34,567.00", "1234567", "567 34567 12 1234"),
    ("1 25", "1 25", "125"),
    ("12 34", "12 34", "1234"),
    ("2 50.00", "2 50", "250"),
    ("1\n25", "1 25", "125"),
    ("12\u00b75 mg", "12.5", "12 5"),
    ("about .5 kg", "0.5", "5"),
    ("\uff13\uff15\uff0c\uff10\uff10\uff10円", "35000", "35"),
    *((f"Count {written} cells", "", "2.5 3 -3") for written in ("2.5e3", "2.5E+3", "2.5e-3")),
    ("2.50EUR and 3eggs", "2.5 3", ""),
    # Columns.
    ("qty 1 250.00", "1 250", ""),
    ("Menge 1 250,00", "1 250", ""),
    ("Chair 2 250.00", "2 250", ""),
    ("Stuhl 2 250,00 500,00", "2 250 500", ""),
    ("Stuhl 250,00 2 500,00", "2 250 500", ""),
    ("Stift 3 9,50\nStuhl 2 250,00\nSumme 1 528,50", "2 250 1528.5", "528.5"),
    ("Stuhl  2  250,00", "2 250", "2250"),
    ("Stuhl\t2\t250,00", "2 250", "2250"),
    ("Lamp\t\t12\t345", "12 345", "12345"),
    ("Stuhl\t2 250,00\t500,00", "2 250 500", ""),
    ("Lamp\t5\tMillion Lights Ltd", "5", "5000000"),
    ("Lamp\t-\t250.00\t-", "250", "-250"),
    ("Refund\t69.99\tCR", "69.99 -69.99", ""),
    ("Artikel Menge Preis\nStuhl 2 250,00", "2 250", ""),
    ("Stuhl 2 250,00\nSumme 1.480,00", "2 250", ""),
    ("Article Qté Prix Total\nChaise 2 1 250,00 2 500,00", "2 1250 2500", "250 500"),
    ("Chair 2 1 250.00 2 500.00", "2 1250", "250"),
    ("Qty 2 125 000,00", "2 125000", ""),
    ("12/03/24 250,00 and 10:30 120,00", "250 120", ""),
    ("Sizes 100 200 300", "100 200 300", ""),
    # Signs.
    *((f"Total {minus}250.00", "-250", "250") for minus in "-\u2212\u2013\uff0d"),
    *((text, "-250", "250") for text in ("-250.00", "-$250.00", "$-250.00", "-€ 250,00", "RM-250.00", "EUR -250")),
    *((text, "-250", "250") for text in ("250.00-", "Saldo 250,00- EUR", "\u2212 250", "Chair 1 -250.00")),
    *((text, "-250", "250") for text in ("(250.00)", "Net loss (250.00)", "Total: ($250.00)", "$ (250.00)")),
    ("Balance: (250)", "-250", "250"),
    ("-1 250,00", "-1250", "1250 250 -250 -1"),
    ("It was -20 degrees", "-20", "20"),
    *((text, "-69.99 69.99", "") for text in ("69.99 CR", "69.99CR", "$69.99 Dr", "CR 69.99", "minus 69.99")),
    ("69.99 CRATE", "69.99", "-69.99"),
    ("-0.00", "0", ""),
    # Dashes and brackets that are no sign.
    *((text, "1001", "") for text in ("Invoice No:-1001", "Order no. -1001", "Invoice #-1001")),
    *((text, "10 20", "-20 -10") for text in ("10-20", "10\u201320", "10 - 20", "$10-$20", "10%-20%", "10kg-20kg")),
    ("9.50-12.00", "9.5 12", "-12 -9.5"),
    ("10 -20 days", "10 20", ""),
    ("INV-250", "250", "-250"),
    *((text, "250", "") for text in ("- 250.00 for tea", "Tea - 250.00", "Tea\u2014250.00", "Tea-----250.00")),
    *((text, "250", "-250") for text in ("250,- EUR", "Rs 250/-", "250.00 - tea", "a 250-page book", "+250")),
    ("-2 boxes of tea\n-3 bags of rice", "2 3", ""),
    ("- 20 boxes", "20", "-20"),
    ("We need:\n-2 boxes", "2", ""),
    ("+/-5 mm", "5", ""),
    ("five hundred dollars ($500.00) a month", "500", ""),
    ("within thirty (30) days", "30", "-30"),
    ("mean 45.2 (12.25)", "45.2 12.25", ""),
]


@pytest.mark.parametrize(("text", "whole", "pieces"), NUMBERS)
def test_a_number_is_in_the_text_only_whole(text, whole, pieces):
    index = TextIndex(text)
    assert [number for number in f"{whole} {pieces}".split() if index.contains(number, as_number=True)] == whole.split()


@pytest.mark.parametrize(
    ("value", "text", "is_a_copy"),
    [
        ("250,00", "1 250,00", False),
        ("1250.00", "Chair\t1\t250.00", False),
        ("4820", "Account\t4\t8\t2\t0\t1\t1\t7", False),
        ("4820117", "Account\t4\t8\t2\t0\t1\t1\t7", True),
        ("250,00 €", "Total 1 250,00 €", False),
        ("125", "1 25", False),
        ("125 kg", "1 25 kg", False),
        ("1 25", "125", False),
        ("1250.00", "12 50.00", False),
        ("250.00", "-250.00", False),
        ("$250.00", "-$250.00", False),
        ("-20", "10-20", False),
        ("1250,00", "1 250,00", True),
        ("-250.00", "\u2212250.00", True),
        ("(250.00)", "Total: (250.00)", True),
        ("250.00-", "Total: 250.00-", True),
        ("69.99 CR", "69.99 CR", True),
        ("250 High Street", "Block 1 250 High Street", True),
        ("11455", "114 55 Stockholm", True),
        ("0123456789", "Tel -0123456789", True),
        ("+4420794609", "+44 20 794 609", True),
    ],
)
def test_a_string_that_is_an_amount_is_a_copy_only_whole(value, text, is_a_copy):
    assert TextIndex(text).contains(value) is is_a_copy


def test_a_piece_of_a_number_is_asked_again_and_a_credit_is_taken(project, provider):
    project.schema("class Order(BaseModel):\n    total: Annotated[Decimal, Verbatim]")
    answers = {"Total 1 250,00": (250, 1250), "Total -250.00": (250, -250), "Total 69.99 CR": (-69.99, 69.99)}
    provider.script = lambda seen: {"total": answers[seen.record][bool(seen.re_ask)]}
    project.records({text: text for text in answers})
    project.run()
    totals = {text: float(total) for text, total in project.column("total").items()}
    assert totals == {"Total 1 250,00": 1250, "Total -250.00": -250, "Total 69.99 CR": -69.99}
    assert any('the text has "1 250,00"' in (seen.re_ask or "") for seen in provider.requests)


def test_an_example_that_drops_a_sign_is_only_a_warning(project):
    project.schema("class Order(BaseModel):\n    qty: Annotated[int, Verbatim]")
    project.configure(examples=project.write("examples.jsonl", '{"text": "-1,250", "gold": {"qty": 1250}}').name)
    assert "Correct the example" in project.run()["stderr"]
