"""Stored rows of every kind, and reading an exported file back."""

import csv
import json

import polars as pl

SCHEMA = """
class Line(BaseModel):
    item: str
    price: Decimal

class Invoice(BaseModel):
    vendor: str
    qty: int | None = None
    weight: float | None = None
    total: Decimal | None = None
    paid: bool | None = None
    due: date | None = None
    sent: datetime | None = None
    opens: time | None = None
    key: UUID | None = None
    tags: list[str | int] | None = None
    lines: list[Line] = []
"""
KEY = "12345678-1234-5678-1234-567812345678"
FULL = {
    "vendor": 'Café "Müller",\nBerlin',
    "qty": -(2**63),
    "weight": -0.1,
    "total": "-12345678901234567.89",
    "paid": True,
    "due": "2026-03-01",
    "sent": "2025-03-01T01:00:00+05:30",
    "opens": "09:30:00",
    "key": KEY,
    "tags": ["é", 1],
}
FIELDS = list(FULL)


def fill(project, provider, answers, schema=SCHEMA):
    project.schema(schema)
    project.records({id: f"invoice {id}" for id in answers})
    provider.script = lambda seen: answers[seen.record.removeprefix("invoice ")]
    assert project.run()["accepted"] == len(answers)


def exported(project, name, *flags):
    project.cli("export", project.file, "-o", name, *flags)
    path = project.folder / name
    if path.suffix == ".parquet":
        return pl.read_parquet(path, glob=False).to_dicts()
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file) if path.suffix.lower() == ".csv" else map(json.loads, file))
