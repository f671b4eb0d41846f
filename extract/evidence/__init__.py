"""Which of the places of a value is shown as its source."""

from extract.grounding import chosen_places
