"""Which of the places of a value is shown as its source."""

from extract.evidence.place_choice import chosen_places
