from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from extract import Verbatim


class Delivery(BaseModel):
    """A customer's request to a courier, to deliver some parcels."""

    recipient: Annotated[str, Verbatim] = Field(description="Who gets the parcels, and not who sends them")
    city: Annotated[str | None, Verbatim] = Field(description="Where they go")
    parcels: int | None = Field(description="How many there are")
    deliver_by: date | None = Field(description="The last day for delivery. Dates in digits have the day first")
    is_fragile: bool
    service: Literal["standard", "express"] = Field(description="Express only if they ask for speed")
