from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from extract import Verbatim


class Transaction(BaseModel):
    """One payment into or out of a bank account. A balance is no transaction."""

    day: date
    description: Annotated[str, Verbatim] = Field(description="Who was paid or who paid, as the line has it")
    amount: Decimal = Field(decimal_places=2, description="Negative for money that left the account")
