"""A row that a changed text replaces is counted, and its earlier values are kept."""

from tests.support.project import ORDER

PRICED = """
class Line(BaseModel):
    sku: str
    price: Decimal

    @field_validator("sku")
    @classmethod
    def in_capitals(cls, sku):
        return sku.upper()

class Order(BaseModel):
    due: date
    lines: list[Line]
"""


def test_only_a_changed_text_counts_as_replacing_a_row(db_project):
    project = db_project
    project.records({"a": "2 from Acme", "b": "3 from Birch"})
    assert project.run()["replaced"] == 0
    project.records({"a": "5 from Cedar", "b": "3 from Birch", "c": "4 from Acme"})
    assert project.run("--limit", "0")["replaced"] == 0
    assert [project.run()["replaced"], project.run()["replaced"]] == [1, 0]
    project.schema(ORDER + "    country: str | None = None\n")
    assert project.run("--refresh")["replaced"] == 0


def test_show_has_each_earlier_row_until_the_record_is_forgotten(db_project, provider):
    project = db_project
    project.schema(PRICED)
    provider.script = lambda seen: {"due": "2026-03-01", "lines": [{"sku": seen.record, "price": "9.50"}]}
    for text in ("bolt", "nut", "plug"):
        project.records({"a": text})
        project.run()
    shown = project.cli("show", project.file, "a").stdout
    earlier = shown.partition("Earlier values\n")[2].partition("\n\n")[0]
    values = [line.split() for line in earlier.splitlines() if "Until a changed text replaced them" not in line]
    assert values == [
        row
        for sku in ("NUT", "BOLT")
        for row in (["due", "2026-03-01"], ["lines.0.sku", sku], ["lines.0.price", "9.50"])
    ]
    project.cli("forget", project.file, "a")
    assert "BOLT" not in project.dump()
