from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from extract import Verbatim


class FromAVendor(BaseModel):
    number: Annotated[str, Verbatim] = Field(description="The document's own number")
    vendor: Annotated[str, Verbatim] = Field(description="The business that sent it, not its customer")
    city: Annotated[str | None, Verbatim] = Field(description="The city in the vendor's address")
    issued: date
    total: Annotated[Decimal, Verbatim] = Field(decimal_places=2)


# The model tells the kinds apart by these docstrings.
class Invoice(FromAVendor):
    """An invoice, which asks us to pay."""


class CreditNote(FromAVendor):
    """A credit note, which gives us money back."""

    invoice: Annotated[str | None, Verbatim] = Field(description="The number of the invoice that it corrects")
