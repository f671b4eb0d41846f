"""One run over PDFs whose own text is not what they show, or needs more than lines."""

# ruff: noqa: RUF001 (some Hebrew letters look like Latin ones)

import pytest

from tests.support.pdfs import FILES

ORDER = "Invoice 7731 Customer: Alder Works Forty crates of bolts Total due 4820.50 Pay by 14 March 2027"
# What each file's text has, and what it must not have.
WORDS = {
    "stamp": ("CANCELLED 2 March 2027", None),
    "note": ("Total: 100.00 [Note: Corrected total 4321.00]", None),
    "tick_accept": ("[x] Accept [ ] Decline", None),
    "tick_decline": ("[ ] Accept [x] Decline", None),
    "struck": ("Fee: ~~$900~~ $700", None),
    "unstruck": ("Fee: $900 $700", None),
    "white": ("Total: 100.00", "9999"),
    "shown": ("Corrected total: 9999.00", None),
    "hidden_layer": ("Price per crate 48.00", "31.50"),
    "cjk_not_embedded": ("\uff13\uff15\uff10\uff10\uff10円", None),
    "kangxi": ("高", None),
    "picture": ("Item Qty Amount Bolts 40 120.00 Nuts 10 30.00 Total 4321.00", None),
    "scan_in_form": (ORDER, None),
    "scan_long_stamp": (f"{ORDER} Signed electronically", None),
    "searchable_receipt": (ORDER, None),
    "bad_ocr_layer": (ORDER, "482O"),
    "unmapped_font": (ORDER, "5PUBM"),
}
# A part of each file's text, with its tabs and line breaks.
LAID_OUT = {
    "picture": "Item\tQty\tAmount\nBolts\t40\t120.00\n",
    "blanks_in_sentence": "I owe Alder Works Limited the sum of 2500 pounds.\n",
    "bold_four_times": "Contract number:558201\n",
    "raised": "Price: $19^99\n\nTotal due: 250^1 EUR\n\nDose: 10^6 units",
    "statement_one_rtl_word": "Paid out\tPaid in\tBalance\n01 Mar\tOpening balance\t\t\t900.00\n"
    "02 Mar\tRent for the workshop\t400.00\t\t500.00\n",
    "sideways_table": "Item\tOrdered\tReturned\nBolts\t40\nHinges\t\t15\nNails\t90\t5",
    "turned_headings": "Dish\tPeanuts\tGluten\tMilk\nSatay\tX\nFlatbread\t\tX\tX\nCustard\t\t\tX\n",
    "justified_columns": "request. No pets may be kept in the rooms.\n\nThe landlord shall hold in a separate account",
    "vertical_japanese": "請求金額は三万五千円です\n\n支払期限は四月十日です\n\n青山商店より",
    "hebrew_words": "העברה מחשבון 1111 אל חשבון 2222 בוצעה\nהספק Birch מכר אל Alder ארגזים\n",
}


@pytest.mark.exhaustive
def test_the_model_gets_what_a_person_sees(project, provider):
    for name in WORDS | LAID_OUT:
        project.write(f"in/{name}.pdf", (FILES / f"{name}.pdf").read_bytes())
    project.configure(source={"path": "in"})
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1, "note": seen.record}
    assert project.run()["accepted"] == len(WORDS | LAID_OUT)
    texts = project.column("note")
    for name, (shown, hidden) in WORDS.items():
        text = " ".join(texts[f"{name}.pdf"].split())
        assert text.count(shown) == 1, name
        assert not hidden or hidden not in text, name
    for name, shown in LAID_OUT.items():
        assert shown in texts[f"{name}.pdf"], name
